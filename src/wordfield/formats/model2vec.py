"""Writing a static model as a folder that model2vec and sentence-transformers open."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wordfield.base.arrays import Floats, Offsets

UNKNOWN = "[UNK]"


def write(files: Sequence[Path], matrix: Floats, tokenizer: bytes, normalize: bool, max_length: int | None) -> None:
    """Fill the files that `names.MODEL2VEC_FILES` lists. Only model2vec reads the length from its settings."""
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    weights, *others = files
    length = max_length and {"direction": "Right", "max_length": max_length, "strategy": "LongestFirst", "stride": 0}
    modules = [{"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"}]
    modules += [
        {"idx": 1, "name": "1", "path": "1_Normalize", "type": "sentence_transformers.models.Normalize"}
    ] * normalize
    contents = (
        json.loads(tokenizer) | {"truncation": length, "padding": None},
        {"model_type": "model2vec", "hidden_dim": matrix.shape[1], "normalize": normalize, "max_length": max_length},
        modules,
    )
    try:
        save_file({"embeddings": matrix}, weights)
    except SafetensorError as error:
        raise OSError(str(error)) from None
    for file, content in zip(others, contents, strict=True):
        file.write_text(json.dumps(content, ensure_ascii=False), "utf-8")


def word_tokenizer(words: list[str], counts: Offsets | None, forms: list[str], pattern: str, segments: bool) -> bytes:
    """Define a tokenizer of whole words, and last an unknown token.

    Text takes the normal `forms`, and its tokens are what `pattern` matches. If it `segments`, each match is split
    into its likeliest words, as Chinese needs.
    """
    model: dict[str, Any]
    if segments:
        frequencies = [1 / rank for rank in range(1, len(words) + 1)] if counts is None else counts.clip(1).tolist()
        total = sum(frequencies)
        scored = [[word, math.log(frequency / total)] for word, frequency in zip(words, frequencies, strict=True)]
        model = {"type": "Unigram", "vocab": [*scored, [UNKNOWN, 0.0]], "unk_id": len(words)}
    else:
        model = {
            "type": "WordLevel",
            "vocab": {word: i for i, word in enumerate([*words, UNKNOWN])},
            "unk_token": UNKNOWN,
        }
    steps: list[dict[str, Any]] = [{"type": form} for form in forms]
    if "NFKC" in forms:
        replaced = {"\u2019": "'", "\xad": ""}
        if "Lowercase" in forms and "i\u0307" not in "".join(words):  # The dot of İ, which older models keep.
            replaced["i\u0307"] = "i"
        steps += [{"type": "Replace", "pattern": {"String": old}, "content": new} for old, new in replaced.items()]
    definition = {
        "version": "1.0",
        "normalizer": {"type": "Sequence", "normalizers": steps},
        "pre_tokenizer": {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Removed", "invert": True},
        "model": model,
    }
    return json.dumps(definition).encode()
