"""`CompiledScorer`: an `NgramScorer` laid out for the kernels."""

import numpy as np

from wordfield.base.arrays import Bags, Floats, Offsets, slices
from wordfield.classifiers.linear import kernels
from wordfield.classifiers.linear.keys import BIAS_VALUE, MAX_N, MAX_WORD_BYTES
from wordfield.classifiers.sentences import Sentences, even_slices
from wordfield.compute.compact import Compact, Matrix
from wordfield.compute.simd import LANES, aligned_rows, loadable
from wordfield.compute.threads import mapped, usable_cores

_JOB_TOKENS, _JOB_WORDS = 1 << 18, 1 << 12
_WORD_SLOTS = 4 * MAX_N * (MAX_WORD_BYTES + 1)
_SLOTS_PER_TOKEN = 20  # A table of up to 16, and 3 keys.
_FILTER_BITS = 32  # For each key, at most.


class CompiledScorer:
    """It gives the same scores, far sooner once Numba has loaded. The weights stay as narrow as they were saved."""

    def __init__(self, keys: kernels.Keys, idf: Floats, weights: Matrix) -> None:
        codes, scales = (weights.codes, weights.scales) if isinstance(weights, Compact) else (weights, np.float32(1))
        slots = np.zeros(1 << (3 * len(keys)).bit_length(), np.uint64)
        bits = np.zeros(1 << (_FILTER_BITS * len(keys) // 128).bit_length(), np.uint64)
        kernels.fill_tables(keys, slots, bits)
        factors = np.column_stack([np.append(idf[:-1] * scales, np.float32(0)), idf**2])
        factors[-2, 0] *= BIAS_VALUE
        self.labels = codes.shape[1]
        self.model = slots, bits, factors, loadable(np.pad(codes.ravel(), (0, self.labels + LANES)))[None]

    def scores(self, sentences: Sentences) -> Floats:
        """Score each label."""
        tokens, records = sentences.tokens, self.blank_records(len(sentences.tokens.words))
        self.fill_records(tokens.words, sentences.hashes, records)
        return self.score((tokens.ids, tokens.offsets), sentences.hashes, records)[0]

    def blank_records(self, count: int) -> Floats:
        """Return room for the records of so many words."""
        return aligned_rows(count, 2 * self.labels + 2)

    def fill_records(self, words: list[str], hashes: kernels.Keys, records: Floats) -> None:
        """Work out all that each word adds to a sentence by itself."""

        def work(some: slice) -> None:
            data = ("\udcff".join(words[some]) + "\udcff").encode(errors="surrogateescape")
            scratch = np.empty(_WORD_SLOTS, np.uint64), np.empty((1, self.labels + LANES), np.float32)
            kernels.fill_records(*self.model, self.labels, data, hashes[some], *scratch, records[some])

        if len(words) <= _JOB_WORDS:
            work(slice(len(words)))
        else:
            mapped(work, slices(len(words), _JOB_WORDS), usable_cores())

    def scratch(self, words: int, tokens: int) -> tuple[kernels.Counts, kernels.Keys, Floats]:
        """Return the buffers that score sentences of up to so many tokens."""
        seen = np.empty(_SLOTS_PER_TOKEN * (tokens + 1), np.uint64)
        return np.zeros(words, np.uint32), seen, np.empty((2, 2 * (self.labels + LANES)), np.float32)

    def score(self, bags: Bags, hashes: kernels.Keys, records: Floats) -> tuple[Floats, Offsets]:
        """Return the sentences' scores, and the union of the marks on their words' hashes."""
        ids, offsets = bags
        out, marks = np.empty((len(offsets) - 1, self.labels), np.float32), np.empty(len(offsets) - 1, np.int64)

        def work(rows: slice) -> None:
            own = offsets[rows.start : rows.stop + 1]
            scratch = self.scratch(len(records), (own[1:] - own[:-1]).max(initial=0))
            kernels.score_sentences(self.model, hashes, records, scratch, ids, own, out[rows], marks[rows])

        if len(ids) <= _JOB_TOKENS:
            work(slice(0, len(out)))
        else:
            mapped(work, even_slices(offsets, _JOB_TOKENS), usable_cores())
        return out, marks
