"""Vectors for terms, learnt from a collection alone.

    document = unit(sum over its terms t of ln(1 + count_t) idf_t r_t)

The rows r start as the truncated SVD of TF-IDF (Halko et al. 2011). Then each document's terms are split at random
in two, and the parts must find each other among a batch: a softmax over their cosines, in both directions.
"""

import math
from dataclasses import replace

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.progress import Progress, task_meter
from wordfield.documents.kernels import adagrad
from wordfield.documents.sparse import Sparse
from wordfield.vectors.storage import inverse_norms

DIM = 256

_SVD_DOCUMENTS = 30_000
_BATCH, _RATE = 512, 0.6
_STEPS, _USUAL_DOCUMENTS, _MAX_EPOCHS = 50, 5_000, 15  # The steps grow with the square root of the documents.
# Short texts have little in common with their own other part, so they get a softer softmax and more even parts.
_LENGTHS, _INVERSE_TEMPERATURES, _SHARES = (20, 100), (3, 5), (0.5, 0.3)


def learn(counts: Sparse, idf: Floats, random: np.random.Generator, progress: Progress) -> Floats:
    """Return a row for each column of `counts`, already multiplied by its IDF."""

    def weighted(documents: Sparse) -> Sparse:
        return replace(documents, values=np.log1p(documents.values, dtype=np.float32) * idf[documents.columns])

    table = _svd(weighted(counts.take(random.permutation(len(counts))[:_SVD_DOCUMENTS])), len(idf), random)
    size, length = min(_BATCH, len(counts)), len(counts.columns) / len(counts)
    per_epoch, squares = len(counts) // size, np.zeros(len(table), np.float32)
    usual = round(_STEPS * math.sqrt(max(len(counts) / _USUAL_DOCUMENTS, 1)))
    steps = min(max(usual, per_epoch), _MAX_EPOCHS * per_epoch)
    scale, share = (float(np.interp(length, _LENGTHS, ends)) for ends in (_INVERSE_TEMPERATURES, _SHARES))
    meter = task_meter("Learning", steps, progress)
    for step in range(steps):
        if step % per_epoch == 0:
            batches = random.permutation(len(counts))[: per_epoch * size].reshape(-1, size)
        batch = weighted(counts.take(batches[step % per_epoch]))
        is_first = random.random(len(batch.columns), np.float32) < share
        parts = Sparse.stacked([batch.where(is_first), batch.where(~is_first)])
        uses = parts.transposed(len(table))
        used = np.flatnonzero(uses.lengths)
        uses = Sparse.of(uses.lengths[used], uses.columns, uses.values)
        adagrad(table, squares, used, uses @ gradients(parts @ table, scale), _RATE * (1 - step / steps))
        meter.done += 1
        meter.report(1, math.nan, epoch_done=False)
    table *= idf[:, None]
    return table


def gradients(sums: Floats, scale: float) -> Floats:
    """Return the loss's gradient over `scale`, for the first parts of a batch and then the second parts."""
    inverse = inverse_norms(sums)[:, None]
    units = sums * inverse
    first, second = np.split(units, 2)
    odds = np.exp((scale * first) @ second.T)
    errors = odds * (1 / odds.sum(1, keepdims=True) + 1 / odds.sum(0))
    errors[np.diag_indices(len(errors))] -= 2
    slopes = np.concatenate([errors @ second, errors.T @ first])
    slopes -= units * np.vecdot(slopes, units)[:, None]
    return np.asarray(slopes * inverse)


def _svd(documents: Sparse, terms: int, random: np.random.Generator) -> Floats:
    """Return the terms' singular vectors, times the roots of the singular values, at a mean square length of 1."""
    rows = np.repeat(np.arange(len(documents)), documents.lengths)
    norms = np.sqrt(np.bincount(rows, documents.values**2, len(documents))).astype(np.float32)
    documents = replace(documents, values=documents.values / norms[rows])
    by_term = documents.transposed(terms)
    noise = random.random((len(documents), DIM), np.float32) - 0.5
    table = _rescaled(by_term @ _rescaled(documents @ (by_term @ noise), 0), 0.5)
    return np.asarray(table * np.float32(math.sqrt(terms / (np.vdot(table, table) or 1))))


def _rescaled(matrix: Floats, power: float) -> Floats:
    """Rotate a matrix to its principal axes, and raise its singular values to a power. Noise is dropped."""
    squares, axes = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))
    is_real = squares > 1e-7 * squares[-1]
    scales = is_real * np.where(is_real, squares, 1) ** ((power - 1) / 2)
    return np.asarray(matrix @ (axes * scales).astype(np.float32))
