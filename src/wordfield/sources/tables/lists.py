"""Columns whose cells are lists: real ones, written ones such as `['a', 'b']`, and baskets such as `tea,oat milk`."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from wordfield.base.han import has_han
from wordfield.sources.tables import column_names
from wordfield.sources.tables.cells import AMBIGUOUS, MISSING, is_number, written_list
from wordfield.sources.tables.table import count_words, folded

_ID = re.compile(r"(?=.*\d)[!-~]{1,64}|[^\W\d]+ \d+")  # Such as SKU-001 and item 12.
_MAX_ITEM_WORDS = 8
_MIN_BASKETS = 3


class Baskets(NamedTuple):
    """Cells that list items between delimiters. With a space after each, they may be clauses instead."""

    delimiter: str
    is_sure: bool

    def split(self, cell: object) -> list[str]:
        """Return a cell's items."""
        found = re.findall(rf' *"[^"]+"(?![^{self.delimiter}])|[^{self.delimiter}]+', str(cell or ""))
        return [item for part in found if (item := part.strip(' "'))]


def list_parser(cells: Sequence[Any]) -> Callable[[Any], Any] | None:
    """Return what turns a column's cells into lists, if a program wrote a list in each."""
    filled = [cell for cell in cells if isinstance(cell, str) and cell.strip() not in ("", *MISSING, *AMBIGUOUS)]
    if not filled or any(written_list(cell.strip()) is None for cell in filled):
        return None
    return lambda cell: parts if isinstance(cell, str) and (parts := written_list(cell.strip())) is not None else cell


def find_baskets(cells: Sequence[Any], name: str = "", delimiters: str = ",;|\t") -> Baskets | None:
    """Return how to split cells that hold items rather than sentences."""
    lines = {cell for cell in cells if isinstance(cell, str) and cell.strip()}
    for delimiter in delimiters:
        several = [line for line in lines if delimiter in line.strip(delimiter)]
        if 2 * len(several) <= len(lines) or len(lines) < _MIN_BASKETS or all(map(is_number, lines)):
            continue
        items = list(chain.from_iterable(map(Baskets(delimiter, True).split, lines)))
        if are_ids(items) and not any(" " in item for item in items):
            return Baskets(delimiter, True)
        if folded(name) not in column_names.TEXTS and _are_short(items):
            # Prose has a space after each comma, except in Chinese.
            is_tight = 10 * sum(delimiter + " " in line for line in several) < len(several)
            if _do_repeat(items) or (is_tight and not has_han("".join(lines))):
                return Baskets(delimiter, is_tight or column_names.BASKETS.fullmatch(folded(name)) is not None)
    return None


def hold_items(cells: Iterable[Any], name: str) -> bool:
    """Whether a column's lists hold items, such as ids or the names of products, rather than the parts of a text."""
    lists = (cell for cell in cells if isinstance(cell, Iterable) and not isinstance(cell, str | bytes))
    parts = [str(part) for cell in lists for part in islice(cell, 100)]
    if are_ids(parts):
        return True
    if not parts or folded(name) in column_names.TEXTS or not _are_short(parts):
        return False
    return bool(column_names.BASKETS.fullmatch(folded(name))) or (_do_repeat(parts) and " " in "".join(parts))


def are_ids(tokens: Sequence[str]) -> bool:
    """Whether most of these are numbers and codes, as in no language."""
    return 2 * sum(_ID.fullmatch(token) is not None for token in tokens) > len(tokens)


def _are_short(items: Sequence[str]) -> bool:
    """Whether hardly any is a clause or the end of a sentence."""
    return 20 * sum(count_words(item) > _MAX_ITEM_WORDS or item.endswith((*".!?。！？",)) for item in items) < len(
        items
    )


def _do_repeat(items: Sequence[str]) -> bool:
    return 2 * len(set(items)) < len(items)
