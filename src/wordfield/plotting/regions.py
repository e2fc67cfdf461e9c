"""The named, coloured parts of a map: clusters of words, or topics of documents."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from wordfield.base.arrays import Floats, Indices
from wordfield.vectors.storage import unit

# The colours of dots, and a darker one of each for labels that lie on top of them.
COLOURS = ("#1f66b3", "#d1600a", "#1b8748", "#c62a44", "#7a4bc0", "#0a8a96", "#8a5a2b", "#c23f9c", "#7d8000", "#52606f")
LABEL_COLOURS = tuple("#" + bytes(part * 3 // 4 for part in bytes.fromhex(colour[1:])).hex() for colour in COLOURS)
NAME_WORDS = 3

_JUDGED_POINTS = 500
_WORDS_PER_CLUSTER = 6
_MAX_CLUSTERS = 30
_KMEANS_ITERATIONS = 15
_POSITION_WEIGHT = 0.5
_MIN_CANDIDATES, _STEM_LETTERS = 30, 4


@dataclass(frozen=True)
class Region:
    """`members` are its items from the most typical on. It has no `place` if none of them is on the map."""

    name: str
    members: Indices
    place: tuple[float, float] | None
    colour: int


def make_regions(names: list[str], members: list[Indices], points: Floats) -> list[Region]:
    """Put each name where its points are densest. There are few colours, so each is used again as far off as can be."""
    regions = []
    places, colours = np.zeros((0, 2)), np.zeros(0, np.intp)
    for name, items in zip(names, members, strict=True):
        if not len(own := points[np.sort(items[items < len(points)])[:_JUDGED_POINTS]]):
            regions.append(Region(name, items, None, len(COLOURS) - 1))
            continue
        place = own[np.quantile(np.linalg.norm(own[:, None] - own, axis=2), 0.4, axis=1).argmin()]
        nearest_use = np.full(len(COLOURS), np.inf)
        np.minimum.at(nearest_use, colours, np.linalg.norm(places - place, axis=1))
        regions.append(Region(name, items, (float(place[0]), float(place[1])), int(nearest_use.argmax())))
        places, colours = np.vstack([places, place]), np.append(colours, regions[-1].colour)
    return regions


def word_regions(words: list[str], units: Floats, points: Floats, clusters: Indices) -> list[Region]:
    """Name each cluster by the words nearest to its centre, among its commonest."""
    names, members = [], []
    for cluster in range(clusters.max() + 1):
        own = np.flatnonzero(clusters == cluster)
        fits = units[own] @ unit(units[own].mean(axis=0) - units.mean(axis=0))
        is_rare = np.arange(len(own)) >= max(len(own) // 3, _MIN_CANDIDATES)
        members.append(own[np.lexsort((-fits, is_rare))])
        by_stem: dict[str, str] = {}
        for word in (words[item] for item in members[-1][:_MIN_CANDIDATES]):
            by_stem.setdefault(word.lower()[:_STEM_LETTERS] if word.isalpha() else word, word)
        names.append(", ".join(islice(by_stem.values(), NAME_WORDS)))
    return make_regions(names, members, points)


def k_means(units: Floats, points: Floats) -> Indices:
    """Cluster by vector and by position together. By vector alone, the colours would speckle the map."""
    count = min(len(units) // _WORDS_PER_CLUSTER, int(np.clip(len(units) ** 0.5 / 4, len(COLOURS), _MAX_CLUSTERS)))
    rows = np.hstack([units, points * (_POSITION_WEIGHT / (points.std() or 1))])
    distances = [np.linalg.norm(rows - rows[0], axis=1)]
    while len(distances) < count:  # Farthest-first initialization.
        distances.append(np.linalg.norm(rows - rows[np.min(distances, axis=0).argmax()], axis=1))
    clusters = np.argmin(distances, axis=0)
    for _ in range(_KMEANS_ITERATIONS):
        centres = np.array([rows[clusters == cluster].mean(axis=0) for cluster in np.unique(clusters)])
        clusters = (rows @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=1)
    return np.asarray(clusters)
