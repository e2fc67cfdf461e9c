"""A digest of all that Numba builds into a function: its bytecode, its callees in any file, and their constants.

It is taken from what is in memory, since the files may have been upgraded under a running process.
"""

import sys
from collections.abc import Callable, Iterator
from enum import EnumType
from functools import cache
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core.extending import _Intrinsic
from numba.extending import is_jitted
from xxhash import xxh3_128_digest


def fingerprint(*values: Any) -> bytes:
    """Digest compiled functions, Numba's types and constants, alike in every process."""
    return xxh3_128_digest(repr(list(_describe(values, (), set()))).encode())


@cache
def source_digest(module: str) -> bytes:
    """Digest a module's file, as it was when first asked for."""
    spec: Any = sys.modules[module].__spec__
    return xxh3_128_digest(spec.loader.get_data(spec.origin))


def note_intrinsics(function: Callable[..., Any]) -> None:
    """Read the files of the intrinsics that a function can see, while they still are what was imported."""
    for value in function.__globals__.values():
        if isinstance(value, _Intrinsic):
            source_digest(value.__module__)


def _describe(value: Any, names: tuple[str, ...], seen: set[object]) -> Iterator[object]:
    """Yield what a value is made of. Of a module, only the attributes among `names` count."""
    parts: Any = ()
    if is_jitted(value):
        function = value.py_func
        yield function.__module__, function.__qualname__
        if value not in seen:
            seen.add(value)
            names = _names(function.__code__)
            cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
            parts = (function.__code__, function.__defaults__, cells, *map(function.__globals__.get, names))
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        parts = value.co_consts
    elif isinstance(value, _Intrinsic):  # Its file may also define types and operators, which no name leads to.
        yield value.__name__, source_digest(value.__module__)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if (value, names) not in seen:
            seen.add((value, names))
            parts = map(vars(value).get, names)
    elif isinstance(value, np.ndarray):
        yield value.dtype.descr, value.shape, xxh3_128_digest(value.tobytes())
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        parts = value
    elif isinstance(value, types.BaseTuple):  # The name of a named tuple's type leaves out its fields.
        yield str(value)
        parts = (getattr(value, "instance_class", None), *value.types)
    elif isinstance(value, EnumType):
        parts = value
    elif hasattr(value, "__qualname__"):  # A class, or a library's function.
        yield getattr(value, "__module__", None), value.__qualname__, getattr(value, "_fields", None)
    else:
        yield repr(value)
    for part in parts:
        yield from _describe(part, names, seen)


def _names(code: CodeType) -> tuple[str, ...]:
    """List the globals and attributes that some code uses, with those of its inner functions."""
    return code.co_names + tuple(name for inner in code.co_consts if type(inner) is CodeType for name in _names(inner))
