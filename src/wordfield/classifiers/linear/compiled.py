"""`CompiledScorer`: an `NgramScorer` laid out for the kernels."""

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, slices
from wordfield.classifiers.linear import kernels
from wordfield.classifiers.linear.keys import MAX_N, MAX_WORD_BYTES
from wordfield.classifiers.sentences import Sentences, even_slices
from wordfield.compute.simd import aligned_rows
from wordfield.compute.threads import mapped, usable_cores

_JOB_TOKENS, _JOB_WORDS = 1 << 16, 1 << 12
_WORD_SLOTS = 4 * MAX_N * (MAX_WORD_BYTES + 1)
_SLOTS_PER_TOKEN = 20  # A table of up to 16, and 3 keys.


class CompiledScorer:
    """It gives the same scores, far sooner once Numba has loaded."""

    def __init__(self, keys: kernels.Keys, idf: Floats, weights: NDArray[np.float16], bias_value: float) -> None:
        slots, table = np.zeros(1 << (3 * len(keys)).bit_length(), np.uint64), aligned_rows(len(idf), weights.shape[1])
        kernels.fill_slots(keys, slots)
        np.multiply(weights, idf[:-1, None], out=table[:-1, : weights.shape[1]])
        table[-2] *= bias_value
        self._model, self._labels, self._width = (slots, idf, table), weights.shape[1], table.shape[1]

    def scores(self, sentences: Sentences) -> Floats:
        """Score each label."""
        tokens = sentences.tokens
        words, squares = aligned_rows(len(tokens.words), self._width), np.empty(len(tokens.words), np.float32)
        out, threads = np.empty((len(tokens), self._labels), np.float32), 1 + len(tokens.ids) // _JOB_TOKENS

        def of_words(some: slice) -> None:
            seen = np.empty(_WORD_SLOTS, np.uint64)
            kernels.score_words(self._model, _marked(tokens.words[some]), seen, words[some], squares[some])

        def of_sentences(rows: slice) -> None:
            offsets = tokens.offsets[rows.start : rows.stop + 1]
            seen = np.empty(_SLOTS_PER_TOKEN * (np.diff(offsets).max() + 1), np.uint64)
            known = sentences.hashes, words, squares, seen, aligned_rows(2, self._width)
            kernels.score_sentences(self._model, tokens.ids, offsets, *known, out[rows])

        threads = min(threads, usable_cores()) if threads > 1 else 1
        mapped(of_words, slices(len(words), _JOB_WORDS), threads)
        mapped(of_sentences, even_slices(tokens.offsets, _JOB_TOKENS), threads)
        return out

    def score_one(self, words: list[str], hashes: list[int], ids: list[int]) -> Floats:
        """Score one sentence, given its distinct words."""
        seen = np.empty(max(_WORD_SLOTS, _SLOTS_PER_TOKEN * (len(ids) + 1)), np.uint64)
        scratch, out = np.empty((2 * len(words) + 2, self._width), np.float32), np.empty(self._labels, np.float32)
        numbers = np.array([len(words), *hashes, *ids], np.uint64)
        kernels.score_one(self._model, _marked(words), numbers, seen, scratch, out)
        return out


def _marked(words: list[str]) -> NDArray[np.uint8]:
    """End each word with a byte that UTF-8 never uses."""
    return np.frombuffer(("\udcff".join(words) + "\udcff").encode(errors="surrogateescape"), np.uint8)
