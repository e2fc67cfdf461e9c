"""Checks on what a native file holds, so that damage shows when it is opened. Each raises `ValueError`."""

from typing import Any

import numpy as np

from wordfield.compute.compact import Compact


def check_array(name: str, array: Any, kind: type, *shape: int | None) -> None:
    """Refuse another type of number or another shape. None stands for any length."""
    fits = isinstance(array, np.ndarray | Compact) and np.issubdtype(array.dtype, kind) and array.ndim == len(shape)
    if not fits or any(wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True)):
        raise ValueError(f"its {name} do not fit the rest")


def check_range(name: str, values: Any, low: float, high: float) -> None:
    """Refuse a number, or an array with one, that is not from low to high."""
    if not np.all((low <= values) & (values <= high)):
        raise ValueError(f"its {name} are out of range")


def check_types(name: str, values: Any, *kinds: type) -> None:
    """Refuse anything but a list of values of just these types."""
    if not isinstance(values, list) or set(map(type, values)) - set(kinds):
        raise ValueError(f"its {name} are of the wrong type")
