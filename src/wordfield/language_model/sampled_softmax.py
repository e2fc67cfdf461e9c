"""The softmax over a sample of the vocabulary, so that a step's cost does not grow with it (Bengio and Senécal 2008).

Token j is in a step's sample with probability pi_j, so for a target t

    sum_j exp(y_j)   is estimated by   exp(y_t) + sum of exp(y_j) / pi_j over the sampled j other than t

Frequent tokens have pi = 1. So have all the tokens of a small vocabulary, and then the loss is exact.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from wordfield.base.arrays import Floats, Indices, Mask
from wordfield.language_model.softmax import Bands

SAMPLED_TOKENS = 1023
_COUNT_POWER = 0.75
_OUT_OF_REACH = 1e4


class Candidates:
    """Draws samples of one size, with no token twice."""

    def __init__(self, counts: NDArray[np.int64], random: np.random.Generator) -> None:
        self._random, self._size = random, min(SAMPLED_TOKENS, len(counts))
        weights = (counts + 1.0) ** _COUNT_POWER
        # pi = min(scale * weight, 1) must sum to the size. Each k of heaviest tokens with pi = 1 gives one scale.
        rest = np.cumsum(np.sort(weights))[::-1][: self._size]
        self.probabilities = np.minimum(weights * ((self._size - np.arange(self._size)) / rest).max(), 1)
        self._bounds = np.cumsum(self.probabilities)[:-1]

    def draw(self) -> tuple[NDArray[np.intp], Floats]:
        """Return a sorted sample and each token's -ln pi, by systematic sampling."""
        points = self._random.uniform(1e-6, 1 - 1e-6) + np.arange(self._size)
        sample = np.searchsorted(self._bounds, points)
        return sample, -np.log(self.probabilities[sample], dtype=np.float32)


def target_columns(sample: NDArray[np.intp], targets: Indices) -> NDArray[np.intp]:
    """Return each target's index in the sample, or the index after its end."""
    positions = np.searchsorted(sample, targets)
    return np.where(np.append(sample, -1)[positions] == targets, positions, len(sample))


def rivals(bands: Bands, sample: Indices, targets: Indices) -> Mask:
    """Return, for each target, the sampled rows that are in its softmax."""
    return np.asarray(bands.band_of(targets).astype(np.int8)[:, None] == bands.band_of(sample).astype(np.int8))


def sampled_loss(
    features: Tensor, target_logits: Tensor, rows: Tensor, biases: Tensor, columns: Tensor, rivals: Tensor | None = None
) -> Tensor:
    """Return the sum of -ln P(target), given the sample's rows of C and its b - ln pi."""
    rows, biases = functional.pad(rows, (0, 0, 0, 1)), functional.pad(biases, (0, 1), value=-torch.inf)
    logits = functional.linear(features, rows, biases)
    if rivals is not None:
        logits += functional.pad(rivals, (0, 1)).to(logits).sub_(1).mul_(_OUT_OF_REACH)
    logits.scatter_(1, columns[:, None], target_logits[:, None].to(logits))
    return -logits.log_softmax(dim=1).gather(1, columns[:, None]).float().sum()
