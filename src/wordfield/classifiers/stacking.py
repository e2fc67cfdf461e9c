"""Fitting the `Head` on held-out scores, and scoring the whole model on them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from wordfield.base.arrays import Floats, Mask
from wordfield.classifiers.head import Head, choose, log_probabilities
from wordfield.classifiers.metrics import HeldOut, overall
from wordfield.classifiers.settings import THRESHOLD

_MAX_MIXED_LABELS, _MIN_MIXED_ROWS = 50, 500
# Priors, which decide the head when rows are few. The scorers' trusts share the total.
_USUAL_TRUST, _TRUST_PRECISION = 3.0, 0.3
_PRECISION = 20.0  # of the mixing and the bias
_SHARPNESS_COST, _DOUBT_COST = 3.0, 10.0
_ITERATIONS = 60
_FAVOURS = (0.0, 0.2, 0.4, 0.6)
_SHARPNESSES = np.geomspace(0.5, 4, 31, dtype=np.float32)
_DOUBTS = np.linspace(0, 0.7, 15, dtype=np.float32) ** 2


@dataclass(frozen=True)
class Evidence:
    """Held-out rows, and what is known before seeing them."""

    scores: Floats
    truth: Mask
    is_multi_label: bool
    shares: Floats  # How common each label is.
    least_trusts: list[float]


def fit_head(evidence: Evidence) -> tuple[Head, list[float]]:
    """Return the head, and its loss at each pass over the rows."""
    head, losses = _maximise_likelihood(evidence)
    if evidence.is_multi_label or not len(evidence.truth):
        return head, losses
    return _calibrate(_favour_rare_labels(head, evidence), evidence), losses


def held_out_scores(evidence: Evidence) -> HeldOut:
    """Score each half of the rows with a head that was fitted on the other."""
    scores, truth, is_multi_label = evidence.scores, evidence.truth, evidence.is_multi_label
    probabilities = np.zeros(truth.shape, np.float32)
    halves = slice(0, None, 2), slice(1, None, 2)
    for own, other in (halves, halves[::-1]):
        head, _ = fit_head(replace(evidence, scores=scores[:, other], truth=truth[other]))
        probabilities[own] = head.probabilities(scores[:, own], is_multi_label)
    chosen = choose(probabilities, is_multi_label, THRESHOLD)
    return {"rows": len(truth), **overall(truth, chosen)}


def _maximise_likelihood(evidence: Evidence) -> tuple[Head, list[float]]:
    scores, truth, is_multi_label = np.ascontiguousarray(evidence.scores), evidence.truth, evidence.is_multi_label
    scorers, size, labels = scores.shape
    mixed = scorers if labels <= _MAX_MIXED_LABELS and size >= _MIN_MIXED_ROWS else 0
    prior = np.concatenate([np.full(scorers, _USUAL_TRUST / scorers), np.zeros(mixed * labels**2 + labels)])
    precisions = np.where(np.arange(len(prior)) < scorers, _TRUST_PRECISION, _PRECISION)

    def unflatten(flat: NDArray[np.float64]) -> Head:
        trust, mixing, bias = np.split(flat.astype(np.float32), [scorers, len(flat) - labels])
        return Head(trust, mixing.reshape(mixed, labels, labels), bias, _DOUBTS[:1])

    def objective(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = unflatten(flat).logits(scores)
        logs = log_probabilities(logits, is_multi_label)
        loss = -(logs - logits * ~truth if is_multi_label else logs * truth).sum(dtype=np.float64)
        errors = np.exp(logs) - truth
        parts = np.einsum("sij,ij->s", scores, errors), scores[:mixed].mT @ errors, errors.sum(axis=0)
        pull = precisions * (flat - prior)
        return loss + pull @ (flat - prior) / 2, np.concatenate([part.ravel() for part in parts]) + pull

    losses = [objective(prior)[0]]
    best = minimize(
        objective,
        prior,
        jac=True,
        method="L-BFGS-B",
        bounds=[(least, None) for least in evidence.least_trusts] + [(None, None)] * (len(prior) - scorers),
        callback=lambda intermediate_result: losses.append(intermediate_result.fun),
        options={"maxiter": _ITERATIONS, "ftol": 1e-5},
    )
    return unflatten(best.x), [float(loss) / max(size, 1) for loss in losses]


def _favour_rare_labels(head: Head, evidence: Evidence) -> Head:
    """The likeliest label is hardly ever a rare one. Lean toward them while macro-F1 gains more than accuracy loses."""
    logits = head.logits(evidence.scores)
    shifts: Floats = np.outer(_FAVOURS, -np.log(evidence.shares)).astype(np.float32)

    def merit(shift: Floats) -> float:
        figures = overall(evidence.truth, choose(logits + shift, False, THRESHOLD))
        return figures["accuracy"] + figures["macro_f1"]

    return replace(head, bias=head.bias + max(shifts, key=merit))


def _calibrate(head: Head, evidence: Evidence) -> Head:
    """Scale the logits and set the doubt, so that the chosen label's probability is the chance that it is right."""
    logits = head.logits(evidence.scores)
    is_right = evidence.truth[np.arange(len(logits)), logits.argmax(axis=1)]
    gaps = logits - logits.max(axis=1, keepdims=True)
    sure = np.array([1 / np.exp(sharpness * gaps).sum(axis=1) for sharpness in _SHARPNESSES])
    costs = []
    for doubt in _DOUBTS:
        top = (1 - doubt) * sure + doubt / logits.shape[1]
        surprise = -np.log(np.where(is_right, top, 1 - top) + 1e-6).sum(axis=1)
        costs.append(surprise + _SHARPNESS_COST * np.log(_SHARPNESSES) ** 2 + _DOUBT_COST * doubt)
    row, column = divmod(int(np.argmin(costs)), len(_SHARPNESSES))
    sharpness = _SHARPNESSES[column]
    return Head(sharpness * head.trust, sharpness * head.mixing, sharpness * head.bias, _DOUBTS[[row]])
