"""The `.wf` file: safetensors arrays with a JSON header. Nothing in it is code."""

import json
import mmap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from wordfield.base.errors import InputError

FORMAT_VERSION = 1
_HEADER_KEY = "wordfield"
_DTYPES = {"F32": "<f4", "I64": "<i8", "U8": "u1"}

Arrays = dict[str, NDArray[Any]]


def write(path: Path, header: dict[str, Any], arrays: Arrays) -> None:
    """Write a model. The header names its `kind`."""
    text = json.dumps({"format_version": FORMAT_VERSION, **header}, default=np.generic.item)
    try:
        # safetensors takes every array for contiguous, without looking.
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, path, {_HEADER_KEY: text})
    except SafetensorError as error:
        raise OSError(str(error)) from None


def read(path: Path) -> tuple[dict[str, Any], Arrays]:
    """Return a model's header, and its arrays mapped from the file."""
    try:
        with safe_open(path, "np") as checked:  # Proves that the shapes and offsets fit the file.
            header = json.loads((checked.metadata() or {})[_HEADER_KEY])
        if header["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} was saved by a newer wordfield. Upgrade to open it.")
        with path.open("rb") as file:
            # Copy on write: the arrays can be changed, and the file never is.
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        start = 8 + int.from_bytes(data[:8], "little")
        layout = json.loads(data[8:start])
        del layout["__metadata__"]
        return header, {
            name: np.ndarray(entry["shape"], _DTYPES[entry["dtype"]], data, start + entry["data_offsets"][0])
            for name, entry in layout.items()
        }
    except InputError:
        raise
    except (SafetensorError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise damaged(path, error) from None


def damaged(path: Path, cause: object) -> InputError:
    """Explain that a file does not hold a whole model."""
    return InputError(f"{path} is not a whole wordfield model ({cause}). Copy or save it again.")


def pack_words(words: Sequence[str]) -> NDArray[np.uint8]:
    """Store words as the bytes of a JSON list: the header has a size limit, and a word may hold anything."""
    return np.frombuffer(json.dumps(words, ensure_ascii=False, separators=(",", ":")).encode(), np.uint8)


def unpack_words(packed: NDArray[np.uint8]) -> list[str]:
    """Undo `pack_words`."""
    words = json.loads(packed.tobytes())
    if not isinstance(words, list) or set(map(type, words)) - {str}:
        raise ValueError("its words are not a list of strings")
    return words
