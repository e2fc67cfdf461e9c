"""Which rows to hold out."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wordfield.base.arrays import Indices, Mask
from wordfield.classifiers.sentences import Tokens

_FOLDS = 5


def choose_folds(tokens: Tokens, truth: Mask, wanted_rows: int, seed: int) -> list[Indices]:
    """Return fifths of the rows, as many as give about the rows wanted. Each fifth has its share of every label.

    Copies of a sentence stay together, or the held-out score would reward learning by heart.
    A label's only sentence is never held out: nothing could have taught it.
    """
    _, firsts, groups = np.unique(_keys(tokens.counts, seed), return_index=True, return_inverse=True)
    kinds = np.column_stack([truth[firsts], ~truth[firsts].any(axis=1)])  # Having no label is one more.
    counts = kinds.sum(axis=0)
    by_rarity = np.argsort(counts, kind="stable")
    rarest = by_rarity[kinds[:, by_rarity].argmax(axis=1)]  # Of each sentence's labels.
    order = np.argsort(rarest, kind="stable")
    order = order[counts[rarest[order]] > 1]
    size = max(len(order) // (2 * wanted_rows), _FOLDS)  # A large table spares less than a fifth.
    fold_of = np.full(len(firsts), -1)
    fold_of[order] = np.arange(len(order)) % size
    folds = [np.flatnonzero(fold_of[groups] == fold) for fold in range(min(_FOLDS, len(order)))]
    enough = np.searchsorted(np.cumsum([len(fold) for fold in folds]), wanted_rows) + 1
    return folds[:enough]


def first_copies(tokens: Tokens, truth: Mask, rows: Indices) -> Indices:
    """Return the places in `rows` that do not repeat an earlier one's words and labels."""
    keys = _keys(tokens.counts[rows], 0) + _keys(csr_array(truth[rows]), 1)
    return np.unique(keys, return_index=True)[1]


def _keys(counts: csr_array, seed: int) -> NDArray[np.uint64]:
    """Give each row a random number that depends only on its counts."""
    numbers = np.random.default_rng(seed).integers(1 << 63, size=counts.shape[1], dtype=np.uint64)
    return np.asarray(counts.astype(np.uint64) @ numbers)
