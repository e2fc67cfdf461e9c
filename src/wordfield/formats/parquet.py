"""Parquet: the columns `word`, `vector` and, where known, `count`."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordfield.base.arrays import Floats
from wordfield.base.errors import InputError, listing
from wordfield.base.reading import Stream
from wordfield.formats.column_names import dimensions, is_count
from wordfield.formats.rows import Rows, Stored
from wordfield.formats.tensors import damaged

_GROUP_VALUES = 1 << 21


@contextmanager
def writing() -> Iterator[None]:
    """Raise the `OSError` that polars wraps in an error of its own when the disk is full."""
    try:
        yield
    except pl.exceptions.ComputeError as error:
        raise OSError(str(error).partition("\n")[0].rpartition("IO error: ")[2]) from None


def write(path: Path, words: Sequence[str], matrix: Floats, counts: NDArray[np.int64] | None) -> None:
    """Write in groups of rows small enough to be read one at a time."""
    columns = {"word": words, "vector": matrix} | ({} if counts is None else {"count": counts})
    with writing(), path.open("wb") as file:
        pl.DataFrame(columns).write_parquet(file, row_group_size=max(_GROUP_VALUES // matrix.shape[1], 1))


def read(stream: Stream, limit: int | None) -> Stored:
    """Read a column of words, with one column of lists or a column for each dimension."""
    try:
        return _read(stream, limit)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise damaged(stream.name, str(error).partition("\n")[0]) from None


def _read(stream: Stream, limit: int | None) -> Stored:
    frame = pl.scan_parquet(stream.on_disk or io.BytesIO(stream.file.read()), glob=False, hive_partitioning=False)
    kinds = frame.collect_schema()
    texts = [name for name, kind in kinds.items() if kind in (pl.String, pl.Categorical)]
    lists = [name for name, kind in kinds.items() if isinstance(kind, pl.List | pl.Array)]
    texts = [name for name in texts if name.lower() == "word"] or texts
    floats = [name for name, kind in kinds.items() if kind.is_float()]
    numbers = lists or [floats[i] for i in dimensions(stream.name, floats)]
    if len(texts) != 1 or len(lists) > 1 or not numbers:
        raise InputError(
            f"{stream.name} must have one column of words, and one of vectors or one for each dimension. "
            f"Its columns are {listing(kinds.names())}."
        )
    total = frame.select(pl.len()).collect().item()
    dim = len(frame.select(lists).head(1).collect().item()) if lists and total else len(numbers)
    rows = Rows(stream.name, dim, None, limit)
    step = max(_GROUP_VALUES // dim, 1)
    while len(rows) < total and rows.room:
        part = frame.select(*texts, *numbers).slice(len(rows), min(step, rows.room)).collect()
        words = part[texts[0]].to_list()
        if None in words:
            raise InputError(f"{stream.name}, row {len(rows) + words.index(None) + 1:,}: there is no word.")
        values = part[lists[0]].cast(pl.Array(pl.Float32, dim)) if lists else part[numbers].cast(pl.Float32)
        rows.add(words, values.to_numpy())
    counted = [name for name, kind in kinds.items() if is_count(name) and kind.is_integer()]
    counts = frame.select(pl.col(counted[0]).fill_null(0)).head(len(rows)).collect().to_series() if counted else None
    return rows.finish(None if counts is None else counts.to_numpy().astype(np.int64))
