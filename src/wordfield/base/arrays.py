"""Array types, and splitting work into batches so that it takes bounded memory."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ids = NDArray[np.int32]  # Token ids, or rows of a matrix.
Offsets = NDArray[np.int64]
Bags = tuple[Ids, Offsets]  # Bag i holds ids[offsets[i] : offsets[i + 1]].
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def slices(count: int, size: int) -> Iterator[slice]:
    """Split `count` rows into batches of `size`. The last may be shorter."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))
