"""fastText's prediction, straight from a text's bytes: the mean of the rows of its words and their n-grams."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Ids
from wordfield.compute.jit import inlined, kernel
from wordfield.compute.simd import LANES, broadcast, load, prefetch_to_read, store
from wordfield.text.ngrams import FNV_PRIME, FNV_START

Bytes = NDArray[np.uint8]
# A table of words and labels: fastText's hash, another in place of the bytes, the number + 1, and its count of n-grams.
Dictionary = NDArray[np.uint32]
# Words, buckets, the shortest and the longest character n-gram, the longest word n-gram, and the loss.
Shape = tuple[int, int, int, int, int, int]

HIERARCHICAL, SOFTMAX = 1, 3
_NGRAM_PRIME = np.uint64(116049371)
_OPEN, _CLOSE = ord("<"), ord(">")
_SIGMOID_STEPS, _SIGMOID_RANGE = 512, 8
_NEGLIGIBLE = 1e-9
_ONE = np.uint64(1)


@inlined
def extend_hash(key: np.uint32, byte: np.uint8) -> np.uint32:
    """Take a step of FNV-1a."""
    return np.uint32((key ^ np.uint32(np.int8(byte))) * FNV_PRIME)  # The byte's sign spreads, as in fastText.


@inlined
def _extend_check(check: np.uint32, byte: np.uint8) -> np.uint32:
    return np.uint32((check ^ check >> np.uint32(15) ^ np.uint32(byte)) * np.uint32(0x9E3779B1))


@inlined
def _find(slots: Dictionary, key: np.uint32, check: np.uint32) -> np.uint64:
    """Return the slot that holds a word, or else the free one where it belongs."""
    mask = np.uint64(len(slots) - 1)
    slot = np.uint64(key ^ key >> np.uint32(15)) & mask
    while (slots[slot, 2] != 0) & ((slots[slot, 0] != key) | (slots[slot, 1] != check)):
        slot = slot + _ONE & mask
    return slot


@inlined
def _pend(rows: Ids, count: np.uint64, row: Any, table: Floats, total: Floats) -> np.uint64:
    """Note a row to add, and ask for it from memory. Row 0 of `rows` counts all that were noted."""
    if count == len(rows):
        count = _add_pending(rows, count, table, total)
    prefetch_to_read(table, row, 0)
    rows[count] = row
    return count + _ONE


@inlined
def _add_pending(rows: Ids, count: np.uint64, table: Floats, total: Floats) -> np.uint64:
    for column in range(0, table.shape[1], LANES):
        sums = load(total, 0, column)
        for i in range(_ONE, count):
            sums += load(table, np.uint32(rows[i]), column)
        store(total, 0, column, sums)
    rows[0] += np.int32(count - _ONE)
    return _ONE


@inlined
def _pend_bucket(
    rows: Ids, count: np.uint64, bucket: np.uint32, shape: Shape, kept: Ids, table: Floats, total: Floats
) -> np.uint64:
    """A quantised model may have `kept` only some buckets."""
    place = kept[bucket] if len(kept) else np.int32(bucket)
    return _pend(rows, count, shape[0] + place, table, total) if place >= 0 else count


@inlined
def _pend_subwords(
    rows: Ids, count: np.uint64, word: Bytes, shape: Shape, kept: Ids, table: Floats, total: Floats
) -> np.uint64:
    """Note the character n-grams of `<word>`. Place 0 is its `<`, and place `len(word) + 1` its `>`."""
    size = np.uint64(len(word))
    for start in range(size + _ONE):
        if start and word[start - _ONE] & 0xC0 == 0x80:
            continue
        key, i, length = (
            extend_hash(FNV_START, np.uint8(_OPEN)) if not start else FNV_START,
            np.uint64(start or _ONE),
            0,
        )
        length += not start
        while length < shape[3] and i <= size + _ONE:
            key, i = extend_hash(key, word[i - _ONE] if i <= size else np.uint8(_CLOSE)), i + _ONE
            if i > size or word[i - _ONE] & 0xC0 != 0x80:
                length += 1
                if length >= shape[2]:
                    count = _pend_bucket(rows, count, np.uint32(key % np.uint32(shape[1])), shape, kept, table, total)
    return count


@kernel
def prepare(data: Bytes, slots: Dictionary, shape: Shape, kept: Ids, table: Floats, end: int, rows: Ids) -> None:
    """Fill the dictionary from words that end in NUL, and add each one's n-grams to its row. `</s>` has none."""
    first, number, key, check = 0, 0, FNV_START, FNV_START
    for i in range(len(data)):
        if data[i]:
            key, check = extend_hash(key, data[i]), _extend_check(check, data[i])
            continue
        rows[0], slot = 0, _find(slots, key, check)
        if number < shape[0] and number != end and shape[3]:
            total = table[number : number + 1]
            _add_pending(rows, _pend_subwords(rows, _ONE, data[first:i], shape, kept, table, total), table, total)
        slots[slot, 0], slots[slot, 1], slots[slot, 2], slots[slot, 3] = key, check, number + 1, rows[0]
        first, number, key, check = i + 1, number + 1, FNV_START, FNV_START


@kernel
def predict(
    text: Bytes,
    slots: Dictionary,
    shape: Shape,
    kept: Ids,
    table: Floats,
    outputs: Floats,
    children: Ids,
    rows: Ids,
    keys: NDArray[np.uint64],
    scratch: Floats,
    out: Floats,
) -> None:
    """Give each line its probabilities, and last 1 if it had no known word. Every line ends in ` </s>` and a line feed.

    `keys` has room for the hashes of the word n-grams that are still open.
    """
    i, total = np.uint64(0), scratch[:1]
    for line in range(len(out)):
        for column in range(0, table.shape[1], LANES):
            store(total, 0, column, broadcast(0))
        count, rows[0], more, words, known = _ONE, 0, 0, 0, 0
        while text[i] != 10:
            start, key, check = i, FNV_START, FNV_START
            while text[i] > 32 or not (text[i] == 32 or text[i] == 0 or 9 <= text[i] <= 13):
                key, check, i = extend_hash(key, text[i]), _extend_check(check, text[i]), i + _ONE
            if i == start:
                i += _ONE
                continue
            slot = _find(slots, key, check)
            number = np.int64(slots[slot, 2]) - 1
            if number >= shape[0]:  # A label.
                continue
            before, is_end = rows[0] + np.int64(count), text[i] == 10
            if number >= 0:
                count, more = _pend(rows, count, number, table, total), more + slots[slot, 3]
            elif shape[3] and not is_end:
                count = _pend_subwords(rows, count, text[start:i], shape, kept, table, total)
            known += not is_end and rows[0] + np.int64(count) > before
            own = np.uint64(np.int64(np.int32(key)))
            for length in range(min(words, shape[4] - 1), 0, -1):
                keys[length] = keys[length - 1] * _NGRAM_PRIME + own
                count = _pend_bucket(
                    rows, count, np.uint32(keys[length] % np.uint64(shape[1])), shape, kept, table, total
                )
            keys[0], words = own, words + 1
        i += _ONE
        _add_pending(rows, count, table, total)
        _probabilities(
            total[0], np.float32(1 / max(rows[0] + more, 1)), outputs, children, shape[5], scratch[1], out[line]
        )
        out[line, -1] = not known


@kernel
def best_label(
    slots: Dictionary,
    shape: Shape,
    kept: Ids,
    table: Floats,
    outputs: Floats,
    children: Ids,
    rows: Ids,
    keys: NDArray[np.uint64],
    scratch: Floats,
    out: Floats,
    line: Bytes,
) -> tuple[int, float, bool]:
    """Return one line's likeliest label, its probability, and whether the line had no known word."""
    predict(line, slots, shape, kept, table, outputs, children, rows, keys, scratch, out)
    best = 0
    for label in range(out.shape[1] - 1):
        best = label if not out[0, label] <= out[0, best] else best
    return best, out[0, best], out[0, -1] > 0


@inlined
def _score(total: Floats, scale: np.float32, output: Floats) -> np.float32:
    score = np.float32(0)
    for column in range(len(output)):
        score += total[column] * output[column]
    return score * scale


@inlined
def _probabilities(
    total: Floats, scale: np.float32, outputs: Floats, children: Ids, loss: int, nodes: Floats, out: Floats
) -> None:
    labels = len(out) - 1
    if loss == HIERARCHICAL:  # Share out the probability down the Huffman tree, whose leaves come first.
        nodes[2 * labels - 2] = 1
        for node in range(labels - 2, -1, -1):
            own = right = nodes[labels + node]
            if own > _NEGLIGIBLE:
                right = own / (1 + np.exp(-_score(total, scale, outputs[node])))
            nodes[children[node, 0]], nodes[children[node, 1]] = own - right, right
        for label in range(labels):
            out[label] = nodes[label]
        return
    best, whole = np.float32(-np.inf), np.float32(0)
    for label in range(labels):
        out[label] = _score(total, scale, outputs[label])
        best = max(best, out[label])
    for label in range(labels):
        if loss == SOFTMAX:
            out[label] = np.exp(out[label] - best)
            whole += out[label]
        elif abs(out[label]) > _SIGMOID_RANGE:
            out[label] = out[label] > 0
        else:  # fastText reads its sigmoid from a table.
            step = 2 * _SIGMOID_RANGE / _SIGMOID_STEPS
            out[label] = 1 / (1 + np.exp(-step * np.floor(out[label] / step)))
    for label in range(labels if loss == SOFTMAX else 0):
        out[label] /= whole
