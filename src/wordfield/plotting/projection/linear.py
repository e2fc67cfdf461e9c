"""Linear projections, which keep parallelograms."""

from collections.abc import Sequence

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.vectors.storage import unit

_ANGLES = 90


def principal_axes(matrix: Floats, count: int) -> Floats:
    """Return the uncentred principal axes as columns; zeros where the rows have too few dimensions."""
    rows = matrix.astype(np.float64)
    axes = np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :count]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])  # Either sign would do.
    return np.pad(axes, ((0, 0), (0, count - axes.shape[1]))).astype(np.float32)


def pca(matrix: Floats) -> Floats:
    """Project rows onto their first two principal components."""
    centred: Floats = matrix - matrix.mean(axis=0)
    return centred @ principal_axes(centred, 2)


def along(matrix: Floats, direction: Floats, pairs: Sequence[tuple[int, int]]) -> Floats:
    """Project rows onto a direction, and onto the axis in the residual's PCA plane that best separates the pairs."""
    centred, axis = matrix - matrix.mean(axis=0), unit(direction)
    first = centred @ axis
    angles = np.linspace(0, np.pi, _ANGLES, endpoint=False, dtype=np.float32)
    plane, ways = pca(centred - np.outer(first, axis)), np.array([np.cos(angles), np.sin(angles)])
    heights = np.sort(plane[np.array(pairs)].mean(axis=1) @ ways, axis=0)
    best = np.diff(heights, axis=0).min(axis=0, initial=np.inf).argmax()
    return np.column_stack([first, plane @ ways[:, best]])
