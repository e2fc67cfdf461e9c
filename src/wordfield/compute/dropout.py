"""Dropout whose masks are slices of one long draw: on a CPU, drawing each afresh costs as much as the layers."""

import numpy as np
import torch
from torch import Tensor

_SPARE = 1 << 16  # The number of different masks.


class Dropout:
    """Zeroes a random `share` of up to `size` values, and scales the rest to keep the mean."""

    def __init__(self, share: float, size: int, device: torch.device, random: np.random.Generator) -> None:
        self._random = random
        is_kept = random.random(size + _SPARE if share else 0, np.float32) >= share
        self._masks = torch.as_tensor(is_kept / np.float32(1 - share), device=device)

    def __call__(self, values: Tensor) -> Tensor:
        """Apply a new mask."""
        if not len(self._masks):
            return values
        start = int(self._random.integers(_SPARE))
        return values * self._masks[start : start + values.numel()].view_as(values).to(values.dtype)
