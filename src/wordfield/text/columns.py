"""`Table`, and the choice of its text column."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from wordfield.base.checks import spelled
from wordfield.base.errors import InputError, listing
from wordfield.text.tokenizers import count_han

Column = str | int
SAMPLE_ROWS = 500  # Rows from which a table's layout is judged.

TEXT_NAMES = {
    *("text", "texts", "sentence", "review", "content", "body", "comment", "message", "tweet", "document"),
    *("abstract", "paragraphs", "tokens", "文本", "正文", "内容", "评论", "句子"),
}
_CLEAR_LEAD = 4  # How many times wordier than the rest a column must be to be taken unasked.


@dataclass(frozen=True)
class Table:
    """Named columns, some first rows to judge them by, and one pass over the cells of any column."""

    name: str
    columns: list[str]
    sample: Sequence[Sequence[object]]
    cells: Callable[[int], Iterable[object]]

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
            f"Choose one with {spelled('column')}: {self._menu()}."
        )

    def _wordiness(self, index: int) -> float:
        """Average the words after a cell's first, which labels, ids and numbers have none of."""
        cells = [row[index] for row in self.sample if index < len(row) and row[index] not in (None, "")]
        return sum(max(count_words(cell) - 1, 0) for cell in cells) / max(len(self.sample), 1)

    def _menu(self) -> str:
        shown = ", ".join(f"{i} {name!r}" for i, name in enumerate(self.columns[:30], 1))
        return shown if len(self.columns) <= 30 else f"{shown}, then {listing(self.columns[30:], 3)}"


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
