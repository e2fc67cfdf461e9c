"""Calling a kernel in the least time, for work of a microsecond."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def bound(kernel: Any, *arguments: Any) -> Callable[[Any], Any]:
    """Fix all of a kernel's arguments but the last, which is an example. No call then looks up or checks a type."""
    return partial(kernel.compile(tuple(map(numba.typeof, arguments))), *arguments[:-1])
