"""`wf.train`, which may have a file to load before the training layer can start."""

import os
from typing import Any

from wordfield.base.progress import Progress, silent
from wordfield.loading import load
from wordfield.text.corpus import Corpus
from wordfield.text.sources import Source
from wordfield.training.run import prepare
from wordfield.training.settings import Settings
from wordfield.vectors.vectors import Vectors

_READING_KEYWORDS = ("tokenizer", "keep_case", "column", "encoding", "encoding_errors")
_LOADING_KEYWORDS = ("limit", "member", "vectors_encoding", "vectors_encoding_errors")


def train(
    corpus: Source | Corpus,
    *,
    init: Vectors | str | os.PathLike[str] | None = None,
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
    reading = {name: keywords.pop(name) for name in _READING_KEYWORDS if name in keywords}
    loading = {name.removeprefix("vectors_"): keywords.pop(name) for name in _LOADING_KEYWORDS if name in keywords}
    settings = Settings.from_keywords(keywords)
    start = init if init is None or isinstance(init, Vectors) else load(init, **loading)
    return prepare(corpus, settings, start, reading, progress).run(progress)
