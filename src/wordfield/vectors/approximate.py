"""Approximate search through FAISS: inverted lists of 4-bit codes, whose best rows are scored again exactly."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from wordfield.base.arrays import Floats, Indices, slices
from wordfield.base.errors import require
from wordfield.base.progress import Note, Progress
from wordfield.vectors.search import Excluded, nearest
from wordfield.vectors.storage import Storage

Nearest = Callable[[Floats, Excluded, int], tuple[Indices, Floats]]  # As `nearest`, for one storage.

RECALL = 0.96
_MIN_ROWS = 10_000
_QUERIES = 500
_TRAINING_ROWS_PER_LIST, _BATCH = 40, 1 << 16


def choose_search(storage: Storage, k: int, approximate: bool, progress: Progress) -> Nearest:
    """Return the exact search, or an approximate one that is tuned to find k rows."""
    return ApproximateSearch(storage, k, progress).nearest if approximate else partial(nearest, storage)


class ApproximateSearch:
    """It scans more lists until a sample of rows find enough of their true neighbours, and reports that recall."""

    def __init__(self, storage: Storage, k: int, progress: Progress) -> None:
        self._faiss = require("faiss", "Approximate search", "faiss-cpu")
        self._storage, self._scales = storage, storage.inverse_norms()
        self._index, self._k, self._spare, self.recall = None, k, 0, 1.0
        if len(storage) >= _MIN_ROWS and k < _QUERIES:
            random = np.random.default_rng(0)
            self._build(random)
            self._tune(random)
        kind = "Approximate search finds" if self._index else "Exact search is as quick here, and finds"
        progress(Note(f"{kind} {self.recall:.1%} of the {k} nearest, on a sample (recall {self.recall:.3f})."))

    def _build(self, random: np.random.Generator) -> None:
        count, dim = self._storage.shape
        lists, padded = round(2 * math.sqrt(count)), dim + dim % 2
        # The rotation spreads the variance evenly over the codes.
        index = self._faiss.index_factory(dim, f"RR{padded},IVF{lists},PQ{padded // 2}x4fs")
        self._lists = self._faiss.extract_index_ivf(index)
        self._lists.cp.niter, self._lists.cp.min_points_per_centroid, self._lists.cp.spherical = 8, 1, True
        index.train(self._units(random.permutation(count)[: _TRAINING_ROWS_PER_LIST * lists]))
        for batch in slices(count, _BATCH):
            index.add(self._units(batch))
        self._index = index

    def _tune(self, random: np.random.Generator) -> None:
        """The recall that is reported comes from other rows than those that chose the setting."""
        rows = random.permutation(np.flatnonzero(self._scales))[: 2 * _QUERIES]
        units, excluded = self._units(rows), [[row] for row in rows.tolist()]
        lowest = nearest(self._storage, units, excluded, self._k)[1][:, -1:] - 1e-6

        def recall(some: slice) -> float:
            return float((self.nearest(units[some], excluded[some], self._k)[1] >= lowest[some]).mean())

        probes = 4
        while len(rows) > _QUERIES and 4 * probes <= self._lists.nlist:
            self._lists.nprobe, self._spare = probes, 30 + probes
            if recall(slice(_QUERIES)) >= RECALL:
                self.recall = recall(slice(_QUERIES, None))
                return
            probes = probes * 3 // 2
        self._index = None

    def nearest(self, units: Floats, excluded: Excluded, k: int) -> tuple[Indices, Floats]:
        """Return about the k rows nearest to each unit vector, and their cosines. Missing ones have -inf."""
        if self._index is None:
            return nearest(self._storage, units, excluded, k)
        rows = self._index.search(units, 2 * k + self._spare)[1]
        cosines = np.empty(rows.shape, np.float32)
        for some in slices(len(rows), max((1 << 19) // rows.shape[1] // units.shape[1], 1)):
            cosines[some] = np.vecdot(self._storage[rows[some]], units[some, None]) * self._scales[rows[some]]
        cosines[rows < 0] = -np.inf
        for query, own in enumerate(excluded):
            for row in own:
                cosines[query, rows[query] == row] = -np.inf
        best = np.argsort(-cosines, axis=1)[:, :k]
        return np.take_along_axis(rows.clip(0), best, 1), np.take_along_axis(cosines, best, 1)

    def _units(self, rows: Indices | slice) -> Floats:
        return self._storage[rows] * self._scales[rows, None]
