"""Kernel ridge regression on a taught sentence vector, through some centres (Nyström; Williams and Seeger 2001).

A linear layer on the vector cannot tell many labels apart from few rows each. Nearness to examples can.
"""

from dataclasses import dataclass, replace

import numpy as np

from wordfield.base.arrays import Floats, Indices, Mask, slices
from wordfield.classifiers.linear.means import weighted_means
from wordfield.classifiers.scorer import Task, TrainedScorer
from wordfield.classifiers.sentences import IDF_POWER, SHORT_HASH_FLAG, Sentences
from wordfield.formats.shapes import check_array
from wordfield.vectors.storage import unit

_MAX_CENTRES, _ROWS_IN_CENTRE = 2048, 3
_INVERSE_WIDTH, _RIDGE = 3, 0.15
_BATCH = 4096


@dataclass(frozen=True, eq=False)
class CentreScorer:
    """scores = exp(3 (cos(sentence, centres) - 1)) @ weights + bias."""

    centres: Floats
    weights: Floats
    bias: Floats

    def scores(self, sentences: Sentences) -> Floats:
        """Score each label."""
        return self.of_units(weighted_means(sentences, IDF_POWER))

    def of_units(self, units: Floats) -> Floats:
        """Do so for sentences' unit vectors."""
        scores = np.empty((len(units), len(self.bias)), np.float32)
        for batch in slices(len(units), _BATCH):
            scores[batch] = _nearness(units[batch], self.centres[:]) @ self.weights + self.bias
        return scores

    def knows(self, sentences: Sentences) -> Mask:
        """Tell which words have a vector."""
        return np.asarray(sentences.vectors.any(axis=1))

    def check(self, labels: int, words: int, dim: int) -> None:
        """Refuse arrays that do not fit."""
        check_array("centres", self.centres, np.float32, None, dim)
        check_array("weights", self.weights, np.float32, len(self.centres), labels)
        check_array("weights", self.bias, np.float32, labels)


def train(task: Task, regularization: float, seed: int) -> TrainedScorer:
    """Choose centres and solve for their weights, once for each fold and once on all rows."""
    sentences, random, scores = task.sentences, np.random.default_rng(seed), []
    units = weighted_means(sentences, IDF_POWER)
    # Centres are saved, so they lack the words of single rows, which could be read back from them.
    is_shared = (sentences.rows >= 0) & (sentences.hashes < SHORT_HASH_FLAG)
    shared = weighted_means(replace(sentences, idf=sentences.idf * is_shared), IDF_POWER)
    for rows, held in task.splits():
        centres = _centres(shared[rows], task.truth[rows].argmax(axis=1), random)
        scorer = _solve(units[rows], task.truth[rows], centres, regularization * _RIDGE)
        scores.append(scorer.of_units(units[held]))
    return TrainedScorer(scorer, np.concatenate(scores))


def _solve(units: Floats, truth: Mask, centres: Floats, ridge: float) -> CentreScorer:
    bias = 2 * truth.mean(axis=0, dtype=np.float32) - 1
    squares = ridge * _nearness(centres, centres).astype(np.float64) + 1e-3 * np.eye(len(centres))
    products = np.zeros((len(centres), len(bias)))
    for batch in slices(len(units), _BATCH):
        near = _nearness(units[batch], centres).astype(np.float64)
        squares += near.T @ near
        products += near.T @ (np.where(truth[batch], 1, -1) - bias)
    return CentreScorer(centres, np.linalg.solve(squares, products).astype(np.float32), bias)


def _centres(units: Floats, labels: Indices, random: np.random.Generator) -> Floats:
    """Return means of a few like rows of one label."""
    centres = []
    chosen = random.permutation(len(units))[:_MAX_CENTRES]
    for label in np.unique(labels[chosen]):
        same = units[random.permutation(np.flatnonzero(labels == label))[:_BATCH]]
        nearest = np.argsort(-(units[chosen[labels[chosen] == label]] @ same.T))[:, :_ROWS_IN_CENTRE]
        centres.append(same[nearest].sum(axis=1))
    return np.unique(unit(np.concatenate(centres)).round(5), axis=0)


def _nearness(units: Floats, centres: Floats) -> Floats:
    return np.asarray(np.exp(_INVERSE_WIDTH * (units @ centres.T - 1)))
