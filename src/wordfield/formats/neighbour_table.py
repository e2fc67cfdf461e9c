"""The table of neighbours as CSV or Parquet: `item`, `rank`, `neighbour`, `score`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordfield.base.errors import OutputError, SettingError, option_name
from wordfield.base.progress import Note, Progress
from wordfield.base.writing import replacing, scratch_folder
from wordfield.formats.frames import disk_errors, guard_formulas

_PART_ROWS = 1 << 18
# What a spreadsheet may take for a value. Months and currencies differ by country, so any short id with a digit counts.
_AT_RISK = r"""(?i)^(?:(?:[^'"\n][^"\n]{0,40})?\d[^"\n]{0,40}|true|false|#[a-z/]+[!?]?)$"""
_SHOWN_AS_WRITTEN = r"^(?:0|[1-9]\d{0,10})$"
# Those worth a note, since any spreadsheet alters them: 00123, 1E5, 1.10, 50%, 12-MAR, 5 PM.
_ALTERED = r"(?i)^(?:\P{L}|\de|[ap]m|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}|true|false)+$"


class Block(NamedTuple):
    """Rows of the table, with each word as its place in a list."""

    item: NDArray[Any]
    rank: NDArray[Any]
    neighbour: NDArray[Any]
    score: NDArray[Any]


def write(
    path: Path,
    items: Sequence[str],
    neighbours: Sequence[str],
    blocks: Iterable[Block],
    excel: bool,
    progress: Progress,
) -> int:
    """Write blocks as they come, in the format of the suffix. Return the number of rows."""
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise OutputError(f"{path}: the table of neighbours is a .csv or a .parquet file. Give it such a name.")
    is_csv = path.suffix.lower() == ".csv"
    if excel and not is_csv:
        raise SettingError(f"{option_name('excel')} applies only to a .csv file.")
    words = [pl.Series(some, dtype=pl.String) for some in (items, neighbours)]
    if is_csv and not excel:
        likely = words[0].filter(words[0].str.contains(_ALTERED))
        for example in likely.filter(_is_at_risk(likely)).head(1):
            note = f"A spreadsheet may show such ids as {example!r} as numbers or dates. To keep them, set"
            progress(Note(note, {"excel": True}))
    with replacing(path) as draft:
        if not is_csv:
            return _write_parquet(draft, _frames(blocks, *words))
        cells = [guard_formulas(words[0], "id"), guard_formulas(words[1])]
        frames = _frames(blocks, *(map(_as_text, cells) if excel else cells))
        return _write_csv(draft, frames, has_bom=excel or words[0].str.contains(r"[^\x00-\x7f]").any())


def _is_at_risk(words: pl.Series) -> pl.Series:
    return words.str.contains(_AT_RISK) & ~words.str.contains(_SHOWN_AS_WRITTEN)


def _as_text(safe: pl.Series) -> pl.Series:
    return ('="' + safe + '"').zip_with(_is_at_risk(safe), safe)


def _frames(blocks: Iterable[Block], items: pl.Series, neighbours: pl.Series) -> Iterator[pl.DataFrame]:
    """Join blocks into parts. The last may be empty."""

    def frame(part: list[Block]) -> pl.DataFrame:
        item, rank, neighbour, score = map(np.concatenate, zip(Block(*np.zeros((4, 0), np.int8)), *part, strict=True))
        columns = {"item": items.gather(item), "rank": rank, "neighbour": neighbours.gather(neighbour), "score": score}
        return pl.DataFrame(columns).cast({"rank": pl.Int32, "score": pl.Float32})

    part: list[Block] = []
    for block in blocks:
        part.append(block)
        if sum(len(one.item) for one in part) >= _PART_ROWS:
            yield frame(part)
            part = []
    yield frame(part)


def _write_csv(path: Path, frames: Iterable[pl.DataFrame], has_bom: bool) -> int:
    rows = 0
    with path.open("wb", buffering=0) as file:
        # Without a byte order mark, Excel takes UTF-8 for the local encoding.
        file.write(",".join(Block._fields).encode("utf-8-sig" if has_bom else "utf-8") + b"\n")
        for frame in frames:
            frame.write_csv(file, include_header=False, quote_style="non_numeric", float_precision=6)
            rows += len(frame)
    return rows


def _write_parquet(path: Path, frames: Iterable[pl.DataFrame]) -> int:
    """Go through files of parts, since polars cannot append to one."""
    rows = 0
    parts: list[Path] = []
    with disk_errors(), scratch_folder(path.parent) as folder, path.open("wb") as file:
        for frame in frames:
            parts.append(folder / f"{len(parts)}.parquet")
            frame.write_parquet(parts[-1], compression="lz4")
            rows += len(frame)
        pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(file)
    return rows
