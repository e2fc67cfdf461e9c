"""`Subwords`: vectors of character n-grams, which give any word a vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats
from wordfield.base.limits import MAX_NGRAM_LENGTH
from wordfield.formats.shapes import check_array, check_range, check_types
from wordfield.text.ngrams import hash_ngrams

_BATCH_VALUES = 1 << 18
_SPARE_BUCKETS, _USUAL_BUCKETS = 20, 2_000_000  # For each n-gram; and fastText's default.


@dataclass(frozen=True, eq=False)
class Subwords:
    """N-grams of `shortest` to `longest` characters.

    An n-gram's row is the place of its hash in `keys`; or, as in fastText, the hash modulo the number of rows.
    """

    matrix: Any  # Of floats, or `Compact`.
    shortest: int
    longest: int
    encoding: str = "utf-8"  # Hashes are of bytes.
    cjk_width: int = 1  # How many characters a Chinese, Japanese or Korean one counts as.
    keys: NDArray[np.uint32] | None = None

    def info(self) -> dict[str, Any]:
        """Describe the n-grams, in plain values."""
        return {"rows": len(self.matrix), "shortest": self.shortest, "longest": self.longest}

    def check(self, words: int, dim: int) -> None:
        """Refuse what would not go with a matrix of this shape."""
        lengths = [self.shortest, self.longest, self.cjk_width]
        check_types("n-gram lengths", lengths, int)
        check_range("n-gram lengths", np.array(lengths), 0, MAX_NGRAM_LENGTH)
        check_array("n-grams", self.matrix, np.floating, None, dim)
        if self.keys is not None:
            check_array("n-grams", self.keys, np.uint32, len(self.matrix))
        check_range("n-grams", len(self.matrix), self.keys is None, np.inf)
        "".encode(self.encoding)

    def distinct_hashes(self, encoded: Sequence[bytes]) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
        """As `hash_ngrams`, with each n-gram once a word: a repeated one would take each step many times."""
        hashes, owners = hash_ngrams(encoded, self.shortest, self.longest, self.cjk_width)
        return _by_word(hashes, owners, distinct=True)

    def rows(self, encoded: Sequence[bytes]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the rows of the words' n-grams, word by word, and how many each word has."""
        if self.keys is None:
            hashes, owners = _by_word(*hash_ngrams(encoded, self.shortest, self.longest), distinct=False)
            rows, wanted = hashes.astype(np.intp) % len(self.matrix), np.fromiter(map(bool, encoded), bool)[owners]
        else:
            hashes, owners = self.distinct_hashes(encoded)
            rows = np.searchsorted(self.keys, hashes)
            wanted = rows < np.searchsorted(self.keys, hashes, "right")
        return rows[wanted], np.bincount(owners[wanted], minlength=len(encoded))

    def average_into(self, matrix: Floats, encoded: Sequence[bytes], own_rows: int = 1) -> NDArray[np.intp]:
        """Make each row the mean of itself and its word's n-grams. Return how many n-grams each had."""
        step = max(_BATCH_VALUES // matrix.shape[1], 1)
        counts = np.zeros(len(matrix), np.intp)
        for start in range(0, len(matrix), step):
            rows, sizes = self.rows(encoded[start : start + step])
            # With the longest words first, those that have a k-th n-gram are always a slice.
            order = np.argsort(-sizes)
            firsts, totals = (np.cumsum(sizes) - sizes)[order], matrix[start + order]
            for k, having in enumerate(np.searchsorted(-sizes[order], -np.arange(sizes.max())).tolist()):
                totals[:having] += self.matrix[rows[firsts[:having] + k]]
            matrix[start + order] = totals / np.maximum(sizes[order, None] + own_rows, 1).astype(np.float32)
            counts[start : start + step] = sizes
        return counts

    def in_buckets(self, has_chinese: bool) -> "Subwords":
        """Return these as fastText keeps them. N-grams that fall in one bucket get their mean."""
        if self.keys is None:
            return self
        count = max(min(_SPARE_BUCKETS * len(self.keys), _USUAL_BUCKETS), len(self.keys)) | 1
        buckets = np.zeros((count, self.matrix.shape[1]), np.float32)
        places = self.keys % len(buckets)
        np.add.at(buckets, places, self.matrix[:] / np.bincount(places)[places, None])
        shortest = -(-self.shortest // self.cjk_width) if has_chinese else self.shortest
        return Subwords(buckets, shortest, self.longest)

    def guess(self, words: Sequence[str]) -> tuple[Floats, NDArray[np.bool_]]:
        """Return vectors for words that have no row of their own, and which of them have any n-gram."""
        matrix = np.zeros((len(words), self.matrix.shape[1]), np.float32)
        return matrix, self.average_into(matrix, [word.encode(self.encoding, "replace") for word in words], 0) > 0


def _by_word(
    hashes: NDArray[np.uint32], owners: NDArray[np.intp], distinct: bool
) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    pairs = np.sort(owners << 32 | hashes)
    if distinct:
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return pairs.astype(np.uint32), pairs >> 32
