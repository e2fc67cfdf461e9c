"""Chinese characters have meanings of their own, so a word can learn from the others that share them.

    v(w) += weight * k / (k + count(w)) * |v(w)| * mean over the characters c of w of m(c, w)

m(c, w) is the sum of the directions of the other words that have c, over n(c) + 2 for the n(c) words that have it.
"""

import numpy as np

from wordfield.base.arrays import Floats, Offsets, slices
from wordfield.base.han import HAN
from wordfield.compute.row_sums import RowSums
from wordfield.text.patterns import find_all
from wordfield.vectors.storage import unit

_HALF_WEIGHT_COUNT = 300  # k. A commoner word has learnt enough from its own contexts.
_PRIOR_WORDS = 2  # A character of few words says little.
_BATCH_ROWS = 1 << 14


def share_characters(matrix: Floats, words: list[str], counts: Offsets, weight: float) -> None:
    """Move each Chinese word's vector in place, and keep its length."""
    held = [sorted(set(find_all(HAN, word))) for word in words]
    sizes = np.fromiter(map(len, held), np.int64, len(held))
    if not (codes := [ord(character) for own in held for character in own]):
        return
    characters = np.unique(codes, return_inverse=True)[1].astype(np.int32)
    rows = np.repeat(np.arange(len(words), dtype=np.int32), sizes)
    offsets, holders = np.append(0, np.cumsum(sizes)), np.bincount(characters)

    directions = unit(matrix)
    directions -= directions.mean(axis=0)
    means = np.empty((len(holders), matrix.shape[1]), np.float32)
    bags = rows[np.argsort(characters, kind="stable")], np.append(0, np.cumsum(holders))
    RowSums(directions).fill(means, bags, holders + _PRIOR_WORDS)

    own_shares = np.bincount(rows, 1 / (holders[characters] + _PRIOR_WORDS), len(words))
    weights = weight * _HALF_WEIGHT_COUNT / (_HALF_WEIGHT_COUNT + counts) / np.maximum(sizes, 1)
    sums = RowSums(means)
    for batch in slices(len(matrix), _BATCH_ROWS):
        others, bounds = np.empty_like(matrix[batch]), offsets[batch.start : batch.stop + 1]
        sums.fill(others, (characters, bounds), np.ones(len(others)))
        others -= own_shares[batch, None] * directions[batch]
        moved = unit(matrix[batch]) + (weights[batch, None] * others).astype(np.float32)
        lengths = np.linalg.norm(matrix[batch], axis=1, keepdims=True)
        np.copyto(matrix[batch], lengths * unit(moved), where=sizes[batch, None] > 0)
