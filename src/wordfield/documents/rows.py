"""`Rows`: the documents' vectors, a byte a number. A search waits on memory, so that makes it four times as fast."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, slices
from wordfield.compute.threads import mapped, usable_cores
from wordfield.vectors.storage import inverse_norms

_BLOCK = 1 << 14
_PLAIN_NUMBERS = 1 << 26  # NumPy scans so many before compiled code has loaded.
_THREADED_NUMBERS = 1 << 24


@dataclass(eq=False)
class Rows:
    """`codes * scales[:, None]` are unit vectors, or zeros."""

    codes: NDArray[np.int8]
    scales: Floats

    _scanned = 0

    @classmethod
    def of(cls, blocks: Iterable[Floats], count: int, dim: int) -> "Rows":
        """Round vectors as they come."""
        rows, start = cls(np.empty((count, dim), np.int8), np.empty(count, np.float32)), 0
        for block in blocks:
            block *= 127 / np.maximum(np.abs(block).max(axis=1, keepdims=True), 1e-20)
            own = slice(start, start := start + len(block))
            rows.codes[own] = np.rint(block, out=block)
            rows.scales[own] = inverse_norms(block)
        return rows

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> Floats:
        return np.asarray(self.codes[rows] * self.scales[rows, None])

    def emphasised(self, emphasis: Floats) -> "Rows":
        """Return rows whose products with `emphasis * unit` are the cosines of `emphasis * row` with that unit."""
        scales = [inverse_norms(self.codes[block] * emphasis) for block in slices(len(self), _BLOCK)]
        return Rows(self.codes, np.concatenate(scales))

    def products(self, vector: Floats) -> Floats:
        """Multiply every row by a vector."""
        self._scanned += self.codes.size
        if self._scanned < _PLAIN_NUMBERS:
            return np.asarray(np.einsum("ij,j->i", self.codes, vector) * self.scales)
        from wordfield.documents.kernels import dot_products

        out = np.empty(len(self), np.float32)
        if self.codes.size < _THREADED_NUMBERS:
            dot_products(self.codes, vector, out)
        else:
            blocks = slices(len(self), 4 * _BLOCK)
            mapped(lambda block: dot_products(self.codes[block], vector, out[block]), blocks, usable_cores())
        out *= self.scales
        return out
