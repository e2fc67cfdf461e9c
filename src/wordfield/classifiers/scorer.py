"""What the three kinds of scorer have in common."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from wordfield.base.arrays import Floats, Indices, Mask
from wordfield.classifiers.sentences import Sentences


class Scorer(Protocol):
    """A dataclass of arrays, which are saved under their names."""

    def scores(self, sentences: Sentences) -> Floats:
        """Return a score for each sentence and label: near 1 where it applies, and near -1 where it does not."""

    def knows(self, sentences: Sentences) -> Mask:
        """Tell which of the sentences' words the scorer knows."""

    def check(self, labels: int, words: int, dim: int) -> None:
        """Refuse arrays that do not fit these numbers of labels, vocabulary rows and dimensions (0 for no vectors)."""


@dataclass(frozen=True)
class Task:
    """Sentences, their labels, and the folds to hold out in turn."""

    sentences: Sentences
    truth: Mask
    folds: list[Indices]

    @property
    def is_multi_label(self) -> bool:
        """Whether any row has several labels, or none."""
        return bool((self.truth.sum(axis=1) != 1).any())

    def splits(self) -> list[tuple[Indices, Indices]]:
        """Return the rows to train on and the rows to score: for each fold, and last with none held out."""
        rows = np.arange(len(self.truth))
        return [(np.delete(rows, held), held) for held in (*self.folds, rows[:0])]


@dataclass(frozen=True)
class TrainedScorer:
    """A scorer trained on every row, the out-of-fold scores of the folds' rows, and its loss in each epoch."""

    scorer: Scorer
    held_out_scores: Floats
    losses: list[float] = field(default_factory=list)
    min_weight: float = 0.2  # The smallest weight that the head may give to these scores.
