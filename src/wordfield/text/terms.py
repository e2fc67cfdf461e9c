"""Finding a dictionary's terms in running text, at a cost that does not grow with the dictionary.

Text is read in *steps*: a whole word, or one other character. A hash table holds every term, and every
beginning of one that ends with a step, so most words cost one look-up. The longest term wins.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from wordfield.compute.jit import inlined, kernel

Characters = NDArray[np.uint32]
Slots = NDArray[np.uint64]

_TABLE_CHARACTERS = 0x20000  # Beyond lie only Chinese characters and controls.
_LETTER, _DIGIT = 1 << 21, 1 << 22  # Flags above the bits of a character.
_SPACE, _LINE_FEED, _APOSTROPHE, _POINT, _COMMA = map(ord, " \n'.,")
_IS_TERM = np.uint64(1)  # The lowest bit of a slot. Without it, the key only begins a term.


class TermFinder:
    """Finds terms that neither start nor end inside a word. `letter` and `gap` are patterns for one character."""

    def __init__(self, terms: Sequence[str], letter: str, gap: str, in_any_case: bool) -> None:
        self._table = _character_table(letter, gap, in_any_case)
        text = _characters("\n".join(terms))
        keys = np.empty(len(text), np.uint64)
        keys = keys[: _list_keys(text, self._table, keys)]
        self._slots = np.zeros(1 << (3 * len(keys)).bit_length(), np.uint64)
        _insert(keys, self._slots)

    def marked(self, text: str, mark: str, joiner: str) -> str:
        """Put `mark` before and after each term, and `joiner` in place of the gaps inside it."""
        characters = _characters(text)
        out = np.empty(3 * len(characters), np.uint32)
        size = _mark(characters, self._table, self._slots, ord(mark), ord(joiner), out)
        return str(out[:size].data, "utf-32-le", "surrogatepass")


def _characters(text: str) -> Characters:
    """Put a line feed at each end, so that every character has two neighbours."""
    return np.frombuffer(f"\n{text}\n".encode("utf-32-le", "surrogatepass"), np.uint32)


@cache
def _character_table(letter: str, gap: str, in_any_case: bool) -> Characters:
    """Give each character the form in which it is compared, and its flags."""
    table = np.arange(_TABLE_CHARACTERS, dtype=np.uint32)
    everything = str(table.data, "utf-32-le", "surrogatepass")
    if in_any_case:
        for capital in regex.findall(r"\p{Lu}", everything):
            table[ord(capital)] = ord(capital.lower()[0])
    for pattern, flag in ((letter, _LETTER), (r"\d", _DIGIT)):
        for run in regex.finditer(f"(?V1)(?:{pattern})+", everything):
            table[run.start() : run.end()] |= flag
    table[list(map(ord, regex.findall(gap, everything, flags=regex.V1)))] = _SPACE
    return table


@inlined
def _at(text: Characters, table: Characters, i: int) -> np.int64:
    return np.int64(table[text[i]] if text[i] < len(table) else text[i])


@inlined
def _step(text: Characters, table: Characters, i: int, key: np.uint64) -> tuple[int, np.uint64]:
    """Add the next step to a key, with any gap before it as one space."""
    while _at(text, table, i) == _SPACE and _at(text, table, i + 1) == _SPACE:
        i += 1
    while text[i] != _LINE_FEED:
        character = _at(text, table, i)
        key = (key ^ (key >> np.uint64(29)) ^ np.uint64(character)) * np.uint64(0x9E3779B97F4A7C15)
        i += 1
        if character != _SPACE and not character & _at(text, table, i) & _LETTER:
            break
    return i, key


@inlined
def _slot(slots: Slots, key: np.uint64) -> np.int64:
    """Return the slot that holds a key, or else the free one where it belongs."""
    slot = np.int64(key >> np.uint64(32)) & (len(slots) - 1)
    while slots[slot] and slots[slot] | _IS_TERM != key | _IS_TERM:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inlined
def _joins_digits(text: Characters, table: Characters, i: int) -> bool:
    """Whether this is the point or the comma of a number, which no term may split."""
    is_mark = text[i] == _POINT or text[i] == _COMMA
    return bool(is_mark and _at(text, table, i - 1) & _at(text, table, i + 1) & _DIGIT)


@kernel
def _list_keys(terms: Characters, table: Characters, keys: Slots) -> int:
    i, count, key = 1, 0, np.uint64(0)
    while i < len(terms):
        i, key = _step(terms, table, i, key)
        keys[count] = key & ~_IS_TERM
        if terms[i] == _LINE_FEED:
            keys[count] |= _IS_TERM
            i, key = i + 1, np.uint64(0)
        count += 1
    return count


@kernel
def _insert(keys: Slots, slots: Slots) -> None:
    for i in range(len(keys)):
        slots[_slot(slots, keys[i])] |= keys[i]


@kernel
def _mark(text: Characters, table: Characters, slots: Slots, mark: int, joiner: int, out: Characters) -> int:
    start, size = 1, 0
    while start < len(text) - 1:
        step_end, term_end = start + 1, 0
        if text[start] != _LINE_FEED and _at(text, table, start) != _SPACE:
            step_end, key = _step(text, table, start, np.uint64(0))
            end = step_end
            while slots[_slot(slots, key)]:
                if slots[_slot(slots, key)] & _IS_TERM and not _joins_digits(text, table, end):
                    term_end = end
                if text[end] == _LINE_FEED:
                    break
                end, key = _step(text, table, end, key)
        if term_end and (
            _joins_digits(text, table, start - 1)
            or (text[start - 1] == _APOSTROPHE and _at(text, table, start - 2) & _LETTER)  # No `t cell` in `don't cell`
        ):
            term_end = 0
        if term_end:
            out[size] = mark
            size += 1
            for i in range(start, term_end):
                is_gap = _at(text, table, i) == _SPACE
                out[size] = joiner if is_gap else text[i]
                size += not (is_gap and _at(text, table, i - 1) == _SPACE)
            out[size] = mark
            start, size = term_end, size + 1
        else:
            for i in range(start, step_end):
                out[size] = text[i]
                size += 1
            start = step_end
    return size
