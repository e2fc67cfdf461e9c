"""A thread's own copy of the commonest words' rows.

Every thread writes these rows all the time, and cores would spend their time passing them back and forth.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

HOT_ROWS = 256


@contextmanager
def private_rows(matrix: NDArray[np.float32], count: int, offset: int) -> Iterator[None]:
    """Copy the first `count` rows to `offset` for the length of a job, then merge their changes back.

    Threads that all saw one error all correct it, and the sum of their changes would overshoot. So a row
    moves only by the part of its change that other threads have not made in the meantime.
    """
    shared, own = matrix[:count], matrix[offset : offset + count]
    before = shared.copy()
    own[:] = before
    yield
    with np.errstate(all="ignore"):  # Divergence is reported from the loss.
        change = own - before
        made = np.vecdot(shared - before, change) / (np.vecdot(change, change) + 1e-30)
        shared += np.clip(1 - made, 0, 1)[:, None] * change
