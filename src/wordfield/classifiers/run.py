"""A training run: labelled sentences in, `Classifier` out."""

from dataclasses import replace

import numpy as np

from wordfield.base.errors import InputError, counted, require
from wordfield.base.progress import Note, Progress
from wordfield.classifiers.dataset import Examples, split_cells
from wordfield.classifiers.labels import Names, find_classes, mark_classes, name_classes
from wordfield.classifiers.linear import means
from wordfield.classifiers.metrics import HeldOut
from wordfield.classifiers.model import Classifier
from wordfield.classifiers.packing import Labels
from wordfield.classifiers.scorer import Task, TrainedScorer
from wordfield.classifiers.sentences import Tokens
from wordfield.classifiers.settings import Settings
from wordfield.classifiers.stacking import HeldOutData, choose_folds, first_copies, fit_head, held_out_metrics
from wordfield.classifiers.vocabulary import Vocabulary
from wordfield.text.corpus import Corpus
from wordfield.text.options import TextOptions
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.matching import match_words
from wordfield.vectors.vectors import Vectors

_HELD_OUT_ROWS = {"linear": 4_000, "mean": 10_000, "lstm": 500}  # Folds are run until this many rows are scored.


def train(
    examples: Examples,
    settings: Settings,
    vectors: Vectors | None,
    names: Names,
    label_separator: str | None,
    device: str | None,
    options: TextOptions,
    progress: Progress,
) -> Classifier:
    """Train the scorers with rows held out and then on all, and fit the head on the held-out scores."""
    examples, separator = split_cells(examples, label_separator, progress)
    classes = find_classes(examples.labels, progress)
    names = name_classes(classes, names)
    truth, _ = mark_classes(examples.labels, classes, classes)
    tokens, vocabulary = _read(examples.texts, settings, vectors, options, progress)
    folds = choose_folds(tokens, truth, _HELD_OUT_ROWS[settings.model], settings.seed)
    task = Task(vocabulary.describe(tokens), truth, folds)
    labels = Labels(classes, names, task.is_multi_label, separator, list(examples.columns))
    several = ", any number to a row" if task.is_multi_label else ""
    progress(Note(f"Training {settings.model} on {counted(len(truth), 'row')} with {len(classes):,} labels{several}."))

    settings, trained = _fit(task, settings, device, progress)
    held = np.concatenate([*folds, np.zeros(0, np.intp)])
    distinct = first_copies(tokens, truth, held)
    scores = np.stack([one.held_out_scores[distinct] for one in trained])
    priors, min_weights = truth.mean(axis=0, dtype=np.float32), [one.min_weight for one in trained]
    data = HeldOutData(scores, truth[held[distinct]], task.is_multi_label, priors, min_weights)
    head, head_losses = fit_head(data)
    held_out = held_out_metrics(data) if len(held) else None
    progress(Note(_describe(held_out, len(truth))))
    scorers = [one.scorer for one in trained]
    return Classifier(labels, vocabulary, scorers, head, settings, trained[0].losses or head_losses, held_out)


def _read(
    texts: list[str], settings: Settings, vectors: Vectors | None, options: TextOptions, progress: Progress
) -> tuple[Tokens, Vocabulary]:
    """Tokenize the texts as asked, or else as the vectors' own text was."""
    theirs = None if vectors is None else vectors.tokenizer
    chosen = options.tokenizer or (theirs if theirs and theirs.name != "whitespace" else "words")
    # Anything in a text may predict its label, even a stray combining mark.
    chosen = replace(chosen if isinstance(chosen, Tokenizer) else Tokenizer(chosen), stray_marks=True)
    tokenizer = replace(options, tokenizer=chosen, punctuation=True).make_tokenizer(progress)
    corpus = Corpus.read(texts, options.with_tokenizer(tokenizer))
    if not len(corpus.ids):
        raise InputError("The texts hold no tokens. Check the column, the tokenizer and the stop words.")
    corpus.explain_chinese(progress)
    tokens = Tokens.of(corpus)
    if vectors is not None:
        progress(Note(match_words(vectors, tokens.words, corpus.tokenizer)[1]))
        vectors.storage.inverse_norms()  # Refuses NaN.
        vectors = Vectors(
            vectors.words, vectors.storage, subwords=vectors.subwords, tokenizer=theirs, phrases=vectors.phrases
        )
    learns_words = settings.model == "linear" or settings.unfreeze or vectors is None
    return tokens, Vocabulary.select(tokens, corpus.tokenizer, vectors, learns_words)


def _fit(
    task: Task, settings: Settings, device: str | None, progress: Progress
) -> tuple[Settings, list[TrainedScorer]]:
    """Return the settings with every choice made, and the scorers."""
    trained = []
    if settings.model == "linear":
        from wordfield.classifiers.linear import svm

        epochs = settings.epochs or svm.EPOCHS
        settings = replace(settings, epochs=epochs)
        trained.append(svm.train(task, epochs, settings.seed, progress))
    elif settings.model == "lstm":
        require("torch", "An LSTM classifier")
        from wordfield.classifiers.lstm import training

        settings = training.adapt(settings, len(task.truth))
        trained.append(training.train(task, settings, device, progress))
    if task.sentences.vectors.shape[1]:
        trained += [means.train(task, power) for power in means.IDF_POWERS]
    return settings, trained


def _describe(held_out: HeldOut | None, rows: int) -> str:
    if held_out is None:
        return "No label has two different sentences, so none could be held out for a score."
    return (
        f"Held-out accuracy {held_out['accuracy']:.1%} and macro-F1 {held_out['macro_f1']:.1%}, "
        f"on {counted(held_out['rows'], 'row')}. The model itself has learnt from all {rows:,}."
    )
