"""The last layer, from the scorers' scores to calibrated probabilities.

logits = sum over s of (scorer_weights[s] * scores[s] + scores[s] @ mixing[s]) + bias. It is fitted on held-out scores
(stacking, Wolpert 1992), so it learns how much weight to give each scorer, and which labels they confuse.
"""

from dataclasses import dataclass

import numpy as np

from wordfield.base.arrays import Floats, Mask
from wordfield.formats.shapes import check_array, check_range


@dataclass(frozen=True, eq=False)
class Head:
    """Scores come as scorer x sentence x label."""

    scorer_weights: Floats
    mixing: Floats  # scorer x label x label; empty if labels were too many or rows too few.
    bias: Floats
    smoothing: Floats  # The probability that is spread uniformly: some rows are mislabelled, however clear.

    def check(self, labels: int, scorers: int) -> None:
        """Refuse arrays that do not fit."""
        for array, length in ((self.scorer_weights, scorers), (self.bias, labels), (self.smoothing, 1)):
            check_array("last weights", array, np.floating, length)
        check_array("last weights", self.mixing, np.floating, len(self.mixing) and scorers, labels, labels)
        check_range("last weights", self.smoothing, 0, 1)

    def logits(self, scores: Floats) -> Floats:
        """Combine the scores."""
        if not len(self.mixing):
            return np.asarray(np.einsum("s,sij->ij", self.scorer_weights, scores) + self.bias)
        weights = self.mixing + self.scorer_weights[:, None, None] * np.eye(len(self.bias), dtype=np.float32)
        return np.asarray((scores @ weights).sum(axis=0) + self.bias)

    def probabilities(self, scores: Floats, is_multi_label: bool) -> Floats:
        """Return the probability of each label."""
        unsmoothed = np.exp(log_probabilities(self.logits(scores), is_multi_label))
        return np.asarray((1 - self.smoothing) * unsmoothed + self.smoothing / len(self.bias))


def log_probabilities(logits: Floats, is_multi_label: bool) -> Floats:
    """Return the log-softmax, or for several labels the log-sigmoid."""
    if is_multi_label:
        return -np.logaddexp(0, -logits)
    shifted = logits - logits.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))


def choose(probabilities: Floats, is_multi_label: bool, threshold: float) -> Mask:
    """Tell which labels each sentence gets."""
    if is_multi_label:
        return probabilities > threshold
    return np.asarray(np.arange(probabilities.shape[1]) == probabilities.argmax(axis=1)[:, None])
