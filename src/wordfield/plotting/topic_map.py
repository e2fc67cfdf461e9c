"""A map of documents, with a region for each topic."""

from dataclasses import dataclass

import numpy as np

from wordfield.base.arrays import Floats, Indices
from wordfield.base.errors import counted
from wordfield.plotting.coordinates import Coordinates
from wordfield.plotting.maps import Map, project
from wordfield.plotting.regions import NAME_WORDS, make_regions
from wordfield.plotting.settings import Settings


@dataclass(frozen=True)
class TopicMap(Map):
    """Some of `total` documents, each with an id, a unit vector and a cluster. Only the first have points."""

    ids: list[str]
    units: Floats
    total: int

    @property
    def coordinates(self) -> Coordinates:
        """The points as a table."""
        x, y = self.points.T
        return {"id": self.ids[: len(x)], "x": x, "y": y, "topic": self.clusters[: len(x)] + 1}


def make_topic_map(
    words: list[list[str]], members: list[Indices], ids: list[str], units: Floats, total: int, settings: Settings
) -> TopicMap:
    """Place the first `settings.top` documents, given each topic's words and members."""
    points, method = project(units[: settings.top], settings)
    names = [f"{number}. {', '.join(some[:NAME_WORDS])}" for number, some in enumerate(words, 1)]
    topics = np.empty(len(ids), np.intp)
    for number, items in enumerate(members):
        topics[items] = number
    sample = f"a random {len(points):,} of " * (len(points) < total)
    caption = f"{method} of {sample}{counted(total, 'document')}, in {counted(len(names), 'topic')}"
    return TopicMap(points, topics, make_regions(names, members, points), method, caption, ids, units, total)
