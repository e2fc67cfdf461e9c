"""Which documents go on a map or a page, and what the page needs to search them."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from wordfield.base.arrays import Indices
from wordfield.base.checks import check_integer
from wordfield.base.limits import MAX_MAP_WORDS, MAX_TOPICS
from wordfield.base.progress import Progress
from wordfield.documents.function_words import FUNCTION_WORDS
from wordfield.documents.parts import Parts
from wordfield.documents.settings import MAP_DOCUMENTS
from wordfield.documents.topics import find_topics, points
from wordfield.plotting.explorer.documents import Texts, cut_to_fit, documents_page
from wordfield.plotting.explorer.page import Page
from wordfield.plotting.settings import PAGE_ITEMS, Settings
from wordfield.plotting.topic_map import TopicMap, make_topic_map


def document_map(parts: Parts, k: int | None, settings: Settings, held: int = 0) -> TopicMap:
    """Map a random sample, with the topics that `Index.topics` gives for the same seed. Keep `held` in all."""
    check_integer("k", k, 1, MAX_TOPICS)
    check_integer("top", settings.top, 1, MAX_MAP_WORDS)
    settings = replace(settings, top=settings.top or MAP_DOCUMENTS)
    topics, total = find_topics(parts, k, settings.seed), len(parts.documents)
    rows = np.random.default_rng(settings.seed).permutation(total)[: max(held, settings.top or 0)]
    items = np.full(total, -1)
    items[rows] = np.arange(len(rows))
    members: list[Indices] = [items[some][items[some] >= 0] for some in topics.rows]
    ids = [parts.documents.ids[row] for row in rows.tolist()]
    return make_topic_map(topics.words, members, ids, points(parts, rows), total, settings)


def index_page(
    parts: Parts, k: int | None, settings: Settings, title: str, progress: Progress
) -> tuple[Page, TopicMap]:
    """Make the page of an index, and return it with its map."""
    topic_map = document_map(parts, k, settings, PAGE_ITEMS)
    texts, cut = cut_to_fit([parts.documents.text(parts.documents.rows[one]) for one in topic_map.ids])
    searchable = Texts(texts, cut, _word_families(parts, texts), sorted(FUNCTION_WORDS))
    return documents_page(topic_map, searchable, title, progress), topic_map


def _word_families(parts: Parts, texts: list[str]) -> list[list[str]]:
    """Group the words that share a term, such as `refund` and `refunds`."""
    words = sorted({word for text in texts for word in re.findall(r"[^\W\d_]+", text.lower())})
    families = defaultdict(list)
    for word, terms in zip(words, parts.terms.of_tokens(words), strict=True):
        families[terms[0]].append(word)
    return [family for family in families.values() if len(family) > 1]
