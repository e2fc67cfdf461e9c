"""GloVe (Pennington et al. 2014). For each cell X_ij of the co-occurrence matrix, weighted by distance,

    r = w_i . v_j + b_i + c_j - ln X_ij        loss = f r^2 / 2,  f = min(1, (X_ij / x_max)^0.75)

AdaGrad keeps one sum for each vector, with the learning rate inside it as Stanford's tool has it.
"""

from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Floats, Ids
from wordfield.compute.jit import inlined, kernel
from wordfield.compute.simd import CACHE_LINE, LANES, add_to, broadcast, load, prefetch, store, sums

_PREFETCH_DISTANCE = 4  # In cells.
BIAS, BIAS_SUM, VECTOR_SUM = range(3)


class Cells(NamedTuple):
    """Cells of the lower triangle. Each stands for its transpose too."""

    rows: Ids
    columns: Ids
    logs: Floats
    weights: Floats


class Model(NamedTuple):
    """All that training changes."""

    words: Floats
    contexts: Floats
    state: Floats  # (words, 2, 4): BIAS and AdaGrad's two sums, as a word and as a context
    dim: int


@inlined
def _step(
    model: Model,
    i: int,
    j: int,
    log: np.float32,
    weight: np.float32,
    rates: tuple[np.float32, np.float32],
    totals: Floats,
    at: int,
) -> float:
    """Fit word i to context j, given their dot product and squared norms from totals[0, at]. Return the loss."""
    state, one = model.state, np.float32(1)
    rate, bias_rate = rates
    dot, word_square, context_square = totals[0, at], totals[0, at + 1], totals[0, at + 2]
    error = dot + state[i, 0, BIAS] + state[j, 1, BIAS] - log
    word_rate, context_rate = rate / np.sqrt(state[i, 0, VECTOR_SUM]), rate / np.sqrt(state[j, 1, VECTOR_SUM])
    word_bias_rate = bias_rate / np.sqrt(state[i, 0, BIAS_SUM])
    context_bias_rate = bias_rate / np.sqrt(state[j, 1, BIAS_SUM])
    # A step that would carry the error past zero is clipped to end there, so no learning rate can make it grow.
    gain = weight * (word_rate * context_square + context_rate * word_square + word_bias_rate + context_bias_rate)
    descent = -weight * error / max(gain, one)
    word_step, context_step = descent * word_rate, descent * context_rate
    for d in range(0, model.words.shape[1], LANES):
        w, v = load(model.words, i, d), load(model.contexts, j, d)
        store(model.words, i, d, w + word_step * v)
        add_to(model.contexts, j, d, context_step * w)
    square = descent * descent
    increment = square * rate * rate / np.float32(model.dim)
    state[i, 0, BIAS] += descent * word_bias_rate
    state[j, 1, BIAS] += descent * context_bias_rate
    state[i, 0, BIAS_SUM] += square
    state[j, 1, BIAS_SUM] += square
    state[i, 0, VECTOR_SUM] += increment * context_square
    state[j, 1, VECTOR_SUM] += increment * word_square
    return np.float32(0.5) * weight * error * error  # type: ignore[no-any-return]


@kernel
def train_cells(model: Model, cells: Cells, rate: float, bias_rate: float, totals: Floats) -> float:
    """Take a step for each cell and its transpose; return the summed loss."""
    words, contexts, width = model.words, model.contexts, model.words.shape[1]
    loss, rates = 0.0, (np.float32(rate), np.float32(bias_rate))
    for cell in range(len(cells.rows)):
        later = min(cell + _PREFETCH_DISTANCE, len(cells.rows) - 1)
        for d in range(0, width, CACHE_LINE):  # Columns are the more frequent words, and mostly in the cache.
            prefetch(words, cells.rows[later], d)
            prefetch(contexts, cells.rows[later], d)
        i, j = cells.rows[cell], cells.columns[cell]
        s0 = s1 = s2 = s3 = s4 = s5 = broadcast(0.0)
        for d in range(0, width, LANES):
            wi, vj, wj, vi = load(words, i, d), load(contexts, j, d), load(words, j, d), load(contexts, i, d)
            s0, s1, s2, s3, s4, s5 = s0 + wi * vj, s1 + wi * wi, s2 + vj * vj, s3 + wj * vi, s4 + wj * wj, s5 + vi * vi
        store(totals, 0, 0, sums((s0, s1, s2, s3, s4, s5)))
        log, weight = cells.logs[cell], cells.weights[cell]
        loss += _step(model, i, j, log, weight, rates, totals, 0)
        loss += _step(model, j, i, log, weight, rates, totals, 3)
    return loss
