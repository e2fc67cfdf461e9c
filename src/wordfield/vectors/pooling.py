"""A document's vector: the mean of its words' vectors."""

from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wordfield.base.arrays import Floats
from wordfield.base.errors import counted, warn
from wordfield.base.progress import Progress
from wordfield.sources.reader import Source
from wordfield.text.corpus import Corpus
from wordfield.text.lexicon import gather_runs
from wordfield.text.options import TextOptions
from wordfield.text.phrases import join_phrases
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.embeddings import Embeddings

_SMOOTHING = 1e-3  # A word of this frequency gets half the weight of a rare one (Arora et al. 2017).
_JUDGED_WORDS = 5000
_BATCH_DOCUMENTS = 1 << 13


def embed(vectors: Embeddings, documents: Source, weighted: bool, options: TextOptions, progress: Progress) -> Floats:
    """Return a row for each document: zeros where it has no known word."""
    tokenizer = vectors.tokenizer or Tokenizer("whitespace")
    corpus = Corpus.read(documents, replace(options, tokenizer=tokenizer, punctuation=False), progress)
    if vectors.phrases:
        corpus = join_phrases(corpus, vectors.phrases)
    pieces = _pieces(vectors, corpus.words())
    numbers = {word: i for i, word in enumerate(dict.fromkeys(chain.from_iterable(pieces)))}
    words = [word if (row := vectors.lookup.find_in_any_case(word)) is None else vectors.words[row] for word in numbers]
    table, known = vectors.look_up(words)
    runs = np.array([numbers[word] for word in chain.from_iterable(pieces)], np.int32)
    starts = np.cumsum([0, *map(len, pieces)])
    weights = known.astype(np.float32)
    if weighted:
        weights *= _SMOOTHING / (_SMOOTHING + _frequencies(vectors, words))

    means, empty = np.zeros((len(corpus), vectors.dim), np.float32), 0
    for first in range(0, len(corpus), _BATCH_DOCUMENTS):
        bounds = corpus.offsets[first : first + _BATCH_DOCUMENTS + 1]
        columns, ends = gather_runs(runs, starts, corpus.ids[bounds[0] : bounds[-1]].copy(), bounds - bounds[0])
        shares = csr_array((weights[columns], columns, ends), shape=(len(ends) - 1, len(table)))
        totals = shares.sum(axis=1)[:, None]
        np.divide(shares @ table, totals, out=means[first : first + len(totals)], where=totals > 0)
        empty += int((totals == 0).sum())
    if empty:
        warn(f"{empty:,} of {counted(len(corpus), 'row')} had no known word, and got zeros.")
    return means


def _pieces(vectors: Embeddings, tokens: list[str]) -> list[list[str]]:
    """Without a tokenizer to go by, take what stands between spaces if it is known, and else the words in it."""
    if vectors.tokenizer:
        return [[token] for token in tokens]
    find = vectors.lookup.find_in_any_case
    cut = Tokenizer(keep_case=True)
    return [
        [token] if (token.isascii() and token.isalpha()) or find(token) is not None else cut(token) for token in tokens
    ]


def _frequencies(vectors: Embeddings, words: list[str]) -> NDArray[np.float64]:
    """Where a file has no counts, Zipf's law gives them from the order of its rows, if that is by frequency."""
    lengths = np.fromiter(map(len, vectors.words[:_JUDGED_WORDS]), np.intp)
    # The commonest words of any language are short.
    if vectors.counts is None and len(lengths) == _JUDGED_WORDS and lengths[:100].mean() > 0.8 * lengths.mean():
        warn("These vectors have no counts and are not in order of frequency, so all words count alike.")
        return np.zeros(len(words))
    counts = 1 / np.arange(1, len(vectors) + 1) if vectors.counts is None else vectors.counts
    own = np.array([0 if row is None else counts[row] for row in map(vectors.lookup.find, words)])
    return np.asarray(own / max(counts.sum(), 1))
