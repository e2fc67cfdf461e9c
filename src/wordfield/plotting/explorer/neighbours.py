"""Every word's exact neighbours. Each cosine serves two words, which halves the work of a search for each."""

from typing import Any

import numpy as np

from wordfield.base.arrays import Floats, Indices, Mask, slices
from wordfield.compute.jit import kernel
from wordfield.plotting.explorer.packing import pack
from wordfield.plotting.settings import NEIGHBOURS

_TILE = 1024


def find_neighbours(units: Floats, is_candidate: Mask) -> tuple[Indices, Floats]:
    """Return each unit vector's nearest others among the candidates, and the cosines. With too few, some are -1."""
    best = np.full((len(units), NEIGHBOURS), -1, np.intp)
    cosines = np.full(best.shape, -np.inf, np.float32)
    floors = np.where(units.any(axis=1), np.float32(-np.inf), np.float32(np.inf))  # A zero vector has no neighbours.
    for rows in slices(len(units), _TILE):
        for columns in slices(rows.stop, _TILE):
            _keep_best(units[rows] @ units[columns].T, rows.start, columns.start, is_candidate, floors, best, cosines)
    return best, np.where(best >= 0, cosines, 0)


def pack_neighbours(items: Indices, cosines: Floats) -> dict[str, Any]:
    """Pack them with the cosines to three places, each as a step from the one before, which is small."""
    thousandths = np.rint(1000 * cosines.astype(np.float64))
    return {"each": items.shape[1], "items": pack(items), "steps": pack(np.diff(thousandths, axis=1, prepend=0).T)}


@kernel
def _keep_best(
    tile: Floats, top: int, left: int, is_candidate: Mask, floors: Floats, best: Indices, cosines: Floats
) -> None:
    """Offer each cosine below the diagonal to both of its items. An item's floor is the last cosine that it keeps."""
    column_floors = floors[left:]
    for i in range(len(tile)):
        row, scores = top + i, tile[i]
        for j in range(min(len(scores), row - left)):
            if scores[j] > floors[row] and is_candidate[left + j]:
                floors[row] = _insert(best[row], cosines[row], left + j, scores[j])
            if scores[j] > column_floors[j] and is_candidate[row]:
                column_floors[j] = _insert(best[left + j], cosines[left + j], row, scores[j])


@kernel
def _insert(items: Indices, cosines: Floats, item: int, cosine: float) -> Any:
    """Put an item into a ranking in place of its last, and return the new last cosine."""
    place = len(items) - 1
    while place and cosines[place - 1] < cosine:
        items[place], cosines[place] = items[place - 1], cosines[place - 1]
        place -= 1
    items[place], cosines[place] = item, cosine
    return cosines[-1]
