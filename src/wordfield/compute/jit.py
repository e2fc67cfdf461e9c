"""The Numba decorators, so that every kernel is compiled and cached the same way."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    # Everything but the assumption that NaN and infinity never occur.
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    # Kernels get their buffers from the caller. Without Numba's runtime they cannot allocate,
    # and passing an array costs no reference count.
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile on first call from Python, and keep the machine code on disk where that is possible."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither the package nor the user's cache folder is writable.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a step that only kernels call. Keep it in their file: the cache misses edits to others."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))
