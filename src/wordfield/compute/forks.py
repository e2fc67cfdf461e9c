"""A forked process inherits thread pools without their threads, and would wait for those for ever.

PyTorch and FAISS do without their pools on one thread. polars has no such mode, so a call that needs it fails at once.
"""

import os
import re
import sys
from contextlib import suppress
from types import FrameType, ModuleType
from typing import Any

from wordfield.base.errors import WordfieldError

_THREADS = "/proc/self/task"
_has_polars_pool = False  # At the last fork.


class _ForkedPolars(ModuleType):
    """The class of the `polars` module in a child that lost its pool. It refuses only calls made under wordfield."""

    def __getattribute__(self, name: str) -> Any:
        frame: FrameType | None = None if name.startswith("__") else sys._getframe(1)
        while frame:
            if frame.f_globals.get("__name__", "").startswith("wordfield."):
                raise WordfieldError(
                    "This needs polars, which would hang here: the process was forked after polars had started its "
                    "threads. Start workers with the spawn method, as in multiprocessing.get_context('spawn').Pool(), "
                    "or do this step before the fork."
                )
            frame = frame.f_back
        return super().__getattribute__(name)


def guard_forks() -> None:
    """Watch every later fork of this process."""
    if hasattr(os, "register_at_fork"):  # Windows has no fork.
        os.register_at_fork(before=_before_fork, after_in_child=_in_child)


def polars_would_hang() -> bool:
    """Whether to avoid polars, for code that has a slower way."""
    return type(sys.modules.get("polars")) is _ForkedPolars


def _before_fork() -> None:
    """Look for polars' pool, which starts on first use. Where threads cannot be listed, assume that it has."""
    global _has_polars_pool
    if "polars" not in sys.modules or _has_polars_pool:
        return
    _has_polars_pool = not os.path.isdir(_THREADS)
    for thread in [] if _has_polars_pool else os.listdir(_THREADS):
        with suppress(OSError), open(f"{_THREADS}/{thread}/comm", "rb") as name:  # The thread may have ended.
            _has_polars_pool |= bool(re.match(rb"polars-\d|async-executor", name.read()))


def _in_child() -> None:
    if _has_polars_pool:
        sys.modules["polars"].__class__ = _ForkedPolars
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # As in the workers of PyTorch's own DataLoader.
    if faiss := sys.modules.get("faiss"):
        faiss.omp_set_num_threads(1)
