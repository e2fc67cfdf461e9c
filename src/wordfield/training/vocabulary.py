"""Which tokens get a vector."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Doubles, Ids, Indices, Mask, Offsets
from wordfield.base.errors import InputError, counted, option_name
from wordfield.text.corpus import Corpus
from wordfield.training import defaults

DROPPED = -1
_SCAN_TOKENS = 1 << 20


class Text(NamedTuple):
    """A corpus, or a partition of one, as trainers read it."""

    ids: Ids
    offsets: Offsets
    rows: Ids  # For each id, its row or DROPPED.

    def span(self, start: int, stop: int) -> tuple[Ids, Offsets]:
        """Return a range of the ids, and the offsets of the line ends within it."""
        first, last = np.searchsorted(self.offsets, [start, stop], "right")
        return self.ids[start:stop], self.offsets[first:last] - start

    def split_points(self, positions: Offsets, max_shift: float) -> list[int]:
        """Move each position to the next line start, if that is less than `max_shift` away, and append the end."""
        line_starts = self.offsets[np.searchsorted(self.offsets, positions)]
        return sorted({*np.where(line_starts - positions < max_shift, line_starts, positions).tolist(), len(self.ids)})


@dataclass(frozen=True)
class Vocabulary:
    """The words that get a vector, most frequent first. A word's index here is its *row*."""

    words: list[str]
    counts: NDArray[np.int64]
    ids: Indices  # Each row's id in the corpus.
    min_count: int

    @classmethod
    def select(cls, corpus: Corpus, min_count: int | None, max_words: int | None) -> "Vocabulary":
        """Take the most frequent tokens, and refuse a corpus with nothing to learn from."""
        if min_count is None:
            min_count = 1 if max_words else defaults.min_count(corpus)
        if not len(corpus.ids):
            raise corpus.empty()
        if not _has_neighbours(corpus, corpus.counts > 0):
            raise InputError(
                f"There is nothing to learn from: no line holds more than one token (the first is "
                f"{corpus.decode([0])[0][:60]!r}). Put a sentence on each line. In Python, pass sentences as "
                "strings or as lists of words; for Chinese, use --tokenizer words or han."
            )
        is_kept = corpus.counts >= max(min_count, 1)
        if not _has_neighbours(corpus, is_kept):
            problem = "No line holds two words that occur" if is_kept.any() else "No word occurs"
            raise InputError(
                f"{problem} {min_count:,} times: the corpus has {counted(corpus.counts.sum(), 'token')}, and the "
                f"highest count is {corpus.counts.max():,}. Lower {option_name('min_count')}."
            )
        ids = corpus.commonest(min_count)
        if max_words and max_words < len(ids):
            is_kept[ids[max_words:]] = False
            ids = ids[:max_words]
            if not _has_neighbours(corpus, is_kept):
                raise InputError(
                    f"No line holds two of the {max_words:,} commonest words. Raise {option_name('max_words')}."
                )
        return cls(corpus.decode(ids), corpus.counts[ids], ids, min_count)

    def keep_probabilities(self, sample: float) -> Doubles:
        """Return the probability that subsampling keeps an occurrence of each word: sqrt(t / f) + t / f."""
        ratio = sample * self.counts.sum() / self.counts if sample else np.ones(len(self.counts))
        return np.asarray(np.minimum(np.sqrt(ratio) + ratio, 1))

    def text(self, corpus: Corpus) -> Text:
        """Map the corpus's ids to the rows."""
        rows = np.full(len(corpus.counts), DROPPED, np.int32)
        rows[self.ids] = np.arange(len(self.ids))
        return Text(corpus.ids, corpus.offsets, rows)


def _has_neighbours(corpus: Corpus, is_kept: Mask) -> bool:
    """Whether any line holds two kept tokens."""
    last_line = np.zeros(0, np.intp)
    for start in range(0, len(corpus.ids), _SCAN_TOKENS):
        positions = start + np.flatnonzero(is_kept[corpus.ids[start : start + _SCAN_TOKENS]])
        lines = np.concatenate([last_line, np.searchsorted(corpus.offsets, positions, "right")])
        if (lines[1:] == lines[:-1]).any():
            return True
        last_line = lines[-1:]
    return False
