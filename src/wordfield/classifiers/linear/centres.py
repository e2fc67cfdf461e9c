"""Kernel ridge regression on a taught sentence vector, through some centres (Nyström; Williams and Seeger 2001).

A linear layer on the vector cannot tell many labels apart from few rows each. Nearness to examples can.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Floats, Indices, Mask, slices
from wordfield.classifiers.head import log_probabilities
from wordfield.classifiers.linear.means import View, check_view, weighted_means
from wordfield.classifiers.scorer import Task, TrainedScorer
from wordfield.classifiers.sentences import SHORT_HASH_FLAG, Sentences
from wordfield.formats.shapes import check_array
from wordfield.vectors.storage import unit

_MAX_CENTRES, _ROWS_IN_CENTRE = 2048, 3
_INVERSE_WIDTH, _RIDGE, _LINEAR = 3, 0.15, 0.5
_TEACHER_INVERSE_WIDTH, _TEACHER_RIDGE, _INVERSE_TEMPERATURE = 2, 0.1, 8
_BATCH = 4096


class Lessons(NamedTuple):
    """A teacher's unit vectors of the labelled `rows` and of `others`, and the taught vectors of those others."""

    rows: Floats
    others: Floats
    taught: Floats

    def guessed(self, task: Task, rows: Indices) -> tuple[Floats, Floats]:
        """Label the others as the teacher would from some rows: it tells labels apart better than its student."""
        units, targets = self.rows[rows], _signs(task.truth[rows])
        squares = _nearness(units, units, _TEACHER_INVERSE_WIDTH) + np.float32(_TEACHER_RIDGE) * np.eye(len(units))
        weights = np.linalg.solve(squares, targets - targets.mean(axis=0)).astype(np.float32)
        blocks = (self.others[batch] for batch in slices(len(self.others), _BATCH))
        scores = np.concatenate([_nearness(block, units, _TEACHER_INVERSE_WIDTH) @ weights for block in blocks])
        logits = _INVERSE_TEMPERATURE * (scores + targets.mean(axis=0))
        return self.taught, 2 * np.exp(log_probabilities(logits, task.is_multi_label)) - 1


@dataclass(frozen=True, eq=False)
class CentreScorer:
    """For a sentence's unit vector x, scores = [exp(3 (centres @ x - 1)), x / 2] @ weights + bias."""

    view: Floats
    centres: Floats
    weights: Floats
    bias: Floats

    def scores(self, sentences: Sentences) -> Floats:
        """Score each label."""
        return self.of_units(weighted_means(sentences, *self.view.tolist()))

    def of_units(self, units: Floats) -> Floats:
        """Do so for sentences' unit vectors."""
        scores = np.empty((len(units), len(self.bias)), np.float32)
        for batch in slices(len(units), _BATCH):
            scores[batch] = _features(units[batch], self.centres[:]) @ self.weights + self.bias
        return scores

    def knows(self, sentences: Sentences) -> Mask:
        """Tell which words have a vector."""
        return np.asarray(sentences.vectors.any(axis=1))

    def check(self, labels: int, words: int, dim: int) -> None:
        """Refuse arrays that do not fit."""
        check_view(self.view)
        check_array("centres", self.centres, np.float32, None, dim)
        check_array("weights", self.weights, np.float32, len(self.centres) + dim, labels)
        check_array("weights", self.bias, np.float32, labels)


def train(
    task: Task, view: View, regularization: float, seed: int, names: Floats | None, lessons: Lessons | None
) -> TrainedScorer:
    """Choose centres and solve for their weights, once for each fold and once on all rows.

    The vector of a label's name, where it has one among the `names`, is one more row of that label.
    """
    sentences, random, scores = task.sentences, np.random.default_rng(seed), []
    units = weighted_means(sentences, *view)
    # Centres are saved, so they lack the words of single rows, which could be read back from them.
    is_shared = (sentences.rows >= 0) & (sentences.hashes < SHORT_HASH_FLAG)
    shared = weighted_means(replace(sentences, vectors=sentences.vectors * is_shared[:, None]), *view)
    for rows, held in task.splits():
        centres = _centres(shared[rows], task.truth[rows].argmax(axis=1), random)
        examples = [(units[rows], _signs(task.truth[rows])), *([lessons.guessed(task, rows)] if lessons else [])]
        if names is not None:
            examples.append((names[named := names.any(axis=1)], _signs(np.eye(len(names), dtype=bool)[named])))
        weights, bias = _solve(examples, centres, regularization * _RIDGE)
        scorer = CentreScorer(np.array(view, np.float32), centres, weights, bias)
        scores.append(scorer.of_units(units[held]))
    return TrainedScorer(scorer, np.concatenate(scores))


def _solve(examples: list[tuple[Floats, Floats]], centres: Floats, ridge: float) -> tuple[Floats, Floats]:
    """Return the weights and the bias, given groups of unit vectors with their targets."""
    bias, count = np.concatenate([targets for _, targets in examples]).mean(axis=0), len(centres)
    squares = ridge * np.eye(sum(centres.shape))
    squares[:count, :count] = ridge * _nearness(centres, centres) + 1e-3 * np.eye(count)
    products = np.zeros((len(squares), len(bias)))
    for units, targets in examples:
        for batch in slices(len(units), _BATCH):
            features = _features(units[batch], centres).astype(np.float64)
            squares += features.T @ features
            products += features.T @ (targets[batch] - bias)
    return np.linalg.solve(squares, products).astype(np.float32), bias


def _centres(units: Floats, labels: Indices, random: np.random.Generator) -> Floats:
    """Return means of a few like rows of one label. A label with fewer has none, which would give its rows away."""
    centres, distinct = [units[:0]], np.unique(units.round(4), return_index=True, axis=0)[1]
    distinct = random.permutation(distinct[units[distinct].any(axis=1)])
    chosen = distinct[:_MAX_CENTRES]
    for label in np.unique(labels[chosen]):
        if len(same := units[distinct[labels[distinct] == label][:_BATCH]]) >= _ROWS_IN_CENTRE:
            nearest = np.argsort(-(units[chosen[labels[chosen] == label]] @ same.T))[:, :_ROWS_IN_CENTRE]
            centres.append(same[nearest].sum(axis=1))
    return np.unique(unit(np.concatenate(centres)).round(5), axis=0)


def _signs(truth: Mask) -> Floats:
    return np.where(truth, np.float32(1), np.float32(-1))


def _features(units: Floats, centres: Floats) -> Floats:
    return np.hstack([_nearness(units, centres), _LINEAR * units])


def _nearness(units: Floats, centres: Floats, inverse_width: float = _INVERSE_WIDTH) -> Floats:
    return np.asarray(np.exp(inverse_width * (units @ centres.T - 1)))
