"""`Vectors` as the header and arrays of a native file, and back."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.compute.compact import Compact, take_rows
from wordfield.formats import native
from wordfield.formats.shapes import check_array, check_range, check_types
from wordfield.text.tokenizers import VERSION, Tokenizer
from wordfield.vectors.embeddings import Embeddings
from wordfield.vectors.pieces import Pieces
from wordfield.vectors.predictor import Predictor
from wordfield.vectors.repeats import Repeats
from wordfield.vectors.storage import Storage
from wordfield.vectors.subwords import Subwords

_PARTS: dict[str, Any] = {"subwords": Subwords, "pieces": Pieces, "predictor": Predictor, "repeats": Repeats}


def pack_tokenizer(tokenizer: Tokenizer) -> native.Arrays:
    """Return the arrays to save beside a header whose "tokenizer" is `tokenizer.info()`."""
    arrays: native.Arrays = {}
    if tokenizer.dictionary:
        arrays["tokenizer.terms"] = native.pack_words([term for term, _ in tokenizer.dictionary])
        arrays["tokenizer.frequencies"] = np.array([-1 if n is None else n for _, n in tokenizer.dictionary], np.int64)
    if tokenizer.stop_words:
        arrays["tokenizer.stop_words"] = native.pack_words(tokenizer.stop_words)
    if tokenizer.new_words:
        arrays["tokenizer.new_words"] = native.pack_words([word for word, _ in tokenizer.new_words])
        arrays["tokenizer.new_frequencies"] = np.array([frequency for _, frequency in tokenizer.new_words], np.int64)
    if tokenizer.aliases:
        arrays["tokenizer.aliases"] = native.pack_words([term for pair in tokenizer.aliases for term in pair])
    return arrays


def unpack_tokenizer(header: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Tokenizer:
    """Restore the tokenizer of any kind of model."""
    given = dict(header["tokenizer"])
    if given["version"] > VERSION:
        raise native.NewerError
    check_types(
        "tokenizer's switches", [given["keep_case"], given["punctuation"], given.get("stray_marks", False)], bool
    )
    check_types("tokenizer's function", [given.get("function_name", "")], str)
    if not callable(given.get("function")):  # Only `supply_function` gives one.
        given.pop("function", None)
    if "dictionary" in given:
        check_array("terms", arrays["tokenizer.frequencies"], np.int64, None)
        frequencies = [None if n < 0 else n for n in arrays["tokenizer.frequencies"].tolist()]
        given["dictionary"] = tuple(zip(native.unpack_words(arrays["tokenizer.terms"]), frequencies, strict=True))
    if "stop_words" in given:
        given["stop_words"] = tuple(native.unpack_words(arrays["tokenizer.stop_words"]))
    if "new_words" in given:
        check_array("new words", counts := arrays["tokenizer.new_frequencies"], np.int64, None)
        check_range("new words", counts, 0, 1 << 32)
        words = native.unpack_words(arrays["tokenizer.new_words"])
        given["new_words"] = tuple(zip(words, counts.tolist(), strict=True))
    if "aliases" in given:
        terms = native.unpack_words(arrays["tokenizer.aliases"])
        given["aliases"] = tuple(zip(terms[::2], terms[1::2], strict=True))
    given["languages"] = tuple(given.get("languages", ()))
    return Tokenizer(**given)


def pack(vectors: Embeddings) -> tuple[dict[str, Any], native.Arrays]:
    """Put each part's arrays under `part.field`, and its other fields in the header."""
    header = dict(vectors.info())
    arrays: native.Arrays = {"words": native.pack_words(vectors.words), "matrix": vectors.storage.rows}
    if vectors.counts is not None:
        arrays["counts"] = vectors.counts
    if vectors.tokenizer:
        arrays |= pack_tokenizer(vectors.tokenizer)
    if vectors.phrases:
        arrays["phrases"] = native.pack_words([word for pair in vectors.phrases for word in pair])
    for name, kind in _PARTS.items():
        part = getattr(vectors, name)
        values = {field.name: getattr(part, field.name) for field in fields(kind)} if isinstance(part, kind) else {}
        arrays |= {f"{name}.{key}": value for key, value in values.items() if isinstance(value, np.ndarray | Compact)}
        header[name] = {key: value for key, value in values.items() if f"{name}.{key}" not in arrays} or None
    return header, arrays


def unpack(header: dict[str, Any], arrays: Mapping[str, NDArray[Any]], limit: int | None) -> dict[str, Any]:
    """Return the arguments of `Vectors`."""
    paired = native.unpack_words(arrays["phrases"]) if "phrases" in arrays else []
    check_array("vectors", arrays["matrix"], np.floating, None, None)
    native.check_history(header)
    if "counts" in arrays:
        check_range("counts", arrays["counts"][:limit], 0, np.inf)
    arguments: dict[str, Any] = {
        "words": native.unpack_words(arrays["words"])[:limit],
        "matrix": Storage(take_rows(arrays["matrix"], slice(limit))),
        "counts": arrays["counts"][:limit] if "counts" in arrays else None,
        "phrases": list(zip(paired[::2], paired[1::2], strict=True)),
        "tokenizer": unpack_tokenizer(header, arrays) if header["tokenizer"] else None,
        "settings": header["settings"],
        "losses": header["losses"],
        "provenance": header.get("provenance"),
    }
    for name, kind in _PARTS.items():
        if plain := header.get(name):
            own = {field.name: arrays[f"{name}.{field.name}"] for field in fields(kind) if field.name not in plain}
            part = arguments["subwords" if kind is Pieces else name] = kind(**plain, **own)
            part.check(*arrays["matrix"].shape)
    return arguments
