"""Where PyTorch runs."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from wordfield.base.errors import SettingError, option_name
from wordfield.compute.threads import usable_cores

_PRODUCTS_A_THREAD = 20_000_000


def choose_device(name: str | None) -> torch.device:
    """Return the device named, if it works; or else the GPU where there is one."""
    if name in (None, "auto"):
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        cause = str(error).splitlines()[0].split(". ")[0][:100]
        raise SettingError(f"PyTorch cannot use {name!r} ({cause}). Set {option_name('device')} to cpu.") from None
    return torch.device(name)


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether this is a CPU that multiplies bfloat16 itself, twice as fast as float32. A GPU has speed to spare."""
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def threads_for(products: int) -> Iterator[None]:
    """Hold PyTorch to the cores that a container allows, and that steps of so many multiplications can use.

    Its idle threads spin, which on a busy machine makes small steps a hundred times slower.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(min(before, usable_cores(), 1 + products // _PRODUCTS_A_THREAD))
    try:
        yield
    finally:
        torch.set_num_threads(before)
