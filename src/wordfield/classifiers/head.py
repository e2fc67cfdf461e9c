"""The last layer, from the scorers' scores to calibrated probabilities.

logits = sum of trust[s] * scores[s], plus all scores @ mixing, plus bias. It is fitted on scores for rows that the
scorers had not seen (stacking, Wolpert 1992), so it learns how far to trust each, and which labels they confuse.
"""

from dataclasses import dataclass

import numpy as np

from wordfield.base.arrays import Floats, Mask
from wordfield.formats.shapes import check_array, check_range


@dataclass(frozen=True, eq=False)
class Head:
    """Scores come as scorer x sentence x label."""

    trust: Floats
    mixing: Floats  # scorer x label x label; with no scorers where labels were too many or rows too few.
    bias: Floats
    doubt: Floats  # The share of probability that is spread evenly: some rows are mislabelled, however clear.

    def check(self, labels: int, scorers: int) -> None:
        """Refuse arrays that do not fit."""
        for array, length in ((self.trust, scorers), (self.bias, labels), (self.doubt, 1)):
            check_array("last weights", array, np.floating, length)
        check_array("last weights", self.mixing, np.floating, len(self.mixing) and scorers, labels, labels)
        check_range("last weights", self.doubt, 0, 1)

    def logits(self, scores: Floats) -> Floats:
        """Join the scores."""
        if not len(self.mixing):
            return np.asarray(np.einsum("s,sij->ij", self.trust, scores) + self.bias)
        weights = self.mixing + self.trust[:, None, None] * np.eye(len(self.bias), dtype=np.float32)
        return np.asarray((scores @ weights).sum(axis=0) + self.bias)

    def probabilities(self, scores: Floats, is_multi_label: bool) -> Floats:
        """Return the probability of each label."""
        sure = np.exp(log_probabilities(self.logits(scores), is_multi_label))
        return np.asarray((1 - self.doubt) * sure + self.doubt / len(self.bias))


def log_probabilities(logits: Floats, is_multi_label: bool) -> Floats:
    """Apply the softmax, or for several labels the logistic function, and return logarithms."""
    if is_multi_label:
        return -np.logaddexp(0, -logits)
    shifted = logits - logits.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))


def choose(probabilities: Floats, is_multi_label: bool, threshold: float) -> Mask:
    """Tell which labels each sentence gets."""
    if is_multi_label:
        return probabilities > threshold
    return np.asarray(np.arange(probabilities.shape[1]) == probabilities.argmax(axis=1)[:, None])
