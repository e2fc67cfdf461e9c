"""Files of analogy questions and of scored word pairs."""

import math
import re
from pathlib import Path
from typing import Literal, NamedTuple

from wordfield.base.errors import InputError
from wordfield.sources.options import ReadOptions
from wordfield.sources.reader import Reader
from wordfield.sources.tables.cells import as_text, is_number
from wordfield.sources.tables.table import Hints, Table

Kind = Literal["analogies", "pairs"]

_SECTION = re.compile(r":(?:\s+|(?=\w))(.*)")
_HINTS = Hints(usual=re.compile(r"(word|term|item)[ _]?[1-4a-d]|score"), min_columns=3, has_comments=True)


class Item(NamedTuple):
    """Four words of an analogy, or a pair and the score that people gave it."""

    section: str
    words: list[str]
    score: float = math.nan


def read_items(path: Path, options: ReadOptions) -> tuple[Kind, list[Item]]:
    """Read either kind of file."""
    items = [item for table in Reader(options, hints=_HINTS).tables(path) for item in _items(table)]
    if len(sizes := {len(item.words) for item in items}) != 1:
        raise InputError(f"{path} holds no analogies (four words a line) and no pairs (two words and a score).")
    return "pairs" if sizes == {2} else "analogies", items


def _items(table: Table) -> list[Item]:
    text = str.strip if table.has_lines else as_text
    rows = [(row[0], list(map(text, row[1:]))) for row in table.numbered(range(len(table.columns))) if any(row[1:])]
    rows = rows if table.has_header else [(line, list(filter(None, cells))) for line, cells in rows]
    sections = {line: found[1].strip() for line, cells in rows if (found := _SECTION.fullmatch(" ".join(cells)))}
    body = [cells for line, cells in rows if line not in sections and len(cells) > 2][:200]
    pair = None if sections and all(len(cells) == 4 for cells in body) else _pair_columns(body)
    items: list[Item] = []
    section = ""
    for line, cells in rows[1:] if rows[1:] and rows[1][0] == min(sections, default=0) else rows:  # Below a title.
        words = list(filter(None, cells))
        if line in sections:
            section = sections[line]
        elif pair and len(cells) > max(pair) and is_number(score := cells[pair[2]]):
            items.append(Item(section, [cells[pair[0]], cells[pair[1]]], float(score.replace(",", "."))))
        elif not pair and len(words) == 4:
            items.append(Item(section, words))
        elif items or section or table.has_header or not body:
            expected = "two words and a score" if pair else "four words (or two words and a score)"
            raise InputError(f"{table.place(line)}: expected {expected}, but found {' '.join(words)[:60]!r}.")
    return items


def _pair_columns(rows: list[list[str]]) -> tuple[int, int, int] | None:
    """Return the columns of the two words and of the score, which is the first number after them or else before."""
    columns = [i for i in range(max(map(len, rows), default=0)) if any("".join(row[i : i + 1]) for row in rows)]
    numeric = [i for i in columns if 2 * sum(is_number(row[i]) for row in rows if i < len(row)) >= len(rows)]
    if [i in numeric for i in columns[:3]] == [True, False, False]:
        columns = columns[1:] + columns[:1]
    return next(((columns[0], columns[1], i) for i in columns[2:] if i in numeric), None)
