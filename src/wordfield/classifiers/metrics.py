"""Classification metrics. `truth` and `chosen` tell, for each sentence and label, whether it applies."""

from itertools import compress
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Mask
from wordfield.classifiers.head import choose

_CALIBRATION_BINS = 10
_MIN_PROBABILITIES = 0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99


class Scores(TypedDict):
    """The fraction of rows whose labels are all right, and the mean F1 of the labels that occur."""

    accuracy: float
    macro_f1: float


class HeldOut(Scores):
    """The metrics on some `rows`."""

    rows: int


class LabelScores(TypedDict):
    """The metrics of one label, and how many `rows` truly have it."""

    label: str
    precision: float
    recall: float
    f1: float
    rows: int


class Mistake(TypedDict):
    """A text with its true `label`, and the wrong one with its probability."""

    text: str
    label: str
    predicted: str
    probability: float


class Coverage(TypedDict):
    """The share of the rows that get an answer at a `min_probability`, and the accuracy of those answers."""

    min_probability: float
    coverage: float
    accuracy: float | None


class Report(HeldOut):
    """An evaluation. `confusion` counts true by predicted `labels`, and the most confident `mistakes` come first."""

    calibration_error: float
    classes: list[LabelScores]
    labels: list[str]
    confusion: list[list[int]]
    mistakes: list[Mistake]
    guesses: int
    coverage: list[Coverage]


def report(
    texts: list[str],
    truth: Mask,
    probabilities: Floats,
    is_guess: Mask,
    labels: list[str],
    is_multi_label: bool,
    threshold: float,
    min_probability: float | None = None,
) -> Report:
    """Gather the metrics below."""
    chosen = choose(probabilities, is_multi_label, threshold)
    is_scored = np.ones_like(chosen) if is_multi_label else chosen
    wrong = np.flatnonzero((truth != chosen).any(axis=1))
    wrong = wrong[np.argsort(-probabilities[wrong].max(axis=1), kind="stable")]
    columns = (
        [texts[row] for row in wrong],
        label_texts(truth[wrong], labels),
        label_texts(chosen[wrong], labels),
        probabilities[wrong].max(axis=1).tolist(),
    )
    return {
        **overall(truth, chosen),
        "calibration_error": calibration_error(probabilities[is_scored], truth[is_scored]),
        "rows": len(texts),
        "classes": by_label(truth, chosen, labels),
        "labels": labels,
        "confusion": confusion(truth, chosen),
        "mistakes": [
            {"text": text, "label": label, "predicted": predicted, "probability": probability}
            for text, label, predicted, probability in zip(*columns, strict=True)
        ],
        "guesses": int(is_guess.sum()),
        "coverage": coverage(probabilities.max(axis=1), (truth == chosen).all(axis=1), min_probability),
    }


def coverage(probabilities: Floats, are_right: Mask, extra: float | None) -> list[Coverage]:
    """Tell what abstaining would gain and cost, at the usual probabilities and an extra one."""
    table = []
    for least in sorted({*_MIN_PROBABILITIES, extra or 0.0}):
        answers = are_right[probabilities.astype(np.float64) >= least]
        accuracy = float(answers.mean()) if len(answers) else None
        table.append(Coverage(min_probability=least, coverage=len(answers) / len(are_right), accuracy=accuracy))
    return table


def overall(truth: Mask, chosen: Mask) -> Scores:
    """Return accuracy and macro-F1."""
    hits, either = (truth & chosen).sum(axis=0), truth.sum(axis=0) + chosen.sum(axis=0)
    return {
        "accuracy": float((truth == chosen).all(axis=1).mean()),
        "macro_f1": float(_ratio(2 * hits, either)[either > 0].mean()) if either.any() else 1.0,
    }


def by_label(truth: Mask, chosen: Mask, labels: list[str]) -> list[LabelScores]:
    """Return each label's precision, recall, F1 and number of true rows."""
    hits, rows, given = (truth & chosen).sum(axis=0), truth.sum(axis=0), chosen.sum(axis=0)
    columns = [_ratio(hits, given), _ratio(hits, rows), _ratio(2 * hits, rows + given), rows]
    return [
        LabelScores(label=label, precision=precision, recall=recall, f1=f1, rows=count)
        for label, precision, recall, f1, count in zip(labels, *(column.tolist() for column in columns), strict=True)
    ]


def confusion(truth: Mask, chosen: Mask) -> list[list[int]]:
    """Count true x predicted labels. With several labels, each one missed is paired with each one wrongly given."""
    from scipy.sparse import csr_array

    missed, added = (csr_array(mask).astype(np.int64) for mask in (truth & ~chosen, chosen & ~truth))
    counts: list[list[int]] = (np.diag((truth & chosen).sum(axis=0)) + (missed.T @ added).toarray()).tolist()
    return counts


def calibration_error(probabilities: Floats, are_right: Mask) -> float:
    """Return the expected calibration error: the mean gap between probability and accuracy, in equal-width bins."""
    bins = np.minimum(probabilities * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(np.intp)
    return float(np.abs(np.bincount(bins, probabilities - are_right)).sum() / bins.size)


def label_texts(mask: Mask, labels: list[str]) -> list[str]:
    """Write each row's labels."""
    if (mask.sum(axis=1) == 1).all():
        return list(map(labels.__getitem__, mask.argmax(axis=1).tolist()))
    return [", ".join(compress(labels, row)) for row in mask.tolist()]


def _ratio(parts: NDArray[np.int64], wholes: NDArray[np.int64]) -> NDArray[np.float64]:
    return parts / np.maximum(wholes, 1)
