"""`Table`, and the choice of the text column."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from wordfield.base.errors import InputError, option_name, warn
from wordfield.base.han import count_han
from wordfield.sources.options import Column
from wordfield.sources.tables import column_names

Columns = Sequence[Any]
BATCH_ROWS = 1 << 16
_SLICE_ROWS = 512  # Few enough that rows are freed before Python's collector looks at them.
SAMPLE_ROWS = 500  # Rows from which a table's layout is judged.
LINE = -1  # In place of a column's index, for the line that each row starts on.
_CLEAR_LEAD = 4  # How many times wordier than the rest a column must be to be taken unasked.


@dataclass(frozen=True)
class Hints:
    """What a caller expects of a table, which shows where its delimiter, its header or its records are."""

    given: Sequence[Column | None] = ()  # Columns that the user named.
    preferred: Sequence[str] = ()  # Optional columns, which match only if a table has them all.
    usual: re.Pattern[str] | None = None  # In a list, any word may be an entry, and only these make a header.
    min_columns: int = 1  # If this is over 1, spaces may be the delimiter.
    of_text: bool = False  # Whether one column is wanted, so that the file may have only one.
    rows_matter: bool = True  # Whether each row gives a row of output. If not, a doubtful header does no harm as text.
    of_numbers: bool = False  # Whether each row holds a vector.
    has_all_keys: bool = False  # Whether every key of a record is wanted, however late it first comes.
    keeps_types: bool = False  # Whether JSON's numbers are wanted as numbers, rather than as they are written.
    has_comments: bool = False  # Lines that start with #.
    sample_rows: int = SAMPLE_ROWS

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
    """Named columns, some first rows to judge them by, and one pass over the rows of the columns asked for."""

    name: str
    columns: list[str]
    sample: Sequence[Sequence[object]]
    rows: Callable[[Sequence[int]], Iterable[Sequence[object]]]
    # The same pass in batches of columns, for a format that can make series with no Python for each cell.
    fast_batches: Callable[[Sequence[int], int], Iterable[Columns]] | None = None
    has_header: bool = True
    has_lines: bool = False  # Whether `rows` takes `LINE`.
    records: Iterator[dict[str, object]] | None = None  # The same pass with every key, for JSON and dicts.

    def batches(self, indices: Sequence[int], size: int = BATCH_ROWS) -> Iterable[Columns]:
        """Make the one pass a batch of rows at a time, each column as a list or a series."""
        return self.fast_batches(indices, size) if self.fast_batches else as_batches(self.rows(indices), size)

    def numbered(self, indices: Sequence[int]) -> Iterable[Sequence[Any]]:
        """Make the one pass, with each row's line or number before its cells."""
        if self.has_lines:
            return self.rows([LINE, *indices])
        return ((number, *row) for number, row in enumerate(self.rows(indices), 1))

    def place(self, number: int) -> str:
        """Name a row that `numbered` gave."""
        return f"{self.name}, {'line' if self.has_lines else 'row'} {number:,}"

    @property
    def has_names(self) -> bool:
        """Whether the columns have names of their own."""
        return any(name not in ("", own) for name, own in zip(self.columns, unnamed(len(self.columns)), strict=True))

    def cells(self, index: int) -> list[Any]:
        """Return a column of the sample."""
        return [row[index] for row in self.sample if index < len(row)]

    def named(self, *patterns: re.Pattern[str], among: Iterable[int] | None = None) -> list[int]:
        """Return the columns whose names match the first pattern that any does."""
        names = {i: folded(self.columns[i]) for i in (range(len(self.columns)) if among is None else among)}
        return next(filter(None, ([i for i in names if one.fullmatch(names[i])] for one in patterns)), [])

    def find(self, column: Column) -> int:
        """Return the index of a column given by name, in any letter case, or by its number from 1."""
        wanted = str(column)
        if isinstance(column, str):
            exact = [i for i, name in enumerate(self.columns) if name == wanted]
            found = exact or [i for i, name in enumerate(self.columns) if folded(name) == folded(wanted)]
            if len(found) == 1:
                return found[0]
            if found:
                raise InputError(f"{self.name} has several columns named {wanted!r}. Give a number: {self.menu()}.")
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.columns):
            return int(wanted) - 1
        raise InputError(f"{self.name} has no column {column!r}. Its columns are {self.menu()}.")

    def find_all(self, names: Sequence[str], taken: Container[int] = ()) -> list[int]:
        """Return the indices of some columns, if the table has each of them once and none is taken."""
        found = [[i for i, name in enumerate(self.columns) if folded(name) == folded(one)] for one in names]
        return [some[0] for some in found] if all(len(some) == 1 and some[0] not in taken for some in found) else []

    def text_column(self, taken: Container[int] = (), trained: Sequence[str] = ()) -> int:
        """Return the index of the one column that plainly holds the text, of those that are not taken.

        A model that was `trained` on a column of some name gets that, or else the only one with several words.
        """
        if found := self.find_all(trained[:1], taken):
            return found[0]
        wordiness = {i: self._wordiness(i) for i in range(len(self.columns)) if i not in taken}
        best = max(wordiness.values(), default=0)
        rivals = [i for i, score in wordiness.items() if score * _CLEAR_LEAD >= best]
        named = [i for i in rivals if folded(self.columns[i]) in column_names.TEXTS]
        plain = [i for i in wordiness if folded(self.columns[i]) == "text" and (wordiness[i] or not best)]
        wordy = [
            i for i, score in wordiness.items() if score >= 1 and folded(self.columns[i]) not in column_names.LABELS
        ]
        if trained and len(wordy) > 1 and not (plain and folded(trained[0]) in column_names.TEXTS):
            raise self.unclear(f"text, which training read from {trained[0]!r}", "column", wordy)
        for candidates in (plain, rivals, named):
            if len(candidates) == 1:
                return candidates[0]
        raise self.unclear("text", "column")

    def check_same_column(self, index: int, trained: Sequence[str]) -> None:
        """Warn if a model gets a column of another name than it was trained on, unless either is plainly `text`."""
        names = {folded(name) for name in [*trained[:1], self.columns[index]]}
        if self.has_names and self.columns[1:] and len(names) > 1 and "text" not in names:
            warn(f"{self.name} has no column {trained[0]!r}, which training read. {self.columns[index]!r} was taken.")

    def has_stand_in(self, index: int) -> bool:
        """Whether another column has text only in rows where this one has none."""
        rows = [[count_words(cell) for cell in row] for row in self.sample if index < len(row)]
        filled = {i for row in rows if row[index] for i, words in enumerate(row) if words}
        return any(words > 1 and i not in filled for row in rows for i, words in enumerate(row))

    def unclear(self, content: str, option: str, among: Sequence[int] = ()) -> InputError:
        """Ask the user to choose a column."""
        return InputError(
            f"It is not clear which column of {self.name} holds the {content}. "
            f"Choose one with {option_name(option)}: {self.menu(among)}."
        )

    def _wordiness(self, index: int) -> float:
        """Average the words after a cell's first, which labels, ids and numbers have none of."""
        return sum(max(count_words(cell) - 1, 0) for cell in self.cells(index)) / max(len(self.sample), 1)

    def menu(self, among: Sequence[int] = ()) -> str:
        """List the columns for a message."""
        names = [f"{i + 1} {self.columns[i]!r}" for i in among or range(len(self.columns))]
        return ", ".join(names[:30]) + f" and {len(names) - 30:,} more" * (len(names) > 30)


def unnamed(width: int) -> list[str]:
    """Return what to call columns that have no header."""
    return [f"column {i + 1}" for i in range(width)]


def distinct_names(names: Sequence[str]) -> list[str]:
    """Number the repeats of a name."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in (name or "unnamed" for name in names):
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def as_batches(rows: Iterable[Sequence[object]], size: int) -> Iterator[Columns]:
    """Turn rows into batches of columns."""
    pending = iter(rows)
    for first in pending:
        columns = [[cell] for cell in first]
        while len(columns[0]) < size and (some := list(islice(pending, _SLICE_ROWS))):
            for cells, more in zip(columns, zip(*some, strict=True), strict=True):
                cells += more
        yield columns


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
