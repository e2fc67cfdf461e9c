"""TF-IDF features of words, pairs of words and character n-grams, and the linear scorer on them.

A sentence's features are `sentence_parts @ part_features`. A part is a word, a pair, or a word's spelling, whose
features are its n-grams. The product is never formed: it would hold every n-gram of every token.
"""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import block_diag, csr_array, eye_array, hstack

from wordfield.base.errors import InputError
from wordfield.base.limits import MOST_EXAMPLES
from wordfield.classifiers.sentences import Mask, Sentences, count_columns
from wordfield.formats.shapes import check_array
from wordfield.text.ngrams import hash_ngrams
from wordfield.vectors.search import Floats

Keys = NDArray[np.int64]

# A key is a kind, then a hash. With a row's number after it, it fills 63 bits, and one plain sort counts the keys.
_ROW_BITS, _HASH_BITS = 24, 37
_WORD, _PAIR, _NGRAM, _CONSTANT = (kind << _HASH_BITS for kind in range(4))
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
_EDGE = 1  # The hash of the word that stands before and after each sentence.
_SHORTEST, _LONGEST, _CJK_WIDTH = 2, 5, 2
_MOST_SPELT = 200  # Bytes of a token that give n-grams.
_CONSTANT_VALUE = 0.3


@dataclass(frozen=True)
class Features:
    """The features that occur in some sentences, by sorted key: terms, then n-grams, then the constant."""

    keys: Keys
    terms: csr_array  # sentence x word or pair
    words: csr_array  # sentence x word
    ngrams: csr_array  # word x n-gram

    @classmethod
    def of(cls, sentences: Sentences) -> "Features":
        """Find the features. A count c becomes 1 + log c."""
        tokens = sentences.tokens
        if max(len(tokens), len(tokens.words)) > MOST_EXAMPLES:
            raise InputError(f"A classifier takes at most {MOST_EXAMPLES:,} rows, and as many different words.")
        spellings = [word.encode() for word in tokens.words]
        hashes = np.fromiter(map(crc32, spellings), np.uint64, len(spellings))
        padded = np.insert(hashes[tokens.ids], tokens.offsets, _EDGE)
        # Each word and each closing edge ends a pair. A word also gives itself, and the pair around it.
        ending = np.repeat(np.arange(len(tokens)), np.diff(tokens.offsets) + 1)
        places = np.delete(np.arange(1, len(padded)), tokens.offsets[1:] + np.arange(len(tokens)))
        words = _WORD | padded[places].astype(np.int64)
        pairs = _pair_keys(padded[:-1], padded[1:], _MIXERS[1])
        gapped = _pair_keys(padded[places - 1], padded[places + 1], _MIXERS[2])
        owners = np.concatenate([ending[places - 1], ending[places - 1], ending])
        term_keys, terms = _tally(np.concatenate([words, gapped, pairs]), owners, len(tokens))

        found, owners = hash_ngrams([word[:_MOST_SPELT] for word in spellings], _SHORTEST, _LONGEST, _CJK_WIDTH)
        ngram_keys, ngrams = _tally(_NGRAM | found.astype(np.int64), owners, len(spellings))
        return cls(np.concatenate([term_keys, ngram_keys, [_CONSTANT]]), _damped(terms), _damped(tokens.counts), ngrams)

    def frequencies(self) -> NDArray[np.float64]:
        """Count the sentences that hold each feature. An n-gram counts once for each of a sentence's words."""
        size = self.terms.shape[0]
        of_words = np.bincount(self.words.indices, minlength=self.words.shape[1])
        of_terms = np.bincount(self.terms.indices, minlength=self.terms.shape[1])
        return np.concatenate([of_terms, np.minimum(of_words @ self.ngrams, size), [size]])

    def is_word(self) -> Mask:
        """Tell which features are single words."""
        return self.keys < _PAIR

    def weighed(self, rarities: Floats, kept: NDArray[np.intp]) -> tuple[csr_array, csr_array]:
        """Return sentence x part, and part x kept feature. Terms and n-grams each come to a length of about 1."""
        size, terms = self.terms.shape
        term_squares = self.terms.power(2) @ rarities[:terms] ** 2
        ngram_squares = self.words.power(2) @ (self.ngrams.power(2) @ rarities[terms:-1] ** 2)
        constant = csr_array(np.full((size, 1), _CONSTANT_VALUE, np.float32))
        sentence_parts = hstack([_shrunk(self.terms, term_squares), _shrunk(self.words, ngram_squares), constant])
        one = eye_array(1, dtype=np.float32, format="csr")
        part_features = block_diag([eye_array(terms, dtype=np.float32, format="csr"), self.ngrams, one], "csr")
        part_features.data *= rarities[part_features.indices]
        part_features = part_features[:, kept]
        used = np.flatnonzero(np.diff(part_features.indptr))
        return sentence_parts.tocsr()[:, used], part_features[used]


@dataclass(frozen=True, eq=False)
class NgramScorer:
    """A row of weights for each of the sorted `keys`."""

    keys: Keys
    rarities: Floats  # For each key, and last for a feature that has none.
    weights: NDArray[np.float16]

    def scores(self, sentences: Sentences) -> Floats:
        """Score each label."""
        features = Features.of(sentences)
        rows = np.searchsorted(self.keys, features.keys)  # The constant, which is always kept, has the last key.
        is_kept = self.keys[rows] == features.keys
        rarities = self.rarities[np.where(is_kept, rows, -1)]
        sentence_parts, part_features = features.weighed(rarities, np.flatnonzero(is_kept))
        return np.asarray(sentence_parts @ (part_features @ self.weights[rows[is_kept]].astype(np.float32)))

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


def _pair_keys(first: NDArray[np.uint64], second: NDArray[np.uint64], mixer: np.uint64) -> Keys:
    return np.asarray((first * _MIXERS[0] + second) * mixer >> np.uint64(64 - _HASH_BITS) | _PAIR, np.int64)


def _tally(keys: Keys, rows: NDArray[np.intp], size: int) -> tuple[Keys, csr_array]:
    """Return the distinct keys, sorted, and how often each row has each."""
    packed = np.sort(keys << _ROW_BITS | rows)
    keys = packed >> _ROW_BITS
    starts = np.flatnonzero(np.diff(keys, prepend=-1, append=-2))
    return keys[starts[:-1]], count_columns(packed & (1 << _ROW_BITS) - 1, starts, size).T.tocsr()


def _damped(counts: csr_array) -> csr_array:
    return csr_array((1 + np.log(counts.data), counts.indices, counts.indptr), shape=counts.shape)


def _shrunk(matrix: csr_array, squares: Floats) -> csr_array:
    """Divide each row by the root of its square."""
    lengths = np.repeat(np.sqrt(np.maximum(squares, 1)), np.diff(matrix.indptr))
    return csr_array((matrix.data / lengths, matrix.indices, matrix.indptr), shape=matrix.shape)
