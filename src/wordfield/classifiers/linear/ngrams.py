"""TF-IDF features of words, word bigrams and character n-grams, and the linear scorer on them.

A sentence's features are `sentence_parts @ part_features`. A *part* is a word or a bigram, which is its own
feature, or a word's characters, whose features are its n-grams. The product would be too large to form.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
import scipy  # Which loads `sparse` on first use: compiled code does without it.
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Mask
from wordfield.base.errors import InputError
from wordfield.base.limits import MAX_EXAMPLE_TOKENS, MAX_EXAMPLES
from wordfield.classifiers.linear.keys import (
    BIAS,
    BIAS_VALUE,
    BIGRAM,
    BOUNDARY,
    CJK_WIDTH,
    HASH_BITS,
    MAX_N,
    MAX_WORD_BYTES,
    MIN_N,
    MULTIPLIERS,
    NGRAM,
    WORD,
)
from wordfield.classifiers.sentences import SHORT_HASH_FLAG, Sentences, Tokens, document_frequencies, even_slices
from wordfield.compute.compact import Matrix
from wordfield.formats.shapes import check_array
from wordfield.text.ngrams import hash_ngrams

if TYPE_CHECKING:
    from wordfield.classifiers.linear.compiled import CompiledScorer

Keys = NDArray[np.int64]
Counts = TypeVar("Counts", "scipy.sparse.csr_array", "scipy.sparse.csc_array")

_ROW_BITS = 24  # With a row's index after it, a key fills 63 bits, and one plain sort counts the keys.
IDF_POWER = 0.7
_BATCH_TOKENS = 1 << 16
_PLAIN_TOKENS = 1 << 19  # NumPy scores so many before compiled code has loaded.


class KeyCounts(NamedTuple):
    """Distinct keys, sorted, and how often each row has each."""

    keys: Keys
    counts: scipy.sparse.csc_array


@dataclass(frozen=True)
class Features:
    """The features that occur in some sentences, by sorted key: terms, then n-grams, then the bias."""

    keys: Keys
    terms: scipy.sparse.csr_array  # sentence x word or bigram
    words: scipy.sparse.csr_array  # sentence x word
    ngrams: scipy.sparse.csr_array  # word x n-gram

    @classmethod
    def of(cls, sentences: Sentences) -> Features:
        """Find the features."""
        tokens = sentences.tokens
        encoded, hashes = _encode(tokens), sentences.hashes
        terms, ngrams = _count_terms(tokens, hashes, slice(0, len(tokens))), _count_ngrams(encoded)
        keys = np.concatenate([terms.keys, ngrams.keys, [BIAS]])
        return cls(keys, terms.counts.tocsr(), _sublinear(tokens.counts), ngrams.counts.tocsr())

    def frequencies(self, sentences: Sentences) -> tuple[Floats, Mask]:
        """Return each feature's document frequency, and whether several distinct sentences contain it.

        In the frequency, an n-gram counts once for each of a sentence's words.
        """
        copies, size = sentences.tokens.copies, len(sentences)
        of_terms, distinct_terms = document_frequencies(self.terms, copies)
        of_words, distinct_words = document_frequencies(self.words, copies)
        single = np.flatnonzero(distinct_words == 1)
        _, distinct_ngrams = document_frequencies(self.words[:, single] @ self.ngrams[single], copies)
        distinct = np.concatenate([distinct_terms, distinct_ngrams + 2 * (distinct_words > 1) @ self.ngrams, [2]])
        frequencies = np.concatenate([of_terms, np.minimum(of_words @ self.ngrams, size), [size]], dtype=np.float32)
        return np.where(distinct > 1, frequencies, np.float32(1)), distinct > 1

    def is_short_hash(self) -> Mask:
        """Tell which features are single-row words, known by a short hash."""
        return (self.keys >= WORD + SHORT_HASH_FLAG) & (self.keys < BIGRAM)

    def weighted(self, idf: Floats, kept: NDArray[np.intp]) -> tuple[scipy.sparse.csr_array, scipy.sparse.csr_array]:
        """Return sentence x part, and part x kept feature. Terms and n-grams are each normalized to about 1."""
        size, terms = self.terms.shape
        term_squares = self.terms.power(2) @ idf[:terms] ** 2
        ngram_squares = self.words.power(2) @ (self.ngrams.power(2) @ idf[terms:-1] ** 2)
        bias = scipy.sparse.csr_array(np.full((size, 1), BIAS_VALUE, np.float32))
        kept_terms, kept_ngrams = np.split(kept[:-1], [np.searchsorted(kept, terms)])  # The bias is always kept.
        parts = [_normalized(self.terms[:, kept_terms], term_squares), _normalized(self.words, ngram_squares), bias]
        eye = partial(scipy.sparse.eye_array, dtype=np.float32, format="csr")
        part_features = scipy.sparse.block_diag(
            [eye(len(kept_terms)), self.ngrams[:, kept_ngrams - terms], eye(1)], "csr"
        )
        part_features.data *= idf[kept][part_features.indices]
        return scipy.sparse.hstack(parts, "csr"), part_features


@dataclass(frozen=True, eq=False)
class NgramScorer:
    """A row of weights for each of the sorted `keys`."""

    keys: Keys
    idf: Floats  # For each key, and last for any other feature.
    weights: Matrix

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.keys, self.idf, self.weights)

    @cached_property
    def compiled(self) -> CompiledScorer:
        """The same scorer in compiled code, which is used from then on."""
        from wordfield.classifiers.linear.compiled import CompiledScorer

        return CompiledScorer(self.keys.view(np.uint64), self.idf, self.weights)

    def scores(self, sentences: Sentences) -> Floats:
        """Multiply the features, as `Features.weighted` has them, by the weights."""
        tokens = sentences.tokens
        if "compiled" in vars(self) or len(tokens.ids) * (1 + self.weights.shape[1] // 16) > _PLAIN_TOKENS:
            return self.compiled.scores(sentences)
        terms = self._sums(_count_terms(tokens, sentences.hashes, slice(0, len(tokens))))
        ngrams, words = self._sums(_count_ngrams(_encode(tokens))), _sublinear(tokens.counts)
        scores = terms[:, :-1] / _norms(terms[:, -1:])
        scores += words @ ngrams[:, :-1] / _norms(words.power(2) @ ngrams[:, -1:])
        return np.asarray(scores + BIAS_VALUE * self.idf[-2] * self.weights[-1])

    def _sums(self, found: KeyCounts) -> Floats:
        """Return each row's scores, and in a last column its squared norm."""
        rows = np.searchsorted(self.keys, found.keys)  # The bias, which is always kept, has the last key.
        is_kept = self.keys[rows] == found.keys
        idf, kept = self.idf[np.where(is_kept, rows, -1)], np.flatnonzero(is_kept)
        weights = np.multiply(self.weights[rows[kept]], idf[kept, None])
        return np.column_stack([found.counts[:, kept] @ weights, found.counts.power(2) @ idf**2])

    def knows(self, sentences: Sentences) -> Mask:
        """Tell which words the vocabulary has."""
        return sentences.rows >= 0

    def check(self, labels: int, words: int, dim: int) -> None:
        """Refuse arrays that do not fit."""
        check_array("features", self.keys, np.int64, None)
        check_array("features", self.idf, np.float32, len(self.keys) + 1)
        check_array("weights", self.weights, np.floating, len(self.keys), labels)
        if getattr(self.weights, "basis", None) is not None:
            raise ValueError("its weights do not fit the rest")
        if self.keys[-1] != BIAS or (self.keys[1:] <= self.keys[:-1]).any():
            raise ValueError("its features are out of order")


def _encode(tokens: Tokens) -> list[bytes]:
    """Return each word's bytes."""
    if max(len(tokens), len(tokens.words)) > MAX_EXAMPLES:
        raise InputError(f"A classifier takes at most {MAX_EXAMPLES:,} rows, and as many different words.")
    if len(tokens.ids) > MAX_EXAMPLE_TOKENS:
        raise InputError(f"A classifier takes at most {MAX_EXAMPLE_TOKENS:,} tokens. Train on a sample of the rows.")
    return list(map(str.encode, tokens.words))


def _count_terms(tokens: Tokens, hashes: NDArray[np.uint64], rows: slice) -> KeyCounts:
    """Count the words and bigrams of some sentences, given each word's hash."""
    offsets = tokens.offsets[rows.start : rows.stop + 1]

    def entries(batch: slice) -> Iterator[Keys]:
        starts = offsets[batch.start : batch.stop + 1]
        own, numbers, lengths = hashes[tokens.ids[starts[0] : starts[-1]]], np.arange(len(starts) - 1), np.diff(starts)
        padded, owners = np.insert(own, starts - starts[0], BOUNDARY), np.repeat(numbers, lengths)
        before = np.arange(len(own)) + owners
        # Unigrams; bigrams that skip one word; and adjacent bigrams, the boundaries included.
        yield _entries(WORD | own.view(np.int64), batch.start + owners)
        yield _entries(_bigram_keys(padded[before], padded[before + 2], MULTIPLIERS[2]), batch.start + owners)
        rows_of_bigrams = np.repeat(batch.start + numbers, lengths + 1)
        yield _entries(_bigram_keys(padded[:-1], padded[1:], MULTIPLIERS[1]), rows_of_bigrams)

    parts = chain.from_iterable(map(entries, even_slices(offsets - offsets[0], 2 * _BATCH_TOKENS)))
    keys, counts = _count_entries(np.concatenate(list(parts)), len(offsets) - 1)
    return KeyCounts(keys, _sublinear(counts))


def _count_ngrams(encoded: list[bytes]) -> KeyCounts:
    found, owners = hash_ngrams([word[:MAX_WORD_BYTES] for word in encoded], MIN_N, MAX_N, CJK_WIDTH)
    return _count_entries(_entries(NGRAM | found.astype(np.int64), owners), len(encoded))


def _bigram_keys(first: NDArray[np.uint64], second: NDArray[np.uint64], multiplier: np.uint64) -> Keys:
    hashes = (first * MULTIPLIERS[0] + second) * multiplier >> np.uint64(64 - HASH_BITS)
    return np.asarray(hashes | BIGRAM).view(np.int64)


def _entries(keys: Keys, rows: NDArray[np.intp]) -> Keys:
    return keys << _ROW_BITS | rows


def _count_entries(entries: Keys, size: int) -> KeyCounts:
    """Count entries in `size` rows. They are the largest array of a run, so they are sorted in place."""
    entries.sort()
    cells = _run_bounds(entries)
    entries = entries[cells[:-1]]
    rows = entries.astype(np.int32) & (1 << _ROW_BITS) - 1
    entries >>= _ROW_BITS
    columns = _run_bounds(entries)
    counts = scipy.sparse.csc_array((np.diff(cells).astype(np.float32), rows, columns), shape=(size, len(columns) - 1))
    counts.has_canonical_format = True
    return KeyCounts(entries[columns[:-1]], counts)


def _run_bounds(values: Keys) -> NDArray[np.int32]:
    """Return where each run of equal values starts, and where the last ends."""
    is_change = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_change[1:-1])
    return np.arange(len(is_change), dtype=np.int32)[is_change]


def _sublinear(counts: Counts) -> Counts:
    """Apply sublinear TF: a count c becomes 1 + log c."""
    return type(counts)((1 + np.log(counts.data), counts.indices, counts.indptr), shape=counts.shape)


def _norms(squares: Floats) -> Floats:
    return np.sqrt(np.maximum(squares, 1))


def _normalized(matrix: scipy.sparse.csr_array, squares: Floats) -> scipy.sparse.csr_array:
    """Divide each row by its norm."""
    norms = np.repeat(_norms(squares), np.diff(matrix.indptr))
    return scipy.sparse.csr_array((matrix.data / norms, matrix.indices, matrix.indptr), shape=matrix.shape)
