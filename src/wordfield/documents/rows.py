"""`Rows`: the documents' vectors, a byte a number."""

from collections.abc import Iterable

import numpy as np

from wordfield.base.arrays import Floats, slices
from wordfield.compute.compact import Compact
from wordfield.vectors.storage import inverse_norms

_BLOCK = 1 << 14


class Rows(Compact):
    """Unit vectors, or zeros."""

    @classmethod
    def rounded(cls, blocks: Iterable[Floats], count: int, dim: int) -> "Rows":
        """Round vectors as they come."""
        rows, start = cls(np.empty((count, dim), np.int8), np.empty(count, np.float32)), 0
        for block in blocks:
            block *= 127 / np.maximum(np.abs(block).max(axis=1, keepdims=True), 1e-20)
            own = slice(start, start := start + len(block))
            rows.codes[own] = np.rint(block, out=block)
            rows.scales[own] = inverse_norms(block)
        return rows

    def emphasised(self, emphasis: Floats) -> "Rows":
        """Return rows whose products with `emphasis * unit` are the cosines of `emphasis * row` with that unit."""
        scales = [inverse_norms(self.codes[block] * emphasis) for block in slices(len(self), _BLOCK)]
        return Rows(self.codes, np.concatenate(scales))
