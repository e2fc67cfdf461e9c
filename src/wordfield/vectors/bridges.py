"""Vectors to and from the objects of gensim and PyTorch. Each side gets its own copy."""

from copy import deepcopy
from typing import Any

import numpy as np

from wordfield.base.errors import SettingError, require
from wordfield.vectors.embeddings import Embeddings
from wordfield.vectors.subwords import Subwords


def to_gensim(vectors: Embeddings) -> Any:
    """Return `KeyedVectors`."""
    keyed = require("gensim", "to_gensim").models.KeyedVectors(vectors.dim)
    if vectors.subwords:
        from wordfield.vectors.gensim_subwords import SubwordVectors

        keyed = SubwordVectors(vectors.dim, deepcopy(vectors.subwords))
    keyed.index_to_key, keyed.vectors = list(vectors.words), vectors.storage[:].copy()
    keyed.key_to_index, keyed.next_index = dict(vectors.lookup.rows), len(vectors)
    if vectors.counts is not None:
        keyed.expandos["count"] = vectors.counts.copy()
    return keyed


def from_gensim(model: Any) -> dict[str, Any]:
    """Return the arguments of `Vectors` for `KeyedVectors`, or for a model that has them."""
    keyed = getattr(model, "wv", model)
    if not hasattr(keyed, "index_to_key"):
        raise SettingError(f"from_gensim takes KeyedVectors or a gensim model, not {type(model).__name__}.")
    counts = keyed.expandos.get("count")
    if counts is not None and np.array_equal(counts, np.arange(len(keyed), 0, -1)):
        counts = None  # gensim makes these up for a file that has none.
    own = deepcopy(getattr(keyed, "subwords", None))
    has_ngrams = getattr(keyed, "bucket", 0) and keyed.max_n
    return {
        "words": list(map(str, keyed.index_to_key)),
        "matrix": keyed.vectors,
        "counts": None if counts is None else counts.copy(),
        "subwords": Subwords(keyed.vectors_ngrams.copy(), keyed.min_n, keyed.max_n) if has_ngrams else own,
    }


def to_torch(vectors: Embeddings, freeze: bool) -> tuple[Any, dict[str, int]]:
    """Return an `Embedding` whose row 0 is padding, and the row of each word."""
    torch = require("torch", "to_torch (the extra `neural`)")
    weights = torch.from_numpy(np.concatenate([np.zeros((1, vectors.dim), np.float32), vectors.storage[:]]))
    embedding = torch.nn.Embedding.from_pretrained(weights, freeze=freeze, padding_idx=0)
    return embedding, {word: row for row, word in enumerate(vectors.words, 1)}
