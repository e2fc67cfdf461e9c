"""Pictures of a model: its loss curve, and a classifier's confusion matrix."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike, NDArray

from wordfield.base.errors import InputError
from wordfield.plotting.figures.fonts import prepare_labels
from wordfield.plotting.figures.picture import Picture, own_style
from wordfield.plotting.regions import COLOURS
from wordfield.plotting.settings import PictureOptions

_MARKED_EPOCHS = 40
_NUMBERED_LABELS = 30
_NAMED_LABELS = 150
_MATRIX_BORDERS = 1.7, 0.9  # Inches, across and up, for the scale and the axes' titles.


@own_style()
def draw_losses(losses: Sequence[float | None], perplexities: Sequence[float], options: PictureOptions) -> Picture:
    """Draw the loss of each epoch, and beside it a language model's validation perplexity."""
    if all(loss is None for loss in losses):
        raise InputError("This model holds no losses. Only a model trained by wordfield and saved as .wf keeps them.")
    curves = {"Training loss": losses} | ({"Validation perplexity": perplexities} if perplexities else {})
    figure = Picture(1 + 4 * len(curves), 3.4, options)
    figure.coordinates = {"epoch": range(1, len(losses) + 1), "loss": list(losses)}
    if perplexities:
        figure.coordinates |= {"perplexity": [*perplexities, *[None] * len(losses)][: len(losses)]}
    grid = (1, len(curves)) if figure.room[0] > 1.3 * figure.room[1] else (len(curves), 1)
    for place, (name, values) in enumerate(curves.items()):
        axes = figure.add_subplot(*grid, place + 1, xlabel="Epoch", ylabel=name)
        epochs, measured = zip(*((i, value) for i, value in enumerate(values, 1) if value is not None), strict=True)
        axes.plot(epochs, measured, color=COLOURS[place], marker="o" if len(epochs) <= _MARKED_EPOCHS else "", ms=4)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="#e6e8eb")
    return figure


@own_style()
def draw_confusion(result: Mapping[str, Any], options: PictureOptions) -> Picture:
    """Draw how often each true label (a row) got each prediction (a column), shaded by its fraction of that label."""
    labels = result["labels"]
    count, counts = len(labels), _checked(result["confusion"], len(labels))
    # With several labels a sentence, the matrix adds up to none of these, so the evaluation's own metrics come first.
    rows = result.get("rows", counts.sum())
    accuracy = result.get("accuracy", np.trace(counts) / max(counts.sum(), 1))
    true_rows = {one["label"]: one["rows"] for one in result.get("classes", ())}
    totals = [true_rows.get(label, row.sum()) for label, row in zip(labels, counts, strict=True)]
    fractions = counts / np.maximum(totals, 1)[:, None]
    names, text_options = prepare_labels([str(label) for label in labels])
    side = float(np.clip(0.5 * count, 2.8, 14))
    size = min(10, 0.7 * 72 * side / min(count, _NAMED_LABELS))
    longest = max(map(_ems, names)) * size / 72
    is_tilted = longest > 0.9 * side / count
    needed = np.array([side + longest, side + 0.7 * longest * is_tilted])
    figure = Picture(needed[0] + _MATRIX_BORDERS[0], needed[1] + _MATRIX_BORDERS[1], options, "compressed")
    scale = max(((np.array(figure.room) - _MATRIX_BORDERS) / needed).min(), 0.1)
    side, size = side * scale, min(10, size * scale**0.35)  # The text shrinks less than the squares.
    size = min(size, 0.7 * 72 * side / min(count, _NAMED_LABELS))
    is_tilted = max(map(_ems, names)) * size / 72 > 0.9 * side / count
    true, predicted = np.indices(counts.shape).reshape(2, -1)
    texts = np.array(list(map(str, labels)), object)
    figure.coordinates = {
        "true": texts[true].tolist(),
        "predicted": texts[predicted].tolist(),
        "count": counts.ravel(),
        "share": fractions.ravel(),
    }
    axes = figure.add_subplot(xlabel="Predicted label", ylabel="True label")
    axes.set_title(f"Accuracy {accuracy:.1%} of {rows:,}", size=max(size, 8) + 1)
    image = axes.imshow(fractions, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    bar = figure.colorbar(image, label="Share of the true label", format=PercentFormatter(1), aspect=max(7 * side, 15))
    bar.ax.tick_params(labelsize=max(size, 7))
    bar.ax.spines[:].set_visible(False)

    step = -(-count // _NAMED_LABELS)
    tilt: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_tilted else {}
    axes.set_xticks(range(0, count, step), names[::step], size=size, **tilt, **text_options)
    axes.set_yticks(range(0, count, step), names[::step], size=size, **text_options)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if count <= _NUMBERED_LABELS:
        digits = min(size, 72 * side / count / (0.7 * len(f"{counts.max():,}") + 0.3))
        for (row, column), number in np.ndenumerate(counts):
            colour = "white" if fractions[row, column] > 0.55 else "#1c2430" if number else "#b4bcc6"
            axes.text(column, row, f"{number:,}", ha="center", va="center", size=digits, color=colour)
    return figure


def _ems(text: str) -> float:
    """Estimate a text's width, as a multiple of the font's size."""
    return sum(1 if unicodedata.east_asian_width(character) in "WF" else 0.65 for character in text)


def _checked(confusion: ArrayLike, count: int) -> NDArray[Any]:
    problem = InputError(f"The confusion matrix of {count:,} labels must be {count:,} rows of {count:,} counts.")
    try:
        counts = np.asarray(confusion)
    except ValueError:
        raise problem from None
    if not count or counts.shape != (count, count) or counts.dtype.kind not in "iu" or counts.min() < 0:
        raise problem
    return counts
