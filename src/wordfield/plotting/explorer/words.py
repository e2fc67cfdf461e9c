"""The page of a set of word vectors."""

import numpy as np

from wordfield.base.errors import counted
from wordfield.base.progress import Note, Progress
from wordfield.plotting.explorer.examples import example_analogy
from wordfield.plotting.explorer.neighbours import find_neighbours, pack_neighbours
from wordfield.plotting.explorer.packing import pack_vectors
from wordfield.plotting.explorer.page import Page, explain_nearness, make_page, map_data
from wordfield.plotting.explorer.placing import with_the_rest
from wordfield.plotting.explorer.vocabulary import Vocabulary
from wordfield.plotting.maps import WordMap
from wordfield.vectors.storage import unit
from wordfield.vectors.vectors import Vectors

_SLOW_WORDS = 15_000
_METHODS = {"skipgram": "skip-gram", "cbow": "CBOW", "glove": "GloVe"}


def words_page(vectors: Vectors, word_map: WordMap, max_words: int | None, title: str, progress: Progress) -> Page:
    """Put a map into a page, with every word's exact neighbours, and its rounded vector for analogies."""
    vocabulary = Vocabulary(vectors, word_map, max_words)
    words, mapped = vocabulary.words, len(word_map.points)
    if len(words) > _SLOW_WORDS:
        progress(Note(f"Finding the neighbours of {len(words):,} words"))
    units = unit(np.vstack([word_map.matrix, vectors.storage[vocabulary.rows[mapped:]]]))
    neighbours, cosines = find_neighbours(units, has_row := vocabulary.rows >= 0)
    points, anchors = with_the_rest(units, word_map.points)
    method = _METHODS.get(vectors.settings.get("method", ""))
    trained = f", trained by {method}" if method else ""
    data = map_data(word_map, points, word_map.clusters[anchors]) | vocabulary.data()
    data |= {
        "model": f"Vectors of {counted(len(vectors), 'word')} in {counted(vectors.dim, 'dimension')}{trained}",
        "about": [
            explain_nearness(word_map, "Words", "are used in similar contexts"),
            "A colour marks a region of related words, named by its most typical. Far-apart regions may share one.",
            "A score is the cosine of two vectors: 1 for the same direction, and 0 for none in common.",
            vocabulary.describe(),
        ],
        "pairs": word_map.selection.pairs,
        "neighbours": pack_neighbours(neighbours, cosines),
        "example": words[0 if word_map.selection.given else word_map.regions[0].members[0]],
        "analogy": example_analogy(words, units, neighbours, has_row),
    }
    page = make_page("words", title, data, pack_vectors(units))
    progress(Note(f"The page reveals {counted(len(words), 'word')}, with their vectors, to anyone who has it."))
    return page
