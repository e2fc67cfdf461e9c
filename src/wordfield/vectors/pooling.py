"""A text's vector: the mean of the vectors of its word pieces, if the model has them, or else of its words."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from wordfield.base.arrays import Doubles, Floats, slices
from wordfield.base.errors import counted, listing, warn
from wordfield.base.han import count_han
from wordfield.base.progress import Progress, silent
from wordfield.sources.reader import Reader, Source, Texts
from wordfield.text.options import TextOptions
from wordfield.text.spacing import without_stop_words
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.embeddings import Embeddings

_SMOOTHING = 1e-3  # A word of this frequency gets half the weight of a rare one (Arora et al. 2017).
_MIN_CHINESE_SENTENCE = 4  # Characters.
_JUDGED_WORDS = 5000
_BATCH_DOCUMENTS = 1 << 13


def embed(vectors: Embeddings, documents: Source, weighted: bool, options: TextOptions, progress: Progress) -> Floats:
    """Return a row for each document: zeros where it has no known word."""
    if not (pieces := vectors.pieces) or options.group_by is not None:
        return _word_means(vectors, documents, weighted, options, progress)[0]
    batches = Reader(options, progress).texts(documents)
    return _stacked((pieces.embed(without_stop_words(texts, vectors.tokenizer)) for texts in batches), vectors.dim)


def is_sentence(vectors: Embeddings, text: str) -> bool:
    """Whether a query is several words, and no phrase of the model's. Short Chinese is taken for one word."""
    if not isinstance(text, str) or vectors.lookup.find_in_any_case(text) is not None:
        return False
    return len(text.split()) > 1 or (count_han(text) >= _MIN_CHINESE_SENTENCE and len(Tokenizer()(text)) > 1)


def sentence_vectors(vectors: Embeddings, texts: list[str], weighted: bool = False) -> tuple[Floats, list[str]]:
    """Return a row for each text as `embed` does, and the unknown words that were left out."""
    if vectors.pieces:
        return vectors.pieces.embed(without_stop_words(texts, vectors.tokenizer)), []
    return _word_means(vectors, Texts(texts), weighted, TextOptions(), silent)


def query_vectors(vectors: Embeddings, queries: list[str]) -> Floats:
    """Return the vectors of words; or if any query is a sentence, of all as texts. Each must have one."""
    if not any(is_sentence(vectors, query) for query in queries):
        return vectors[queries]
    if not vectors.pieces:  # A lone word is looked up as one, so that `C++` never stands for `c`.
        vectors[[query for query in queries if len(query.split()) == 1 and not count_han(query)]]
    rows, unknown = sentence_vectors(vectors, queries)
    if not (has_vector := rows.any(axis=1)).all():
        raise vectors.lookup.unknown(queries[np.argmin(has_vector)])
    if unknown:
        warn(f"Left out {counted(len(unknown), 'unknown word')}: {listing(unknown, 5)}.")
    return rows


def _stacked(blocks: Iterable[Floats], dim: int) -> Floats:
    """Join blocks of rows, in place: a list of them would need the memory twice."""
    pending = iter(blocks)
    rows = next(pending, np.zeros((0, dim), np.float32))
    for block in pending:
        rows.resize((len(rows) + len(block), dim), refcheck=False)
        rows[len(rows) - len(block) :] = block
    return rows


def _word_means(
    vectors: Embeddings, documents: Source, weighted: bool, options: TextOptions, progress: Progress
) -> tuple[Floats, list[str]]:
    """Return the means, and the unknown words."""
    from wordfield.compute.row_sums import RowSums
    from wordfield.text.corpus import Corpus
    from wordfield.text.lexicon import gather_runs
    from wordfield.text.phrases import join_phrases

    tokenizer = vectors.tokenizer or Tokenizer("whitespace")
    corpus = Corpus.read(documents, replace(options, tokenizer=tokenizer, punctuation=False), progress)
    if vectors.phrases:
        corpus = join_phrases(corpus, vectors.phrases)
    inside = _words_inside(vectors, corpus.words())
    numbers = {word: i for i, word in enumerate(dict.fromkeys(chain.from_iterable(inside)))}
    words = [word if (row := vectors.lookup.find_in_any_case(word)) is None else vectors.words[row] for word in numbers]
    table, known = vectors.look_up(words)
    runs = np.array([numbers[word] for word in chain.from_iterable(inside)], np.int32)
    starts = np.cumsum([0, *map(len, inside)])
    weights = known.astype(np.float32)
    if weighted:
        weights *= _SMOOTHING / (_SMOOTHING + _frequencies(vectors, words))
    sums, means = RowSums(table * weights[:, None]), np.empty((len(corpus), vectors.dim), np.float32)
    for batch in slices(len(corpus), _BATCH_DOCUMENTS):
        bounds = corpus.offsets[batch.start : batch.stop + 1]
        ids, offsets = gather_runs(runs, starts, corpus.ids[bounds[0] : bounds[-1]].copy(), bounds - bounds[0])
        totals = np.bincount(np.repeat(np.arange(len(offsets) - 1), np.diff(offsets)), weights[ids], len(offsets) - 1)
        sums.fill(means[batch], (ids, offsets), totals)
    return means, [words[row] for row in np.flatnonzero(~known)]


def _words_inside(vectors: Embeddings, tokens: Sequence[str]) -> list[list[str]]:
    """Where there is no tokenizer, take what stands between spaces if it is known, and else the words in it."""
    if vectors.tokenizer:
        return [[token] for token in tokens]
    find, tokenize = vectors.lookup.find_in_any_case, Tokenizer(keep_case=True)
    return [[one] if (one.isascii() and one.isalpha()) or find(one) is not None else tokenize(one) for one in tokens]


def _frequencies(vectors: Embeddings, words: list[str]) -> Doubles:
    """Where a file has no counts, Zipf's law gives them from the order of its rows, if that is by frequency."""
    lengths = np.fromiter(map(len, vectors.words[:_JUDGED_WORDS]), np.intp)
    # The commonest words of any language are short.
    if vectors.counts is None and len(lengths) == _JUDGED_WORDS and lengths[:100].mean() > 0.8 * lengths.mean():
        warn("These vectors have no counts and are not in order of frequency, so all words count alike.")
        return np.zeros(len(words))
    counts = 1 / np.arange(1, len(vectors) + 1) if vectors.counts is None else vectors.counts
    own = np.array([0 if row is None else counts[row] for row in map(vectors.lookup.find, words)])
    return np.asarray(own / max(counts.sum(), 1))
