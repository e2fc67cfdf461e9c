"""Which documents go on a map, and under which names."""

import numpy as np

from wordfield.base.checks import check_integer
from wordfield.base.limits import MAX_MAP_WORDS, MAX_TOPICS
from wordfield.documents.parts import Parts
from wordfield.documents.settings import MAP_DOCUMENTS
from wordfield.documents.topics import find_topics, points
from wordfield.plotting.maps import WordMap
from wordfield.plotting.settings import Settings
from wordfield.plotting.topic_map import make_topic_map

_NAME_WORDS, _LABEL_CHARACTERS = 3, 60


def document_map(parts: Parts, k: int | None, settings: Settings) -> WordMap:
    """Map a random sample, with the topics that `Index.topics` gives for the same seed."""
    check_integer("k", k, 1, MAX_TOPICS)
    check_integer("top", settings.top, 1, MAX_MAP_WORDS)
    documents, topics = parts.documents, find_topics(parts, k, settings.seed)
    rows = np.random.default_rng(settings.seed).permutation(len(documents))[: settings.top or MAP_DOCUMENTS]
    names = [f"{number}. {', '.join(words[:_NAME_WORDS])}" for number, words in enumerate(topics.words, 1)]
    labels = [f"{' '.join(documents.text(row)[:_LABEL_CHARACTERS].split())} [{documents.ids[row]}]" for row in rows]
    ids = [documents.ids[row] for row in rows]
    return make_topic_map(names, labels, ids, points(parts, rows), topics.numbers()[rows], len(documents), settings)
