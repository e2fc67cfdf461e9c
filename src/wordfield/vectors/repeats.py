"""`Repeats`: how a model's vectors vary between resamples of its text, and the intervals that follow."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Doubles, Floats
from wordfield.formats.shapes import check_array, check_range, check_types

Statistic = Callable[[Doubles], Doubles]  # From vectors, (..., words, dim), to values, (..., values).

_STEP = 0.2  # Of a deviation, for the derivatives.


@dataclass(frozen=True, eq=False)
class Repeats:
    """In repeat r, word w has the model's vector plus `deviations[w, r]`."""

    deviations: NDArray[np.float16]
    scales: Floats  # Times a word's deviations, they leave out the noise of training, which the mean averages away.
    units: int  # The rows or groups that were resampled.

    def __len__(self) -> int:
        return int(self.deviations.shape[1])

    def check(self, words: int, dim: int) -> None:
        """Refuse what would not go with a matrix of this shape, which may be the first rows of more."""
        check_array("repeats", self.deviations, np.float16, None, None, dim)
        check_array("repeats", self.scales, np.float32, len(self.deviations))
        check_types("repeats", [self.units], int)
        check_range("repeats", np.array([len(self), self.units, len(self.deviations) - words + 2]), 2, np.inf)
        check_range("repeats", self.scales, 0, 1)

    def margins(self, statistic: Statistic, vectors: Floats, deviations: Floats, confidence: float) -> Doubles:
        """Return half the width of each value's interval, given some vectors and their scaled deviations.

        A repeat's own statistic would not do: its noise draws every cosine towards 0. So the statistic is expanded
        around the mean. The bootstrap counts the variance of the quadratic term twice, once in the linear term.
        """
        from scipy.special import stdtrit

        steps = _STEP * deviations.reshape(len(vectors), len(self), -1).swapaxes(0, 1).astype(np.float64)
        ahead, behind = statistic(vectors + steps), statistic(vectors - steps)
        linear = np.var((ahead - behind) / (2 * _STEP), axis=0, ddof=1)
        quadratic = np.var((ahead + behind) / (2 * _STEP**2), axis=0, ddof=1)
        # Both the repeats and the units are few enough to leave the variance itself in doubt.
        degrees = 1 / (1 / (len(self) - 1) + 1 / (self.units - 1))
        multiple = stdtrit(degrees, (1 + confidence) / 2) * math.sqrt(self.units / (self.units - 1))
        return np.asarray(multiple * np.sqrt(np.maximum(linear - quadratic, linear / 2)))
