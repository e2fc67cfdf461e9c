"""Words as people type them at the command line."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from wordfield.base.decoding import Decoding
from wordfield.base.errors import counted
from wordfield.cli.console import progress_display, tell

if TYPE_CHECKING:
    from wordfield.vectors.vectors import Vectors

_MOST_NOTES = 3


def respell(vectors: "Vectors", words: Sequence[str]) -> list[str]:
    """Put the commonest spelling in another case for each word that is missing as typed, and say so."""
    rows = [None if word in vectors else vectors.lookup.find_in_any_case(word) for word in words]
    spelled = [word if row is None else vectors.words[row] for word, row in zip(words, rows, strict=True)]
    changes = [f"{new!r} for {old!r}" for old, new in dict(zip(words, spelled, strict=True)).items() if old != new]
    if changes:
        more = f", and another case for {counted(len(changes) - _MOST_NOTES, 'more word')}"
        tell(f"Using {', '.join(changes[:_MOST_NOTES])}{more * (len(changes) > _MOST_NOTES)}.")
    return spelled


def is_known(vectors: "Vectors", word: str) -> bool:
    """Whether a word has a row, in some case."""
    return vectors.lookup.find_in_any_case(word) is not None


def split_line(vectors: "Vectors", line: str) -> list[str]:
    """Return a line's words. It is one word if the vocabulary has it so."""
    line = line.strip(" \t\r\ufeff")
    if not line or is_known(vectors, line):
        return [line] if line else []
    parts = [[part] if is_known(vectors, part) else re.split("[,;，]", part) for part in line.split()]
    words = [word for some in parts for word in some if word]
    return [word if is_known(vectors, word) else re.sub(r'^"(.+)"$', r"\1", word) for word in words]


def read_among(vectors: "Vectors", path: str | None, decoding: Decoding) -> list[str] | None:
    """Read the file of `--among`."""
    if path is None:
        return None
    from wordfield.vectors.among import listed_words

    with progress_display() as progress:
        lines = listed_words(vectors, path, decoding, progress)
    if vectors.tokenizer and vectors.tokenizer.name == "whitespace":  # The parts of an unknown id are no ids.
        return lines
    return respell(vectors, [word for line in lines for word in split_line(vectors, line)])
