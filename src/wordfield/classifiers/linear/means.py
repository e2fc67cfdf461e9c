"""A linear layer on a sentence's mean word vector, fitted by ridge regression."""

from dataclasses import dataclass

import numpy as np

from wordfield.base.arrays import Floats, Mask
from wordfield.classifiers.scorer import Task, TrainedScorer
from wordfield.classifiers.sentences import IDF_POWER, Sentences
from wordfield.formats.shapes import check_array
from wordfield.vectors.storage import unit

# The plain mean suits questions, whose type shows in frequent words. IDF weighting suits topics.
IDF_POWERS = 0.0, IDF_POWER
_RIDGE = 0.5  # As a fraction of the means' total variance, so that it suits any vectors.


@dataclass(frozen=True, eq=False)
class MeanScorer:
    """scores = (unit(sum of vector * idf ** power) - centre) @ weights + bias, or the bias alone with no vector."""

    power: Floats
    centre: Floats
    weights: Floats
    bias: Floats

    def scores(self, sentences: Sentences) -> Floats:
        """Score each label."""
        return _centred(weighted_means(sentences, self.power.item()), self.centre) @ self.weights + self.bias

    def knows(self, sentences: Sentences) -> Mask:
        """Tell which words have a vector."""
        return np.asarray(sentences.vectors.any(axis=1))

    def check(self, labels: int, words: int, dim: int) -> None:
        """Refuse arrays that do not fit."""
        for array, shape in ((self.power, [1]), (self.centre, [dim]), (self.weights, [dim, labels])):
            check_array("weights", array, np.floating, *shape)
        check_array("weights", self.bias, np.floating, labels)


def train(task: Task, power: float, regularization: float = 1) -> TrainedScorer:
    """Solve for the weights, once for each fold and once on all rows."""
    means, targets = weighted_means(task.sentences, power), np.where(task.truth, np.float32(1), np.float32(-1))
    centre = means.sum(axis=0) / np.float32(max(means.any(axis=1).sum(), 1))
    means = _centred(means, centre)
    squares, products = means.T @ means, means.T @ targets
    ridge = max(regularization * _RIDGE * np.trace(squares) / len(means), 1e-6) * np.eye(len(squares))
    scores = []
    for rows, held in task.splits():
        out = means[held]
        mean, target = -out.sum(axis=0) / len(rows), targets[rows].mean(axis=0)
        covariance = squares - out.T @ out - len(rows) * np.outer(mean, mean)
        crossed = products - out.T @ targets[held] - len(rows) * np.outer(mean, target)
        weights = np.linalg.solve(covariance + ridge, crossed).astype(np.float32)
        scores.append((out - mean) @ weights + target)
    return TrainedScorer(MeanScorer(np.array([power], np.float32), centre, weights, target), np.concatenate(scores))


def _centred(means: Floats, centre: Floats) -> Floats:
    return np.subtract(means, centre, out=means, where=means.any(axis=1, keepdims=True))


def weighted_means(sentences: Sentences, power: float) -> Floats:
    """Return each sentence's unit vector, with its words weighted by a power of their IDF."""
    return unit(sentences.joined.counts @ (sentences.vectors * sentences.idf[:, None] ** power))
