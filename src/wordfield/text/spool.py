"""Arrays that are in memory while they are small, and then in an unlinked temporary file."""

import math
import mmap
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordfield.base.writing import explaining_full_disk

MEMORY_BYTES = 1 << 25
TABLE_BYTES = 1 << 25


class Spool:
    """Append arrays, then take them as one."""

    def __init__(self, file: "tempfile.SpooledTemporaryFile[bytes]", dtype: DTypeLike) -> None:
        self._file = file
        self._dtype = dtype
        self.size = 0

    def append(self, values: NDArray[Any]) -> None:
        """Add values at the end."""
        with explaining_full_disk("the encoded text"):
            self._file.write(np.ascontiguousarray(values, self._dtype).data)
            self._file.flush()
        self.size += len(values)

    def array(self) -> NDArray[Any]:
        """Return all the values, read-only. They outlive the spool."""
        if self._file.tell() > MEMORY_BYTES:
            return np.frombuffer(mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ), self._dtype)
        self._file.seek(0)
        return np.frombuffer(self._file.read(), self._dtype)


@contextmanager
def spool(dtype: DTypeLike) -> Iterator[Spool]:
    """Open an empty spool."""
    file = tempfile.SpooledTemporaryFile(MEMORY_BYTES)  # noqa: SIM115
    try:
        yield Spool(file, dtype)
    finally:
        with suppress(OSError):  # On a full disk, closing tries the failed write again.
            file.close()


def zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Make a table that grows with the distinct tokens. The system can move a large one out of memory."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size <= TABLE_BYTES or np.dtype(dtype).hasobject or not hasattr(os, "posix_fallocate"):
        return np.zeros(shape, dtype)
    with explaining_full_disk("the table of distinct tokens"), tempfile.TemporaryFile() as file:
        os.posix_fallocate(file.fileno(), 0, size)  # Or a full disk would end the process at some later write.
        return np.frombuffer(mmap.mmap(file.fileno(), size), dtype).reshape(shape)
