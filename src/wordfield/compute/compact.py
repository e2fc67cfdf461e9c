"""`Compact`: a matrix kept in one or two bytes a number. A search waits on memory, so it is faster too."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordfield.base.arrays import Floats, slices
from wordfield.compute.threads import mapped, usable_cores

BLOCK_ROWS = 1 << 12
_PLAIN_NUMBERS = 1 << 26  # NumPy scans so many before compiled code has loaded.
_THREADED_NUMBERS = 1 << 24


@dataclass(eq=False)
class Compact:
    """The matrix `codes * scales[:, None] @ basis`. Indexing gives some of its rows, in float32."""

    codes: NDArray[Any]  # int8 or float16
    scales: Floats
    basis: Floats | None = None  # Orthonormal rows, if the codes have fewer columns than the matrix.

    dtype: ClassVar = np.dtype(np.float32)
    ndim: ClassVar = 2
    _scanned = 0

    @staticmethod
    def of(matrix: "Matrix", dtype: DTypeLike, basis: Floats | None = None) -> "Compact":
        """Round each row to a fraction of its largest number."""
        is_int = np.dtype(dtype) == np.int8
        codes = np.empty((len(matrix), matrix.shape[1] if basis is None else len(basis)), dtype)
        scales = np.empty(len(matrix), np.float32)
        for block in slices(len(matrix), BLOCK_ROWS):
            rows = np.asarray(matrix[block], np.float32) if basis is None else matrix[block] @ basis.T
            scales[block] = np.abs(rows).max(axis=1) / np.float32(127 if is_int else 1)
            rows = np.divide(rows, scales[block, None], out=np.zeros_like(rows), where=scales[block, None] != 0)
            codes[block] = np.rint(rows) if is_int else rows
        return Compact(codes, scales, basis)

    @property
    def shape(self) -> tuple[int, int]:
        """That of the matrix."""
        return len(self.codes), (self.codes if self.basis is None else self.basis).shape[1]

    @property
    def size(self) -> int:
        """Its numbers."""
        return self.shape[0] * self.shape[1]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> Floats:
        scaled = np.multiply(self.codes[rows], self.scales[rows, None], dtype=np.float32)
        return np.asarray(scaled if self.basis is None else scaled @ self.basis)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype)

    def take(self, rows: Any) -> "Compact":
        """Return some rows, still compact."""
        return Compact(self.codes[rows], self.scales[rows], self.basis)

    def products(self, vector: Floats, rows: slice = slice(None)) -> Floats:
        """Multiply rows by a vector."""
        codes, vector = self.codes[rows], vector if self.basis is None else self.basis @ vector
        self._scanned += codes.size
        if self._scanned < _PLAIN_NUMBERS:
            return np.asarray(np.einsum("ij,j->i", codes, vector) * self.scales[rows])
        from wordfield.compute.products import dot_products

        out, threads = np.empty(len(codes), np.float32), 1 if codes.size < _THREADED_NUMBERS else usable_cores()
        blocks = slices(len(codes), 16 * BLOCK_ROWS)
        mapped(lambda block: dot_products(codes[block], vector, out[block]), blocks, threads)
        out *= self.scales[rows]
        return out


Matrix = NDArray[np.floating] | Compact


def take_rows(matrix: Matrix, rows: Any) -> Matrix:
    """Return some rows, in the form that the matrix has."""
    return matrix.take(rows) if isinstance(matrix, Compact) else matrix[rows]


def principal_axes(gram: Floats, count: int) -> Floats:
    """Return the strongest eigenvectors, as rows."""
    return np.ascontiguousarray(np.linalg.eigh(gram)[1].T[::-1][:count], np.float32)
