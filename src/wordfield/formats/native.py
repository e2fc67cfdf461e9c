"""The `.wf` file: safetensors arrays with a JSON header. Nothing in it is code."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.formats.shapes import check_types
from wordfield.formats.tensors import Tensors

FORMAT_VERSION = 1
_HEADER_KEY = "wordfield"

Arrays = dict[str, NDArray[Any]]


class NewerError(Exception):
    """A file needs something that this release lacks."""


def write(path: Path, header: Mapping[str, Any], arrays: Arrays) -> None:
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
        raise NewerError
    check_history(header)
    return header


def check_history(header: dict[str, Any]) -> None:
    """Refuse a record of training that could not be shown."""
    check_types("settings", [header["settings"]], dict)
    for name in {"losses", "perplexities"} & header.keys():
        check_types(name, header[name], float, int, *[type(None)] * (name == "losses"))


def pack_words(words: Sequence[str]) -> NDArray[np.uint8]:
    """Store words as the bytes of a JSON list: the header has a size limit, and a word may hold anything."""
    return np.frombuffer(json.dumps(words, ensure_ascii=False, separators=(",", ":")).encode(), np.uint8)


def unpack_words(packed: NDArray[np.uint8]) -> list[str]:
    """Undo `pack_words`."""
    text = packed.tobytes().decode()
    words: list[str] = json.loads(text)
    check_types("words", words, str)
    if "\\u" in text:
        "".join(words).encode()  # An escape may stand for half of a surrogate pair.
    return words
