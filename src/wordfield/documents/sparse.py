"""`Sparse`: a matrix by rows. SciPy's takes longer to import than a small index takes to build."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Ids, Indices, Mask, Offsets
from wordfield.compute.compact import Matrix


@dataclass(frozen=True, eq=False)
class Sparse:
    """Row i has `values[offsets[i] : offsets[i + 1]]`, in the `columns` at the same places."""

    offsets: Offsets
    columns: Ids
    values: NDArray[Any]

    @classmethod
    def of(cls, lengths: NDArray[Any], columns: Ids, values: NDArray[Any]) -> "Sparse":
        """Make one from the lengths of its rows."""
        return cls(np.append(0, np.cumsum(lengths, dtype=np.int64)), columns, values)

    @classmethod
    def stacked(cls, parts: Sequence["Sparse"]) -> "Sparse":
        """Put the rows of several one below another."""
        return cls.of(*(np.concatenate([getattr(one, name) for one in parts]) for name in _PARTS))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Offsets:
        """The entries of each row."""
        return np.diff(self.offsets)

    def row(self, row: int) -> tuple[Ids, NDArray[Any]]:
        """Return a row's columns and values."""
        entries = slice(self.offsets[row], self.offsets[row + 1])
        return self.columns[entries], self.values[entries]

    def take(self, rows: Indices | slice) -> "Sparse":
        """Return some rows."""
        starts, lengths = self.offsets[:-1][rows], self.offsets[1:][rows] - self.offsets[:-1][rows]
        entries = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
        return Sparse.of(lengths, self.columns[entries], self.values[entries])

    def where(self, is_kept: Mask) -> "Sparse":
        """Return the same rows with some of their entries."""
        entries = np.flatnonzero(is_kept)
        return Sparse(np.searchsorted(entries, self.offsets), self.columns[entries], self.values[entries])

    def transposed(self, width: int) -> "Sparse":
        """Return the matrix by columns, of which it has so many."""
        from wordfield.documents.kernels import transpose

        other = Sparse(np.zeros(width + 2, np.int64), np.empty_like(self.columns), np.empty_like(self.values))
        transpose(self.offsets, self.columns, self.values, other.offsets, other.columns, other.values)
        return Sparse(other.offsets[:-1], other.columns, other.values)

    def __matmul__(self, dense: Matrix) -> Floats:
        from wordfield.compute.row_sums import RowSums

        product = np.empty((len(self), dense.shape[1]), np.float32)
        RowSums(dense).fill(product, (self.columns, self.offsets), np.ones(len(self), np.float32), self.values)
        return product


_PARTS = "lengths", "columns", "values"
