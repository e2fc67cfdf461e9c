"""The page of several periods or groups: how each word's neighbours differ between them."""

from collections.abc import Mapping

import numpy as np

from wordfield.base.arrays import Floats, Indices
from wordfield.base.errors import counted
from wordfield.base.progress import Note, Progress
from wordfield.plotting.coordinates import write_coordinates
from wordfield.plotting.explorer.neighbours import find_neighbours, pack_neighbours
from wordfield.plotting.explorer.packing import pack
from wordfield.plotting.explorer.page import Page, explain_nearness, make_page, map_data
from wordfield.plotting.explorer.placing import beside, with_the_rest
from wordfield.plotting.explorer.vocabulary import Vocabulary
from wordfield.plotting.maps import make_map
from wordfield.plotting.selection import select
from wordfield.plotting.settings import PictureOptions, Settings
from wordfield.vectors.storage import unit
from wordfield.vectors.vectors import Vectors

_MAP_WORDS = 5000


def periods_page(
    periods: Mapping[str, Vectors],
    changed: Mapping[str, float],
    are_ordered: bool,
    options: PictureOptions,
    progress: Progress,
) -> Page:
    """Make the page, given each period's vectors in one shared space, and the scores of the words that changed."""
    pooled, settings = _pooled(list(periods.values())), Settings(top=_MAP_WORDS, neighbours=0)
    word_map = make_map(pooled, select(pooled, changed, (), settings, _MAP_WORDS), settings, progress)
    if options.coordinates:
        write_coordinates(word_map.coordinates, options.coordinates)
    noun, vocabulary = "period" if are_ordered else "group", Vocabulary(pooled, word_map, None)
    words, mapped = vocabulary.words, len(word_map.points)
    units = unit(pooled.storage[vocabulary.rows])
    places = [with_the_rest(units, word_map.points)]
    itself = [[item] if item < mapped else [] for item in range(len(words))]
    first, described = np.zeros_like(units), []
    for label, vectors in periods.items():
        own = _units(vectors, words)
        first = np.where(first.any(axis=1, keepdims=True), first, own)
        places.append(beside(own, units[:mapped], word_map.points, itself))
        neighbours = pack_neighbours(*find_neighbours(own, _rows(vectors, words) >= 0))
        described.append({"label": label, "neighbours": neighbours, "likeness": pack(100 * np.vecdot(own, first))})
    points, anchors = map(np.concatenate, zip(*places, strict=True))
    data = map_data(word_map, points, word_map.clusters[anchors]) | vocabulary.data()
    data |= {
        "model": f"{counted(len(pooled), 'word')} in {counted(len(periods), noun)}",
        "about": [
            explain_nearness(word_map, "Words", "are used in similar contexts"),
            f"The map is of all {noun}s together. A word that you pick stands, for each {noun}, by its neighbours.",
            "Neighbours also differ by chance, most of all for rare words. The words that passed the test are in bold.",
            "A colour marks a region of related words, named by its most typical. Far-apart regions may share one.",
            vocabulary.describe(),
        ],
        "periods": described,
        "areOrdered": are_ordered,
        "changed": [float(score) for score in changed.values()],  # They are the first words.
    }
    progress(Note(f"The page reveals {counted(len(words), 'word')}, with their neighbours, to anyone who has it."))
    return make_page("periods", options.title or f"Change between {noun}s", data)


def _pooled(periods: list[Vectors]) -> Vectors:
    """Add up each word's unit vectors, and its counts where those are known."""
    words = list(dict.fromkeys(word for vectors in periods for word in vectors.words))
    matrix, counts = sum(_units(vectors, words) for vectors in periods), None
    if all(vectors.counts is not None for vectors in periods):
        counts = sum(np.append(vectors.counts, 0)[_rows(vectors, words)] for vectors in periods)
    return Vectors(words, matrix, counts, tokenizer=periods[0].tokenizer)


def _rows(vectors: Vectors, words: list[str]) -> Indices:
    return np.array([vectors.lookup.rows.get(word, -1) for word in words])


def _units(vectors: Vectors, words: list[str]) -> Floats:
    """Return zeros for a word that the period lacks."""
    rows = _rows(vectors, words)
    return np.where(rows[:, None] >= 0, unit(vectors.storage[rows]), 0)
