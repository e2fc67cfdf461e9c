"""fastText's `.bin`: its settings, a dictionary, a row for each word and each n-gram bucket, then an output matrix."""

import struct
from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.decoding import Decoding
from wordfield.base.errors import InputError
from wordfield.base.limits import MAX_DIM, MAX_NGRAM_LENGTH
from wordfield.base.reading import BLOCK_BYTES, Stream
from wordfield.formats.rows import Stored, check_size, decode_words, incomplete, read_records

MAGIC = struct.pack("<i", 793712314)
_NEWEST_VERSION = 12
_SUPERVISED = 3
_ARGUMENTS = struct.Struct("<12id")
_ENTRY = np.dtype([("count", "<i8"), ("is_label", "i1")])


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


def read(stream: Stream, decoding: Decoding, limit: int | None) -> Model:
    """Read the first words and every bucket."""
    name, words, dim = stream.name, None, 1
    values = bytearray()
    try:
        version = _unpack(stream, "<ii")[1] if stream.head().startswith(MAGIC) else 0
        if version > _NEWEST_VERSION:
            raise InputError(f"{name} has fastText version {version}, and the newest known is 12. Use its .vec file.")
        arguments = _take(stream, _ARGUMENTS.size)
        dim, _, _, _, _, _, _, model, buckets, shortest, longest, *_ = _ARGUMENTS.unpack(arguments)
        size, words, labels, _ = _unpack(stream, "<iiiq")
        pruned = _unpack(stream, "<q")[0] if version else -1
        if not is_old_model(arguments) or words < 1 or labels < 0 or size != words + labels:
            raise InputError(f"{name} is damaged: its fastText header makes no sense. Fetch it again.")
        wanted = min(words, limit or words)
        check_size(name, wanted)
        encoded: list[bytes] = []
        entries = bytearray()
        for batch, data in read_records(stream, b"\0", _ENTRY.itemsize, size):
            encoded += batch[: wanted - len(encoded)]
            entries += data
        if pruned >= 0 or (version and _unpack(stream, "<?")[0]):
            raise InputError(f"{name} is a quantised fastText model (.ftz). Use the full .bin or the .vec instead.")
        if _unpack(stream, "<qq") != (words + buckets, dim):
            raise InputError(f"{name} is damaged: its matrix does not match its header. Fetch it again.")
        _take(stream, wanted * 4 * dim, values)
        _skip(stream, (words - wanted) * 4 * dim)
        table = np.frombuffer(_take(stream, buckets * dim * 4), "<f4").reshape(buckets, dim)
        if not limit:  # The output matrix is of no use, but a file that stops inside it is not to be trusted.
            _skip(stream, 1 if version else 0)
            outputs, width = _unpack(stream, "<qq")
            _skip(stream, max(outputs * width * 4, 0))
    except EOFError:
        done = len(values) // (4 * max(dim, 1))
        raise incomplete(name, done, words, "the matrices after them are cut short" * (done == words)) from None
    matrix = np.frombuffer(values, "<f4").reshape(wanted, dim)
    counts = np.frombuffer(entries, _ENTRY)["count"][:wanted].copy()
    stored = Stored(decode_words(name, encoded, b"\0", 0, decoding), matrix, counts)
    if version == _NEWEST_VERSION:
        encoded = [b"" if word == b"</s>" else word for word in encoded]
    has_ngrams = buckets and (version == _NEWEST_VERSION or model != _SUPERVISED)
    return Model(stored, encoded, table, shortest, longest if has_ngrams else 0)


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
