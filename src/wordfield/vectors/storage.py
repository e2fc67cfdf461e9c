"""`Vectors` as the header and arrays of a native file, and back."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wordfield.formats import native
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.predictor import Predictor
from wordfield.vectors.subwords import Subwords

if TYPE_CHECKING:
    from wordfield.vectors.vectors import Vectors

_PARTS = {"subwords": Subwords, "predictor": Predictor}


def pack(vectors: "Vectors") -> tuple[dict[str, Any], native.Arrays]:
    """Put each part's arrays under `part.field`, and its other fields in the header."""
    header = vectors.info()
    arrays: native.Arrays = {"words": native.pack_words(vectors.words), "matrix": vectors.matrix}
    if vectors.counts is not None:
        arrays["counts"] = vectors.counts
    if vectors.phrases:
        arrays["phrases"] = native.pack_words([word for pair in vectors.phrases for word in pair])
    for name in _PARTS:
        values = vars(part) if (part := getattr(vectors, name)) else {}
        arrays |= {f"{name}.{key}": value for key, value in values.items() if isinstance(value, np.ndarray)}
        header[name] = {key: value for key, value in values.items() if f"{name}.{key}" not in arrays} or None
    return header, arrays


def unpack(header: dict[str, Any], arrays: Mapping[str, NDArray[Any]], limit: int | None) -> dict[str, Any]:
    """Return the arguments of `Vectors`."""
    paired = native.unpack_words(arrays["phrases"]) if "phrases" in arrays else []
    arguments = {
        "words": native.unpack_words(arrays["words"])[:limit],
        "matrix": arrays["matrix"][:limit],
        "counts": arrays["counts"][:limit] if "counts" in arrays else None,
        "phrases": list(zip(paired[::2], paired[1::2], strict=True)),
        "tokenizer": Tokenizer(**header["tokenizer"]) if header["tokenizer"] else None,
        "settings": header["settings"],
        "losses": header["losses"],
    }
    for name, kind in _PARTS.items():
        if plain := header.get(name):
            own = {field.name: arrays[f"{name}.{field.name}"] for field in fields(kind) if field.name not in plain}
            arguments[name] = kind(**plain, **own)
    return arguments
