"""The two networks' weights as plain arrays, named as in `network.py`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats
from wordfield.language_model.settings import Plan
from wordfield.language_model.softmax import Bands
from wordfield.language_model.tokens import SPECIALS
from wordfield.vectors.storage import unit

_NAMES = {
    "C": "embedding", "W": "LSTM input", "R": "LSTM recurrence", "c": "LSTM bias", "S": "summary projection",
    "H": "hidden", "d": "hidden bias", "P": "projection", "b": "output bias",
}  # fmt: skip
_EMBEDDING_NORM = 1.0
_PRETRAINED_NORM = 2.0


class PlainWeights(NamedTuple):
    """V tokens, each embedded in m dimensions; a context of n tokens; h hidden units."""

    C: Floats  # (V, m)
    H: Floats  # (h, n * m)
    d: Floats  # (h,)
    P: Floats  # (m, h)
    b: Floats  # (V,)


class DeepWeights(NamedTuple):
    """As `PlainWeights`, with an LSTM of h units. C and b end in a row for each band of rare tokens."""

    C: Floats  # (V + bands, m)
    W: Floats  # (4 * h, m)
    R: Floats  # (4 * h, h)
    c: Floats  # (4 * h,)
    S: Floats  # (m, h)
    H: Floats  # (h, m + n * m)
    d: Floats  # (h,)
    P: Floats  # (m, h)
    b: Floats  # (V + bands,)


Weights = PlainWeights | DeepWeights


def shapes(tokens: int, plan: Plan) -> dict[str, tuple[int, ...]]:
    """Return the shape of each array."""
    m, h, n, rows = plan.dim, plan.hidden, plan.context, Bands.of(tokens, plan).rows
    plain = {"C": (rows, m), "H": (h, n * m), "d": (h,), "P": (m, h), "b": (rows,)}
    if plan.network == "plain":
        return plain
    return plain | {"W": (4 * h, m), "R": (4 * h, h), "c": (4 * h,), "S": (m, h), "H": (h, m + n * m)}


def checked_weights(arrays: dict[str, Floats], tokens: int, plan: Plan) -> Weights:
    """Gather arrays by their symbols, and refuse those that do not fit each other."""
    if {symbol: array.shape for symbol, array in arrays.items()} != shapes(tokens, plan):
        raise ValueError("its layers do not fit each other")
    if tokens <= len(SPECIALS) or any(array.dtype != np.float32 for array in arrays.values()):
        raise ValueError("its layers hold no words or the wrong type of number")
    return PlainWeights(**arrays) if plan.network == "plain" else DeepWeights(**arrays)


def initial_weights(
    counts: NDArray[np.int64], plan: Plan, pretrained: Floats | None, random: np.random.Generator
) -> Weights:
    """Draw weights that predict the unigram distribution. Rows of `pretrained` that are not zero initialize C."""
    norms = {"C": _EMBEDDING_NORM, "W": 1, "R": 0.5, "S": 1, "H": 1, "P": 0.5 if plan.network == "plain" else 0.1}
    arrays = {
        symbol: random.standard_normal(shape, np.float32) * np.float32(norms[symbol] / shape[1] ** 0.5)
        if symbol in norms
        else np.zeros(shape, np.float32)
        for symbol, shape in shapes(len(counts), plan).items()
    }
    if pretrained is not None:
        known = np.flatnonzero(pretrained.any(axis=1))
        directions = unit(pretrained[known])
        # The rows' mean would only shift the hidden units. That of a few rows is too noisy to subtract.
        mean = directions.mean(axis=0) * (len(directions) > 100)
        arrays["C"][known] = _PRETRAINED_NORM * (directions - mean)
    smoothed = Bands.of(len(counts), plan).with_totals(counts) + 0.5
    arrays["b"] = np.log(smoothed / smoothed.sum(), dtype=np.float32)
    if plan.network == "deep":
        arrays["c"][plan.hidden : 2 * plan.hidden] = 1  # The forget gates start open.
    return checked_weights(arrays, len(counts), plan)


def describe_layers(weights: Weights) -> list[dict[str, Any]]:
    """Describe each array, in plain values."""
    return [
        {"name": _NAMES[symbol], "symbol": symbol, "shape": list(array.shape), "parameters": array.size}
        for symbol, array in weights._asdict().items()
    ]
