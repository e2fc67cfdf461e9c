"""Range checks for settings and arguments."""

import math
from collections.abc import Collection
from numbers import Integral, Real

from wordfield.base.errors import SettingError, listing


def spelled(name: str) -> str:
    """Name a setting for the readers of both interfaces."""
    return f"--{name.replace('_', '-')} ({name}= in Python)"


def check_integer(name: str, value: object, low: int, high: float = math.inf) -> None:
    """Refuse anything but None or a whole number from low to high."""
    if value is not None and not (isinstance(value, Integral) and low <= int(value) <= high):
        span = f"of {low:,} or more" if high == math.inf else f"from {low:,} to {high:,}"
        raise SettingError(f"{spelled(name)} must be a whole number {span}, not {value!r}.")


def check_number(name: str, value: object, low: float, high: float) -> None:
    """Refuse anything but None or a number from low to high."""
    if value is not None and not (isinstance(value, Real) and low <= float(value) <= high):
        raise SettingError(f"{spelled(name)} must be a number from {low:g} to {high:g}, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse anything but one of the choices."""
    if not (isinstance(value, str) and value in choices):
        raise SettingError(f"{spelled(name)} must be one of {listing(list(choices))}, not {value!r}.")
