"""Running PyTorch fast: the device, the precision, the threads and dropout."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from wordfield.base.errors import SettingError, option_name
from wordfield.compute.threads import usable_cores

_MULTIPLICATIONS_PER_THREAD = 20_000_000
_DROPOUT_MASKS = 1 << 16


def choose_device(name: str | None) -> torch.device:
    """Return the device named, if it works; or else a CUDA GPU. Other kinds, such as a Mac's, are untested."""
    if name in (None, "auto"):
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        cause = str(error).splitlines()[0].split(". ")[0][:100]
        raise SettingError(f"PyTorch cannot use {name!r} ({cause}). Set {option_name('device')} to cpu.") from None
    return torch.device(name)


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether this is a CPU with native bfloat16, twice as fast as float32. A GPU is fast enough without."""
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def threads_for(multiplications: int) -> Iterator[None]:
    """Limit PyTorch to the cores that a container allows, and that steps of this many multiplications can use.

    Its idle threads spin, which on a busy machine makes small steps a hundred times slower.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(min(before, usable_cores(), 1 + multiplications // _MULTIPLICATIONS_PER_THREAD))
    try:
        yield
    finally:
        torch.set_num_threads(before)


class Dropout:
    """Inverted dropout with probability `p`, for up to `size` values.

    Its masks are slices of one long draw: on a CPU, drawing each one costs as much as the layers.
    """

    def __init__(self, p: float, size: int, device: torch.device, random: np.random.Generator) -> None:
        self._random = random
        is_kept = random.random(size + _DROPOUT_MASKS if p else 0, np.float32) >= p
        self._masks = torch.as_tensor(is_kept / np.float32(1 - p), device=device)

    def __call__(self, values: Tensor) -> Tensor:
        """Apply a new mask."""
        if not len(self._masks):
            return values
        start = int(self._random.integers(_DROPOUT_MASKS))
        return values * self._masks[start : start + values.numel()].view_as(values).to(values.dtype)
