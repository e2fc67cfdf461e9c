"""Files of analogy questions and of scored pairs of words or sentences."""

import math
import re
from pathlib import Path
from typing import Literal, NamedTuple

from wordfield.base.errors import InputError, warn
from wordfield.sources.options import ReadOptions
from wordfield.sources.reader import Reader
from wordfield.sources.tables import column_names
from wordfield.sources.tables.cells import as_text, is_number
from wordfield.sources.tables.table import Hints, Table

Kind = Literal["analogies", "pairs"]

_SECTION = re.compile(r":(?:\s+|(?=\w))(.*)")
_WORD = re.compile(r"(word|term|item|text|sentence|sent|question)[ _]?[1-4a-d]")
_HINTS = Hints(usual=re.compile(f"{_WORD.pattern}|score"), min_columns=3, has_comments=True)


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
    pair = None if sections and all(len(cells) == 4 for cells in body) else _pair_columns(table, body)
    items: list[Item] = []
    section = ""
    title = rows[0][0] if rows[1:] and rows[1][0] == min(sections, default=0) else 0  # Which may have four words.
    for line, cells in rows:
        words = list(filter(None, cells))
        if line in sections:
            section = sections[line]
        elif pair and len(cells) > max(pair) and all(cells[i] for i in pair) and is_number(score := cells[pair[2]]):
            items.append(Item(section, [cells[pair[0]], cells[pair[1]]], float(score.replace(",", "."))))
        elif not pair and len(words) == 4 and line != title:
            items.append(Item(section, words))
        elif items or section or table.has_header or not body:
            expected = "two words and a score" if pair else "four words (or two words and a score)"
            raise InputError(f"{table.place(line)}: expected {expected}, but found {' '.join(words)[:60]!r}.")
        else:
            warn(f"{table.place(line)}: skipped the title row {' '.join(words)[:60]!r}.")
    return items


def _pair_columns(table: Table, rows: list[list[str]]) -> tuple[int, int, int] | None:
    """Return the columns of the two words and of the score: that of its name, or else the first number after them."""
    columns = [i for i in range(max(map(len, rows), default=0)) if any("".join(row[i : i + 1]) for row in rows)]
    numeric = [i for i in columns if 2 * sum(is_number(row[i]) for row in rows if i < len(row)) >= len(rows)]
    named = table.named(re.compile("score"), column_names.SCORES, among=numeric)
    words = table.named(_WORD, among=columns)
    texts = [i for i in columns if 2 * sum(" " in row[i] for row in rows if i < len(row)) > len(rows)]
    if are_sentences := len(words) != 2 and len(texts) == 2:
        words = texts
    if len(words) != 2:
        first = [row[columns[0]] for row in rows if columns]
        is_row_number = first in (list(map(str, range(start, start + len(first)))) for start in (0, 1))
        if (is_row_number and len(columns) > 3) or [i in numeric for i in columns[:3]] == [True, False, False]:
            columns = columns[1:] + columns[:1]
        words = [i for i in columns if i not in named][:2]
    scores = named or [i for i in columns if i in numeric and i not in words]
    if len(words) < 2 or not scores:
        return None
    others = [i for i in scores if i not in table.named(column_names.ROW_NUMBERS) + table.named(column_names.IDS)]
    # With no header, single ratings may follow their mean, but whole numbers before fractions may be anything.
    has_fractions = [any(re.search("[.,]", "".join(row[i : i + 1])) for row in rows) for i in others]
    is_early = others[1:] and others[0] > words[1] and has_fractions[0] < any(has_fractions)
    if ((table.has_names or are_sentences) and others[1:]) or is_early:
        raise InputError(
            f"It is not clear which column of {table.name} holds the score: {table.menu(others)}. "
            "Give only the right one the header 'score'."
        )
    return words[0], words[1], (others if table.has_names and others else scores)[0]
