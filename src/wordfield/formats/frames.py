"""Writing tables through polars: of vectors, of documents, and what every such table needs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from wordfield.base.arrays import Floats, Offsets
from wordfield.base.errors import OutputError, counted, warn
from wordfield.base.writing import explained_output, scratch_folder, uncompressed, writing
from wordfield.sources.tables.cells import FORMULA, as_written
from wordfield.sources.tables.table import distinct_names

TABLE_SUFFIXES = ".csv", ".parquet", ".jsonl"
_UNSETTLED = "\ufdd0"  # Unicode keeps this for a program's own use.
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
        _warn_of_guards(len(guarded), noun, guarded[0])
    return ("'" + cells).zip_with(is_formula, cells).alias(cells.name)


def _warn_of_guards(count: int, noun: str, first: str) -> None:
    warn(
        f"Put an apostrophe before {counted(count, noun)}, such as {first[:40]!r}, that a spreadsheet "
        f"would run as a formula. A Parquet file holds every {noun} unchanged."
    )


def with_columns(frame: pl.DataFrame, columns: Sequence[pl.Series], prefix: str) -> pl.DataFrame:
    """Add columns. If the frame has one of their names, they all get a prefix."""
    return frame.hstack(
        [
            column.alias(name)
            for column, name in zip(
                columns, _free_names([one.name for one in columns], frame.columns, prefix), strict=True
            )
        ]
    )


def with_results(frame: pl.DataFrame, columns: Sequence[pl.Series], prefix: str) -> pl.DataFrame:
    """Do the same for one of many frames. The names are settled as they are written, to be the same in all."""
    return frame.hstack([column.alias(_UNSETTLED.join(["", prefix, column.name])) for column in columns])


def _free_names(names: list[str], taken: Sequence[str], prefix: str) -> list[str]:
    while any(name in taken for name in names):
        names = [prefix + name for name in names]
    return names


def _settled_names(columns: Sequence[str]) -> dict[str, str]:
    added = {name: name.split(_UNSETTLED) for name in columns if name.startswith(_UNSETTLED)}
    prefix = next((parts[1] for parts in added.values()), "")
    return dict(zip(added, _free_names([parts[2] for parts in added.values()], columns, prefix), strict=True))


def _settled(frames: Iterable[pl.DataFrame], names: dict[str, str] | None = None) -> Iterator[pl.DataFrame]:
    """Give the added columns their names, by default those that suit the first frame, and write bytes as base64."""
    for frame in frames:
        names = names or _settled_names(frame.columns)
        if late := [name for name in names.values() if name in frame.columns]:
            moved = _free_names(late, [*frame.columns, *names.values()], "own_")
            warn(f"Only later rows have the column {late[0]!r}, as the results do. Theirs is written as {moved[0]!r}.")
            frame = frame.rename(dict(zip(late, moved, strict=True)))
        frame = frame.rename(names)
        with_bytes = [column for column in frame if "Binary" in str(column.dtype)]
        yield frame.with_columns(map(_without_bytes, with_bytes)) if with_bytes else frame


def _without_bytes(column: pl.Series) -> pl.Series:
    return column.to_frame("cell").select(_as_base64(pl.col("cell"), column.dtype).alias(column.name)).to_series()


def _as_base64(cells: pl.Expr, kind: Any) -> pl.Expr:
    if isinstance(kind, pl.Struct):
        return cells.struct.with_fields(_as_base64(pl.field(one.name), one.dtype) for one in kind.fields)
    if isinstance(kind, pl.List | pl.Array):
        return cells.cast(pl.List(kind.inner)).list.eval(_as_base64(pl.element(), kind.inner))
    return cells.bin.encode("base64") if kind == pl.Binary else cells


def table_suffix(path: Path, usual: str = ".csv") -> str:
    """Return the suffix that names a file's format, or the usual one if its own names none."""
    return suffix if (suffix := uncompressed(path).suffix.lower()) in TABLE_SUFFIXES else usual


def write_frames(path: Path, suffix: str, frames: Iterable[pl.DataFrame]) -> int:
    """Write frames as they come, in the format of a suffix, and count their rows. Their columns may differ."""
    if suffix in (".jsonl", ".npy"):
        with writing(path) as draft, disk_errors(), draft.open("wb") as file:
            return (_write_json if suffix == ".jsonl" else _write_numpy)(file, _settled(frames))
    with explained_output(path), scratch_folder(path.parent) as folder:  # The header needs every frame's columns.
        return join_parts(path, suffix, write_parts(folder, frames))


def write_parts(folder: Path, frames: Iterable[pl.DataFrame]) -> list[Path]:
    """Keep frames on disk, in files whose names sort in their order."""
    parts = []
    for number, frame in enumerate(frames):
        parts.append(folder / f"{number:09}.arrow")
        with disk_errors(), parts[-1].open("wb") as file:
            frame.write_ipc(file)
    return parts


def join_parts(path: Path, suffix: str, parts: Sequence[Path]) -> int:
    """Write the frames that `write_parts` kept as one file, and count their rows."""
    scans = [pl.scan_ipc(part, glob=False, hive_partitioning=False) for part in parts] or [pl.LazyFrame()]
    columns = list(dict.fromkeys(name for scan in scans for name in scan.collect_schema()))
    names = _settled_names(columns)
    frames = _settled((pl.read_ipc(part.read_bytes()) for part in parts), names)
    if suffix in (".jsonl", ".npy"):
        return write_frames(path, suffix, frames)
    try:
        whole = pl.concat(scans, how="diagonal_relaxed")
        if suffix == ".parquet" and (lossy := _lossy_columns(scans, whole.collect_schema())):
            texts = pl.selectors.by_name(lossy, require_all=False).cast(pl.String)
            whole = pl.concat([scan.with_columns(texts) for scan in scans], how="diagonal_relaxed")
        whole.collect_schema()
    except pl.exceptions.PolarsError:
        raise OutputError(f"{path} cannot hold a column whose type differs between rows. Write .jsonl.") from None
    with writing(path) as draft, disk_errors(), draft.open("wb") as file:
        if suffix != ".parquet":
            return _write_csv(file, frames, [names.get(name, name) for name in columns])
        whole.rename(names).sink_parquet(file)
        return int(whole.select(pl.len()).collect().item())


def _lossy_columns(scans: Sequence[pl.LazyFrame], common: pl.Schema) -> set[str]:
    """Find the columns in which a type for all parts would make 1 of true, or round a long integer."""
    lossy = set()
    for scan in scans:
        for name, kind in scan.collect_schema().items():
            if kind != common[name] and common[name].is_numeric() and (kind.is_integer() or kind == pl.Boolean):
                cells = scan.select(pl.nth(scan.collect_schema().names().index(name))).collect().to_series()
                if kind == pl.Boolean or not cells.cast(common[name]).cast(kind, strict=False).equals(cells):
                    lossy.add(name)
    return lossy


def _write_json(file: BinaryIO, frames: Iterable[pl.DataFrame]) -> int:
    return sum(frame.write_ndjson(file) or len(frame) for frame in frames)


def _write_numpy(file: BinaryIO, frames: Iterable[pl.DataFrame]) -> int:
    """Write frames of one column of vectors. NumPy's header leaves room for the rows to grow."""
    header: dict[str, Any] = {"descr": "<f4", "fortran_order": False, "shape": (0, 0)}
    for frame in frames:
        matrix = frame.to_series().to_numpy()
        header["shape"] = header["shape"][0] + len(matrix), matrix.shape[1]
        if not file.tell():
            np.lib.format.write_array_header_1_0(file, header)
        file.write(np.ascontiguousarray(matrix, "<f4").data)
    file.seek(0)
    np.lib.format.write_array_header_1_0(file, header)
    return int(header["shape"][0])


def _write_csv(file: BinaryIO, frames: Iterable[pl.DataFrame], names: list[str]) -> int:
    rows, guarded, first = 0, 0, ""
    for number, frame in enumerate(frames):
        own = [frame[name] if name in frame else pl.repeat(None, len(frame), eager=True).alias(name) for name in names]
        columns = [flat for column in own for flat in _flat(column)]
        if not number:  # Without a byte order mark, Excel takes UTF-8 for the local encoding.
            texts = pl.concat([pl.Series(names), *(one for one in columns if one.dtype == pl.String)])
            header = guard_formulas(pl.Series(distinct_names([column.name for column in columns])))
            has_bom = bool(texts.str.contains(r"[^\x00-\x7f]").any())
            pl.DataFrame(schema=header.to_list()).write_csv(file, include_bom=has_bom)
        for i, column in enumerate(columns):
            if column.dtype == pl.String:
                columns[i] = guard_formulas(column)
                if len(changed := column.filter(columns[i] != column)):
                    guarded, first = guarded + len(changed), first or changed[0]
        pl.DataFrame({str(i): column for i, column in enumerate(columns)}).write_csv(file, include_header=False)
        rows += len(frame)
    if guarded:
        _warn_of_guards(guarded, "cell", first)
    return rows


def _flat(column: pl.Series) -> list[pl.Series]:
    """Spread a vector over the columns d0, d1..., and write any other list as JSON."""
    if isinstance(column.dtype, pl.Array) and column.dtype.inner == pl.Float32:
        return column.arr.to_struct([f"d{i}" for i in range(column.dtype.size)]).struct.unnest().get_columns()
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        return [
            pl.Series(column.name, [cell if cell is None else as_written(cell) for cell in column.to_list()], pl.String)
        ]
    return [column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum) else column]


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
