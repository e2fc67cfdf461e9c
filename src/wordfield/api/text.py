"""The functions that read text and train nothing."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Unpack

from wordfield.base.checks import check_integer, check_number, pick
from wordfield.base.progress import Progress, silent
from wordfield.base.signatures import public
from wordfield.sources.reader import Source
from wordfield.text.corpus import Corpus, as_corpus, check_no_options, encode_source
from wordfield.text.options import CorpusKeywords, TextOptions
from wordfield.text.phrases import Phrase, find_phrases, list_new_words
from wordfield.text.settings import PHRASE_COUNT, PHRASE_THRESHOLD
from wordfield.training.settings import Settings, Window

if TYPE_CHECKING:
    from wordfield.training.glove.cooccurrence import Cooccurrence


@public
def tokenize(
    source: Source | Corpus, *, progress: Progress = silent, **keywords: Unpack[CorpusKeywords]
) -> Iterator[list[str]]:
    """Yield the tokens that a trainer would see: a list for each line or row, empty ones too, while reading."""
    options = pick(TextOptions, keywords)
    if isinstance(source, Corpus):
        check_no_options(options)
        return source.lines()
    encoding = encode_source(source, options, progress)
    return encoding.encoder.decode_lines(encoding.batches)


@public
def phrases(
    corpus: Source | Corpus,
    *,
    threshold: float = PHRASE_THRESHOLD,
    min_count: int = PHRASE_COUNT,
    progress: Progress = silent,
    **keywords: Unpack[CorpusKeywords],
) -> list[Phrase]:
    """List the pairs of words seen `min_count` times whose NPMI is above `threshold`, best first.

    A Chinese text's new words come before them, commonest first. Each has one entry in `words`.
    """
    check_number("threshold", threshold, -1, 1)
    check_integer("min_count", min_count, 1)
    corpus = as_corpus(corpus, pick(TextOptions, keywords), progress)
    return list_new_words(corpus, min_count) + find_phrases(corpus, threshold, min_count)


@public
def cooccur(
    corpus: Source | Corpus,
    *,
    window: Window = 5,
    weighted: bool = False,
    min_count: int | None = None,
    max_words: int | None = None,
    progress: Progress = silent,
    **keywords: Unpack[CorpusKeywords],
) -> "Cooccurrence":
    """Count the words within `window` of each word, on its line and after rare words are removed.

    With `weighted`, a pair at distance d counts 1 / d, as in GloVe.
    """
    from wordfield.training.glove.cooccurrence import count_pairs

    settings = Settings(window=window, min_count=min_count, max_words=max_words)
    return count_pairs(as_corpus(corpus, pick(TextOptions, keywords), progress), settings, weighted)
