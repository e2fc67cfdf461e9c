"""A permutation test of whether a word's contexts differ between periods, for many words at once.

Document d has the word's mean context x_d, with the weight w_d. With r_d = w_d (x_d - mean of x),

    F = sum over periods of |sum r_d|^2 / sum |r_d|^2,  over the share of variance that lies within the periods.

By chance each period's term is near 1, however often it has the word, so a word that only grew commoner does not pass.
The vectors were trained without the periods. So if those do not matter, F is as likely under any shuffle of them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Doubles, Floats, Indices
from wordfield.compute.jit import kernel
from wordfield.compute.simd import LANES, add_to, aligned_rows, broadcast, load, store
from wordfield.studies.uses import Uses

_BAND = 0.95
_MIN_WITHIN = 0.02  # Copies of one text would leave no variance.
_NORMAL_TAIL = 2.6  # The mean of a normal distribution's highest hundredth, in deviations.
_MIN_TAIL = 5
_TINY = 1e-20
_TIE = 1e-3  # Shuffles that give the same periods differ by rounding.


class Tested(NamedTuple):
    """One word's test."""

    observed: float  # F, on a scale that suits every word.
    shuffled: Floats  # The same for each shuffle, of which the first is the text as it is.
    drift: float  # The share of the whole text's drift that the word follows.
    band: float  # By chance, a squared distance stays below this multiple of its mean 95% of the time.


class Shuffles:
    """The same shuffles serve every word, which keeps the dependence between words."""

    def __init__(self, periods: Indices, count: int, random: np.random.Generator) -> None:
        """Take each document's period."""
        self._labels = np.array([periods, *(random.permutation(periods) for _ in range(count))], np.uint8)
        self._periods = periods.max() + 1

    def test(self, uses: Uses, drift: Floats) -> Tested:
        """Test a word, given how the average word's context drifts: a row a period."""
        weights, dim = uses.weights, uses.means.shape[1]
        rows, sums = aligned_rows(len(weights), dim + 2), aligned_rows(self._periods, dim + 2)
        residuals = rows[:, 2 : dim + 2] = (uses.means - weights @ uses.means / weights.sum()) * weights[:, None]
        rows[:, 0], rows[:, 1] = (squares := np.vecdot(residuals, residuals)), weights
        tallies = np.empty((3, len(self._labels), self._periods), np.float32)
        _sum_by_period(self._labels, uses.documents, rows, sums, tallies)
        lengths, (spreads, totals) = tallies[0], np.maximum(tallies[1:], _TINY)
        variance = max((squares / weights).sum(), _TINY)

        def statistic(lengths: Floats, shuffles: slice) -> Floats:
            within = 1 - (lengths / totals[shuffles]).sum(axis=1) / variance
            # The cube root makes a chi-square nearly normal (Wilson and Hilferty 1931).
            return np.asarray(np.cbrt((lengths / spreads[shuffles]).sum(axis=1) / np.maximum(within, _MIN_WITHIN)))

        shuffled, sums = statistic(lengths, slice(None)), sums[:, 2 : dim + 2]
        # To move with the whole text is no change of the word's own. Taking that out only ever lowers F.
        general = (drift - totals[0] @ drift / weights.sum()) * totals[0, :, None] * (totals[0, :, None] > _TINY)
        along, size = ((np.vecdot(general, other) / spreads[0]).sum() for other in (sums, general))
        share = float(np.clip(along / max(size, _TINY), 0, 1))
        own = (sums - share * general)[None]
        observed = min(statistic(np.vecdot(own, own), slice(1))[0], shuffled[0])
        mean, deviation = shuffled.mean(), max(shuffled.std(), _TIE)
        # A word with a long tail would raise the bar for all. The largest value is spared, since it may be a change.
        tail = np.sort(shuffled)[-max(len(shuffled) // 100, _MIN_TAIL) - 1 : -1].mean()
        deviation = max(deviation, (tail - mean) / _NORMAL_TAIL)
        terms = (lengths / spreads)[1:]
        terms = np.sort((terms / np.maximum(terms.mean(axis=0), _TINY)).ravel())
        band = float(terms[int(_BAND * len(terms))])
        return Tested((observed - mean) / deviation - _TIE, (shuffled - mean) / deviation, share, band)


def p_values(tests: list[Tested]) -> tuple[Doubles, Doubles]:
    """Return each word's own p, and its p among all the words, by Westfall and Young's step-down maximum (1993).

    If only words with the second at or below alpha are listed, the list holds a false one with a chance of alpha.
    """
    order = np.argsort([test.observed for test in tests], kind="stable")
    alone, among_all = np.empty((2, len(tests)))
    highest = tests[order[0]].shuffled
    for i in order.tolist():
        highest = np.maximum(highest, tests[i].shuffled)
        alone[i], among_all[i] = ((null >= tests[i].observed).mean() for null in (tests[i].shuffled, highest))
    among_all[order[::-1]] = np.maximum.accumulate(among_all[order[::-1]])
    return alone, among_all


@kernel
def _sum_by_period(labels: NDArray[np.uint8], documents: Indices, rows: Floats, sums: Floats, tallies: Floats) -> None:
    """For each shuffle and period, sum the rows. Keep the first two columns, and the squared length of the rest.

    The first shuffle comes last, so that its `sums` remain.
    """
    for shuffle in range(len(labels) - 1, -1, -1):
        for period in range(len(sums)):
            for column in range(0, rows.shape[1], LANES):
                store(sums, period, column, broadcast(0.0))
        for i in range(len(rows)):
            period = labels[shuffle, np.uint64(documents[i])]
            for column in range(0, rows.shape[1], LANES):
                add_to(sums, period, column, load(rows, i, column))
        for period in range(len(sums)):
            length = np.float32(0)
            for column in range(2, rows.shape[1]):
                length += sums[period, column] * sums[period, column]
            tallies[0, shuffle, period] = length
            tallies[1, shuffle, period], tallies[2, shuffle, period] = sums[period, 0], sums[period, 1]
