"""What the readers share: binary records, collecting rows, and the checks on them."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordfield.base.arrays import Floats
from wordfield.base.decoding import Decoding
from wordfield.base.errors import InputError, counted, option_name, warn
from wordfield.base.limits import MAX_DIM, MAX_WORD_BYTES, MAX_WORDS
from wordfield.base.reading import Stream

_MOVED_ROWS = 1 << 12


class Stored(NamedTuple):
    """The words in a file, their rows, and their counts if it has them."""

    words: list[str]
    matrix: Floats
    counts: NDArray[np.int64] | None = None


class Rows:
    """Collects a file's rows. Memory grows with what is read, never with what a header promises."""

    def __init__(self, name: str, dim: int, promised: int | None, limit: int | None) -> None:
        if not 1 <= dim <= MAX_DIM:
            raise InputError(f"{name} is damaged: it gives the dimension as {dim:,}, outside 1 to {MAX_DIM:,}.")
        self.name, self.dim = name, dim
        self._promised, self._limit = promised, limit
        self._words: list[str] = []
        self._values = bytearray()  # Grows in place, where joining arrays would need the memory twice.

    def __len__(self) -> int:
        return len(self._words)

    @property
    def room(self) -> int:
        """How many more rows are wanted."""
        return (self._limit or sys.maxsize) - len(self)

    def add(self, words: list[str], matrix: Floats, place: Callable[[int], str] | None = None) -> None:
        """Append rows. `place` says where in the file one of them stands."""
        check_finite(self.name, words, matrix, place or (lambda i: f"row {len(self) + i + 1:,}"))
        check_size(self.name, len(self) + len(words))
        self._words += words
        self._values += np.ascontiguousarray(matrix, np.float32).data

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Explain an `EOFError`: data that stops inside a row, or inside a compressed stream."""
        try:
            yield
        except EOFError as error:
            raise incomplete(self.name, len(self), self._promised, str(error)) from None

    def finish(self, counts: NDArray[np.int64] | None = None) -> Stored:
        """Return the rows, each word once."""
        return without_repeats(self.name, self.stored(counts))

    def stored(self, counts: NDArray[np.int64] | None = None) -> Stored:
        """Return the rows as they were read."""
        if not self._words:
            raise (
                incomplete(self.name, 0, self._promised) if self._promised else InputError(f"{self.name} has no rows.")
            )
        if self._promised not in (None, len(self)) and self.room:
            doubt = "It may be cut short." if len(self) < self._promised else "All were loaded."
            warn(f"{self.name} holds {counted(len(self), 'row')}, but its header says {self._promised:,}. {doubt}")
        matrix = np.frombuffer(self._values, np.float32).reshape(-1, self.dim)
        return Stored(self._words, matrix, counts)


def read_records(stream: Stream, end: bytes, size: int, count: int) -> Iterator[tuple[list[bytes], bytes]]:
    """Yield batches of words, each before an `end` byte and `size` more, with that data. Stop after `count`."""
    # The second choice takes an unfinished record in one step, so that it is not searched for others.
    pattern = re.compile(rb"([^%b]*+)[%b](.{%d})|(.+)" % (end, end, size), re.DOTALL)
    rest = b""
    while count and (fresh := stream.head()):
        parts = pattern.split(rest + fresh, count)
        rest = parts.pop()
        if parts[-1] is not None:
            rest = parts[-1]
            del parts[-4:]
        count -= len(parts) // 4
        stream.file.read(len(fresh) if count else len(fresh) - len(rest))
        yield parts[1::4], b"".join(parts[2::4])
        if count and len(rest) > size + MAX_WORD_BYTES:
            raise InputError(f"{stream.name} is damaged: a word runs for over {MAX_WORD_BYTES:,} bytes.")
    if count and rest.strip(b"\r\n"):
        raise EOFError


def decode_words(name: str, words: list[bytes], end: bytes, rows_before: int, decoding: Decoding) -> list[str]:
    """Decode words, which cannot hold the byte that ended them, all at once."""
    joined = end.join([b"", *words])
    try:
        decoded = joined.decode(decoding.codec, decoding.errors).split(end.decode())[1:]
    except UnicodeDecodeError as error:
        raise decoding.failure(f"{name}, row {rows_before + joined.count(end, 0, error.start):,}", error) from None
    if len(decoded) != len(words):
        raise decoding.failure(name, UnicodeError("its delimiters are single bytes"))
    return decoded


def check_size(name: str, words: int) -> None:
    """Refuse a vocabulary that is past the limit."""
    if words > MAX_WORDS:
        raise InputError(f"{name} has over {MAX_WORDS:,} words. Read only the first with {option_name('limit')}.")


def incomplete(name: str, read: int, expected: int | None, detail: str = "") -> InputError:
    """Explain that a file stops early."""
    share = counted(read, "whole row") + ("" if expected is None else f" of the {expected:,} expected")
    return InputError(f"{name} is incomplete: it stops after {share}{detail and f' ({detail})'}. Fetch it again.")


def check_finite(name: str, words: list[str], matrix: Floats, place: Callable[[int], str]) -> None:
    """Refuse NaN and infinity."""
    if matrix.size and not np.isfinite([matrix.min(), matrix.max()]).all():
        row = int(np.argmin(np.isfinite(matrix).all(axis=1)))
        raise InputError(
            f"{name}, {place(row)}: the vector of {words[row]!r} holds nan or inf. "
            "Its training probably diverged; train it again."
        )


def check_answers(values: ArrayLike) -> None:
    """Refuse what a model gave, if damage to its weights shows in it."""
    if not np.isfinite(values).all():
        raise InputError("The model is damaged: some of its weights are not numbers. Fetch or train it again.")


def without_repeats(name: str, stored: Stored) -> Stored:
    """Keep the first row of each word, moving the rows up in place."""
    words, matrix, counts = stored
    if len(set(words)) == len(words):
        return stored
    firsts: dict[str, int] = {}
    repeats = [word for row, word in enumerate(words) if firsts.setdefault(word, row) != row]
    warn(
        f"{name} has {counted(len(repeats), 'duplicate word')}, such as {repeats[0]!r}. The first row of each was kept."
    )
    kept = np.fromiter(firsts.values(), np.intp)
    for start in range(0, len(kept), _MOVED_ROWS):
        part = kept[start : start + _MOVED_ROWS]
        matrix[start : start + len(part)] = matrix[part]
    return Stored(list(firsts), matrix[: len(kept)], None if counts is None else counts[kept])
