"""WordPiece and SentencePiece's unigram model, compiled: many times as fast as the library, with the same result.

The library still normalizes, but sees each distinct character only once. Pieces are found by their hash.
"""

import re
import threading
from codecs import utf_32_le_encode
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Bags, Doubles, Ids, Offsets
from wordfield.compute.binding import entry_point
from wordfield.compute.jit import inlined, kernel

Characters = NDArray[np.uint32]
Hashes = NDArray[np.uint64]  # As a table's slots, each has an id in place of its lowest bits. 0 marks a free slot.

_SPACE, _END = ord(" "), 0x110000  # The second is no character.
_UNSEEN, _IN_CONTEXT, _LONG = 0, 1, 1 << 31  # What a character becomes: see `Splitter`.
_ID_BITS = np.uint64(22)
_NO_ID = np.uint64((1 << 22) - 1)  # For a string that only begins a piece.
_STARTS, _CONTINUES = np.uint64(1 << 40), np.uint64(2 << 40)  # The seeds of a hash.
_ONE_GROWTH = 3  # Characters that one may become: a Chinese one gets a space on each side.
_ONE = np.uint64(1)  # With unsigned indices, Numba does not check for a count from the end.


class WordPiece:
    """Each word takes its longest known start, and so on with the rest. If that fails, it is unknown as a whole."""

    def __init__(self, model: dict[str, Any]) -> None:
        ids, prefix = model["vocab"], model["continuing_subword_prefix"]
        self._unknown, self._longest = ids[model["unk_token"]], model["max_input_chars_per_word"]
        rests = {piece.removeprefix(prefix): number for piece, number in ids.items() if piece.startswith(prefix)}
        self._slots = np.zeros(1 << (3 * len(ids) + len(rests)).bit_length(), np.uint64)
        for pieces, seed in ((ids, _STARTS), (rests, _CONTINUES)):
            _insert(*_joined(list(pieces)), np.fromiter(pieces.values(), np.uint64), seed, False, self._slots)

    def splitting(self, size: int) -> tuple[Any, tuple[Any, ...]]:
        """Return the kernel, and what it takes between up to so many characters and its `ids` and `offsets`."""
        return _wordpiece, (self._slots, self._unknown, np.empty(min(self._longest, size) + 1, np.uint64))


class Unigram:
    """Each word takes the pieces with the highest sum of log probabilities (Kudo 2018), by Viterbi's algorithm."""

    def __init__(self, model: dict[str, Any], word_start: str) -> None:
        pieces, scores = zip(*model["vocab"], strict=True)
        self._unknown, self._word_start = model["unk_id"], ord(word_start)
        self._scores = np.array([*scores, min(scores) - 10.0])  # The last is that of an unknown character.
        characters, ends = _joined(pieces)
        self._slots = np.zeros(1 << (len(characters) * 5 // 4).bit_length(), np.uint64)
        _insert(characters, ends, np.arange(len(pieces), dtype=np.uint64), _STARTS, True, self._slots)

    def splitting(self, size: int) -> tuple[Any, tuple[Any, ...]]:
        """As for `WordPiece`."""
        best, steps = np.empty(size + 1), np.empty((size + 1, 2), np.int32)
        return _unigram, (self._slots, self._scores, self._unknown, self._word_start, best, steps)


class Splitter:
    """Normalizes texts a character at a time, and has a model split their words."""

    def __init__(self, model: WordPiece | Unigram, ask: Callable[[str], str | None], reserved: re.Pattern[str]) -> None:
        self._model, self._ask, self._reserved = model, ask, reserved
        # A table with the one character that each becomes, or else _LONG plus where its length and result stand in
        # the runs; the runs; and the longest of those.
        self._forms = np.zeros(_END, np.uint32), np.zeros(0, np.uint32), 1
        self._lock = threading.Lock()
        self._learn(np.arange(128, dtype=np.uint32))

    def split(self, texts: Sequence[str]) -> tuple[Bags, list[int]]:
        """Return the texts' pieces, and the rows that are left empty, for the library."""
        characters, ends = _joined(texts, whole := "".join(texts))
        is_left = np.zeros(len(texts), bool)
        if self._reserved.search(whole):  # Such tokens as [MASK].
            is_left[:] = [self._reserved.search(text) is not None for text in texts]
        while True:
            table, runs, growth = self._forms
            text = np.empty(growth * len(characters) + 2 * len(texts), np.uint32)
            if (size := _normalize(characters, ends, table, runs, is_left, text)) >= 0:
                break
            self._learn(characters)
        text = text[:size]
        ids, offsets = np.empty(len(text), np.int32), np.zeros(len(texts) + 1, np.int64)
        split, arguments = self._model.splitting(size)
        split(text, *arguments, ids, offsets)
        return (ids[: offsets[-1]], offsets), np.flatnonzero(is_left).tolist()

    def one_by_one(self, longest: int) -> tuple[Bags, Callable[[str], bool]]:
        """Return a bag, and what fills it with one text's pieces or says that `split` is needed. For one thread."""
        size, search = _ONE_GROWTH * longest + 2, self._reserved.search
        text, ends, is_left = np.empty(size, np.uint32), np.zeros(1, np.int64), np.zeros(1, bool)
        bags, (kernel, arguments) = (np.zeros(size, np.int32), np.zeros(2, np.int64)), self._model.splitting(size)
        normalize = entry_point(_normalize, memoryview(b"").cast("I"), ends, *self._forms[:2], is_left, text)
        split, end, left = entry_point(kernel, text, *arguments, *bags), ends.data, is_left.data
        arguments += bags

        def fill(one: str) -> bool:
            table, runs, growth = self._forms
            if growth * len(one) + 2 > size or search(one):
                return False
            end[0], left[0] = len(one), False
            characters = memoryview(utf_32_le_encode(one, "surrogatepass")[0]).cast("I")
            if (length := normalize(characters, ends, table, runs, is_left, text)) < 0 or left[0]:
                return False
            split(text[:length], *arguments)
            return True

        return bags, fill

    def _learn(self, characters: Characters) -> None:
        """Make new tables, since other threads may be reading the old."""
        with self._lock:
            table, runs, growth = self._forms[0].copy(), self._forms[1].tolist(), self._forms[2]
            for code in np.unique(characters[table[characters] == _UNSEEN]).tolist():
                result = None if 0xD800 <= code < 0xE000 else self._ask(chr(code))
                if result is None or (len(result) == 1 and ord(result) > _IN_CONTEXT):
                    table[code] = _IN_CONTEXT if result is None else ord(result)
                else:
                    table[code] = _LONG + len(runs)
                    runs += [len(result), *map(ord, result)]
                    growth = max(growth, len(result))
            self._forms = table, np.array(runs, np.uint32), growth


def _joined(texts: Sequence[str], whole: str | None = None) -> tuple[Characters, Offsets]:
    data = ("".join(texts) if whole is None else whole).encode("utf-32-le", "surrogatepass")
    return np.frombuffer(data, np.uint32), np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)))


@kernel
def _normalize(
    characters: Characters,
    ends: Offsets,
    table: Characters,
    runs: Characters,
    is_left: NDArray[np.bool_],
    out: Characters,
) -> int:
    """Write each text between a space and `_END`, and return the size, or -1 at an unseen character.

    A text that is left for the library is written empty.
    """
    size = start = np.uint64(0)
    for row in range(len(ends)):
        out[size] = _SPACE
        first = size = size + _ONE
        for i in range(start, np.uint64(ends[row])):
            entry = table[characters[i]]
            if entry < _LONG:
                out[size] = entry
                size += _ONE
                if entry <= _IN_CONTEXT:
                    if entry == _UNSEEN:
                        return -1
                    is_left[row] = True
            else:
                for j in range(entry - _LONG + 1, entry - _LONG + 1 + runs[entry - _LONG]):
                    out[size] = runs[j]
                    size += _ONE
        size = first if is_left[row] else size
        out[size] = _END
        size, start = size + _ONE, np.uint64(ends[row])
    return np.int64(size)  # type: ignore[return-value]


@inlined
def _extend(key: np.uint64, character: np.uint32) -> np.uint64:
    return np.uint64(key ^ key >> np.uint64(29) ^ np.uint64(character)) * np.uint64(0x9E3779B97F4A7C15)


@inlined
def _find(slots: Hashes, key: np.uint64) -> np.uint64:
    """Return the slot that holds a hash, or else the free one where it belongs."""
    mask = np.uint64(len(slots) - 1)
    slot = key >> np.uint64(36) & mask
    while slots[slot] and (slots[slot] ^ key) >> _ID_BITS:
        slot = slot + _ONE & mask
    return slot


@kernel
def _insert(
    characters: Characters, ends: Offsets, ids: Hashes, seed: np.uint64, beginnings: bool, slots: Hashes
) -> None:
    start = 0
    for piece in range(len(ends)):
        key = seed
        for i in range(start, ends[piece]):
            key = _extend(key, characters[i])
            slot = _find(slots, key)
            if i + 1 == ends[piece]:
                slots[slot] = key & ~_NO_ID | ids[piece]
            elif beginnings and not slots[slot]:
                slots[slot] = key | _NO_ID
        start = ends[piece]


@inlined
def _is_in_word(character: np.uint32) -> bool:
    return bool((character != _SPACE) & (character != _END))


@kernel
def _wordpiece(text: Characters, slots: Hashes, unknown: int, hashes: Hashes, ids: Ids, offsets: Offsets) -> None:
    """`hashes` has room for one more character than a word may have."""
    i = count = row = np.uint64(0)
    while i < len(text):
        before, seed = count, _STARTS
        while _is_in_word(text[i]):
            key, length = seed, np.uint64(0)
            while _is_in_word(text[i + length]) and length < len(hashes):
                hashes[length] = key = _extend(key, text[i + length])
                length += _ONE
            length = length if length < len(hashes) else np.uint64(0)
            while length and not slots[_find(slots, hashes[length - _ONE])]:
                length -= _ONE
            if length:
                ids[count] = slots[_find(slots, hashes[length - _ONE])] & _NO_ID
                count, i, seed = count + _ONE, i + length, _CONTINUES
            else:
                ids[before], count = unknown, before + _ONE
                while _is_in_word(text[i]):
                    i += _ONE
        if text[i] == _END:
            row += _ONE
            offsets[row] = count
        i += _ONE


@kernel
def _unigram(
    text: Characters,
    slots: Hashes,
    scores: Doubles,
    unknown: int,
    word_start: int,
    best: Doubles,
    steps: Ids,
    ids: Ids,
    offsets: Offsets,
) -> None:
    """For each length of a word's start, `best` is the top score and `steps` the last piece's start and id."""
    start = count = row = 0
    while start < len(text):
        if text[start] == _END:
            row, start = row + 1, start + 1
            offsets[row] = count
            continue
        size = 1  # The space before a word serves as its mark.
        while _is_in_word(text[start + size]):
            size += 1
        if size > 1:
            text[start] = word_start
            _viterbi(text[start : start + size], slots, scores, unknown, best, steps)
            first, end = count, size
            while end:  # Backwards, with each run of unknown characters as one piece.
                ids[count] = steps[end, 1]
                count += not (count > first and ids[count] == ids[count - 1] == unknown)
                end = steps[end, 0]
            for i in range((count - first) // 2):
                ids[first + i], ids[count - 1 - i] = ids[count - 1 - i], ids[first + i]
        start += size


@inlined
def _viterbi(word: Characters, slots: Hashes, scores: Doubles, unknown: int, best: Doubles, steps: Ids) -> None:
    for end in range(len(word) + 1):
        best[end] = -np.inf if end else 0
    for start in range(len(word)):
        key = _STARTS
        for end in range(start + 1, len(word) + 1):
            key = _extend(key, word[end - 1])
            entry = slots[_find(slots, key)]
            is_piece = entry and entry & _NO_ID != _NO_ID
            if is_piece or end == start + 1:
                piece = np.int64(entry & _NO_ID) if is_piece else unknown
                score = best[start] + scores[piece if is_piece else len(scores) - 1]
                if score > best[end]:
                    best[end], steps[end, 0], steps[end, 1] = score, start, piece
            if not entry:
                break
