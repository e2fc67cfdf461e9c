"""An LSTM's step in NumPy, so that a model that PyTorch trained can predict without it."""

import numpy as np

from wordfield.base.arrays import Floats


def lstm_step(gates: Floats, cell: Floats) -> tuple[Floats, Floats]:
    """Return the next output and cell, from a row for each text of the four gates' inputs, in PyTorch's order."""
    admit, forget, candidate, emit = gates.reshape(len(gates), 4, -1).swapaxes(0, 1)
    cell = _sigmoid(forget) * cell + _sigmoid(admit) * np.tanh(candidate)
    return _sigmoid(emit) * np.tanh(cell), cell


def _sigmoid(values: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * values))
