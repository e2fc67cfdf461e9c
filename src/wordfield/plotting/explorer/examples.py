"""An analogy that works in a model of any language or subject, to show what its boxes take."""

import numpy as np

from wordfield.base.arrays import Floats, Indices, Mask
from wordfield.vectors.search import nearest
from wordfield.vectors.storage import Storage, unit

_FAMILIAR = "man woman king queen", "he she his her", "中国 北京 日本 东京", "男 女 父亲 母亲"
_COMMON_WORDS, _TRIES = 1500, 30
_MAX_PAIR_LIKENESS = 0.7


def example_analogy(words: list[str], units: Floats, neighbours: Indices, is_candidate: Mask) -> list[str]:
    """Return the first three words of a familiar analogy that the model solves, or else of one found in it."""
    if np.count_nonzero(neighbours[:, 0] >= 0) < 4:
        return []
    items = {word: item for item, word in enumerate(words)}
    familiar = [[items[word] for word in four] for four in map(str.split, _FAMILIAR) if items.keys() >= set(four)]
    tries = np.array(familiar + _parallel_pairs(units, neighbours[:_COMMON_WORDS, 0]) + [[0, 1, 2, 3]])
    a, b, c, expected = tries.T
    guessed = np.flatnonzero(~is_candidate).tolist()
    excluded = [asked + guessed for asked in tries[:, :3].tolist()]
    answers = nearest(Storage(units), unit(units[b] - units[a] + units[c]), excluded, 1)[0][:, 0]
    return [words[item] for item in tries[np.argmax(answers == expected), :3].tolist()]


def _parallel_pairs(units: Floats, closest: Indices) -> list[list[int]]:
    """Among words that are each other's closest, list the pairs of pairs whose offsets are most alike."""
    pairs = [(a, b) for a, b in enumerate(closest.tolist()) if 0 <= b < len(closest) and closest[b] == a]
    if not pairs:
        return []
    first, second = units[np.array(pairs).T]
    offsets, centres = unit(second - first), unit(first + second)
    scores = np.where(centres @ centres.T < _MAX_PAIR_LIKENESS, offsets @ offsets.T, -1)
    best = np.argsort(-scores.max(axis=1), kind="stable")[:_TRIES]
    return [[*pairs[one], *pairs[scores[one].argmax()]] for one in best.tolist()]
