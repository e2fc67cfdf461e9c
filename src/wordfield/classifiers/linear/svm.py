"""Training the n-gram scorer: a linear SVM for each label, by dual coordinate descent (Hsieh et al. 2008).

Each label's weights minimize |w|^2 / 2 + C * sum of max(0, 1 - y w.x)^2. In the dual, w = sum of alpha y x, and a
step solves exactly for one row's alpha, so there is no learning rate. All labels take their step together.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wordfield.base.arrays import Floats, Indices, Mask, slices
from wordfield.base.progress import Meter, Progress
from wordfield.classifiers.linear.ngrams import IDF_POWER, Features, Keys, NgramScorer
from wordfield.classifiers.scorer import Task, TrainedScorer
from wordfield.classifiers.sentences import inverse_frequency
from wordfield.compute.jit import inlined, kernel
from wordfield.compute.simd import LANES, add_to, aligned_rows, broadcast, load, prefetch, store
from wordfield.compute.threads import mapped, usable_cores

Sparse = tuple[NDArray[np.uint32], NDArray[np.uint32], Floats]  # CSR: indptr, indices, data.

EPOCHS = 4
_COST = 0.25  # C
_SCALING_STRENGTH = 0.3
_MAX_WEIGHTS = 1 << 26  # With many labels, only the most frequent features are kept.
_SHORT_HASH_BOOST = 1.5  # On the IDF of such a word, which makes up for its n-grams that are dropped.
_JOB_ROWS, _JOB_LABELS = 10_000, 2 * LANES


def train(task: Task, epochs: int, seed: int, regularization: float, progress: Progress) -> TrainedScorer:
    """Train for each fold and on all rows, in parallel. The result does not depend on the number of cores."""
    (keys, idf, matrices), labels, threads = _select_features(task), task.truth.shape[1], usable_cores()
    splits = task.splits()[::-1]  # The run on all rows is the longest, so it starts first.
    problems = mapped(lambda split: _Problem(*matrices, task.truth, *split), splits, min(threads, len(splits)))
    # Labels do not depend on each other, and the weights of a few stay in the cache.
    jobs = [(problem, block) for problem in problems for block in slices(labels, _JOB_LABELS)]
    weights, losses = np.empty((len(keys), labels), np.float16), np.zeros((len(jobs), epochs))
    meter = Meter(progress, epochs, work=epochs * len(jobs), tokens=0)

    def solve(number: int) -> None:
        problem, block = jobs[number]
        own = aligned_rows(len(keys), block.stop - block.start)
        for epoch, loss in enumerate(problem.descend(block, own, epochs, seed, _COST / regularization)):
            losses[number, epoch], meter.done = loss * (problem is problems[0]) / labels, meter.done + 1
            if len(jobs) == len(problems) and not number:
                meter.report(epoch + 1, losses[0, epoch], epoch_done=True)
            elif len(jobs) > len(problems):
                meter.report(math.ceil(meter.done / len(jobs)), math.nan, epoch_done=False)
        problem.score(block, own)
        if problem is problems[0]:
            weights[:, block] = own[:, : block.stop - block.start]

    mapped(solve, range(len(jobs)), min(threads, len(jobs)))
    scores = np.concatenate([problem.held_out_scores for problem in reversed(problems)])
    return TrainedScorer(NgramScorer(keys, idf, weights), scores, losses.sum(axis=0).tolist())


def _select_features(task: Task) -> tuple[Keys, Floats, tuple[csr_array, csr_array]]:
    """Return the keys and IDF of the features that get weights, and their values as `Features.weighted` does."""
    features = Features.of(task.sentences)
    (frequencies, is_shared), (size, labels) = features.frequencies(task.sentences), task.truth.shape
    # The bigrams and n-grams of a single row could be chained into its text.
    kept = np.flatnonzero(is_shared | features.is_short_hash())
    if len(kept) > (max_features := _MAX_WEIGHTS // max(labels, LANES)):
        kept = np.sort(kept[np.argsort(frequencies[kept], kind="stable")[-max_features:]])
    idf = inverse_frequency(np.append(frequencies, np.float32(1)), size) ** IDF_POWER
    idf[:-1][features.is_short_hash()] *= _SHORT_HASH_BOOST
    return features.keys[kept], idf[np.append(kept, -1)], features.weighted(idf[:-1], kept)


class _Problem:
    """The rows to train on, with their features' scales, and the rows to score."""

    def __init__(
        self, sentence_parts: csr_array, part_features: csr_array, truth: Mask, rows: Indices, held: Indices
    ) -> None:
        self._truth, self._rows, self._matrices = truth, rows, (_sparse(sentence_parts), _sparse(part_features))
        chosen = csr_array(truth).multiply(np.isin(np.arange(len(truth)), rows)[:, None])
        self.gains = _feature_scales(sentence_parts, part_features, chosen) ** 2
        self._squares = np.zeros(len(truth), np.float32)
        _row_squares(*self._matrices, self.gains, rows, np.zeros_like(self.gains), self._squares)
        used = np.unique(sentence_parts[held].indices)
        self._held = sentence_parts[held][:, used], part_features[used]
        self.held_out_scores = np.empty((len(held), truth.shape[1]), np.float32)

    def descend(self, labels: slice, weights: Floats, epochs: int, seed: int, cost: float) -> Iterator[float]:
        """Fit some labels' weights, which are padded to whole registers. Yield the loss of a row in each epoch."""
        truth, random = np.ascontiguousarray(self._truth[:, labels]), np.random.default_rng(seed)
        state = np.zeros(truth.shape, np.float32), weights, aligned_rows(1, truth.shape[1])
        descend = partial(_descend, *self._matrices, self.gains, self._squares, truth, *state, cost)
        for _ in range(epochs):
            jobs = np.array_split(random.permutation(self._rows), len(self._rows) // _JOB_ROWS + 1)
            yield sum(map(descend, jobs)) / len(self._rows)

    def score(self, labels: slice, weights: Floats) -> None:
        """Score the rows that are held out."""
        self.held_out_scores[:, labels] = (self._held[0] @ (self._held[1] @ weights))[:, : labels.stop - labels.start]


def _feature_scales(sentence_parts: csr_array, part_features: csr_array, truth: csr_array) -> Floats:
    """Scale up the features whose frequency differs between labels, after Wang and Manning (2012)."""
    present, contains = (  # Their indices are shared, not copied.
        csr_array((np.ones_like(one.data), one.indices, one.indptr), one.shape)
        for one in (sentence_parts, part_features)
    )
    by_label = (csr_array(truth.T, dtype=np.float32) @ present @ contains).tocsr()
    features = contains.shape[1]
    # The standard deviation over labels of log((count + 1) / total), from the counts that are not zero.
    offsets = -np.log(by_label.sum(axis=1, dtype=np.float64) + features)
    shifts = np.repeat((offsets - offsets.mean()).astype(np.float32), np.diff(by_label.indptr))
    logs = np.log1p(by_label.data)
    mean = np.bincount(by_label.indices, logs, features) / truth.shape[1]
    square = np.bincount(by_label.indices, logs * (logs + 2 * shifts), features) / truth.shape[1] + offsets.var()
    spread = np.sqrt(np.maximum(square - mean**2, 1e-9))
    mean_spread = np.average(spread, weights=by_label.sum(axis=0))
    scales = 1 - _SCALING_STRENGTH + _SCALING_STRENGTH * spread / mean_spread
    scales[-1] = 1  # The bias.
    return np.asarray(scales, np.float32)


def _sparse(matrix: csr_array) -> Sparse:
    """Return the arrays with unsigned indices, which Numba does not check for wraparound."""
    starts, columns = (array.astype(np.int32, copy=False).view(np.uint32) for array in (matrix.indptr, matrix.indices))
    return starts, columns, matrix.data


@inlined
def _entries(matrix: Sparse, row: int) -> range:
    """Return the positions of a row's entries."""
    return range(np.uint64(matrix[0][np.uint64(row)]), np.uint64(matrix[0][np.uint64(row + 1)]))


@inlined
def _prefetch_rows(parts: Sparse, features: Sparse, rows: Indices, place: int) -> None:
    """Prefetch what later rows need. Each level of indirection was prefetched one row earlier."""
    last = len(rows) - 1
    for i in _entries(parts, rows[min(place + 3, last)]):
        prefetch(parts[1][None], 0, i)
        prefetch(parts[2][None], 0, i)
    for i in _entries(parts, rows[min(place + 2, last)]):
        prefetch(features[0][None], 0, parts[1][i])
    for i in _entries(parts, rows[min(place + 1, last)]):
        first = features[0][parts[1][i]]
        prefetch(features[1][None], 0, first)
        prefetch(features[2][None], 0, first)


@kernel
def _row_squares(
    parts: Sparse, features: Sparse, gains: Floats, rows: Indices, totals: Floats, squares: Floats
) -> None:
    """Compute each row's squared norm. Words share n-grams, so their values are summed first, in `totals`."""
    for place, row in enumerate(rows):
        _prefetch_rows(parts, features, rows, place)
        for i in _entries(parts, row):
            for j in _entries(features, parts[1][i]):
                totals[features[1][j]] += parts[2][i] * features[2][j]
        square = np.float32(0)
        for i in _entries(parts, row):
            for j in _entries(features, parts[1][i]):
                square += gains[features[1][j]] * totals[features[1][j]] ** 2
                totals[features[1][j]] = 0
        squares[row] = square


@kernel
def _descend(
    parts: Sparse,
    features: Sparse,
    gains: Floats,
    squares: Floats,
    truth: Mask,
    alphas: Floats,
    weights: Floats,
    steps: Floats,
    cost: float,
    rows: Indices,
) -> float:
    """Take a step on each row, and return the sum of their losses. A feature's `gain` is the square of its scale."""
    loss, ridge, last = 0.0, 1 / (2 * cost), weights.shape[1] - LANES
    is_wide = last > 0  # The labels fill two registers.
    for place, row in enumerate(rows):
        _prefetch_rows(parts, features, rows, place)
        first = second = broadcast(0)
        for i in _entries(parts, row):
            a = b = broadcast(0)
            for j in _entries(features, parts[1][i]):
                a += load(weights, features[1][j], 0) * features[2][j]
                if is_wide:
                    b += load(weights, features[1][j], LANES) * features[2][j]
            first, second = first + a * parts[2][i], second + b * parts[2][i]
        store(steps, 0, last, second)
        store(steps, 0, 0, first)
        moves = False
        for label in range(truth.shape[1]):
            sign = 1 if truth[row, label] else -1
            hinge, alpha = 1 - sign * steps[0, label], alphas[row, label]
            loss += max(hinge, 0) ** 2
            change = max((hinge - ridge * alpha) / (squares[row] + ridge), -alpha)
            alphas[row, label] += change
            steps[0, label] = sign * change
            moves |= change != 0
        if not moves:  # Many rows are soon clear of the margin.
            continue
        first, second = load(steps, 0, 0), load(steps, 0, last)
        for i in _entries(parts, row):
            a, b = first * parts[2][i], second * parts[2][i]
            for j in _entries(features, parts[1][i]):
                feature, value = features[1][j], features[2][j] * gains[features[1][j]]
                add_to(weights, feature, 0, a * value)
                if is_wide:
                    add_to(weights, feature, LANES, b * value)
    return loss
