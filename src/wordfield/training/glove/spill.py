"""`SpillStore`: arrays kept in memory up to a limit, and past it in an unlinked temporary file."""

import tempfile
import threading
import weakref
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.base.writing import explaining_full_disk


class _Spilled(NamedTuple):
    offset: int
    shapes: list[tuple[int, np.dtype[Any]]]


Columns = tuple[NDArray[Any], ...]
Handle = Columns | _Spilled


class SpillStore:
    """Threads may share it. The file is read and not mapped, so that it never counts as the process's memory."""

    def __init__(self, max_bytes: float) -> None:
        self._free_bytes, self._lock = max_bytes, threading.Lock()
        self._file: IO[bytes] | None = None
        self.spilled = 0  # bytes

    def put(self, columns: Columns) -> Handle:
        """Store some flat arrays."""
        size = sum(column.nbytes for column in columns)
        with self._lock, explaining_full_disk("GloVe's counts"):
            if size <= self._free_bytes:
                self._free_bytes -= size
                return tuple(column if column.base is None else column.copy() for column in columns)
            if self._file is None:
                self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (It lives as long as the store.)
                weakref.finalize(self, self._file.close)
            offset = self._file.seek(self.spilled)
            for column in columns:
                rest = column.view(np.uint8).data
                while rest:
                    rest = rest[self._file.write(rest) :]
            self.spilled += size
        return _Spilled(offset, [(len(column), column.dtype) for column in columns])

    def get(self, handle: Handle) -> Columns:
        """Return the stored arrays."""
        if not isinstance(handle, _Spilled):
            return handle
        assert self._file
        columns = tuple(np.empty(*shape) for shape in handle.shapes)
        with self._lock:
            self._file.seek(handle.offset)
            for column in columns:
                rest = column.view(np.uint8).data
                while rest:
                    rest = rest[self._file.readinto(rest) :]  # type: ignore[attr-defined]
        return columns
