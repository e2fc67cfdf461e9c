"""The LSTM classifier's layers in PyTorch, and its padded batches."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import vector_to_parameters

from wordfield.base.arrays import Floats, Indices, Mask
from wordfield.classifiers.sentences import Tokens
from wordfield.classifiers.settings import LSTM_LAYERS, LSTM_UNITS
from wordfield.compute.pytorch import threads_for

_DROPOUT = 0.5
_BATCH_TOKENS = 1 << 14  # With padding. A longer sentence is a batch of its own.
_LOGIT_SCALE = 3  # Brings logits to the scale of the other scorers.


class Network(nn.Module):
    """It is unidirectional and padding comes last, so padding affects no real step."""

    def __init__(self, dim: int, labels: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(dim, LSTM_UNITS, LSTM_LAYERS, dropout=_DROPOUT)
        self.dropout = nn.Dropout(_DROPOUT)
        self.output = nn.Linear(LSTM_UNITS, labels)

    @classmethod
    def from_parameters(cls, dim: int, labels: int, parameters: Floats) -> "Network":
        """Restore a saved network."""
        with torch.random.fork_rng([]):  # Initializing layers would advance the user's generator.
            network = cls(dim, labels)
        vector_to_parameters(torch.tensor(parameters), network.parameters())
        return network.eval()

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """From step x sentence x dim inputs, and the mask of real steps, to sentence x label logits."""
        states = self.lstm(inputs)[0].masked_fill(~mask[..., None], -math.inf)
        logits: Tensor = self.output(self.dropout(states.max(dim=0).values))
        return logits

    @torch.no_grad()
    def scores(self, inputs: Floats, tokens: Tokens, rows: Indices) -> Floats:
        """Score some of the sentences, given a row of input for each word."""
        device = self.output.weight.device
        table = torch.as_tensor(np.pad(inputs, ((0, 1), (0, 0))), device=device)
        logits = np.zeros((len(rows), self.output.out_features), np.float32)
        for indices in batches(tokens, rows, len(rows)):
            words, mask = (torch.as_tensor(array, device=device) for array in padded(tokens, rows[indices]))
            with threads_for(self.multiplications(words.numel())):
                logits[indices] = self(table[words], mask).cpu().numpy()
        return logits / np.float32(_LOGIT_SCALE)

    def multiplications(self, tokens: int) -> int:
        """Count the multiplications for this many tokens."""
        return tokens * sum(weights.numel() for weights in self.lstm.parameters())


def batches(tokens: Tokens, rows: Indices, max_rows: int) -> Iterator[Indices]:
    """Group sentences of similar length, so that little of a batch is padding. Yield indices in `rows`."""
    lengths = np.diff(tokens.offsets)[rows]
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        size = min(max_rows, max(_BATCH_TOKENS // max(lengths[order[0]], 1), 1))
        yield order[:size]
        order = order[size:]


def padded(tokens: Tokens, rows: Indices) -> tuple[Indices, Mask]:
    """Return step x sentence token ids, padded with -1; and the mask of real steps, always with the first."""
    starts, lengths = tokens.offsets[rows], tokens.offsets[rows + 1] - tokens.offsets[rows]
    steps = np.arange(max(lengths.max(), 1))[:, None]
    words = np.full((len(steps), len(rows)), -1)
    words[steps < lengths] = tokens.ids[(starts + steps)[steps < lengths]]
    return words, steps < np.maximum(lengths, 1)
