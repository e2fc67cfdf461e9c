"""A matrix of int8 or float16 times a vector, which BLAS does not offer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats
from wordfield.compute.jit import kernel
from wordfield.compute.simd import LANES, broadcast, load, loadable, prefetch_to_read, store, sums

_AHEAD = 16  # Rows. The processor's own prefetching is misled by four at a time.


def dot_products(codes: NDArray[Any], vector: Floats, out: Floats) -> None:
    """Fill `out` with `codes @ vector`."""
    if len(vector) < LANES:
        out[:] = codes @ vector
        return
    # The last register of a row overlaps the one before, so it meets zeros there.
    whole, padded = (len(vector) - 1) // LANES * LANES, np.zeros((2, len(vector) + LANES), np.float32)
    padded[0, :whole], padded[0, 2 * whole + LANES - len(vector) : whole + LANES] = vector[:whole], vector[whole:]
    _dot_products(loadable(codes), padded, whole, out)


@kernel
def _dot_products(codes: NDArray[Any], padded: Floats, whole: int, out: Floats) -> None:
    """Take four rows at a time. Row 0 of `padded` is the vector, and row 1 is scratch."""
    last, tail = len(codes) - 1, codes.shape[1] - LANES
    for i in range(0, len(codes), 4):
        j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        a = b = c = d = broadcast(0)
        for column in range(0, 4 * codes.shape[1], 64 // codes.itemsize):
            prefetch_to_read(codes, i + _AHEAD, column)
        for column in range(0, whole + 1, LANES):
            x, at = load(padded, 0, column), min(column, tail)
            a, b = a + x * load(codes, i, at), b + x * load(codes, j, at)
            c, d = c + x * load(codes, k, at), d + x * load(codes, m, at)
        store(padded, 1, 0, sums((a, b, c, d)))
        out[i], out[j], out[k], out[m] = padded[1, 0], padded[1, 1], padded[1, 2], padded[1, 3]
