"""Labels as people write them, and the classes that they stand for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from wordfield.base.checks import spelled
from wordfield.base.errors import InputError, SettingError, counted, listing
from wordfield.base.limits import MOST_LABELS
from wordfield.base.progress import Note, Progress
from wordfield.classifiers.sentences import Mask
from wordfield.text.columns import DOUBTFUL, MISSING

Cell = tuple[str, ...] | None  # A row's labels: empty where it says that none applies, and None where it is blank.
Names = str | Sequence[str] | Mapping[Any, str] | None

_SEPARATORS = "|;,，、"
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_QUOTED = r"""'([^']*)'|"([^"]*)"|(\d++)(?:\.0?)?"""
_ITEMS = rf"\s*(?:(?:{_QUOTED})(?:[\s,]+|(?=[\])}}])))*"
_WRITTEN_LIST = re.compile(rf"\[{_ITEMS}\]|\({_ITEMS}\)|\{{{_ITEMS}\}}|set\(\)")  # As pandas writes one into a CSV.
_BARE_LIST = re.compile(r"\[[^\[\]]*\]")  # As Spark does.
_YES, _NO = {"1", "true", "t", "yes", "y", "x", "✓", "√", "是"}, {"0", "false", "f", "no", "n", "否"}
_FLAG_SHARE = 0.9  # A column with so many yeses and noes is meant to hold nothing else.


@lru_cache(4096)
def spell_label(cell: str) -> str:
    """Drop what spreadsheets and other tools add: spaces, fastText's prefix, and a whole number's `.0`."""
    return re.sub(r"^(-?\d+)[.,]0$", r"\1", cell.strip().removeprefix("__label__"))


def without_missing(column: list[Cell]) -> list[Cell]:
    """Blank what an export wrote for a missing label. Among words, `NA` or `None` may well be a class."""
    values = set(chain.from_iterable(filter(None, column)))
    others = values - {*MISSING, *DOUBTFUL}
    blanks = values - others if others and all(map(_NUMBER.fullmatch, others)) else values & {"#N/A", "\\N", "<NA>"}
    return [None if cell and cell[0] in blanks and len(cell) == 1 else cell for cell in column] if blanks else column


def flagged(column: list[Cell], name: str) -> list[Cell]:
    """Turn a column of yeses and noes into its name and no label. Leave any other as it is."""
    counts = Counter(chain.from_iterable(filter(None, column)))
    yes, no = ({value for value in counts if _key(value).lower() in answers} for answers in (_YES, _NO))
    if others := [value for value in counts if value not in yes | no]:
        if sum(map(counts.__getitem__, yes | no)) < _FLAG_SHARE * counts.total():
            return column
        raise InputError(
            f"The column {name!r} holds yeses and noes, but also {listing(others, 5)}. Mend or empty those."
        )
    blank: Cell = None if no else ()  # Where only the yeses are ticked, a blank is a no.
    return [(name,) * (cell[0] in yes) if cell else blank for cell in column]


def from_indicators(rows: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Turn rows such as (0, 1, 1), as scikit-learn takes them, into the places of their ones. Leave any others."""
    if len(rows[0]) < 2 or len(set(map(len, rows))) > 1:
        return rows
    if {value.lower() for value in set(chain.from_iterable(rows))} - {"0", "1", "false", "true"}:
        return rows
    return [tuple(str(place) for place, value in enumerate(row) if value.lower() in _YES) for row in rows]


def split_labels(cells: Collection[str], separator: str | None) -> tuple[dict[str, list[str]], str]:
    """Return the labels in each cell that holds a list, and the separator.

    A mark is taken for one if its parts are fewer than the cells that they form, and two also stand alone or it is `|`.
    """

    def split(mark: str) -> dict[str, list[str]]:
        return {cell: list(filter(None, map(spell_label, cell.split(mark)))) for cell in cells if mark in cell}

    def parts_labels(mark: str) -> bool:
        lists = split(mark)
        parts = {part.casefold() for part in chain.from_iterable(lists.values())}
        alone = {cell.casefold() for cell in cells if cell not in lists}
        is_decimal = all(re.fullmatch(r"\d+,\d", cell) for cell in lists)
        return len(parts | alone) < len(cells) and (len(parts & alone) > 1 or mark == "|") and not is_decimal

    if all(map(_WRITTEN_LIST.fullmatch, cells)):
        return {cell: [*filter(None, map("".join, re.findall(_QUOTED, cell)))] for cell in cells}, ""
    if all(map(_BARE_LIST.fullmatch, cells)):
        return {cell: [*filter(None, map(spell_label, cell[1:-1].split(",")))] for cell in cells}, ""
    separator = next(filter(parts_labels, _SEPARATORS), "") if separator is None else separator
    return split(separator) if separator else {}, separator


def find_classes(labels: list[tuple[str, ...]], progress: Progress) -> list[str]:
    """Return the classes, sorted. Spellings that differ only in case or form are one class."""
    spellings: dict[str, list[str]] = {}
    counts = Counter(chain.from_iterable(labels))
    for label, _ in counts.most_common():
        spellings.setdefault(_key(label), []).append(label)
    if merged := [" = ".join(same) for same in spellings.values() if len(same) > 1]:
        progress(Note(f"Taking labels that differ only in case or form as one: {listing(merged, 5)}."))
    classes = [same[0] for same in spellings.values()]
    if not classes:
        raise InputError(f"No row has a label. Check {spelled('label_column')}.")
    if len(classes) == 1 and all(labels):
        raise InputError(
            f"Every row has the one label {classes[0]!r}, so there is nothing to tell apart. "
            f"Add rows of another class, or check {spelled('label_column')}."
        )
    if len(classes) > MOST_LABELS or 20 < len(labels) <= len(classes) == sum(map(len, labels)):
        raise InputError(
            f"The {counted(len(labels), 'row')} have {len(classes):,} different labels, such as {classes[-1][:50]!r}. "
            f"Labels must repeat, and be at most {MOST_LABELS:,}. Check {spelled('label_column')}."
        )
    if lone := [same[0] for same in spellings.values() if len(same) == counts[same[0]] == 1]:
        advice = "Such a label is seldom predicted, and is not in the held-out score"
        progress(Note(f"Only one row has the label{'s' * (len(lone) > 1)} {listing(lone, 5)}. {advice}."))
    return sorted(classes, key=float if all(map(_NUMBER.fullmatch, classes)) else _key)


def name_classes(classes: list[str], names: Names) -> list[str]:
    """Return what to show for each class."""
    if names is None:
        return classes
    if isinstance(names, Mapping):
        by_label = {_key(spell_label(str(label))): name for label, name in names.items()}
        names = [by_label.get(_key(label), "") for label in classes]
    given = [str(name).strip() for name in (re.split("[,，]", names) if isinstance(names, str) else names)]
    if len(given) != len(classes) or len(set(filter(None, given))) != len(classes):
        raise SettingError(
            f"{spelled('names')} must hold {len(classes)} different names, for the labels {listing(classes)} "
            f"in that order, not {listing(given)}."
        )
    return given


def mark_classes(labels: list[tuple[str, ...]], classes: list[str], names: list[str]) -> tuple[Mask, list[str]]:
    """Tell which classes each row has, by label or by name. Labels of no class are returned, and get last columns."""
    given = dict.fromkeys(chain.from_iterable(labels))
    # With the names 1, 2, 3 for the labels 0, 1, 2, the spelling that fits more of the table has the last word.
    both = sorted((names, classes), key=lambda spellings: len(set(map(_key, spellings)) & set(map(_key, given))))
    columns = {_key(label): column for spellings in both for column, label in enumerate(spellings)}
    found: dict[str, int] = {}
    unseen: list[str] = []
    for label in given:
        if _key(label) not in columns:
            columns[_key(label)] = len(classes) + len(unseen)
            unseen.append(label)
        found[label] = columns[_key(label)]
    if len(unseen) > MOST_LABELS or min(found.values(), default=0) >= len(classes):
        raise InputError(
            f"The table has the labels {listing(unseen, 8)}, but training saw only {listing(classes, 8)}. "
            f"Check {spelled('label_column')}."
        )
    truth = np.zeros((len(labels), len(classes) + len(unseen)), bool)
    rows = np.repeat(np.arange(len(labels)), list(map(len, labels)))
    truth[rows, list(map(found.__getitem__, chain.from_iterable(labels)))] = True
    return truth, unseen


def _key(label: str) -> str:
    """Fold case, except a single letter's; full-width forms; a closing full stop; and an emoji's invisible mark."""
    plain = unicodedata.normalize("NFKC", label).replace("\ufe0f", "")
    return plain if len(plain) == 1 else re.sub(r"(?<=\w\w)[.。]$", "", plain.casefold())
