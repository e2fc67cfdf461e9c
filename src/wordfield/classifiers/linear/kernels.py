"""The n-gram scorer, compiled. It finds the features of `ngrams.py` one by one, with no array between the steps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Ids, Offsets
from wordfield.classifiers.fasttext.kernels import extend_hash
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
from wordfield.classifiers.sentences import MARKS_SHIFT, SHORT_HASH_FLAG
from wordfield.compute.jit import inlined, kernel
from wordfield.compute.simd import LANES, add_to, broadcast, load, prefetch_to_read, store
from wordfield.text.ngrams import FNV_START

Keys = NDArray[np.uint64]
Counts = NDArray[np.uint32]
# A hash table whose slots hold a key and, above it, its row + 1; a bit that is set for each key, which spares most
# look-ups in vain; what each row is multiplied by, and its squared IDF; and the rows end to end. The last row, of
# zeros, is for any other feature, and the one before it for the bias.
Model = tuple[Keys, Keys, Floats, NDArray[Any]]
# A zero for each word; a table and a list of keys; and two rows of sums.
Scratch = tuple[Counts, Keys, Floats]

_ONE, _KEY_BITS = np.uint64(1), np.uint64(HASH_BITS + 2)
_KEY_MASK = (_ONE << _KEY_BITS) - _ONE
_SHORT_HASH, _MARKS = np.uint64(SHORT_HASH_FLAG), np.uint64(MARKS_SHIFT)
_OPEN, _CLOSE = ord("<"), ord(">")
_LOGS = np.log(np.arange(64).clip(1), dtype=np.float32)


@inlined
def _home(key: np.uint64, mask: np.uint64) -> np.uint64:
    return key * MULTIPLIERS[0] >> np.uint64(32) & mask


@inlined
def _slot(slots: Keys, mask: np.uint64, key: np.uint64) -> np.uint64:
    """Return the slot that holds a key, or else the free one where it belongs."""
    slot = _home(key, mask)
    while slots[slot] and slots[slot] & _KEY_MASK != key:
        slot = slot + _ONE & mask
    return slot


@inlined
def _bit(bits: Keys, key: np.uint64) -> tuple[np.uint64, np.uint64]:
    return key >> np.uint64(6) & np.uint64(len(bits) - 1), key & np.uint64(63)


@kernel
def fill_tables(keys: Keys, slots: Keys, bits: Keys) -> None:
    """Make a model's hash table and its filter."""
    for row in range(len(keys)):
        slots[_slot(slots, np.uint64(len(slots) - 1), keys[row])] = keys[row] | np.uint64(row + 1) << _KEY_BITS
        word, bit = _bit(bits, keys[row])
        bits[word] |= _ONE << bit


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
def _add_row(model: Model, row: np.uint64, value: np.float32, labels: int, sums: Floats) -> np.float32:
    """Add a row's weights to the first row of `sums`, and return its squared IDF. Later columns get garbage."""
    factors, weights = model[2:]
    for column in range(0, labels, LANES):
        add_to(sums, 0, column, load(weights, 0, np.int64(row) * labels + column) * (value * factors[row, 0]))
    return np.float32(factors[row, 1])


@inlined
def _add(model: Model, key: np.uint64, value: np.float32, labels: int, sums: Floats) -> np.float32:
    """Do so for a feature."""
    entry = model[0][_slot(model[0], np.uint64(len(model[0]) - 1), key)]
    return _add_row(model, (entry >> _KEY_BITS) - _ONE if entry else np.uint64(len(model[2]) - 1), value, labels, sums)


@inlined
def _zero(out: Floats, place: int, columns: int) -> None:
    for column in range(0, columns, LANES):
        store(out, place, column, broadcast(0))


@inlined
def _add_ngrams(model: Model, word: bytes, seen: Keys, labels: int, sums: Floats) -> np.float32:
    """Add the weights of the n-grams of `<word>`, and return their squared norm."""
    size, square = len(word), np.float32(0)
    mask = _cleared(seen, (MAX_N - MIN_N + 1) * (size + 1))
    for start in range(size + 1):
        if start and word[start - 1] & 0xC0 == 0x80:
            continue
        key, width = FNV_START, 0
        for i in range(start, size + 2):
            byte = _OPEN if not i else word[i - 1] if i <= size else _CLOSE
            width += 0 if byte & 0xC0 == 0x80 else CJK_WIDTH if byte >= 0xE3 else 1
            if width > MAX_N:
                break
            key = extend_hash(key, np.uint8(byte))
            if width >= MIN_N and (i >= size or word[i] & 0xC0 != 0x80):
                own = np.uint64(NGRAM) | np.uint64(key)
                square += (2 * _count(seen, mask, own) + 1) * _add(model, own, np.float32(1), labels, sums)
    return square


@kernel
def fill_records(
    slots: Keys,
    bits: Keys,
    factors: Floats,
    weights: NDArray[Any],
    labels: int,
    data: bytes,
    hashes: Keys,
    seen: Keys,
    sums: Floats,
    records: Floats,
) -> None:
    """Give each word the scores of its n-grams, its own, and the squared norms of both. Each ends in 0xFF in `data`.

    Several words may have one short hash, so that is left to be counted in each sentence.
    """
    model, first = (slots, bits, factors, weights), 0
    for word in range(len(records)):
        end, record, own = first, records[word], hashes[word] & _KEY_MASK
        while data[end] != 0xFF:
            end += 1
        for part in range(1 if own & _SHORT_HASH else 2):
            _zero(sums, 0, labels)
            if part:
                record[2 * labels + 1] = _add(model, own, np.float32(1), labels, sums)
            else:
                record[2 * labels] = _add_ngrams(
                    model, data[first : min(end, first + MAX_WORD_BYTES)], seen, labels, sums
                )
            for label in range(labels):
                record[part * labels + label] = sums[0, label]
        first = end + 1


@inlined
def _bigram(first: np.uint64, second: np.uint64, multiplier: np.uint64) -> np.uint64:
    return (first * MULTIPLIERS[0] + second) * multiplier >> np.uint64(64 - HASH_BITS) | np.uint64(BIGRAM)


@inlined
def _note(bits: Keys, key: np.uint64, may_repeat: bool, keys: Keys, ends: tuple[int, int]) -> tuple[int, int]:
    """List a key at the back if it must be counted, and at the front if the model may have it. It never branches."""
    word, bit = _bit(bits, key)
    keys[np.uint64(ends[0])] = keys[np.uint64(ends[1])] = key
    return ends[0] + np.int64(bits[word] >> bit & np.uint64(not may_repeat)), ends[1] - may_repeat  # type: ignore[return-value]


@inlined
def _score_sentence(model: Model, hashes: Keys, records: Floats, scratch: Scratch, ids: Ids, out: Floats) -> int:
    """Fill `out`, and return the union of the words' marks. Row 0 of `sums` is for terms, and row 1 for records."""
    (counts, seen, sums), labels, size, bits = scratch, len(out), len(ids), model[1]
    keys = seen[len(seen) - 3 * size - 3 :]
    _zero(sums, 0, labels)
    _zero(sums, 1, records.shape[1])
    for i in range(size):
        counts[np.uint32(ids[i])] += np.uint32(1)
        prefetch_to_read(records, ids[i], 0)
        prefetch_to_read(hashes[None], 0, ids[i])
    # A bigram can occur twice only if both its words do.
    before = two_before = np.uint64(BOUNDARY)
    repeats = repeated = False
    ends, listed, marks, of_terms, of_words = (0, len(keys) - 1), 0, np.uint64(0), np.float32(0), np.float32(0)
    for i in range(size):
        word = np.uint32(ids[i])
        count, own, marks = counts[word], hashes[word] & _KEY_MASK, marks | hashes[word]
        value = np.float32(1) + (_LOGS[count] if count < len(_LOGS) else np.log(np.float32(count)))
        share = value / np.float32(count)
        for column in range(0, 2 * labels, LANES):
            add_to(sums, 1, column, load(records, word, column) * share)
        of_words += value * share * records[word, 2 * labels]
        of_terms += value * share * records[word, 2 * labels + 1]
        if own & _SHORT_HASH:
            ends, listed, count = _note(bits, own, True, keys, ends), listed + 1, np.uint32(2)
        ends = _note(bits, _bigram(before, own, MULTIPLIERS[1]), repeats & (count > 1), keys, ends)
        if i:
            ends = _note(bits, _bigram(two_before, own, MULTIPLIERS[2]), repeated & (count > 1), keys, ends)
        two_before, before, repeated, repeats = before, own, repeats, count > 1
    ends = _note(bits, _bigram(before, np.uint64(BOUNDARY), MULTIPLIERS[1]), False, keys, ends)
    if size:
        ends = _note(bits, _bigram(two_before, np.uint64(BOUNDARY), MULTIPLIERS[2]), False, keys, ends)
    for i in range(size):
        counts[np.uint32(ids[i])] = 0
    for i in range(ends[0]):
        prefetch_to_read(model[0][None], 0, _home(keys[i], np.uint64(len(model[0]) - 1)))
    counted = len(keys) - 1 - ends[1]
    mask = _cleared(seen, counted)
    for i in range(ends[1] + 1, len(keys)):
        value, square = _sublinear(_count(seen, mask, keys[i]))
        of_terms += square * _add(model, keys[i], value, labels, sums)
    for i in range(ends[0]):
        of_terms += _add(model, keys[i], np.float32(1), labels, sums)
    of_terms += np.float32(2 * size + 1 + listed - counted - ends[0]) * model[2][-1, 1]
    a, b = 1 / np.sqrt(max(of_terms, np.float32(1))), 1 / np.sqrt(max(of_words, np.float32(1)))
    _add_row(model, np.uint64(len(model[2]) - 2), np.float32(1 / a), labels, sums)
    for label in range(labels):
        out[label] = a * (sums[0, label] + sums[1, labels + label]) + b * sums[1, label]
    return np.int64(marks >> _MARKS)  # type: ignore[return-value]


@kernel
def score_sentences(
    model: Model,
    hashes: Keys,
    records: Floats,
    scratch: Scratch,
    ids: Ids,
    offsets: Offsets,
    out: Floats,
    marks: Offsets,
) -> None:
    """Score sentences, given their words' records."""
    for row in range(len(out)):
        marks[row] = _score_sentence(model, hashes, records, scratch, ids[offsets[row] : offsets[row + 1]], out[row])


@kernel
def best_label(
    model: Model,
    hashes: Keys,
    records: Floats,
    scratch: Scratch,
    mixing: Floats,
    weight: float,
    smoothing: float,
    ids: Ids,
) -> tuple[int, float, int]:
    """Score one sentence and apply the `Head`, whose bias is the last row of `mixing`."""
    labels = mixing.shape[1]
    scores, logits = scratch[2][0, labels + LANES : 2 * labels + LANES], scratch[2][1]
    marks, best, total = _score_sentence(model, hashes, records, scratch, ids, scores), 0, 0.0
    for label in range(labels):
        logits[label] = weight * scores[label] + mixing[-1, label]
    for other in range(len(mixing) - 1):
        for label in range(labels):
            logits[label] += scores[other] * mixing[other, label]
    for label in range(labels):
        best = label if logits[label] > logits[best] else best
    for label in range(labels):
        total += np.exp(logits[label] - logits[best])
    return best, (1 - smoothing) / total + smoothing / labels, marks
