"""A map of documents, coloured by topic."""

import numpy as np

from wordfield.base.errors import counted, warn
from wordfield.plotting.figures.fonts import prepare_labels
from wordfield.plotting.figures.map_figure import INCH, blank_map
from wordfield.plotting.figures.picture import Picture, own_style
from wordfield.plotting.maps import COLOURS, LABEL_COLOURS, WordMap

_BOX = {"boxstyle": "round,pad=0.25", "facecolor": "white", "alpha": 0.9, "linewidth": 0.8}


@own_style()
def draw_topics(word_map: WordMap, title: str | None) -> Picture:
    """Draw a dot for each document. The map's given words are the topics' names, which stand among their dots."""
    given, points = word_map.selection.given, word_map.points.astype(np.float64)
    figure, axes, grid, dots = blank_map(points, word_map.caption, title)
    area = np.interp(np.log10(len(points)), [1.3, 2.5, 3.7, 5], [50, 22, 9, 1])
    colours = np.array(COLOURS)[word_map.clusters[given:]]
    axes.scatter(points[given:, 0], points[given:, 1], area, colours, alpha=0.55, linewidths=0)
    labels, options = prepare_labels(word_map.selection.words[:given], longest=36)
    options |= {"textcoords": "offset points", "ha": "center", "va": "center", "size": 10 if given <= 15 else 8.5}
    lost = 0
    for label, point, dot, cluster in zip(labels, points, dots, word_map.clusters, strict=False):
        colour = LABEL_COLOURS[cluster]
        text = axes.annotate(label, tuple(point), (0, 0), color=colour, bbox=_BOX | {"edgecolor": colour}, **options)
        width, height = np.array(text.get_window_extent().size) * INCH / figure.dpi + 9
        if placement := grid.add_label(dot, 0, width, height, is_wanted=True, may_cover=True):
            text.xyann = placement.centre
        else:
            text.remove()
            lost += 1
    if lost:
        warn(f"There is no room to name {counted(lost, 'topic')}. An .html map can zoom in.")
    return figure
