"""The `.wf` file: safetensors arrays with a JSON header. Nothing in it is code."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.errors import InputError
from wordfield.formats.tensors import Tensors

FORMAT_VERSION = 1
_HEADER_KEY = "wordfield"

Arrays = dict[str, NDArray[Any]]


def write(path: Path, header: dict[str, Any], arrays: Arrays) -> None:
    """Write a model. The header names its `kind`."""
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    text = json.dumps({"format_version": FORMAT_VERSION, **header}, default=np.generic.item)
    try:
        # safetensors takes every array for contiguous, without looking.
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, path, {_HEADER_KEY: text})
    except SafetensorError as error:
        raise OSError(str(error)) from None


def holds_model(tensors: Tensors) -> bool:
    """Whether a safetensors file is one of ours."""
    return _HEADER_KEY in tensors.metadata


def read_header(tensors: Tensors) -> dict[str, Any]:
    """Return a model's header."""
    header: dict[str, Any] = json.loads(tensors.metadata[_HEADER_KEY])
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(f"{tensors.name} was saved by a newer wordfield. Upgrade to open it.")
    return header


def pack_words(words: Sequence[str]) -> NDArray[np.uint8]:
    """Store words as the bytes of a JSON list: the header has a size limit, and a word may hold anything."""
    return np.frombuffer(json.dumps(words, ensure_ascii=False, separators=(",", ":")).encode(), np.uint8)


def unpack_words(packed: NDArray[np.uint8]) -> list[str]:
    """Undo `pack_words`."""
    words = json.loads(packed.tobytes())
    if not isinstance(words, list) or set(map(type, words)) - {str}:
        raise ValueError("its words are not a list of strings")
    return words
