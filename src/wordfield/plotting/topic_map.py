"""A map of documents, in the form of a map of words: first the topics' names, then a line for each document."""

import numpy as np

from wordfield.base.arrays import Floats, Indices
from wordfield.plotting.maps import COLOURS, WordMap, project
from wordfield.plotting.selection import Selection
from wordfield.plotting.settings import Settings
from wordfield.vectors.storage import unit

_JUDGED_DOCUMENTS = 500


def make_topic_map(
    names: list[str], labels: list[str], ids: list[str], units: Floats, topics: Indices, total: int, settings: Settings
) -> WordMap:
    """Place the documents, and each name where its topic's are densest."""
    points, method = project(units, settings)
    shown = np.unique(topics).tolist()
    places = np.array([_densest(points[topics == topic][:_JUDGED_DOCUMENTS]) for topic in shown])
    centres = unit(np.array([units[topics == topic].mean(axis=0) for topic in shown]))
    colours = np.zeros(len(names), np.intp)
    colours[shown] = _colours(places)
    some = f"a random {len(labels):,} of " * (len(labels) < total)
    selection = Selection([names[topic] for topic in shown] + labels, len(shown), [], "")
    caption = f"{method} of {some}{total:,} documents, in {len(names)} topics"
    return WordMap(
        selection,
        np.vstack([centres, units]),
        np.vstack([places, points]),
        colours[[*shown, *topics]],
        caption,
        {"id": ids, "x": points[:, 0], "y": points[:, 1], "topic": topics + 1},
        "document",
    )


def _densest(points: Floats) -> Floats:
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return np.asarray(points[np.quantile(distances, 0.4, axis=1).argmin()])


def _colours(places: Floats) -> list[int]:
    """There are few colours, so give each topic the one whose nearest use is farthest away."""
    colours: list[int] = []
    for place in places:
        nearest = np.full(len(COLOURS), np.inf)
        np.minimum.at(nearest, np.array(colours, np.intp), np.linalg.norm(places[: len(colours)] - place, axis=1))
        colours.append(int(nearest.argmax()))
    return colours
