"""A map: words, their points on a plane, and their regions. Figures and the page are both drawn from it."""

from dataclasses import dataclass

import numpy as np

from wordfield.base.arrays import Floats, Indices
from wordfield.base.errors import SettingError, option_name
from wordfield.base.progress import Note, Progress
from wordfield.plotting.coordinates import Coordinates
from wordfield.plotting.projection import linear
from wordfield.plotting.regions import COLOURS, Region, k_means, word_regions
from wordfield.plotting.selection import Selection
from wordfield.plotting.settings import Settings
from wordfield.vectors.storage import unit
from wordfield.vectors.vectors import Vectors

_MIN_FOR_TSNE = 10
_SLOW_WORDS = 5000


@dataclass(frozen=True)
class Map:
    """Item i is at `points[i]`, in the region `regions[clusters[i]]`."""

    points: Floats
    clusters: Indices
    regions: list[Region]
    method: str
    caption: str

    @property
    def colours(self) -> Indices:
        """The number of each point's colour."""
        return np.array([region.colour for region in self.regions])[self.clusters[: len(self.points)]]


@dataclass(frozen=True)
class WordMap(Map):
    """Item i is `selection.words[i]`, whose vector is `matrix[i]`."""

    selection: Selection
    matrix: Floats

    @property
    def coordinates(self) -> Coordinates:
        """The points as a table."""
        x, y = self.points.T
        return {"word": self.selection.words, "x": x, "y": y, "cluster": self.clusters + 1}


def make_map(vectors: Vectors, selection: Selection, settings: Settings, progress: Progress) -> WordMap:
    """Project the words and cluster them."""
    vectors.storage.inverse_norms()  # Refuses NaN.
    matrix = vectors[selection.words]
    units = unit(matrix)
    if len(units) >= _SLOW_WORDS:
        progress(Note(f"Placing {len(units):,} words"))
    if selection.pairs:
        points, method = _project_pairs(matrix, selection.pairs, settings)
    else:
        points, method = project(units, settings)
    clusters = _around_given(units, selection) if settings.top is None else None
    clusters = np.unique(k_means(units, points) if clusters is None else clusters, return_inverse=True)[1]
    regions = word_regions(selection.words, units, points, clusters)
    return WordMap(points, clusters, regions, method, f"{method} of {selection.description}", selection, matrix)


def project(units: Floats, settings: Settings) -> tuple[Floats, str]:
    """Return a point for each unit vector, and the name of the method."""
    if settings.method == "pca" or len(units) < (_MIN_FOR_TSNE if settings.method is None else 3):
        return linear.pca(units), "PCA"
    from wordfield.plotting.projection.tsne import tsne

    return tsne(units, linear.pca(units), settings.seed), "t-SNE"


def _project_pairs(matrix: Floats, pairs: list[tuple[int, int]], settings: Settings) -> tuple[Floats, str]:
    """Project the raw vectors: normalizing them would distort the parallelograms."""
    if settings.method == "tsne":
        raise SettingError(f"t-SNE does not keep offsets, so it cannot show pairs. Leave out {option_name('method')}.")
    offset = np.mean([matrix[b] - matrix[a] for a, b in pairs], axis=0)
    if settings.method == "pca" or not offset.any():
        return linear.pca(matrix), "PCA"
    return linear.along(matrix, offset, pairs), "Mean offset (across) and an axis that separates the pairs (up)"


def _around_given(units: Floats, selection: Selection) -> Indices | None:
    """Make a cluster of each pair, or of each of a few given words, if the map has such."""
    if selection.pairs:
        centres = unit(np.array([units[a] + units[b] for a, b in selection.pairs]))
        clusters = (units @ centres.T).argmax(axis=1)
        for number, pair in enumerate(selection.pairs):
            clusters[list(pair)] = number
        return np.asarray(clusters)
    if 1 < selection.given <= len(COLOURS) and len(units) > selection.given:
        return np.asarray((units @ units[: selection.given].T).argmax(axis=1))
    return None
