"""`Classifier`: trained scorers with their labels, and what can be asked of them."""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, Unpack, overload

import numpy as np

from wordfield.base.arrays import Floats, Mask
from wordfield.base.checks import check_integer, check_number, pick
from wordfield.base.errors import MissingPartError, SettingError, counted, listing, option_name, warn
from wordfield.base.peers import missing_attribute
from wordfield.base.progress import Progress, silent
from wordfield.base.signatures import public
from wordfield.classifiers import metrics
from wordfield.classifiers.explaining import Reason
from wordfield.classifiers.explaining import explain as explain_labels
from wordfield.classifiers.head import choose
from wordfield.classifiers.labels import mark_classes
from wordfield.classifiers.linear.ngrams import NgramScorer
from wordfield.classifiers.lstm.scorer import LstmScorer
from wordfield.classifiers.packing import Parts, pack
from wordfield.classifiers.sentences import Tokens, even_slices
from wordfield.classifiers.settings import THRESHOLD
from wordfield.compute.compact import Compact
from wordfield.formats import native
from wordfield.formats.rows import check_answers
from wordfield.sources.options import ReadOptions, SourceKeywords
from wordfield.sources.tables.labelled import without_labels
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.embeddings import Info
from wordfield.vectors.vectors import Vectors

if TYPE_CHECKING:
    from wordfield.classifiers.dataset import LabelColumns
    from wordfield.classifiers.linear.serving import Server
    from wordfield.sources.reader import Source

KIND = "classifier"


class ClassifierInfo(Info):
    """A description of a classifier, which was trained on so many `rows`."""

    labels: list[str]
    multi_label: bool
    rows: int
    held_out: metrics.HeldOut | None


class Prediction(TypedDict):
    """The likeliest `label` and its `probability`, then all the labels asked for. A `guess` had no known word.

    The label is None only below `min_probability`. With `explain`, `words` has those that speak most for it.
    """

    text: str
    label: str | Any
    probability: float
    guess: bool
    labels: list[str]
    probabilities: list[float]
    words: NotRequired[list[Reason]]


# The memory of a batch, in numbers. Each token and each sentence takes its scores, its vector and a few more.
_BATCH_VALUES, _TOKEN_VALUES = 1 << 27, 16
_PLAIN_CALLS, _PLAIN_CHARACTERS = 20, 1_500_000
_DATA_SUFFIX = re.compile(r"\.(txt|[ct]sv|(nd)?jsonl?|parquet|xlsx?|zip|gz|bz2|xz)$", re.IGNORECASE)
_WARMING = threading.Lock()


class Classifier(Parts):
    """Gives labels to sentences. `held_out` has its metrics on the rows that training held out."""

    if not TYPE_CHECKING:  # As in `Vectors`.
        __getattr__ = missing_attribute

    _calls = 0
    _server: "Server | None" = None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_calls", "_server", "_best")}

    def __repr__(self) -> str:
        return f"<Classifier ({self.settings['model']}) of {len(self.labels):,} labels>"

    @property
    def labels(self) -> list[str]:
        """The labels, in the order of the columns of `probabilities`."""
        return self.labelling.names

    @property
    def is_multi_label(self) -> bool:
        """Whether a sentence may have several labels, or none."""
        return self.labelling.is_multi_label

    @property
    def tokenizer(self) -> Tokenizer:
        """How sentences are tokenized."""
        return self.vocabulary.tokenizer

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords that reproduce the run."""
        return {name: value for name, value in asdict(self.plan).items() if value is not None}

    @cached_property
    def vectors(self) -> Vectors:
        """The pretrained word vectors, or else those that the LSTM learnt for the words in several rows."""
        words, pretrained = self.vocabulary.words, self.vocabulary.vectors
        if pretrained is not None and pretrained.pieces and words:
            return Vectors(words, pretrained.pieces.guess(words)[0], subwords=pretrained.pieces)
        if pretrained is not None:
            return pretrained
        if not (isinstance(lstm := self.scorers[0], LstmScorer) and words):
            raise MissingPartError("This classifier holds no word vectors: it was trained without --vectors.")
        return Vectors(words, lstm.table[lstm.table_rows[: len(words)]], tokenizer=self.tokenizer)

    @public
    def probabilities(
        self, sentences: "Source", *, progress: Progress = silent, **keywords: Unpack[SourceKeywords]
    ) -> Floats:
        """Return the probability of each label for each sentence. It takes what `predict` takes."""
        return self.run(_texts(sentences, self.labelling.columns, pick(ReadOptions, keywords), progress))[0]

    @overload
    def predict(  # type: ignore[overload-overlap]
        self,
        sentences: str,
        topn: int | None = ...,
        *,
        threshold: float = ...,
        min_probability: float = ...,
        explain: bool = ...,
    ) -> Prediction: ...
    @overload
    def predict(
        self,
        sentences: "Source",
        topn: int | None = ...,
        *,
        threshold: float = ...,
        min_probability: float = ...,
        explain: bool = ...,
        progress: Progress = ...,
        **keywords: Unpack[SourceKeywords],
    ) -> list[Prediction]: ...
    @public
    def predict(
        self,
        sentences: "Source",
        topn: int | None = None,
        *,
        threshold: float = THRESHOLD,
        min_probability: float = 0,
        explain: bool = False,
        progress: Progress = silent,
        **keywords: Unpack[SourceKeywords],
    ) -> Prediction | list[Prediction]:
        """Label a sentence; or each of an iterable of them, of a data frame, or of the file at a `Path`.

        Its `labels` are the `topn` likeliest: by default one, or for a multi-label model all above the `threshold`.
        Below `min_probability` the model abstains. `explain` adds the words that decided each label.
        """
        if (
            type(sentences) is str
            and topn is None
            and threshold is THRESHOLD
            and not (min_probability or explain or keywords or self.labelling.is_multi_label)
        ):
            return self._predict_one(sentences)
        check_integer("topn", topn, 1)
        check_number("threshold", threshold, 0, 1)
        check_number("min_probability", min_probability, 0, 1)
        texts = _texts(sentences, self.labelling.columns, pick(ReadOptions, keywords), progress)
        probabilities, is_guess = self.run(texts)
        counts = choose(probabilities, self.is_multi_label, threshold).sum(axis=1)
        counts = counts if topn is None else np.full(len(texts), topn)
        width = counts.max(initial=1)
        order = (
            np.argsort(-probabilities, 1, "stable")[:, :width] if width > 1 else probabilities.argmax(1, keepdims=True)
        )
        ranked = np.array(self.labels, object)[order].tolist(), np.take_along_axis(probabilities, order, 1).tolist()
        predictions: list[Prediction] = [
            {
                "text": text,
                "label": labels[0],
                "probability": values[0],
                "guess": guess,
                "labels": labels if count >= width else labels[:count],
                "probabilities": values if count >= width else values[:count],
            }
            for text, labels, values, guess, count in zip(
                texts, *ranked, is_guess.tolist(), counts.tolist(), strict=True
            )
        ]
        if explain:
            run = lambda some: self.run(some)[0]  # noqa: E731
            reasons = explain_labels(texts, order[:, 0].tolist(), self.tokenizer, run, self.is_multi_label)
            for prediction, words in zip(predictions, reasons, strict=True):
                prediction["words"] = words
        for prediction in predictions if min_probability else ():
            if prediction["probability"] < min_probability:
                prediction["label"], prediction["labels"], prediction["probabilities"] = None, [], []
        return predictions[0] if isinstance(sentences, str) else predictions

    @public
    def evaluate(
        self,
        table: "Source",
        labels: Iterable[Any] | None = None,
        *,
        label_column: "LabelColumns" = None,
        threshold: float = THRESHOLD,
        min_probability: float | None = None,
        progress: Progress = silent,
        **keywords: Unpack[SourceKeywords],
    ) -> metrics.Report:
        """Score labelled sentences, given as for training. `min_probability` adds a row to the table of coverage."""
        from wordfield.classifiers.dataset import read_examples, split_cells
        from wordfield.sources.reader import Reader

        check_number("threshold", threshold, 0, 1)
        check_number("min_probability", min_probability, 0, 1)
        reader = Reader(pick(ReadOptions, keywords), progress)
        examples = read_examples(table, labels, label_column, reader, self.labelling.columns, self.labelling.classes)
        separator = self.labelling.separator or (None if self.is_multi_label else "")
        examples, _ = split_cells(examples, separator, silent)
        truth, unseen = mark_classes(examples.labels, self.labelling.classes, self.labels)
        if unseen:
            rows = counted(int(truth[:, len(self.labels) :].any(axis=1).sum()), "row")
            warn(f"Training never saw the label{'s' * (len(unseen) > 1)} {listing(unseen)}. Counting {rows} as wrong.")
        probabilities, is_guess = self.run(examples.texts)
        probabilities = np.pad(probabilities, ((0, 0), (0, len(unseen))))
        names, is_multi_label = self.labels + unseen, self.is_multi_label
        if not is_multi_label:  # Where a row has several labels, any of them is right.
            chosen = choose(probabilities, False, threshold)
            truth = np.where((truth & chosen).any(axis=1, keepdims=True), chosen, truth)
        return metrics.report(
            examples.texts, truth, probabilities, is_guess, names, is_multi_label, threshold, min_probability
        )

    @public
    def info(self) -> ClassifierInfo:
        """Describe the classifier, in plain values."""
        pretrained = self.vocabulary.vectors
        own_dim = self.scorers[0].table.shape[1] if isinstance(self.scorers[0], LstmScorer) else 0
        return {
            "kind": KIND,
            "words": len(self.vocabulary.words if pretrained is None or pretrained.pieces else pretrained),
            "dim": own_dim if pretrained is None else pretrained.dim,
            "labels": self.labels,
            "multi_label": self.is_multi_label,
            "rows": self.vocabulary.size,
            "held_out": self.held_out,
            "tokenizer": self.tokenizer.info(),
            "settings": self.settings,
            "losses": self.losses,
        }

    @public
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.wf` file, with the word vectors inside."""
        is_rounded = isinstance(getattr(self.scorers[0], "weights", None), Compact)  # Then most weights are 0.
        compresses = is_rounded and self.vocabulary.vectors is None
        native.save(Path(path).expanduser(), *pack(self, dict(self.info())), compresses)

    def _predict_one(self, sentence: str) -> Prediction:
        """Serve the usual call of a service, in which each use of NumPy would be a tenth of the time."""
        _refuse_file_name(sentence)
        text = without_labels(sentence)
        index, best, is_guess = self._best(text)
        if not best >= 0:
            check_answers([best])
        label = self.labelling.names[index]
        return {
            "text": text,
            "label": label,
            "probability": best,
            "guess": is_guess,
            "labels": [label],
            "probabilities": [best],
        }

    def _best(self, text: str) -> tuple[int, float, bool]:
        """Return the likeliest label, its probability and whether it is a guess. A server takes this method's place."""
        probabilities, is_guess = self.run([text])
        if self._server:
            vars(self)["_best"] = self._server.best
        return int(probabilities.argmax()), float(probabilities.max()), bool(is_guess[0])

    def _warm_up(self, texts: Sequence[str]) -> None:
        """After a few calls, or for much text, compiled code is worth loading."""
        self._calls += 1
        scorer = self.scorers[0]
        if isinstance(scorer, NgramScorer) and (self._calls > _PLAIN_CALLS or sum(map(len, texts)) > _PLAIN_CHARACTERS):
            from wordfield.classifiers.linear.serving import Server

            with _WARMING:
                compiled = scorer.compiled
                if len(self.scorers) == 1 and not self._server:
                    self._server = Server(compiled, self.vocabulary, self.head)

    def run(self, texts: Sequence[str]) -> tuple[Floats, Mask]:
        """Return the probabilities, and which sentences have no known word."""
        if not self._server:
            self._warm_up(texts)
        probabilities, is_guess = np.zeros((len(texts), len(self.labels)), np.float32), np.zeros(len(texts), bool)
        for batch, scores, guesses in self._served(texts) if self._server else self._scored(texts):
            probabilities[batch], is_guess[batch] = self.head.probabilities(scores, self.is_multi_label), guesses
        check_answers(probabilities)
        return probabilities, is_guess

    def _served(self, texts: Sequence[str]) -> Iterator[tuple[slice, Floats, Mask]]:
        assert self._server
        size = _BATCH_VALUES // (len(self.labels) + _TOKEN_VALUES)  # In characters, as a word's record is wide.
        is_whole = len(texts) == 1 or len(texts) + sum(map(len, texts)) <= size
        for batch in (
            [slice(len(texts))] if is_whole else even_slices(np.cumsum([0, *(len(one) + 1 for one in texts)]), size)
        ):
            scores, is_guess = self._server.scores(texts[batch])
            yield batch, scores[None], is_guess

    def _scored(self, texts: Sequence[str]) -> Iterator[tuple[slice, Floats, Mask]]:
        tokens = Tokens.tokenize(texts, self.tokenizer)
        work = tokens.offsets + np.arange(len(texts) + 1)
        width = len(self.labels) + (0 if self.vocabulary.vectors is None else self.vocabulary.vectors.dim)
        for batch in even_slices(work, max(_BATCH_VALUES // (width + _TOKEN_VALUES), 1)):
            sentences = self.vocabulary.describe(tokens[batch])
            is_known = np.any([scorer.knows(sentences) for scorer in self.scorers], axis=0)
            scores = np.stack([scorer.scores(sentences) for scorer in self.scorers])
            yield batch, scores, ~sentences.contain_known(is_known)


def _refuse_file_name(sentence: str) -> None:
    if "." in sentence[-10:-1] and _DATA_SUFFIX.search(sentence) and os.path.isfile(sentence):
        raise SettingError(f"A string is a sentence, but {sentence!r} names a file. Wrap it in pathlib.Path.")


def _texts(sentences: "Source", columns: Sequence[str], options: ReadOptions, progress: Progress) -> list[str]:
    """Read the texts to label, less fastText's labels. Of a table, take the column that training took."""
    if isinstance(sentences, str):
        _refuse_file_name(sentences)
    texts = [sentences] if isinstance(sentences, str) else sentences
    if isinstance(texts, list) and set(map(type, texts)) <= {str}:
        if given := options.given():
            raise SettingError(f"{option_name(given[0])} is for a file. Give one with --file, or as a pathlib.Path.")
        return list(map(without_labels, texts))
    from wordfield.sources.reader import Reader, line_batches
    from wordfield.sources.tables.table import Hints

    return list(chain.from_iterable(line_batches(Reader(options, progress, Hints(preferred=columns)).read(sentences))))
