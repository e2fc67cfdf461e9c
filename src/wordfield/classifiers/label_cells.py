"""The labels that a table's cells hold: blanks, yeses and noes, and lists."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from itertools import chain
from unicodedata import normalize

from wordfield.base.errors import InputError, listing, option_name
from wordfield.base.progress import Note, Progress
from wordfield.sources.tables.table import DOUBTFUL, MISSING, PLAIN_NUMBER

Cell = tuple[str, ...] | None  # A row's labels: empty where it says that none applies, and None where it is blank.

_SEPARATORS = "|｜;；,，、\n"
_CODE = re.compile(r"[A-Z]{2,5}")
_QUOTED = r"""'([^']*)'|"([^"]*)"|(\d++)(?:\.0?)?"""
_ITEMS = rf"\s*(?:(?:{_QUOTED})(?:[\s,]+|(?=[\])}}])))*"
_WRITTEN_LIST = re.compile(rf"\[{_ITEMS}\]|\({_ITEMS}\)|\{{{_ITEMS}\}}|set\(\)")  # As pandas writes one into a CSV.
_BARE_LIST = re.compile(r"\[[^\[\]]*\]")  # As Spark does.
# As spreadsheets write them in several languages.
_TRUE = {"true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "истина"}
_FALSE = {"false", "falsch", "faux", "falso", "onwaar", "ложь"}
_YES = {*_TRUE, "1", "t", "yes", "y", "x", "✓", "√", "是", "ja", "oui", "sí"}
_NO = {*_FALSE, "0", "f", "no", "n", "否", "nein", "non"}
_FLAG_SHARE = 0.9  # A column with so many yeses and noes is meant to hold nothing else.
_MAX_ANSWERS = 10  # On a scale, such as that of a rating.


@lru_cache(4096)
def trim_label(cell: str) -> str:
    """Drop what spreadsheets and other tools add: spaces, fastText's prefix, and a whole number's `.0`."""
    return re.sub(r"^(-?\d+)\.0$", r"\1", cell.strip().removeprefix("__label__"))


def spell_label(label: str) -> str:
    """Drop a whole number's `,0` too, from what is known to be one label and not a list."""
    return re.sub(r"^(-?\d+),0$", r"\1", trim_label(label))


def without_missing(column: list[Cell], name: str, progress: Progress) -> list[Cell]:
    """Blank what an export wrote for a missing label, and say so.

    `None` and `N/A` are classes beside words, and `NA` is one beside codes such as `EU`.
    """
    values = set(chain.from_iterable(filter(None, column)))
    others = values - {*MISSING, *DOUBTFUL}
    blanks = values - others
    if not others or not all(PLAIN_NUMBER.fullmatch(other) or other.lower() in _TRUE | _FALSE for other in others):
        blanks &= {*MISSING, "NA", "nan"}
        codes = [other for other in others if _CODE.fullmatch(other) and _answer(other) not in _YES | _NO]
        if "NA" in blanks and 2 * len(codes) >= len(others):
            blanks.remove("NA")
            progress(Note(f"Taking 'NA' in {name!r} as a label. If it means that there is none, empty those cells."))
    if not (found := {(blank,) for blank in blanks}.intersection(column)):
        return column
    shown = listing(sorted(chain.from_iterable(found)))
    progress(Note(f"Taking {shown} in {name!r} as no label. If it is a class, give it another name."))
    return [None if cell in found else cell for cell in column]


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
    are_numbers = all(map(PLAIN_NUMBER.fullmatch, values))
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
    if all(map(_WRITTEN_LIST.fullmatch, cells)):
        return {cell: [*filter(None, map("".join, re.findall(_QUOTED, cell)))] for cell in cells}, ""
    if all(map(_BARE_LIST.fullmatch, cells)):
        return {cell: [*filter(None, map(spell_label, cell[1:-1].split(",")))] for cell in cells}, ""
    if separator is None:
        marks = (mark for mark in _SEPARATORS if any(mark in cell for cell in cells))
        separator = next((mark for mark in marks if _parts_labels(cells, mark)), "")
    whole = {cell: [label] for cell in cells if "," in cell and (label := spell_label(cell)) != cell}
    return whole | (_split(cells, separator) if separator else {}), separator


def _split(cells: Collection[str], mark: str) -> dict[str, list[str]]:
    """Part the cells that hold a mark, in its plain or its full-width form."""
    forms = {mark, *(other for other in _SEPARATORS if normalize("NFKC", other) == normalize("NFKC", mark))}
    marks = re.compile("|".join(map(re.escape, forms)))
    return {cell: list(filter(None, map(spell_label, marks.split(cell)))) for cell in cells if marks.search(cell)}


def _parts_labels(cells: Collection[str], mark: str) -> bool:
    """Whether a mark's parts are fewer than the cells that they form, and two also stand alone or it is `|`."""
    lists = {cell: [part.casefold() for part in parts] for cell, parts in _split(cells, mark).items()}
    parts = set(chain.from_iterable(lists.values()))
    alone = {cell.casefold() for cell in cells if cell not in lists}
    if len(parts | alone) >= len(cells):
        return False
    if all(re.fullmatch(r"\d+,\d", cell) for cell in lists):  # Decimals are halves, or have digits that are no label.
        return parts <= alone and any(cell[-1] not in "05" for cell in lists)
    if all(re.search(", |，", cell) for cell in lists):  # In `Yes, definitely`, what follows the comma is no label.
        return len(parts & alone) > 1 and any(alone.intersection(own[1:]) for own in lists.values())
    return len(parts & alone) > 1 or mark in "|｜"
