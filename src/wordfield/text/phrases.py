"""Pairs of words that belong together, by normalised pointwise mutual information (Bouma 2009).

npmi(a, b) = ln(p(a b) / (p(a) p(b))) / -ln p(a b)      1 if they occur only together, 0 if by chance
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Ids, Offsets
from wordfield.compute.jit import kernel
from wordfield.text.corpus import Corpus
from wordfield.text.encoder import Batch
from wordfield.text.scripts import simplified
from wordfield.text.settings import PHRASE_JOINER

_PASS_TOKENS = 1 << 27  # More are counted in several passes, each over some of the first words.
_JOINED_TOKENS = 1 << 22


class Phrase(NamedTuple):
    """Two words, how often they stand together, and their NPMI. A new Chinese word has only itself in `words`."""

    phrase: str
    score: float
    count: int  # type: ignore[assignment]
    words: tuple[str, ...]


def find_phrases(corpus: Corpus, threshold: float, min_count: int) -> list[Phrase]:
    """Score every adjacent pair on a line."""
    firsts, seconds, counts = np.concatenate(list(_count_pairs(corpus, min_count))).T
    log_probability = np.log(counts / len(corpus.ids))
    log_expected = np.log(corpus.counts[firsts] / len(corpus.ids)) + np.log(corpus.counts[seconds] / len(corpus.ids))
    scores = (log_probability - log_expected) / -log_probability
    best = np.flatnonzero(scores > threshold)
    best = best[np.lexsort((seconds[best], firsts[best], -counts[best], -scores[best].round(12)))]
    pairs = zip(corpus.decode(firsts[best]), corpus.decode(seconds[best]), strict=True)
    found = zip(pairs, scores[best].tolist(), counts[best].tolist(), strict=True)
    return [Phrase(PHRASE_JOINER.join(pair), score, count, pair) for pair, score, count in found]


def _count_pairs(corpus: Corpus, min_count: int) -> Iterator[Offsets]:
    """Yield rows of first word, second word and count, for the pairs seen often enough."""
    passes = len(corpus.ids) // _PASS_TOKENS + 1
    for part in range(passes):
        is_first = (corpus.counts >= min_count) & (np.arange(len(corpus.counts)) % passes == part)
        starts = np.concatenate([[0], np.cumsum(corpus.counts * is_first)])
        ends, followers = starts[:-1].copy(), np.empty(starts[-1], np.int32)
        _list_followers(corpus.ids, corpus.offsets, is_first, ends, followers)
        pairs = np.empty((starts[-1] // min_count, 3), np.int64)
        yield pairs[: _count_followers(followers, starts, ends, min_count, np.zeros_like(ends), pairs)]


@kernel
def _list_followers(ids: Ids, offsets: Offsets, is_first: NDArray[np.bool_], ends: Offsets, followers: Ids) -> None:
    """Append each token to the list of the word before it."""
    for line in range(len(offsets) - 1):
        for place in range(offsets[line], offsets[line + 1] - 1):
            first = ids[place]
            if is_first[first]:
                followers[ends[first]] = ids[place + 1]
                ends[first] += 1


@kernel
def _count_followers(
    followers: Ids, starts: Offsets, ends: Offsets, min_count: int, totals: Offsets, pairs: Offsets
) -> int:
    size = 0
    for first in range(len(ends)):
        for place in range(starts[first], ends[first]):
            totals[followers[place]] += 1
        for place in range(starts[first], ends[first]):
            second = followers[place]
            if totals[second] >= min_count:
                pairs[size, 0], pairs[size, 1], pairs[size, 2] = first, second, totals[second]
                size += 1
            totals[second] = 0
    return size


def join_phrases(corpus: Corpus, pairs: Sequence[tuple[str, str]]) -> Corpus:
    """Return the corpus with these pairs as single tokens, joined from the left without overlap."""
    pairs = list(dict.fromkeys(pairs))
    table = corpus.number([token for pair in pairs for token in (*pair, PHRASE_JOINER.join(pair))]).reshape(-1, 3)
    firsts, seconds, joined = table[np.lexsort((table[:, 1], table[:, 0]))].T.copy()
    starts = np.searchsorted(firsts, np.arange(len(corpus.counts) + 1))

    def batches() -> Iterator[Batch]:
        bounds = np.searchsorted(corpus.offsets, np.arange(_JOINED_TOKENS, len(corpus.ids), _JOINED_TOKENS))
        for first, last in pairwise([0, *bounds.tolist(), len(corpus)]):
            ids = corpus.ids[corpus.offsets[first] : corpus.offsets[last]].copy()
            line_ends = corpus.offsets[first + 1 : last + 1] - corpus.offsets[first]
            yield ids[: _join(ids, line_ends, starts, seconds, joined)], line_ends

    return corpus.rewritten(batches(), [*corpus.phrases, *pairs])


@kernel
def _join(ids: Ids, line_ends: Offsets, starts: Offsets, seconds: Ids, joined: Ids) -> int:
    """Rewrite ids and line ends in place. Token t can be followed by seconds[starts[t] : starts[t + 1]]."""
    size = place = 0
    for line in range(len(line_ends)):
        while place < line_ends[line]:
            token = ids[place]
            place += 1
            low, high = starts[token], starts[token + 1]
            while place < line_ends[line] and low < high:
                middle = (low + high) // 2
                if seconds[middle] == ids[place]:
                    token = joined[middle]
                    place += 1
                    break
                low, high = (middle + 1, high) if seconds[middle] < ids[place] else (low, middle)
            ids[size] = token
            size += 1
        line_ends[line] = size
    return size


def list_new_words(corpus: Corpus, min_count: int) -> list[Phrase]:
    """List the words that were found while the corpus was read, as it writes them, commonest first."""
    scores = {one.word: one.score for one in corpus.new_words}
    ids = corpus.commonest(min_count) if scores else np.zeros(0, np.intp)
    words = corpus.decode(ids)
    rows = zip(words, simplified(words) if scores else [], corpus.counts[ids].tolist(), strict=True)
    return [Phrase(word, scores[plain], count, (word,)) for word, plain, count in rows if plain in scores]
