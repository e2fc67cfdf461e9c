"""A table's cell, or an item of an iterable, as text or as ids."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from wordfield.base.errors import InputError


def as_document(item: Any) -> str | list[str]:
    """Turn a cell into text, or into a list of strings."""
    if isinstance(item, str):
        return item
    if isinstance(item, bytes | Mapping | os.PathLike):
        raise InputError(f"Documents must be strings or lists of tokens, but one is {type(item).__name__}.")
    if isinstance(item, Iterable) and hasattr(item, "tolist"):  # An array or a tensor, which may hold one bare number.
        return as_document(item.tolist())
    if not isinstance(item, Iterable):
        return "" if _is_missing(item) else str(item)
    parts = item if isinstance(item, list) else list(item)
    try:
        "".join(parts)  # The quick way to learn that all are strings.
    except TypeError:
        if any(isinstance(part, Iterable) and not isinstance(part, str) for part in parts):
            raise InputError(f"A list of tokens holds more than strings and numbers: {repr(parts)[:80]}.") from None
        return [str(_whole(part)) for part in parts if not _is_missing(part)]
    return parts


def as_id(cell: Any) -> str | list[str]:
    """Write a cell as an id, or a list of them."""
    return as_document(_whole(cell))


def _whole(value: object) -> object:
    """Undo what pandas does to whole numbers where one is missing: it turns them into floats."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _is_missing(value: object) -> bool:
    return value is None or str(value) in ("nan", "<NA>", "NaT")
