"""Tables from JSON, JSON Lines, Parquet and data frames."""

import io
import json
import pickle
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from wordfield.base.arrays import slices
from wordfield.base.errors import InputError
from wordfield.base.reading import Stream
from wordfield.sources.tables.table import (
    BATCH_ROWS,
    SAMPLE_ROWS,
    TEXT_NAMES,
    Columns,
    Hints,
    Table,
    count_words,
    folded,
)

Record = dict[str, object]

_NO_HINTS = Hints()
_OWN_TEXT_NAMES = TEXT_NAMES - {"message", "comment"}  # Those two also stand in the wrapping around an export.
_MAX_NOTE_WORDS = 20  # For each word of a text. Beside more, it only describes a table.


def read_json(name: str, lines: Iterator[str], hints: Hints, is_lines: bool) -> Table:
    """Read one JSON value, or one a line: files named .json come in both forms."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    head = list(islice(numbered, 2))
    if len(head) == 2 and not _is_value(head[0][1]):
        rest = "".join(lines)
        gap = "\n" * (head[1][0] - head[0][0] - 1)
        head = [(head[0][0], head[0][1] + gap + head[1][1] + rest)]
        is_lines = False
    values = (_parse(name, number, text) for number, text in chain(head, numbered))
    return records_table(name, _rows_of(next(values), hints, is_lines) if len(head) == 1 else values, hints)


def _is_value(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def _parse(name: str, line: int, text: str) -> object:
    try:
        return json.loads(text, parse_float=str, parse_int=str)  # Numbers stay as written.
    except json.JSONDecodeError as error:
        line += text.count("\n", 0, min(error.pos, len(text.rstrip())))
        raise InputError(f"{name}, line {line:,}: not valid JSON ({error.msg}). Mend or remove it.") from None
    except RecursionError:
        raise InputError(f"{name}, line {line:,}: the JSON is nested too deeply to be a table.") from None


def _rows_of(document: object, hints: Hints, is_line: bool) -> list[Any]:
    """Find the rows in a whole file's value, which may be just one record."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    rows = _inner_rows(document, is_line)
    inner = [_flattened(row) for row in rows[:SAMPLE_ROWS] if isinstance(row, dict)]
    named = hints.count_in(set(chain.from_iterable(inner)))
    is_wrapped = any(value is rows for value in document.values())
    if not is_wrapped and named == len(hints.names):
        return rows
    own = _flattened(document)
    if lead := hints.count_in(own) - named:
        return [document] if lead > 0 else rows
    return [document] if is_wrapped and _has_own_text(own, inner) else rows


def _has_own_text(record: Record, inner: list[Record]) -> bool:
    """Whether the records inside this one are only notes on it, such as its codes."""
    words = {folded(name): count_words(cell) for name, cell in record.items()}
    inner_words = sum(max(map(count_words, row.values()), default=0) for row in inner)
    if any(words.get(name, 0) * _MAX_NOTE_WORDS > inner_words for name in _OWN_TEXT_NAMES):
        return True
    return len(inner) < SAMPLE_ROWS and max(words.values()) > max(inner_words, len(inner), 3)


def _inner_rows(document: dict[str, Any], is_line: bool) -> list[Any]:
    """Return the rows of an object, if it is laid out as a whole table may be."""
    values = list(document.values())
    if {"columns", "data"} <= document.keys() and all(isinstance(row, list) for row in document["data"] or ()):
        return [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]  # pandas' "split"
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if lists:  # {"meta": ..., "data": [records]}
        return max(lists, key=len)
    if values and all(isinstance(value, dict) for value in values):
        if not all(key.isdecimal() for key in values[0]):  # {"id": record}
            return values
        return [{name: cells.get(key) for name, cells in document.items()} for key in values[0]]  # pandas' default
    tokens = document.get("tokens")  # Those of one text, as a tagger saves them beside their tags.
    if is_line or (isinstance(tokens, list) and all(isinstance(token, str) for token in tokens)):
        return [document]
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]  # {"name": [cells]}
    return [document]


def records_table(name: str, records: Iterable[object], hints: Hints = _NO_HINTS) -> Table:
    """Make a table of objects, whose nested fields get dotted names, or of bare texts."""
    rows = (_flattened(record) if isinstance(record, dict) else {"text": record} for record in records)
    first = list(islice(rows, SAMPLE_ROWS))
    columns = list(dict.fromkeys(chain.from_iterable(first))) or ["text"]
    judged, passed = first.copy(), []
    # A key that was asked for may come late. Rows on the way to it are packed, since it may also never come.
    while (late := hints.names - set(map(folded, columns))) and (batch := list(islice(rows, SAMPLE_ROWS))):
        passed.append(zlib.compress(pickle.dumps(batch), 1))
        if found := [key for key in dict.fromkeys(chain.from_iterable(batch)) if folded(key) in late]:
            columns += found
            judged += batch
    every = chain(first, chain.from_iterable(map(pickle.loads, map(zlib.decompress, passed))), rows)
    sample = [[row.get(column) for column in columns] for row in judged]
    return Table(name, columns, sample, lambda indices: ([row.get(columns[i]) for i in indices] for row in every))


def _flattened(record: dict[Any, object], prefix: str = "") -> Record:
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def read_parquet(stream: Stream) -> Table:
    """Read a Parquet file, a batch of rows at a time."""
    import polars as pl

    frame = pl.scan_parquet(stream.on_disk or io.BytesIO(stream.file.read()), glob=False, hive_partitioning=False)

    def collect(part: pl.LazyFrame) -> pl.DataFrame:
        try:
            return part.collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"{stream.name} is not a whole Parquet file ({reason}). Fetch it again.") from None

    def batches(indices: Sequence[int]) -> Iterator[Columns]:
        wanted = frame.select(pl.nth(index).alias(str(place)) for place, index in enumerate(indices))
        for start in range(0, collect(frame.select(pl.len())).item(), BATCH_ROWS):
            yield collect(wanted.slice(start, BATCH_ROWS)).get_columns()

    def rows(indices: Sequence[int]) -> Iterator[Sequence[object]]:
        for columns in batches(indices):
            yield from zip(*(column.to_list() for column in columns), strict=True)

    first = collect(frame.head(SAMPLE_ROWS))
    return Table(stream.name, first.columns, first.rows(), rows, batches)


def collected(source: Any) -> Any:
    """Run a polars LazyFrame, and leave anything else as it is."""
    return source.collect() if hasattr(source, "sink_parquet") else source


def frame_table(frame: Any) -> Table:
    """Make a table of a pandas or polars data frame."""
    sample = list(_rows_of_frame(frame.head(SAMPLE_ROWS), range(len(frame.columns))))
    return Table(
        "the data frame",
        list(map(str, frame.columns)),
        sample,
        partial(_rows_of_frame, frame),
        partial(_batches_of_frame, frame),
    )


def _column(frame: Any, index: int) -> Any:
    """Go by place: in pandas, two columns may have one name."""
    return frame.iloc[:, index] if hasattr(frame, "iloc") else frame[frame.columns[index]]


def _batches_of_frame(frame: Any, indices: Sequence[int]) -> Iterator[Columns]:
    import numpy as np
    import polars as pl

    def part(column: Any, rows: slice) -> Any:
        if isinstance(column, pl.Series):
            return column[rows]
        is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu"
        if column.dtype.kind == "M":  # pandas would make a slow object of each time.
            return pl.Series(column.iloc[rows].to_numpy("datetime64[ns]"))
        return pl.Series(column.iloc[rows].to_numpy()) if is_plain else column.iloc[rows].to_list()

    for rows in slices(len(frame), BATCH_ROWS):
        yield [part(_column(frame, index), rows) for index in indices]


def _rows_of_frame(frame: Any, indices: Sequence[int]) -> Iterator[Sequence[object]]:
    return zip(*(_column(frame, index).to_list() for index in indices), strict=True)
