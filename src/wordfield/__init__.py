"""Word vectors from your own text in seconds."""

import gc
from importlib import import_module
from typing import TYPE_CHECKING, Any

from wordfield.base.errors import UnknownWordError, WordfieldError, WordfieldWarning
from wordfield.base.version import __version__ as __version__

if TYPE_CHECKING:
    from wordfield.api import train, train_classifier, train_language_model
    from wordfield.classifiers.model import Classifier
    from wordfield.language_model.model import LanguageModel
    from wordfield.loading import load
    from wordfield.text.corpus import Corpus
    from wordfield.text.lines import tokenize
    from wordfield.text.phrases import phrases
    from wordfield.training.cooccurrence import cooccur
    from wordfield.vectors.vectors import Vectors
    from wordfield.views import compare, explore, plot

__all__ = [
    "Classifier",
    "Corpus",
    "LanguageModel",
    "UnknownWordError",
    "Vectors",
    "WordfieldError",
    "WordfieldWarning",
    "compare",
    "cooccur",
    "explore",
    "load",
    "phrases",
    "plot",
    "tokenize",
    "train",
    "train_classifier",
    "train_language_model",
]

# Imported on first use: NumPy and Numba take longer to load than most commands take to run.
_MODULES = {
    "Corpus": "text.corpus",
    "Vectors": "vectors.vectors",
    "load": "loading",
    "train": "api",
    "train_language_model": "api",
    "LanguageModel": "language_model.model",
    "train_classifier": "api",
    "Classifier": "classifiers.model",
    "phrases": "text.phrases",
    "cooccur": "training.cooccurrence",
    "tokenize": "text.lines",
    "plot": "views",
    "explore": "views",
    "compare": "views",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise import_module("wordfield.base.peers").no_attribute("module 'wordfield'", name)
    # Imports make many objects and little garbage, and searching them for it takes a fifth of their time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        value = globals()[name] = getattr(import_module(f"wordfield.{_MODULES[name]}"), name)
    finally:
        if was_collecting:
            gc.enable()
    return value


def __dir__() -> list[str]:
    return __all__
