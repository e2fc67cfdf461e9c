"""Text and token lists to token ids, in bounded batches."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, cast

import numpy as np

from wordfield.base.arrays import Ids, Offsets
from wordfield.base.errors import InputError
from wordfield.base.limits import MAX_UNBROKEN_CHARACTERS
from wordfield.sources.reader import Piece
from wordfield.text.lexicon import Lexicon, gather_runs, separators, with_room
from wordfield.text.tokenizers import Tokenizer

if TYPE_CHECKING:
    import polars as pl

Batch = tuple[Ids, Offsets]  # Token ids, and how many of them precede each line end.

_BATCH_CHARACTERS = 1 << 19
_BATCH_TOKENS = 1 << 17
_MAX_CACHED_CHUNKS = 1 << 20
_MAX_CACHED_TOKENS = 1 << 22

# Tokens may hold any character, so they are separated by bytes that UTF-8 never uses: 0xFF and 0xFE.
_TOKEN_END, _LINE_END = "\udcff", "\udcfe"


class Encoder:
    """Numbers tokens in order of first appearance.

    Text repeats itself, so the tokenizer sees each distinct *chunk* (what stands between two spaces)
    only once. Compiled code finds the chunks and copies out the tokens that each one gave.
    """

    _chunks: Lexicon
    _chunk_tokens: Ids  # Chunk i gave _chunk_tokens[_chunk_starts[i] : _chunk_starts[i + 1]].
    _chunk_starts: Offsets

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokens = Lexicon(separators(b"\xff", b"\xfe"))
        self.saw_text = False
        self.tokenizer = tokenizer
        self._drop_stop_words = Tokenizer(
            "whitespace", stop_words=tokenizer.stop_words
        ).without_stop_words  # Lists match exactly.
        self.forget_chunks()

    def encode(self, pieces: Iterable[Piece]) -> Iterator[Batch]:
        """Yield the ids of the pieces' tokens. A line may go on from one batch to the next."""
        for is_text, run in groupby(pieces, lambda piece: isinstance(piece, str)):
            if is_text:
                yield from map(self._encode_text, self._whole_tokens(cast(Iterable[str], run)))
            else:
                documents = map(self._drop_stop_words, cast(Iterable[list[str]], run))
                yield from map(self._encode_lists, _list_batches(documents))

    def number(self, tokens: list[str]) -> Ids:
        """Return the ids of tokens, new ones too."""
        return self._encode_lists([tokens])[0]

    def decode_lines(self, batches: Iterable[Batch]) -> Iterator[list[str]]:
        """Yield each line's tokens."""
        words, known = np.empty(0, object), 0
        unfinished: list[str] = []
        for ids, line_ends in batches:
            new = np.arange(known, ids.max(initial=-1) + 1)
            known += len(new)
            words = with_room(words, known)
            words[new] = self.tokens.strings(new)
            bounds = [0, *line_ends.tolist()]
            for start, end in pairwise(bounds):
                yield unfinished + words[ids[start:end]].tolist()
                unfinished = []
            unfinished += words[ids[bounds[-1] :]].tolist()

    def encode_cells(self, cells: "pl.Series") -> Batch:
        """Give a line to each string, which is one token as it stands, or to each list of them."""
        if not cells.dtype.is_nested() and not self.tokenizer.stop_words:
            joined = cells.str.join("\0").item().encode() + b"\0"
            if joined.count(0) == len(cells):
                return self.tokens.encode(joined.replace(b"\0", b"\xfe"))
        lists = [cell if isinstance(cell, list) else [cell] for cell in cells.to_list()]
        return self._encode_lists(list(map(self._drop_stop_words, lists)))

    def _whole_tokens(self, pieces: Iterable[str]) -> Iterator[str]:
        """Regroup text into batches that end between tokens."""
        waiting: list[str] = []
        size = 0
        for piece in pieces:
            for start in range(0, len(piece), _BATCH_CHARACTERS):
                part = piece[start : start + _BATCH_CHARACTERS]
                size += len(part)
                boundary = self.tokenizer.last_boundary(part) if size >= _BATCH_CHARACTERS else 0
                if boundary:
                    yield "".join([*waiting, part[:boundary]])
                    waiting, size = [], len(part) - boundary
                waiting.append(part[boundary:])
                if size > MAX_UNBROKEN_CHARACTERS:
                    raise InputError(
                        f"The text runs for over {MAX_UNBROKEN_CHARACTERS:,} characters with no space or line end, "
                        f"from {''.join(waiting[:2])[:30]!r}. Check that it is text, and break it into lines."
                    )
        yield "".join(waiting)

    def _encode_text(self, text: str) -> Batch:
        self.saw_text |= bool(text) and not text.isspace()
        data = self.tokenizer.mark_terms(text).encode(errors="replace")  # JSON can hold half of a surrogate pair.
        if not self.tokenizer.stops_at_spaces:
            return self._tokenize(data)
        known = len(self._chunks)
        if known > _MAX_CACHED_CHUNKS or self._chunk_starts[known] > _MAX_CACHED_TOKENS:
            self.forget_chunks()
            known = 0
        chunks, line_ends = self._chunks.encode(data)
        ids, ends = self._tokenize(self._chunks.encoded(known))
        used = self._chunk_starts[known]
        self._chunk_tokens = with_room(self._chunk_tokens, used + len(ids))
        self._chunk_tokens[used : used + len(ids)] = ids
        self._chunk_starts = with_room(self._chunk_starts, len(self._chunks) + 1)
        self._chunk_starts[known + 1 : len(self._chunks) + 1] = used + ends
        return gather_runs(self._chunk_tokens, self._chunk_starts, chunks, line_ends)

    def forget_chunks(self) -> None:
        """Empty the cache of chunks."""
        self._chunks = Lexicon(separators(b" \t", b"\n"))
        self._chunk_tokens = np.zeros(0, np.int32)
        self._chunk_starts = np.zeros(1, np.int64)

    def _tokenize(self, lines: bytes) -> Batch:
        tokens = self.tokenizer.split_lines(lines.decode())
        return self._number(_TOKEN_END.join(tokens).replace("\n", _LINE_END))

    def _encode_lists(self, documents: list[list[str]]) -> Batch:
        try:
            "".join(map("".join, documents)).encode()
        except UnicodeEncodeError as error:
            raise InputError(f"A token holds {error.object[error.start]!r}, which is not a character.") from None
        return self._number(_LINE_END.join(map(_TOKEN_END.join, documents)) + _LINE_END * bool(documents))

    def _number(self, marked: str) -> Batch:
        return self.tokens.encode(marked.encode(errors="surrogateescape"))


def _list_batches(documents: Iterable[list[str]]) -> Iterator[list[list[str]]]:
    batch: list[list[str]] = []
    size = 0
    for document in documents:
        batch.append(document.copy())  # A generator may fill one list again and again.
        size += len(document) + 1
        if size >= _BATCH_TOKENS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
