"""The `.wf` file: safetensors arrays with a JSON header. Nothing in it is code."""

import json
import lzma
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from wordfield.base.arrays import slices
from wordfield.base.writing import check_suffix, uncompressed, writing
from wordfield.compute.compact import Compact
from wordfield.formats.shapes import check_array, check_types
from wordfield.formats.tensors import BLOCK_BYTES, Tensors

FORMAT_VERSION = 2
SUFFIXES = ".wf", ".safetensors", ".bin"
_HEADER_KEY = "wordfield"  # The only one: safetensors writes several in random order.

Arrays = dict[str, Any]  # NumPy's, or `Compact`.


class NewerError(Exception):
    """A file needs something that this release lacks."""


def save(path: Path, header: Mapping[str, Any], arrays: Arrays, compresses: bool = False) -> None:
    """Write a model that has no other format."""
    check_suffix(path, *SUFFIXES)
    with writing(path) as draft:
        write(draft, header, arrays)
        if compresses and uncompressed(path) == path:
            draft.write_bytes(lzma.compress(draft.read_bytes(), preset=1))


def write(path: Path, header: Mapping[str, Any], arrays: Arrays) -> None:
    """Fill a file with a model. The header names its `kind`."""
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    arrays = {name: np.ascontiguousarray(array) for name, array in _plain(arrays)}  # safetensors does not look.
    checksums = {}
    for name, array in arrays.items():
        data = array.reshape(-1).view(np.uint8)
        checksums[name] = [xxh3_64_hexdigest(data[block].data) for block in slices(len(data), BLOCK_BYTES)]
    header = {"format_version": FORMAT_VERSION, **header, "checksums": checksums}
    forms = {name: (array.dtype, list(array.shape)) for name, array in arrays.items()}
    text = json.dumps(header | {"checksum": _header_checksum(header, forms)}, default=np.generic.item)
    try:
        save_file(arrays, path, {_HEADER_KEY: text})
    except SafetensorError as error:
        raise OSError(str(error)) from None


def _plain(arrays: Arrays) -> Iterator[tuple[str, NDArray[Any]]]:
    """A compact matrix is its codes under its own name, with `NAME:scales` and any `NAME:basis` beside them."""
    for name, array in arrays.items():
        if isinstance(array, Compact):
            yield from ((name, array.codes), (f"{name}:scales", array.scales))
            yield from () if array.basis is None else [(f"{name}:basis", array.basis)]
        else:
            yield name, array


def _with_compact(arrays: Arrays) -> Arrays:
    """Undo `_plain`. The codes may have been read only in part."""
    for name in [name.removesuffix(":scales") for name in arrays if name.endswith(":scales")]:
        codes, basis = arrays[name], arrays.pop(f"{name}:basis", None)
        check_array(name, codes, np.int8 if codes.dtype == np.int8 else np.float16, None, None)
        check_array(name, scales := arrays.pop(f"{name}:scales")[: len(codes)], np.float32, len(codes))
        if basis is not None:
            check_array(name, basis, np.float32, codes.shape[1], None)
        arrays[name] = Compact(codes, scales, basis)
    return arrays


def _header_checksum(header: Mapping[str, Any], forms: Mapping[str, tuple[np.dtype[Any], list[int]]]) -> str:
    described = [[name, dtype.str, shape] for name, (dtype, shape) in sorted(forms.items())]
    return xxh3_64_hexdigest(json.dumps([header, described], default=np.generic.item).encode())


def holds_model(tensors: Tensors) -> bool:
    """Whether a safetensors file is one of ours."""
    return _HEADER_KEY in tensors.metadata


def read(tensors: Tensors, limit: int | None) -> tuple[dict[str, Any], Arrays]:
    """Return a model's header and arrays, checked against their checksums. Format 1 has none."""
    header: dict[str, Any] = json.loads(tensors.metadata[_HEADER_KEY])
    if header["format_version"] > FORMAT_VERSION:
        raise NewerError
    has_checksums = header["format_version"] != 1 or "checksum" in header
    forms = {name: tensors.form(name) for name in tensors}
    if has_checksums and header.pop("checksum") != _header_checksum(header, forms):
        raise ValueError("its header does not match its checksum")
    check_history(header)

    def check(name: str, number: int, block: NDArray[np.uint8]) -> None:
        if has_checksums and xxh3_64_hexdigest(block.data) != header["checksums"][name][number]:
            raise ValueError("it does not match its checksum")

    rows = {"matrix": limit, "vectors.matrix": limit}
    return header, _with_compact({name: tensors.read(name, rows.get(name), partial(check, name)) for name in tensors})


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
