"""`Predictor`: the output layer of a trained model, which scores a word's context."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats
from wordfield.formats.shapes import check_array, check_range


@dataclass(frozen=True, eq=False)
class Predictor:
    """For an input x, P(word) is softmax(outputs @ x + bias), or with a Huffman tree the product along its path."""

    outputs: Floats  # A row for each trained word, or for each inner node of the tree.
    bias: Floats | None = None
    parents: NDArray[np.int32] | None = None  # For the words, then the nodes: 2 * parent + branch; -1 for the root.
    shift: Floats | None = None  # What was subtracted from the inputs to make the word vectors.
    unwhitening: Floats | None = None  # The inverse of what they were then multiplied by.
    output_share: float = 0  # How much of the outputs was added to them first.
    is_odds: bool = False  # A word is never its own negative sample, so the scores are ln(P / (1 - P)).

    def check(self, words: int, dim: int) -> None:
        """Refuse what would not go with a matrix of this shape."""
        check_array("output vectors", self.outputs, np.floating, None, dim)
        size = len(self.outputs)
        check_range("output vectors", size, self.parents is None, np.inf)
        check_range("output shares", self.output_share, 0, np.inf)
        for array, shape in ((self.bias, [size]), (self.shift, [dim]), (self.unwhitening, [dim, dim])):
            if array is not None:
                check_array("output vectors", array, np.floating, *shape)
        if self.parents is not None:
            check_array("tree's nodes", self.parents, np.signedinteger, 2 * size + 1)
            check_range("tree's nodes", self.parents, -1, 2 * size - 1)

    def probabilities(self, vector: Floats, row: int | None) -> NDArray[np.float64]:
        """Return each trained word's probability of standing near the word with this vector and row."""
        x = vector if self.unwhitening is None else vector @ self.unwhitening
        x = x if self.shift is None else x + self.shift
        if self.output_share and row is not None and row < len(self.outputs):
            x = x - self.output_share * self.outputs[row]
        scores: NDArray[Any] = (self.outputs @ x).astype(np.float64)
        if self.parents is not None:
            branches = np.append(-np.logaddexp(0, np.stack([-scores, scores], axis=1).ravel()), 0)
            scores = branches[tree_paths(self.parents)].sum(axis=1)
        elif self.bias is not None:
            scores += self.bias
        if self.is_odds:
            scores = -np.logaddexp(0, -scores)
        probabilities = np.exp(scores - scores.max())
        return np.asarray(probabilities / probabilities.sum())


def tree_paths(parents: NDArray[np.int32]) -> NDArray[np.int32]:
    """Return each word's path to the root, as 2 * node + branch, closed and padded with -1."""
    words = (len(parents) + 1) // 2
    steps = [parents[:words]]
    while steps[-1].max() >= 0 and len(steps) <= 200:  # No tree of 64-bit counts is half as deep.
        steps.append(np.where(steps[-1] < 0, -1, parents[words + steps[-1] // 2]))
    return np.stack(steps, axis=1)
