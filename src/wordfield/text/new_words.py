"""A Chinese text's own words, which jieba lacks: names, mostly.

A string is a word if its parts stick together and its neighbours vary:

    pmi(w)     = min over the splits w = a b of ln(p(w) / (p(a) p(b)))
    entropy(w) = -sum of p(c | w) ln p(c | w) over the characters c on one side; each edge of a clause is a new one
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Doubles, Offsets
from wordfield.base.han import HAN
from wordfield.text.patterns import find_all, pattern
from wordfield.text.scripts import to_simplified
from wordfield.text.segmenting import COMMON_FREQUENCY, FUNCTION_CHARACTERS, JIEBA_TOKENS, Segmenter, jieba_with
from wordfield.text.settings import NEW_WORD_COUNT

_MAX_LENGTH = 4
_MIN_PMI = 3.5
_MIN_ENTROPY = 1.5
_MIN_FREE_SHARE = 0.3  # Of its occurrences, those that begin and end where jieba's words do. 斯坦 has few.
_JUDGED_OCCURRENCES = 30
_MIN_COMPOUND_PMI = 7.0  # For one that holds an everyday word. Below it are mere phrases, such as 经济发展.
_NEVER_INSIDE = frozenset("0了的着是")
_BASE = 6000  # A string is a number with a digit for each character. Five such digits fit into 63 bits.
_TOKEN_CHARACTERS = 1.7  # On average.


class NewWord(NamedTuple):
    """A word in simplified characters, how often it occurs, that as a frequency of jieba's, and its NPMI."""

    word: str
    count: int  # type: ignore[assignment]
    frequency: int
    score: float = 1.0


class _Counts(NamedTuple):
    """Strings of one length as sorted numbers, and how often each occurs."""

    keys: Offsets
    counts: Offsets

    def of(self, keys: Offsets) -> Offsets:
        places = np.searchsorted(self.keys, keys)
        return np.asarray(np.append(self.counts, 0)[places] * (np.append(self.keys, -1)[places] == keys))


class _Occurrences:
    """Finds a string among the places of its first character, so that no search reads the whole text."""

    def __init__(self, text: str) -> None:
        self._codes = _codes(text)
        self._order = np.argsort(self._codes.astype(np.uint16), kind="stable")  # A radix sort, for such short keys.
        self._starts = np.append(0, np.cumsum(np.bincount(self._codes.astype(np.uint16))))

    def of(self, word: str) -> list[int]:
        first = ord(word[0]) & 0xFFFF
        places = self._order[self._starts[first] : self._starts[first + 1]]
        for shift, character in enumerate(word):
            places = places[self._codes[places + shift] == ord(character)]
        return list(places.tolist())


def find_new_words(text: str) -> list[NewWord]:
    """Return a text's new words, commonest first."""
    # All numbers count as one neighbour, or whatever follows them would seem to start a word: 3日晚, 5元钱.
    text = _simplified_runs(pattern(r"\d+").sub("0", text, concurrent=False), f"0?{HAN}+")
    size = len(text) - text.count("\n")
    found, jieba = {}, jieba_with({})
    for word, count, pmi in _candidates(text, size):
        if jieba.has_word(word) or _NEVER_INSIDE & set(word) or FUNCTION_CHARACTERS & {word[0], word[-1]}:
            continue
        parts = [part for part in jieba.cut(word, False) if len(part) > 1]
        if pmi > _MIN_COMPOUND_PMI or all(jieba.suggest_freq(part) < COMMON_FREQUENCY for part in parts):
            found[word] = NewWord(word, count, _frequency(count, size), float(pmi / np.log(size / count)))
    occurrences = _Occurrences(text)
    free = [one for one in found.values() if _stands_free(one.word, occurrences.of(one.word), text, jieba)]
    counts = Counter({one.word: one.count for one in free})
    kept = [one for one in free if not any(counts[part] > 3 * one.count for part in _parts(one.word))]  # 贾母因问
    return sorted(kept, key=lambda one: -one.count)


def words_as_written(text: str) -> list[NewWord]:
    """Return the words of a segmented text that jieba would split, commonest first."""
    text = _simplified_runs(text, f"{HAN}+")
    size, counts = len(text) - text.count("\n"), Counter(text.split("\n"))
    words = [word for word, _ in counts.most_common()]
    frequencies: dict[str, int] = {}
    # Those that are added may split others in turn.
    while split := {one.replace(" ", "") for one in Segmenter({}, frequencies)(words) if " " in one} - {*frequencies}:
        frequencies |= {word: _frequency(counts[word], size) for word in split}
    return [NewWord(word, counts[word], frequencies[word]) for word in words if word in frequencies]


def _simplified_runs(text: str, run: str) -> str:
    return to_simplified("\n".join(find_all(run, text)))


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer((text + "\n" * (_MAX_LENGTH + 1)).encode("utf-32-le"), np.uint32)


def _frequency(count: int, characters: int) -> int:
    return round(count * JIEBA_TOKENS * _TOKEN_CHARACTERS / characters)


def _parts(word: str) -> Iterator[str]:
    return (word[start:end] for start in range(len(word)) for end in range(start + 2, len(word) + 1))


def _stands_free(word: str, places: list[int], text: str, jieba: Any) -> bool:
    """Whether jieba often ends a word on both sides of this one, judged on a few of its occurrences."""
    free, places = 0, places[:: len(places) // _JUDGED_OCCURRENCES + 1]
    for place in places:
        start = max(place - 8, 0)
        edges = {edge for _, *span in jieba.tokenize(text[start : place + 12], "default", False) for edge in span}
        free += {place - start, place - start + len(word)} <= edges
        if free >= _MIN_FREE_SHARE * len(places):
            return True
    return False


def _candidates(text: str, size: int) -> Iterator[tuple[str, int, float]]:
    """Yield the strings that pass both tests, with their counts and PMI."""
    codes = _codes(text)
    totals = np.bincount(codes)
    totals[ord("\n")] = 0
    characters = np.argsort(-totals, kind="stable")[: min(np.count_nonzero(totals >= NEW_WORD_COUNT), _BASE - 1)]
    digits = np.zeros(len(totals), np.int16)  # 0 for a line feed or a rare character
    digits[characters] = np.arange(1, len(characters) + 1)
    strings = _count_strings(digits[codes])
    for length in range(2, _MAX_LENGTH + 1):
        keys, counts = (values[strings[length].counts >= NEW_WORD_COUNT] for values in strings[length])
        splits = ((length - tail, tail, *np.divmod(keys, _BASE**tail)) for tail in range(1, length))
        expected = np.max([strings[head].of(a) * strings[tail].of(b) for head, tail, a, b in splits], axis=0) / size
        pmi, longer = np.log(counts / expected), strings[length + 1]
        sides = longer.keys % _BASE**length, longer.keys // _BASE
        entropy = np.min([_entropy(_Counts(keys, counts), inner, longer.counts) for inner in sides], axis=0)
        for i in np.flatnonzero((pmi > _MIN_PMI) & (entropy > _MIN_ENTROPY)):
            own = keys[i] // _BASE ** np.arange(length, dtype=np.int64)[::-1] % _BASE
            yield "".join(map(chr, characters[own - 1])), int(counts[i]), pmi[i]


def _count_strings(digits: NDArray[np.int16]) -> dict[int, _Counts]:
    """Count the repeated strings of each length. Sorting the longest sorts their beginnings too."""
    keys = np.zeros(len(digits) - _MAX_LENGTH, np.int64)
    for shift in range(_MAX_LENGTH + 1):
        keys *= _BASE
        keys += digits[shift : shift + len(keys)]
    keys.sort()
    strings, starts = {}, np.arange(len(keys))
    for length in range(_MAX_LENGTH + 1, 0, -1):
        is_first = np.append(True, keys[1:] != keys[:-1])
        keys, starts = keys[is_first], starts[is_first]
        counts = np.diff(starts, append=len(digits) - _MAX_LENGTH)
        kept = np.flatnonzero(counts > 1)
        for place in range(length):
            kept = kept[keys[kept] // _BASE**place % _BASE > 0]
        strings[length] = _Counts(keys[kept], counts[kept])
        keys //= _BASE
    return strings


def _entropy(words: _Counts, inner: Offsets, counts: Offsets) -> Doubles:
    """Return the entropy of each word's neighbours, given the word inside each longer string, and its count."""
    is_word = words.of(inner) > 0
    places, counts = np.searchsorted(words.keys, inner[is_word]), counts[is_word]
    sums = np.bincount(places, counts * np.log(counts), len(words.keys))
    return np.asarray(np.log(words.counts) - sums / words.counts)
