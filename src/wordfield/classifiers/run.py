"""A training run: labelled sentences in, `Classifier` out."""

import re
import warnings
from dataclasses import replace
from typing import NamedTuple, TypedDict

import numpy as np

from wordfield.base.arrays import Floats, Indices, Mask
from wordfield.base.errors import InputError, SettingError, counted, listing, option_name, require
from wordfield.base.progress import Note, Progress, silent
from wordfield.classifiers.dataset import Examples, split_cells
from wordfield.classifiers.head import choose
from wordfield.classifiers.labels import Names, find_classes, mark_classes, name_classes
from wordfield.classifiers.linear import centres, means
from wordfield.classifiers.metrics import HeldOut, label_texts
from wordfield.classifiers.model import Classifier
from wordfield.classifiers.negation import with_negation
from wordfield.classifiers.packing import Labels
from wordfield.classifiers.scorer import Task, TrainedScorer
from wordfield.classifiers.sentences import Tokens
from wordfield.classifiers.settings import THRESHOLD, ClassWeight, Settings
from wordfield.classifiers.stacking import HeldOutData, choose_folds, first_copies, fit_head, held_out_metrics
from wordfield.classifiers.vocabulary import Vocabulary
from wordfield.text.corpus import Corpus
from wordfield.text.fitting import tokenizer_for
from wordfield.text.options import TextOptions
from wordfield.vectors.matching import match_words
from wordfield.vectors.vectors import Vectors

_HELD_OUT_ROWS = {"linear": 4_000, "mean": 10_000, "lstm": 500}  # Folds are run until this many rows are scored.
_HELD_OUT_SCORES = 1_500_000  # Or this many rows times labels.
_MANY_ROWS = 300
_NGRAM_ROWS = 1_000  # With more, n-grams catch what an LSTM misses.
_LETTERS = re.compile(r"[^\W\d_]{2,}")


class Suspect(TypedDict):
    """A `row`, from 1, whose label a model of the other rows disagrees with: by a `score` of up to 1."""

    row: int
    text: str
    label: str
    predicted: str
    score: float


class Run(NamedTuple):
    """A classifier, and its probabilities for the rows that were `held` out in turn."""

    classifier: Classifier
    truth: Mask
    held: Indices
    probabilities: Floats

    def suspects(self, examples: Examples) -> list[Suspect]:
        """List the rows whose label is not the one predicted, the surest mistakes first."""
        model, truth, probabilities = self.classifier, self.truth[self.held], self.probabilities
        chosen = choose(probabilities, model.is_multi_label, THRESHOLD)
        if model.is_multi_label:
            scores = 2 * np.abs(probabilities - truth).max(axis=1) - 1
        else:
            scores = 1 - probabilities[truth] / probabilities.max(axis=1)
        wrong = np.flatnonzero((chosen != truth).any(axis=1))
        wrong = wrong[np.argsort(-scores[wrong], kind="stable")]
        labels = (label_texts(marks[wrong], model.labels) for marks in (truth, chosen))
        return [
            Suspect(row=examples.rows[i], text=examples.texts[i], label=label, predicted=predicted, score=score)
            for i, label, predicted, score in zip(
                self.held[wrong].tolist(), *labels, scores[wrong].tolist(), strict=True
            )
        ]


def train(
    examples: Examples,
    settings: Settings,
    vectors: Vectors | None,
    names: Names,
    label_separator: str | None,
    device: str | None,
    options: TextOptions,
    progress: Progress,
    holds_out_all: bool = False,
    lessons: tuple[Floats, Floats, Floats] | None = None,
) -> Run:
    """Train the scorers with rows held out and then on all, and fit the head on the held-out scores."""
    examples, separator = split_cells(examples, label_separator, progress)
    classes = find_classes(examples.labels, progress)
    names = name_classes(classes, names)
    truth, _ = mark_classes(examples.labels, classes, classes)
    tokens, vocabulary = _read(examples.texts, settings, vectors, options, progress)
    wanted = min(_HELD_OUT_ROWS[settings.model], _HELD_OUT_SCORES // len(classes))
    folds = choose_folds(tokens, truth, None if holds_out_all else wanted, settings.seed)
    task = Task(vocabulary.describe(tokens), truth, folds)
    if vectors is not None:
        vocabulary = replace(vocabulary, negation=means.choose_negation(task))
        task = replace(task, sentences=with_negation(task.sentences, vocabulary.negation))
    labels = Labels(classes, names, task.is_multi_label, separator, list(examples.columns))
    class_weights = _class_weights(settings.class_weight, labels, truth)
    several = ", any number to a row" if task.is_multi_label else ""
    progress(Note(f"Training {settings.model} on {counted(len(truth), 'row')} with {len(classes):,} labels{several}."))

    settings, trained = _fit(task, settings, device, progress)
    if vectors is not None:
        trained += _fit_on_vectors(task, settings, vectors, names, centres.Lessons(*lessons) if lessons else None)
    held = np.concatenate([*folds, np.zeros(0, np.intp)])
    distinct = first_copies(tokens, truth, held)
    scores = np.stack([one.held_out_scores for one in trained])
    priors, min_weights = truth.mean(axis=0, dtype=np.float32), [one.min_weight for one in trained]
    data = HeldOutData(
        scores[:, distinct], truth[held[distinct]], task.is_multi_label, priors, min_weights, class_weights
    )
    head, head_losses = fit_head(data)
    held_out = held_out_metrics(data) if len(held) else None
    progress(Note(_describe(held_out, len(truth))))
    scorers = [one.scorer for one in trained]
    model = Classifier(labels, vocabulary, scorers, head, settings, trained[0].losses or head_losses, held_out)
    return Run(model, truth, held, head.probabilities(scores, task.is_multi_label))


def check_validation(valid: Examples, examples: Examples, names: Names, separator: str | None) -> None:
    """Refuse rows that have none of the training rows' labels."""
    with warnings.catch_warnings(action="ignore"):  # Training and scoring give them.
        examples, separator = split_cells(examples, separator, silent)
        classes = find_classes(examples.labels, silent)
        mark_classes(split_cells(valid, separator or None, silent)[0].labels, classes, name_classes(classes, names))


def _class_weights(given: ClassWeight, labels: Labels, truth: Mask) -> Floats | None:
    if given is None:
        return None
    if isinstance(given, str):
        shares = truth.mean(axis=0, dtype=np.float32)
        odds = np.where(shares < 1, (1 - shares) / shares, np.float32(1))
        return np.asarray(odds if labels.is_multi_label else shares.mean() / shares)
    if unknown := [name for name in given if name not in labels.classes + labels.names]:
        raise SettingError(
            f"{option_name('class_weight')} names {listing(unknown)}. The labels are {listing(labels.names)}."
        )
    pairs = zip(labels.classes, labels.names, strict=True)
    return np.array([given.get(name, given.get(written, 1)) for written, name in pairs], np.float32)


def _read(
    texts: list[str], settings: Settings, vectors: Vectors | None, options: TextOptions, progress: Progress
) -> tuple[Tokens, Vocabulary]:
    """Tokenize the texts as asked, or else as the vectors' own text was."""
    theirs = None if vectors is None else vectors.tokenizer
    chosen = options.tokenizer or (theirs if theirs and theirs.name != "whitespace" else "words")
    tokenizer = tokenizer_for(texts, replace(options, tokenizer=chosen, punctuation=True), progress)
    corpus = Corpus.read(texts, options.with_tokenizer(tokenizer))
    if not len(corpus.ids):
        raise InputError("The texts hold no tokens. Check the column, the tokenizer and the stop words.")
    corpus.explain_chinese(progress)
    tokens = Tokens.of(corpus)
    if vectors is not None:
        if not vectors.pieces:
            progress(Note(match_words(vectors, tokens.words, corpus.tokenizer)[1]))
        vectors.storage.inverse_norms()  # Refuses NaN.
        vectors = vectors.for_texts()
        vectors.counts = None  # The training rows give the weights.
    learns_words = settings.model == "linear" or settings.unfreeze or vectors is None
    return tokens, Vocabulary.select(tokens, corpus.tokenizer, vectors, learns_words)


def _fit(
    task: Task, settings: Settings, device: str | None, progress: Progress
) -> tuple[Settings, list[TrainedScorer]]:
    """Return the settings with every choice made, and the scorers that learn words."""
    trained = []
    if settings.model == "lstm":
        require("torch", "An LSTM classifier")
        from wordfield.classifiers.lstm import training

        settings = training.adapt(settings, len(task.truth))
        trained.append(training.train(task, settings, device, progress))
    if settings.model == "linear" or (settings.model == "lstm" and len(task.truth) > _NGRAM_ROWS):
        from wordfield.classifiers.linear import svm

        epochs, own = (svm.EPOCHS, silent) if trained else (settings.epochs or svm.EPOCHS, progress)
        settings = replace(settings, epochs=settings.epochs or epochs)
        trained.append(svm.train(task, epochs, settings.seed, settings.regularization or 1, own))
    return settings, trained


def _fit_on_vectors(
    task: Task, settings: Settings, vectors: Vectors, names: list[str], lessons: centres.Lessons | None
) -> list[TrainedScorer]:
    strength, seed, views, trained = settings.regularization or 1, settings.seed, [means.PLAIN, means.TOPIC], []
    if vectors.pieces:
        spelt = [" ".join(_LETTERS.findall(name)) for name in names]
        named = None if task.is_multi_label else vectors.pieces.embed(spelt)
        trained.append(centres.train(task, means.TOPIC, strength, seed, named, lessons))
        if len(task.truth) >= _MANY_ROWS:  # Centres are made of the words that rows share; a tiny table has too few.
            trained.append(centres.train(task, means.OPENING, strength, seed, None, None))
            views.pop()
    return trained + [means.train(task, view, strength) for view in views]


def _describe(held_out: HeldOut | None, rows: int) -> str:
    if held_out is None:
        return "No label has two different sentences, so none could be held out for a score."
    return (
        f"Held-out accuracy {held_out['accuracy']:.1%} and macro-F1 {held_out['macro_f1']:.1%}, "
        f"on {counted(held_out['rows'], 'row')}. The model itself has learnt from all {rows:,}."
    )
