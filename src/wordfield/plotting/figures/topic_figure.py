"""A map of documents, coloured by topic."""

import numpy as np

from wordfield.base.errors import counted, warn
from wordfield.plotting.figures.fonts import prepare_labels
from wordfield.plotting.figures.map_figure import INCH, MORE_ROOM, blank_map
from wordfield.plotting.figures.markers import SYMBOLS, scatter
from wordfield.plotting.figures.picture import Picture, own_style
from wordfield.plotting.maps import LABEL_COLOURS, WordMap
from wordfield.plotting.settings import PictureOptions

_BOX = {"boxstyle": "round,pad=0.25", "facecolor": "white", "alpha": 0.9, "linewidth": 0.8}


@own_style()
def draw_topics(word_map: WordMap, options: PictureOptions) -> Picture:
    """Draw a dot for each document. The map's given words are the topics' names, which stand among their dots."""
    given, points = word_map.selection.given, word_map.points.astype(np.float64)
    figure, axes, grid, dots, crowding = blank_map(points, word_map.caption, options)
    figure.coordinates = word_map.coordinates
    radius = np.interp(np.log10(crowding), [1.3, 2.5, 3.7, 5], [3.5, 2.6, 1.9, 0.6])
    scatter(axes, points[given:], word_map.clusters[given:], radius, 0.7)
    names = zip(word_map.clusters, word_map.selection.words[:given], strict=False)
    labels, style = prepare_labels([f"{SYMBOLS[cluster]} {name}" for cluster, name in names], longest=38)
    size = np.interp(given * crowding / len(points), [15, 16, 60], [10, 8.5, 6.5])
    style |= {"textcoords": "offset points", "ha": "center", "va": "center", "size": size}
    lost = 0
    for label, point, dot, cluster in zip(labels, points, dots, word_map.clusters, strict=False):
        colour = LABEL_COLOURS[cluster]
        text = axes.annotate(label, tuple(point), (0, 0), color=colour, bbox=_BOX | {"edgecolor": colour}, **style)
        width, height = np.array(text.get_window_extent().size) * INCH / figure.dpi + 9
        if placement := grid.add_label(dot, 0, width, height, is_wanted=True, may_cover=True):
            text.xyann = placement.centre
        else:
            text.remove()
            lost += 1
    if lost:
        warn(f"There is no room to name {counted(lost, 'topic')}. {MORE_ROOM}")
    return figure
