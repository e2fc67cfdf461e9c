"""A trainer's initial vectors, its result, and the post-processing that turns that into word vectors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordfield.base.arrays import Floats, slices
from wordfield.training.settings import Plan
from wordfield.vectors.predictor import Predictor
from wordfield.vectors.storage import Storage, unit
from wordfield.vectors.subwords import Subwords

Losses = list[float | None]  # The mean of each epoch: None if it made no prediction.

_BATCH_ROWS = 1 << 12  # So that no step needs a second matrix.
_LARGE_VOCABULARY = 30_000  # Adding outputs and whitening only add noise to a smaller one.
_SKIPGRAM_OUTPUT_WEIGHT = 0.15
_WHITENING = {"glove": 0.5, "hierarchical": 0.25}  # Negative sampling gains nothing from it.


def initialize(matrix: Floats, start: Floats | None, random: np.random.Generator) -> None:
    """Fill a matrix with small random values, or with those rows of `start` that are not zero."""
    for batch in slices(len(matrix), _BATCH_ROWS):
        matrix[batch] = (2 * random.random(matrix[batch].shape, np.float32) - 1) / matrix.shape[1]
    if start is not None:
        np.copyto(matrix, start, where=start.any(axis=1, keepdims=True))


def whiten(matrix: Floats, strength: float) -> Floats:
    """Whiten in place, with a `strength` from 0 to 1, and return the inverse transform.

    A few principal axes, which mostly encode frequency, would otherwise dominate every cosine.
    """
    directions = unit(matrix)
    variances, axes = np.linalg.eigh((directions.T @ directions).astype(np.float64))
    scales = np.maximum(variances / variances.mean(), 1e-6) ** (strength / 2)
    matrix[:] = matrix @ (axes / scales @ axes.T).astype(np.float32)
    return np.asarray(axes * scales @ axes.T, np.float32)


@dataclass(frozen=True)
class Trained:
    """Each word's input vector as training left it, and the model's output layer."""

    inputs: Floats
    predictor: Predictor
    losses: Losses
    subwords: Subwords | None = None

    def finish(self, plan: Plan) -> dict[str, Any]:
        """Return the arguments of `Vectors`. The inputs are changed in place."""
        matrix, predictor, subwords = self.inputs, self.predictor, self.subwords
        if plan.loss != "softmax":  # The full softmax gets no post-processing, as in the textbook.
            is_large = len(matrix) >= max(_LARGE_VOCABULARY, 10 * plan.dim)
            # GloVe's two matrices are symmetric. CBOW's inputs learn only as part of a mean, so its outputs
            # represent rare words better. N-grams, and so unseen words, have no outputs.
            weight = _SKIPGRAM_OUTPUT_WEIGHT * is_large if plan.method == "skipgram" and not plan.adds_outputs else 1
            if weight and plan.loss == "negative" and not subwords:
                for rows in slices(len(matrix), _BATCH_ROWS):
                    matrix[rows] += weight * predictor.outputs[rows]
                predictor = replace(predictor, output_share=weight)
            if len(matrix) > 2:  # Centre: training moves all rows in one direction, which carries no meaning.
                mean = matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
                matrix -= mean
                predictor = replace(predictor, shift=mean)
                if subwords:
                    subwords.matrix[:] -= mean
            strength = _WHITENING.get(plan.method) or _WHITENING.get(plan.loss)
            if strength and is_large and not subwords:
                predictor = replace(predictor, unwhitening=whiten(matrix, strength))
        subwords = subwords and replace(subwords, matrix=subwords.matrix.astype(np.float16))  # Most of a file's size.
        return {"matrix": Storage(matrix), "predictor": predictor, "subwords": subwords, "losses": self.losses}
