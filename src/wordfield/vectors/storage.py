"""`Storage`: the rows of a set of vectors, with their norms. It is all that a search needs."""

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from wordfield.base.arrays import Floats, slices
from wordfield.base.errors import InputError
from wordfield.compute.compact import BLOCK_ROWS, Compact, Matrix

_FEW_VECTORS = 8


def inverse_norms(matrix: Floats) -> Floats:
    """Return 1 / length for each row, and 0 for a zero row, whose cosine with anything is 0."""
    with np.errstate(over="ignore"):
        squares = np.einsum("...i,...i->...", matrix, matrix)
    if not np.isfinite(squares).all():
        squares = np.einsum("...i,...i->...", matrix, matrix, dtype=np.float64)
    return np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=squares > 0).astype(np.float32)  # type: ignore[no-any-return]


def unit(matrix: Floats) -> Floats:
    """Scale a vector, or each row of a matrix, to length 1."""
    return matrix * inverse_norms(matrix)[..., None]


class Storage:
    """A float32 matrix or a compact one, which it owns. Indexing gives rows to read, never to change."""

    def __init__(self, matrix: Matrix) -> None:
        self.rows = matrix if isinstance(matrix, Compact) else np.ascontiguousarray(matrix, np.float32)
        self.shape = self.rows.shape
        self.words: Sequence[str] = ()  # For messages.
        self._inverse_norms: Floats | None = None
        self._lent: weakref.ref[Floats] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rows,), {"words": self.words}

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: Any) -> Floats:
        return np.asarray(self.rows[rows])

    def products(self, vectors: Floats, rows: slice) -> Floats:
        """Return `vectors @ self[rows].T`, with only a few compact rows at a time made float32."""
        if not isinstance(self.rows, Compact):
            return np.asarray(vectors @ self.rows[rows].T)
        if len(vectors) <= _FEW_VECTORS:
            return np.stack([self.rows.products(vector, rows) for vector in vectors])
        some = self.rows.take(rows)
        return np.hstack([vectors @ some[block].T for block in slices(len(some), BLOCK_ROWS)])

    def lend(self) -> Floats:
        """Return the matrix, to be changed at will. No norms are cached while it, or any view of it, is alive."""
        matrix = None if self._lent is None else self._lent()
        if matrix is None:
            self.rows = np.asarray(self.rows)  # A compact one is unpacked for good.
            matrix = np.asarray(self.rows.data)  # NumPy sees no array behind it, so its views keep it alive.
            self._lent, self._inverse_norms = weakref.ref(matrix), None
        return matrix

    def inverse_norms(self) -> Floats:
        """Return 1 / length for each row, and refuse a row with NaN or infinity."""
        if (scales := self._inverse_norms) is None:
            is_lent = self._lent is not None and self._lent() is not None
            scales = np.concatenate([inverse_norms(self[block]) for block in slices(len(self) or 1, BLOCK_ROWS)])
            zeros = np.flatnonzero(scales == 0)
            if len(bad := zeros[~np.isfinite(self.rows[zeros]).all(axis=1)]):
                name = repr(self.words[bad[0]]) if self.words else f"row {bad[0]:,}"
                raise InputError(f"The vector of {name} holds nan or inf. Its training probably diverged.")
            self._inverse_norms = None if is_lent else scales
        return scales
