"""A map: words, their points on a plane, and their clusters. Figures and the page are both drawn from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats
from wordfield.base.errors import SettingError, option_name
from wordfield.base.progress import Note, Progress
from wordfield.plotting.coordinates import Coordinates
from wordfield.plotting.projection import linear
from wordfield.plotting.selection import Selection
from wordfield.plotting.settings import Settings
from wordfield.vectors.storage import unit
from wordfield.vectors.vectors import Vectors

# For each cluster: the colour of its dots, and a darker one for labels that lie on top of them.
COLOURS = ("#1f66b3", "#d1600a", "#1b8748", "#c62a44", "#7a4bc0", "#0a8a96", "#8a5a2b", "#c23f9c", "#7d8000", "#52606f")
LABEL_COLOURS = tuple("#" + bytes(part * 3 // 4 for part in bytes.fromhex(colour[1:])).hex() for colour in COLOURS)

_MIN_FOR_TSNE = 10
_SLOW_WORDS = 5000
_WORDS_PER_CLUSTER = 6
_KMEANS_ITERATIONS = 15
_POSITION_WEIGHT = 0.5


@dataclass(frozen=True)
class WordMap:
    """Row i of `matrix`, `points` and `clusters` belongs to `selection.words[i]`."""

    selection: Selection
    matrix: Floats
    points: Floats
    clusters: NDArray[np.intp]
    caption: str
    coordinates: Coordinates
    noun: str = "word"  # What a point stands for.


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
    if clusters is None:
        clusters = _k_means(units, points)
    coordinates = {"word": selection.words, "x": points[:, 0], "y": points[:, 1], "cluster": clusters + 1}
    return WordMap(selection, matrix, points, clusters, f"{method} of {selection.description}", coordinates)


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


def _around_given(units: Floats, selection: Selection) -> NDArray[np.intp] | None:
    """Make a cluster of each pair, or of each of a few given words, if the map has such."""
    if selection.pairs:
        centres = unit(np.array([units[a] + units[b] for a, b in selection.pairs]))
        clusters = (units @ centres.T).argmax(axis=1)
        for number, pair in enumerate(selection.pairs):
            clusters[list(pair)] = number
        return np.asarray(clusters % len(COLOURS))
    if 1 < selection.given <= len(COLOURS) and len(units) > selection.given:
        return np.asarray((units @ units[: selection.given].T).argmax(axis=1))
    return None


def _k_means(units: Floats, points: Floats) -> NDArray[np.intp]:
    """Cluster by vector and by position together. By vector alone, the colours would speckle the map."""
    count = min(len(units) // _WORDS_PER_CLUSTER, len(COLOURS))
    rows = np.hstack([units, points * (_POSITION_WEIGHT / (points.std() or 1))])
    distances = [np.linalg.norm(rows - rows[0], axis=1)]
    while len(distances) < count:  # Farthest-first initialization.
        distances.append(np.linalg.norm(rows - rows[np.min(distances, axis=0).argmax()], axis=1))
    clusters = np.argmin(distances, axis=0)
    for _ in range(_KMEANS_ITERATIONS):
        centres = np.array([rows[clusters == cluster].mean(axis=0) for cluster in np.unique(clusters)])
        clusters = (rows @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=1)
    return np.asarray(clusters)
