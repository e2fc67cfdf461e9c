"""Exact top-k search over the rows of a matrix, for many queries at once, in bounded memory."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Score = Callable[[slice, slice], Floats]  # From a block of queries and one of rows to their scores, a line a query.

_BLOCK_SCORES = 1 << 20  # Small enough to be scanned while still in the cache.
_BLOCK_QUERIES = 1 << 9
_BLOCK_ROWS = 1 << 15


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


def cosines(units: Floats, matrix: Floats, scales: Floats) -> Floats:
    """Return the cosine of each unit vector with each row, given the rows' inverse norms."""
    if len(units) > matrix.shape[1]:  # Scale whichever is smaller.
        return units @ (matrix * scales[:, None]).T
    scores = units @ matrix.T
    scores *= scales
    return scores


def best_rows(score: Score, left_out: Sequence[Sequence[int]], rows: int, k: int) -> list[list[tuple[int, float]]]:
    """Return each query's k best rows with their scores, best first, without the rows that it leaves out."""
    rankings = []
    for start in range(0, len(left_out), _BLOCK_QUERIES):
        queries = slice(start, start + _BLOCK_QUERIES)
        best, scores = _search(partial(score, queries), left_out[queries], rows, min(k, rows))
        for some_rows, some_scores in zip(best.tolist(), scores.tolist(), strict=True):
            rankings.append([found for found in zip(some_rows, some_scores, strict=True) if found[1] > -np.inf])
    return rankings


def _search(
    score: Callable[[slice], Floats], left_out: Sequence[Sequence[int]], rows: int, k: int
) -> tuple[NDArray[np.intp], Floats]:
    queries = len(left_out)
    barred = np.array([(query, row) for query, some in enumerate(left_out) for row in some], np.intp).reshape(-1, 2)
    best, best_scores = np.zeros((queries, k), np.intp), np.full((queries, k), -np.inf, np.float32)
    to_beat = np.full(queries, -np.inf, np.float32)
    step = max(min(_BLOCK_SCORES // queries, _BLOCK_ROWS), 4 * k)
    for start in range(0, rows, step):
        scores = score(slice(start, min(start + step, rows)))
        here = barred[barred[:, 1] // step == start // step]
        scores[here[:, 0], here[:, 1] - start] = -np.inf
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
