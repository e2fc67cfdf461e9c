"""`Classifier`: trained scorers with their labels, and what can be asked of them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from wordfield.base.checks import check_integer, check_number
from wordfield.base.errors import InputError, counted, listing, warn
from wordfield.base.peers import explains_keywords, no_attribute
from wordfield.base.progress import Progress, silent
from wordfield.classifiers import figures
from wordfield.classifiers.head import Head, choose
from wordfield.classifiers.labels import mark_classes
from wordfield.classifiers.lstm import LstmScorer
from wordfield.classifiers.scorer import Scorer
from wordfield.classifiers.sentences import Mask, Tokens, Vocabulary, runs
from wordfield.classifiers.settings import THRESHOLD, Settings
from wordfield.formats.rows import check_answers
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.search import Floats
from wordfield.vectors.vectors import Vectors

if TYPE_CHECKING:
    from wordfield.classifiers.examples import LabelColumns
    from wordfield.text.sources import Source

KIND = "classifier"
Prediction = dict[str, Any]

# A batch holds at most so many numbers: for each token and each sentence, its scores, its vector and a few more.
_BATCH_VALUES, _TOKEN_VALUES = 1 << 27, 16


@dataclass(frozen=True)
class Labels:
    """The classes as the training table wrote them, in sorted order, and as they are shown."""

    classes: list[str]
    names: list[str]
    is_multi_label: bool
    separator: str  # What parts several labels in a cell, if anything does.
    columns: list[str] = field(default_factory=list)  # The training table's names for its text and then its labels.


@dataclass(eq=False, repr=False)
class Classifier:
    """Gives labels to sentences. `held_out` has its `accuracy` and `macro_f1` on `rows` that training kept back."""

    labelling: Labels
    vocabulary: Vocabulary
    scorers: list[Scorer]
    head: Head
    plan: Settings
    losses: list[float]
    held_out: dict[str, Any] | None

    if not TYPE_CHECKING:  # As in `Vectors`.

        def __getattr__(self, name: str) -> Any:
            raise no_attribute("'Classifier' object", name)

    def __repr__(self) -> str:
        return f"<Classifier ({self.plan.model}) of {len(self.labels):,} labels>"

    @property
    def labels(self) -> list[str]:
        """The labels, in the order of the columns of `probabilities`."""
        return self.labelling.names

    @property
    def tokenizer(self) -> Tokenizer:
        """How sentences are cut."""
        return self.vocabulary.tokenizer

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords that repeat the run."""
        return {name: value for name, value in asdict(self.plan).items() if value is not None}

    @cached_property
    def vectors(self) -> Vectors:
        """The pretrained word vectors, or else those that the LSTM learnt."""
        if self.vocabulary.vectors is not None:
            return self.vocabulary.vectors
        if not isinstance(lstm := self.scorers[0], LstmScorer):
            raise InputError("This classifier holds no word vectors: it was trained without --vectors.")
        return Vectors(self.vocabulary.words, lstm.table[lstm.table_rows[:-1]], tokenizer=self.tokenizer)

    def probabilities(self, sentences: "Source", **reading: Any) -> Floats:
        """Return the probability of each label for each sentence. It takes what `predict` takes."""
        return self._judge(_texts(sentences, reading))[0]

    @overload
    def predict(self, sentences: str, topn: int | None = ..., *, threshold: float = ...) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def predict(
        self, sentences: "Source", topn: int | None = ..., *, threshold: float = ..., **reading: Any
    ) -> list[Prediction]: ...
    @explains_keywords()
    def predict(
        self, sentences: "Source", topn: int | None = None, *, threshold: float = THRESHOLD, **reading: Any
    ) -> Prediction | list[Prediction]:
        """Label a sentence; or each of an iterable of them, of a data frame, or of the file at a `Path`.

        A prediction has the `text`, its likeliest `label` with its `probability`, and whether that is a `guess`, made
        without any known word. Its `labels` and `probabilities` are the `topn` likeliest; by default the one label,
        or for a multi-label model all above the `threshold`. Other keywords are for reading a file.
        """
        check_integer("topn", topn, 1)
        check_number("threshold", threshold, 0, 1)
        texts = _texts(sentences, reading)
        probabilities, is_guess = self._judge(texts)
        counts = choose(probabilities, self.labelling.is_multi_label, threshold).sum(axis=1)
        counts = counts if topn is None else np.full(len(texts), topn)
        most = counts.max(initial=1)
        order = (
            np.argsort(-probabilities, 1, "stable")[:, :most] if most > 1 else probabilities.argmax(1, keepdims=True)
        )
        ranked = np.array(self.labels, object)[order].tolist(), np.take_along_axis(probabilities, order, 1).tolist()
        predictions = [
            {
                "text": text,
                "label": labels[0],
                "probability": chances[0],
                "guess": guess,
                "labels": labels if count >= most else labels[:count],
                "probabilities": chances if count >= most else chances[:count],
            }
            for text, labels, chances, guess, count in zip(
                texts, *ranked, is_guess.tolist(), counts.tolist(), strict=True
            )
        ]
        return predictions[0] if isinstance(sentences, str) else predictions

    @explains_keywords()
    def evaluate(
        self,
        table: "Source",
        labels: Iterable[Any] | None = None,
        *,
        label_column: "LabelColumns" = None,
        threshold: float = THRESHOLD,
        progress: Progress = silent,
        **reading: Any,
    ) -> dict[str, Any]:
        """Score labelled sentences, given as for training.

        The result has `accuracy`, `macro_f1`, `calibration_error`, figures for the `classes`, the `confusion` of
        true with predicted `labels`, and the `mistakes`, surest first.
        """
        from wordfield.classifiers.examples import read_examples, split_cells
        from wordfield.text.sources import Reader

        check_number("threshold", threshold, 0, 1)
        reader = Reader.from_keywords(progress, **reading)
        examples = read_examples(table, labels, label_column, reader, self.labelling.columns)
        separator = self.labelling.separator or (None if self.labelling.is_multi_label else "")
        examples, _ = split_cells(examples, separator, silent)
        truth, unseen = mark_classes(examples.labels, self.labelling.classes, self.labels)
        if unseen:
            rows = counted(int(truth[:, len(self.labels) :].any(axis=1).sum()), "row")
            warn(f"Training never saw the label{'s' * (len(unseen) > 1)} {listing(unseen)}. Counting {rows} as wrong.")
        probabilities, is_guess = self._judge(examples.texts)
        probabilities = np.pad(probabilities, ((0, 0), (0, len(unseen))))
        names, is_multi_label = self.labels + unseen, self.labelling.is_multi_label
        report = figures.report(examples.texts, truth, probabilities, names, is_multi_label, threshold)
        return report | {"guesses": int(is_guess.sum())}

    def info(self) -> dict[str, Any]:
        """Describe the classifier, in plain values."""
        pretrained = self.vocabulary.vectors
        own_dim = self.scorers[0].table.shape[1] if isinstance(self.scorers[0], LstmScorer) else 0
        return {
            "kind": KIND,
            "words": len(self.vocabulary.words if pretrained is None else pretrained),
            "dim": own_dim if pretrained is None else pretrained.dim,
            "labels": self.labels,
            "multi_label": self.labelling.is_multi_label,
            "rows": self.vocabulary.size,
            "held_out": self.held_out,
            "tokenizer": self.tokenizer.info(),
            "settings": self.settings,
            "losses": self.losses,
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.wf` file, with the word vectors inside."""
        from wordfield.classifiers.storage import save

        save(self, Path(path).expanduser())

    def _judge(self, texts: Sequence[str]) -> tuple[Floats, Mask]:
        """Return the probabilities, and which sentences have no known word."""
        probabilities, is_guess = np.zeros((len(texts), len(self.labels)), np.float32), np.zeros(len(texts), bool)
        tokens = Tokens.cut(texts, self.tokenizer)
        work = tokens.offsets + np.arange(len(texts) + 1)
        width = len(self.labels) + (0 if self.vocabulary.vectors is None else self.vocabulary.vectors.dim)
        for batch in runs(work, max(_BATCH_VALUES // (width + _TOKEN_VALUES), 1)):
            sentences = self.vocabulary.describe(tokens[batch])
            scores = np.stack([scorer.scores(sentences) for scorer in self.scorers])
            probabilities[batch] = self.head.probabilities(scores, self.labelling.is_multi_label)
            is_guess[batch] = ~sentences.hold_any(np.any([scorer.knows(sentences) for scorer in self.scorers], axis=0))
        check_answers(probabilities)
        return probabilities, is_guess


def _texts(sentences: "Source", reading: dict[str, Any]) -> list[str]:
    from wordfield.text.sources import Reader

    reader = Reader.from_keywords(**reading)
    if isinstance(sentences, str):
        return [sentences]
    if isinstance(sentences, list) and set(map(type, sentences)) <= {str}:
        return sentences
    pieces = reader.read(sentences)
    lines = (piece if isinstance(piece, str) else " ".join(piece).replace("\n", " ") + "\n" for piece in pieces)
    return "".join(lines).split("\n")[:-1]
