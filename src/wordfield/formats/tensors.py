"""safetensors files, mapped: the library's own `get_tensor` copies, and knows no bfloat16 for NumPy."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
    "I8": "i1",
    "U8": "u1",
}
_MAX_HEADER_BYTES = 100_000_000  # The format's own limit.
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
    """A file's arrays by name, and its `metadata`."""

    def __init__(self, stream: Stream) -> None:
        self.name = stream.name
        self._data = stream.whole()
        self._start = 8 + int.from_bytes(self._data[:8], "little")
        try:
            self._layout: dict[str, Any] = json.loads(self._data[8 : self._start])
            self.metadata: dict[str, str] = dict(self._layout.pop("__metadata__", None) or {})
            size = self._start + max((entry["data_offsets"][1] for entry in self._layout.values()), default=0)
        except FAULTS as error:
            raise damaged(self.name, error) from None
        if size > len(self._data):
            raise damaged(self.name, f"it has {len(self._data):,} of {size:,} bytes")

    def __getitem__(self, name: str) -> NDArray[Any]:
        entry = self._layout[name]
        try:
            first, last = entry["data_offsets"]
            part = memoryview(self._data)[self._start + first : self._start + last]
            array = np.frombuffer(part, _DTYPES[entry["dtype"]]).reshape(entry["shape"])
        except FAULTS as error:
            raise damaged(self.name, f"{name}: {error}") from None
        # bfloat16 is the upper half of a float32.
        return np.left_shift(array, 16, dtype=np.uint32).view(np.float32) if entry["dtype"] == "BF16" else array

    def __iter__(self) -> Iterator[str]:
        return iter(self._layout)

    def __len__(self) -> int:
        return len(self._layout)
