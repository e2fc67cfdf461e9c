"""A log's column of items, which must be seen whole to tell ids from what a program made of them."""

import re
from collections import Counter, deque
from collections.abc import Iterator

import polars as pl

from wordfield.base.errors import counted, listing, warn
from wordfield.base.progress import Note, Progress
from wordfield.sources.tables.table import DOUBTFUL, MISSING

_MARKS = [*MISSING, *DOUBTFUL]
_WHOLE_FLOAT = r"^(-?\d+)\.0$"
_MIN_ALIKE = 0.1  # The share of the ids that must look like a doubtful mark for it to be one of them.


class Items:
    """Holds batches of cells until the last has come."""

    def __init__(self) -> None:
        self._batches: deque[tuple[str, pl.Series]] = deque()
        self._file = ""
        self._are_floats: dict[str, bool] = {}  # Whether each of a file's ids is written as 101.0.
        self._with_gaps: set[str] = set()  # Files in which an item is missing.
        self._marks: Counter[str] = Counter()

    def start_file(self, name: str) -> None:
        """Say where the next cells come from."""
        self._file = name

    def add(self, cells: pl.Series) -> None:
        """Take more cells: strings, or lists of them."""
        self._batches.append((self._file, cells))
        if cells.dtype != pl.String:
            return
        is_mark = cells.is_in(_MARKS)
        self._marks.update(dict(cells.filter(is_mark).value_counts().iter_rows()) if is_mark.any() else {})
        if (is_gap := is_mark | (cells == "")).any():
            self._with_gaps.add(self._file)
        if self._are_floats.get(self._file, True) and len(ids := cells.filter(~is_gap)):
            self._are_floats[self._file] = ids.str.contains(_WHOLE_FLOAT).all()

    def settled(self, progress: Progress) -> Iterator[pl.Series]:
        """Give up the batches, with missing items empty and whole numbers as digits."""
        floats = [file for file, are_floats in self._are_floats.items() if are_floats]
        ids = self._distinct() if floats or self._marks.keys() & DOUBTFUL else pl.Series(dtype=pl.String)
        if floats and ids.str.contains(r"^\d+\.(?:[1-9]|\d\d)").any():  # Beside 1.1, 1.0 is a version.
            floats = []
        if floats and not without_point(ids).is_duplicated().any():  # Otherwise 101 stands in another file.
            floats = [file for file in floats if file in self._with_gaps]
        if floats:
            progress(Note(f"{floats[0]}: every id is a whole number written with '.0', which is dropped."))
        missing = [mark for mark in self._marks if mark in MISSING or not _is_one_of(mark, ids)]
        if missing:
            events = counted(sum(self._marks[mark] for mark in missing), "event")
            warn(f"Left out {events} whose item is written as missing: {listing(sorted(missing))}.")
        if kept := sorted(self._marks.keys() - missing):
            progress(Note(f"Kept {listing(kept)} among the items, since other ids look alike."))
        while self._batches:
            file, cells = self._batches.popleft()
            if cells.dtype == pl.String:
                cells = cells.set(cells.is_in(missing), "") if missing else cells
                cells = without_point(cells) if file in floats else cells
            yield cells

    def _distinct(self) -> pl.Series:
        ids = pl.concat([cells for _, cells in self._batches if cells.dtype == pl.String]).unique()
        return ids.filter(~ids.is_in(["", *_MARKS]))


def without_point(cells: pl.Series) -> pl.Series:
    """Write 101.0 as 101. pandas saves whole numbers so in a column where one is missing."""
    return cells.str.replace(_WHOLE_FLOAT, "$1") if cells.str.ends_with(".0").any() else cells


def _is_one_of(mark: str, ids: pl.Series) -> bool:
    """Whether enough ids have a mark's length and letter case, as country codes have those of NA."""
    shape = re.sub("[A-Z]", "[A-Z]", re.sub("[a-z]", "[a-z]", mark))
    return ids.str.contains(f"^{shape}$").sum() >= max(1, _MIN_ALIKE * len(ids))
