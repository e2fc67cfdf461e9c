"""What word2vec draws at random: the words that are trained on, their windows, and noise words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.compute.jit import inlined, kernel
from wordfield.training.vocabulary import Text

Rows = NDArray[np.int32]
Bets = NDArray[np.uint64]  # A row in the upper half of each, and a chance in the lower: one look-up fetches both.

_CERTAIN = 2**32 - 1  # Kernels compare 32 random bits with probabilities on this scale.


class Windows(NamedTuple):
    """A stretch of text after subsampling: word i has the context words[first[i] : end[i]], less itself."""

    words: Rows
    first: Rows
    end: Rows


class Sampler:
    """Draws from one text. Threads may share it."""

    def __init__(self, text: Text, keep: Bets, noise_table: Bets, window: int) -> None:
        """Take a `keep_table` and an `alias_table`. A window of 0 is the whole line."""
        self._text, self._noise_table, self._window = text, noise_table, window
        self._keep = keep[text.rows]

    def windows(self, start: int, stop: int, seed: int) -> Windows:
        """Draw the windows of the tokens from `start` to `stop`."""
        ids, line_ends = self._text.stretch(start, stop)
        room = Windows(*np.empty((3, len(ids)), np.int32))
        count = draw_windows(ids, np.append(line_ends, len(ids)), self._keep, self._window, seed, room)
        return Windows(*(column[:count] for column in room))

    def noise(self, count: int, seed: int) -> Rows:
        """Draw noise words."""
        noise = np.empty(count, np.int32)
        draw_noise(self._noise_table, seed, noise)
        return noise


def keep_chances(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """Return the chance that subsampling keeps an occurrence of each word: sqrt(t / f) + t / f."""
    ratio = sample * counts.sum() / counts if sample else np.ones(len(counts))
    return np.asarray(np.minimum(np.sqrt(ratio) + ratio, 1))


def bets(rows: Rows, chances: NDArray[np.float64]) -> Bets:
    """Pair rows with probabilities."""
    return np.asarray(rows.astype(np.uint64) << 32 | (np.clip(chances, 0, 1) * _CERTAIN).astype(np.uint32))


def keep_table(chances: NDArray[np.float64]) -> Bets:
    """Give each row its chance in subsampling. A last entry, which a dropped token's row of -1 picks, has none."""
    return bets(np.arange(len(chances) + 1, dtype=np.int32), np.append(chances, 0))


def alias_table(weights: NDArray[np.float64]) -> Bets:
    """Build Walker's table: pick a bucket i evenly, then take i with chance share[i], or else alias[i]."""
    share = weights * (len(weights) / weights.sum())
    alias = np.arange(len(weights), dtype=np.int32)
    _fill_buckets(share, np.argsort(-share), alias)
    return bets(alias, share)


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


@inlined
def settle(bet: np.uint64, bits: np.uint64) -> tuple[np.int64, np.bool_]:
    """Return a bet's row, and whether the lower 32 of 64 random bits win it."""
    return np.int64(bet >> np.uint64(32)), np.uint32(bits) < np.uint32(bet)


@kernel
def draw_windows(ids: Rows, line_ends: NDArray[np.int64], keep: Bets, window: int, seed: int, windows: Windows) -> int:
    """Subsample a stretch of text, draw each remaining word's radius, and return how many remain.

    A window of 0 is the whole line.
    """
    words, first, end = windows
    count = position = np.uint64(0)  # Numba checks a signed index for a count from the end.
    for line in range(len(line_ends)):
        line_start = count
        while position < np.uint64(line_ends[line]):
            bits = random_bits(seed + int(np.int64(position)))
            words[count], is_kept = settle(keep[np.uint32(ids[position])], bits)
            end[count] = 1 + below(bits, window)
            count += np.uint64(is_kept)  # No branch: it would be unpredictable.
            position += np.uint64(1)
        if count - line_start < np.uint64(2):  # A word alone has no context.
            count = line_start
        for i in range(line_start, count):
            radius = end[i] if window else np.int32(count)
            first[i] = max(np.int32(i) - radius, np.int32(line_start))
            end[i] = min(np.int32(i) + radius + 1, np.int32(count))
    return int(np.int64(count))


@kernel
def draw_noise(table: Bets, seed: int, noise: Rows) -> None:
    """Fill `noise` from an alias table. Drawn apart from training, the table stays in the cache."""
    for i in range(len(noise)):
        bits = random_bits(seed + i)
        bucket = below(bits, len(table))
        alias, stays = settle(table[np.uint64(bucket)], bits)
        noise[i] = alias ^ (bucket ^ alias) & -np.int64(stays)  # The compiler would make a branch of an `if`.
