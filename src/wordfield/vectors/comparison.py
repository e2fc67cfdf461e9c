"""Which words are used differently in two sets of vectors.

Two runs give the same words unrelated axes, so one set is first rotated to fit the other (orthogonal Procrustes):
with the SVD A'B = USV', R = UV' minimises |AR - B|. A word's distance is 1 - cos(aR, b).
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, slices
from wordfield.base.checks import check_integer
from wordfield.base.errors import InputError, SettingError, counted, option_name, warn
from wordfield.vectors.storage import Storage, unit
from wordfield.vectors.vectors import Vectors

_ANCHORS = 10_000  # The commonest shared words fix the rotation.
_STABLE_SHARE = 0.8  # Of those, the share that moved least fixes it again.
_MIN_BAND = 400
_MIN_SPREAD = 0.01
_FALSE_ALARMS = 0.05  # Words that chance puts above the noise, on average.
_BATCH_ROWS = 1 << 14
# Where one set was adapted from the other, distances are smaller, and fall steeply from the commonest word on.
_UNMOVED_DISTANCE = 0.02
_MIN_ADAPTED_BAND = 40
_MIN_ADAPTED_SPREAD = 0.001


class Change(NamedTuple):
    """A word that moved. `score` is how far `distance` stands out among words of like frequency."""

    word: str
    distance: float
    score: float
    neighbours_a: list[str]
    neighbours_b: list[str]


@dataclass(frozen=True)
class Comparison:
    """`aligned` is all of A, rotated into B's space. `distances` holds every shared word.

    Two models have no control, so `noise` is only a rule of thumb for the highest score that chance gives.
    `is_noise` says that no listed word is above it.
    """

    shared: int
    changed: list[Change]
    aligned: Vectors
    distances: dict[str, float] = field(repr=False)
    rotation: Floats = field(repr=False)
    noise: float
    is_noise: bool


def compare(a: Vectors, b: Vectors, topn: int, neighbours: int, min_count: int | None) -> Comparison:
    """Align A with B, and rank the words that they share by how unusual their distance is."""
    check_integer("topn", topn, 1)
    check_integer("neighbours", neighbours, 1)
    check_integer("min_count", min_count, 1)
    rows_a, rows_b = _shared_rows(a, b)
    rotation = _align(unit(a.storage[rows_a[:_ANCHORS]]), unit(b.storage[rows_b[:_ANCHORS]]))
    aligned = Vectors(a.words, Storage(a.storage[:] @ rotation), a.counts, tokenizer=a.tokenizer, phrases=a.phrases)
    batches = slices(len(rows_a), _BATCH_ROWS)
    distances = np.concatenate([_distances(aligned.storage[rows_a[some]], b.storage[rows_b[some]]) for some in batches])
    added = _counts(b, rows_b) - _counts(a, rows_a)
    if (added.min() >= 0 or added.max() <= 0) and _rarest_stayed(a, b, rows_a, rows_b):  # As `init` leaves them.
        scores = _adapted_scores(distances, np.abs(added))
    else:
        scores = _scores(distances)

    order = np.argsort(-scores, kind="stable")
    if min_count is not None:
        counts = [side.counts[rows[order]] for side, rows in ((a, rows_a), (b, rows_b)) if side.counts is not None]
        if not counts:
            raise SettingError(f"These vectors have no counts. Leave out {option_name('min_count')}, and use --limit.")
        order = order[np.min(counts, axis=0) >= min_count]
    order = order[:topn]
    words = [a.words[row] for row in rows_a.tolist()]
    listed = [words[i] for i in order.tolist()]
    sides = [_neighbours(side, listed, neighbours) for side in (a, b)]
    changed = list(map(Change, listed, distances[order].tolist(), scores[order].tolist(), *sides))
    # By chance a tenth of the words score above 1, and a tenth as many for each further point.
    noise = 1 + math.log10(0.1 * len(words) / _FALSE_ALARMS)
    by_word, is_noise = dict(zip(words, distances.tolist(), strict=True)), all(one.score <= noise for one in changed)
    return Comparison(len(words), changed, aligned, by_word, rotation, noise, is_noise)


def _shared_rows(a: Vectors, b: Vectors) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the rows of the words that have a direction on both sides, from the best known to the noisiest."""
    known = b.lookup.rows
    both = np.array([(row, known[word]) for word, row in a.lookup.rows.items() if word in known], np.intp)
    rows_a, rows_b = both.reshape(-1, 2).T
    usable = (a.inverse_norms[rows_a] > 0) & (b.inverse_norms[rows_b] > 0)
    rows_a, rows_b = rows_a[usable], rows_b[usable]
    if len(rows_a) < 2:
        raise InputError(
            f"The two sets share {counted(len(rows_a), 'word')}, so they cannot be aligned. One has such words as "
            f"{a.words[len(a) // 2]!r}, the other {b.words[len(b) // 2]!r}. Check their language and letter case."
        )
    if len(rows_a) < 2 * (dim := max(a.dim, b.dim)):
        warn(f"{len(rows_a):,} shared words are few for dimension {dim}: a rotation can fit them even if they changed.")
    # A vector's variance goes as 1 / count. By Zipf's law, so does its row number.
    if a.counts is None or b.counts is None:
        noise = (rows_a + rows_b).astype(np.float64)
    else:
        noise = 1 / np.maximum(a.counts[rows_a], 1) + 1 / np.maximum(b.counts[rows_b], 1)
    order = np.lexsort((rows_a, noise))
    return rows_a[order], rows_b[order]


def _align(a: Floats, b: Floats) -> Floats:
    """Fit twice, so that the words that changed do not pull the rotation towards themselves."""
    rotation = procrustes(a, b)
    if len(a) * _STABLE_SHARE < 2 * max(rotation.shape):
        return rotation
    stable = np.argsort(_distances(a @ rotation, b), kind="stable")[: int(len(a) * _STABLE_SHARE)]
    return procrustes(a[stable], b[stable])


def procrustes(a: Floats, b: Floats) -> Floats:
    """Return the rotation that takes the rows of one matrix nearest to those of another."""
    u, _, vt = np.linalg.svd(a.T.astype(np.float64) @ b, full_matrices=False)
    return np.asarray(u @ vt, np.float32)


def _distances(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.clip(1 - np.vecdot(unit(a), unit(b)), 0, 2), np.float32)


def _rarest_stayed(a: Vectors, b: Vectors, rows_a: NDArray[np.intp], rows_b: NDArray[np.intp]) -> bool:
    """Whether the rarest words are at the same places on both sides, with no rotation."""
    rarest = slice(-min(len(rows_a) // 2, _ANCHORS), None)
    return a.dim == b.dim and bool(
        np.median(_distances(a.storage[rows_a[rarest]], b.storage[rows_b[rarest]])) < _UNMOVED_DISTANCE
    )


def _counts(vectors: Vectors, rows: NDArray[np.intp]) -> NDArray[np.int64]:
    return np.zeros(len(rows), np.int64) if vectors.counts is None else vectors.counts[rows]


def _scores(distances: Floats) -> NDArray[np.float64]:
    """Scale each distance so that, among words of like frequency, the median is 0 and the 90th percentile 1."""
    # Barely trained words all point one way and so seem stable. So levels may only rise with rarity.
    middles, levels = _bands(distances, _MIN_BAND)
    return _scaled(distances, middles, np.maximum.accumulate(levels, axis=1), _MIN_SPREAD)


def _adapted_scores(distances: Floats, added_counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Do the same by frequency in the new text, since adapting moves a word farther the more often it is there."""
    order = np.argsort(-added_counts, kind="stable")
    scores = np.empty(len(order))
    scores[order] = _scaled(distances[order], *_bands(distances[order], _MIN_ADAPTED_BAND), _MIN_ADAPTED_SPREAD)
    return scores


def _bands(distances: Floats, min_size: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the middles of widening bands, and two rows: their medians, and from those to their 90th percentiles."""
    count, edges = len(distances), [0]
    while (edge := max(edges[-1] + min_size, edges[-1] * 5 // 4)) <= count - min_size:
        edges.append(edge)
    medians, highs = np.array([np.quantile(band, [0.5, 0.9]) for band in np.split(distances, edges[1:])]).T
    return (np.array(edges) + np.array([*edges[1:], count])) / 2, np.array([medians, highs - medians])


def _scaled(
    distances: Floats, middles: NDArray[np.float64], levels: NDArray[np.float64], min_spread: float
) -> NDArray[np.float64]:
    usual, spread = (np.interp(range(len(distances)), middles, level) for level in levels)
    return np.asarray((distances - usual) / np.maximum(spread, min_spread))


def _neighbours(vectors: Vectors, words: list[str], count: int) -> list[list[str]]:
    rankings = vectors.most_similar_many(words, topn=count) if words else []
    return [[word for word, _ in ranking] for ranking in rankings]
