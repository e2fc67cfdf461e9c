"""Estimators for scikit-learn, which take texts where others take numbers."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

import wordfield as wf
from wordfield.api.loading import Pretrained, load_pretrained
from wordfield.base.arrays import Doubles, Floats
from wordfield.base.errors import InputError, SettingError, listing, require
from wordfield.base.writing import File
from wordfield.classifiers.head import choose
from wordfield.classifiers.settings import THRESHOLD, Model
from wordfield.sources.reader import Texts
from wordfield.sources.tables.cells import as_text

require("sklearn", "wordfield.sklearn", "scikit-learn")

from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets, type_of_target  # noqa: E402
from sklearn.utils.validation import check_is_fitted, column_or_1d  # noqa: E402

RandomState = int | np.random.RandomState | None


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
        random_state: RandomState = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.model, self.vectors, self.teacher, self.regularization = model, vectors, teacher, regularization
        self.class_weight, self.epochs, self.random_state, self.options = class_weight, epochs, random_state, options

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from texts and their labels. Each label is passed on as its place in `classes_`, and named after it."""
        labels: list[Any]
        if is_matrix := type_of_target(y) == "multilabel-indicator":
            marks = y.toarray() if hasattr(y, "toarray") else np.asarray(y)
            classes, labels = np.arange(marks.shape[1]), [list(map(_code, np.flatnonzero(row > 0))) for row in marks]
        else:
            check_classification_targets(y := column_or_1d(y, warn=True))
            classes, places = np.unique(y, return_inverse=True)
            if len(classes) == 1:
                raise InputError(f"Every text has the one class {classes.tolist()[0]!r}. Add texts of another.")
            labels = list(map(_code, places))
        codes, shown = list(map(_code, range(len(classes)))), [str(label).strip() for label in classes]
        shown = shown if len(set(filter(None, shown))) == len(classes) else codes
        weights = self.class_weight
        if isinstance(weights, Mapping):
            names = dict(zip(classes.tolist(), shown, strict=True))
            # A fold may lack a class, so scikit-learn allows other keys if every class has its weight.
            if (unknown := [label for label in weights if label not in names]) and names.keys() - weights.keys():
                raise SettingError(f"class_weight= names {listing(unknown)}. The classes are {listing(list(names))}.")
            weights = {name: weights[label] for label, name in names.items() if label in weights}
        keywords = {name: getattr(self, name) for name in ("model", "vectors", "teacher", "regularization", "epochs")}
        keywords |= {"class_weight": weights, "names": dict(zip(codes, shown, strict=True))}
        keywords |= {"seed": _seed(self.random_state), **(self.options or {})}
        self.classifier_ = wf.train_classifier(_texts(X), labels, **keywords)
        self.classes_, self._is_matrix = classes, is_matrix
        return self

    def predict_proba(self, X: Any) -> Doubles:
        """Return each text's probability of each of `classes_`."""
        check_is_fitted(self)
        found = self.classifier_.probabilities(_texts(X))
        probabilities = np.zeros((len(found), len(self.classes_)))
        probabilities[:, [int(code[1:]) for code in self.classifier_.labelling.classes]] = found
        return probabilities if self._is_matrix else probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Any:
        """Return each text's label, or its row of 0 and 1."""
        probabilities = self.predict_proba(X)
        if not self._is_matrix:
            return self.classes_[probabilities.argmax(1)]
        return choose(probabilities.astype(np.float32), self.classifier_.is_multi_label, THRESHOLD).astype(int)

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
        random_state: RandomState = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.vectors, self.teacher, self.dim, self.weighted = vectors, teacher, dim, weighted
        self.random_state, self.options = random_state, options

    def fit(self, X: Any, y: Any = None) -> Self:
        """Load the vectors, or train them on the texts."""
        own: dict[str, Any] = {"teacher": self.teacher, "dim": self.dim, "seed": _seed(self.random_state)}
        if self.vectors is None:
            keywords: dict[str, Any] = own | {"reproducible": self.random_state is not None, **(self.options or {})}
            self.vectors_ = wf.train(Texts(_texts(X)), **keywords)
        elif self.teacher is not None or self.dim is not None:
            raise InputError("teacher= and dim= are for training. Leave them out, or leave out vectors=.")
        else:
            self.vectors_ = load_pretrained(self.vectors, self.options or {})
        self._n_features_out = self.vectors_.dim
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Fit and transform, reading the texts once: they may come from a generator."""
        return self.fit(texts := _texts(X)).transform(texts)

    def transform(self, X: Any) -> Floats:
        """Return a row for each text."""
        check_is_fitted(self)
        return self.vectors_.embed(Texts(_texts(X)), weighted=self.weighted)


def _code(place: int | np.integer) -> str:
    """Write a label that nothing trims, merges or splits, and that sorts by its place."""
    return f"#{place:06}"


def _seed(state: RandomState) -> int | None:
    return int(state.randint(1 << 31, dtype=np.int64)) if isinstance(state, np.random.RandomState) else state


def _texts(given: Any) -> list[str]:
    """Take a list, a series, or a table of one column. A missing text is empty."""
    shape = getattr(given, "shape", ())
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable) or shape[1:] not in ((), (1,)):
        raise InputError("Give a list of texts, or one column of them.")
    return list(map(as_text, np.asarray(given, object).ravel() if shape else given))
