"""Range checks for settings and arguments."""

import math
from collections.abc import Collection
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, TypeVar

from wordfield.base.errors import SettingError, listing
from wordfield.base.peers import refuse_spellings

Settings = TypeVar("Settings")


def as_flag(name: str) -> str:
    """Write a keyword as the command takes it."""
    return "--" + name.replace("_", "-")


def spelled(name: str) -> str:
    """Name a setting for the readers of both interfaces."""
    return f"{as_flag(name)} ({name}= in Python)"


def check_integer(name: str, value: object, low: int, high: float = math.inf) -> None:
    """Refuse anything but None or a whole number from low to high."""
    if value is not None and not (isinstance(value, Integral) and low <= int(value) <= high):
        span = f"of {low:,} or more" if high == math.inf else f"from {low:,} to {high:,}"
        raise SettingError(f"{spelled(name)} must be a whole number {span}, not {value!r}.")


def check_number(name: str, value: object, low: float, high: float) -> None:
    """Refuse anything but None or a number from low to high."""
    if value is not None and not (isinstance(value, Real) and low <= float(value) <= high):
        raise SettingError(f"{spelled(name)} must be a number from {low:g} to {high:g}, not {value!r}.")


def check_rate(value: object) -> None:
    """Refuse anything but None or a learning rate."""
    check_number("learning_rate", value, 0, 1)
    if value == 0:
        raise SettingError(f"{spelled('learning_rate')} must be above 0.")


def diverged() -> SettingError:
    """Explain that the loss ran away."""
    return SettingError(f"Training diverged: the loss grew without bound. Lower {spelled('learning_rate')}.")


def from_keywords(kind: type[Settings], keywords: dict[str, Any]) -> Settings:
    """Build a dataclass of settings from a call's keywords, naming any that is not a setting. None is the default."""
    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    if unknown := [name for name in keywords if name not in names]:
        refuse_spellings(unknown, names, "=")
        raise SettingError(f"There is no setting {listing(unknown)}. The settings are {listing(names)}.")
    return kind(**{name: value for name, value in keywords.items() if value is not None})


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse anything but one of the choices."""
    if not (isinstance(value, str) and value in choices):
        raise SettingError(f"{spelled(name)} must be one of {listing(list(choices))}, not {value!r}.")
