"""`train`: text in, `Vectors` out."""

from dataclasses import asdict
from typing import Any

from wordfield.base.errors import SettingError, counted, listing
from wordfield.base.progress import Note, Progress, silent
from wordfield.text.corpus import Corpus
from wordfield.text.sources import Source
from wordfield.training import defaults
from wordfield.training.settings import Plan, Settings
from wordfield.training.vocabulary import Vocabulary
from wordfield.training.word2vec import train_word2vec
from wordfield.vectors.vectors import Vectors

_READING_KEYWORDS = ("tokenizer", "keep_case", "column", "encoding", "encoding_errors")


def train(corpus: Source | Corpus, *, progress: Progress = silent, **keywords: Any) -> Vectors:
    """Learn word vectors. Settings left out are chosen to suit the corpus, and kept in `vectors.settings`.

    Args:
        corpus: A path (file or folder), a list of `Path`s, a `Corpus`, a data frame, or any iterable of
            strings or of token lists.
        progress: Called with notes and progress events. `print` will do.
        **keywords: For training: method, dim, window, negative, sample, noise_power, min_count, epochs,
            learning_rate, threads, seed. For reading: tokenizer, keep_case, column, encoding, encoding_errors.
    """
    reading = {name: keywords.pop(name) for name in _READING_KEYWORDS if name in keywords}
    settings = Settings.from_keywords(keywords)
    if not isinstance(corpus, Corpus):
        corpus = Corpus(corpus, progress=progress, **reading)
    elif reading:
        raise SettingError(f"This Corpus is already encoded. Pass {listing(list(reading))} to wf.Corpus instead.")
    return fit(corpus, *prepare(corpus, settings, progress), progress)


def prepare(corpus: Corpus, settings: Settings, progress: Progress) -> tuple[Vocabulary, Plan]:
    """Choose the words and the settings: all that is known before training starts."""
    corpus.explain_chinese(progress)
    min_count = defaults.min_count(corpus.counts) if settings.min_count is None else settings.min_count
    vocabulary = Vocabulary.select(corpus, min_count)
    return vocabulary, defaults.adapt(settings, min_count, vocabulary.counts)


def fit(corpus: Corpus, vocabulary: Vocabulary, plan: Plan, progress: Progress = silent) -> Vectors:
    """Train as planned."""
    progress(Note(f"Training {counted(len(vocabulary.words), 'word')} with {plan}"))
    matrix, losses = train_word2vec(corpus, vocabulary, plan, progress)
    return Vectors(
        vocabulary.words, matrix, vocabulary.counts, tokenizer=corpus.tokenizer, settings=asdict(plan), losses=losses
    )
