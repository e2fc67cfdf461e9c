"""fastText's `.bin` and `.ftz`: settings, a dictionary, a row for each word and n-gram bucket, and an output matrix."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Floats, Ids, Offsets
from wordfield.base.decoding import Decoding
from wordfield.base.errors import InputError
from wordfield.base.limits import MAX_DIM, MAX_NGRAM_LENGTH
from wordfield.base.reading import BLOCK_BYTES, Stream
from wordfield.formats.rows import Stored, check_size, decode_words, incomplete, read_records

MAGIC = struct.pack("<i", 793712314)
LOSSES = {1: "hs", 2: "ns", 3: "softmax", 4: "ova"}
_NEWEST_VERSION = 12
_SUPERVISED = 3
_ARGUMENTS = struct.Struct("<12id")
_ENTRY = np.dtype([("count", "<i8"), ("is_label", "i1")])


class Header(NamedTuple):
    """All that precedes the matrices."""

    version: int
    dim: int
    word_ngrams: int
    loss: int
    is_supervised: bool
    buckets: int
    shortest: int
    longest: int  # 0 for a model without character n-grams.
    words: int
    encoded: list[bytes]  # The words, and then the labels.
    counts: Offsets
    kept: Ids | None  # If the buckets were pruned: each that was kept, and its new place.
    is_quantised: bool


class Supervised(NamedTuple):
    """A classifier. If its buckets were pruned, `kept` has each one's place among the rows after the words, or -1."""

    header: Header
    inputs: Floats
    outputs: Floats
    kept: Ids


class Model(NamedTuple):
    """A word's vector is the mean of its row in `stored` and the buckets of its n-grams."""

    stored: Stored
    encoded: list[bytes]  # Each word's bytes, or none for a word that has no n-grams.
    buckets: Floats
    shortest: int
    longest: int  # 0 for a model without n-grams.


def is_old_model(head: bytes | bytearray) -> bool:
    """Whether these are the settings that open a file from before the format had a magic number."""
    if len(head) < _ARGUMENTS.size:
        return False
    dim, _, _, _, _, _, loss, model, buckets, shortest, longest, *_ = _ARGUMENTS.unpack_from(head)
    lengths_fit = 0 <= min(shortest, longest) <= max(shortest, longest) <= MAX_NGRAM_LENGTH
    return all((1 <= dim <= MAX_DIM, 1 <= loss <= 4, 1 <= model <= 3, buckets >= 0, lengths_fit))


def is_floret_model(head: bytes) -> bool:
    """Whether the dictionary's sizes add up only after the two settings that floret adds to fastText's."""
    start = len(MAGIC) + 4 + _ARGUMENTS.size
    if not head.startswith(MAGIC) or len(head) < start + 20:
        return False
    own_size, own_words, size, words, labels = struct.unpack_from("<5i", head, start)
    return bool(words > 0 and size == words + labels and own_size != own_words + size)


def read_header(stream: Stream) -> Header:
    """Read the settings and the dictionary, up to the first matrix."""
    name = stream.name
    with _complete(name):
        version = _unpack(stream, "<ii")[1] if stream.head().startswith(MAGIC) else 0
        if version > _NEWEST_VERSION:
            raise InputError(f"{name} has fastText version {version}, and the newest known is 12. Use its .vec file.")
        arguments = _take(stream, _ARGUMENTS.size)
        dim, _, _, _, _, word_ngrams, loss, model, buckets, shortest, longest, *_ = _ARGUMENTS.unpack(arguments)
        size, words, labels, _ = _unpack(stream, "<iiiq")
        pruned = _unpack(stream, "<q")[0] if version else -1
        if not is_old_model(arguments) or words < 1 or labels < 0 or size != words + labels:
            raise _damaged(name, "its fastText header makes no sense")
        encoded: list[bytes] = []
        entries = bytearray()
        for batch, data in read_records(stream, b"\0", _ENTRY.itemsize, size):
            encoded += batch
            entries += data
        kept = np.frombuffer(_take(stream, 8 * pruned), "<i4").reshape(-1, 2) if pruned >= 0 else None
        is_quantised = bool(version and _unpack(stream, "<?")[0])
    if (is_quantised and model != _SUPERVISED) or (kept is not None and not is_quantised):
        raise _damaged(name, "its fastText header makes no sense")
    longest *= bool(buckets and (version == _NEWEST_VERSION or model != _SUPERVISED))
    settings = version, dim, word_ngrams, loss, model == _SUPERVISED, buckets, shortest, longest
    return Header(*settings, words, encoded, np.frombuffer(entries, _ENTRY)["count"].copy(), kept, is_quantised)


def read_vectors(stream: Stream, header: Header, decoding: Decoding, limit: int | None) -> Model:
    """Read the first words and every bucket of a model that is not quantised."""
    name, words, dim, buckets = stream.name, header.words, header.dim, header.buckets
    check_size(name, wanted := min(words, limit or words))
    values = bytearray()
    try:
        if _unpack(stream, "<qq") != (words + buckets, dim):
            raise _damaged(name, "its matrix does not match its header")
        _take(stream, wanted * 4 * dim, values)
        _skip(stream, (words - wanted) * 4 * dim)
        table = np.frombuffer(_take(stream, buckets * dim * 4), "<f4").reshape(buckets, dim)
        if not limit:  # The output matrix is of no use, but a file that stops inside it is not to be trusted.
            _skip(stream, 1 if header.version else 0)
            outputs, width = _unpack(stream, "<qq")
            _skip(stream, max(outputs * width * 4, 0))
    except EOFError:
        done = len(values) // (4 * dim)
        raise incomplete(name, done, words, "the matrices after them are cut short" * (done == words)) from None
    matrix, encoded = np.frombuffer(values, "<f4").reshape(wanted, dim), header.encoded[:wanted]
    stored = Stored(decode_words(name, encoded, b"\0", 0, decoding), matrix, header.counts[:wanted])
    if header.version == _NEWEST_VERSION:
        encoded = [b"" if word == b"</s>" else word for word in encoded]
    return Model(stored, encoded, table, header.shortest, header.longest)


def read_supervised(stream: Stream, header: Header) -> Supervised:
    """Read both matrices of a classifier, and unpack any that is quantised."""
    labels, kept = len(header.encoded) - header.words, np.zeros(0, np.int32)
    buckets = header.buckets if header.kept is None else len(header.kept)
    if not labels or header.word_ngrams > MAX_NGRAM_LENGTH:
        raise _damaged(stream.name, "its fastText header makes no sense")
    if header.kept is not None:
        if header.kept.min(initial=0) < 0 or (header.kept >= (header.buckets, buckets)).any():
            raise _damaged(stream.name, "its kept n-grams do not match its header")
        kept = np.full(header.buckets, -1, np.int32)
        kept[header.kept[:, 0]] = header.kept[:, 1]
    with _complete(stream.name):
        inputs = _matrix(stream, header.words + buckets, header.dim, header.is_quantised)
        is_quantised = bool(header.version and _unpack(stream, "<?")[0]) and header.is_quantised
        return Supervised(header, inputs, _matrix(stream, labels, header.dim, is_quantised), kept)


def _matrix(stream: Stream, rows: int, dim: int, is_quantised: bool) -> Floats:
    has_norms = is_quantised and _unpack(stream, "<?")[0]
    if _unpack(stream, "<qq") != (rows, dim):
        raise _damaged(stream.name, "its matrix does not match its header")
    if not is_quantised:
        return np.frombuffer(_take(stream, 4 * rows * dim), "<f4").reshape(rows, dim)
    matrix = _decoded(stream, _take(stream, _unpack(stream, "<i")[0]), rows, dim)
    return matrix * _decoded(stream, _take(stream, rows), rows, 1) if has_norms else matrix


def _decoded(stream: Stream, codes: bytearray, rows: int, dim: int) -> Floats:
    """Read a product quantiser, which has 256 centroids for each run of columns, and look the codes up in it."""
    own_dim, runs, width, _ = _unpack(stream, "<4i")
    if own_dim != dim or width < 1 or runs != -(-dim // width) or len(codes) != rows * runs:
        raise _damaged(stream.name, "its quantiser does not match its matrix")
    centroids, picks = np.frombuffer(_take(stream, 4 * 256 * dim), "<f4"), np.frombuffer(codes, np.uint8)
    tables = np.split(centroids, range(256 * width, 256 * dim, 256 * width))
    return np.hstack([table.reshape(256, -1)[picks[run::runs]] for run, table in enumerate(tables)])


def write(
    path: Path, words: list[bytes], counts: Offsets, rows: Floats, buckets: Floats, lengths: tuple[int, int]
) -> None:
    """Write a skip-gram model with fastText's usual settings, and an output matrix of zeros."""
    dim = rows.shape[1]
    with path.open("wb") as file:
        file.write(MAGIC + struct.pack("<i", _NEWEST_VERSION))
        file.write(_ARGUMENTS.pack(dim, 5, 5, 1, 5, 1, 2, 2, len(buckets), *lengths, 100, 1e-4))
        file.write(struct.pack("<iiiqq", len(words), len(words), 0, int(counts.sum()), -1))
        file.writelines(word + struct.pack("<xqx", count) for word, count in zip(words, counts.tolist(), strict=True))
        for parts in ([rows, buckets], [np.zeros_like(rows)]):
            file.write(struct.pack("<?qq", False, sum(map(len, parts)), dim))
            file.writelines(np.ascontiguousarray(part, "<f4").data for part in parts if len(part))


def _damaged(name: str, cause: str) -> InputError:
    return InputError(f"{name} is damaged: {cause}. Fetch it again.")


@contextmanager
def _complete(name: str) -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise InputError(f"{name} is incomplete: it stops early. Fetch it again.") from None


def _take(stream: Stream, size: int, into: bytearray | None = None) -> bytearray:
    data = bytearray() if into is None else into
    while len(data) < size:
        block = stream.file.read1(min(size - len(data), BLOCK_BYTES))
        if not block:
            raise EOFError
        data += block
    return data


def _unpack(stream: Stream, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, _take(stream, struct.calcsize(layout)))


def _skip(stream: Stream, size: int) -> None:
    if stream.on_disk:
        if stream.file.tell() + size > stream.on_disk.stat().st_size:
            raise EOFError
        stream.file.seek(size, 1)
    else:
        for start in range(0, size, BLOCK_BYTES):
            _take(stream, min(size - start, BLOCK_BYTES))
