"""The trainers as Python calls them. Each may have a file to load before its own layer can start."""

import os
from typing import Any

from wordfield.base.checks import from_keywords
from wordfield.base.progress import Progress, silent
from wordfield.base.reading import Decoding
from wordfield.language_model.model import LanguageModel
from wordfield.loading import open_vectors
from wordfield.text.corpus import Corpus
from wordfield.text.sources import Source
from wordfield.training.run import prepare
from wordfield.training.settings import Settings
from wordfield.vectors.vectors import Vectors

Init = Vectors | LanguageModel | str | os.PathLike[str] | None

_READING_KEYWORDS = ("tokenizer", "keep_case", "column", "encoding", "encoding_errors")
_LOADING_KEYWORDS = ("limit", "member", "vectors_encoding", "vectors_encoding_errors")


def train(
    corpus: Source | Corpus,
    *,
    init: Init = None,
    progress: Progress = silent,
    **keywords: Any,
) -> Vectors:
    """Learn word vectors. Settings left out are chosen to suit the corpus, and kept in `vectors.settings`.

    Args:
        corpus: A path (file or folder), a list of `Path`s, a `Corpus`, a data frame, or any iterable of
            strings or of token lists.
        init: Vectors to start from and adapt to the corpus, or what `load` takes.
        progress: Called with notes and progress events. `print` will do.
        **keywords: For training: method, loss, subwords, min_n, max_n, phrases, phrase_threshold, dim, window,
            negative, sample, noise_power, x_max, min_count, max_words, epochs, learning_rate, threads, seed.
            For reading: tokenizer, keep_case, column, encoding, encoding_errors.
            For loading `init`: limit, member, vectors_encoding, vectors_encoding_errors.
    """
    reading, loading = _take(keywords, _READING_KEYWORDS), _take(keywords, _LOADING_KEYWORDS)
    settings = from_keywords(Settings, keywords)
    return prepare(corpus, settings, _vectors(init, **loading), reading, progress).run(progress)


def train_language_model(
    corpus: Source | Corpus,
    *,
    valid: Source | Corpus | None = None,
    init: Init = None,
    device: str | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> LanguageModel:
    """Learn to predict the next token. Settings left out are chosen to suit the corpus. Needs PyTorch.

    Args:
        corpus: As for `train`. Each line or string is one text.
        valid: Text for choosing the best epoch. By default a little of the corpus is held out.
        init: Vectors to start the embedding table from, or what `load` takes.
        device: PyTorch's name for one. By default, the GPU where there is one.
        progress: Called with notes and progress events. `print` will do.
        **keywords: For training: context, dim, hidden, activation, min_count, epochs, batch_size, learning_rate,
            dropout, seed. For reading, and for loading `init`: as for `train`.
    """
    from wordfield.language_model import run, settings

    reading, loading = _take(keywords, _READING_KEYWORDS), _take(keywords, _LOADING_KEYWORDS)
    chosen = from_keywords(settings.Settings, keywords)
    return run.train(corpus, chosen, valid, _vectors(init, **loading), device, reading, progress)


def _take(keywords: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: keywords.pop(name) for name in names if name in keywords}


def _vectors(
    init: Init,
    limit: int | None = None,
    member: str | None = None,
    vectors_encoding: str = Decoding.encoding,
    vectors_encoding_errors: str = Decoding.errors,
) -> Vectors | None:
    if init is None or isinstance(init, Vectors):
        return init
    if isinstance(init, LanguageModel):
        return init.vectors
    decoding = Decoding(vectors_encoding, vectors_encoding_errors, "vectors_encoding")
    return open_vectors(os.fspath(init), limit, member, decoding)
