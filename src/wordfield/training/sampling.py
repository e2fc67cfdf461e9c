"""What word2vec draws at random: the words that are trained on, their windows, and noise words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.compute.jit import inlined, kernel
from wordfield.training.vocabulary import Text

Rows = NDArray[np.int32]

_CERTAIN = 2**32 - 1  # Kernels compare 32 random bits with probabilities on this scale.


class Windows(NamedTuple):
    """A stretch of text after subsampling: word i has the context words[first[i] : end[i]], less itself."""

    words: Rows
    first: Rows
    end: Rows


class Sampler:
    """Draws from one text. Threads may share it."""

    def __init__(
        self, text: Text, keep: NDArray[np.uint32], noise_table: tuple[NDArray[np.uint32], Rows], window: int
    ) -> None:
        """Take each row's threshold for subsampling, and an `alias_table`. A window of 0 is the whole line."""
        self._text, self._noise_table, self._window = text, noise_table, window
        self._keep = np.append(keep, np.uint32(0))[text.rows]

    def windows(self, start: int, stop: int, seed: int) -> Windows:
        """Draw the windows of the tokens from `start` to `stop`."""
        ids, line_ends = self._text.stretch(start, stop)
        room = Windows(*np.empty((3, len(ids)), np.int32))
        count = draw_windows(ids, np.append(line_ends, len(ids)), self._text.rows, self._keep, self._window, seed, room)
        return Windows(*(column[:count] for column in room))

    def noise(self, count: int, seed: int) -> Rows:
        """Draw noise words."""
        noise = np.empty(count, np.int32)
        draw_noise(*self._noise_table, seed, noise)
        return noise


def keep_chances(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """Return the chance that subsampling keeps an occurrence of each word: sqrt(t / f) + t / f."""
    ratio = sample * counts.sum() / counts if sample else np.ones(len(counts))
    return np.asarray(np.minimum(np.sqrt(ratio) + ratio, 1))


def thresholds(chances: NDArray[np.float64]) -> NDArray[np.uint32]:
    """Put probabilities on the scale of 32 random bits."""
    return (np.clip(chances, 0, 1) * _CERTAIN).astype(np.uint32)


def alias_table(weights: NDArray[np.float64]) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    """Build Walker's table: pick a bucket i evenly, then take i with chance share[i], or else alias[i]."""
    share = weights * (len(weights) / weights.sum())
    alias = np.arange(len(weights), dtype=np.int32)
    _fill_buckets(share, np.argsort(-share), alias)
    return thresholds(share), alias


@kernel
def _fill_buckets(share: NDArray[np.float64], order: NDArray[np.intp], alias: NDArray[np.int32]) -> None:
    """Top up the emptiest buckets from the fullest, which is topped up in turn once it runs low."""
    full, empty = 0, len(order) - 1
    while full < empty:
        if share[order[full]] < 1:
            taker = order[full]
            full += 1
        else:
            taker = order[empty]
            empty -= 1
        alias[taker] = order[full]
        share[order[full]] -= 1 - share[taker]


@inlined
def random_bits(counter: int) -> np.uint64:
    """SplitMix64: 64 random bits for each value of a counter."""
    bits = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def below(bits: np.uint64, bound: int) -> np.int64:
    """Turn the upper 32 of 64 random bits into a number from 0 to bound - 1."""
    return np.int64((bits >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32))


@kernel
def draw_windows(
    ids: Rows,
    line_ends: NDArray[np.int64],
    rows: Rows,
    keep: NDArray[np.uint32],
    window: int,
    seed: int,
    windows: Windows,
) -> int:
    """Subsample a stretch of text, draw each remaining word's radius, and return how many remain.

    A window of 0 is the whole line.
    """
    words, first, end = windows
    count = position = 0
    for line in range(len(line_ends)):
        line_start = count
        while position < line_ends[line]:
            token = ids[position]
            bits = random_bits(seed + position)
            words[count] = rows[token]
            end[count] = 1 + below(bits, window)
            count += np.uint32(bits) < keep[token]  # No branch: it would be unpredictable.
            position += 1
        if count - line_start < 2:  # A word alone has no context.
            count = line_start
        for i in range(line_start, count):
            radius = end[i] if window else count
            first[i] = max(i - radius, line_start)
            end[i] = min(i + radius + 1, count)
    return count


@kernel
def draw_noise(share: NDArray[np.uint32], alias: Rows, seed: int, noise: Rows) -> None:
    """Fill `noise` from an alias table. Drawn apart from training, the table stays in the cache."""
    for i in range(len(noise)):
        bits = random_bits(seed + i)
        bucket = below(bits, len(alias))
        other = alias[bucket]
        noise[i] = bucket if np.uint32(bits) < share[bucket] else other
