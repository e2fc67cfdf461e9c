"""How each document uses a word: the mean vector of the words around it."""

from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Floats, Indices, Offsets
from wordfield.compute.row_sums import RowSums
from wordfield.training.vocabulary import DROPPED, Text

_MAX_USES = 100_000  # Of one word. An even sample of more says as much.


class Uses(NamedTuple):
    """The documents that have a word, how often, and its mean context in each."""

    documents: Indices
    counts: Offsets
    means: Floats
    weights: Floats  # A document's uses resemble each other, so n of them count as the root of n.


class Contexts:
    """An index of where each word stands. Windows are word2vec's: near words and rare ones count for more."""

    def __init__(self, text: Text, documents: Indices, window: int, keep_probabilities: Floats) -> None:
        """Take each line's document, or -1 to leave the line out."""
        rows, words = text.rows[text.ids], len(keep_probabilities)
        lines = np.repeat(np.arange(len(documents), dtype=np.int32), np.diff(text.offsets))
        is_kept = (rows != DROPPED) & (documents >= 0)[lines]
        self._rows, self._lines, self._documents = rows[is_kept], lines[is_kept], documents
        self._places = np.argsort(self._rows, kind="stable")
        self._starts = np.append(0, np.cumsum(np.bincount(self._rows, minlength=words)))
        self._offsets = np.r_[-window:0, 1 : window + 1]
        self._nearness = (1 - (np.abs(self._offsets) - 1) / window).astype(np.float32)
        self._keep_probabilities = keep_probabilities

    def uses(self, word: int, table: RowSums, dim: int) -> Uses:
        """Average a table's rows around the word with this row. The word is no part of its own context."""
        places = self._places[self._starts[word] : self._starts[word + 1]]
        documents = self._documents[self._lines[places]]
        counts = np.bincount(documents)
        order = np.argsort(documents, kind="stable")[:: len(places) // _MAX_USES + 1]
        places, documents = places[order, None], documents[order]
        around = np.take(self._rows, places + self._offsets, mode="wrap")
        is_on_line = np.take(self._lines, places + self._offsets, mode="wrap") == self._lines[places]
        weights = (is_on_line & (around != word)) * self._nearness * self._keep_probabilities[around]
        firsts = np.flatnonzero(np.diff(documents, prepend=-1))
        totals = np.bincount(documents, weights.sum(axis=1))[documents[firsts]]
        means = np.empty((len(firsts), dim), np.float32)
        table.fill(means, (around.ravel(), np.append(firsts, len(places)) * around.shape[1]), totals, weights.ravel())
        found = documents[firsts][totals > 0]
        return Uses(found, counts[found], means[totals > 0], np.sqrt(totals[totals > 0], dtype=np.float32))
