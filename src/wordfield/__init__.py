"""Word vectors from your own text in seconds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wordfield.base.errors import UnknownWordError, WordfieldError, WordfieldWarning

if TYPE_CHECKING:
    from wordfield.api import train, train_language_model
    from wordfield.language_model.model import LanguageModel
    from wordfield.loading import load
    from wordfield.text.corpus import Corpus
    from wordfield.text.phrases import phrases
    from wordfield.training.cooccurrence import cooccur
    from wordfield.vectors.vectors import Vectors

__version__ = "0.1.0"
__all__ = [
    "Corpus",
    "LanguageModel",
    "UnknownWordError",
    "Vectors",
    "WordfieldError",
    "WordfieldWarning",
    "cooccur",
    "load",
    "phrases",
    "train",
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
    "phrases": "text.phrases",
    "cooccur": "training.cooccurrence",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'wordfield' has no attribute {name!r}")
    return getattr(import_module(f"wordfield.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
