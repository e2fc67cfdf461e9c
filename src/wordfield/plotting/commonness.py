"""Which words are common, even where a file has neither counts nor an order."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordfield.base.arrays import Floats, Indices, slices
from wordfield.base.errors import counted
from wordfield.base.han import has_han
from wordfield.vectors.storage import unit
from wordfield.vectors.vectors import Vectors

_MIN_WORDS = 1000  # Fewer are too few to judge.
_SAMPLE, _FITTED_ROWS, _BATCH = 2000, 20_000, 1 << 13
_HEAD_START = 0.25  # How much simpler the first words of an ordered file are, in standard deviations.
_MAX_ENDING, _MAX_FAMILY, _MIN_FAMILY_COSINE = 4, 6, 0.2


class Order(NamedTuple):
    """The rows from the commonest on, and how that is known."""

    rows: Indices
    adjective: str

    def describe(self, count: int) -> str:
        """Name the leading words, as in `the 300 commonest words`."""
        if self.adjective == "first":
            return f"the first {counted(count, 'word')}"
        return f"the {counted(count, f'{self.adjective} word')}"


def by_commonness(vectors: Vectors) -> Order:
    """Go by the counts; or else by the file's order, unless that is plainly not by frequency."""
    if vectors.counts is not None:
        return Order(np.argsort(-vectors.counts, kind="stable"), "commonest")
    if len(vectors) < _MIN_WORDS or not _is_unordered(vectors.words):
        return Order(np.arange(len(vectors)), "first")
    return Order(np.argsort(-_estimate(vectors), kind="stable"), "most ordinary")


def _is_unordered(words: list[str]) -> bool:
    """Whether these are words, not ids, and the first are no shorter and plainer than the rest."""
    head, spread = words[: min(len(words) // 10, _SAMPLE)], words[:: len(words) // _SAMPLE + 1]
    if np.mean([word.isalpha() for word in spread]) < 0.25:
        return False
    if any(np.mean([key(a) <= key(b) for a, b in pairwise(spread)]) > 0.9 for key in (str, str.lower)):
        return True
    both = head + spread
    plain = [word.isalpha() and word == word.lower() for word in both]
    simplicity = _standard(-np.log1p(list(map(len, both)))) + _standard(plain)
    return bool(simplicity[: len(head)].mean() - simplicity[len(head) :].mean() < _HEAD_START)


def _estimate(vectors: Vectors) -> NDArray[np.float64]:
    """Score the words. Common ones are short and plain, have many other forms, and point away from the mean vector.

    Frequency is also a direction among vectors (Mu and Viswanath 2018), which a regression on the forms finds.
    """
    words, rows = vectors.words, vectors.lookup.rows
    lengths = np.array([len(word) * (1 if word.isascii() else 1 + has_han(word)) for word in words])
    # A name is half plain, and another case of a plain word is not.
    case = [1 if word == word.lower() else 0.5 * (word.lower() not in rows) for word in words]
    plain = np.array(list(map(str.isalpha, words))) * (lengths > 2) * case
    sample = slice(None, None, len(words) // _FITTED_ROWS + 1)
    units = unit(vectors.storage[sample])
    mean = units.mean(axis=0)
    family = np.log1p(np.minimum(_family_sizes(vectors, mean), _MAX_FAMILY))
    centred = units - mean
    weights = np.linalg.solve(centred.T @ centred + np.eye(vectors.dim), centred.T @ family[sample])
    directions = np.column_stack([weights, -mean]).astype(np.float32)
    along = np.vstack([unit(vectors.storage[batch]) @ directions for batch in slices(len(words), _BATCH)])
    spelling = _standard(-np.log(np.maximum(lengths, 4))) + _standard(family) + _standard(plain)
    return _standard(spelling) + (_standard(along[:, 0]) + _standard(along[:, 1])) / 2


def _family_sizes(vectors: Vectors, mean: Floats) -> NDArray[Any]:
    """Count the words that are each word in another case or with an ending, and are near it: `Dog` and `dogs`."""
    rows, pairs = vectors.lookup.rows, []
    for row, word in enumerate(vectors.words):
        ends = range(max(len(word) - _MAX_ENDING, 2), len(word) + 1)
        stems = {form[:end] for form in (word, word.lower()) for end in ends}
        pairs += [(rows[stem], row) for stem in stems if stem in rows and stem != word]
    sizes = np.zeros(len(vectors))
    for batch in slices(len(pairs), _BATCH):
        stem_rows, form_rows = np.array(pairs[batch]).T
        cosines = np.vecdot(*(unit(unit(vectors.storage[some]) - mean) for some in (stem_rows, form_rows)))
        np.add.at(sizes, stem_rows, cosines > _MIN_FAMILY_COSINE)
    return sizes


def _standard(values: ArrayLike) -> NDArray[np.float64]:
    numbers = np.asarray(values, np.float64)
    return np.asarray((numbers - numbers.mean()) / (numbers.std() or 1))
