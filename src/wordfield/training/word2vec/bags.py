"""For subwords: which n-grams get a vector, and the bag of input rows that represents each word."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wordfield.base.arrays import Doubles, Floats, Ids, Offsets
from wordfield.text.lexicon import gather_runs
from wordfield.training.settings import Plan
from wordfield.vectors.subwords import Subwords

_MIN_N, _MAX_N = 3, 6
_CJK_WIDTH = 3  # A CJK character carries about as much information as three letters.
_NGRAMS_PER_WORD, _ALWAYS_KEPT = 3, 100_000
_BATCH_WORDS = 1 << 14


@dataclass(frozen=True)
class Ngrams:
    """The chosen n-grams, with no vectors yet, and a word x n-gram matrix with a 1 where the word contains it."""

    subwords: Subwords
    membership: csr_array

    @classmethod
    def select(cls, words: list[str], counts: NDArray[np.int64], plan: Plan) -> "Ngrams":
        """Take the n-grams that occur. If they are too many, drop those that the fewest words contain."""
        shortest = plan.min_n or min(_MIN_N, plan.max_n or _MIN_N)
        width = 1 if plan.min_n or plan.max_n else _CJK_WIDTH
        empty = np.zeros((0, plan.dim), np.float32)
        subwords = Subwords(empty, shortest, plan.max_n or max(_MAX_N, shortest), cjk_width=width)
        hashes, sizes = [], []
        for start in range(0, len(words), _BATCH_WORDS):
            encoded = [word.encode() for word in words[start : start + _BATCH_WORDS]]
            batch_hashes, owners = subwords.distinct_hashes(encoded)
            hashes.append(batch_hashes)
            sizes.append(np.bincount(owners, minlength=len(encoded)))
        keys, columns, word_counts = np.unique(np.concatenate(hashes), return_inverse=True, return_counts=True)
        starts = np.concatenate([[0], np.cumsum(np.concatenate(sizes))])
        membership = csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(words), len(keys)))
        best = np.lexsort((-(counts @ membership), -word_counts))[: max(_NGRAMS_PER_WORD * len(words), _ALWAYS_KEPT)]
        kept = np.sort(best)
        return cls(replace(subwords, keys=keys[kept]), membership[:, kept])

    def averaged(self, matrix: Floats) -> Subwords:
        """Give each n-gram the mean vector of the words that contain it."""
        word_counts = self.membership.sum(axis=0)[:, None]
        return replace(self.subwords, matrix=(self.membership.T @ matrix / word_counts).astype(np.float16))


class BagLayout:
    """Input rows for words and n-grams together, most frequent first, so that those are the hot rows."""

    def __init__(self, ngrams: Ngrams, frequencies: Doubles) -> None:
        self._ngrams = ngrams
        membership, words = ngrams.membership, len(frequencies)
        order = np.argsort(-np.concatenate([frequencies, frequencies @ membership]), kind="stable")
        self._rows = np.argsort(order).astype(np.int32)
        self.size = len(order)
        self.starts = membership.indptr + np.arange(words + 1, dtype=np.int64)
        self.members = np.insert(self._rows[words + membership.indices], membership.indptr[:-1], self._rows[:words])

    def gather(self, words: Ids) -> tuple[Ids, Offsets]:
        """Return the input rows of these words' bags, and where each bag starts."""
        return gather_runs(self.members, self.starts, words, np.arange(len(words) + 1))

    def split(self, inputs: Floats) -> tuple[Floats, Subwords]:
        """Return each word's mean over its bag, and the n-grams' vectors."""
        words = len(self.starts) - 1
        table = inputs[self._rows[words:]]
        means = self._ngrams.membership @ table
        means += inputs[self._rows[:words]]
        means /= np.diff(self.starts)[:, None].astype(np.float32)
        return means, replace(self._ngrams.subwords, matrix=table)
