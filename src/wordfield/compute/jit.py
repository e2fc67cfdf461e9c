"""The Numba decorators, so that every kernel is compiled and cached the same way."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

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


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache first imports all that it can compile, which is a third of a short run.

    Loading a kernel needs none of that, since kernels do without Numba's runtime. Compiling imports it anyway.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile on first call from Python, and keep the machine code on disk where that is possible."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # Neither the package nor the user's cache folder is writable.
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a step that only kernels call. Keep it in their file: the cache misses edits to others."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))
