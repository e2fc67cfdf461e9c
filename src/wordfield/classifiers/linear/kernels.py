"""The n-gram scorer, compiled. It finds the features of `ngrams.py` one by one, with no array between the steps."""

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Ids, Offsets
from wordfield.classifiers.linear.keys import (
    BIGRAM,
    BOUNDARY,
    CJK_WIDTH,
    HASH_BITS,
    MAX_N,
    MAX_WORD_BYTES,
    MIN_N,
    MULTIPLIERS,
    NGRAM,
)
from wordfield.compute.jit import inlined, kernel
from wordfield.compute.simd import LANES, add_to, broadcast, load, prefetch_to_read, store
from wordfield.text.ngrams import FNV_PRIME, FNV_START

Keys = NDArray[np.uint64]
# A hash table whose slots hold a key and, above it, its row + 1; each row's IDF; and its weights times that.
# The last row, of zeros, is for any other feature, and the one before it for the bias.
Model = tuple[Keys, Floats, Floats]

_ONE, _KEY_BITS = np.uint64(1), np.uint64(HASH_BITS + 2)
_KEY_MASK = (_ONE << _KEY_BITS) - _ONE
_OPEN, _CLOSE = ord("<"), ord(">")


@inlined
def _slot(slots: Keys, mask: np.uint64, key: np.uint64) -> np.uint64:
    """Return the slot that holds a key, or else the free one where it belongs."""
    slot = key * MULTIPLIERS[0] >> np.uint64(32) & mask
    while slots[slot] and slots[slot] & _KEY_MASK != key:
        slot = slot + _ONE & mask
    return slot


@kernel
def fill_slots(keys: Keys, slots: Keys) -> None:
    """Make a model's hash table."""
    for row in range(len(keys)):
        slots[_slot(slots, np.uint64(len(slots) - 1), keys[row])] = keys[row] | np.uint64(row + 1) << _KEY_BITS


@inlined
def _cleared(seen: Keys, features: int) -> np.uint64:
    """Empty enough of a table for so many features, and return its mask."""
    size = np.uint64(16)
    while size < 2 * features:
        size += size
    for slot in range(size):
        seen[slot] = 0
    return size - _ONE


@inlined
def _count(seen: Keys, mask: np.uint64, key: np.uint64) -> np.float32:
    """Count a feature once more, and return how often it was seen before."""
    slot = _slot(seen, mask, key)
    before = seen[slot] >> _KEY_BITS
    seen[slot] = key | min(before + _ONE, np.uint64(1 << 24)) << _KEY_BITS
    return np.float32(np.int64(before))


@inlined
def _sublinear(before: np.float32) -> tuple[np.float32, np.float32]:
    """Return what one more occurrence adds to 1 + log count, and to its square."""
    if not before:
        return np.float32(1), np.float32(1)
    old, new = np.float32(1 + np.log(before)), np.float32(1 + np.log(before + 1))
    return new - old, new * new - old * old


@inlined
def _add_row(table: Floats, row: np.uint64, value: np.float32, out: Floats, place: int) -> None:
    for column in range(0, table.shape[1], LANES):
        add_to(out, place, column, load(table, row, column) * value)


@inlined
def _add(model: Model, key: np.uint64, value: np.float32, out: Floats, place: int) -> np.float32:
    """Add a feature's weights, and return the square of its IDF."""
    slots, idf, weights = model
    entry = slots[_slot(slots, np.uint64(len(slots) - 1), key)]
    row = (entry >> _KEY_BITS) - _ONE if entry else np.uint64(len(idf) - 1)
    _add_row(weights, row, value, out, place)
    return np.float32(idf[row] * idf[row])


@inlined
def _zero(out: Floats, place: int) -> None:
    for column in range(0, out.shape[1], LANES):
        store(out, place, column, broadcast(0))


@inlined
def _score_words(model: Model, data: NDArray[np.uint8], seen: Keys, out: Floats, squares: Floats) -> None:
    first = 0
    for word in range(len(squares)):
        end = first
        while data[end] != 0xFF:
            end += 1
        size, square = min(end - first, MAX_WORD_BYTES), np.float32(0)
        mask = _cleared(seen, (MAX_N - MIN_N + 1) * (size + 1))
        _zero(out, word)
        for start in range(size + 1):  # In `<word>`.
            if start and data[first + start - 1] & 0xC0 == 0x80:
                continue
            key, width = FNV_START, 0
            for i in range(start, size + 2):
                byte = _OPEN if not i else data[first + i - 1] if i <= size else _CLOSE
                width += 0 if byte & 0xC0 == 0x80 else CJK_WIDTH if byte >= 0xE3 else 1
                if width > MAX_N:
                    break
                key = np.uint32((key ^ np.uint32(np.int8(byte))) * FNV_PRIME)
                if width >= MIN_N and (i >= size or data[first + i] & 0xC0 != 0x80):
                    own = np.uint64(NGRAM) | np.uint64(key)
                    square += (2 * _count(seen, mask, own) + 1) * _add(model, own, np.float32(1), out, word)
        squares[word], first = square, end + 1


@inlined
def _bigram(first: np.uint64, second: np.uint64, multiplier: np.uint64) -> np.uint64:
    return (first * MULTIPLIERS[0] + second) * multiplier >> np.uint64(64 - HASH_BITS) | np.uint64(BIGRAM)


@inlined
def _score_sentence(
    model: Model, ids: Ids | Keys, hashes: Keys, words: Floats, squares: Floats, seen: Keys, sums: Floats, out: Floats
) -> None:
    """`sums` has a row for the terms, and one for the words' n-grams."""
    mask, slots = _cleared(seen, 4 * len(ids) + 1), model[0]
    keys = seen[mask + _ONE :]
    _zero(sums, 0)
    _zero(sums, 1)
    before, of_terms, of_words = np.uint64(BOUNDARY), np.float32(0), np.float32(0)
    for i in range(len(ids)):
        own, after = hashes[ids[i]], hashes[ids[i + 1]] if i + 1 < len(ids) else np.uint64(BOUNDARY)
        keys[3 * i], keys[3 * i + 1] = own, _bigram(before, own, MULTIPLIERS[1])
        keys[3 * i + 2], before = _bigram(before, after, MULTIPLIERS[2]), own
        prefetch_to_read(words, ids[i], 0)
    keys[3 * len(ids)] = _bigram(before, np.uint64(BOUNDARY), MULTIPLIERS[1])
    for i in range(3 * len(ids) + 1):
        prefetch_to_read(slots[None], 0, keys[i] * MULTIPLIERS[0] >> np.uint64(32) & np.uint64(len(slots) - 1))
    for i in range(len(ids)):  # Words that share a short hash are one term, but each has n-grams of its own.
        value, square = _sublinear(_count(seen, mask, np.uint64(NGRAM) | np.uint64(ids[i])))
        _add_row(words, np.uint64(ids[i]), value, sums, 1)
        of_words += square * squares[ids[i]]
    for i in range(3 * len(ids) + 1):
        value, square = _sublinear(_count(seen, mask, keys[i]))
        of_terms += square * _add(model, keys[i], value, sums, 0)
    a, b = 1 / np.sqrt(max(of_terms, np.float32(1))), 1 / np.sqrt(max(of_words, np.float32(1)))
    for label in range(len(out)):
        out[label] = a * sums[0, label] + b * sums[1, label] + model[2][-2, label]


@kernel
def score_words(model: Model, data: NDArray[np.uint8], seen: Keys, out: Floats, squares: Floats) -> None:
    """Sum the weights of each word's n-grams, and their squared norm. Each word of `data` ends in 0xFF."""
    _score_words(model, data, seen, out, squares)


@kernel
def score_sentences(
    model: Model,
    ids: Ids,
    offsets: Offsets,
    hashes: Keys,
    words: Floats,
    squares: Floats,
    seen: Keys,
    sums: Floats,
    out: Floats,
) -> None:
    """Score sentences, given what `score_words` found."""
    for row in range(len(out)):
        _score_sentence(model, ids[offsets[row] : offsets[row + 1]], hashes, words, squares, seen, sums, out[row])


@kernel
def score_one(model: Model, data: NDArray[np.uint8], numbers: Keys, seen: Keys, scratch: Floats, out: Floats) -> None:
    """Do both steps for one sentence, in one call. `numbers` has its distinct words' count and hashes, then its ids."""
    count = np.int64(numbers[0])
    words, sums, squares = scratch[:count], scratch[count : count + 2], scratch[count + 2 : 2 * count + 2, 0]
    _score_words(model, data, seen, words, squares)
    _score_sentence(model, numbers[count + 1 :], numbers[1 : count + 1], words, squares, seen, sums, out)
