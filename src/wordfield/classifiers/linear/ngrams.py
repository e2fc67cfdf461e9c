"""TF-IDF features of words, pairs of words and character n-grams, and the linear scorer on them.

A sentence's features are `sentence_parts @ part_features`. A part is a word, a pair, or a word's spelling, whose
features are its n-grams. The product is never formed: it would hold every n-gram of every token.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import block_diag, csc_array, csr_array, eye_array, hstack

from wordfield.base.arrays import Floats, Mask, slices
from wordfield.base.errors import InputError
from wordfield.base.limits import MAX_EXAMPLE_TOKENS, MAX_EXAMPLES
from wordfield.classifiers.sentences import Sentences, Tokens, runs
from wordfield.compute.threads import mapped, usable_cores
from wordfield.formats.shapes import check_array
from wordfield.text.ngrams import hash_ngrams

Keys = NDArray[np.int64]
Counts = TypeVar("Counts", csr_array, csc_array)

# A key is a kind, then a hash. With a row's number after it, it fills 63 bits, and one plain sort counts the keys.
_ROW_BITS, _HASH_BITS = 24, 37
_WORD, _PAIR, _NGRAM, _CONSTANT = (kind << _HASH_BITS for kind in range(4))
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
_EDGE = 1  # The hash of the word that stands before and after each sentence.
_SHORTEST, _LONGEST, _CJK_WIDTH = 2, 5, 2
_MAX_SPELT = 200  # Bytes of a token that give n-grams.
_CONSTANT_VALUE = 0.3
_PIECE_TOKENS, _PIECE_WORDS = 1 << 16, 1 << 13


class Tally(NamedTuple):
    """Distinct keys, sorted, and how often each row has each."""

    keys: Keys
    counts: csc_array


@dataclass(frozen=True)
class Features:
    """The features that occur in some sentences, by sorted key: terms, then n-grams, then the constant."""

    keys: Keys
    terms: csr_array  # sentence x word or pair
    words: csr_array  # sentence x word
    ngrams: csr_array  # word x n-gram

    @classmethod
    def of(cls, sentences: Sentences) -> "Features":
        """Find the features."""
        tokens = sentences.tokens
        spellings, hashes = _spelt(tokens)
        terms, ngrams = _count_terms(tokens, hashes, slice(0, len(tokens))), _count_ngrams(spellings)
        keys = np.concatenate([terms.keys, ngrams.keys, [_CONSTANT]])
        return cls(keys, terms.counts.tocsr(), _damped(tokens.counts), ngrams.counts.tocsr())

    def frequencies(self) -> Floats:
        """Count the sentences that hold each feature. An n-gram counts once for each of a sentence's words."""
        size = self.terms.shape[0]
        of_words = np.bincount(self.words.indices, minlength=self.words.shape[1])
        of_terms = np.bincount(self.terms.indices, minlength=self.terms.shape[1])
        return np.concatenate([of_terms, np.minimum(of_words @ self.ngrams, size), [size]], dtype=np.float32)

    def is_word(self) -> Mask:
        """Tell which features are single words."""
        return self.keys < _PAIR

    def weighed(self, rarities: Floats, kept: NDArray[np.intp]) -> tuple[csr_array, csr_array]:
        """Return sentence x part, and part x kept feature. Terms and n-grams each come to a length of about 1."""
        size, terms = self.terms.shape
        term_squares = self.terms.power(2) @ rarities[:terms] ** 2
        ngram_squares = self.words.power(2) @ (self.ngrams.power(2) @ rarities[terms:-1] ** 2)
        constant = csr_array(np.full((size, 1), _CONSTANT_VALUE, np.float32))
        own, spelt = np.split(kept[:-1], [np.searchsorted(kept, terms)])  # The constant is always kept.
        parts = [_shrunk(self.terms[:, own], term_squares), _shrunk(self.words, ngram_squares), constant]
        eye = partial(eye_array, dtype=np.float32, format="csr")
        part_features = block_diag([eye(len(own)), self.ngrams[:, spelt - terms], eye(1)], "csr")
        part_features.data *= rarities[kept][part_features.indices]
        return hstack(parts, "csr"), part_features


@dataclass(frozen=True, eq=False)
class NgramScorer:
    """A row of weights for each of the sorted `keys`."""

    keys: Keys
    rarities: Floats  # For each key, and last for a feature that has none.
    weights: NDArray[np.float16]

    def scores(self, sentences: Sentences) -> Floats:
        """Multiply the features, as `Features.weighed` has them, by the weights, in pieces that fit the cache."""
        tokens = sentences.tokens
        spellings, hashes = _spelt(tokens)

        def of_terms(rows: slice) -> Floats:
            return self._sums(_count_terms(tokens, hashes, rows))

        def of_words(words: slice) -> Floats:
            return self._sums(_count_ngrams(spellings[words]))

        threads = min(usable_cores(), 1 + len(tokens.ids) // _PIECE_TOKENS)
        terms = np.concatenate(mapped(of_terms, runs(tokens.offsets, _PIECE_TOKENS), threads))
        spelt = np.concatenate(mapped(of_words, slices(len(spellings) or 1, _PIECE_WORDS), threads))
        words = _damped(tokens.counts)
        scores = terms[:, :-1] / _lengths(terms[:, -1:])
        scores += words @ spelt[:, :-1] / _lengths(words.power(2) @ spelt[:, -1:])
        return np.asarray(scores + _CONSTANT_VALUE * self.rarities[-2] * self.weights[-1])

    def _sums(self, tally: Tally) -> Floats:
        """Return each row's scores, and in a last column its squared length."""
        rows = np.searchsorted(self.keys, tally.keys)  # The constant, which is always kept, has the last key.
        is_kept = self.keys[rows] == tally.keys
        rarities, kept = self.rarities[np.where(is_kept, rows, -1)], np.flatnonzero(is_kept)
        weights = np.multiply(self.weights.take(rows[kept], axis=0), rarities[kept, None])
        return np.column_stack([tally.counts[:, kept] @ weights, tally.counts.power(2) @ rarities**2])

    def knows(self, sentences: Sentences) -> Mask:
        """Tell which words were in the training rows."""
        return sentences.rows >= 0

    def check(self, labels: int, words: int, dim: int) -> None:
        """Refuse arrays that do not fit."""
        check_array("features", self.keys, np.int64, None)
        check_array("features", self.rarities, np.float32, len(self.keys) + 1)
        check_array("weights", self.weights, np.floating, len(self.keys), labels)
        if self.keys[-1] != _CONSTANT or (self.keys[1:] <= self.keys[:-1]).any():
            raise ValueError("its features are out of order")


def _spelt(tokens: Tokens) -> tuple[list[bytes], NDArray[np.uint64]]:
    """Return each word's bytes, and its hash."""
    if max(len(tokens), len(tokens.words)) > MAX_EXAMPLES:
        raise InputError(f"A classifier takes at most {MAX_EXAMPLES:,} rows, and as many different words.")
    if len(tokens.ids) > MAX_EXAMPLE_TOKENS:
        raise InputError(f"A classifier takes at most {MAX_EXAMPLE_TOKENS:,} tokens. Train on a sample of the rows.")
    spellings = list(map(str.encode, tokens.words))
    return spellings, np.fromiter(map(crc32, spellings), np.uint64, len(spellings))


def _count_terms(tokens: Tokens, hashes: NDArray[np.uint64], rows: slice) -> Tally:
    """Count the words and pairs of some sentences, given each word's hash."""
    offsets = tokens.offsets[rows.start : rows.stop + 1]

    def entries(some: slice) -> Iterator[Keys]:
        starts = offsets[some.start : some.stop + 1]
        own, numbers, lengths = hashes[tokens.ids[starts[0] : starts[-1]]], np.arange(len(starts) - 1), np.diff(starts)
        padded, owners = np.insert(own, starts - starts[0], _EDGE), np.repeat(numbers, lengths)
        before = np.arange(len(own)) + owners
        # A word gives itself, and the pair around it. Each word and each closing edge ends a pair.
        yield _entries(_WORD | own.view(np.int64), some.start + owners)
        yield _entries(_pair_keys(padded[before], padded[before + 2], _MIXERS[2]), some.start + owners)
        yield _entries(_pair_keys(padded[:-1], padded[1:], _MIXERS[1]), np.repeat(some.start + numbers, lengths + 1))

    pieces = runs(offsets - offsets[0], 2 * _PIECE_TOKENS)
    keys, counts = _tally(np.concatenate([part for some in pieces for part in entries(some)]), len(offsets) - 1)
    return Tally(keys, _damped(counts))


def _count_ngrams(spellings: list[bytes]) -> Tally:
    found, owners = hash_ngrams([word[:_MAX_SPELT] for word in spellings], _SHORTEST, _LONGEST, _CJK_WIDTH)
    return _tally(_entries(_NGRAM | found.astype(np.int64), owners), len(spellings))


def _pair_keys(first: NDArray[np.uint64], second: NDArray[np.uint64], mixer: np.uint64) -> Keys:
    return np.asarray((first * _MIXERS[0] + second) * mixer >> np.uint64(64 - _HASH_BITS) | _PAIR).view(np.int64)


def _entries(keys: Keys, rows: NDArray[np.intp]) -> Keys:
    return keys << _ROW_BITS | rows


def _tally(entries: Keys, size: int) -> Tally:
    """Count entries in `size` rows. They are the largest array of a run, so they are sorted and used up in place."""
    entries.sort()
    cells = _changes(entries)
    entries = entries[cells[:-1]]
    rows = entries.astype(np.int32) & (1 << _ROW_BITS) - 1
    entries >>= _ROW_BITS
    columns = _changes(entries)
    counts = csc_array((np.diff(cells).astype(np.float32), rows, columns), shape=(size, len(columns) - 1))
    counts.has_canonical_format = True
    return Tally(entries[columns[:-1]], counts)


def _changes(values: Keys) -> NDArray[np.int32]:
    """Return where each run of equal values starts, and where the last ends."""
    is_change = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_change[1:-1])
    return np.arange(len(is_change), dtype=np.int32)[is_change]


def _damped(counts: Counts) -> Counts:
    """Turn each count c into 1 + log c."""
    return type(counts)((1 + np.log(counts.data), counts.indices, counts.indptr), shape=counts.shape)


def _lengths(squares: Floats) -> Floats:
    return np.sqrt(np.maximum(squares, 1))


def _shrunk(matrix: csr_array, squares: Floats) -> csr_array:
    """Divide each row by its length."""
    lengths = np.repeat(_lengths(squares), np.diff(matrix.indptr))
    return csr_array((matrix.data / lengths, matrix.indices, matrix.indptr), shape=matrix.shape)
