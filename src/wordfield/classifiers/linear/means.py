"""A linear layer on a sentence's mean word vector, fitted by ridge regression."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import scipy  # Which loads `sparse` on first use: compiled code does without it.

from wordfield.base.arrays import Floats, Mask
from wordfield.classifiers.negation import with_negation
from wordfield.classifiers.scorer import Task, TrainedScorer
from wordfield.classifiers.sentences import IDF_POWER, Sentences
from wordfield.formats.shapes import check_array, check_range
from wordfield.vectors.storage import unit

# How words are weighted: by a power of their IDF, and by a factor for each token before them.
View = tuple[float, float]
PLAIN, TOPIC, OPENING = (0.0, 1.0), (IDF_POWER, 1.0), (0.45, 0.8)  # A question's type shows in its first words.
_NEGATION, _MAX_DECAYS = -0.5, 60
_RIDGE = 0.5  # As a fraction of the means' total variance, so that it suits any vectors.


@dataclass(frozen=True, eq=False)
class MeanScorer:
    """scores = (unit(sum of vector * idf ** power) - centre) @ weights + bias, or the bias alone with no vector."""

    power: Floats  # And the decay, where that is not 1.
    centre: Floats
    weights: Floats
    bias: Floats

    def scores(self, sentences: Sentences) -> Floats:
        """Score each label."""
        return _centred(weighted_means(sentences, *self.power.tolist()), self.centre) @ self.weights + self.bias

    def knows(self, sentences: Sentences) -> Mask:
        """Tell which words have a vector."""
        return np.asarray(sentences.vectors.any(axis=1))

    def check(self, labels: int, words: int, dim: int) -> None:
        """Refuse arrays that do not fit."""
        check_view(self.power)
        for array, shape in ((self.centre, [dim]), (self.weights, [dim, labels])):
            check_array("weights", array, np.floating, *shape)
        check_array("weights", self.bias, np.floating, labels)


def train(task: Task, view: View, regularization: float = 1) -> TrainedScorer:
    """Solve for the weights, once for each fold and once on all rows."""
    means, targets = weighted_means(task.sentences, *view), np.where(task.truth, np.float32(1), np.float32(-1))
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
    return TrainedScorer(MeanScorer(np.array(view, np.float32), centre, weights, target), np.concatenate(scores))


def _centred(means: Floats, centre: Floats) -> Floats:
    return np.subtract(means, centre, out=means, where=means.any(axis=1, keepdims=True))


def choose_negation(task: Task) -> float:
    """Return the factor for negated words. They are turned round unless the held-out rows clearly say otherwise."""
    negated, held = with_negation(task.sentences, _NEGATION), np.concatenate([*task.folds, np.zeros(0, np.intp)])
    if negated is task.sentences or len(held) < 2:
        return _NEGATION
    scores = [train(one, PLAIN).held_out_scores for one in (task, replace(task, sentences=negated))]
    plain, turned = (np.square(own - (2 * task.truth[held] - 1)).sum(axis=1) for own in scores)
    return 1 if (turned - plain).mean() > 2 * (turned - plain).std() / np.sqrt(len(held)) else _NEGATION


def check_view(view: Floats) -> None:
    """Refuse what is no view."""
    check_array("weights", view, np.floating, None)
    check_range("weights", len(view), 1, 2)


def weighted_means(sentences: Sentences, power: float, decay: float = 1) -> Floats:
    """Return each sentence's unit vector."""
    tokens, vectors = sentences.joined, sentences.vectors * sentences.idf[:, None] ** power
    if decay == 1:
        return unit(tokens.counts @ vectors)
    places = np.arange(len(tokens.ids)) - np.repeat(tokens.offsets[:-1], np.diff(tokens.offsets))
    weights = (decay ** places.clip(max=_MAX_DECAYS)).astype(np.float32)
    return unit(scipy.sparse.csr_array((weights, tokens.ids, tokens.offsets), (len(tokens), len(vectors))) @ vectors)
