"""Queries as people type them: as arguments, or as lines of standard input."""

import re
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from wordfield.base.errors import InputError, counted
from wordfield.base.limits import MAX_LINE_CHARACTERS
from wordfield.base.reading import BLOCK_BYTES
from wordfield.cli.console import progress_display, tell
from wordfield.cli.flags import FILES, only

if TYPE_CHECKING:
    from wordfield import Vectors

_MAX_NOTES = 3


def match_case(vectors: "Vectors", words: Sequence[str]) -> list[str]:
    """Put the commonest spelling in another case for each word that is missing as typed, and say so."""
    matched = [vectors.normalize(w, any_case=True) if w not in vectors and is_known(vectors, w) else w for w in words]
    changes = [f"{new!r} for {old!r}" for old, new in dict(zip(words, matched, strict=True)).items() if old != new]
    if changes:
        more = f", and another case for {counted(len(changes) - _MAX_NOTES, 'more word')}"
        tell(f"Using {', '.join(changes[:_MAX_NOTES])}{more * (len(changes) > _MAX_NOTES)}.")
    return matched


def waiting_lines() -> Iterator[list[str]]:
    """Yield the lines that have come so far: a file is answered in large batches, and a person at once."""
    rest, done = b"", 0
    while (block := sys.stdin.buffer.read1(BLOCK_BYTES)) or rest:  # type: ignore[union-attr]
        whole, ended, rest = (rest + (block or b"\n")).rpartition(b"\n")
        try:
            lines = (whole + ended).decode("utf-8-sig").split("\n")[:-1]
        except UnicodeDecodeError as error:
            line = done + error.object.count(b"\n", 0, error.start) + 1
            raise InputError(f"Standard input, line {line:,}: not valid UTF-8. Save the lines as UTF-8.") from None
        done += len(lines)
        if len(rest) > MAX_LINE_CHARACTERS:
            raise InputError(f"Standard input, line {done + 1:,} is over {MAX_LINE_CHARACTERS:,} long. Break it up.")
        yield lines


def is_known(vectors: "Vectors", word: str) -> bool:
    """Whether a word has a row, in some case."""
    return vectors.normalize(word, any_case=True) in vectors


def split_line(vectors: "Vectors", line: str) -> list[str]:
    """Return a line's words. It is one word if the vocabulary has it so."""
    line = line.strip(" \t\r\ufeff")
    if not line or is_known(vectors, line):
        return [line] if line else []
    parts = [[part] if is_known(vectors, part) else re.split("[,;，]", part) for part in line.split()]
    words = [word for some in parts for word in some if word]
    return [word if is_known(vectors, word) else re.sub(r'^"(.+)"$', r"\1", word) for word in words]


def read_among(vectors: "Vectors", path: str | None, keywords: dict[str, Any]) -> list[str] | None:
    """Read the file of `--among`."""
    if path is None:
        return None
    with progress_display() as progress:
        return vectors.candidates(path, progress=progress, **only(FILES, keywords))
