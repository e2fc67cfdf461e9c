"""Sums of a table's rows, as PyTorch's `EmbeddingBag` takes them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Bags, Floats, Ids, Offsets
from wordfield.compute.binding import bound
from wordfield.compute.compact import Compact, Matrix
from wordfield.compute.jit import kernel
from wordfield.compute.simd import LANES, aligned_rows, broadcast, load, loadable, prefetch_to_read, store

_TILE = 8 * LANES  # The columns whose sums stay in registers.
_AHEAD = 8  # Rows between asking for one from memory and adding it.


class RowSums:
    """A table of float32, or of narrower numbers, which shorten the wait for memory."""

    def __init__(self, table: Matrix) -> None:
        is_compact = isinstance(table, Compact) and table.basis is None
        codes, scales = (table.codes, table.scales) if is_compact else (np.asarray(table), ())  # type: ignore[union-attr]
        if codes.shape[1] % _TILE:
            codes = np.pad(codes, ((0, 0), (0, -codes.shape[1] % _TILE)))
        self._table = loadable(codes), np.asarray(scales, np.float32)

    def fill(self, out: Floats, bags: Bags, divisors: NDArray[Any] | None, weights: Floats | None = None) -> None:
        """Write each bag's sum over its divisor, or with none at length 1. Where that is 0 / 0, write zeros."""
        divisors, weights = (np.asarray(() if one is None else one, np.float32) for one in (divisors, weights))
        _sum_rows(*self._table, *bags, divisors, weights, aligned_rows(1, self._table[0].shape[1]), out)

    def bound(self, bags: Bags) -> Callable[[Floats], bool]:
        """Return what fills a matrix with the unit sums of these bags, as they stand at each call."""
        none, total = np.zeros(0, np.float32), aligned_rows(1, self._table[0].shape[1])
        return bound(_sum_rows, *self._table, *bags, none, none, total, total)


@kernel
def _sum_rows(
    table: NDArray[Any],
    scales: Floats,
    ids: Ids,
    offsets: Offsets,
    divisors: Floats,
    weights: Floats,
    total: Floats,
    out: Floats,
) -> bool:
    """An empty array stands for None. Return whether the last bag has a direction."""
    square = np.float32(0)
    for bag in range(len(out)):
        for column in range(0, table.shape[1], _TILE):
            a = b = c = d = e = f = g = h = broadcast(0)
            for i in range(offsets[bag], offsets[bag + 1]):
                row, ahead = ids[i], ids[min(i + _AHEAD, offsets[-1] - 1)]
                w = weights[i] if len(weights) else np.float32(1)
                w *= scales[row] if len(scales) else np.float32(1)
                for step in range(0, _TILE, 64 // table.itemsize):
                    prefetch_to_read(table, ahead, column + step)
                a, b = a + w * load(table, row, column), b + w * load(table, row, column + LANES)
                c, d = c + w * load(table, row, column + 2 * LANES), d + w * load(table, row, column + 3 * LANES)
                e, f = e + w * load(table, row, column + 4 * LANES), f + w * load(table, row, column + 5 * LANES)
                g, h = g + w * load(table, row, column + 6 * LANES), h + w * load(table, row, column + 7 * LANES)
            for place, sums in enumerate((a, b, c, d, e, f, g, h)):
                store(total, 0, column + place * LANES, sums)
        square = np.float32(0)
        for column in range(out.shape[1]):
            square += total[0, column] * total[0, column]
        divisor = divisors[bag] if len(divisors) else np.sqrt(square)
        scale = np.float32(1) / divisor if divisor else np.float32(0)
        for column in range(out.shape[1]):
            out[bag, column] = total[0, column] * scale
    return bool(square)
