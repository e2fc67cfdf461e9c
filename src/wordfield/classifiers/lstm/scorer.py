"""The scorer that reads word order: two LSTM layers, max pooling over time, and a linear layer."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Mask
from wordfield.base.errors import require
from wordfield.classifiers.sentences import Sentences
from wordfield.classifiers.settings import LSTM_LAYERS, LSTM_UNITS
from wordfield.formats.shapes import check_array, check_range

if TYPE_CHECKING:
    from wordfield.classifiers.lstm.network import Network


@dataclass(frozen=True, eq=False)
class LstmScorer:
    """A word's input is its pretrained vector times `scale`, plus its row of `table`."""

    scale: Floats
    table_rows: NDArray[np.int64]  # For each row of the vocabulary, and last for other words. Row 0 stays zero.
    table: Floats
    parameters: Floats  # The network's, concatenated.
    labels: NDArray[np.int64]  # How many there are.

    def scores(self, sentences: Sentences) -> Floats:
        """Score each label. It runs on the CPU, where the answer comes sooner than a GPU starts."""
        return self._network.scores(self.inputs(sentences), sentences.joined, np.arange(len(sentences)))

    def knows(self, sentences: Sentences) -> Mask:
        """Tell which words have an input."""
        return np.asarray(self.inputs(sentences).any(axis=1))

    def check(self, labels: int, words: int, dim: int) -> None:
        """Refuse arrays that do not fit."""
        check_array("inputs", self.scale, np.float32, 1)
        check_array("inputs", self.table, np.float32, None, dim or None)
        check_array("inputs", self.table_rows, np.int64, words + 1)
        check_range("inputs", self.table_rows, 0, len(self.table) - 1)
        check_array("labels", self.labels, np.int64, 1)
        check_range("labels", self.labels, labels, labels)
        # Each layer has four gates, with weights for its input and its state, and two biases.
        gates = 4 * LSTM_UNITS * (self.table.shape[1] + (2 * LSTM_LAYERS - 1) * LSTM_UNITS + 2 * LSTM_LAYERS)
        check_array("weights", self.parameters, np.float32, gates + (LSTM_UNITS + 1) * labels)

    def inputs(self, sentences: Sentences) -> Floats:
        """Return a row for each of the sentences' words."""
        learned = self.table[self.table_rows[sentences.rows]]
        return learned + self.scale * sentences.vectors if sentences.vectors.shape[1] else learned

    @cached_property
    def _network(self) -> "Network":
        require("torch", "An LSTM classifier")
        from wordfield.classifiers.lstm.network import Network

        return Network.from_parameters(self.table.shape[1], self.labels.item(), self.parameters)
