"""The output layer: from a network's features f to probabilities, by the softmax of y = b + C f.

A large vocabulary is split by frequency into a head and bands of rare tokens, as in the adaptive softmax (Grave et al.
2017):

    P(rare token) = P(its band) P(token | band)

Each band competes in the head's softmax through a row of its own. So the exact probability of a token needs the logits
of the head and of one band, where a single softmax needs them all.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Ids, Indices, slices
from wordfield.language_model.settings import Plan

# Saved models depend on these two.
MAX_SINGLE_SOFTMAX = 16_384
HEAD_TOKENS = 1024  # Each band doubles the tokens so far. By Zipf's law, all are then about equally likely.

_BLOCK_FEATURES, _BLOCK_TOKENS = 512, 1024  # A block of logits of this size stays in the cache.


@dataclass(frozen=True)
class Bands:
    """The head is band 0, and ends at `ends[0]`. The rows of bands 1 onward follow those of the tokens."""

    ends: tuple[int, ...]

    @classmethod
    def of(cls, tokens: int, plan: Plan) -> "Bands":
        """Split a vocabulary that is sorted by frequency. The plain network has the paper's single softmax."""
        if plan.network == "plain" or tokens <= MAX_SINGLE_SOFTMAX:
            return cls((tokens,))
        return cls((*(HEAD_TOKENS << k for k in range((tokens // HEAD_TOKENS).bit_length() - 1)), tokens))

    @property
    def tokens(self) -> int:
        """The number V."""
        return self.ends[-1]

    @property
    def rows(self) -> int:
        """The length of C and of b."""
        return self.tokens + len(self.ends) - 1

    @property
    def rare(self) -> list[tuple[int, slice]]:
        """For each band after the head, its own row and those of its tokens."""
        return [(row, slice(*span)) for row, span in enumerate(pairwise(self.ends), self.tokens)]

    def band_of(self, rows: Ids | Indices) -> Indices:
        """Return the softmax that each row competes in."""
        return np.searchsorted(self.ends, rows, side="right") % len(self.ends)

    def choices(self, targets: Ids) -> tuple[Indices, Indices]:
        """Return the rows that must win for these tokens, and the index of each one's token."""
        bands = self.band_of(targets)
        rare = np.flatnonzero(bands)
        return np.append(targets, self.tokens + bands[rare] - 1), np.append(np.arange(len(targets)), rare)

    def with_totals(self, counts: NDArray[np.int64]) -> NDArray[np.int64]:
        """Extend the tokens' counts to the bands' rows."""
        return np.append(counts, np.add.reduceat(counts, [0, *self.ends[:-1]])[1:])


@dataclass(frozen=True, eq=False)
class Softmax:
    """The output layer of either network."""

    C: Floats
    b: Floats
    bands: Bands

    def logits(self, features: Floats) -> Floats:
        """Return ln P (batch, V) of every token, plus some constant for each row of features (batch, m)."""
        logits = features @ self.C.T
        logits += self.b
        for row, tokens in self.bands.rare:
            logits[:, tokens] += (logits[:, row] - log_sum_exp(logits[:, tokens].copy()))[:, None]
        return logits[:, : self.bands.tokens]

    def log_likelihood(self, features: Floats, targets: Ids) -> float:
        """Return the sum of ln P(target), each after its row of features."""
        rows, owners = self.bands.choices(targets)
        total = np.einsum("ij,ij->i", features[owners], self.C[rows]).sum(dtype=float) + self.b[rows].sum(dtype=float)
        head = np.r_[: self.bands.ends[0], self.bands.tokens : self.bands.rows] if self.bands.rare else slice(None)
        bands = self.bands.band_of(targets)
        total -= self._log_normalizers(features, head)
        for band, (_, tokens) in enumerate(self.bands.rare, 1):
            total -= self._log_normalizers(features[bands == band], tokens)
        return float(total)

    def _log_normalizers(self, features: Floats, rows: Indices | slice) -> float:
        """Return the sum, over the features, of ln sum_j exp(y_j) for the j among `rows`."""
        count = max(len(self.b[rows]) // _BLOCK_TOKENS, 1)
        blocks = list(zip(np.array_split(self.C[rows], count), np.array_split(self.b[rows], count), strict=True))
        total = 0.0
        for part in slices(len(features), _BLOCK_FEATURES):
            sums = [log_sum_exp(np.add(y := features[part] @ C.T, b, out=y)) for C, b in blocks]
            total += log_sum_exp(np.stack(sums, axis=1)).sum(dtype=float)
        return total


def log_sum_exp(logits: Floats) -> Floats:
    """Of each row. The logits are overwritten."""
    top = logits.max(axis=1)
    logits -= top[:, None]
    return np.asarray(np.log(np.exp(logits, out=logits) @ np.ones(logits.shape[1], np.float32)) + top)
