"""Words on a scale that pairs of words span, and the Word Embedding Association Test."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NotRequired, TypedDict

import numpy as np

from wordfield.base.arrays import Doubles, slices
from wordfield.base.errors import InputError, SettingError, listing
from wordfield.vectors.embeddings import Embeddings
from wordfield.vectors.intervals import bounds, directions
from wordfield.vectors.search import nearest

_SPLITS = 200_000  # Up to so many are all tried, and of more so many are drawn.
_BATCH_NUMBERS = 1 << 21
_BATCH_WORDS = 1 << 10
_TIE = 1e-12


class Position(TypedDict):
    """A word's cosine with an axis: negative towards the pairs' first words. After repeats it has an interval."""

    word: str
    score: float
    low: NotRequired[float]
    high: NotRequired[float]
    count: NotRequired[int]


class Association(TypedDict):
    """The result of a WEAT, with the words that it used. After repeats the effect size has an interval."""

    effect_size: float
    low: NotRequired[float]
    high: NotRequired[float]
    p: float
    splits: int
    exact: bool
    targets: list[list[str]]
    attributes: list[list[str]]


def _axis(ends: Doubles) -> Doubles:
    """Take the vectors of the pairs' words, in turn."""
    units = directions(ends)
    return directions((units[..., 1::2, :] - units[..., ::2, :]).sum(axis=-2))


def extremes(vectors: Embeddings, pool: Embeddings, ends: list[str], count: int) -> list[str]:
    """Return the pool's words that lie farthest out on each side, other than the pairs' own."""
    axis = _axis(vectors[ends].astype(np.float64)).astype(np.float32)
    own = [row for row in map(pool.lookup.exact, ends) if row is not None]
    rows, scores = nearest(pool.storage, np.array([-axis, axis]), [own, own], count)
    return [pool.words[row] for row in dict.fromkeys(rows[scores > -np.inf].tolist())]


def place(vectors: Embeddings, ends: list[str], words: list[str], confidence: float) -> list[Position]:
    """Score words by their cosine with the mean of the pairs' differences, the lowest first."""
    if not _axis(vectors[ends].astype(np.float64)).any():
        raise SettingError(f"The pairs of {listing(ends)} cancel out, so they make no axis.")

    def cosines(rows: Doubles) -> Doubles:
        axis = _axis(rows[..., : len(ends), :])
        return np.asarray(np.vecdot(directions(rows[..., len(ends) :, :]), axis[..., None, :]))

    batches = (bounds(vectors, ends + words[some], cosines, confidence) for some in slices(len(words), _BATCH_WORDS))
    positions: list[Position] = []
    for word, values in zip(words, (values for batch in batches for values in batch), strict=True):
        positions.append({"word": word, **values})  # type: ignore[typeddict-item]
        if vectors.counts is not None and word in vectors:
            positions[-1]["count"] = int(vectors.counts[vectors.row(word)])
    return sorted(positions, key=lambda position: position["score"])


def weat(
    vectors: Embeddings, targets: Sequence[list[str]], attributes: Sequence[list[str]], confidence: float, seed: int
) -> Association:
    """Test whether the targets X lean to the attributes A, and Y to B (Caliskan, Bryson and Narayanan 2017).

    s(w) = mean cos(w, a) - mean cos(w, b)        effect size = (mean s(x) - mean s(y)) / deviation of s over both
    """
    for name, (one, other) in {"targets": targets, "attributes": attributes}.items():
        if both := [word for word in one if word in other]:
            raise InputError(f"Both lists of {name} hold {listing(both, 5)}. Keep each word in one.")
    words, size = [word for some in (*targets, *attributes) for word in some], len(targets[0])
    ends = np.cumsum([sum(map(len, targets)), len(attributes[0])])

    def leanings(rows: Doubles) -> Doubles:
        own, a, b = np.split(directions(rows), ends, axis=-2)
        return np.asarray(np.vecdot(own, (a.mean(axis=-2) - b.mean(axis=-2))[..., None, :]))

    def effect_size(rows: Doubles) -> Doubles:
        s = leanings(rows)
        difference = s[..., :size].mean(axis=-1) - s[..., size:].mean(axis=-1)
        return np.asarray(difference / np.maximum(s.std(axis=-1, ddof=1), _TIE))[..., None]

    values = bounds(
        vectors, words, effect_size, confidence, limit=math.sqrt(ends[0] * (ends[0] - 1) / (size * (ends[0] - size)))
    )[0]
    p, splits, is_exact = _permutation_test(leanings(vectors[words].astype(np.float64)), size, seed)
    test = {"p": p, "splits": splits, "exact": is_exact, "targets": list(targets), "attributes": list(attributes)}
    return {"effect_size": values.pop("score"), **values, **test}  # type: ignore[typeddict-item]


def _permutation_test(leanings: Doubles, size: int, seed: int) -> tuple[float, int, bool]:
    """Return the share of splits, the given one included, whose first part leans as far or farther."""
    observed, splits = float(leanings[:size].sum()) - _TIE, math.comb(len(leanings), size)
    if splits <= _SPLITS:
        return sum(sum(some) >= observed for some in combinations(leanings.tolist(), size)) / splits, splits, True
    random, farther = np.random.default_rng(seed), 1
    for batch in slices(_SPLITS - 1, max(_BATCH_NUMBERS // len(leanings), 1)):
        shuffled = random.permuted(np.tile(leanings, (batch.stop - batch.start, 1)), axis=1)
        farther += int((shuffled[:, :size].sum(axis=1) >= observed).sum())
    return farther / _SPLITS, _SPLITS, False
