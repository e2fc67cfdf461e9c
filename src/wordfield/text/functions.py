"""A user's own function as the tokenizer. A model file holds only its name."""

from collections.abc import Iterable
from typing import Any

from wordfield.base.errors import InputError, SettingError
from wordfield.text.settings import TokenizerFunction


def function_name(function: TokenizerFunction) -> str:
    """Name a function so that its owner can find it again."""
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{getattr(named, '__module__', None) or ''}.{named.__qualname__}".removeprefix("__main__").lstrip(".")


def missing_function(name: str) -> str:
    """Say that a loaded model needs its function."""
    return (
        f"This model tokenizes with the Python function {name}, which a file cannot hold. "
        "Load it in Python with that function: wf.load(path, tokenizer=...)."
    )


def split_lines(function: TokenizerFunction | None, name: str, text: str) -> list[str]:
    """Return the function's tokens for each line, less the blank ones, with a line feed between two lines."""
    if function is None:
        raise InputError(missing_function(name))
    tokens: list[str] = []
    for line in text.split("\n"):
        own = function(line) if line else ()
        if isinstance(own, str) or not isinstance(own, Iterable):
            raise SettingError(f"The tokenizer {name} must return a list of strings, not {own!r:.60}.")
        for token in own:
            if not isinstance(token, str):
                raise SettingError(f"The tokenizer {name} must return strings, not {type(token).__name__}.")
            if token.strip():
                tokens.append(token.replace("\n", " "))
        tokens.append("\n")
    return tokens[:-1]


def supply_function(header: dict[str, Any], function: TokenizerFunction | None) -> bool:
    """Give the function to each tokenizer in a model's header that needs one, and tell whether any does."""
    if "function_name" in header:
        header["function"] = function
        return True
    return sum(supply_function(part, function) for part in header.values() if isinstance(part, dict)) > 0
