"""Replicas train their own copies of the rows that they use, and the copies are merged after each round.

Replicas that all saw one error all correct it, and the sum of their changes would overshoot. So, taking them in
turn, a row moves only by the part of each change that the replicas before have not made. Unrelated changes add up,
and equal ones count once.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from wordfield.base.arrays import Floats, Ids
from wordfield.compute.jit import inlined, kernel
from wordfield.compute.simd import CACHE_LINE, LANES, add_to, aligned_rows, broadcast, load, prefetch, store, sums
from wordfield.compute.threads import mapped
from wordfield.training.settings import Plan

_ABSENT = -1
_FEW_EPOCHS = 5
_STRIPE_ROWS = 256  # Threads merge interleaved stripes, since the first rows have the most copies.
_PREFETCH_DISTANCE = 8  # In rows.


def rate_gain(replicas: int, plan: Plan) -> float:
    """Return the factor on the learning rate that compensates for what merging drops. Many epochs do that too."""
    if plan.subwords:  # Each row of a bag takes the bag's whole step, which is large already.
        return 1
    return float(1 + (min(replicas, 8) ** 0.2 - 1) * min(_FEW_EPOCHS / plan.epochs, 1))


class Replicas:
    """Each replica's copies of some rows of a matrix. Threads may use different replicas at once."""

    def __init__(self, matrix: Floats, count: int) -> None:
        self._matrix, self._copies, self._capacity = matrix, matrix[:0], 0
        self._slots = np.full((count, len(matrix)), _ABSENT, np.int32)

    def reserve(self, rows: int) -> None:
        """Between rounds, give each replica this many slots."""
        if rows > self._capacity:
            self._capacity = min(rows + rows // 4, len(self._matrix))
            self._copies = aligned_rows(len(self._slots) * self._capacity, self._matrix.shape[1])

    def assign(self, replica: int, rows: Ids, slots: Ids) -> Floats:
        """Return a replica's own matrix, in which these slots are to hold these rows."""
        self._slots[replica, rows] = slots
        return self._copies[replica * self._capacity : (replica + 1) * self._capacity]

    def copy(self, replica: int, rows: Ids, slots: Ids) -> Floats:
        """Assign rows to slots, and fill those from the matrix."""
        own = self.assign(replica, rows, slots)
        _copy_rows(self._matrix, rows, own, slots)
        return own

    def merge_part(self, part: int, parts: int) -> None:
        """Merge the copies into one part of the matrix, and free their slots."""
        _merge(self._matrix, self._copies, self._slots, part, parts, aligned_rows(2, self._matrix.shape[1]))


def merge(matrices: Sequence[Replicas], threads: int) -> None:
    """End a round."""
    mapped(lambda job: job[0].merge_part(job[1], threads), product(matrices, range(threads)), threads)


@kernel
def _copy_rows(source: Floats, rows: Ids, target: Floats, slots: Ids) -> None:
    for i in range(len(rows)):
        for d in range(0, source.shape[1], CACHE_LINE):
            prefetch(source, rows[min(i + _PREFETCH_DISTANCE, len(rows) - 1)], d)
        for d in range(0, source.shape[1], LANES):
            store(target, slots[i], d, load(source, rows[i], d))


@inlined
def _merge_row(matrix: Floats, row: int, copies: Floats, slots: Ids, scratch: Floats) -> None:
    """Row 0 of `scratch` holds the change so far."""
    width, capacity, seen = matrix.shape[1], len(copies) // len(slots), False
    for replica in range(len(slots)):
        if slots[replica, row] == _ABSENT:
            continue
        copy = replica * capacity + slots[replica, row]
        slots[replica, row] = _ABSENT
        if not seen:
            seen = True
            for d in range(0, width, LANES):
                store(scratch, 0, d, load(copies, copy, d) - load(matrix, row, d))
            continue
        dot = square = broadcast(0.0)
        for d in range(0, width, LANES):
            change = load(copies, copy, d) - load(matrix, row, d)
            dot, square = dot + change * load(scratch, 0, d), square + change * change
        store(scratch, 1, 0, sums((dot, square)))
        fraction = np.float32(min(max(1 - scratch[1, 0] / (scratch[1, 1] + np.float32(1e-30)), 0), 1))
        for d in range(0, width, LANES):
            add_to(scratch, 0, d, fraction * (load(copies, copy, d) - load(matrix, row, d)))
    if seen:
        for d in range(0, width, LANES):
            add_to(matrix, row, d, load(scratch, 0, d))


@kernel
def _merge(matrix: Floats, copies: Floats, slots: Ids, part: int, parts: int, scratch: Floats) -> None:
    for first in range(part * _STRIPE_ROWS, len(matrix), parts * _STRIPE_ROWS):
        for row in range(first, min(first + _STRIPE_ROWS, len(matrix))):
            _merge_row(matrix, row, copies, slots, scratch)
