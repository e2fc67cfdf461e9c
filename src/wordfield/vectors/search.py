"""Exact top-k search over the rows of a matrix, for many queries at once, in bounded memory."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from wordfield.base.batches import slices

Floats = NDArray[np.float32]
Score = Callable[[slice, slice], Floats]  # From a block of queries and one of rows to their scores, a line a query.

_BLOCK_SCORES = 1 << 21  # Small enough to be scanned while still in the cache.
BLOCK_QUERIES = 1 << 9
_BLOCK_ROWS = 1 << 18
_GROUP = 16  # Scores that are first judged together, by their highest.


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
    for queries in slices(len(left_out), BLOCK_QUERIES):
        best, scores = search(partial(score, queries), left_out[queries], rows, min(k, rows))
        for some_rows, some_scores in zip(best.tolist(), scores.tolist(), strict=True):
            rankings.append([found for found in zip(some_rows, some_scores, strict=True) if found[1] > -np.inf])
    return rankings


def search(
    score: Callable[[slice], Floats], left_out: Sequence[Sequence[int]], rows: int, k: int
) -> tuple[NDArray[np.intp], Floats]:
    """Search for one block of queries. Where fewer than k rows are left, the last scores are -inf."""
    queries = len(left_out)
    barred = np.array([(query, row) for query, some in enumerate(left_out) for row in some], np.intp).reshape(-1, 2)
    best, best_scores = np.zeros((queries, k), np.intp), np.full((queries, k), -np.inf, np.float32)
    to_beat = np.full(queries, -np.inf, np.float32)
    step = max(min(_BLOCK_SCORES // queries, _BLOCK_ROWS), 4 * k) // _GROUP * _GROUP or _GROUP
    for start in range(0, rows, step):
        scores = score(slice(start, min(start + step, rows)))
        here = barred[barred[:, 1] // step == start // step]
        scores[here[:, 0], here[:, 1] - start] = -np.inf
        # After the first blocks, few queries find anything better, and only they pay for selection.
        improved = np.flatnonzero(scores.max(axis=1) > to_beat)
        places = _shortlist(scores, improved, k)
        pool = np.concatenate([best_scores[improved], scores[improved[:, None], places]], axis=1)
        picks = np.argpartition(pool, -k, axis=1)[:, -k:]
        best[improved] = np.take_along_axis(np.concatenate([best[improved], start + places], axis=1), picks, axis=1)
        best_scores[improved] = np.take_along_axis(pool, picks, axis=1)
        to_beat[improved] = best_scores[improved].min(axis=1)
    order = np.lexsort((best, -best_scores))
    return np.take_along_axis(best, order, axis=1), np.take_along_axis(best_scores, order, axis=1)


def _shortlist(scores: Floats, queries: NDArray[np.intp], k: int) -> NDArray[np.intp]:
    """Return places that include each query's k best: those of the k groups with the highest scores, and any left over.

    Selecting costs far more for each score than taking a maximum does.
    """
    width = scores.shape[1]
    groups = width // _GROUP if width > 2 * k * _GROUP else 0
    rest = np.broadcast_to(np.arange(groups * _GROUP, width), (len(queries), width - groups * _GROUP))
    if not groups or not len(queries):
        return rest
    some = scores if len(queries) == len(scores) else scores[queries]
    highest = some[:, : groups * _GROUP].reshape(-1, _GROUP, groups).max(axis=1)
    places = np.argpartition(highest, -k, axis=1)[:, -k:, None] + groups * np.arange(_GROUP)
    return np.concatenate([places.reshape(len(queries), -1), rest], axis=1)


def likeliest(words: Sequence[str], chances: NDArray[np.floating], topn: int) -> list[tuple[str, float]]:
    """Return the words with the highest chances. Of equals, the earlier comes first."""
    return [(words[row], float(chances[row])) for row in np.argsort(-chances, kind="stable")[:topn]]
