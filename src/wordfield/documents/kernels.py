"""The compiled loops of an index."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Ids, Indices, Offsets
from wordfield.compute.jit import kernel

Shorts = NDArray[np.uint16]

_LEAD, _LEADING_LENGTH = 12, 36  # The first terms of a long text, which are often its title, count twice.


@kernel
def count_terms(terms: Ids, offsets: Offsets, places: Offsets, counts: Shorts) -> None:
    """Merge each document's repeats, in place. `places` has -1 for each term."""
    size = start = 0
    for document in range(1, len(offsets)):
        first, end = size, offsets[document]
        for i in range(start, end):
            term = terms[i]
            if places[term] < first:
                places[term], terms[size], counts[size] = size, term, 0
                size += 1
            weight = 2 if i - start < _LEAD and end - start > _LEADING_LENGTH else 1
            counts[places[term]] = min(counts[places[term]] + weight, 0xFFFF)
        start, offsets[document] = end, size


@kernel
def transpose(
    offsets: Offsets, columns: Ids, values: NDArray[Any], starts: Offsets, rows: Ids, moved: NDArray[Any]
) -> None:
    """Sort the entries by column. `starts` has two zeros more than there are columns, and ends as their offsets."""
    for column in columns:
        starts[column + 2] += 1
    for column in range(2, len(starts)):
        starts[column] += starts[column - 1]
    for row in range(len(offsets) - 1):
        for i in range(offsets[row], offsets[row + 1]):
            place = starts[columns[i] + 1]
            rows[place], moved[place], starts[columns[i] + 1] = row, values[i], place + 1


@kernel
def adagrad(table: Floats, squares: Floats, rows: Indices, gradients: Floats, rate: float) -> None:
    """Step some rows, each with one sum of squared gradients."""
    for i in range(len(rows)):
        row, gradient, square = table[rows[i]], gradients[i], np.float32(0)
        for column in range(len(row)):
            square += gradient[column] * gradient[column]
        squares[rows[i]] += square
        step = np.float32(rate / np.sqrt(squares[rows[i]] + 1e-12))
        for column in range(len(row)):
            row[column] -= step * gradient[column]


@kernel
def min_hashes(offsets: Offsets, documents: Ids, hashes: NDArray[np.uint32], out: NDArray[np.uint32]) -> None:
    """Lower each document's hashes to those of each term that it holds."""
    for term in range(len(hashes)):
        own = hashes[term]
        for i in range(offsets[term], offsets[term + 1]):
            lowest = out[documents[i]]
            for column in range(len(own)):
                lowest[column] = min(lowest[column], own[column])
