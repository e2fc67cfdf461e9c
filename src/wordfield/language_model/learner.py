"""One step of gradient descent. Of the vocabulary's rows it touches only those in the batch and the sample."""

import numpy as np
import torch
from numpy.typing import NDArray

from wordfield.compute.device import has_fast_bfloat16
from wordfield.compute.dropout import Dropout
from wordfield.compute.optimizers import DenseAdam, RowAdam
from wordfield.language_model.network import Network
from wordfield.language_model.sampled_softmax import Candidates, sampled_loss, target_columns
from wordfield.language_model.settings import Plan
from wordfield.language_model.tokens import Rows
from wordfield.language_model.weights import Weights

_TABLE_RATE = 3  # Times the layers' learning rate: most rows learn seldom.
_LARGE_LAYER = 50_000  # Weights. A smaller one gains no time from bfloat16.


class Learner:
    """A network in training."""

    def __init__(
        self, start: Weights, counts: NDArray[np.int64], plan: Plan, device: torch.device, random: np.random.Generator
    ) -> None:
        self._network = network = Network.from_weights(start, plan.activation, device)
        self._layers = DenseAdam([network.H, network.d, network.P])
        self._table, self._biases = RowAdam(network.C), RowAdam(network.b[:, None])
        self._is_coarse = has_fast_bfloat16(device) and network.H.numel() >= _LARGE_LAYER
        self._candidates = Candidates(counts, random)
        self._dropout = Dropout(plan.dropout, plan.batch_size * max(network.H.shape), device, random)

    def step(self, contexts: Rows, targets: Rows, rate: float, decay: float) -> float:
        """Learn from a batch, and shrink the weights by the share `decay`. Return the loss before the step."""
        network, tensor = self._network, self._network.tensor
        sample, corrections = self._candidates.draw()
        scored = np.concatenate([targets, sample])
        rows = self._table.take(np.concatenate([contexts.ravel(), scored]))
        embedded, target_rows, sample_rows = rows.split_with_sizes([contexts.size, len(targets), len(sample)])
        target_biases, sample_biases = self._biases.take(scored)[:, 0].split_with_sizes([len(targets), len(sample)])

        columns = tensor(target_columns(sample, targets))
        with torch.autocast("cpu", torch.bfloat16, enabled=self._is_coarse):
            features = network.features(embedded.view(*contexts.shape, -1), self._dropout)
            target_scores = (features * target_rows).sum(dim=1) + target_biases
            loss = sampled_loss(features, target_scores, sample_rows, sample_biases + tensor(corrections), columns)
        torch.autograd.backward(loss)

        self._layers.step(rate, decay)
        self._table.step(_TABLE_RATE * rate, decay)
        self._biases.step(rate, 0)
        return loss.item()

    def network(self) -> Network:
        """Return the network as it stands. It changes with the next step."""
        self._table.catch_up()
        return self._network

    def weights(self) -> Weights:
        """Return a copy of the weights."""
        network = self.network()
        return Weights(*(getattr(network, name).detach().cpu().numpy().copy() for name in Weights._fields))
