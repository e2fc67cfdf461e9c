"""Parquet: the columns `word`, `vector` and, where known, `count`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordfield.base.arrays import Floats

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
