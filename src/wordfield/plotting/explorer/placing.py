"""Places for the items of a page that are not on its map."""

import numpy as np

from wordfield.base.arrays import Floats, Indices
from wordfield.vectors.search import Excluded, nearest
from wordfield.vectors.storage import Storage

_ANCHORS = 4
_INVERSE_TEMPERATURE = 20
_REACH, _OFFSET = 4, 0.4  # In the usual distance between points.
_GOLDEN_ANGLE = 2.39996


def beside(units: Floats, mapped: Floats, points: Floats, excluded: Excluded = ()) -> tuple[Floats, Indices]:
    """Return a point for each unit vector, among those of its nearest in `mapped`, and the nearest of these."""
    anchors, cosines = nearest(Storage(mapped), units, excluded or [()] * len(units), _ANCHORS)
    cosines = np.maximum(cosines, -1)
    spacing = (np.ptp(points, axis=0).max() or 1) / len(points) ** 0.5
    # Anchors far from the first count little: midway between two senses is neither.
    apart = np.linalg.norm(points[anchors] - points[anchors[:, :1]], axis=2) / (_REACH * spacing)
    weights = np.exp(_INVERSE_TEMPERATURE * (cosines - cosines[:, :1]) - apart**2)[..., None]
    angles = _GOLDEN_ANGLE * np.arange(len(units))  # So that no two share a place.
    offsets = _OFFSET * spacing * np.column_stack([np.cos(angles), np.sin(angles)])
    places = (weights * points[anchors]).sum(axis=1) / weights.sum(axis=1) + offsets
    return places.astype(np.float32), anchors[:, 0]


def with_the_rest(units: Floats, points: Floats) -> tuple[Floats, Indices]:
    """Extend the points of the first unit vectors to all. Also return the mapped item that each is, or is nearest."""
    places, anchors = beside(units[len(points) :], units[: len(points)], points)
    return np.vstack([points, places]), np.concatenate([np.arange(len(points)), anchors])
