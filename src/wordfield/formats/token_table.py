"""The whole words in the token table of a transformer or a model2vec model."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from wordfield.base.decoding import Decoding, read_lines
from wordfield.base.errors import InputError, listing
from wordfield.base.reading import open_stream
from wordfield.formats.rows import Rows, Stored
from wordfield.formats.tensors import Tensors, damaged

Fetch = Callable[[str], Path | None]  # Gives one of a model's files by name, if it has it.

_TABLE = re.compile(r"(.*\.)?(word_embeddings|wte|shared|embed_tokens|tok_embeddings|embedding)\.weight|embeddings")
_RESERVED = re.compile(r"\[(PAD|UNK|CLS|SEP|MASK|unused\d+)\]")
_SENTENCEPIECE_SPACE, _BYTE_LEVEL_SPACE = "▁", "Ġ"

# Byte-level tokenizers write a printable byte as itself, and number the others from U+0100.
_UNPRINTABLE = [byte for byte in range(256) if byte == ord(" ") or not chr(byte).isprintable()]
_AS_BYTES = {256 + i: byte for i, byte in enumerate(_UNPRINTABLE)}


def in_folder(folder: Path) -> Fetch:
    """Fetch from a local folder."""
    return lambda name: folder / name if (folder / name).is_file() else None


def read_model(name: str, fetch: Fetch, limit: int | None) -> Stored:
    """Find a model's weights, and read their token table."""
    for folder in ("", "0_StaticEmbedding/"):
        weights = fetch(folder + "model.safetensors")
        if not weights and (index := fetch(folder + "model.safetensors.index.json")):
            shards = _json(index).get("weight_map", {})
            weights = next((fetch(folder + Path(shards[key]).name) for key in shards if _TABLE.fullmatch(key)), None)
        if weights:
            with open_stream(weights) as stream:
                return read(Tensors(stream), lambda file: fetch(folder + file), limit)  # noqa: B023 (called at once)
    raise InputError(f"{name} has no model.safetensors. If it holds a file of word vectors, name that: {name}/FILE.")


def read(tensors: Tensors, fetch: Fetch, limit: int | None) -> Stored:
    """Take the rows of the tokens that are words, in the table's order."""
    key = next(filter(_TABLE.fullmatch, tensors), None)
    if key is None or (table := tensors[key]).ndim != 2:
        raise InputError(f"{tensors.name} has no token table. Its tensors are {listing(list(tensors), 5)}.")
    try:
        found = sorted(_whole_words(tensors.name, fetch))[:limit]
        ids = np.array([number for number, _ in found], np.intp)
        # model2vec may let tokens share a row, and scale each.
        matrix = table[tensors["mapping"][ids] if "mapping" in tensors else ids].astype(np.float32, copy=False)
        if "weights" in tensors:
            matrix *= tensors["weights"][ids, None]
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        raise InputError(f"The vocabulary beside {tensors.name} does not fit its token table ({error}).") from None
    rows = Rows(tensors.name, table.shape[1], None, limit)
    rows.add([word for _, word in found], matrix)
    return rows.finish()


def _whole_words(name: str, fetch: Fetch) -> Iterator[tuple[int, str]]:
    """Yield the id and spelling of each token that can stand alone."""
    reserved: set[str] = set()
    if path := fetch("tokenizer.json"):
        tokenizer = _json(path)
        vocabulary = tokenizer["model"]["vocab"]
        reserved = {token["content"] for token in tokenizer.get("added_tokens", ()) if token.get("special")}
        ids = vocabulary if isinstance(vocabulary, dict) else {token: i for i, (token, _) in enumerate(vocabulary)}
        ids |= {token["content"]: token["id"] for token in tokenizer.get("added_tokens", ())}
    elif path := fetch("vocab.txt"):
        ids = {token: i for i, token in enumerate(read_lines(path, Decoding()))}
    elif path := fetch("vocab.json"):
        ids = _json(path)
    else:
        raise InputError(f"{name} has no tokenizer.json or vocab.txt beside it, so its rows have no words.")
    # A vocabulary marks either the tokens that start a word, or those that go on with one.
    marks = ["##", _SENTENCEPIECE_SPACE, _BYTE_LEVEL_SPACE]
    mark = max(marks, key=lambda mark: sum(token.startswith(mark) and token != mark for token in ids))
    for token, number in ids.items():
        if token in reserved or _RESERVED.fullmatch(token) or token.startswith(mark) == (mark == "##"):
            continue
        word = token.removeprefix(mark)
        if mark == _BYTE_LEVEL_SPACE:
            word = word.translate(_AS_BYTES).encode("latin-1", "replace").decode(errors="replace")
        if word.split() == [word] and "\ufffd" not in word and _SENTENCEPIECE_SPACE not in word:
            yield number, word


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise damaged(path, error) from None
