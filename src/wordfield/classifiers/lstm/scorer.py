"""The scorer that reads word order: two LSTM layers, max pooling over time, and a linear layer."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Indices, Mask
from wordfield.classifiers.lstm.batches import batches, padded
from wordfield.classifiers.sentences import Sentences
from wordfield.classifiers.settings import LSTM_LAYERS, LSTM_UNITS
from wordfield.compute.lstm import lstm_step
from wordfield.formats.shapes import check_array, check_range

_Layer = tuple[Floats, Floats, Floats]  # The weights of its input and of its state, and its bias.

_LOGIT_SCALE = 3  # Brings logits to the scale of the other scorers.


@dataclass(frozen=True, eq=False)
class LstmScorer:
    """A word's input is its pretrained vector times `scale`, plus its row of `table`."""

    scale: Floats
    table_rows: NDArray[np.int64]  # For each row of the vocabulary, and last for other words. Row 0 stays zero.
    table: Floats
    parameters: Floats  # The network's, concatenated.
    labels: NDArray[np.int64]  # How many there are.

    def scores(self, sentences: Sentences) -> Floats:
        """Score each label."""
        return self.of_rows(sentences, np.arange(len(sentences)))

    def of_rows(self, sentences: Sentences, rows: Indices) -> Floats:
        """Do what `Network` does, for some of the sentences."""
        layers, output, bias = self._weights
        table, logits = (
            np.vstack([self.inputs(sentences), np.zeros((1, self.table.shape[1]), np.float32)]),
            np.zeros((len(rows), len(bias)), np.float32),
        )
        for indices in batches(sentences.joined, rows, len(rows)):
            words, mask = padded(sentences.joined, rows[indices])
            states = reduce(_run_layer, layers, table[words])
            logits[indices] = states.max(axis=0, where=mask[..., None], initial=-np.inf) @ output + bias
        return logits / np.float32(_LOGIT_SCALE)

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
    def _weights(self) -> tuple[list[_Layer], Floats, Floats]:
        """Split the parameters, which are in PyTorch's order."""
        gates, widths = 4 * LSTM_UNITS, [self.table.shape[1], *[LSTM_UNITS] * (LSTM_LAYERS - 1)]
        sizes = [gates * size for width in widths for size in (width, LSTM_UNITS, 1, 1)]
        *parts, output, bias = np.split(self.parameters, np.cumsum([*sizes, LSTM_UNITS * self.labels.item()]))
        parts = [np.ascontiguousarray(part.reshape(gates, -1).T) for part in parts]
        layers = [(parts[i], parts[i + 1], parts[i + 2] + parts[i + 3]) for i in range(0, len(parts), 4)]
        return layers, output.reshape(-1, LSTM_UNITS).T, bias


def _run_layer(inputs: Floats, layer: _Layer) -> Floats:
    """From step x sentence x dim inputs to the state after each step."""
    of_input, of_state, bias = layer
    steps = (inputs.reshape(-1, inputs.shape[2]) @ of_input + bias).reshape(*inputs.shape[:2], -1)
    states = np.zeros((len(steps) + 1, inputs.shape[1], LSTM_UNITS), np.float32)
    cell = states[0]
    for step, gates in enumerate(steps):
        states[step + 1], cell = lstm_step(gates + states[step] @ of_state, cell)
    return states[1:]
