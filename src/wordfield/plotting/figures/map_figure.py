"""A map as a picture. Lengths are in typographic points."""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch
from numpy.typing import NDArray

from wordfield.base.errors import counted, listing, option_name, warn
from wordfield.plotting.figures.fonts import prepare_labels
from wordfield.plotting.figures.labels import OccupancyGrid
from wordfield.plotting.figures.markers import scatter
from wordfield.plotting.figures.picture import MUTED, Picture, own_style
from wordfield.plotting.maps import WordMap
from wordfield.plotting.regions import COLOURS, LABEL_COLOURS
from wordfield.plotting.settings import PictureOptions

INCH = 72
MORE_ROOM = f"Give a larger {option_name('size')}, or make an .html map, which can zoom in."
_CAPTION_HEIGHT = 18
_BORDERS = np.array([120, 50])  # Room for the outermost labels, across and up.
_DENSE_POINTS = 700  # With more dots than this, labels lie on top of pale dots, and only some words get one.
_MAX_DENSE_LABELS = 800
_PADDING, _DENSE_PADDING = (2.4, 0.8), (8, 5)
_ARROW: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 12, "shrinkA": 4, "shrinkB": 4, "linewidth": 1.2}


class Sheet(NamedTuple):
    """A figure that frames some points, a grid for its labels, and the points' places on that."""

    figure: Picture
    axes: Axes
    grid: OccupancyGrid
    dots: NDArray[np.float64]
    crowding: float  # How many points would be as dense on a figure of the size that suits them.


@own_style()
def draw_map(word_map: WordMap, options: PictureOptions) -> Picture:
    """Draw a dot for each word, an arrow for each pair, and every label that has room."""
    selection, points = word_map.selection, word_map.points.astype(np.float64)
    count = len(points)
    figure, axes, grid, dots, crowding = sheet = blank_map(points, word_map.caption, options)
    figure.coordinates = word_map.coordinates
    radii = np.full(count, np.interp(math.log10(crowding), [1.3, 2.5, 3.7, 5], [2.6, 2, 1.7, 0.6]))
    radii[: _bold_count(word_map)] = 3.4
    opacity = np.where(np.arange(count) < selection.given, 1, 0.35 if count > _DENSE_POINTS else 0.9)
    scatter(axes, points, colours := word_map.colours, radii, opacity)

    for i in range(selection.given if count > _DENSE_POINTS else count):
        grid.add_dot(dots[i], radii[i])
    for a, b in selection.pairs:
        colour = COLOURS[colours[a]]
        axes.add_patch(FancyArrowPatch(tuple(points[a]), tuple(points[b]), color=colour, **_ARROW))
        grid.add_line(dots[a], dots[b])
    if leaders := _label(sheet, word_map, radii):
        pixels = np.vstack(leaders) * figure.dpi / INCH + axes.bbox.p0
        lines = list(axes.transData.inverted().transform(pixels).reshape(-1, 2, 2))
        axes.add_collection(LineCollection(lines, color="#858d99", linewidth=0.4, zorder=1))
    return figure


def blank_map(points: NDArray[np.float64], caption: str, options: PictureOptions) -> Sheet:
    """Frame the points above a caption, with one scale for both axes."""
    low, high = points.min(axis=0), points.max(axis=0)
    usual = _usual_size(len(points), high - low)
    figure = Picture(usual[0] / INCH, (usual[1] + _CAPTION_HEIGHT) / INCH, options, layout="none")
    width, height = figure.get_size_inches() * INCH
    text = figure.text(8 / width, 5 / height, caption, size=7.5, color=MUTED, va="bottom")
    bottom = max(figure.wrap(text) * INCH + 8, _CAPTION_HEIGHT)
    size = np.array(figure.room) * INCH - (0, bottom)
    per_point = ((high - low) / (size - np.minimum(_BORDERS, size / 4))).max() or 1
    corner = (low + high - size * per_point) / 2
    xlim, ylim = zip(corner, corner + size * per_point, strict=True)
    axes = figure.add_axes((0, bottom / height, 1, size[1] / height), xlim=xlim, ylim=ylim)
    axes.set_axis_off()
    crowding = len(points) * usual.prod() / size.prod()
    return Sheet(figure, axes, OccupancyGrid(*size), (points - corner) / per_point, crowding)


def _bold_count(word_map: WordMap) -> int:
    """Count the words to draw in bold: the given ones, where there are others."""
    return word_map.selection.given % len(word_map.points)


def _usual_size(count: int, spans: NDArray[np.float64]) -> NDArray[np.float64]:
    width = np.interp(count, [10, 60, 300, _DENSE_POINTS], [5.5, 7.5, 10, 12]) * INCH
    height = (width - _BORDERS[0]) * spans[1] / (spans[0] or 1) + _BORDERS[1]
    return np.array([width, np.clip(height, 0.55 * width, 0.9 * width)])


def _label(sheet: Sheet, word_map: WordMap, radii: NDArray[np.float64]) -> list[Any]:
    """Draw the labels. Return the leader lines of those set apart from their dots."""
    _, axes, grid, dots, crowding = sheet
    words, given, count = word_map.selection.words, word_map.selection.given, len(dots)
    labels, text_options = prepare_labels(words[:_MAX_DENSE_LABELS])
    size = np.interp(crowding, [10, 60, 300], [11, 9, 7.5])
    text_options |= {"textcoords": "offset points", "ha": "center", "va": "center"}
    leaders, labelled = [], set()
    for i in _labelling_order(dots, _bold_count(word_map)) if count <= _DENSE_POINTS else range(len(labels)):
        font = {"size": size + 2, "weight": "bold"} if i < _bold_count(word_map) else {"size": size}
        colour = LABEL_COLOURS[word_map.regions[word_map.clusters[i]].colour]
        text = axes.annotate(labels[i], tuple(word_map.points[i]), (0, 0), color=colour, **font, **text_options)
        is_wanted = count <= _DENSE_POINTS or i < given
        padding = _PADDING if is_wanted else _DENSE_PADDING
        width, height = np.array(text.get_window_extent().size) * INCH / axes.figure.dpi + padding
        placement = grid.add_label(dots[i], radii[i] if is_wanted else 0, width, height, is_wanted=is_wanted)
        if placement is None:
            text.remove()
            continue
        labelled.add(i)
        text.xyann = placement.centre
        if placement.edge is not None:
            leaders.append([dots[i], dots[i] + placement.edge])
    if lost := [words[i] for i in range(count if count <= _DENSE_POINTS else given) if i not in labelled]:
        warn(f"There is no room to label {counted(len(lost), 'word')}: {listing(lost, 5)}. {MORE_ROOM}")
    return leaders


def _labelling_order(dots: NDArray[np.float64], bold_count: int) -> list[int]:
    """Place the bold words first, then those with the least room around them."""
    crowding = np.exp(-np.linalg.norm(dots[:, None] - dots, axis=2) / 10).sum(axis=1)
    crowding[:bold_count] = np.inf
    return list(np.argsort(-crowding, kind="stable"))
