"""Calling a kernel in the least time, for work of a microsecond."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def entry_point(kernel: Any, *examples: Any) -> Callable[..., Any]:
    """Return the machine code for arguments like these. A call to it neither looks up nor checks their types."""
    return kernel.compile(tuple(map(numba.typeof, examples)))  # type: ignore[no-any-return]


def bound(kernel: Any, *arguments: Any) -> Callable[[Any], Any]:
    """Fix all of its arguments but the last, which is an example."""
    return partial(entry_point(kernel, *arguments), *arguments[:-1])
