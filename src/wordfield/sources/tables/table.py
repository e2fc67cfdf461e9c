"""`Table`, and the choice of its text column."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from wordfield.base.errors import InputError, listing, option_name
from wordfield.base.han import count_han
from wordfield.sources.options import Column

Columns = Sequence[Any]
BATCH_ROWS = 1 << 16
_SLICE_ROWS = 512  # Few enough that rows are freed before Python's collector looks at them.
SAMPLE_ROWS = 500  # Rows from which a table's layout is judged.

TEXT_NAMES = {
    *("text", "texts", "sentence", "review", "content", "body", "comment", "message", "tweet", "document"),
    *("abstract", "paragraphs", "tokens", "文本", "正文", "内容", "评论", "句子"),
}
LABEL_NAMES = {
    *("label", "labels", "class", "category", "categories", "target", "sentiment", "polarity", "intent", "topic"),
    *("tag", "tags", "emotion", "emoji", "y", "标签", "类别", "分类", "情感"),
}
# How exports write a missing value. The doubtful ones are also real names.
MISSING, DOUBTFUL = ("NULL", "null", "\\N", "NaN", "NaT", "<NA>", "#N/A"), ("NA", "N/A", "n/a", "nan", "None")
PLAIN_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")  # With a decimal point or comma.
_CLEAR_LEAD = 4  # How many times wordier than the rest a column must be to be taken unasked.
_ID = re.compile(r"(?=.*\d)[!-~]{1,64}|[^\W\d]+ \d+")  # Such as SKU-001 and item 12.


@dataclass(frozen=True)
class Hints:
    """Columns that a table is expected to have. Their names show where its header or its records are."""

    given: Sequence[Column | None] = ()  # By the user.
    preferred: Sequence[str] = ()  # A table need not have these, so they count only all together.
    is_list: bool = False  # Of words or ids, any of which may look like the name of a column.

    @property
    def names(self) -> set[str]:
        """All the names, as they are compared."""
        return _names([*self.given, *self.preferred])

    def count_in(self, cells: Iterable[str]) -> int:
        """Count the names that a row holds."""
        found = self.names.intersection(map(folded, cells))
        return len(found if len(self.preferred) > 1 and _names(self.preferred) <= found else found & _names(self.given))


def _names(columns: Iterable[Column | None]) -> set[str]:
    return {folded(column) for column in columns if isinstance(column, str) and not column.isdecimal()} - {""}


@dataclass(frozen=True)
class Table:
    """Named columns, some first rows to judge them by, and one pass over the rows, cut to the columns asked for."""

    name: str
    columns: list[str]
    sample: Sequence[Sequence[object]]
    rows: Callable[[Sequence[int]], Iterable[Sequence[object]]]
    # The same pass in batches of columns, for a format that can make polars series with no Python for each cell.
    fast_batches: Callable[[Sequence[int]], Iterable[Columns]] | None = None

    def batches(self, indices: Sequence[int]) -> Iterable[Columns]:
        """Make the one pass a batch of rows at a time, each column as a list or a polars series."""
        return self.fast_batches(indices) if self.fast_batches else as_batches(self.rows(indices))

    @property
    def has_names(self) -> bool:
        """Whether the columns have names of their own."""
        return self.columns != unnamed(len(self.columns))

    def find(self, column: Column) -> int:
        """Return the index of a column given by name, in any letter case, or by its number from 1."""
        wanted = str(column)
        if isinstance(column, str):
            exact = [i for i, name in enumerate(self.columns) if name == wanted]
            found = exact or [i for i, name in enumerate(self.columns) if folded(name) == folded(wanted)]
            if len(found) == 1:
                return found[0]
            if found:
                raise InputError(f"{self.name} has several columns named {wanted!r}. Give a number: {self._menu()}.")
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.columns):
            return int(wanted) - 1
        raise InputError(f"{self.name} has no column {column!r}. Its columns are {self._menu()}.")

    def text_column(self) -> int:
        """Return the index of the one column that plainly holds the text."""
        if len(self.columns) == 1:
            return 0
        wordiness = [self._wordiness(i) for i in range(len(self.columns))]
        best = max(wordiness)
        rivals = [i for i, score in enumerate(wordiness) if score * _CLEAR_LEAD >= best]
        named = [i for i in rivals if folded(self.columns[i]) in TEXT_NAMES]
        plain = [i for i, name in enumerate(self.columns) if folded(name) == "text" and (wordiness[i] or not best)]
        for candidates in (plain, rivals, named):
            if len(candidates) == 1:
                return candidates[0]
        raise InputError(
            f"It is not clear which column of {self.name} holds the text. "
            f"Choose one with {option_name('column')}: {self._menu()}."
        )

    def holds_ids(self, index: int) -> bool:
        """Whether a column's cells are lists, mostly of numbers and codes."""
        cells = (row[index] for row in self.sample if index < len(row))
        lists = (cell for cell in cells if isinstance(cell, Iterable) and not isinstance(cell, str | bytes))
        return are_ids([str(part) for cell in lists for part in islice(cell, 100)])

    def _wordiness(self, index: int) -> float:
        """Average the words after a cell's first, which labels, ids and numbers have none of."""
        cells = [row[index] for row in self.sample if index < len(row) and row[index] not in (None, "")]
        return sum(max(count_words(cell) - 1, 0) for cell in cells) / max(len(self.sample), 1)

    def _menu(self) -> str:
        shown = ", ".join(f"{i} {name!r}" for i, name in enumerate(self.columns[:30], 1))
        return shown if len(self.columns) <= 30 else f"{shown}, then {listing(self.columns[30:], 3)}"


def unnamed(width: int) -> list[str]:
    """Return what to call columns that have no header."""
    return [f"column {i + 1}" for i in range(width)]


def as_batches(rows: Iterable[Sequence[object]]) -> Iterator[Columns]:
    """Turn rows into batches of columns."""
    pending = iter(rows)
    for first in pending:
        columns = [[cell] for cell in first]
        while len(columns[0]) < BATCH_ROWS and (some := list(islice(pending, _SLICE_ROWS))):
            for cells, more in zip(columns, zip(*some, strict=True), strict=True):
                cells += more
        yield columns


def are_ids(tokens: Sequence[str]) -> bool:
    """Whether most of these are numbers and codes, as in no language."""
    return 2 * sum(_ID.fullmatch(token) is not None for token in tokens) > len(tokens)


def folded(name: str) -> str:
    """Write a column name as it is compared."""
    return name.strip().casefold()


def count_words(cell: object) -> float:
    """Roughly count the words of a cell, at two Chinese characters a word."""
    if isinstance(cell, list | tuple):
        return sum(map(count_words, cell[:200]))
    if not isinstance(cell, str):
        return 0
    start = cell[:2000]
    return max(sum(any(map(str.isalpha, part)) for part in start.split()), count_han(start) / 2)
