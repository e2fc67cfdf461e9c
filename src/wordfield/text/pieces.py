"""`PieceTokenizer`: a transformer's tokenizer, from its `tokenizer.json`."""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import regex

from wordfield.base.arrays import Bags, Ids
from wordfield.base.errors import InputError

if TYPE_CHECKING:
    from wordfield.text.piece_kernels import Splitter

_WORD_START = "▁"  # SentencePiece's mark.
_SENTENCEPIECE = [["Unigram", form, "WhitespaceSplit", "Metaspace"] for form in ("Precompiled", "NFKC")]
_JOINS_NEIGHBOUR = regex.compile(r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}\p{GCB=Prepend}\p{GCB=V}\p{GCB=T}]")


class PieceTokenizer:
    """Gives the ids of a text's word pieces, with no special tokens, padding or truncation."""

    def __init__(self, definition: bytes, size: int) -> None:
        from tokenizers import Tokenizer

        try:
            self.library = Tokenizer.from_buffer(definition)
        except ValueError as error:
            raise InputError(f"The model's tokenizer.json cannot be read ({error}). Fetch the model again.") from None
        self.library.no_padding()
        self.library.no_truncation()
        if max(self.library.get_vocab().values(), default=size) >= size:  # Compiled code would read past the table.
            raise InputError(f"The model's tokenizer has more pieces than its table's {size:,} rows. Fetch it again.")
        self.definition = definition

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        """Tokenize with the library. JSON can hold half of a surrogate pair, which the library refuses."""
        texts = [text if text.isascii() else text.encode(errors="replace").decode() for text in texts]
        return [one.ids for one in self.library.encode_batch_fast(texts, add_special_tokens=False)]

    @cached_property
    def unknown(self) -> int | None:
        """The id for whatever the vocabulary lacks, if there is one."""
        model = json.loads(self.definition)["model"]
        return model.get("unk_id", self.library.token_to_id(model.get("unk_token") or ""))  # type: ignore[no-any-return]

    def bags(self, texts: Sequence[str]) -> Bags:
        """Give the same ids, joined. BERT's and SentencePiece's usual tokenizers take a compiled path."""
        if not self.splitter:
            return as_bags(self(texts))
        (ids, offsets), left = self.splitter.split(texts)
        if not left:
            return ids, offsets
        more, more_offsets = as_bags(self([texts[row] for row in left]))
        added = np.zeros_like(offsets)
        added[np.add(left, 1)] = np.diff(more_offsets)
        return np.insert(ids, np.repeat(offsets[left], np.diff(more_offsets)), more), offsets + np.cumsum(added)

    @cached_property
    def splitter(self) -> "Splitter | None":
        """The compiled path, for the kinds of tokenizer that have one."""
        from wordfield.text.piece_kernels import Splitter, Unigram, WordPiece

        parts = json.loads(self.definition)
        model, (normalizers, splitters) = (
            parts["model"],
            (_steps(parts[stage]) for stage in ("normalizer", "pre_tokenizer")),
        )
        kinds = [type(self.library.model).__name__, *(step["type"] for step in normalizers + splitters)]
        added = parts.get("added_tokens", [])
        if any(token["normalized"] for token in added) or model.get("byte_fallback"):
            return None
        reserved = re.compile("|".join(re.escape(token["content"]) for token in added) or "(?!)")
        if kinds == ["WordPiece", "BertNormalizer", "BertPreTokenizer"]:
            return Splitter(WordPiece(model), self._bert_character, reserved)
        if kinds in _SENTENCEPIECE and model["unk_id"] is not None:
            words = [word for word, _ in self.library.pre_tokenizer.pre_tokenize_str("a b")]
            if words == [_WORD_START + "a", _WORD_START + "b"]:
                return Splitter(Unigram(model, _WORD_START), self._sentencepiece_character, reserved)
        return None

    def _bert_character(self, character: str) -> str | None:
        """Ask the library what a character becomes, with spaces where it splits words. None: that depends on others."""
        normalized = self.library.normalizer.normalize_str(character)
        words = self.library.pre_tokenizer.pre_tokenize_str(f"a{normalized}a")
        return None if any(map(unicodedata.combining, normalized)) else " ".join(word for word, _ in words)[1:-1]

    def _sentencepiece_character(self, character: str) -> str | None:
        normalized = self.library.normalizer.normalize_str(character)
        if _JOINS_NEIGHBOUR.search(character + normalized) or _WORD_START in normalized:  # It goes by graphemes.
            return None
        return " ".join(word[1:] for word, _ in self.library.pre_tokenizer.pre_tokenize_str(f"a{normalized}a"))[1:-1]


def _steps(stage: dict[str, Any] | None) -> list[dict[str, Any]]:
    if stage and stage["type"] == "Sequence":
        return list(stage.get("normalizers", []) + stage.get("pretokenizers", []))
    return [stage] if stage else []


def as_bags(lists: Sequence[Sequence[int] | Ids]) -> Bags:
    """Join lists of ids."""
    offsets = np.cumsum([0, *map(len, lists)], dtype=np.int64)
    return np.fromiter(chain.from_iterable(lists), np.int32, offsets[-1]), offsets
