"""Writing tables through polars: of vectors, of documents, and what every such table needs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from wordfield.base.arrays import Floats, Offsets
from wordfield.base.errors import counted, warn
from wordfield.base.writing import uncompressed, writing
from wordfield.sources.tables.cells import FORMULA

_GROUP_VALUES = 1 << 21  # Parquet is read a group of rows at a time.
_NEGATIVE_NUMBER = r"^-\d+(?:\.\d+)?$"  # Which is no formula.


@contextmanager
def disk_errors() -> Iterator[None]:
    """Raise the `OSError` that polars wraps in an error of its own when the disk is full."""
    try:
        yield
    except pl.exceptions.ComputeError as error:
        raise OSError(str(error).partition("\n")[0].rpartition("IO error: ")[2]) from None


def guard_formulas(cells: pl.Series, noun: str | None = None) -> pl.Series:
    """Put an apostrophe before what a spreadsheet would run. Given a noun for the cells, warn of any."""
    is_formula = cells.str.contains(f"^{FORMULA}") & ~cells.str.contains(_NEGATIVE_NUMBER)
    if noun and len(guarded := cells.filter(is_formula)):
        warn(
            f"Put an apostrophe before {counted(len(guarded), noun)}, such as {guarded[0]!r}, that a spreadsheet "
            f"would run as a formula. A Parquet file holds every {noun} unchanged."
        )
    return ("'" + cells).zip_with(is_formula, cells).alias(cells.name)


def write_table(path: Path, columns: Mapping[str, Sequence[object]]) -> None:
    """Write Parquet or JSON Lines if the suffix says so, or else CSV."""
    frame, suffix = pl.DataFrame(dict(columns)), uncompressed(path).suffix.lower()
    with writing(path) as draft, disk_errors(), draft.open("wb") as file:
        if suffix == ".parquet":
            frame.write_parquet(file)
        elif suffix == ".jsonl":
            frame.write_ndjson(file)
        else:
            texts = [column for column in frame if column.dtype == pl.String]
            is_ascii = "".join(columns).isascii() and not any(one.str.contains(r"[^\x00-\x7f]").any() for one in texts)
            frame = frame.with_columns(guard_formulas(column, "cell") for column in texts)
            frame.columns = guard_formulas(pl.Series(frame.columns)).to_list()
            frame.write_csv(file, include_bom=not is_ascii)


def write_vectors(
    path: Path, to: str, matrix: Floats, words: Sequence[str] | None = None, counts: Offsets | None = None
) -> None:
    """Write `word`, the vector and `count`, where known. Parquet has one column `vector`, and CSV has d0, d1..."""
    if to == "parquet":
        frame = pl.DataFrame({"vector": matrix})
    else:
        frame = pl.from_numpy(matrix, [f"d{i}" for i in range(matrix.shape[1])], orient="row")
    if words is not None:
        cells = pl.Series("word", words, pl.String)
        frame.insert_column(0, cells if to == "parquet" else guard_formulas(cells, "word"))
    if counts is not None:
        frame.insert_column(frame.width, pl.Series("count", counts))
    with disk_errors(), path.open("wb") as file:
        if to == "parquet":
            frame.write_parquet(file, row_group_size=max(_GROUP_VALUES // matrix.shape[1], 1))
        else:
            is_ascii = words is None or all(map(str.isascii, words))  # Otherwise Excel needs a byte order mark.
            frame.write_csv(file, quote_style="non_numeric", include_bom=not is_ascii)
