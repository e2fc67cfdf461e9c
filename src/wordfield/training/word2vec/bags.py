"""For subwords: which n-grams get a vector, and the bag of input rows that stands for each word."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wordfield.base.arrays import Floats
from wordfield.training.settings import Plan
from wordfield.vectors.subwords import Subwords

_SHORTEST, _LONGEST = 3, 6
_CJK_WIDTH = 3  # Such a character says about as much as three letters.
_NGRAMS_A_WORD, _ALWAYS_KEPT = 3, 100_000
_BATCH_WORDS = 1 << 14


@dataclass(frozen=True)
class Ngrams:
    """The chosen n-grams, with no vectors yet, and a matrix with a 1 where a word holds one."""

    subwords: Subwords
    membership: csr_array

    @classmethod
    def select(cls, words: list[str], counts: NDArray[np.int64], plan: Plan) -> "Ngrams":
        """Take the n-grams that occur. Where they are too many, drop those that link the fewest words."""
        shortest = plan.min_n or min(_SHORTEST, plan.max_n or _SHORTEST)
        width = 1 if plan.min_n or plan.max_n else _CJK_WIDTH
        empty = np.zeros((0, plan.dim), np.float32)
        subwords = Subwords(empty, shortest, plan.max_n or max(_LONGEST, shortest), cjk_width=width)
        hashes, sizes = [], []
        for start in range(0, len(words), _BATCH_WORDS):
            spellings = [word.encode() for word in words[start : start + _BATCH_WORDS]]
            some, owners = subwords.distinct_hashes(spellings)
            hashes.append(some)
            sizes.append(np.bincount(owners, minlength=len(spellings)))
        keys, columns, holders = np.unique(np.concatenate(hashes), return_inverse=True, return_counts=True)
        starts = np.concatenate([[0], np.cumsum(np.concatenate(sizes))])
        membership = csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(words), len(keys)))
        best = np.lexsort((-(counts @ membership), -holders))[: max(_NGRAMS_A_WORD * len(words), _ALWAYS_KEPT)]
        kept = np.sort(best)
        return cls(replace(subwords, keys=keys[kept]), membership[:, kept])

    def with_vectors(self, matrix: Floats) -> Subwords:
        """Give the n-grams their vectors."""
        return replace(self.subwords, matrix=matrix)

    def averaged(self, matrix: Floats) -> Subwords:
        """Give each n-gram the mean vector of the words that hold it."""
        holders = self.membership.sum(axis=0)[:, None]
        return self.with_vectors((self.membership.T @ matrix / holders).astype(np.float16))


class BagLayout:
    """Input rows for words and n-grams together, the busiest first, so that they are the threads' own."""

    def __init__(self, ngrams: Ngrams, uses: NDArray[np.float64]) -> None:
        self._ngrams = ngrams
        membership, words = ngrams.membership, len(uses)
        order = np.argsort(-np.concatenate([uses, uses @ membership]), kind="stable")
        self._rows = np.argsort(order).astype(np.int32)
        self.size = len(order)
        self.starts = membership.indptr + np.arange(words + 1, dtype=np.int64)
        self.members = np.insert(self._rows[words + membership.indices], membership.indptr[:-1], self._rows[:words])

    def own_members(self, hot: int, offset: int) -> NDArray[np.int32]:
        """Return the rows of all bags, with a thread's own copies for the hot ones."""
        return np.where(self.members < hot, self.members + offset, self.members) if hot else self.members

    def split(self, inputs: Floats, dim: int) -> tuple[Floats, Subwords]:
        """Return each word's mean over its bag, and the n-grams' vectors."""
        words = len(self.starts) - 1
        table = inputs[self._rows[words:], :dim]
        means = self._ngrams.membership @ table
        means += inputs[self._rows[:words], :dim]
        means /= np.diff(self.starts)[:, None].astype(np.float32)
        return means, self._ngrams.with_vectors(table)
