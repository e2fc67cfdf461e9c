"""The Huffman tree of hierarchical softmax: the commoner a word, the shorter its path."""

import numpy as np
from numpy.typing import NDArray

from wordfield.compute.jit import kernel


def huffman_parents(counts: NDArray[np.int64]) -> NDArray[np.int32]:
    """Build `Predictor.parents` from falling counts. Node 0 is the root, and busier nodes come first."""
    parents = np.full(2 * len(counts) - 1, -1, np.int32)
    _merge(np.concatenate([counts, np.zeros(len(counts) - 1, np.int64)]), parents)
    return parents


@kernel
def _merge(weights: NDArray[np.int64], parents: NDArray[np.int32]) -> None:
    """Join the two lightest, again and again. Words and finished nodes each wait in order, so no heap is needed."""
    words = (len(weights) + 1) // 2
    word, waiting = words - 1, words - 2
    for node in range(words - 2, -1, -1):
        for turn in range(2):
            if word >= 0 and (waiting == node or weights[word] <= weights[words + waiting]):
                child = word
                word -= 1
            else:
                child = words + waiting
                waiting -= 1
            parents[child] = 2 * node + turn
            weights[words + node] += weights[child]
