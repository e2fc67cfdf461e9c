"""Exact top-k search over the rows of a matrix, for many queries at once, in bounded memory."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Indices, slices
from wordfield.vectors.storage import Storage

Score = Callable[[slice, slice], Floats]  # From a block of queries and one of rows to their scores, a line a query.
Excluded = Sequence[Sequence[int]]  # For each query, the rows that may not answer it.
Search = Callable[[Excluded, int], tuple[Indices, Floats]]  # Gives some queries' k best rows, and their scores.

_BLOCK_SCORES = 1 << 21  # Small enough to be scanned while still in the cache.
BLOCK_QUERIES = 1 << 9
_BLOCK_ROWS = 1 << 18
_MIN_GROUPS = 256


def cosine_score(units: Floats, storage: Storage) -> Score:
    """Score the rows by their cosine with unit vectors."""
    scales = storage.inverse_norms()

    def score(queries: slice, rows: slice) -> Floats:
        some = units[queries]
        if len(some) > storage.shape[1]:  # Scale whichever is smaller.
            return some @ (storage[rows] * scales[rows, None]).T
        scores = storage.products(some, rows)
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
    if len(excluded) == 1 and 0 < rows <= _BLOCK_ROWS and k:  # The usual call, which needs no blocks.
        own = score(slice(1), slice(0, rows))
        own[0, np.array(excluded[0], np.intp)] = -np.inf
        found = np.flatnonzero(own > _first_bound(own, shape[1]))
        found = found[np.argsort(-own[0, found], kind="stable")[:k]]
        best[0, : len(found)], scores[0, : len(found)], scores[0, len(found) :] = found, own[0, found], -np.inf
        return best, scores
    for queries in slices(len(excluded) if k else 0, BLOCK_QUERIES):
        best[queries], scores[queries] = _search_block(partial(score, queries), excluded[queries], rows, shape[1])
    return best, scores


def _search_block(score: Callable[[slice], Floats], excluded: Excluded, rows: int, k: int) -> tuple[Indices, Floats]:
    """Scan the rows in blocks. Only the few scores that beat a query's k-th best so far are ever sorted."""
    queries = len(excluded)
    pairs = np.array([(query, row) for query, some in enumerate(excluded) for row in some], np.intp).reshape(-1, 2)
    best = _keys(np.full((queries, k), -np.inf, np.float32), 0)
    for block in slices(rows, max(min(_BLOCK_SCORES // queries, _BLOCK_ROWS), 4 * k)):
        scores = score(block)
        here = pairs[(pairs[:, 1] >= block.start) & (pairs[:, 1] < block.stop)]
        scores[here[:, 0], here[:, 1] - block.start] = -np.inf
        found = np.flatnonzero(scores > (_scores(best[:, -1:]) if block.start else _first_bound(scores, k)))
        query, column = np.divmod(found, scores.shape[1])
        places = np.arange(len(found)) - np.searchsorted(query, np.arange(queries))[query]
        pool = np.full((queries, k + places.max(initial=-1) + 1), np.iinfo(np.int64).max)
        pool[:, :k], pool[query, k + places] = best, _keys(scores[query, column], block.start + column)
        pool.sort()
        best = pool[:, :k]
    return best & 0xFFFFFFFF, _scores(best)


def _first_bound(scores: Floats, k: int) -> Floats:
    """Return a value just below each query's k best scores: among maxima of groups of them, the k-th largest."""
    groups = max(4 * k, _MIN_GROUPS)
    if scores.shape[1] < groups:
        return np.full((1, 1), -np.inf, np.float32)
    maxima = scores[:, : scores.shape[1] // groups * groups].reshape(len(scores), -1, groups).max(axis=1)
    return np.asarray(np.nextafter(np.partition(maxima, -k)[:, -k, None], np.float32(-np.inf)))


def _keys(scores: Floats, rows: Indices | int) -> NDArray[np.int64]:
    """Pack scores and rows into integers that sort by falling score, then by row. That is far quicker than argsort."""
    return _flip_negatives((0 - scores).view(np.int32)).astype(np.int64) << 32 | rows


def _scores(keys: NDArray[np.int64]) -> Floats:
    return 0 - _flip_negatives((keys >> 32).astype(np.int32)).view(np.float32)


def _flip_negatives(bits: NDArray[np.int32]) -> NDArray[np.int32]:
    """Make the bits of floats sort as the floats do, or undo that."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


def likeliest(words: Sequence[str], probabilities: NDArray[np.floating], topn: int) -> list[tuple[str, float]]:
    """Return the words with the highest probabilities. Of equals, the earlier comes first."""
    return [(words[row], float(probabilities[row])) for row in np.argsort(-probabilities, kind="stable")[:topn]]
