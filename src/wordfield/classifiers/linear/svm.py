"""Training the n-gram scorer: a linear SVM for each label, by dual coordinate descent (Hsieh et al. 2008).

Each label's weights minimize |w|^2 / 2 + C * sum of max(0, 1 - y w.x)^2. In the dual, w = sum of alpha y x, and a
step solves exactly for one row's alpha, so there is no learning rate. All labels take their step together.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wordfield.base.arrays import Floats, Indices, Mask
from wordfield.base.progress import Meter, Progress, silent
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
_JOB_ROWS = 10_000


def train(task: Task, epochs: int, seed: int, regularization: float, progress: Progress) -> TrainedScorer:
    """Train for each fold and on all rows, in parallel. The result does not depend on the number of cores."""
    labels = task.truth.shape[1]
    keys, idf, matrices = _select_features(task)

    def solve(split: tuple[Indices, Indices]) -> tuple[Floats, NDArray[np.float16], list[float]]:
        rows, held = split
        own = silent if len(held) else progress
        weights, losses = _solve(*matrices, task.truth, rows, epochs, seed, own, _COST / regularization)
        wanted = weights[:0] if len(held) else weights  # Of a fold, only its scores.
        return _multiply(*matrices, weights, held)[:, :labels], wanted[:, :labels].astype(np.float16), losses

    splits = task.splits()[::-1]  # The run on all rows is the longest, so it starts first.
    (none_held, weights, losses), *folds = mapped(solve, splits, min(usable_cores(), len(splits)))
    scorer = NgramScorer(keys, idf, weights)
    return TrainedScorer(scorer, np.concatenate([*(scores for scores, _, _ in reversed(folds)), none_held]), losses)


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


def _multiply(sentence_parts: csr_array, part_features: csr_array, weights: Floats, rows: Indices) -> Floats:
    chosen = sentence_parts[rows]
    used = np.unique(chosen.indices)
    return np.asarray(chosen[:, used] @ (part_features[used] @ weights))


def _solve(
    sentence_parts: csr_array,
    part_features: csr_array,
    truth: Mask,
    rows: Indices,
    epochs: int,
    seed: int,
    progress: Progress,
    cost: float = _COST,
) -> tuple[Floats, list[float]]:
    """Return the weights, padded to whole registers, and the mean loss in each epoch."""
    size, labels = truth.shape
    gains = _feature_scales(sentence_parts, part_features, truth & np.isin(np.arange(size), rows)[:, None]) ** 2
    parts, features = _sparse(sentence_parts), _sparse(part_features)
    squares = np.zeros(size, np.float32)
    _row_squares(parts, features, gains, rows, np.zeros_like(gains), squares)
    weights, alphas = aligned_rows(len(gains), labels), np.zeros(truth.shape, np.float32)
    descend = partial(_descend, parts, features, gains, squares, truth, alphas, weights, aligned_rows(1, labels), cost)
    random, losses, meter = np.random.default_rng(seed), [], Meter(progress, epochs, work=epochs, tokens=0)
    for epoch in range(1, epochs + 1):
        jobs = np.array_split(random.permutation(rows), len(rows) // _JOB_ROWS + 1)
        losses.append(sum(map(descend, jobs)) / (len(rows) * labels))
        meter.done = epoch
        meter.report(epoch, losses[-1], epoch_done=True)
    return weights, losses


def _feature_scales(sentence_parts: csr_array, part_features: csr_array, truth: Mask) -> Floats:
    """Scale up the features whose frequency differs between labels, after Wang and Manning (2012)."""
    present, contains = (  # Their indices are shared, not copied.
        csr_array((np.ones_like(one.data), one.indices, one.indptr), one.shape)
        for one in (sentence_parts, part_features)
    )
    by_label = (csr_array(truth.T.astype(np.float32)) @ present @ contains).tocsr()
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
    loss, ridge = 0.0, 1 / (2 * cost)
    for place, row in enumerate(rows):
        _prefetch_rows(parts, features, rows, place)
        for column in range(0, weights.shape[1], LANES):
            scores = broadcast(0)
            for i in _entries(parts, row):
                own = broadcast(0)
                for j in _entries(features, parts[1][i]):
                    own += load(weights, features[1][j], column) * features[2][j]
                scores += own * parts[2][i]
            store(steps, 0, column, scores)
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
        for column in range(0, weights.shape[1], LANES):
            step = load(steps, 0, column)
            for i in _entries(parts, row):
                own = step * parts[2][i]
                for j in _entries(features, parts[1][i]):
                    add_to(weights, features[1][j], column, own * (features[2][j] * gains[features[1][j]]))
    return loss
