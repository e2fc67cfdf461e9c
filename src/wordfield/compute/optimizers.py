"""AdamW for PyTorch tensors: for dense layers, and for tables of which a step uses few rows."""

import math
from collections.abc import Iterable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.utils import clip_grad_norm_
from torch.optim.adamw import adamw

_BETA1, _BETA2, _EPSILON = 0.9, 0.999, 1e-8


class DenseAdam:
    """PyTorch's fused update, with gradient clipping. Its `Optimizer` takes a second to import the compiler."""

    def __init__(
        self, parameters: Iterable[Tensor], learning_rate: float, weight_decay: float, max_norm: float | None = None
    ) -> None:
        self._parameters = [parameter.requires_grad_() for parameter in parameters]
        self._learning_rate, self._weight_decay, self._max_norm = learning_rate, weight_decay, max_norm
        self._means, self._squares = (list(map(torch.zeros_like, self._parameters)) for _ in range(2))
        self._steps = [parameter.new_zeros(()) for parameter in self._parameters]

    @torch.no_grad()
    def step(self, factor: float) -> None:
        """Apply and clear the gradients, at `factor` times the learning rate."""
        if self._max_norm:
            clip_grad_norm_(self._parameters, self._max_norm)
        gradients = [parameter.grad for parameter in self._parameters if parameter.grad is not None]
        adamw(
            self._parameters, gradients, self._means, self._squares, [], self._steps,
            lr=factor * self._learning_rate, weight_decay=self._weight_decay, beta1=_BETA1, beta2=_BETA2, eps=_EPSILON,
            fused=True, amsgrad=False, maximize=False,
        )  # fmt: skip
        for parameter in self._parameters:
            parameter.grad = None


class RowAdam:
    """Sparse AdamW with no momentum, and one second moment per row. A row's decay is applied when it is next used."""

    def __init__(self, table: Tensor, learning_rate: float, weight_decay: float = 0) -> None:
        self._table, self._learning_rate, self._weight_decay = table, learning_rate, weight_decay
        self._squares = table.new_zeros(len(table), 1)
        self._step, self._log_scale = 0, 0.0  # Steps so far, and the log of all weight decay so far.
        self._row_steps, self._row_log_scales = np.zeros(len(table), np.int64), np.zeros(len(table))

    def take(self, rows: NDArray[np.integer]) -> Tensor:
        """Return rows, which may repeat, as a tensor that collects the gradient for the next `step`."""
        self._unique, inverse = np.unique(rows, return_inverse=True)
        self._rows, self._inverse = (torch.as_tensor(one, device=self._table.device) for one in (self._unique, inverse))
        self._values = self._table.index_select(0, self._rows).mul_(self._pending_decay(self._unique))
        self._taken = self._values.index_select(0, self._inverse).requires_grad_()
        return self._taken

    def step(self, factor: float) -> None:
        """Update the rows that were taken, at `factor` times the learning rate."""
        assert self._taken.grad is not None
        gradient = torch.zeros_like(self._values).index_add_(0, self._inverse, self._taken.grad)
        self._step, rate = self._step + 1, factor * self._learning_rate
        squares = self._squares[self._rows] * self._column(_BETA2 ** (self._step - self._row_steps[self._unique]))
        squares += (1 - _BETA2) / gradient.shape[1] * gradient.norm(dim=1, keepdim=True) ** 2
        denominators = (squares / (1 - _BETA2**self._step)).sqrt_() + _EPSILON
        self._table.index_copy_(0, self._rows, self._values.addcmul_(gradient, -rate / denominators))
        self._squares[self._rows] = squares
        self._row_steps[self._unique], self._row_log_scales[self._unique] = self._step, self._log_scale
        self._log_scale += math.log1p(-rate * self._weight_decay)

    def catch_up(self) -> None:
        """Apply the pending weight decay to every row, before the table is read directly."""
        self._table.mul_(self._pending_decay(slice(None)))
        self._row_log_scales[:] = self._log_scale

    def _pending_decay(self, rows: NDArray[np.integer] | slice) -> Tensor:
        return self._column(np.exp(self._log_scale - self._row_log_scales[rows]))

    def _column(self, values: NDArray[np.floating]) -> Tensor:
        return torch.as_tensor(values.astype(np.float32), device=self._table.device)[:, None]
