"""The labels that a table's cells hold: blanks, yeses and noes, and lists."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import chain
from unicodedata import normalize

from wordfield.base.errors import InputError, listing, option_name
from wordfield.sources.tables.cells import FALSE, TRUE, is_number, written_list

Cell = tuple[str, ...] | None  # A row's labels: empty where it says that none applies, and None where it is blank.

_SEPARATORS = "|｜;；,，、\n"
_YES = {*TRUE, "1", "t", "yes", "y", "x", "✓", "√", "是", "ja", "oui", "sí"}
_NO = {*FALSE, "0", "f", "no", "n", "否", "nein", "non"}
_FLAG_SHARE = 0.9  # A column with so many yeses and noes is meant to hold nothing else.
_MAX_ANSWERS = 10  # On a scale, such as that of a rating.


def trim_label(cell: str) -> str:
    """Drop the spaces around a label, and fastText's prefix."""
    return cell.strip().removeprefix("__label__")


def joined(columns: list[list[Cell]], names: list[str]) -> list[Cell]:
    """Return each row's labels from several columns. One of yeses and noes gives its own name."""
    flags = list(map(_flagged, columns, names))
    plain = {name: column for name, column, own in zip(names, columns, flags, strict=True) if own is None}
    if values := _answers(list(plain.values()), len(plain) < len(names)):
        raise InputError(
            f"The values {listing(values, 5)} in {listing(list(plain))} mean nothing without their column. "
            f"Write 1 where a column's label applies and 0 where not, or give just one {option_name('label_column')}."
        )
    rows = zip(*(own or column for own, column in zip(flags, columns, strict=True)), strict=True)
    return [tuple(chain.from_iterable(filter(None, row))) if set(row) != {None} else None for row in rows]


def _flagged(column: list[Cell], name: str) -> list[Cell] | None:
    """Turn a column of yeses and noes into its name and no label. For any other, return None."""
    counts = Counter(chain.from_iterable(filter(None, column)))
    yes, no = ({value for value in counts if _answer(value) in answers} for answers in (_YES, _NO))
    if others := [value for value in counts if value not in yes | no]:
        if sum(map(counts.__getitem__, yes | no)) < _FLAG_SHARE * counts.total():
            return None
        raise InputError(
            f"The column {name!r} holds yeses and noes, but also {listing(others, 5)}. Mend or empty those."
        )
    blank: Cell = None if no else ()  # Where only the yeses are ticked, a blank is a no.
    return [(name,) * (cell[0] in yes) if cell else blank for cell in column]


def _answer(value: str) -> str:
    return re.sub(r"[.,]0+$|[.。\ufe0f]$", "", normalize("NFKC", value).lower())


def _answers(columns: list[list[Cell]], is_beside_flags: bool) -> list[str]:
    """Return the values of columns that each answer a question of their own, and so cannot be pooled.

    A row does not list one label twice, but it gives one answer twice as often as chance has it.
    """
    rows = [list(chain.from_iterable(filter(None, row))) for row in zip(*columns, strict=True)]
    values = sorted(set(chain.from_iterable(rows)))
    are_numbers = all(map(is_number, values))
    several = [row for row in rows if len(row) > 1]
    repeats = sum(len(set(row)) < len(row) for row in several)
    do_repeat = (are_numbers or len(values) <= _MAX_ANSWERS) and 2 * repeats * len(values) > len(several)
    are_opposites = len(values) == 2 and len(several) == len(rows) > 2
    return values if do_repeat or are_opposites or (are_numbers and is_beside_flags) else []


def from_indicators(rows: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Turn rows such as (0, 1, 1), as scikit-learn takes them, into the places of their ones. Leave any others."""
    if len(rows[0]) < 2 or len(set(map(len, rows))) > 1:
        return rows
    if {_answer(value) for value in set(chain.from_iterable(rows))} - {"0", "1", "false", "true"}:
        return rows
    return [tuple(str(place) for place, value in enumerate(row) if _answer(value) in _YES) for row in rows]


def split_labels(cells: Collection[str], separator: str | None) -> tuple[dict[str, list[str]], str]:
    """Return the labels in each cell that is not just one as it stands, and the separator."""
    if all(written_list(cell) is not None for cell in cells):
        return {cell: [*filter(None, written_list(cell) or ())] for cell in cells}, ""
    if separator is None:
        found = (one for one in _SEPARATORS if any(one in cell for cell in cells))
        separator = next((one for one in found if _is_separator(cells, one)), "")
    return _split(cells, separator) if separator else {}, separator


def _split(cells: Collection[str], separator: str) -> dict[str, list[str]]:
    """Split the cells that hold a separator, in its plain or its full-width form."""
    forms = {separator, *(other for other in _SEPARATORS if normalize("NFKC", other) == normalize("NFKC", separator))}
    pattern = re.compile("|".join(map(re.escape, forms)))
    return {cell: list(filter(None, map(trim_label, pattern.split(cell)))) for cell in cells if pattern.search(cell)}


def _is_separator(cells: Collection[str], separator: str) -> bool:
    """Whether a separator's parts are fewer than the cells that they form, and two also stand alone or it is `|`."""
    lists = {cell: [part.casefold() for part in parts] for cell, parts in _split(cells, separator).items()}
    parts = set(chain.from_iterable(lists.values()))
    alone = {cell.casefold() for cell in cells if cell not in lists}
    if len(parts | alone) >= len(cells):
        return False
    if all(re.fullmatch(r"\d+,\d", cell) for cell in lists):  # Decimals are halves, or have digits that are no label.
        return parts <= alone and any(cell[-1] not in "05" for cell in lists)
    if all(re.search(", |，", cell) for cell in lists):  # In `Yes, definitely`, what follows the comma is no label.
        return len(parts & alone) > 1 and any(alone.intersection(own[1:]) for own in lists.values())
    return len(parts & alone) > 1 or separator in "|｜"
