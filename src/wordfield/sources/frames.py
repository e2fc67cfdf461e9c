"""Any source of text as data frames of its own columns, each with its rows' texts."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import polars as pl

from wordfield.sources.reader import Reader, Source, line_batches
from wordfield.sources.tables.cells import as_text, as_written
from wordfield.sources.tables.labelled import PREFIX, without_labels
from wordfield.sources.tables.lists import list_parser
from wordfield.sources.tables.table import Table, as_batches, distinct_names

_BATCH_CHARACTERS, _MAX_BATCH_ROWS = 1 << 22, 1 << 16


def read_frames(reader: Reader, source: Source) -> Iterator[tuple[pl.DataFrame, list[str]]]:
    """Yield every row, with or without text. Lines of plain text have the one column `text`."""
    for part in reader.parts(source, are_tables=False):
        if isinstance(part, Table):
            yield from _of_table(reader, part) if part.sample else ()
        else:
            for texts in filter(None, line_batches(part)):
                yield pl.DataFrame([_strings("text", texts)]), texts


def _of_table(reader: Reader, table: Table) -> Iterator[tuple[pl.DataFrame, list[str]]]:
    index, names, every = reader.text_column(table), distinct_names(table.columns), range(len(table.columns))
    parse, missing = list_parser(table.cells(index)), reader.options.missing
    size = min(_BATCH_CHARACTERS * len(table.sample) // len(str(table.sample)) + 1, _MAX_BATCH_ROWS)

    def texts(cells: list[object]) -> list[str]:
        own = (
            cells if set(map(type, cells)) == {str} and not parse else map(as_text, map(parse or (lambda x: x), cells))
        )
        found = [without_labels(text) if PREFIX in text else text for text in map(str, own)]
        return ["" if text.strip() in missing else text for text in found] if missing else found

    if table.records:  # Each may have keys of its own.
        while records := list(islice(table.records, size)):
            keys = dict.fromkeys(chain.from_iterable(records))
            frame = pl.DataFrame([_typed(key, [record.get(key) for record in records]) for key in keys])
            yield frame, texts([record.get(table.columns[index]) for record in records])
        return
    for columns in as_batches(table.rows(every), size) if table.has_lines else table.batches(every, size):
        cells = list(map(_cells, columns))
        own = zip(names, columns, cells, strict=True)
        series = [one.alias(name) if isinstance(one, pl.Series) else _typed(name, plain) for name, one, plain in own]
        yield pl.DataFrame(series), texts(cells[index])


def _cells(column: Any) -> list[object]:
    """pandas has three more ways to say that a cell is missing."""
    if hasattr(column, "notna"):
        column = column.astype(object).where(column.notna(), None)
    cells: list[object] = column if isinstance(column, list) else column.to_list()
    return cells


def _typed(name: str, cells: list[object]) -> pl.Series:
    """Keep a column's type if one holds all its cells as they are, and otherwise write them as strings.

    Left to itself, polars takes the first list's type for all: after [1], it makes [0] of [0.5].
    """
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) > 1 and kinds != {int, float}:
        return _strings(name, cells)
    is_plain = len(kinds) < 2 and list not in kinds
    try:
        series = pl.Series(name, cells, strict=is_plain, nan_to_null=True)
        if series.dtype != pl.Object and (is_plain or _is_same(series.to_list(), cells)):
            return series
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        pass
    return _strings(name, cells)


def _is_same(held: Any, given: Any) -> bool:
    """Whether nothing was lost. An object may have gained keys, with nulls."""
    if held == given or (held != held and given != given):
        return True
    if isinstance(held, dict) and isinstance(given, dict):
        return all(_is_same(held.get(key), given.get(key)) for key in held | given)
    are_lists = isinstance(held, list) and isinstance(given, list) and len(held) == len(given)
    return are_lists and all(map(_is_same, held, given))


def _strings(name: str, cells: Sequence[object]) -> pl.Series:
    try:
        return pl.Series(name, cells, pl.String)
    except (TypeError, ValueError, OverflowError):  # JSON can hold half of a surrogate pair.
        texts = (None if cell is None else as_written(cell).encode(errors="replace").decode() for cell in cells)
        return pl.Series(name, texts, pl.String)
