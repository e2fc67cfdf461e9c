"""The LSTM classifier's layers in PyTorch, which trains them. `scorer.py` runs them without it."""

import math

from torch import Tensor, nn

from wordfield.classifiers.settings import LSTM_LAYERS, LSTM_UNITS

_DROPOUT = 0.5


class Network(nn.Module):
    """It is unidirectional and padding comes last, so padding affects no real step."""

    def __init__(self, dim: int, labels: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(dim, LSTM_UNITS, LSTM_LAYERS, dropout=_DROPOUT)
        self.dropout = nn.Dropout(_DROPOUT)
        self.output = nn.Linear(LSTM_UNITS, labels)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """From step x sentence x dim inputs, and the mask of real steps, to sentence x label logits."""
        states = self.lstm(inputs)[0].masked_fill(~mask[..., None], -math.inf)
        logits: Tensor = self.output(self.dropout(states.max(dim=0).values))
        return logits

    def multiplications(self, tokens: int) -> int:
        """Count the multiplications for this many tokens."""
        return tokens * sum(weights.numel() for weights in self.lstm.parameters())
