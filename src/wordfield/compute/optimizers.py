"""Adam with decoupled weight decay, for PyTorch tensors: whole layers, and tables of which a step uses few rows."""

import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.optim.adamw import adamw

_MOMENTUM, _MEMORY, _EPSILON = 0.9, 0.999, 1e-8  # Adam's beta1, beta2 and epsilon


class DenseAdam:
    """PyTorch's fused update. Its `Optimizer` class would take a second to import the compiler."""

    def __init__(self, layers: list[Tensor]) -> None:
        self._layers = [layer.requires_grad_() for layer in layers]
        self._means, self._squares = ([torch.zeros_like(layer) for layer in layers] for _ in range(2))
        self._steps = [layer.new_zeros(()) for layer in layers]

    @torch.no_grad()
    def step(self, rate: float, decay: float) -> None:
        """Use up the layers' gradients, and shrink the layers by the share `decay`."""
        gradients = [layer.grad for layer in self._layers if layer.grad is not None]
        constants: dict[str, Any] = {
            "beta1": _MOMENTUM,
            "beta2": _MEMORY,
            "eps": _EPSILON,
            "amsgrad": False,
            "maximize": False,
        }
        constants |= {"lr": rate, "weight_decay": decay / rate}
        adamw(self._layers, gradients, self._means, self._squares, [], self._steps, fused=True, **constants)
        for layer in self._layers:
            layer.grad = None


class RowAdam:
    """Adam with no momentum and one mean square a row. A row makes up the steps that it missed when it is next used."""

    _used: NDArray[np.integer]  # The distinct rows last taken,
    _rows: Tensor  # the same on the table's device,
    _values: Tensor  # their values,
    _uses: Tensor  # which of them each row handed out is,
    _taken: Tensor  # and those rows.

    def __init__(self, table: Tensor) -> None:
        self._table = table
        self._squares = table.new_zeros(len(table), 1)
        self._step, self._log_scale = 0, 0.0  # Steps so far, and the log of all weight decay so far.
        self._row_steps, self._row_log_scales = np.zeros(len(table), np.int64), np.zeros(len(table))

    def take(self, rows: NDArray[np.integer]) -> Tensor:
        """Return rows, repeats too, as a tensor that collects a gradient for `step`."""
        self._used, uses = np.unique(rows, return_inverse=True)
        self._rows, self._uses = (torch.as_tensor(array, device=self._table.device) for array in (self._used, uses))
        self._values = self._table.index_select(0, self._rows).mul_(self._missed_decay(self._used))
        self._taken = self._values.index_select(0, self._uses).requires_grad_()
        return self._taken

    def step(self, rate: float, decay: float) -> None:
        """Move the rows that were taken, and shrink the whole table by the share `decay`."""
        assert self._taken.grad is not None
        gradient = torch.zeros_like(self._values).index_add_(0, self._uses, self._taken.grad)
        self._step += 1
        squares = self._squares[self._rows] * self._column(_MEMORY ** (self._step - self._row_steps[self._used]))
        squares += (1 - _MEMORY) / gradient.shape[1] * gradient.norm(dim=1, keepdim=True) ** 2
        sizes = (squares / (1 - _MEMORY**self._step)).sqrt_() + _EPSILON
        self._table.index_copy_(0, self._rows, self._values.addcmul_(gradient, -rate / sizes))
        self._squares[self._rows] = squares
        self._row_steps[self._used], self._row_log_scales[self._used] = self._step, self._log_scale
        self._log_scale += math.log1p(-decay)

    def catch_up(self) -> None:
        """Bring every row of the table up to date."""
        self._table.mul_(self._missed_decay(slice(None)))
        self._row_log_scales[:] = self._log_scale

    def _missed_decay(self, rows: NDArray[np.integer] | slice) -> Tensor:
        return self._column(np.exp(self._log_scale - self._row_log_scales[rows]))

    def _column(self, values: NDArray[np.floating]) -> Tensor:
        return torch.as_tensor(values.astype(np.float32), device=self._table.device)[:, None]
