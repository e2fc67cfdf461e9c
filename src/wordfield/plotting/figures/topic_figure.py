"""A map of documents, coloured by topic."""

import numpy as np

from wordfield.base.errors import counted, warn
from wordfield.plotting.figures.fonts import prepare_labels
from wordfield.plotting.figures.map_figure import INCH, MORE_ROOM, blank_map
from wordfield.plotting.figures.markers import SYMBOLS, scatter
from wordfield.plotting.figures.picture import Picture, own_style
from wordfield.plotting.regions import LABEL_COLOURS
from wordfield.plotting.settings import PictureOptions
from wordfield.plotting.topic_map import TopicMap

_BOX = {"boxstyle": "round,pad=0.25", "facecolor": "white", "alpha": 0.9, "linewidth": 0.8}


@own_style()
def draw_topics(topic_map: TopicMap, options: PictureOptions) -> Picture:
    """Draw a dot for each document, and each topic's name among its dots."""
    points = topic_map.points.astype(np.float64)
    figure, axes, grid, _, crowding = blank_map(points, topic_map.caption, options)
    figure.coordinates = topic_map.coordinates
    radius = np.interp(np.log10(crowding), [1.3, 2.5, 3.7, 5], [3.5, 2.6, 1.9, 0.6])
    scatter(axes, points, topic_map.colours, radius, 0.7)
    shown = [(region, region.place) for region in topic_map.regions if region.place]
    labels, style = prepare_labels([f"{SYMBOLS[region.colour]} {region.name}" for region, _ in shown], longest=38)
    size = np.interp(len(shown) * crowding / len(points), [15, 16, 60], [10, 8.5, 6.5])
    style |= {"textcoords": "offset points", "ha": "center", "va": "center", "size": size}
    lost = 0
    for label, (region, place) in zip(labels, shown, strict=True):
        colour = LABEL_COLOURS[region.colour]
        text = axes.annotate(label, place, (0, 0), color=colour, bbox=_BOX | {"edgecolor": colour}, **style)
        width, height = np.array(text.get_window_extent().size) * INCH / figure.dpi + 9
        dot = (axes.transData.transform(place) - axes.bbox.p0) * INCH / figure.dpi
        if placement := grid.add_label(dot, 0, width, height, is_wanted=True, may_cover=True):
            text.xyann = placement.centre
        else:
            text.remove()
            lost += 1
    if lost:
        warn(f"There is no room to name {counted(lost, 'topic')}. {MORE_ROOM}")
    return figure
