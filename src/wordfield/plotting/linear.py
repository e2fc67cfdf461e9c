"""Linear projections, which keep parallelograms."""

import numpy as np

from wordfield.vectors.search import Floats, unit


def principal_axes(matrix: Floats, count: int) -> Floats:
    """Return as columns the axes along which the rows are longest; zeros where the rows have too few dimensions."""
    rows = matrix.astype(np.float64)
    axes = np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :count]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])  # Either sign would do.
    return np.pad(axes, ((0, 0), (0, count - axes.shape[1]))).astype(np.float32)


def pca(matrix: Floats) -> Floats:
    """Project rows onto their first two principal components."""
    centred: Floats = matrix - matrix.mean(axis=0)
    return centred @ principal_axes(centred, 2)


def along(matrix: Floats, direction: Floats) -> Floats:
    """Project rows onto a direction, and onto the first principal component of what it leaves."""
    centred, axis = matrix - matrix.mean(axis=0), unit(direction)
    first = centred @ axis
    return np.column_stack([first, pca(centred - np.outer(first, axis))[:, 0]])
