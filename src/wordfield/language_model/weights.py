"""The network's weights as plain arrays, named as in `network.py`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats
from wordfield.language_model.settings import Plan
from wordfield.language_model.tokens import SPECIALS
from wordfield.vectors.storage import unit

_LAYERS = {"C": "embedding", "H": "hidden", "d": "hidden bias", "P": "projection", "b": "output bias"}
_EMBEDDING_NORM = 1.0
_PRETRAINED_NORM = 2.0


class Weights(NamedTuple):
    """See `Network` for the shapes."""

    C: Floats
    H: Floats
    d: Floats
    P: Floats
    b: Floats

    @classmethod
    def initial(
        cls, counts: NDArray[np.int64], plan: Plan, pretrained: Floats | None, random: np.random.Generator
    ) -> "Weights":
        """Draw weights that predict the unigram distribution. Rows of `pretrained` that are not zero initialize C."""

        def normal(rows: int, columns: int, norm: float) -> Floats:
            return random.standard_normal((rows, columns), np.float32) * np.float32(norm / columns**0.5)

        table = normal(len(counts), plan.dim, _EMBEDDING_NORM)
        if pretrained is not None:
            is_known = pretrained.any(axis=1)
            directions = unit(pretrained[is_known])
            # The rows' mean would only shift the hidden units. That of a few rows is too noisy to subtract.
            mean = directions.mean(axis=0) * (len(directions) > 100)
            table[is_known] = _PRETRAINED_NORM * (directions - mean)
        unigram = (counts + 0.5) / (counts + 0.5).sum()
        hidden, projection = normal(plan.hidden, plan.context * plan.dim, 1), normal(plan.dim, plan.hidden, 0.5)
        return cls(table, hidden, np.zeros(plan.hidden, np.float32), projection, np.log(unigram, dtype=np.float32))

    def check(self, tokens: int, plan: Plan) -> None:
        """Refuse arrays that do not fit each other."""
        m, h = plan.dim, plan.hidden
        if [array.shape for array in self] != [(tokens, m), (h, plan.context * m), (h,), (m, h), (tokens,)]:
            raise ValueError("its layers do not fit each other")
        if tokens <= len(SPECIALS) or any(array.dtype != np.float32 for array in self):
            raise ValueError("its layers hold no words or the wrong type of number")

    def layers(self) -> list[dict[str, Any]]:
        """Describe each array, in plain values."""
        return [
            {"name": _LAYERS[symbol], "symbol": symbol, "shape": list(array.shape), "parameters": array.size}
            for symbol, array in self._asdict().items()
        ]
