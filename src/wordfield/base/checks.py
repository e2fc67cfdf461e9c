"""Range checks for settings and arguments."""

import math
from collections.abc import Collection, Mapping
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, TypeVar

from wordfield.base.errors import SettingError, listing, option_name

Settings = TypeVar("Settings")


def check_integer(name: str, value: object, low: int, high: float = math.inf) -> None:
    """Refuse anything but None or a whole number from low to high."""
    if value is not None and not (isinstance(value, Integral) and low <= int(value) <= high):
        span = f"of {low:,} or more" if high == math.inf else f"from {low:,} to {high:,}"
        raise SettingError(f"{option_name(name)} must be a whole number {span}, not {value!r}.")


def check_number(name: str, value: object, low: float, high: float) -> None:
    """Refuse anything but None or a number from low to high."""
    if value is not None and not (isinstance(value, Real) and low <= float(value) <= high):
        raise SettingError(f"{option_name(name)} must be a number from {low:g} to {high:g}, not {value!r}.")


def check_rate(value: object) -> None:
    """Refuse anything but None or a learning rate."""
    check_number("learning_rate", value, 0, 1)
    if value == 0:
        raise SettingError(f"{option_name('learning_rate')} must be above 0.")


def diverged() -> SettingError:
    """Explain that the loss ran away."""
    return SettingError(f"Training diverged: the loss grew without bound. Lower {option_name('learning_rate')}.")


def pick(kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Build a dataclass from those of the values that are its fields. None stands for the default."""
    names = (field.name for field in fields(kind))  # type: ignore[arg-type]
    return kind(**{name: values[name] for name in names if values.get(name) is not None})


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse anything but one of the choices."""
    if not (isinstance(value, str) and value in choices):
        raise SettingError(f"{option_name(name)} must be one of {listing(list(choices))}, not {value!r}.")
