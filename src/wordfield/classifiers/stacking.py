"""Stacking: choosing the folds, fitting the `Head` on held-out scores, and evaluating the model on them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

from wordfield.base.arrays import Floats, Indices, Mask
from wordfield.classifiers.head import Head, choose, log_probabilities
from wordfield.classifiers.metrics import HeldOut, overall
from wordfield.classifiers.sentences import Tokens, row_hashes
from wordfield.classifiers.settings import THRESHOLD

_FOLDS = 5
_MAX_MIXED_LABELS, _MIN_MIXED_ROWS = 50, 500
# Gaussian priors, which decide the head when rows are few. The scorers' weights share `_PRIOR_WEIGHT`.
_PRIOR_WEIGHT, _WEIGHT_PRECISION = 3.0, 0.3
_PRECISION = 20.0  # of the mixing and the bias
_TEMPERATURE_PENALTY, _SMOOTHING_PENALTY = 3.0, 10.0
_ITERATIONS = 60
_LOGIT_ADJUSTMENTS = (0.0, 0.2, 0.4, 0.6)
_INVERSE_TEMPERATURES = np.geomspace(0.5, 4, 31, dtype=np.float32)
_SMOOTHINGS = np.linspace(0, 0.7, 15, dtype=np.float32) ** 2


@dataclass(frozen=True)
class HeldOutData:
    """The scores and labels of held-out rows, with the priors for the head."""

    scores: Floats
    truth: Mask
    is_multi_label: bool
    priors: Floats  # Each label's frequency in all rows.
    min_weights: list[float]
    class_weights: Floats | None = None


def choose_folds(tokens: Tokens, truth: Mask, wanted_rows: int | None, seed: int) -> list[Indices]:
    """Return stratified folds of a fifth of the rows, as many as give about `wanted_rows`.

    Duplicates of a sentence stay in one fold, or the held-out score would reward memorizing.
    A label's only sentence is held out only if all rows are wanted (None): nothing could have taught it.
    """
    _, firsts, groups = np.unique(row_hashes(tokens.counts, seed), return_index=True, return_inverse=True)
    strata = np.column_stack([truth[firsts], ~truth[firsts].any(axis=1)])  # Having no label is a stratum too.
    counts = strata.sum(axis=0)
    rarest_first = np.argsort(counts, kind="stable")
    rarest = rarest_first[strata[:, rarest_first].argmax(axis=1)]  # Of each sentence's labels.
    order = np.argsort(rarest, kind="stable")
    order, wanted_rows = order[counts[rarest[order]] > bool(wanted_rows)], wanted_rows or len(truth)
    size = max(len(order) // (2 * wanted_rows), _FOLDS)  # A large table holds out less than a fifth.
    fold_of = np.full(len(firsts), -1)
    fold_of[order] = np.arange(len(order)) % size
    folds = [np.flatnonzero(fold_of[groups] == fold) for fold in range(min(_FOLDS, len(order)))]
    enough = np.searchsorted(np.cumsum([len(fold) for fold in folds]), wanted_rows) + 1
    return folds[:enough]


def first_copies(tokens: Tokens, truth: Mask, rows: Indices) -> Indices:
    """Return the indices in `rows` of those that do not repeat an earlier one's words and labels."""
    hashes = row_hashes(tokens.counts[rows], 0) + row_hashes(csr_array(truth[rows]), 1)
    return np.unique(hashes, return_index=True)[1]


def fit_head(data: HeldOutData) -> tuple[Head, list[float]]:
    """Return the head, and its loss at each iteration."""
    head, losses = _maximize_likelihood(data)
    if len(data.truth) and not data.is_multi_label:
        head = _calibrate(_adjust_logits(head, data) if data.class_weights is None else head, data)
    if data.class_weights is not None:  # A label whose rows count twice has twice the odds.
        head = replace(head, bias=head.bias + np.log(data.class_weights))
    return head, losses


def held_out_metrics(data: HeldOutData) -> HeldOut:
    """Evaluate each half of the rows with a head that was fitted on the other."""
    scores, truth, is_multi_label = data.scores, data.truth, data.is_multi_label
    probabilities = np.zeros(truth.shape, np.float32)
    halves = slice(0, None, 2), slice(1, None, 2)
    for own, other in (halves, halves[::-1]):
        head, _ = fit_head(replace(data, scores=scores[:, other], truth=truth[other]))
        probabilities[own] = head.probabilities(scores[:, own], is_multi_label)
    chosen = choose(probabilities, is_multi_label, THRESHOLD)
    return {"rows": len(truth), **overall(truth, chosen)}


def _maximize_likelihood(data: HeldOutData) -> tuple[Head, list[float]]:
    scores, truth, is_multi_label = np.ascontiguousarray(data.scores), data.truth, data.is_multi_label
    scorers, size, labels = scores.shape
    mixed = scorers if labels <= _MAX_MIXED_LABELS and size >= _MIN_MIXED_ROWS else 0
    prior = np.concatenate([np.full(scorers, _PRIOR_WEIGHT / scorers), np.zeros(mixed * labels**2 + labels)])
    precisions = np.where(np.arange(len(prior)) < scorers, _WEIGHT_PRECISION, _PRECISION)

    def unflatten(flat: NDArray[np.float64]) -> Head:
        weights, mixing, bias = np.split(flat.astype(np.float32), [scorers, len(flat) - labels])
        return Head(weights, mixing.reshape(mixed, labels, labels), bias, _SMOOTHINGS[:1])

    def objective(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = unflatten(flat).logits(scores)
        logs = log_probabilities(logits, is_multi_label)
        loss = -(logs - logits * ~truth if is_multi_label else logs * truth).sum(dtype=np.float64)
        errors = np.exp(logs) - truth
        parts = np.einsum("sij,ij->s", scores, errors), scores[:mixed].mT @ errors, errors.sum(axis=0)
        penalty = precisions * (flat - prior)  # The prior's gradient.
        return loss + penalty @ (flat - prior) / 2, np.concatenate([part.ravel() for part in parts]) + penalty

    losses = [objective(prior)[0]]
    best = minimize(
        objective,
        prior,
        jac=True,
        method="L-BFGS-B",
        bounds=[(least, None) for least in data.min_weights] + [(None, None)] * (len(prior) - scorers),
        callback=lambda intermediate_result: losses.append(intermediate_result.fun),
        options={"maxiter": _ITERATIONS, "ftol": 1e-5},
    )
    return unflatten(best.x), [float(loss) / max(size, 1) for loss in losses]


def _adjust_logits(head: Head, data: HeldOutData) -> Head:
    """A rare label is hardly ever the likeliest. Raise their logits while macro-F1 gains more than accuracy loses."""
    logits = head.logits(data.scores)
    shifts: Floats = np.outer(_LOGIT_ADJUSTMENTS, -np.log(data.priors)).astype(np.float32)

    def score(shift: Floats) -> float:
        metrics = overall(data.truth, choose(logits + shift, False, THRESHOLD))
        return metrics["accuracy"] + metrics["macro_f1"]

    return replace(head, bias=head.bias + max(shifts, key=score))


def _calibrate(head: Head, data: HeldOutData) -> Head:
    """Fit the inverse temperature and the smoothing, so that the top label's probability is its accuracy."""
    logits = head.logits(data.scores)
    is_right = data.truth[np.arange(len(logits)), logits.argmax(axis=1)]
    gaps = logits - logits.max(axis=1, keepdims=True)
    confidences = np.array([1 / np.exp(scale * gaps).sum(axis=1) for scale in _INVERSE_TEMPERATURES])
    tops = np.array([(1 - smoothing) * confidences + smoothing / logits.shape[1] for smoothing in _SMOOTHINGS])
    costs = -np.log(np.where(is_right, tops, 1 - tops) + 1e-6).sum(axis=2)
    costs += _TEMPERATURE_PENALTY * np.log(_INVERSE_TEMPERATURES) ** 2
    costs += _SMOOTHING_PENALTY * _SMOOTHINGS[:, None]
    row, column = divmod(int(np.argmin(costs)), len(_INVERSE_TEMPERATURES))
    scale = _INVERSE_TEMPERATURES[column]
    return Head(scale * head.scorer_weights, scale * head.mixing, scale * head.bias, _SMOOTHINGS[[row]])
