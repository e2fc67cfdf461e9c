"""Reading safetensors files. The library's own reader maps the file, and knows no bfloat16 for NumPy.

Arrays are read into memory: a mapped file that is overwritten would change them, or end the process.
"""

import io
import json
import math
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import slices
from wordfield.base.errors import InputError
from wordfield.base.reading import Stream

_DTYPES = {
    "F64": "<f8",
    "F32": "<f4",
    "F16": "<f2",
    "BF16": "<u2",
    "I64": "<i8",
    "I32": "<i4",
    "U32": "<u4",
    "U16": "<u2",
    "I8": "i1",
    "U8": "u1",
}
_MAX_HEADER_BYTES = 100_000_000  # The format's own limit.
BLOCK_BYTES = 1 << 22  # A native file has a checksum for each, so this is part of its format.
Check = Callable[[int, NDArray[np.uint8]], None]
FAULTS = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


class DamageError(InputError):
    """A file does not hold a whole model."""


def holds_tensors(head: bytes) -> bool:
    """Whether a file opens with the length of a JSON header."""
    return int.from_bytes(head[:8], "little") <= _MAX_HEADER_BYTES and head[8:9] == b"{"


def damaged(name: object, cause: object) -> InputError:
    """Explain that a file does not hold a whole model."""
    return DamageError(f"{name} is incomplete or damaged ({cause}). Fetch or save it again.")


class Tensors(Mapping[str, NDArray[Any]]):
    """An open file's arrays by name, and its `metadata`."""

    def __init__(self, stream: Stream) -> None:
        self.name = stream.name
        self._file: Any = stream.file if stream.on_disk else io.BytesIO(stream.file.read())
        self._start = 8 + int.from_bytes(self._file.read(8), "little")
        try:
            self._layout: dict[str, Any] = json.loads(self._file.read(self._start - 8))
            self.metadata: dict[str, str] = dict(self._layout.pop("__metadata__", None) or {})
            size = self._start + max((entry["data_offsets"][1] for entry in self._layout.values()), default=0)
        except FAULTS as error:
            raise damaged(self.name, error) from None
        if size > (length := self._file.seek(0, os.SEEK_END)):
            raise damaged(self.name, f"it has {length:,} of {size:,} bytes")

    def form(self, name: str) -> tuple[np.dtype[Any], list[int]]:
        """Return an array's type and shape, without reading it."""
        return np.dtype(_DTYPES[self._layout[name]["dtype"]]), list(self._layout[name]["shape"])

    def read(self, name: str, rows: int | None = None, check: Check | None = None) -> NDArray[Any]:
        """Read an array, or only its first rows. `check` is shown each block of its bytes, with the block's number."""
        entry = self._layout[name]
        try:
            (dtype, shape), (first, last) = self.form(name), entry["data_offsets"]
            if first < 0 or min(shape, default=0) < 0 or last - first != math.prod(shape) * dtype.itemsize:
                raise ValueError("its size does not fit its shape")
            shape[:1] = [min(length, rows or length) for length in shape[:1]]
            size = math.prod(shape) * dtype.itemsize
            data = np.empty(min(-(-size // BLOCK_BYTES) * BLOCK_BYTES, last - first), np.uint8)
            self._file.seek(self._start + first)
            for number, block in enumerate(slices(len(data), BLOCK_BYTES)):
                if self._file.readinto(data[block].data) < block.stop - block.start:
                    raise ValueError("the file changed while it was read")
                if check:
                    check(number, data[block])
            array = data[:size].view(dtype).reshape(shape)
        except FAULTS as error:
            raise damaged(self.name, f"{name}: {error}") from None
        # bfloat16 is the upper half of a float32.
        return np.left_shift(array, 16, dtype=np.uint32).view(np.float32) if entry["dtype"] == "BF16" else array

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.read(name)

    def __contains__(self, name: object) -> bool:
        return name in self._layout

    def __iter__(self) -> Iterator[str]:
        return iter(self._layout)

    def __len__(self) -> int:
        return len(self._layout)
