"""The trainers as Python calls them. Each may have a file to load before its own layer can start."""

import os
from collections.abc import Iterable
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeAlias

from wordfield.base.checks import from_keywords
from wordfield.base.peers import explains_keywords
from wordfield.base.progress import Progress, silent
from wordfield.loading import Model, as_model, vectors_of
from wordfield.text.corpus import CUTTING_KEYWORDS, READING_KEYWORDS, Corpus
from wordfield.text.sources import Reader, Source
from wordfield.training.settings import Means, Settings
from wordfield.vectors.epoch import Callback
from wordfield.vectors.vectors import Vectors

if TYPE_CHECKING:  # Each trainer is imported by its own call: none needs another's libraries.
    from wordfield.classifiers.examples import LabelColumns
    from wordfield.classifiers.labels import Names
    from wordfield.classifiers.model import Classifier
    from wordfield.language_model.model import LanguageModel

Init: TypeAlias = "Model | str | os.PathLike[str] | None"

_LOADING_KEYWORDS = ("limit", "member", "vectors_encoding", "vectors_encoding_errors")


@explains_keywords(Settings, Means)
def train(
    corpus: Source | Corpus,
    *,
    init: Init = None,
    callback: Callback | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> Vectors:
    """Learn word vectors. Settings left out are chosen to suit the corpus, and kept in `vectors.settings`.

    Args:
        corpus: A path (file or folder), a list of `Path`s, a `Corpus`, a data frame, or any iterable of
            strings or of token lists.
        init: Vectors to start from and adapt to the corpus, or what `load` takes.
        callback: Called after each epoch with its `number`, `loss` and `vectors`. It returns True to stop the run.
        progress: Called with notes and progress events. `print` will do.
        **keywords: For training: method, loss, subwords, min_n, max_n, phrases, phrase_threshold, dim, window,
            negative, sample, noise_power, x_max, min_count, max_words, epochs, learning_rate, threads, seed,
            reproducible. For long runs: checkpoint (a file to keep the state in), resume, memory,
            cluster, workers.
            For reading: those of `Corpus`, except punctuation.
            For loading `init`: limit, member, vectors_encoding, vectors_encoding_errors.
    """
    from wordfield.training.run import preparing

    reading, loading = _take(keywords, READING_KEYWORDS), _take(keywords, _LOADING_KEYWORDS)
    means = Means(**_take(keywords, tuple(field.name for field in fields(Means))))
    settings = from_keywords(Settings, keywords)
    with preparing(corpus, settings, means, _vectors(init, loading), reading, progress) as prepared:
        return prepared.run(progress, callback)


@explains_keywords()
def train_language_model(
    corpus: Source | Corpus,
    *,
    valid: Source | Corpus | None = None,
    init: Init = None,
    device: str | None = None,
    callback: Callback | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> "LanguageModel":
    """Learn to predict the next token. Settings left out are chosen to suit the corpus. Needs PyTorch.

    Args:
        corpus: As for `train`. Each line or string is one text.
        valid: Text for choosing the best epoch. By default a little of the corpus is held out.
        init: Vectors to start the embedding table from, or what `load` takes.
        device: PyTorch's name for one. By default, the GPU where there is one.
        callback: As for `train`. A run that it stops still keeps its best epoch.
        progress: Called with notes and progress events. `print` will do.
        **keywords: For training: context, dim, hidden, activation, min_count, epochs, batch_size, learning_rate,
            dropout, seed. For reading, and for loading `init`: as for `train`.
    """
    from wordfield.language_model import run, settings

    reading, loading = _take(keywords, READING_KEYWORDS), _take(keywords, _LOADING_KEYWORDS)
    chosen = from_keywords(settings.Settings, keywords)
    return run.train(corpus, chosen, valid, _vectors(init, loading), device, reading, progress, callback)


@explains_keywords()
def train_classifier(
    table: Source,
    labels: Iterable[Any] | None = None,
    *,
    vectors: Init = None,
    label_column: "LabelColumns" = None,
    label_separator: str | None = None,
    names: "Names" = None,
    device: str | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> "Classifier":
    """Learn to label sentences. The score on held-out rows is kept in `classifier.held_out`.

    Args:
        table: A path, a data frame, an iterable of dicts or of (text, label) pairs; or texts, with `labels`.
        labels: For each text, a label or a list of them; or a matrix or data frame of 0 and 1.
        vectors: Word vectors, or what `load` takes.
        label_column: The labels' column, by name or number from 1; or a list of columns.
        label_separator: What parts several labels in a cell. By default it is found, and "" keeps cells whole.
        names: What to call the labels, in their sorted order; or a dict from each label to its name.
        device: For the LSTM, PyTorch's name for one. By default, the GPU where there is one.
        progress: Called with notes and progress events. `print` will do.
        **keywords: For training: model (linear, mean or lstm), unfreeze, epochs, batch_size, learning_rate, seed.
            For reading, and for loading `vectors`: as for `train`.
    """
    from wordfield.classifiers import examples, run, settings

    reading, loading = _take(keywords, READING_KEYWORDS), _take(keywords, _LOADING_KEYWORDS)
    keywords |= _take(reading, ("group_by", "order_by"))  # To be refused.
    chosen, cutting = from_keywords(settings.Settings, keywords), _take(reading, CUTTING_KEYWORDS)
    chosen.check_use(vectors is not None)
    rows = examples.read_examples(table, labels, label_column, Reader.from_keywords(progress, **reading))
    return run.train(rows, chosen, _vectors(vectors, loading), names, label_separator, device, cutting, progress)


def _take(keywords: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: keywords.pop(name) for name in names if name in keywords}


def _vectors(init: Init, loading: dict[str, Any]) -> Vectors | None:
    return None if init is None else vectors_of(as_model(init, loading, "vectors_encoding"))
