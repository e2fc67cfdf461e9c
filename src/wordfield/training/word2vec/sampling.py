"""Word2vec's random draws: subsampling, window radii and negative samples."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Doubles, Ids, Indices, Offsets
from wordfield.compute.jit import inlined, kernel
from wordfield.training.vocabulary import Text

# Each entry has a row in its upper 32 bits and a probability in the lower, so that one load fetches both.
PackedTable = NDArray[np.uint64]

_PROBABILITY_ONE = 2**32 - 1  # Kernels compare 32 random bits with probabilities on this scale.


class Windows(NamedTuple):
    """A span of text after subsampling: word i has the context words[first[i] : end[i]], without itself."""

    words: Ids
    first: Ids
    end: Ids


class Sampler:
    """Draws from one text. Threads may share it."""

    def __init__(self, text: Text, subsampling: PackedTable, noise_table: PackedTable, window: int) -> None:
        """Take a `subsampling_table` and the noise distribution's `alias_table`. A window of 0 is the whole line."""
        self._text, self._noise_table, self._window = text, noise_table, window
        self._subsampling = subsampling[text.rows]

    def windows(self, start: int, stop: int, seed: int) -> Windows:
        """Draw the windows of the tokens from `start` to `stop`."""
        ids, line_ends = self._text.span(start, stop)
        buffers = Windows(*np.empty((3, len(ids)), np.int32))
        count = draw_windows(ids, np.append(line_ends, len(ids)), self._subsampling, self._window, seed, buffers)
        return Windows(*(column[:count] for column in buffers))

    def negatives(self, count: int, seed: int) -> Ids:
        """Draw negative samples."""
        negatives = np.empty(count, np.int32)
        draw_negatives(self._noise_table, seed, negatives)
        return negatives


def packed_table(rows: Ids, probabilities: Doubles) -> PackedTable:
    """Pair rows with probabilities."""
    thresholds = (np.clip(probabilities, 0, 1) * _PROBABILITY_ONE).astype(np.uint32)
    return np.asarray(rows.astype(np.uint64) << 32 | thresholds)


def subsampling_table(probabilities: Doubles) -> PackedTable:
    """Pair each row with its keep probability. A dropped token's row, -1, picks a last entry of probability 0."""
    return packed_table(np.arange(len(probabilities) + 1, dtype=np.int32), np.append(probabilities, 0))


def alias_table(weights: Doubles) -> PackedTable:
    """Build Walker's alias table: pick a bucket i uniformly, then take i with its probability, or else alias[i]."""
    scaled = weights * (len(weights) / weights.sum())
    alias = np.arange(len(weights), dtype=np.int32)
    _fill_buckets(scaled, np.argsort(-scaled), alias)
    return packed_table(alias, scaled)


@kernel
def _fill_buckets(scaled: Doubles, order: Indices, alias: Ids) -> None:
    """Fill the smallest buckets from the largest, which is filled in turn once it falls below 1."""
    large_end, small_end = 0, len(order) - 1
    while large_end < small_end:
        if scaled[order[large_end]] < 1:
            small = order[large_end]
            large_end += 1
        else:
            small = order[small_end]
            small_end -= 1
        alias[small] = order[large_end]
        scaled[order[large_end]] -= 1 - scaled[small]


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
def unpack(entry: np.uint64, bits: np.uint64) -> tuple[np.int64, np.bool_]:
    """Return an entry's row, and a Bernoulli draw with its probability, made from the lower 32 of 64 random bits."""
    return np.int64(entry >> np.uint64(32)), np.uint32(bits) < np.uint32(entry)


@kernel
def draw_windows(ids: Ids, line_ends: Offsets, keep: PackedTable, window: int, seed: int, windows: Windows) -> int:
    """Subsample a span of text, draw each remaining word's window radius, and return how many remain.

    A window of 0 is the whole line.
    """
    words, first, end = windows
    count = position = np.uint64(0)  # Numba checks every signed index for wraparound.
    for line in range(len(line_ends)):
        line_start = count
        while position < np.uint64(line_ends[line]):
            bits = random_bits(seed + int(np.int64(position)))
            words[count], is_kept = unpack(keep[np.uint32(ids[position])], bits)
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
def draw_negatives(table: PackedTable, seed: int, negatives: Ids) -> None:
    """Fill `negatives` from an alias table. Drawn before the training pass, the table stays in the cache."""
    for i in range(len(negatives)):
        bits = random_bits(seed + i)
        bucket = below(bits, len(table))
        alias, is_kept = unpack(table[np.uint64(bucket)], bits)
        negatives[i] = alias ^ (bucket ^ alias) & -np.int64(is_kept)  # The compiler would make a branch of an `if`.
