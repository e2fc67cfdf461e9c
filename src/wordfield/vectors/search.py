"""Exact top-k search over the rows of a matrix, for many queries at once, in bounded memory."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Indices, slices
from wordfield.vectors.storage import Storage

Score = Callable[[slice, slice], Floats]  # From a block of queries and one of rows to their scores, a line a query.
Excluded = Sequence[Sequence[int]]  # For each query, the rows that may not answer it.

_BLOCK_SCORES = 1 << 21  # Small enough to be scanned while still in the cache.
BLOCK_QUERIES = 1 << 9
_BLOCK_ROWS = 1 << 18
_GROUP = 16  # Scores that are first compared as a group, by their maximum.


def cosine_score(units: Floats, storage: Storage) -> Score:
    """Score the rows by their cosine with unit vectors."""
    scales = storage.inverse_norms()

    def score(queries: slice, rows: slice) -> Floats:
        some = units[queries]
        if len(some) > storage.shape[1]:  # Scale whichever is smaller.
            return some @ (storage[rows] * scales[rows, None]).T
        scores = some @ storage[rows].T
        scores *= scales[rows]
        return scores

    return score


def nearest(storage: Storage, units: Floats, excluded: Excluded, k: int) -> tuple[Indices, Floats]:
    """Return the k rows nearest to each unit vector, and their cosines."""
    return top_k(cosine_score(units, storage), excluded, len(storage), k)


def top_k(score: Score, excluded: Excluded, rows: int, k: int) -> tuple[Indices, Floats]:
    """Return each query's k best rows and their scores, best first. Where too few are left, the last score -inf."""
    shape = len(excluded), min(k, rows)
    best, scores = np.zeros(shape, np.intp), np.zeros(shape, np.float32)
    for queries in slices(len(excluded) if k else 0, BLOCK_QUERIES):
        best[queries], scores[queries] = _search_block(partial(score, queries), excluded[queries], rows, shape[1])
    return best, scores


def _search_block(score: Callable[[slice], Floats], excluded: Excluded, rows: int, k: int) -> tuple[Indices, Floats]:
    queries = len(excluded)
    pairs = np.array([(query, row) for query, some in enumerate(excluded) for row in some], np.intp).reshape(-1, 2)
    best, best_scores = np.zeros((queries, k), np.intp), np.full((queries, k), -np.inf, np.float32)
    to_beat = np.full(queries, -np.inf, np.float32)
    step = max(min(_BLOCK_SCORES // queries, _BLOCK_ROWS), 4 * k) // _GROUP * _GROUP or _GROUP
    for start in range(0, rows, step):
        scores = score(slice(start, min(start + step, rows)))
        here = pairs[pairs[:, 1] // step == start // step]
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


def _shortlist(scores: Floats, queries: Indices, k: int) -> Indices:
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


def likeliest(words: Sequence[str], probabilities: NDArray[np.floating], topn: int) -> list[tuple[str, float]]:
    """Return the words with the highest probabilities. Of equals, the earlier comes first."""
    return [(words[row], float(probabilities[row])) for row in np.argsort(-probabilities, kind="stable")[:topn]]
