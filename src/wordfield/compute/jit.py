"""The Numba decorators, so that every kernel is compiled and cached the same way.

The cache and two of the options are private parts of Numba, so pyproject.toml bounds its version.
"""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, serialize
from xxhash import xxh3_128_digest

from wordfield.compute.fingerprints import fingerprint, note_intrinsics, source_digest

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
_COMPILER = (source_digest(__name__), sys.version, numba.__version__, llvmlite.__version__, np.__version__)
_SEAL_BYTES = 16


class _Cache(caching.NullCache):  # type: ignore[misc]
    """A file for each signature of a kernel, sealed with a digest of its machine code and of all that went into it.

    A file that is stale, damaged or half written fails the seal, and is a miss. Numba's own cache looks only at the
    kernel's file and trusts what it reads. It also first imports all that it can compile, a third of a short run.
    """

    def __init__(self, compiled: Any) -> None:
        self._compiled = compiled

    @cached_property
    def cache_path(self) -> str | None:
        """Numba's choice of folder, if any is writable."""
        with suppress(RuntimeError, OSError):
            return str(caching.FunctionCache(self._compiled.py_func).cache_path)
        return None

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            content = self._file(signature, context).read_bytes()
        except OSError:
            return None
        seal, code = content[:_SEAL_BYTES], content[_SEAL_BYTES:]
        if seal != self._seal(signature, code):
            return None
        return compiler.CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # It holds addresses of this process.
            return
        with suppress(OSError):
            file, code = self._file(signature, result.target_context), serialize.dumps(result._reduce())
            file.unlink(missing_ok=True)  # It may be another user's.
            file.write_bytes(self._seal(signature, code) + code)

    def _file(self, signature: Any, context: Any) -> Path:
        if self.cache_path is None:
            raise FileNotFoundError
        function = self._compiled.py_func
        variant = fingerprint(str(signature), sys.implementation.cache_tag, context.codegen().magic_tuple())
        module = function.__module__.rpartition(".")[2]
        return Path(self.cache_path, f"{module}.{function.__name__}.{variant[:8].hex()}.nbc")

    def _seal(self, signature: Any, code: bytes) -> bytes:
        settings = (numba.config.OPT, numba.config.BOUNDSCHECK)
        return fingerprint(self._compiled, signature, _COMPILER, settings, xxh3_128_digest(code))


def kernel(function: Function) -> Function:
    """Compile on first call from Python, and keep the machine code on disk where that is possible."""
    note_intrinsics(function)
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = _Cache(compiled)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a step that only kernels call, from any file."""
    note_intrinsics(function)
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))
