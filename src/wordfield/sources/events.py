"""A table with a row for each event: its items, the visits that they belong to, and their order."""

from collections import Counter
from typing import Any

import numpy as np
import polars as pl

from wordfield.base.arrays import Ids, Indices
from wordfield.base.errors import InputError, SettingError, counted, option_name, warn
from wordfield.base.progress import Note
from wordfield.sources.reader import Reader, Source
from wordfield.sources.tables.cells import AMBIGUOUS, MISSING, POINT_ZERO, are_whole, as_document, missing_values
from wordfield.sources.tables.lists import list_parser
from wordfield.sources.tables.table import Table
from wordfield.sources.timestamps import Timestamps

Batches = list[pl.Series]

_JUDGED_IDS = 1000
_NO_VISIT = "undefined", "(not set)", "(none)"  # As scripts and analytics write it.
_ROUNDED = r"^\d(?:[.,]\d+)?[Ee]\+\d\d$"  # A long id, after a spreadsheet has saved it.
_MIN_HUGE_VISIT, _HUGE_VISIT_FACTOR = 50, 10
_PLAIN_TYPES = pl.String, pl.Categorical, pl.Enum, pl.Datetime, pl.Date  # polars writes these as Python would.


def read_events(reader: Reader, source: Source) -> tuple[Batches, Batches, Timestamps]:
    """Return the items and their visits, in the order of the rows. An item may be empty, or a list of ids."""
    options, timestamps, unplaced = reader.options, Timestamps(), 0
    items, visits = Batches(), Batches()
    names = [name for name in (options.group_by, options.order_by) if name is not None]
    # Taken for a visit's id, even an ambiguous value would join strangers.
    no_key = ["", *(MISSING + AMBIGUOUS + _NO_VISIT if options.missing is None else options.missing)]
    for table in reader.tables(source):
        indices = [*map(table.find, names)]
        parse = list_parser(table.cells(item := _item_column(table, indices, reader)))
        for cells, *others in table.batches([item, *indices]):
            ids, *keys = map(_as_strings, [list(map(parse, cells)) if parse else cells, *others])
            if any(key.dtype != pl.String for key in keys):
                raise InputError(f"{table.name}: the columns to group and order by must hold single values, not lists.")
            if (is_lost := keys[0].is_in(no_key) | keys[-1].is_in(no_key)).any():
                unplaced += sum(bool(item) and item not in MISSING for item in ids.filter(is_lost).to_list())
                ids, *keys = (column.filter(~is_lost) for column in (ids, *keys))
            items.append(ids)
            visits.append(keys[0])
            if keys[1:]:
                timestamps.add(keys[1], f"{table.name}: the column {table.columns[indices[1]]!r}")
    if unplaced:
        remedy = f"Only empty cells are missing with {option_name('missing', '')}." * (options.missing is None)
        place = " or ".join(map(repr, names))
        warn(f"Left out {counted(unplaced, 'event')} with a missing value in {place}. {remedy}".strip())
    for ids in items[:1] + visits[:1]:
        for rounded in ids.filter(ids.str.contains(_ROUNDED)).head(1) if ids.dtype == pl.String else ():
            warn(f"A spreadsheet has rounded ids, such as {rounded!r}, so different ones merge. Export them as text.")
    items = _as_whole_numbers(_without_missing(items, options.missing), "item")
    return items, _as_whole_numbers(visits, "visit"), timestamps


def check_visit_sizes(visits: Batches, groups: Ids, sizes: Indices) -> None:
    """Warn of a visit far longer than the rest, whose id probably stands for none, as `guest` or 0 may."""
    is_large = sizes.max(initial=0) >= max(_MIN_HUGE_VISIT, len(groups) / _HUGE_VISIT_FACTOR)
    if is_large and sizes.max() >= _HUGE_VISIT_FACTOR * np.quantile(sizes, 0.99, method="lower"):
        visit = pl.concat(visits, rechunk=False)[int(np.argmax(groups == sizes.argmax()))]
        warn(
            f"The visit {visit!r} has {sizes.max():,} of the {len(groups):,} events. "
            f"If that id stands for none, set {option_name('missing', visit)}."
        )


def _item_column(table: Table, keys: list[int], reader: Reader) -> int:
    column = reader.options.column
    others = [table.find(column)] if column is not None else [i for i in range(len(table.columns)) if i not in keys]
    if len(others) != 1:
        raise table.unclear("items", "column")
    if others[0] == keys[0]:
        raise SettingError(f"{option_name('group_by')} must name the visits or the users, not the column of items.")
    if column is None:
        reader.progress(Note(f"{table.name}: the items are in {table.columns[others[0]]!r}."))
    return others[0]


def _as_strings(cells: Any) -> pl.Series:
    """Return a column as strings, empty where one is missing, or as lists of strings."""
    kind: Any = getattr(cells, "dtype", None)
    if hasattr(cells, "iloc") and (kind.kind == "M" or (isinstance(kind, np.dtype) and kind.kind in "iu")):
        return _as_strings(pl.Series(cells.to_numpy("datetime64[ns]" if kind.kind == "M" else None)))
    if isinstance(cells, pl.Series) and (kind.is_integer() or kind in _PLAIN_TYPES):
        return cells.cast(pl.String).fill_null("")
    cells = cells if kind is None else cells.to_list()
    try:
        ids = cells if set(map(type, cells)) == {str} else list(map(as_document, cells))
        if ids is cells or list not in set(map(type, ids)):
            return pl.Series(ids, dtype=pl.String)
        return pl.Series([one if isinstance(one, list) else [one] * bool(one) for one in ids], dtype=pl.List(pl.String))
    except UnicodeEncodeError as error:  # JSON can hold half of a surrogate pair.
        raise InputError(f"An id holds {error.object[error.start]!r}, which is not a character.") from None


def _single_ids(batches: Batches) -> pl.Series:
    return pl.concat([pl.Series(dtype=pl.String), *(ids for ids in batches if ids.dtype == pl.String)], rechunk=False)


def _without_missing(batches: Batches, given: tuple[str, ...] | None) -> Batches:
    ids = _single_ids(batches)
    candidates = MISSING + AMBIGUOUS if given is None else [value + end for value in given for end in ("", ".0")]
    if (found := ids.filter(ids.is_in(candidates))).is_empty():
        return batches
    counts = Counter(ids.head(_JUDGED_IDS).to_list()) | Counter(dict(found.value_counts().iter_rows()))
    missing = missing_values(counts, given, "The column of items")
    return [ids.set(ids.is_in(missing), "") if ids.dtype == pl.String else ids for ids in batches]


def _as_whole_numbers(batches: Batches, noun: str) -> Batches:
    """Write 101.0 as 101, where the log shows that pandas wrote it: it has both forms, or gaps and no other form."""
    ids = _single_ids(batches)
    if not (ids.str.ends_with(".0") | ids.str.ends_with(",0")).any():
        return batches
    ids = ids.unique()
    floats, others = ids.filter(is_float := ids.str.contains(POINT_ZERO)), ids.filter(~is_float)
    has_both = floats.str.head(-2).is_in(others.implode()).any()
    if floats.is_empty() or not (has_both or others.to_list() == [""]) or not are_whole(others):
        return batches
    warn(f"Read {counted(len(floats), noun)} such as {floats.min()!r} as whole numbers, without the decimal zero.")
    return [ids.str.replace(POINT_ZERO, "$1") if ids.dtype == pl.String else ids for ids in batches]
