"""Sentences as the scorers see them: token ids, with what the model knows of each word."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any
from unicodedata import category

import numpy as np
import scipy  # Which loads `sparse` on first use: compiled code does without it.
from numpy.typing import NDArray

from wordfield.base.arrays import Bags, Floats, Indices, Mask, Offsets, slices
from wordfield.text.spacing import as_lines
from wordfield.text.tokenizers import Tokenizer

if TYPE_CHECKING:
    from wordfield.text.corpus import Corpus
    from wordfield.text.encoder import Encoder


_BATCH_TEXTS = 500
_PLAIN_CHARACTERS = 3_000_000
SHORT_HASH_FLAG = 1 << 32
MARKS_SHIFT = 56
IDF_POWER = 1.5  # Of a word's weight in a weighted mean.


@dataclass(frozen=True)
class Tokens:
    """Sentence i is the words with the ids `ids[offsets[i] : offsets[i + 1]]`."""

    words: list[str]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]

    @classmethod
    def of(cls, corpus: Corpus) -> Tokens:
        """Take a corpus's lines as sentences."""
        return cls(corpus.words(), corpus.ids, corpus.offsets)

    @classmethod
    def tokenize(cls, texts: Sequence[str], tokenizer: Tokenizer) -> Tokens:
        """Tokenize as a `Corpus` would, and for a few texts without loading Numba. Each distinct chunk is done once."""
        if sum(map(len, texts)) > _PLAIN_CHARACTERS:
            from wordfield.text.encoder import Encoder

            encoder = Encoder(tokenizer)
            bags = encoded_lines(encoder, texts)
            return cls(encoder.tokens.strings(np.arange(len(encoder.tokens))), *bags)

        def chunks(some: slice) -> list[str]:
            lines = [text.replace("\n", " ") for text in texts[some]]
            if tokenizer.stops_at_spaces:
                return tokenizer.mark_terms(" \n ".join(lines) + " \n").split(" ")
            return re.split("(\n)", tokenizer.mark_terms("\n".join(lines) + "\n"))

        distinct, picks, line_ends = _numbered(map(chunks, slices(len(texts), _BATCH_TEXTS)))
        # Half a surrogate pair is replaced, as in `Encoder`.
        text = "\n".join([*distinct, ""]).encode(errors="replace").decode()
        words, ids, starts = _numbered([tokenizer.split_lines(text)])
        lengths = np.diff(starts)[picks]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        positions = np.repeat(starts[picks] - offsets[:-1], lengths) + np.arange(offsets[-1])
        return cls(words, ids[positions], offsets[line_ends])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: slice) -> Tokens:
        """Return a slice of the sentences, with only their own words."""
        if rows.stop - rows.start == len(self):
            return self
        offsets = self.offsets[rows.start : rows.stop + 1]
        ids, is_used = self.ids[offsets[0] : offsets[-1]], np.zeros(len(self.words), bool)
        is_used[ids] = True
        words = [self.words[index] for index in np.flatnonzero(is_used).tolist()]
        return Tokens(words, (np.cumsum(is_used, dtype=np.int32) - 1)[ids], offsets - offsets[0])

    @cached_property
    def counts(self) -> scipy.sparse.csr_array:
        """The sentence x word matrix of counts."""
        parts = np.ones(len(self.ids), np.float32), self.ids.astype(np.int32), self.offsets.astype(np.int32)
        matrix = scipy.sparse.csr_array(parts, shape=(len(self), len(self.words)))
        matrix.sum_duplicates()
        return matrix

    @cached_property
    def copies(self) -> Indices:
        """The sentences that have just the words of an earlier one."""
        return np.delete(np.arange(len(self)), np.unique(row_hashes(self.counts, 0), return_index=True)[1])


@dataclass(frozen=True)
class Sentences:
    """Two views of some sentences, which share one list of words, and what the model knows of each word."""

    tokens: Tokens  # For n-grams, which learn more from a phrase's words and their bigram than from one token.
    joined: Tokens  # For vectors: with the pretrained vectors' phrases as single tokens.
    rows: Indices  # Each word's row in the `Vocabulary`, or -1;
    hashes: NDArray[np.uint64]  # its CRC-32, or its short hash plus SHORT_HASH_FLAG;
    idf: Floats  # its inverse document frequency in training;
    vectors: Floats  # and its pretrained vector: zeros if it has none, and no columns if the model has none.

    def __len__(self) -> int:
        return len(self.tokens)

    def contain_known(self, is_known: Mask) -> Mask:
        """Tell which sentences contain a known word. Punctuation counts only in a sentence that has nothing else."""
        firsts = np.array(self.tokens.words, "U1").view(np.uint32)
        are_words = np.isin(firsts, [code for code in set(firsts.tolist()) if is_word(chr(code))])
        marks, found = word_marks(is_known, are_words), np.zeros(len(self), np.int64)
        for tokens in {id(one): one for one in (self.tokens, self.joined)}.values():
            filled = np.flatnonzero(np.diff(tokens.offsets))
            found[filled] |= np.bitwise_or.reduceat(marks.take(tokens.ids), tokens.offsets[filled])
        return has_known(found)


def word_marks(is_known: Any, is_word: Any) -> Any:
    """Return three bits for a token, or for each of many."""
    return (is_known & is_word) + 2 * is_word + 4 * is_known


def has_known(marks: Offsets) -> Mask:
    """Tell from the union of a sentence's marks whether it counts as having a known word."""
    return np.asarray((marks & 1 > 0) | (marks == 4))


def encoded_lines(encoder: Encoder, texts: Sequence[str]) -> Bags:
    """Return the token ids of each text."""
    batches = list(encoder.encode([as_lines(texts)]))
    starts = np.cumsum([0, *(len(ids) for ids, _ in batches)])
    ends = np.concatenate([[0], *(start + own for start, (_, own) in zip(starts, batches, strict=False))])
    return np.concatenate([ids for ids, _ in batches]), ends


def is_word(token: str) -> bool:
    """Whether a token is more than punctuation."""
    return category(token[0])[0] not in "PZM"


def _numbered(pieces: Iterable[list[str]]) -> tuple[list[str], NDArray[np.int32], NDArray[np.int64]]:
    """Return the distinct strings, the id of each string, and the line offsets. A line feed ends a line."""
    table = defaultdict(count().__next__, {"\n": -1})
    parts = [np.fromiter(map(table.__getitem__, piece), np.int32, len(piece)) for piece in pieces]
    ids = np.concatenate([np.array([-1], np.int32), *parts])
    ends = np.flatnonzero(ids < 0)
    return list(table)[1:], ids[ids >= 0], ends - np.arange(len(ends))


def row_hashes(counts: scipy.sparse.csr_array, seed: int) -> NDArray[np.uint64]:
    """Hash each row's counts."""
    numbers = np.random.default_rng(seed).integers(1 << 63, size=counts.shape[1], dtype=np.uint64)
    return np.asarray(counts.astype(np.uint64) @ numbers)


def either_counts(tokens: Tokens, joined: Tokens) -> scipy.sparse.csr_array:
    """Return counts of both the words and the phrases."""
    return tokens.counts if joined is tokens else tokens.counts.maximum(joined.counts)


def document_frequencies(
    counts: scipy.sparse.csr_array, copies: Indices
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Count the rows that contain each column: all of them, and those that are not `copies`."""
    frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    return frequencies, frequencies - np.bincount(counts[copies].indices, minlength=counts.shape[1])


def inverse_frequency(frequencies: NDArray[np.number], size: int) -> Floats:
    """Return the smoothed IDF, which is 1 for a term in all of the `size` rows."""
    return np.asarray(np.log((size + 1) / (frequencies + 1)) + 1, np.float32)


def even_slices(work: NDArray[np.int64], max_work: int) -> list[slice]:
    """Split rows into even slices of at most about `max_work`, given the cumulative work."""
    inner = np.searchsorted(work, np.linspace(0, work[-1], work[-1] // max_work + 2)[1:-1]).tolist()
    bounds = sorted({0, *inner, len(work) - 1})
    return list(map(slice, bounds, bounds[1:]))
