"""The nearest neighbours of thousands of rows at once.

Queries pick their best rows with NumPy, to start fast. For a whole map that would take longer than the cosines do.
"""

import numpy as np
from numpy.typing import NDArray

from wordfield.base.batches import slices
from wordfield.compute.jit import kernel
from wordfield.vectors.search import Floats, unit

_BLOCK = 1 << 10


def nearest_rows(matrix: Floats, k: int, queries: Floats, own: NDArray[np.intp]) -> tuple[NDArray[np.intp], Floats]:
    """Return the k rows nearest to each query, other than its `own` row, and their cosines, best first."""
    units = unit(queries)
    rows, cosines = np.zeros((len(units), k), np.intp), np.full((len(units), k), -np.inf, np.float32)
    for others in slices(len(matrix) if k else 0, _BLOCK):
        block = unit(matrix[others]).T
        for some in slices(len(units), _BLOCK):
            _keep_best(units[some] @ block, others.start, own[some], rows[some], cosines[some])
    return rows, cosines


@kernel
def _keep_best(scores: Floats, first_row: int, own: NDArray[np.intp], rows: NDArray[np.intp], best: Floats) -> None:
    """Insert each score that beats the last of its query's sorted list."""
    for query in range(len(scores)):
        to_beat = best[query, -1]
        for column in range(scores.shape[1]):
            score = scores[query, column]
            if score > to_beat and first_row + column != own[query]:
                place = best.shape[1] - 1
                while place > 0 and best[query, place - 1] < score:
                    rows[query, place], best[query, place] = rows[query, place - 1], best[query, place - 1]
                    place -= 1
                rows[query, place], best[query, place] = first_row + column, score
                to_beat = best[query, -1]
