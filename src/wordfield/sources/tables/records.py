"""Tables from JSON, JSON Lines, Parquet and data frames."""

import io
import json
import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from wordfield.base.arrays import slices
from wordfield.base.errors import InputError
from wordfield.base.reading import Stream
from wordfield.sources.tables import column_names
from wordfield.sources.tables.table import BATCH_ROWS, SAMPLE_ROWS, Columns, Hints, Table, count_words, folded

Record = dict[str, object]

# The weight of a top-level text against nested records. `message` and `comment` are also an export's own metadata.
_WEIGHTS = dict.fromkeys(column_names.TEXTS - {"message", "comment"}, 20)


def read_json(name: str, lines: Iterator[str], hints: Hints, is_lines: bool) -> Table:
    """Read one JSON value, or one a line: files named .json come in both forms."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    head = list(islice(numbered, 2))
    try:
        if len(head) == 2:
            _parse(name, *head[0])
    except InputError:  # The first line is no value by itself.
        gap = "\n" * (head[1][0] - head[0][0] - 1)
        head, is_lines = [(head[0][0], head[0][1] + gap + head[1][1] + "".join(lines))], False
    values = (_parse(name, number, text, hints.keeps_types) for number, text in chain(head, numbered))
    return records_table(name, _rows_of(next(values), hints, is_lines) if len(head) == 1 else values, hints)


def _parse(name: str, line: int, text: str, keeps_types: bool = True) -> object:
    try:
        return json.loads(text) if keeps_types else json.loads(text, parse_float=str, parse_int=str)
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
    # The records inside one with a text of its own may be only notes on it, such as its codes.
    own_words = max((count_words(cell) * _WEIGHTS.get(folded(name), 1) for name, cell in own.items()), default=0)
    inner_words = sum(max(map(count_words, row.values()), default=1) or 1 for row in inner)
    return [document] if is_wrapped and own_words > max(inner_words, 3) else rows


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
    tokens = document.get("tokens")  # Parallel lists of tokens and tags are one record.
    if is_line or (isinstance(tokens, list) and all(isinstance(token, str) for token in tokens)):
        return [document]
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]  # {"name": [cells]}
    return [document]


def records_table(name: str, records: Iterable[object], hints: Hints) -> Table:
    """Make a table of objects, whose nested fields get dotted names, or of bare texts."""
    rows = (_flattened(record) if isinstance(record, dict) else {"text": record} for record in records)
    first = list(islice(rows, SAMPLE_ROWS))
    columns = list(dict.fromkeys(chain.from_iterable(first))) or ["text"]
    judged, passed = first.copy(), []
    # Look further for a key that was asked for. The rows are buffered compressed, since it may never come.
    while (late := hints.names - set(map(folded, columns))) or hints.has_all_keys:
        if not (batch := list(islice(rows, SAMPLE_ROWS))):
            break
        passed.append(zlib.compress(pickle.dumps(batch), 1))
        keys = [key for key in dict.fromkeys(chain.from_iterable(batch)) if key not in columns]
        columns += [key for key in keys if hints.has_all_keys or folded(key) in late]
        judged += batch if not late.isdisjoint(map(folded, keys)) else []
    every = chain(first, chain.from_iterable(map(pickle.loads, map(zlib.decompress, passed))), rows)
    sample = [[row.get(column) for column in columns] for row in judged]
    cells = lambda indices: ([row.get(columns[i]) for i in indices] for row in every)  # noqa: E731
    return Table(name, columns, sample, cells, records=every)


def _flattened(record: dict[Any, object], prefix: str = "") -> Record:
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def read_parquet(stream: Stream, hints: Hints) -> Table:
    """Read a Parquet file, a batch of rows at a time."""
    import polars as pl

    frame = pl.scan_parquet(stream.on_disk or io.BytesIO(stream.file.read()), glob=False, hive_partitioning=False)

    def collect(part: pl.LazyFrame) -> pl.DataFrame:
        try:
            return part.collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"{stream.name} is not a whole Parquet file ({reason}). Fetch it again.") from None

    def part(indices: Sequence[int], rows: slice) -> Columns:
        wanted = frame.select(fields[index][1].alias(str(place)) for place, index in enumerate(indices))
        return collect(wanted[rows]).get_columns()

    def leaves(name: str, column: pl.Expr, kind: Any) -> list[tuple[str, pl.Expr]]:
        """Give a struct's fields dotted names, as those of JSON get."""
        if not isinstance(kind, pl.Struct):
            return [(name, column)]
        inner = (leaves(f"{name}.{own.name}", column.struct[i], own.dtype) for i, own in enumerate(kind.fields))
        return list(chain.from_iterable(inner))

    schema = collect(frame.head(0)).schema
    fields = [leaf for i, (name, kind) in enumerate(schema.items()) for leaf in leaves(name, pl.nth(i), kind)]
    return _columnar(stream.name, [name for name, _ in fields], collect(frame.select(pl.len())).item(), part, hints)


def collected(source: Any) -> Any:
    """Run a polars LazyFrame, and leave anything else as it is."""
    return source.collect() if hasattr(source, "sink_parquet") else source


def frame_table(frame: Any, hints: Hints) -> Table:
    """Make a table of a pandas or polars data frame. Go by place: in pandas, two columns may have one name."""
    cells = getattr(frame, "iloc", frame)
    part = lambda indices, rows: [cells[rows, i] for i in indices]  # noqa: E731
    return _columnar("the data frame", list(map(str, frame.columns)), len(frame), part, hints)


def _columnar(
    name: str, columns: list[str], height: int, part: Callable[[Sequence[int], slice], Columns], hints: Hints
) -> Table:
    """Make a table of a format that can give any part of its columns as series."""

    def batches(indices: Sequence[int], size: int, height: int = height) -> Iterator[Columns]:
        return (part(indices, rows) for rows in slices(height, size))

    def rows(indices: Sequence[int], height: int = height) -> Iterator[Sequence[object]]:
        for batch in batches(indices, BATCH_ROWS, height):
            yield from zip(*map(_as_list, batch), strict=True)

    return Table(name, columns, list(rows(range(len(columns)), min(height, hints.sample_rows))), rows, batches)


def _as_list(column: Any) -> list[Any]:
    """Python's dates end at year 9999, so a column with a later one is written as text."""
    if str(column.dtype).startswith("Date") and not column.dt.year().is_between(1, 9999).all():
        column = column.cast(str)
    cells: list[Any] = column.to_list()
    return cells
