"""The page of an index: its documents by topic, with their text."""

from bisect import bisect
from typing import NamedTuple

import numpy as np

from wordfield.base.errors import counted, warn
from wordfield.base.progress import Note, Progress
from wordfield.plotting.explorer.packing import pack_json, pack_vectors
from wordfield.plotting.explorer.page import Page, explain_nearness, make_page, map_data
from wordfield.plotting.explorer.placing import with_the_rest
from wordfield.plotting.topic_map import TopicMap

_MAX_CHARACTERS = 20_000_000


class Texts(NamedTuple):
    """Documents' texts and how many were cut short; words that a search takes as one, and those that it passes over."""

    texts: list[str]
    cut: int
    families: list[list[str]]
    function_words: list[str]


def cut_to_fit(texts: list[str]) -> tuple[list[str], int]:
    """Cut the longest texts to one length, if a page would be too large with all. Count those that were cut."""
    lengths = np.array(list(map(len, texts)))
    longest = bisect(range(lengths.max() + 1), _MAX_CHARACTERS, key=lambda most: np.minimum(lengths, most).sum()) - 1
    return [text if len(text) <= longest else f"{text[:longest]}…" for text in texts], int((lengths > longest).sum())


def documents_page(topic_map: TopicMap, texts: Texts, title: str, progress: Progress) -> Page:
    """Put a map of documents into a page, with their texts to read and search."""
    held, losses = len(topic_map.ids), []
    if held < topic_map.total:
        losses.append(f"The page holds a random {held:,} documents, and leaves out {topic_map.total - held:,}.")
    if texts.cut:
        length = max(map(len, texts.texts)) - 1
        losses.append(f"The page holds only the first {length:,} characters of {counted(texts.cut, 'long document')}.")
    for loss in losses:
        warn(loss)
    data = map_data(topic_map, with_the_rest(topic_map.units, topic_map.points)[0], topic_map.clusters)
    data |= {
        "model": f"An index of {counted(topic_map.total, 'document')}",
        "about": [
            explain_nearness(topic_map, "Documents", "are about similar things"),
            "A colour marks a topic, named by the words that set it apart. Far-apart topics may share one.",
            "A search finds words in any of their forms, or an id. A score between documents is their cosine.",
            *(losses or ["The page holds every document, whole."]),
        ],
        "documents": pack_json({"ids": topic_map.ids, "texts": texts.texts, "families": texts.families}),
        "functionWords": texts.function_words,
    }
    page = make_page("documents", title, data, pack_vectors(topic_map.units))
    progress(Note(f"The page reveals the text and id of {counted(held, 'document')} to anyone who has it."))
    return page
