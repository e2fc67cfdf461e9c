"""What a trainer hands to the user's callback."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wordfield.vectors.vectors import Vectors


@dataclass(frozen=True)
class Epoch:
    """A finished epoch: its number from 1, how many are planned, its mean loss, and a copy of the vectors."""

    number: int
    epochs: int
    loss: float | None  # None if subsampling left it nothing to predict.
    vectors: Vectors


Callback = Callable[[Epoch], object]


def asks_to_stop(callback: Callback | None, epoch: Epoch) -> bool:
    """Call back. Only True stops a run: a score that a lambda happens to return does not."""
    answer = callback and callback(epoch)
    return answer is True or answer is np.True_
