"""A table with a row for each event, as one sequence of item ids for each visit."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl

from wordfield.base.arrays import Ids, Offsets
from wordfield.base.errors import InputError, SettingError, counted, listing, option_name, warn
from wordfield.base.progress import Note, Progress
from wordfield.sources.items import Items, without_point
from wordfield.sources.options import Column
from wordfield.sources.tables.cells import as_id
from wordfield.sources.tables.table import DOUBTFUL, MISSING, Table
from wordfield.sources.timestamps import Timestamps, by_group
from wordfield.text.encoder import Batch, Encoder
from wordfield.text.lexicon import gather_runs
from wordfield.text.tokenizers import Tokenizer

_NO_KEY = ["", *MISSING, *DOUBTFUL]  # Taken for a visit's id, one of these would join strangers.


def encode_events(
    tables: Iterable[Table],
    encoder: Encoder,
    column: Column | None,
    group_by: Column,
    order_by: Column | None,
    progress: Progress,
) -> Iterator[Batch]:
    """Yield a line for each group, in order of first appearance. A group may go on in another file."""
    visits, moments = Encoder(Tokenizer("whitespace")), Timestamps()
    groups: list[Ids] = [np.zeros(0, np.int32)]
    items = Items()
    unplaced = 0
    for table in tables:
        if table.columns == ["column 1"] and not any(map(any, table.sample)):  # Spark leaves empty parts.
            continue
        indices = _find_columns(table, column, group_by, order_by, progress)
        items.start_file(table.name)
        for columns in table.batches(indices):
            cells, *keys = map(_written, columns)
            if any(key.dtype != pl.String for key in keys):
                raise InputError(f"{table.name}: the columns to group and order by must hold single values, not lists.")
            cells, *keys = _without_headers([cells, *keys], [table.columns[index] for index in indices])
            is_lost = keys[0].is_in(_NO_KEY) | keys[-1].is_in(_NO_KEY)
            if is_lost.any():
                unplaced += sum(bool(cell) and cell not in MISSING for cell in cells.filter(is_lost).to_list())
                cells, *keys = (some.filter(~is_lost) for some in (cells, *keys))
            items.add(cells)
            groups.append(visits.encode_cells(without_point(keys[0]))[0])
            if order_by is not None:
                moments.add(keys[1], f"{table.name}: the column {table.columns[indices[2]]!r}")
    if unplaced:
        names = " or ".join(repr(name) for name in (group_by, order_by) if name is not None)
        warn(f"Left out {counted(unplaced, 'event')} with an empty cell in {names}.")
    ids: list[Ids] = [np.zeros(0, np.int32)]
    lengths: list[Offsets] = [np.zeros(1, np.int64)]
    for some, ends in map(encoder.encode_cells, items.settled(progress)):
        ids.append(some)
        lengths.append(np.diff(ends, prepend=0))
    group = np.concatenate(groups)
    order = by_group(group, np.arange(len(group))) if order_by is None else moments.order(group)
    starts = np.cumsum(np.concatenate(lengths))
    yield gather_runs(np.concatenate(ids), starts, order.astype(np.int32), np.cumsum(np.bincount(group)))


def _find_columns(
    table: Table, column: Column | None, group_by: Column, order_by: Column | None, progress: Progress
) -> list[int]:
    """Return the index of the items, that of the groups, and that of the times if there are any."""
    keys = [table.find(name) for name in (group_by, order_by) if name is not None]
    others = [table.find(column)] if column is not None else [i for i in range(len(table.columns)) if i not in keys]
    if len(others) != 1:
        raise InputError(
            f"It is not clear which column of {table.name} holds the items. "
            f"Choose one with {option_name('column')}: {listing(table.columns)}."
        )
    if others[0] == keys[0]:
        raise SettingError(f"{option_name('group_by')} must name the visits or the users, not the column of items.")
    if column is None:
        progress(Note(f"{table.name}: the items are in {table.columns[others[0]]!r}."))
    return [*others, *keys]


def _without_headers(columns: list[pl.Series], names: list[str]) -> list[pl.Series]:
    """Drop the rows that repeat the header, as where files were joined, perhaps each with its byte order mark."""
    cells, visits, *_ = columns
    is_header = visits.is_in([names[1], "\ufeff" + names[1]])
    if cells.dtype != pl.String or not is_header.any():
        return columns
    is_header &= cells.is_in([names[0], "\ufeff" + names[0]])
    return [column.filter(~is_header) for column in columns]


def _written(cells: Any) -> pl.Series:
    """Return a column as strings, empty where one is missing, or as lists of strings."""
    if isinstance(cells, pl.Series):
        kind = cells.dtype
        if kind in (pl.String, pl.Categorical, pl.Enum, pl.Datetime, pl.Date) or kind.is_integer():
            return cells.cast(pl.String).fill_null("")
        cells = cells.to_list()
    try:
        if set(map(type, cells)) == {str}:
            return pl.Series(cells, dtype=pl.String)
        ids = list(map(as_id, cells))
        if list not in set(map(type, ids)):
            return pl.Series(ids, dtype=pl.String)
        return pl.Series([one if isinstance(one, list) else [one] * bool(one) for one in ids], dtype=pl.List(pl.String))
    except UnicodeEncodeError as error:  # JSON can hold half of a surrogate pair.
        raise InputError(f"An id holds {error.object[error.start]!r}, which is not a character.") from None
