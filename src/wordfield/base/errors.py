"""The errors that a user can cause. Each message gives the cause and the remedy."""

import sys
import warnings
from collections.abc import Sequence


class WordfieldError(Exception):
    """The base of every error that wordfield raises on purpose."""


class InputError(WordfieldError, ValueError):
    """A file or a corpus cannot be used as it is."""


class MissingFileError(WordfieldError, FileNotFoundError):
    """A path names nothing."""


class MissingPackageError(WordfieldError, ImportError):
    """An optional package is not installed."""


class OutputError(WordfieldError):
    """A result cannot be written where or how it was asked for."""


class SettingError(WordfieldError, ValueError):
    """A setting or an argument is out of range."""


class UnknownWordError(WordfieldError, KeyError):
    """A word has no vector. `suggestions` holds known words with a close spelling."""

    def __init__(self, word: str, suggestions: Sequence[str] = ()) -> None:
        super().__init__(word, suggestions)
        self.word = word
        self.suggestions = list(suggestions)

    def __str__(self) -> str:
        hint = f" Did you mean {listing(self.suggestions)}?" if self.suggestions else ""
        return f"{self.word[:200]!r} is not in the vocabulary.{hint}"


class WordfieldWarning(UserWarning):
    """The work went on, but the result may not be what was meant."""


def warn(message: str) -> None:
    """Warn, from the line of the user's program that called wordfield."""
    level = 2
    while (frame := sys._getframe(level - 1)).f_back and frame.f_globals.get("__name__", "").startswith("wordfield."):
        level += 1
    warnings.warn(message, WordfieldWarning, stacklevel=level)


def listing(names: Sequence[object], most: int = 20) -> str:
    """Quote names for a message."""
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(number: int, noun: str) -> str:
    """Write `1 row` or `1,200 rows`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
