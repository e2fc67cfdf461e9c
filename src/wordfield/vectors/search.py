"""Exact top-k search over the rows of a matrix, for many queries at once, in bounded memory."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_BLOCK_SCORES = 1 << 20  # Small enough to be scanned while still in the cache.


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


def best_rows(score: Callable[[slice], Floats], queries: int, rows: int, k: int) -> tuple[NDArray[np.intp], Floats]:
    """Return each query's k best rows and their scores, best first.

    `score` takes a block of rows and returns their scores, one line a query.
    """
    k = min(k, rows)
    best, best_scores = np.zeros((queries, k), np.intp), np.full((queries, k), -np.inf, np.float32)
    to_beat = np.full(queries, -np.inf, np.float32)
    step = max(min(_BLOCK_SCORES // max(queries, 1), 1 << 15), 4 * k, 1)
    for start in range(0, rows if k else 0, step):
        scores = score(slice(start, min(start + step, rows)))
        # After the first blocks, few queries find anything better, and only they pay for selection.
        improved = np.flatnonzero(scores.max(axis=1) > to_beat)
        pool = np.concatenate([best_scores[improved], scores[improved]], axis=1)
        picks = np.argpartition(pool, -k, axis=1)[:, -k:]
        earlier = np.take_along_axis(best[improved], np.minimum(picks, k - 1), axis=1)
        best[improved] = np.where(picks < k, earlier, start + picks - k)
        best_scores[improved] = np.take_along_axis(pool, picks, axis=1)
        to_beat[improved] = best_scores[improved].min(axis=1)
    order = np.lexsort((best, -best_scores))
    return np.take_along_axis(best, order, axis=1), np.take_along_axis(best_scores, order, axis=1)
