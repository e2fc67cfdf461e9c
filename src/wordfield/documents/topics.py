"""Topics: spherical k-means on the documents' vectors, named by the words that set each apart."""

import math
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from wordfield.base.arrays import Floats, Indices, slices
from wordfield.base.errors import SettingError, counted, option_name
from wordfield.base.han import has_han
from wordfield.documents.function_words import FUNCTION_WORDS
from wordfield.documents.parts import Parts
from wordfield.vectors.search import nearest
from wordfield.vectors.storage import Storage, unit

_SAMPLE, _CHOOSING_SAMPLE, _NAMING_SAMPLE = 20_000, 2_500, 5_000
_AXES = 96
_RESTARTS, _ITERATIONS = 8, 30
_CHOICES = 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 19, 24, 30, 40
_WORDS, _EXAMPLES, _EXAMPLE_CHARACTERS = 8, 3, 300
_BATCH = 1 << 14


class Topic(TypedDict):
    """A topic's telling words, its documents from the most typical on, and the texts of the first few."""

    words: list[str]
    ids: list[str]
    examples: list[str]


@dataclass(frozen=True)
class Topics:
    """The rows of each topic, largest first and each from its most typical row on, and each topic's words."""

    rows: list[Indices]
    words: list[list[str]]

    def numbers(self) -> Indices:
        """Return each document's topic, from 0."""
        numbers = np.empty(sum(map(len, self.rows)), np.intp)
        for number, rows in enumerate(self.rows):
            numbers[rows] = number
        return numbers

    def described(self, parts: Parts) -> list[Topic]:
        """Put ids and texts in place of rows."""
        ids, topics = list(parts.documents.ids), []
        for rows, words in zip(self.rows, self.words, strict=True):
            texts = dict.fromkeys(parts.documents.text(row)[:_EXAMPLE_CHARACTERS] for row in rows[: 10 * _EXAMPLES])
            topics.append(Topic(words=words, ids=[ids[row] for row in rows.tolist()], examples=list(texts)[:_EXAMPLES]))
        return topics


def find_topics(parts: Parts, k: int | None, seed: int) -> Topics:
    """Cluster a sample, and give every document its nearest centre. Copies of one text cannot be parted."""
    count, random = len(parts.vectors), np.random.default_rng(seed)
    if (k or 1) > count:
        raise SettingError(f"The index has {counted(count, 'document')}. Add more, or lower {option_name('k')}.")
    sample = points(parts, random.permutation(count)[:_SAMPLE])
    k = k or _choose_count(sample[:_CHOOSING_SAMPLE], random)
    centres = _best_centres(sample, k, _RESTARTS if k <= _CHOICES[-1] else 2, random)
    topics, fits = np.empty(count, np.intp), np.empty(count, np.float32)
    for batch in slices(count, _BATCH):
        cosines = points(parts, batch) @ centres.T
        topics[batch], fits[batch] = cosines.argmax(axis=1), cosines.max(axis=1)
    order = np.lexsort((-fits, topics))
    rows = sorted(np.split(order, np.flatnonzero(np.diff(topics[order])) + 1), key=len, reverse=True)
    return Topics(rows, [_telling_words(parts, some[:: len(some) // _NAMING_SAMPLE + 1]) for some in rows])


def points(parts: Parts, rows: Indices | slice) -> Floats:
    """Return unit vectors on the strongest axes, which hold the subjects."""
    return unit(parts.vectors.codes[rows, :_AXES].astype(np.float32))


def _best_centres(units: Floats, k: int, restarts: int, random: np.random.Generator) -> Floats:
    tries = (_k_means(units, k, random) for _ in range(restarts))
    return max(tries, key=lambda centres: (units @ centres.T).max(axis=1).sum())


def _k_means(units: Floats, k: int, random: np.random.Generator) -> Floats:
    """Return the centres. They start far apart (greedy k-means++)."""
    chosen: list[int] = []
    distances = np.full(len(units), 2, np.float32)
    for _ in range(k):
        totals = np.cumsum(distances.clip(0) ** 2 + 1e-9, dtype=np.float64)
        tries = np.searchsorted(totals, random.random(2 + int(math.log(k))) * totals[-1])
        after = np.minimum(distances, 1 - units[tries] @ units.T)
        best = after.sum(axis=1).argmin()
        chosen, distances = [*chosen, tries[best]], after[best]
    centres, topics = units[chosen], np.full(len(units), -1)
    for _ in range(_ITERATIONS):
        before, topics = topics, (units @ centres.T).argmax(axis=1)
        if 1000 * np.count_nonzero(topics != before) <= len(units):
            break
        centres = unit((topics == np.arange(k)[:, None]).astype(np.float32) @ units + 1e-6 * centres)
    return centres


def _choose_count(units: Floats, random: np.random.Generator) -> int:
    """Take the number with the highest product of silhouette and modularity. Either alone often takes too many."""
    if not (choices := [k for k in _CHOICES if 2 * k <= len(units)]):
        return 1
    neighbours = nearest(Storage(units), units, [[row] for row in range(len(units))], math.isqrt(len(units)))[0]

    def quality(k: int) -> float:
        topics = (units @ _best_centres(units, k, 2, random).T).argmax(axis=1)
        sizes, is_own = np.bincount(topics, minlength=k), topics[:, None] == np.arange(k)
        by_chance = sizes @ np.bincount(topics[neighbours].ravel(), minlength=k) / len(units) / neighbours.size
        modularity = (topics[neighbours] == topics[:, None]).mean() - by_chance
        distances = (sizes - units @ (units.T @ is_own)) / np.maximum(sizes - is_own, 1)  # To each topic, on average.
        own, other = distances[is_own], np.where(is_own | (sizes == 0), 2, distances).min(axis=1)
        silhouette = np.mean((other - own) / np.maximum(own, other).clip(1e-6) * (sizes[topics] > 1))
        return float(max(silhouette, 0) * modularity)

    return max(choices, key=quality)


def _telling_words(parts: Parts, rows: Indices) -> list[str]:
    """Rank the terms by their part in the topic's divergence from the whole: p log(p / q), as shares of documents."""
    terms = parts.terms
    held, counts = np.unique(terms.by_document.take(rows).columns, return_counts=True)
    inside, overall = counts / len(rows), terms.frequencies[held] / len(terms.lengths)
    scores = inside * (np.log(inside / overall) + 1e-3)
    words = [terms.spellings[term] for term in held[np.argsort(-scores, kind="stable")[: 50 * _WORDS]].tolist()]
    words = [word for word in words if word.lower() not in FUNCTION_WORDS]
    whole = [word for word in words if len(word) > 2 - has_han(word) or (len(word) == 2 and word.isalpha())]
    return ([word for word in whole if any(map(str.isalpha, word))] or words)[:_WORDS]
