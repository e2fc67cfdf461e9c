"""Files of analogy questions and of scored word pairs."""

import csv
import math
import re
from pathlib import Path
from typing import Literal, NamedTuple

from wordfield.base.decoding import Decoding, read_lines
from wordfield.base.errors import InputError

Kind = Literal["analogies", "pairs"]

_SECTION = re.compile(r"\"?:(?:\s+|(?=\w))([^\t,;\"]*)[\s,;\"]*")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_MAX_HEADING_LINES = 5


class Item(NamedTuple):
    """Four words of an analogy, or a pair and the score that people gave it."""

    section: str
    words: list[str]
    score: float = math.nan


def read_items(path: Path, decoding: Decoding) -> tuple[Kind, list[Item]]:
    """Read either kind of file, with tabs, spaces, commas or semicolons between its fields."""
    numbered = enumerate((line.strip() for line in read_lines(path, decoding)), 1)
    lines = [
        (number, line) for number, line in numbered if line.strip(",;\t ") and not line.lstrip('"').startswith("#")
    ]
    body = [line for _, line in lines if not _SECTION.fullmatch(line)]
    separator = max("\t;, ", key=lambda mark: sum(len(_fields(line, mark)) >= 3 for line in body[:200]))
    sample = [_fields(line, separator) for line in body[:200]]
    is_number_first = 2 * sum(map(_opens_with_number, sample)) >= len(sample)
    scored = sum(not math.isnan(_score(_in_order(fields, is_number_first))) for fields in sample)
    has_sections = len(body) < len(lines)
    are_quadruples = has_sections and all(len(fields) == 4 for fields in sample)
    kind: Kind = "pairs" if 2 * scored >= len(sample) > 0 and not are_quadruples else "analogies"

    items: list[Item] = []
    section, headings, has_header = "", 0, False
    for number, line in lines:
        fields = _in_order(_fields(line, separator), is_number_first and kind == "pairs")
        if opening := _SECTION.fullmatch(line):
            section = opening[1].strip()
        elif kind == "pairs" and not math.isnan(score := _score(fields)):
            items.append(Item(section, fields[:2], score))
        elif kind == "analogies" and len(fields) == 4 and (section or not _is_title(number, lines)):
            items.append(Item(section, fields))
        elif not items and not section and headings < _MAX_HEADING_LINES and not has_header:
            headings += 1
            has_header = len(fields) >= 3 and separator != " " and ", " not in line  # Not a title: data comes next.
        else:
            expected = "two words and a score" if kind == "pairs" else "four words (or two words and a score)"
            raise InputError(f"{path}, line {number:,}: expected {expected}, but found {line[:60]!r}.")
    if not items:
        raise InputError(f"{path} holds no analogies (four words a line) and no pairs (two words and a score).")
    return kind, items


def _is_title(number: int, lines: list[tuple[int, str]]) -> bool:
    """Whether a line stands just above the first section."""
    return any(later > number and _SECTION.fullmatch(line) for later, line in lines[:2])


def _fields(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    try:
        fields = next(csv.reader([line], delimiter=separator, strict=True))
    except csv.Error:  # A quote that is a word, or part of one.
        fields = line.split(separator)
    return [field.strip() for field in fields if field.strip()]


def _opens_with_number(fields: list[str]) -> bool:
    return [_NUMBER.fullmatch(field) is not None for field in fields[:3]] == [True, False, False]


def _in_order(fields: list[str], is_number_first: bool) -> list[str]:
    """Move a first number to the end. There it is the score, unless it only numbers rows that have another."""
    return fields[1:] + fields[:1] if is_number_first else fields


def _score(fields: list[str]) -> float:
    """Return the first number after the two words, or NaN."""
    for field in fields[2:]:
        if _NUMBER.fullmatch(field):
            return float(field.replace(",", "."))
    return math.nan
