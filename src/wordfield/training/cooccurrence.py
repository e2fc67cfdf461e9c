"""How often each two words stand near each other. Counted word by word, with no hashing or sorting of pairs."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from wordfield.base.checks import spelled
from wordfield.base.errors import OutputError
from wordfield.base.progress import Progress, silent
from wordfield.base.writing import replacing
from wordfield.compute.jit import kernel
from wordfield.compute.simd import prefetch
from wordfield.compute.threads import running, usable_cores
from wordfield.text.corpus import Corpus, as_corpus
from wordfield.text.sources import Source
from wordfield.training.sampling import Rows
from wordfield.training.settings import Settings
from wordfield.training.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Result = TypeVar("Result")
Places = NDArray[np.int64]
Doubles = NDArray[np.float64]

_LINE_END = -1
_BUFFER_CELLS = 1 << 18
_AHEAD = 8  # Occurrences between asking for their text from memory and using it.
_MOST_WORD_CHARACTERS = 1 << 29  # NumPy pads every word to the longest.


class Cooccurrence(NamedTuple):
    """`matrix[i, j]` says how often `words[j]` stood near `words[i]`. It is symmetric."""

    matrix: "csr_array"
    words: list[str]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that `scipy.sparse.load_npz` reads, and in which `numpy.load` finds `words`."""
        if len(self.words) * len(longest := max(self.words, key=len)) > _MOST_WORD_CHARACTERS:
            raise OutputError(f"The word {longest[:30]!r}... is too long for this file. Raise {spelled('min_count')}.")
        parts = {name: getattr(self.matrix, name) for name in ("data", "indices", "indptr", "shape")}
        with replacing(Path(path).expanduser()) as draft, draft.open("wb") as file:
            np.savez(file, format=b"csr", _is_array=True, words=self.words, **parts)


def cooccur(
    corpus: Source | Corpus,
    *,
    window: int = 5,
    weighted: bool = False,
    min_count: int | None = None,
    max_words: int | None = None,
    progress: Progress = silent,
    **reading: Any,
) -> Cooccurrence:
    """Count the words within `window` of each word, on its line and after rare words are removed.

    With `weighted`, a pair d apart counts 1 / d, as in GloVe. Other keywords are those of `Corpus`.
    """
    from scipy.sparse import coo_array, triu

    Settings(window=window, min_count=min_count, max_words=max_words)
    corpus = as_corpus(corpus, progress, reading)
    vocabulary = Vocabulary.select(corpus, min_count, max_words)
    cores = usable_cores()
    groups = count_groups(corpus, vocabulary, window, weighted, 8 * cores, cores, lambda _, *cells: cells)
    rows, columns, values = map(np.concatenate, zip(*groups, strict=True))
    del groups
    shape = len(vocabulary.words), len(vocabulary.words)
    lower = coo_array((values if weighted else values.astype(np.int64), (rows, columns)), shape).tocsr()
    del rows, columns, values
    return Cooccurrence(lower + triu(lower.T, 1, "csr"), vocabulary.words)


def count_groups(
    corpus: Corpus,
    vocabulary: Vocabulary,
    window: int,
    weighted: bool,
    groups: int,
    threads: int,
    keep: Callable[[int, Rows, Rows, Doubles], Result],
) -> list[Result]:
    """Count the matrix's lower triangle. Row i is in group i % groups, whose cells are handed to `keep`."""
    words = len(vocabulary.words)
    rows = np.full(len(corpus.counts), _LINE_END, np.int32)
    rows[vocabulary.ids] = np.arange(words)
    starts = np.concatenate([[0], np.cumsum(vocabulary.counts)])
    text, places = np.full(starts[-1] + len(corpus) + 1, _LINE_END, np.int32), np.empty(starts[-1], np.int64)
    _index(corpus.ids, corpus.offsets, rows, starts.copy(), text, places)
    weights = 1 / np.arange(1.0, window + 1) if weighted else np.ones(window)

    def batches(word: int) -> Iterator[tuple[Rows, Rows, Doubles]]:
        totals = np.zeros(words)
        room = np.empty((2, _BUFFER_CELLS + words), np.int32), np.empty(_BUFFER_CELLS + words)
        while word < words:
            word, size = _count(text[None], places, starts, weights, word, groups, totals, *room)
            yield room[0][0, :size].copy(), room[0][1, :size].copy(), room[1][:size].copy()

    def count(group: int) -> tuple[int, Result]:
        return group, keep(group, *map(np.concatenate, zip(*batches(group), strict=True)))

    with running([count] * threads, range(min(groups, words))) as results:
        by_group = dict(results)
    return [by_group[group] for group in sorted(by_group)]


@kernel
def _index(ids: Rows, offsets: Places, rows: Rows, next_place: Places, text: Rows, places: Places) -> None:
    """Write the kept words' rows into `text`, a gap at each line end, and note where each word stands."""
    size = 1
    for line in range(len(offsets) - 1):
        for position in range(offsets[line], offsets[line + 1]):
            row = rows[ids[position]]
            if row != _LINE_END:
                text[size], places[next_place[row]] = row, size
                next_place[row] += 1
                size += 1
        size += 1


@kernel
def _count(
    text: Rows,
    places: Places,
    starts: Places,
    weights: Doubles,
    word: int,
    step: int,
    totals: Doubles,
    cells: Rows,
    values: Doubles,
) -> tuple[int, int]:
    """Count every step-th word's row until the buffer is full. Return the next word, and the number of cells."""
    size = 0
    while word < len(totals) and size < _BUFFER_CELLS:
        first = size
        for occurrence in range(starts[word], starts[word + 1]):
            later = places[min(occurrence + _AHEAD, len(places) - 1)]
            prefetch(text, 0, max(later - 8, 0))
            prefetch(text, 0, later + 8)
            for direction in (-1, 1):
                place = places[occurrence]
                for distance in range(len(weights)):
                    place += direction
                    other = text[0, place]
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
