"""`Lexicon`: a compiled hash table that numbers the distinct byte strings of a text."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Ids, Offsets
from wordfield.compute.jit import inlined, kernel
from wordfield.compute.simd import prefetch
from wordfield.text.spool import zeros

Bytes = NDArray[np.uint8]

_PART, _GAP, _LINE_END = 0, 1, 2
_EXACT_BYTES = 7  # A string this short is its own key, and needs no comparing.
_AHEAD = 16  # Strings between asking for a slot from memory and using it.


def separators(gaps: bytes, line_end: bytes) -> Bytes:
    """Make the table that says which bytes separate strings, and which ends a line."""
    kinds = np.full(256, _PART, np.uint8)
    kinds[list(gaps)] = _GAP
    kinds[list(line_end)] = _LINE_END
    return kinds


class Lexicon:
    """Numbers strings from 0, in order of first appearance, and keeps their bytes."""

    def __init__(self, kinds: Bytes) -> None:
        self._kinds = kinds
        self._line_end = int(np.flatnonzero(kinds == _LINE_END)[0])
        self._slots = np.zeros((1 << 12, 2), np.int64)  # key, number; the key 0 marks a free slot
        self._starts = np.zeros(len(self._slots) // 2 + 1, np.int64)
        self._bytes = np.zeros(0, np.uint8)  # Each string, then a line end.
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def encode(self, text: bytes) -> tuple[Ids, Offsets]:
        """Return the number of each string in the text, and how many strings precede each line end."""
        data = np.frombuffer(text + bytes([self._line_end]), np.uint8)
        found, line_ends = np.empty((len(data) // 2 + 1, 3), np.int64), np.empty(len(data) + 1, np.int64)
        count, lines = _find_strings(data, self._kinds, found, line_ends)
        self._bytes = with_room(self._bytes, self._starts[self._size] + len(data))
        ids = np.empty(count, np.int32)
        done = 0
        while True:
            table = self._slots, self._starts, self._bytes
            done, self._size = _number_strings(data, found, ids, done, *table, self._size)
            if done == count:
                return ids, line_ends[: lines - 1]
            larger = zeros((2 * len(self._slots), 2), np.int64)
            _rehash(self._slots, larger)
            self._slots, self._starts = larger, with_room(self._starts, len(larger) // 2 + 1)

    def encoded(self, first: int = 0) -> bytes:
        """Return the strings from number `first` on, each followed by a line end."""
        return self._bytes[self._starts[first] : self._starts[self._size]].tobytes()

    def strings(self, numbers: Offsets) -> list[str]:
        """Return the strings that have these numbers, decoded as UTF-8."""
        data = self._bytes.data
        bounds = zip(self._starts[numbers].tolist(), self._starts[numbers + 1].tolist(), strict=True)
        return [str(data[start : end - 1], "utf-8") for start, end in bounds]


def with_room(array: NDArray[Any], size: int) -> NDArray[Any]:
    """Return the array, or a copy padded with zeros if it is shorter than `size`."""
    if len(array) >= size:
        return array
    larger = zeros((max(size, 2 * len(array)),), array.dtype)
    larger[: len(array)] = array
    return larger


def gather_runs(values: Ids, starts: Offsets, picks: Ids, line_ends: Offsets) -> tuple[Ids, Offsets]:
    """Join the runs values[starts[i] : starts[i + 1]] for each i in picks, and move the line ends to suit."""
    ends = np.empty(len(picks) + 1, np.int64)
    _measure_runs(starts, picks, ends)
    joined = np.empty(ends[-1], np.int32)
    _copy_runs(values, starts, picks, ends, joined)
    return joined, ends[line_ends]


@inlined
def _home(key: np.int64, slots: NDArray[np.int64]) -> np.int64:
    return np.int64(np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & (len(slots) - 1)


@inlined
def _equal(data: Bytes, start: int, length: int, stored: Bytes, starts: Offsets, number: int) -> bool:
    known = starts[number]
    if starts[number + 1] - known != length + 1:
        return False
    for i in range(length):  # noqa: SIM110 (Numba has no generator expressions)
        if data[start + i] != stored[known + i]:
            return False
    return True


@kernel
def _find_strings(data: Bytes, kinds: Bytes, found: NDArray[np.int64], line_ends: Offsets) -> tuple[np.int64, np.int64]:
    """Note each string's key, end and length. There are no branches, since word lengths cannot be predicted."""
    count = lines = np.uint64(0)
    key = length = np.int64(0)
    for position in range(len(data)):
        kind = kinds[data[position]]
        found[count, 0], found[count, 1], found[count, 2] = key, position, length
        count += np.uint64((kind != _PART) & (length > 0))
        line_ends[lines] = count
        lines += np.uint64(kind == _LINE_END)
        inside = -np.int64(kind == _PART)
        key = (key * 257 + data[position] + 1) & inside
        length = (length + 1) & inside
    return np.int64(count), np.int64(lines)


@inlined
def _key(found: NDArray[np.int64], i: int) -> np.int64:
    return np.int64(found[i, 0]) | np.int64(found[i, 2] > _EXACT_BYTES) << 62


@kernel
def _number_strings(
    data: Bytes,
    found: NDArray[np.int64],
    ids: Ids,
    done: int,
    slots: NDArray[np.int64],
    starts: Offsets,
    stored: Bytes,
    size: int,
) -> tuple[int, int]:
    """Go on from string `done` until all have their id, or the table is half full."""
    while done < len(ids) and 2 * size < len(slots):
        prefetch(slots, _home(_key(found, min(done + _AHEAD, len(ids) - 1)), slots), 0)
        key, length = _key(found, done), found[done, 2]
        start = found[done, 1] - length
        slot = _home(key, slots)
        while slots[slot, 0] != 0 and not (
            slots[slot, 0] == key
            and (length <= _EXACT_BYTES or _equal(data, start, length, stored, starts, slots[slot, 1]))
        ):
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot, 0] == 0:
            slots[slot, 0], slots[slot, 1] = key, size
            for i in range(length):
                stored[starts[size] + i] = data[start + i]
            stored[starts[size] + length] = data[-1]  # The data closes with a line end.
            starts[size + 1] = starts[size] + length + 1
            size += 1
        ids[done] = slots[slot, 1]
        done += 1
    return done, size


@kernel
def _rehash(slots: NDArray[np.int64], larger: NDArray[np.int64]) -> None:
    for old in range(len(slots)):
        if slots[old, 0] != 0:
            slot = _home(slots[old, 0], larger)
            while larger[slot, 0] != 0:
                slot = (slot + 1) & (len(larger) - 1)
            larger[slot, 0], larger[slot, 1] = slots[old, 0], slots[old, 1]


@kernel
def _measure_runs(starts: Offsets, picks: Ids, ends: Offsets) -> None:
    ends[0] = total = 0
    for i in range(len(picks)):
        total += starts[picks[i] + 1] - starts[picks[i]]
        ends[i + 1] = total


@kernel
def _copy_runs(values: Ids, starts: Offsets, picks: Ids, ends: Offsets, joined: Ids) -> None:
    for i in range(len(picks)):
        shift = starts[picks[i]] - ends[i]
        for place in range(ends[i], ends[i + 1]):
            joined[place] = values[place + shift]
