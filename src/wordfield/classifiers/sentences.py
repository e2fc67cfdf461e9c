"""Sentences as the scorers see them: word numbers, with what the model knows of each word."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.matching import any_case_rows
from wordfield.vectors.search import Floats
from wordfield.vectors.vectors import Vectors

if TYPE_CHECKING:
    from wordfield.text.corpus import Corpus

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

_COMPILED_CHARACTERS = 1 << 21  # Less text than this is cut sooner than the compiled encoder loads.


@dataclass(frozen=True)
class Tokens:
    """Sentence i is the words numbered `ids[offsets[i] : offsets[i + 1]]`."""

    words: list[str]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]

    @classmethod
    def of(cls, corpus: "Corpus") -> "Tokens":
        """Take a corpus's lines for sentences."""
        return cls(corpus.spell(range(len(corpus.counts))), corpus.ids, corpus.offsets)

    @classmethod
    def cut(cls, texts: Sequence[str], tokenizer: Tokenizer) -> "Tokens":
        """Tokenise, and number the words in order of appearance."""
        if sum(map(len, texts)) > _COMPILED_CHARACTERS:
            from wordfield.text.corpus import Corpus

            return cls.of(Corpus(texts, tokenizer=tokenizer))
        lines = "".join([text.replace("\n", " ") + "\n" for text in texts])
        tokens = tokenizer.split_lines(tokenizer.mark_terms(lines.encode(errors="replace").decode()))
        numbers = {word: number for number, word in enumerate(dict.fromkeys(["\n", *tokens]), -1)}
        ids = np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens))
        ends = np.flatnonzero(ids < 0) - np.arange(len(texts))
        return cls(list(numbers)[1:], ids[ids >= 0], np.concatenate([[0], ends]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: slice) -> "Tokens":
        """Return a run of the sentences, with only their own words."""
        offsets = self.offsets[rows.start : rows.stop + 1]
        ids, is_used = self.ids[offsets[0] : offsets[-1]], np.zeros(len(self.words), bool)
        is_used[ids] = True
        words = [self.words[number] for number in np.flatnonzero(is_used).tolist()]
        return Tokens(words, (np.cumsum(is_used, dtype=np.int32) - 1)[ids], offsets - offsets[0])

    @cached_property
    def counts(self) -> csr_array:
        """How often each sentence holds each word."""
        return count_columns(self.ids, self.offsets, len(self.words))


@dataclass(frozen=True)
class Sentences:
    """Tokens, and for each of their words:"""

    tokens: Tokens
    rows: Indices  # its row among the training words, or -1;
    rarities: Floats  # its inverse document frequency in training;
    vectors: Floats  # and its pretrained vector: zeros if it has none, and no columns if the model has none.

    def __len__(self) -> int:
        return len(self.tokens)

    def hold_any(self, is_known: Mask) -> Mask:
        """Tell which sentences hold a known word. Punctuation counts only in a sentence that has nothing else."""
        is_word = np.array([unicodedata.category(word[0])[0] not in "PZM" for word in self.tokens.words], bool)
        known_words, words, known = (self.tokens.counts @ np.stack([is_known & is_word, is_word, is_known], 1)).T
        return np.asarray(np.where(words > 0, known_words, known) > 0)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The training words, how many of the `size` rows held each, and the pretrained vectors."""

    words: list[str]
    frequencies: NDArray[np.int64]
    size: int
    tokenizer: Tokenizer
    vectors: Vectors | None

    def describe(self, tokens: Tokens) -> Sentences:
        """Look up each word."""
        rows = np.array([self._rows.get(word, -1) for word in tokens.words], np.intp)
        rarities = rarity(np.where(rows >= 0, self.frequencies[rows], 1), self.size)
        if self.vectors is None:
            return Sentences(tokens, rows, rarities, np.zeros((len(rows), 0), np.float32))
        found = any_case_rows(self.vectors, tokens.words, self.tokenizer)
        vectors = self.vectors.matrix[found] * (found >= 0)[:, None]
        if self.vectors.subwords:
            missing = np.flatnonzero(found < 0)
            vectors[missing] = self.vectors.subwords.guess([tokens.words[i] for i in missing])[0]
        return Sentences(tokens, rows, rarities, vectors)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}


def rarity(frequencies: NDArray[np.number], size: int) -> Floats:
    """Return the inverse document frequency, which is 1 for what all of the `size` rows hold."""
    return np.asarray(np.log((size + 1) / (frequencies + 1)) + 1, np.float32)


def count_columns(columns: NDArray[np.integer], offsets: NDArray[np.integer], width: int) -> csr_array:
    """Count the columns that each run `columns[offsets[i] : offsets[i + 1]]` names."""
    parts = np.ones(len(columns), np.float32), columns.astype(np.int32), offsets.astype(np.int32)
    matrix = csr_array(parts, shape=(len(offsets) - 1, width))
    matrix.sum_duplicates()
    return matrix
