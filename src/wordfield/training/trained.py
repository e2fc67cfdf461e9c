"""What a trainer starts from, what it hands back, and how that becomes word vectors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordfield.base.arrays import Floats, slices
from wordfield.compute.simd import aligned_rows
from wordfield.training.settings import Plan
from wordfield.vectors.predictor import Predictor
from wordfield.vectors.storage import Storage, unit
from wordfield.vectors.subwords import Subwords

_BATCH_ROWS = 1 << 12  # So that no step needs a second matrix.
_LARGE_VOCABULARY = 30_000  # The steps that need it only add noise to a smaller one.
_SKIPGRAM_OUTPUT_SHARE = 0.15
_WHITENING = {"glove": 0.5, "hierarchical": 0.25}  # Negative sampling gains nothing from it.


def starting_rows(count: int, dim: int, start: Floats | None, random: np.random.Generator, spare: int = 0) -> Floats:
    """Return small random rows, padded for the kernels. Those of `start` that are not zero take their place."""
    rows = aligned_rows(count + spare, dim)
    for batch in slices(count, _BATCH_ROWS):
        part = rows[batch, :dim]
        part[:] = (2 * random.random(part.shape, np.float32) - 1) / dim
    if start is not None:
        np.copyto(rows[:count, :dim], start, where=start.any(axis=1, keepdims=True))
    return rows


def whiten(matrix: Floats, share: float) -> Floats:
    """Even out the spread along the principal axes by a share, in place; return the map that undoes it.

    A few axes, which mostly tell frequency, would otherwise rule every cosine.
    """
    directions = unit(matrix)
    variances, axes = np.linalg.eigh((directions.T @ directions).astype(np.float64))
    scales = np.maximum(variances / variances.mean(), 1e-6) ** (share / 2)
    matrix[:] = matrix @ (axes / scales @ axes.T).astype(np.float32)
    return np.asarray(axes * scales @ axes.T, np.float32)


@dataclass(frozen=True)
class Trained:
    """Each word's input vector as training left it, and the model's other side."""

    inputs: Floats
    predictor: Predictor
    losses: list[float | None]
    subwords: Subwords | None = None

    def finish(self, plan: Plan) -> dict[str, Any]:
        """Return the arguments of `Vectors`. The inputs are changed in place."""
        matrix, predictor, subwords = self.inputs, self.predictor, self.subwords
        if plan.loss != "softmax":  # That one is left as the textbook has it.
            is_large = len(matrix) >= max(_LARGE_VOCABULARY, 10 * plan.dim)
            # GloVe's two sides are alike. CBOW's inputs learn only as part of a mean, and its outputs know more
            # of rare words. N-grams, and so unseen words, have no outputs.
            share = _SKIPGRAM_OUTPUT_SHARE * is_large if plan.method == "skipgram" and not plan.adds_outputs else 1
            if share and plan.loss == "negative" and not subwords:
                for rows in slices(len(matrix), _BATCH_ROWS):
                    matrix[rows] += share * predictor.outputs[rows]
                predictor = replace(predictor, output_share=share)
            if len(matrix) > 2:  # Training pushes every row the same way, which says nothing about any one word.
                mean = matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
                matrix -= mean
                predictor = replace(predictor, shift=mean)
                if subwords:
                    subwords.matrix[:] -= mean
            evened = _WHITENING.get(plan.method) or _WHITENING.get(plan.loss)
            if evened and is_large and not subwords:
                predictor = replace(predictor, unwhitening=whiten(matrix, evened))
        subwords = subwords and replace(subwords, matrix=subwords.matrix.astype(np.float16))  # Most of a file's size.
        return {"matrix": Storage(matrix), "predictor": predictor, "subwords": subwords, "losses": self.losses}
