"""Word vectors from your own text in seconds."""

import gc
from importlib import import_module
from typing import TYPE_CHECKING

from wordfield.base import __version__ as __version__
from wordfield.base.errors import UnknownWordError, WordfieldError, WordfieldWarning
from wordfield.compute.forks import guard_forks

if TYPE_CHECKING:
    from wordfield.api.converting import convert
    from wordfield.api.corpora import embed, predict
    from wordfield.api.documents import build_index
    from wordfield.api.loading import load, load_classifier, load_index, load_language_model, load_vectors
    from wordfield.api.studies import axis, changes, contexts, weat
    from wordfield.api.text import cooccur, phrases, tokenize
    from wordfield.api.training import review, train, train_classifier, train_language_model
    from wordfield.api.views import compare, explore, plot
    from wordfield.classifiers.model import Classifier
    from wordfield.documents.index import Index
    from wordfield.language_model.model import LanguageModel
    from wordfield.text.corpus import Corpus
    from wordfield.vectors.vectors import Vectors

__all__ = [
    "Classifier", "Corpus", "Index", "LanguageModel", "UnknownWordError", "Vectors", "WordfieldError",
    "WordfieldWarning", "axis", "build_index", "changes", "compare", "contexts", "convert", "cooccur", "embed",
    "explore", "load", "load_classifier", "load_index", "load_language_model", "load_vectors", "phrases", "plot",
    "predict", "review", "tokenize", "train", "train_classifier", "train_language_model", "weat",
]  # fmt: skip

guard_forks()

# Imported on first use: NumPy and Numba take longer to load than most commands take to run.
_MODULES = {
    "api.corpora": "embed predict",
    "api.documents": "build_index",
    "api.converting": "convert",
    "api.loading": "load load_classifier load_index load_language_model load_vectors",
    "api.studies": "axis changes contexts weat",
    "api.text": "cooccur phrases tokenize",
    "api.training": "review train train_classifier train_language_model",
    "api.views": "compare explore plot",
    "classifiers.model": "Classifier",
    "documents.index": "Index",
    "language_model.model": "LanguageModel",
    "text.corpus": "Corpus",
    "vectors.vectors": "Vectors",
}

if not TYPE_CHECKING:  # A type checker would take it to mean that every name exists.

    def __getattr__(name: str) -> object:
        module = next((module for module, names in _MODULES.items() if name in names.split()), None)
        if module is None:
            raise import_module("wordfield.base.peers").no_attribute("module 'wordfield'", name)
        # Imports make many objects and little garbage, and searching them for it takes a fifth of their time.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            value = globals()[name] = getattr(import_module(f"wordfield.{module}"), name)
        finally:
            if was_collecting:
                gc.enable()
        return value


def __dir__() -> list[str]:
    return __all__
