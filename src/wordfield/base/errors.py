"""The errors that a user can cause. Each message gives the cause and the remedy."""

import re
import shlex
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any


class WordfieldError(Exception):
    """The base of every error that wordfield raises on purpose."""


class InputError(WordfieldError, ValueError):
    """A file or a corpus cannot be used as it is."""


class MissingFileError(WordfieldError, FileNotFoundError):
    """A path names nothing."""


class MissingPackageError(WordfieldError, ImportError):
    """An optional package is not installed."""


class MissingPartError(InputError, AttributeError):
    """A model lacks an optional part, so `hasattr` is False for it."""


class OutputError(WordfieldError):
    """A result cannot be written where or how it was asked for. If training had finished, `model` holds its result."""

    model: Any = None


class SettingError(WordfieldError, ValueError):
    """A setting or an argument is out of range."""


class UnknownWordError(WordfieldError, KeyError):
    """A word has no vector. `suggestions` holds known words with a close spelling."""

    def __init__(self, word: str, suggestions: Sequence[str] = (), cause: str = "") -> None:
        super().__init__(word, suggestions, cause)
        self.word, self._cause = word, cause
        self.suggestions = list(suggestions)

    def __str__(self) -> str:
        hint = f"Did you mean {listing(self.suggestions)}?" if self.suggestions else ""
        return " ".join(filter(None, [f"{self.word[:200]!r} is not in the vocabulary.", hint, self._cause]))


class WordfieldWarning(UserWarning):
    """The work went on, but the result may not be what was meant."""


def warn(message: str) -> None:
    """Warn, from the line of the user's program that called wordfield."""
    level = 2
    while (frame := sys._getframe(level - 1)).f_back and frame.f_globals.get("__name__", "").startswith("wordfield."):
        level += 1
    warnings.warn(message, WordfieldWarning, stacklevel=level)


def shell_word(word: str) -> str:
    """Quote a word for the user's shell. On Windows that is cmd or PowerShell, which share only double quotes."""
    if sys.platform != "win32":
        return shlex.quote(word)
    if re.fullmatch(r"[\w+=:~./\\-]+", word):
        return word
    inert = re.sub(r'["“”„`]|\$(?=[\w({])', "?", word)  # No escape for these is safe in both.
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", inert) + '"'


def as_flag(name: str, value: object = None) -> str:
    """Write a keyword, and any value, as the command takes it."""
    flag = "-" * min(len(name), 2) + name.replace("_", "-")
    return flag if value is None or value is True else f"{flag} {shell_word(str(value))}"


def as_keyword(name: str, value: object = None) -> str:
    """Write a keyword, and any value, as Python takes it."""
    return f"{name}=" if value is None else f"{name}={value!r}"


def option_name(name: str, value: object = None) -> str:
    """Name an option, and any value, for the users of both interfaces."""
    return f"{as_flag(name, value)} ({as_keyword(name, value)} in Python)"


def require(package: str, purpose: str, requirement: str | None = None) -> Any:
    """Import an optional package, or say how to install it into the running Python."""
    try:
        return import_module(package)
    except ModuleNotFoundError as error:
        if error.name != package:
            raise
        command = " ".join(map(shell_word, [sys.executable, "-m", "pip", "install", requirement or package]))
        remark = " (in PowerShell, after an &)" * command.startswith('"')
        raise MissingPackageError(f"{purpose} needs {package}. Install it with{remark}: {command}") from None


def listing(names: Sequence[object], limit: int = 20) -> str:
    """Quote names for a message."""
    shown = ", ".join(repr(name) for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def counted(number: int, noun: str) -> str:
    """Write `1 row` or `1,200 rows`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
