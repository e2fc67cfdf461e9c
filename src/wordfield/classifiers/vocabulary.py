"""What a classifier keeps of its training words, and how it looks up a sentence's words.

A saved model may reach people who must not read its training rows. So it lists only the *shared* words, those in
several distinct rows, and in an order that tells nothing of the text. A word of a single row is dropped, or else kept
as a hash so short that it cannot be inverted: each one is the hash of countless other strings too.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, count, repeat
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats
from wordfield.classifiers import sentences
from wordfield.classifiers.negation import with_negation
from wordfield.classifiers.sentences import (
    IDF_POWER,
    MARKS_SHIFT,
    SHORT_HASH_FLAG,
    Sentences,
    Tokens,
    is_word,
    word_marks,
)
from wordfield.text.settings import PHRASE_JOINER
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.matching import any_case_rows
from wordfield.vectors.storage import unit
from wordfield.vectors.vectors import Vectors

HASH_BITS = 32
_FEW_ROWS = 1_000  # With more distinct rows, single-row words add next to nothing to accuracy.
_SPARE_HASH_BITS = 8  # So one unseen word in 256 to 512 collides with a single-row word.
_DIGIT = re.compile(r"\d")  # A number or an id gets no short hash, since all values of its form could be tried.


class Phrases:
    """Joins the pairs that pretrained vectors have as one word, as `join_phrases` does but without loading Numba."""

    def __init__(self, vectors: Vectors | None, tokenizer: Tokenizer) -> None:
        self._fold = str if tokenizer.name == "whitespace" else str.upper  # As in `any_case_rows`.
        self._followers: dict[str, set[str]] = defaultdict(set)
        if vectors is not None:
            for first, second in vectors.phrases:
                self._followers[self._fold(first)].add(self._fold(second))

    def join(self, tokens: Tokens) -> tuple[Tokens, Tokens]:
        """Return the tokens as they are, and with pairs joined from the left. Both list the phrases as words."""
        if not self._followers:
            return tokens, tokens
        words, ids, folded = tokens.words, tokens.ids.copy(), list(map(self._fold, tokens.words))
        may_start = np.fromiter(map(self._followers.__contains__, folded), bool, len(words))[ids]
        may_start[tokens.offsets[tokens.offsets > 0] - 1] = False  # The last of each sentence.
        starts, table = np.flatnonzero(may_start), defaultdict(count(len(words)).__next__, zip(words, count()))
        removed = [-1]
        for start, first, second in zip(starts.tolist(), ids[starts].tolist(), ids[starts + 1].tolist(), strict=True):
            if start != removed[-1] and folded[second] in self._followers[folded[first]]:
                ids[start] = table[words[first] + PHRASE_JOINER + words[second]]
                removed.append(start + 1)
        offsets = tokens.offsets - np.searchsorted(removed[1:], tokens.offsets)
        return replace(tokens, words=list(table)), Tokens(list(table), np.delete(ids, removed[1:]), offsets)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A row for each of the `words`, and then one for each of the sorted `short_hashes`."""

    words: list[str]
    frequencies: NDArray[np.int64]  # How many of the training rows contain each word,
    size: int  # and how many there were.
    tokenizer: Tokenizer
    vectors: Vectors | None
    short_hashes: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    hash_bits: int = HASH_BITS
    negation: float = 1  # What a negated word's vector is multiplied by.

    @classmethod
    def select(cls, tokens: Tokens, tokenizer: Tokenizer, vectors: Vectors | None, learns_words: bool) -> "Vocabulary":
        """List the shared words by frequency and then alphabetically. Hash the rest, if the model has use for them."""
        tokens, joined = Phrases(vectors, tokenizer).join(tokens)
        frequencies, distinct = sentences.document_frequencies(sentences.either_counts(tokens, joined), tokens.copies)
        ids = np.array(sorted(np.flatnonzero(distinct > 1).tolist(), key=tokens.words.__getitem__), np.intp)
        ids = ids[np.argsort(-frequencies[ids], kind="stable")]
        is_hashed = (distinct == 1) & learns_words & (len(tokens) - len(tokens.copies) <= _FEW_ROWS)
        hashed = [word for word in compress(tokens.words, is_hashed.tolist()) if not _DIGIT.search(word)]
        bits = min(len(hashed).bit_length() + _SPARE_HASH_BITS, HASH_BITS)
        words, short_hashes = [tokens.words[i] for i in ids.tolist()], np.unique(_hashes(hashed) % 2**bits)
        return cls(words, frequencies[ids], len(tokens), tokenizer, vectors, short_hashes, bits)

    def __len__(self) -> int:
        return len(self.words) + len(self.short_hashes)

    def describe(self, tokens: Tokens) -> Sentences:
        """Look up each word."""
        tokens, joined = self._phrases.join(tokens)
        words = tokens.words
        rows, hashes = np.fromiter(map(self._rows.get, words, repeat(-1)), np.intp, len(words)), _hashes(words)
        frequencies = np.ones(len(words), np.int64)
        frequencies[rows >= 0] = self.frequencies[rows[rows >= 0]]
        if len(self.short_hashes):
            short = hashes % 2**self.hash_bits
            indices = np.searchsorted(self.short_hashes, short) % len(self.short_hashes)
            candidates = np.flatnonzero((rows < 0) & (self.short_hashes[indices] == short)).tolist()
            found = [i for i in candidates if not _DIGIT.search(words[i])]
            rows[found], hashes[found] = len(self.words) + indices[found], short[found] + SHORT_HASH_FLAG
        if self.vectors is not None and self.vectors.pieces:  # They have learnt each word's weight, in place of IDF.
            sums = self.vectors.pieces.sums([word.replace(PHRASE_JOINER, " ") for word in words])
            weights = np.linalg.norm(sums, axis=1) ** (1 / IDF_POWER)
            vectors = unit(sums)
        else:
            weights, vectors = sentences.inverse_frequency(frequencies, self.size), self._vectors_of(words)
        return with_negation(Sentences(tokens, joined, rows, hashes.view(np.uint64), weights, vectors), self.negation)

    def marked_hashes(self, words: list[str]) -> list[int]:
        """Return the hashes that `describe` would, each with its `word_marks` in the highest bits."""
        hashes = []
        for word in words:
            own, is_known = crc32(word.encode()), word in self._rows
            if self._short_hashes and not is_known:
                short = own % 2**self.hash_bits
                if short in self._short_hashes and not _DIGIT.search(word):
                    own, is_known = short + SHORT_HASH_FLAG, True
            hashes.append(own | word_marks(is_known, is_word(word)) << MARKS_SHIFT)
        return hashes

    @cached_property
    def _short_hashes(self) -> set[int]:
        return set(self.short_hashes.tolist())

    def _vectors_of(self, words: list[str]) -> Floats:
        if self.vectors is None:
            return np.zeros((len(words), 0), np.float32)
        found = any_case_rows(self.vectors, words, self.tokenizer)
        vectors: Floats = self.vectors.storage[found] * (found >= 0)[:, None]
        if self.vectors.subwords:
            missing = np.flatnonzero(found < 0)
            vectors[missing] = self.vectors.subwords.guess([words[i] for i in missing])[0]
        return vectors

    @cached_property
    def _phrases(self) -> Phrases:
        return Phrases(self.vectors, self.tokenizer)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, count()))


def _hashes(words: list[str]) -> NDArray[np.int64]:
    return np.fromiter(map(crc32, map(str.encode, words)), np.int64, len(words))
