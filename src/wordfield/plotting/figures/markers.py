"""A shape for each colour, so that groups can be told apart in grey."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.markers import MarkerStyle
from numpy.typing import ArrayLike, NDArray

from wordfield.base.arrays import Indices
from wordfield.plotting.regions import COLOURS

# Filled, open and stroked shapes take turns, since they differ even when small.
MARKERS = "oxs^+o*D^v"
SYMBOLS = "●×□▲+○★◇△▼"  # The same, to write in a label.
_IS_FILLED = np.array([symbol in "●▲★▼" for symbol in SYMBOLS])


def scatter(axes: Axes, points: NDArray[np.float64], groups: Indices, radii: ArrayLike, opacity: ArrayLike) -> None:
    """Draw each point in the colour and shape of its group, a number below `len(COLOURS)`. Radii are in points."""
    colours, is_filled = to_rgba_array(COLOURS)[groups], _IS_FILLED[groups]
    colours[:, 3] = opacity
    diameters = 2 * np.broadcast_to(radii, len(points))
    faces, widths = colours * is_filled[:, None], ~is_filled * diameters / 6
    dots = axes.scatter(points[:, 0], points[:, 1], diameters**2, zorder=2)
    dots.set(facecolor=faces, edgecolor=colours, linewidth=widths)
    shapes = [style.get_path().transformed(style.get_transform()) for style in map(MarkerStyle, MARKERS)]
    dots.set_paths([shapes[group] for group in groups.tolist()])
