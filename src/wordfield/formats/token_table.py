"""The token table of a transformer or of a static model, and which of its tokens are whole words."""

import json
import re
from collections.abc import Callable, Collection
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from wordfield.base.decoding import Decoding, read_lines
from wordfield.base.errors import InputError, WordfieldError, listing, warn
from wordfield.base.reading import open_stream
from wordfield.formats.rows import Rows, Stored
from wordfield.formats.tensors import FAULTS, Tensors, damaged

Fetch = Callable[[str], Path | None]  # Gives one of a model's files by name, if it has it.

# What models call it, the surest first: the last few also name the tables of a model's images and sounds.
_TABLE_NAMES = (
    *("word_embeddings", "wte", "shared", "embed_tokens", "tok_embeddings", "embed_in", "token_embedding"),
    *("token_embeddings", "word_embedding", "tokens_embed", "embeddings", "embedding"),
)
_FOLDERS = ("", "0_StaticEmbedding/", "0_Transformer/")  # sentence-transformers may use the last two.
_RESERVED = re.compile(r"\[(PAD|UNK|CLS|SEP|MASK|unused\d+)\]")
_SENTENCEPIECE_SPACE, _BYTE_LEVEL_SPACE, _WORD_END = "▁", "Ġ", "</w>"

_STARTS = {
    "ByteLevel": _BYTE_LEVEL_SPACE,
    "Metaspace": _SENTENCEPIECE_SPACE,
    _SENTENCEPIECE_SPACE: _SENTENCEPIECE_SPACE,
}
# With no spaces in the text, these words have no mark.
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]+")
# Byte-level tokenizers write a printable byte as itself, and number the others from U+0100.
_UNPRINTABLE = [byte for byte in range(256) if byte == ord(" ") or not chr(byte).isprintable()]
_AS_BYTES = {256 + i: byte for i, byte in enumerate(_UNPRINTABLE)}


def in_folder(folder: Path) -> Fetch:
    """Fetch from a local folder."""
    return lambda name: folder / name if (folder / name).is_file() else None


class TokenTable(NamedTuple):
    """The whole words and their rows; and for a static model, the arguments of `Pieces`."""

    stored: Stored
    pieces: dict[str, Any] | None


def read_model(name: str, fetch: Fetch, limit: int | None) -> TokenTable:
    """Find a model's weights, and read their token table."""
    if not (found := find_weights(name, fetch)):
        raise InputError(f"{name} has no model.safetensors. For a file of word vectors in it, give {name}/FILE.")
    folder, weights = found
    with open_stream(weights) as stream:
        return read(Tensors(stream), partial(_fetch_inside, fetch, folder), limit)


def find_weights(name: str, fetch: Fetch) -> tuple[str, Path] | None:
    """Return the folder and the file of a model's weights. Of shards, only the one with the token table is fetched."""
    for folder in _FOLDERS:
        if weights := fetch(folder + "model.safetensors"):
            return folder, weights
        if index := fetch(folder + "model.safetensors.index.json"):
            shards = read_json(index)
            try:
                shard = Path(shards["weight_map"][_table_key(name, shards["weight_map"])]).name
            except FAULTS as error:
                raise error if isinstance(error, WordfieldError) else damaged(index, repr(error)) from None
            if not (weights := fetch(folder + shard)):
                raise InputError(f"{name} lacks {folder}{shard}, the shard with its token table. Fetch it again.")
            return folder, weights
    return None


def _table_key(name: str, keys: Collection[str]) -> str:
    if "embeddings" in keys:
        return "embeddings"
    for table in _TABLE_NAMES:
        for key in keys:
            if key.split(".")[-2:] == [table, "weight"]:
                return key
    raise InputError(f"{name} has no token table. Its tensors are {listing(list(keys), 5)}.")


def _fetch_inside(fetch: Fetch, folder: str, file: str) -> Path | None:
    return fetch(file if file == "modules.json" else folder + file)


def read(tensors: Tensors, fetch: Fetch, limit: int | None) -> TokenTable:
    """Take the rows of the tokens that are words, in the table's order."""
    table = tensors[key := _table_key(tensors.name, tensors)]
    if table.ndim != 2 or table.dtype.kind == "u":  # MLX and others pack several numbers into one.
        raise InputError(f"{tensors.name} has no token table of plain numbers. Use a model that is not quantised.")
    try:
        table = table[tensors["mapping"]] if "mapping" in tensors else table  # model2vec may let tokens share a row,
        if "weights" in tensors:  # and scale each.
            table = table * tensors["weights"].astype(np.float32)[:, None]
        tokenizer = _tokenizer(tensors.name, fetch)
        found = dict(list(_whole_words(tokenizer).items())[:limit])
        matrix = table[list(found.values())].astype(np.float32, copy=False)
        pieces = _static_model(key, table, tokenizer, fetch) if key in ("embeddings", "embedding.weight") else None
    except FAULTS as error:
        if isinstance(error, WordfieldError):
            raise
        raise InputError(f"The vocabulary beside {tensors.name} does not fit its token table ({error}).") from None
    rows = Rows(tensors.name, table.shape[1], None, limit)
    rows.add(list(found), matrix)
    return TokenTable(rows.finish(), pieces)


def _static_model(key: str, table: NDArray[Any], tokenizer: dict[str, Any], fetch: Fetch) -> dict[str, Any] | None:
    """Say how model2vec or sentence-transformers, whichever saved the model, embeds a text with it."""
    is_model2vec = key == "embeddings"
    path, config = fetch("tokenizer.json"), fetch("config.json" if is_model2vec else "modules.json")
    if not (path and config):
        return None
    matrix = table if table.dtype == np.float16 else table.astype(np.float32, copy=False)
    pieces = {"matrix": matrix, "definition": np.fromfile(path, np.uint8)}
    if not is_model2vec:
        kinds = [module["type"].rpartition(".")[2] for module in read_json(config)]
        if others := [kind for kind in kinds if kind not in ("StaticEmbedding", "Normalize")]:
            warn(f"{config}: only the token table is used, and not {listing(others)}.")
        length = (tokenizer.get("truncation") or {}).get("max_length")
        return pieces | {"normalize": "Normalize" in kinds, "max_pieces": length}
    settings, model, ids = read_json(config), tokenizer["model"], _ids(tokenizer)
    unknown, length = model.get("unk_id", ids.get(model.get("unk_token"))), settings.get("max_length", 512)
    if unknown is not None:
        matrix[unknown] = 0
    characters = length and length * int(np.median(list(map(len, ids))))
    normalize = bool(settings.get("normalize"))
    return pieces | {"normalize": normalize, "unknown": unknown, "max_pieces": length, "max_characters": characters}


def _tokenizer(name: str, fetch: Fetch) -> dict[str, Any]:
    """Return the content of tokenizer.json, or as much of it as an older file gives."""
    if path := fetch("tokenizer.json"):
        return dict(read_json(path))
    if path := fetch("vocab.txt"):
        return {"model": {"vocab": {token: i for i, token in enumerate(read_lines(path, Decoding()))}}}
    if path := fetch("vocab.json"):
        return {"model": {"vocab": read_json(path)}}
    raise InputError(f"{name} has no tokenizer.json or vocab.txt beside it, so its rows have no words.")


def _ids(tokenizer: dict[str, Any]) -> dict[str, int]:
    vocabulary = tokenizer["model"]["vocab"]
    ids = vocabulary if isinstance(vocabulary, dict) else {token: i for i, (token, _) in enumerate(vocabulary)}
    return ids | {token["content"]: token["id"] for token in tokenizer.get("added_tokens", ())}


def _whole_words(tokenizer: dict[str, Any]) -> dict[str, int]:
    """Give each word the first id of a token that stands for it alone."""
    model, ids = tokenizer["model"], _ids(tokenizer)
    stages = json.dumps([tokenizer.get(stage) for stage in ("normalizer", "pre_tokenizer")], ensure_ascii=False)
    # A vocabulary marks the tokens that go on with a word, those that end one, or those that start one.
    inner, end = model.get("continuing_subword_prefix") or "", model.get("end_of_word_suffix") or ""
    start = "" if inner or end else next((mark for name, mark in _STARTS.items() if name in stages), "")
    are_bytes = "ByteLevel" in stages
    if not (inner or end or start or ("type" in model and tokenizer.get("pre_tokenizer"))):  # The JSON does not say.
        marks = ["##", _SENTENCEPIECE_SPACE, _BYTE_LEVEL_SPACE]
        counts = {mark: sum(token.startswith(mark) and token != mark for token in ids) for mark in marks}
        counts[_WORD_END] = sum(token.endswith(_WORD_END) for token in ids)
        mark = max(counts, key=counts.__getitem__)
        inner, start, end = (mark, "", "") if mark == "##" else ("", "", mark) if mark == _WORD_END else ("", mark, "")
        are_bytes |= start == _BYTE_LEVEL_SPACE or (bool(end) and all(chr(code) in ids for code in _AS_BYTES))
    special = {token["content"] for token in tokenizer.get("added_tokens", ()) if token.get("special")}
    words: dict[str, int] = {}
    for token, number in sorted(ids.items(), key=itemgetter(1)):
        if token in special or _RESERVED.fullmatch(token) or (inner and token.startswith(inner)):
            continue
        word = token.removeprefix(start).removesuffix(end)
        if are_bytes:
            word = word.translate(_AS_BYTES).encode("latin-1", "replace").decode(errors="replace")
        is_whole = (token.startswith(start) and token.endswith(end)) or _UNSPACED.fullmatch(word)
        if is_whole and word.split() == [word] and "\ufffd" not in word and _SENTENCEPIECE_SPACE not in word:
            words.setdefault(word, number)
    return words


def read_json(path: Path) -> Any:
    """Parse one of a model's JSON files."""
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise damaged(path, error) from None
