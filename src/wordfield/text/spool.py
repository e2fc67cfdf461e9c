"""`Spool`: an array that grows in memory while it is small, then in an unlinked temporary file."""

import mmap
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordfield.base.errors import OutputError

MEMORY_BYTES = 1 << 25


class Spool:
    """Append arrays, then take them as one."""

    def __init__(self, file: "tempfile.SpooledTemporaryFile[bytes]", dtype: DTypeLike) -> None:
        self._file = file
        self._dtype = dtype
        self.size = 0

    def append(self, values: NDArray[Any]) -> None:
        """Add values at the end."""
        try:
            self._file.write(np.ascontiguousarray(values, self._dtype).data)
            self._file.flush()
        except OSError as error:
            raise OutputError(
                f"The encoded text does not fit in {tempfile.gettempdir()} ({error.strerror}). "
                "Make room there, or name another folder in the TMPDIR variable."
            ) from None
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
    with tempfile.SpooledTemporaryFile(MEMORY_BYTES) as file:
        yield Spool(file, dtype)
