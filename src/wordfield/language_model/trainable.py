"""The networks of `network.py` in PyTorch, each with the batches that it learns from."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wordfield.base.arrays import Ids, Indices
from wordfield.language_model.examples import MAX_PIECE, Examples, contexts_at
from wordfield.language_model.network import input_scale
from wordfield.language_model.settings import Activation, Plan

Layer = Callable[[Tensor], Tensor]

_ACTIVATIONS: dict[Activation, Layer] = {"gelu": functional.gelu, "relu": torch.relu, "tanh": torch.tanh}
_RUN_UP = 8


@dataclass(frozen=True)
class Batch:
    """Tokens to read, which rows of the features that they give are to predict a token, and those tokens."""

    inputs: Ids
    scored: Indices
    targets: Ids

    def __len__(self) -> int:
        return len(self.targets)


class PlainTrainable:
    """Learns from tokens drawn one by one, each with its context."""

    def __init__(self, layers: dict[str, Tensor], examples: Examples, plan: Plan) -> None:
        self._layers, self._stream, self._positions, self._plan = layers, examples.stream, examples.positions(), plan
        self.batch_count = math.ceil(examples.size / plan.batch_size)
        self.largest_layer = plan.batch_size * max(layers["H"].shape)

    def batches(self, random: np.random.Generator) -> Iterator[Batch]:
        """Yield an epoch."""
        random.shuffle(self._positions)
        for some in np.array_split(self._positions, self.batch_count):
            yield Batch(contexts_at(self._stream, some, self._plan.context), np.arange(len(some)), self._stream[some])

    def features(self, embedded: Tensor, dropout: Layer) -> Tensor:
        """Turn embedded contexts (batch, n, m) into features (batch, m)."""
        return _feed_forward(dropout(embedded.flatten(1)), self._layers, self._plan, dropout)


class DeepTrainable:
    """Learns from whole lines, or pieces of long ones, at all their tokens at once."""

    def __init__(self, layers: dict[str, Tensor], examples: Examples, plan: Plan) -> None:
        self._layers, self._examples, self._plan = layers, examples, plan
        self.batch_count = len(examples.batches(plan.batch_size, _RUN_UP))
        self.largest_layer = (plan.batch_size + MAX_PIECE + _RUN_UP) * max(plan.hidden, plan.dim)

    def batches(self, random: np.random.Generator) -> Iterator[Batch]:
        """Yield an epoch."""
        batches = self._examples.batches(self._plan.batch_size, _RUN_UP, random)
        for index in random.permutation(len(batches)):
            inputs, is_scored, targets = self._examples.only(batches[index]).padded(_RUN_UP)
            yield Batch(inputs, np.flatnonzero(is_scored), targets)

    def features(self, embedded: Tensor, dropout: Layer) -> Tensor:
        """Turn embedded lines (lines, steps, m) into features (lines * steps, m)."""
        (lines, steps, dim), n = embedded.shape, self._plan.context
        # Autocast would cast the embeddings again for each use.
        dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else embedded.dtype
        embedded = dropout(embedded.to(dtype) * input_scale(dim))
        W, R, c = (self._layers[symbol].to(dtype) for symbol in "WRc")
        blank = embedded.new_zeros(1, lines, self._plan.hidden)
        outputs, _, _ = torch.lstm(
            embedded, (blank, blank), (W, R, c, torch.zeros_like(c)),
            has_biases=True, num_layers=1, dropout=0, train=True, bidirectional=False, batch_first=True,
        )  # fmt: skip
        s = functional.linear(dropout(outputs.contiguous()), self._layers["S"])
        padded = functional.pad(embedded, (0, 0, n - 1, 0))
        inputs = torch.cat([s, *(padded[:, i : i + steps] for i in range(n))], dim=2)
        return (s + _feed_forward(inputs, self._layers, self._plan, dropout)).flatten(0, 1)


def _feed_forward(inputs: Tensor, layers: dict[str, Tensor], plan: Plan, dropout: Layer) -> Tensor:
    hidden = _ACTIVATIONS[plan.activation](functional.linear(inputs, layers["H"], layers["d"]))
    return functional.linear(dropout(hidden), layers["P"])
