"""A vector for each word in each period, all in one space.

One model is trained on all the text. A word's vector in a period is the mean of the vectors around it there, under a
linear map that takes every word's mean context to its own vector (Khodak et al. 2018). All periods share those
context vectors, so none needs aligning (Dubossarsky et al. 2019), and a shuffle needs no training.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Floats, Indices
from wordfield.base.errors import InputError, listing, option_name, warn
from wordfield.base.progress import Progress, task_meter
from wordfield.compute.row_sums import RowSums
from wordfield.studies.permutation import Tested
from wordfield.studies.uses import Contexts, Uses
from wordfield.vectors.storage import Storage
from wordfield.vectors.vectors import Vectors

MIN_DOCUMENTS = 3  # That have the word, in a period.

_FULL_WEIGHT_COUNT = 500  # In the fit of the map, and in the drift of the average word.
_RIDGE = 1e-3
_HALF_WEIGHT_COUNT = 10  # Seen so often in a period, a word's vector there lies halfway to its overall one.
_TINY = 1e-20


class Course(NamedTuple):
    """A word through the periods. Each list has an entry a period, which is None or empty where the word is rare.

    Args:
        score: The largest cosine distance between two periods, less what chance gives on average.
        p: The chance of so clear a change in any of the words tested, if none changed.
        p_alone: The chance for this word alone. It holds only for a word that was chosen beforehand.
        distances: From the first period that has enough of the word.
        chance: What each distance would stay below 95% of the time, if the word had not changed.
    """

    word: str
    score: float | None
    p: float | None
    p_alone: float | None
    counts: list[int]
    distances: list[float | None]
    chance: list[float | None]
    neighbours: list[list[str]]


def reporting(rows: Sequence[int], task: str, progress: Progress) -> Iterator[int]:
    """Yield the rows, and tell how far the task has come."""
    meter = task_meter(task, len(rows), progress)
    for meter.done, row in enumerate(rows):
        meter.report(1, 0, epoch_done=False)
        yield row


class PeriodSpace:
    """`counts[p, w]` is how often period p has word w, and `drift[p]` how far the average word moves in it."""

    def __init__(
        self,
        vectors: Vectors,
        contexts: Contexts,
        periods: Indices,
        labels: list[str],
        min_count: int,
        progress: Progress,
    ) -> None:
        """Take the vectors of the whole text, and each document's period."""
        self._whole, self._contexts, self._min_count = vectors, contexts, min_count
        self._members = (periods == np.arange(len(labels))[:, None]).astype(np.float32)
        matrix, shape = vectors.storage[:], (len(labels), len(vectors))
        sums, tallies, table = np.zeros((*shape, vectors.dim), np.float32), np.zeros((3, *shape)), RowSums(matrix)
        for row in reporting(range(len(vectors)), "Gathering contexts", progress):
            uses = contexts.uses(row, table, vectors.dim)
            members = self._members[:, uses.documents]
            sums[:, row] = members * uses.weights @ uses.means
            tallies[:, :, row] = members @ uses.weights, members @ uses.counts, members.sum(axis=1)
        weights, self.counts = np.maximum(tallies[0], _TINY).astype(np.float32), tallies[1].astype(np.int64)
        self._is_usable = (self.counts >= min_count) & (tallies[2] >= MIN_DOCUMENTS)
        self._check(labels)

        overall = sums.sum(axis=0) / weights.sum(axis=0)[:, None]
        importance = np.minimum(self.counts, _FULL_WEIGHT_COUNT).astype(np.float32)
        transform, shift = _fit_map(overall, matrix, np.minimum(self.counts.sum(axis=0), _FULL_WEIGHT_COUNT))
        self._table, self._overall = RowSums(matrix @ transform), overall @ transform + shift
        for period, own in enumerate(sums):
            own[:] = (own / weights[period, :, None] - overall) @ transform
        self._offsets = sums
        self.drift: Floats = np.einsum("pw,pwd->pd", importance / np.maximum(importance.sum(1)[:, None], 1), sums)
        common = self._overall[self._is_usable.any(axis=0)]
        self._usual_norm = max(float(np.median(np.linalg.norm(common, axis=1))), _TINY)

    def _check(self, labels: list[str]) -> None:
        words = (self._is_usable & (self._is_usable.sum(axis=0) > 1)).sum(axis=1)
        remedy = f"Add text, make fewer periods, or lower {option_name('min_count')}."
        need = f"{self._min_count} uses in {MIN_DOCUMENTS} documents"
        if not words.any():
            raise InputError(f"There is too little text: no word has {need} in each of two periods. {remedy}")
        if empty := [label for label, count in zip(labels, words, strict=True) if not count]:
            warn(f"There is too little text to test any word in {listing(empty)}: none has {need}. {remedy}")

    def uses(self, row: int) -> Uses:
        """Return a word's mean context in each document, under the map."""
        return self._contexts.uses(row, self._table, self._whole.dim)

    def vectors(self, period: int) -> Vectors:
        """Return the vectors of a period's words, the commonest first. A rare one stays near its overall vector."""
        counts, whole = self.counts[period], self._whole
        rows = np.argsort(-counts, kind="stable")[: max(np.count_nonzero(counts >= self._min_count // 2), 1)]
        shares = (counts[rows] / (counts[rows] + _HALF_WEIGHT_COUNT))[:, None]
        matrix = Storage(self._overall[rows] + shares * self._offsets[period, rows])
        words = [whole.words[row] for row in rows.tolist()]
        return Vectors(words, matrix, counts[rows], tokenizer=whole.tokenizer, phrases=whole.phrases)

    def untested(self, row: int) -> Course:
        """Return what is known of a word that is too rare."""
        gaps: list[float | None] = [None] * len(self.counts)
        return Course(self._whole.words[row], None, None, None, self.counts[:, row].tolist(), gaps, gaps.copy(), [])

    def measure(self, row: int, uses: Uses, test: Tested) -> Course:
        """Return how far a word moved, and how far chance moves it with as many uses in each period."""
        course, usable = self.untested(row), np.flatnonzero(self._is_usable[:, row])
        if len(usable) < 2:
            return course
        weights, offsets = self._members[:, uses.documents] * uses.weights, self._offsets[usable, row]
        drift = self.drift[usable] - weights.sum(axis=1) @ self.drift / uses.weights.sum()
        points, weights = self._overall[row] + offsets - test.drift * drift, weights[usable]
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), _TINY)
        residuals = uses.means - (weights @ uses.means)[:, None]
        variances = np.vecdot(weights**2, np.vecdot(residuals, residuals))
        variances /= np.maximum(1 - np.vecdot(weights, weights), _TINY)
        # A short vector says little of its word, as with function words. So it is not stretched to length 1.
        norms = np.maximum(np.linalg.norm(points, axis=1), self._usual_norm)
        points, noise = points / norms[:, None], variances / norms**2 / 2
        distances, expected = ((points[:, None] - points) ** 2).sum(axis=2) / 2, noise[:, None] + noise
        np.fill_diagonal(expected, 0)
        for i, period in enumerate(usable.tolist()):
            course.distances[period], course.chance[period] = float(distances[0, i]), float(test.band * expected[0, i])
        return course._replace(score=float((distances - expected).max()))


def _fit_map(means: Floats, targets: Floats, weights: Indices) -> tuple[Floats, Floats]:
    """Return the matrix and the shift that best take each word's mean context to its vector."""
    shares = (weights / weights.sum()).astype(np.float32)
    centred = means - shares @ means
    covariance, cross = (((centred.T * shares) @ other).astype(np.float64) for other in (centred, targets))
    covariance += (_RIDGE * np.trace(covariance) / len(covariance) + _TINY) * np.eye(len(covariance))
    transform = np.linalg.solve(covariance, cross).astype(np.float32)
    return transform, shares @ targets - shares @ means @ transform
