"""The co-occurrence matrix. It is counted word by word, with no hashing or sorting of pairs."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from wordfield.base.arrays import Doubles, Ids, Offsets
from wordfield.base.errors import OutputError, option_name
from wordfield.base.writing import check_suffix, writing
from wordfield.compute.jit import kernel
from wordfield.compute.simd import prefetch
from wordfield.compute.threads import mapped, usable_cores
from wordfield.text.corpus import Corpus
from wordfield.training.defaults import whole_window
from wordfield.training.glove.spill import Columns, SpillStore
from wordfield.training.settings import Settings
from wordfield.training.vocabulary import DROPPED, Text, Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Result = TypeVar("Result")
Part = TypeVar("Part")

_LINE_END = -1
_BUFFER_CELLS = 1 << 18
_TOKEN_BYTES = 12  # In the index of a chunk of text.
_CELL_BYTES = 64  # While a group's cells are summed or sorted.
_PREFETCH_DISTANCE = 8  # In occurrences.
_MAX_WORD_CHARACTERS = 1 << 29  # NumPy pads every word to the longest.


class Counts(NamedTuple):
    """Cells of the matrix's lower triangle, sorted by row."""

    rows: Ids
    columns: Ids
    values: Doubles


class Cooccurrence(NamedTuple):
    """`matrix[i, j]` says how often `words[j]` stood near `words[i]`. It is symmetric."""

    matrix: "csr_array"
    words: list[str]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that `scipy.sparse.load_npz` reads, and in which `numpy.load` finds `words`."""
        if len(self.words) * len(longest := max(self.words, key=len)) > _MAX_WORD_CHARACTERS:
            raise OutputError(
                f"The word {longest[:30]!r}... is too long for this file. Raise {option_name('min_count')}."
            )
        parts = {name: getattr(self.matrix, name) for name in ("data", "indices", "indptr", "shape")}
        check_suffix(path := Path(path).expanduser(), ".npz")
        with writing(path) as draft, draft.open("wb") as file:
            np.savez(file, format=b"csr", _is_array=True, words=self.words, **parts)


def count_pairs(corpus: Corpus, settings: Settings, weighted: bool) -> Cooccurrence:
    """Return the whole symmetric matrix."""
    from scipy.sparse import coo_array, triu

    vocabulary = Vocabulary.select(corpus, settings.min_count, settings.max_words)
    cores, window = usable_cores(), whole_window(corpus) if settings.window == "all" else settings.window or 5
    groups = PairCounter(len(vocabulary.words), window, weighted, 8 * cores).count(vocabulary.text(corpus), cores)
    rows, columns, values = map(np.concatenate, zip(*groups, strict=True))
    del groups
    shape = len(vocabulary.words), len(vocabulary.words)
    lower = coo_array((values if weighted else values.astype(np.int64), (rows, columns)), shape).tocsr()
    del rows, columns, values
    return Cooccurrence(lower + triu(lower.T, 1, "csr"), vocabulary.words)


@dataclass(frozen=True)
class PairCounter:
    """Counts the matrix's lower triangle. Row i is in group i % groups."""

    words: int
    window: int
    weighted: bool
    groups: int

    def count(
        self,
        text: Text,
        threads: int,
        memory: float = math.inf,
        consume: Callable[[int, Counts], Any] = lambda _, counts: counts,
    ) -> list[Any]:
        """Pass each group's counts to `consume`, and return its results. Counting takes half of `memory`."""
        chunk_tokens = int(min(memory / 4 / _TOKEN_BYTES, len(text.ids))) or 1
        chunks = self._chunks(text, chunk_tokens)
        if chunk_tokens >= len(text.ids):
            return self._map_groups(partial(self._count_group, *next(chunks)), consume, threads, memory)
        store, parts = SpillStore(0), []
        for chunk in chunks:
            count_group = partial(self._count_group, *chunk)
            parts.append(self._map_groups(count_group, lambda _, counts: store.put(counts), threads, memory))
            del chunk, count_group  # Before the next is made.

        def total(group: int) -> Counts:
            return tree_sum(parts, self.add, lambda part: Counts(*store.get(part[group])))

        return self._map_groups(total, consume, threads, memory)

    def add(self, one: Counts, other: Counts) -> Counts:
        """Add the counts of two texts."""
        from scipy.sparse import csr_array

        def matrix(counts: Counts) -> "csr_array":  # Built from row starts, it needs no sorting.
            starts = np.searchsorted(counts.rows, np.arange(self.words + 1, dtype=np.int32)).astype(np.int32)
            return csr_array((counts.values, counts.columns, starts), (self.words, self.words))

        total = (matrix(one) + matrix(other)).tocoo(copy=False)
        return Counts(total.row, total.col, total.data)

    def _map_groups(
        self, count: Callable[[int], Counts], consume: Callable[[int, Counts], Result], threads: int, memory: float
    ) -> list[Result]:
        """The size of the first group decides how many fit in memory at once."""
        first = count(0)
        threads = int(min(threads, max(memory / 4 / _CELL_BYTES / (len(first.rows) + 1), 1)))
        results = [consume(0, first)]
        del first
        return results + mapped(lambda group: consume(group, count(group)), range(1, self.groups), threads)

    def _chunks(self, text: Text, tokens: int) -> Iterator[tuple[Ids, Offsets, Offsets]]:
        """For each chunk, yield its rows with line ends marked, their positions by word, and each word's first index.

        The chunks overlap, and a window's width at either end is context only. So no pair is lost at a boundary.
        """
        margin = self.window + 1
        overlap = np.full(2 * margin, _LINE_END, np.int32)
        for start in range(0, max(len(text.ids), 1), tokens):
            ids, line_ends = text.span(start, start + tokens)
            rows = np.full(3 * margin + len(ids) + len(line_ends), _LINE_END, np.int32)
            rows[: 2 * margin] = overlap
            size = _write_rows(ids, line_ends, text.rows, rows, 2 * margin)
            rows = rows[: size + margin * (start + tokens >= len(text.ids))]
            overlap = rows[-2 * margin :].copy()
            starts = np.zeros(self.words + 1, np.int64)
            _count_words(rows[margin:-margin], starts[1:])
            positions = np.empty(starts.cumsum(out=starts)[-1], np.int64)
            _index(rows, margin, starts.copy(), positions)
            yield rows, positions, starts
            del rows, positions

    def _count_group(self, rows: Ids, positions: Offsets, starts: Offsets, group: int) -> Counts:
        weights = 1 / np.arange(1.0, self.window + 1) if self.weighted else np.ones(self.window)
        cells, values = np.empty((2, _BUFFER_CELLS + self.words), np.int32), np.empty(_BUFFER_CELLS + self.words)
        batches: list[Columns] = []
        word, totals = group, np.zeros(self.words)
        while word < self.words or not batches:
            word, size = _count(rows[None], positions, starts, weights, word, self.groups, totals, cells, values)
            batches.append((cells[0, :size].copy(), cells[1, :size].copy(), values[:size].copy()))
        return Counts(*map(np.concatenate, zip(*batches, strict=True)))


def tree_sum(parts: Sequence[Part], add: Callable[[Result, Result], Result], fetch: Callable[[Part], Result]) -> Result:
    """Sum pairwise, so that few parts are in memory at once and none is added many times."""
    if len(parts) == 1:
        return fetch(parts[0])
    return add(tree_sum(parts[: len(parts) // 2], add, fetch), tree_sum(parts[len(parts) // 2 :], add, fetch))


@kernel
def _write_rows(ids: Ids, line_ends: Offsets, rows: Ids, text: Ids, size: int) -> int:
    """Append the kept words' rows to `text`, which is filled with line ends, and return its new size."""
    position = 0
    for line in range(len(line_ends) + 1):
        while position < (line_ends[line] if line < len(line_ends) else len(ids)):
            if rows[ids[position]] != DROPPED:
                text[size] = rows[ids[position]]
                size += 1
            position += 1
        size += line < len(line_ends)
    return size


@kernel
def _count_words(text: Ids, counts: Offsets) -> None:
    for index in range(len(text)):
        if text[index] != _LINE_END:
            counts[text[index]] += 1


@kernel
def _index(text: Ids, margin: int, next_index: Offsets, positions: Offsets) -> None:
    """Build the inverted index: the positions of each word."""
    for index in range(margin, len(text) - margin):
        if text[index] != _LINE_END:
            positions[next_index[text[index]]] = index
            next_index[text[index]] += 1


@kernel
def _count(
    text: Ids,
    positions: Offsets,
    starts: Offsets,
    weights: Doubles,
    word: int,
    step: int,
    totals: Doubles,
    cells: Ids,
    values: Doubles,
) -> tuple[int, int]:
    """Count every step-th word's row until the buffer is full. Return the next word, and the number of cells."""
    size = 0
    while word < len(totals) and size < _BUFFER_CELLS:
        first = size
        for occurrence in range(starts[word], starts[word + 1]):
            later = positions[min(occurrence + _PREFETCH_DISTANCE, len(positions) - 1)]
            prefetch(text, 0, max(later - 8, 0))
            prefetch(text, 0, later + 8)
            for direction in (-1, 1):
                index = positions[occurrence]
                for distance in range(len(weights)):
                    index += direction
                    other = text[0, index]
                    if other == _LINE_END:
                        break
                    # No branch on the triangle, which is unpredictable: cells beyond it add 0 to the diagonal.
                    inside, other = other <= word, min(other, word)
                    cells[1, size] = other
                    size += inside & (totals[other] == 0)
                    totals[other] += inside * weights[distance]
        for cell in range(first, size):
            cells[0, cell], values[cell] = word, totals[cells[1, cell]]
            totals[cells[1, cell]] = 0
        word += step
    return word, size
