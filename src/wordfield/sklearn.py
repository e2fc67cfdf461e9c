"""Estimators for scikit-learn, which take texts where others take numbers."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

import wordfield as wf
from wordfield.api.loading import Pretrained, load_pretrained
from wordfield.base.arrays import Doubles, Floats
from wordfield.base.errors import InputError, require
from wordfield.base.writing import File
from wordfield.classifiers.settings import THRESHOLD, Model
from wordfield.sources.reader import Texts
from wordfield.sources.tables.cells import as_text

require("sklearn", "wordfield.sklearn", "scikit-learn")

from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets, type_of_target  # noqa: E402
from sklearn.utils.validation import check_is_fitted, column_or_1d  # noqa: E402


class _TakesTexts(BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class TextClassifier(ClassifierMixin, _TakesTexts):  # type: ignore[misc]
    """`wf.train_classifier`, whose other keywords go in `options`. The fitted model is `classifier_`.

    Labels keep their type, and the columns of `predict_proba` follow `classes_`. They may be a matrix of 0 and 1.
    """

    def __init__(
        self,
        model: Model = "linear",
        *,
        vectors: Pretrained = None,
        teacher: File | None = None,
        regularization: float | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        epochs: int | None = None,
        random_state: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.model, self.vectors, self.teacher, self.regularization = model, vectors, teacher, regularization
        self.class_weight, self.epochs, self.random_state, self.options = class_weight, epochs, random_state, options

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from texts and their labels. Each label is passed on as its place in `classes_`."""
        labels: list[Any]
        if type_of_target(y) == "multilabel-indicator":
            marks = y.toarray() if hasattr(y, "toarray") else np.asarray(y)
            self.classes_, self._is_matrix = np.arange(marks.shape[1]), True
            labels = [[f"#{place}" for place in np.flatnonzero(row)] for row in marks]
        else:
            check_classification_targets(y := column_or_1d(y, warn=True))
            (self.classes_, places), self._is_matrix = np.unique(y, return_inverse=True), False
            labels = [f"#{place}" for place in places]
        weights = self.class_weight
        if isinstance(weights, Mapping):
            weights = {f"#{i}": weights[label] for i, label in enumerate(self.classes_.tolist()) if label in weights}
        own = {name: getattr(self, name) for name in ("model", "vectors", "teacher", "regularization", "epochs")}
        keywords: dict[str, Any] = own | {"class_weight": weights, "seed": self.random_state, **(self.options or {})}
        self.classifier_ = wf.train_classifier(_texts(X), labels, **keywords)
        return self

    def predict_proba(self, X: Any) -> Doubles:
        """Return each text's probability of each of `classes_`."""
        check_is_fitted(self)
        found = self.classifier_.probabilities(_texts(X))
        probabilities = np.zeros((len(found), len(self.classes_)))
        probabilities[:, [int(label[1:]) for label in self.classifier_.labels]] = found
        return probabilities if self._is_matrix else probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Any:
        """Return each text's label, or its row of 0 and 1."""
        probabilities = self.predict_proba(X)
        return (probabilities > THRESHOLD).astype(int) if self._is_matrix else self.classes_[probabilities.argmax(1)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


class TextEmbedder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _TakesTexts):  # type: ignore[misc]
    """`Vectors.embed`, with the `vectors` given, or else those of `wf.train`, whose other keywords go in `options`.

    The fitted model is `vectors_`.
    """

    def __init__(
        self,
        vectors: Pretrained = None,
        *,
        teacher: File | None = None,
        dim: int | None = None,
        weighted: bool = True,
        random_state: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.vectors, self.teacher, self.dim, self.weighted = vectors, teacher, dim, weighted
        self.random_state, self.options = random_state, options

    def fit(self, X: Any, y: Any = None) -> Self:
        """Load the vectors, or train them on the texts."""
        own: dict[str, Any] = {"teacher": self.teacher, "dim": self.dim, "seed": self.random_state}
        if self.vectors is None:
            keywords: dict[str, Any] = own | {"reproducible": self.random_state is not None, **(self.options or {})}
            self.vectors_ = wf.train(Texts(_texts(X)), **keywords)
        elif self.teacher is not None or self.dim is not None:
            raise InputError("teacher= and dim= are for training. Leave them out, or leave out vectors=.")
        else:
            self.vectors_ = load_pretrained(self.vectors, self.options or {})
        self._n_features_out = self.vectors_.dim
        return self

    def transform(self, X: Any) -> Floats:
        """Return a row for each text."""
        check_is_fitted(self)
        return self.vectors_.embed(Texts(_texts(X)), weighted=self.weighted)


def _texts(given: Any) -> list[str]:
    """Take a list, a series, or a table of one column. A missing text is empty."""
    shape = getattr(given, "shape", ())
    if isinstance(given, str) or shape[1:] not in ((), (1,)):
        raise InputError("Give a list of texts, or one column of them.")
    return list(map(as_text, np.asarray(given, object).ravel() if shape else given))
