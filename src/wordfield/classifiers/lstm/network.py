"""The LSTM classifier's layers, in PyTorch."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import vector_to_parameters

from wordfield.base.arrays import Floats, Indices
from wordfield.classifiers.lstm.batching import HIDDEN, LAYERS, batches, padded
from wordfield.classifiers.sentences import Tokens
from wordfield.compute.device import threads_for

_DROPOUT = 0.5
_LOGITS_A_SCORE = 3  # Brings logits to the scale of the other scorers.


class Network(nn.Module):
    """It reads left to right and padding comes last, so padding reaches no step that counts."""

    def __init__(self, dim: int, labels: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(dim, HIDDEN, LAYERS, dropout=_DROPOUT)
        self.dropout = nn.Dropout(_DROPOUT)
        self.output = nn.Linear(HIDDEN, labels)

    @classmethod
    def from_parameters(cls, dim: int, labels: int, parameters: Floats) -> "Network":
        """Restore a saved network."""
        with torch.random.fork_rng([]):  # Making layers draws from the user's generator.
            network = cls(dim, labels)
        vector_to_parameters(torch.tensor(parameters), network.parameters())
        return network.eval()

    def forward(self, inputs: Tensor, counts: Tensor) -> Tensor:
        """From step x sentence x dim inputs, and which steps count, to sentence x label logits."""
        states = self.lstm(inputs)[0].masked_fill(~counts[..., None], -math.inf)
        logits: Tensor = self.output(self.dropout(states.max(dim=0).values))
        return logits

    @torch.no_grad()
    def scores(self, inputs: Floats, tokens: Tokens, rows: Indices) -> Floats:
        """Score some of the sentences, given a row of input for each word."""
        device = self.output.weight.device
        table = torch.as_tensor(np.pad(inputs, ((0, 1), (0, 0))), device=device)
        logits = np.zeros((len(rows), self.output.out_features), np.float32)
        for places in batches(tokens, rows, len(rows)):
            words, counts = (torch.as_tensor(array, device=device) for array in padded(tokens, rows[places]))
            with threads_for(self.products(words.numel())):
                logits[places] = self(table[words], counts).cpu().numpy()
        return logits / np.float32(_LOGITS_A_SCORE)

    def products(self, tokens: int) -> int:
        """Count the multiplications for so many tokens."""
        return tokens * sum(weights.numel() for weights in self.lstm.parameters())
