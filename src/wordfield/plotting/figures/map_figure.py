"""A map as a picture. Lengths are in typographic points."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patches import FancyArrowPatch
from numpy.typing import NDArray

from wordfield.base.errors import counted, listing, warn
from wordfield.plotting.figures.fonts import lettering
from wordfield.plotting.figures.labels import Sheet
from wordfield.plotting.figures.picture import MUTED, Picture, own_style
from wordfield.plotting.maps import COLOURS, INKS, WordMap

_INCH = 72
_FOOT = 18  # Room for the caption.
_BORDERS = np.array([120, 50])  # Room for the outermost labels, across and up.
_CROWD = 700  # With more dots than this, labels lie on top of pale dots, and only some words get one.
_CROWD_LABELS = 800
_PADDING, _CROWD_PADDING = (2.4, 0.8), (8, 5)
_ARROW: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 12, "shrinkA": 4, "shrinkB": 4, "linewidth": 1.2}


@own_style()
def draw_map(word_map: WordMap, title: str | None) -> Picture:
    """Draw a dot for each word, an arrow for each pair, and every label that has room."""
    selection, places = word_map.selection, word_map.places.astype(np.float64)
    count = len(places)
    size, corner, per_point = _frame(places)
    figure = Picture(size[0] / _INCH, (size[1] + _FOOT) / _INCH, title, layout="none")
    whole = figure.get_figheight() * _INCH
    figure.text(8 / size[0], 7 / whole, word_map.caption, size=7.5, color=MUTED)
    xlim, ylim = zip(corner, corner + size * per_point, strict=True)
    axes = figure.add_axes((0, _FOOT / whole, 1, size[1] / whole), xlim=xlim, ylim=ylim)
    axes.set_axis_off()

    colours = np.array(COLOURS)[word_map.clusters]
    radii = np.full(count, np.interp(math.log10(count), [1.3, 2.5, 3.7, 5], [2.6, 1.8, 1.7, 0.6]))
    radii[: _stressed(word_map)] = 3.4
    opacity = np.where(np.arange(count) < selection.given, 1, 0.3 if count > _CROWD else 0.85)
    axes.scatter(places[:, 0], places[:, 1], (2 * radii) ** 2, to_rgba_array(colours, opacity), linewidths=0, zorder=2)

    sheet, dots = Sheet(*size), (places - corner) / per_point
    for i in range(selection.given if count > _CROWD else count):
        sheet.add_dot(dots[i], radii[i])
    for a, b in selection.pairs:
        axes.add_patch(FancyArrowPatch(tuple(places[a]), tuple(places[b]), color=colours[a], **_ARROW))
        sheet.add_line(dots[a], dots[b])
    if leaders := _label(axes, word_map, sheet, dots, radii):
        lines = list(corner + np.array(leaders) * per_point)
        axes.add_collection(LineCollection(lines, color="#9aa2ad", linewidth=0.4, zorder=1))
    return figure


def _stressed(word_map: WordMap) -> int:
    """Count the words to draw in bold: the given ones, where there are others."""
    return word_map.selection.given % len(word_map.places)


def _frame(places: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
    """Return the drawing's size, the place of its lower left corner, and its one scale for both directions."""
    low, high = places.min(axis=0), places.max(axis=0)
    spans = high - low
    width = np.interp(len(places), [10, 60, 300, _CROWD], [5.5, 7.5, 10, 12]) * _INCH
    height = (width - _BORDERS[0]) * spans[1] / (spans[0] or 1) + _BORDERS[1]
    size = np.array([width, np.clip(height, 0.55 * width, 0.9 * width)])
    per_point = (spans / (size - _BORDERS)).max() or 1
    return size, (low + high - size * per_point) / 2, per_point


def _label(
    axes: Axes, word_map: WordMap, sheet: Sheet, dots: NDArray[np.float64], radii: NDArray[np.float64]
) -> list[Any]:
    """Write the labels. Return the lines that lead to those set apart from their dots."""
    words, given, count = word_map.selection.words, word_map.selection.given, len(dots)
    labels, plain = lettering(words[:_CROWD_LABELS])
    size = np.interp(count, [10, 60, 300], [11, 9, 7.5])
    plain |= {"textcoords": "offset points", "ha": "center", "va": "center"}
    leaders, labelled = [], set()
    for i in _turns(dots, _stressed(word_map)) if count <= _CROWD else range(len(labels)):
        font = {"size": size + 2, "weight": "bold"} if i < _stressed(word_map) else {"size": size}
        colour = (COLOURS if count <= _CROWD else INKS)[word_map.clusters[i]]
        text = axes.annotate(labels[i], tuple(word_map.places[i]), (0, 0), color=colour, **font, **plain)
        is_wanted = count <= _CROWD or i < given
        padding = _PADDING if is_wanted else _CROWD_PADDING
        width, height = np.array(text.get_window_extent().size) * _INCH / axes.figure.dpi + padding
        spot = sheet.add_label(dots[i], radii[i] if is_wanted else 0, width, height, may_lead=is_wanted)
        if spot is None:
            text.remove()
            continue
        labelled.add(i)
        text.xyann = spot.centre
        if spot.edge is not None:
            leaders.append([dots[i], dots[i] + spot.edge])
    if lost := [words[i] for i in range(count if count <= _CROWD else given) if i not in labelled]:
        warn(f"There is no room to label {counted(len(lost), 'word')}: {listing(lost, 5)}. An .html map can zoom in.")
    return leaders


def _turns(dots: NDArray[np.float64], stressed: int) -> list[int]:
    """Let the stressed words choose first, then those with the least room around them."""
    crowding = np.exp(-np.linalg.norm(dots[:, None] - dots, axis=2) / 10).sum(axis=1)
    crowding[:stressed] = np.inf
    return list(np.argsort(-crowding, kind="stable"))
