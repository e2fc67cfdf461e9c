"""A neural probabilistic language model (Bengio, Ducharme, Vincent and Jauvin 2003, section 2).

    x = (C(w[t-n]), ..., C(w[t-1]))         the embeddings of the last n tokens, concatenated
    y = b + U tanh(d + H x)                 a logit for each token
    P(w[t] = i | context) = exp(y_i) / sum_j exp(y_j)

Here U = C P, which ties the input and output embeddings (Press and Wolf 2017); GELU or ReLU may stand for
tanh; and the paper's optional direct connections are left out.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from wordfield.base.arrays import Floats, Ids, slices
from wordfield.language_model.settings import Activation
from wordfield.language_model.tokens import Positions, contexts_at
from wordfield.language_model.weights import Weights

_ACTIVATIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    "gelu": functional.gelu,
    "relu": torch.relu,
    "tanh": torch.tanh,
}
_MAX_LOGITS = 1 << 22  # Held at once, whatever the vocabulary.
_BLOCK_CONTEXTS, _BLOCK_TOKENS = 512, 1024  # A block of logits of this size stays in the cache.


@dataclass(frozen=True, eq=False)
class Network:
    """V tokens, each embedded in m dimensions; a context of n tokens; h hidden units."""

    C: Tensor  # (V, m)
    H: Tensor  # (h, n * m)
    d: Tensor  # (h,)
    P: Tensor  # (m, h)
    b: Tensor  # (V,)
    activation: Activation

    @classmethod
    def from_weights(cls, weights: Weights, activation: Activation, device: torch.device) -> "Network":
        """Copy the weights to a device."""
        arrays = weights._asdict().items()
        tensors = {name: torch.tensor(array, dtype=torch.float32, device=device) for name, array in arrays}
        return cls(**tensors, activation=activation)

    def weights(self) -> Weights:
        """Copy the weights from the device."""
        return Weights(*(getattr(self, name).detach().cpu().numpy().copy() for name in Weights._fields))

    def features(self, embedded: Tensor, dropout: Callable[[Tensor], Tensor] = lambda values: values) -> Tensor:
        """Turn embedded contexts (batch, n, m) into the vectors (batch, m) that C scores."""
        x = dropout(embedded.flatten(1))
        hidden = dropout(_ACTIVATIONS[self.activation](functional.linear(x, self.H, self.d)))
        return functional.linear(hidden, self.P)

    @torch.no_grad()
    def logits(self, contexts: Ids) -> Floats:
        """Return y (batch, V) for the token that follows each context (batch, n)."""
        return functional.linear(self._features_after(contexts), self.C, self.b).cpu().numpy()

    def probabilities(self, contexts: Ids) -> Floats:
        """Return P(w[t] | context)."""
        return torch.from_numpy(self.logits(contexts)).softmax(dim=1).numpy()

    @torch.no_grad()
    def perplexity(self, stream: Ids, positions: Positions) -> float:
        """Return exp of the mean of -ln P, over the tokens at these positions."""
        total, blocks = 0.0, list(zip(*(torch.split(whole, _BLOCK_TOKENS) for whole in (self.C, self.b)), strict=True))
        for part in slices(len(positions), _BLOCK_CONTEXTS):
            batch = positions[part]
            features = self._features_after(contexts_at(stream, batch, self.context))
            targets = self.tensor(stream[batch]).long()
            sums = torch.stack([_log_sum_exp(functional.linear(features, rows, bias)) for rows, bias in blocks], dim=1)
            total += (_log_sum_exp(sums) - (features * self.C[targets]).sum(dim=1) - self.b[targets]).sum().item()
        with np.errstate(over="ignore"):
            return float(np.exp(total / len(positions)))

    @property
    def context(self) -> int:
        """The number n."""
        return self.H.shape[1] // self.C.shape[1]

    def batches(self, count: int) -> Iterator[slice]:
        """Split `count` contexts into batches whose logits take little memory."""
        return slices(count, max(_MAX_LOGITS // max(len(self.C), *self.H.shape), 1))

    def tensor(self, array: NDArray[np.generic]) -> Tensor:
        """Bring an array to the network's device."""
        return torch.as_tensor(array, device=self.C.device)

    def _features_after(self, contexts: Ids) -> Tensor:
        return self.features(functional.embedding(self.tensor(contexts), self.C))


def _log_sum_exp(logits: Tensor) -> Tensor:
    """Of each row, in place: PyTorch's own allocates two more matrices."""
    top = logits.amax(dim=1, keepdim=True)
    return logits.sub_(top).exp_().sum(dim=1).log_() + top[:, 0]
