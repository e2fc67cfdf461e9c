"""Checks on vectors that parsed, since a file in a slightly different layout parses too."""

import re

import numpy as np

from wordfield.base.arrays import Floats, Mask
from wordfield.base.errors import InputError
from wordfield.formats.rows import Stored

_GLUED = re.compile(r"(.*?)(\s*[:,;|=：]\s*|)([-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)", re.DOTALL)
_JUDGED_ROWS, _JUDGED_VALUES = 100, 32
_OUTLIER = 10  # How many times larger than all the other numbers a column of whole ones must be.


def with_whole_vectors(name: str, stored: Stored) -> Stored:
    """Check a file that does not state its dimension. A number glued to each word, as in `310:-0.09`, joins its row."""
    words, matrix, counts = stored
    sample = matrix[:_JUDGED_ROWS]
    if len(sample) > 1 and sample.shape[1] > 2:
        for edge, rest, which in ((sample[:, 0], sample[:, 1:], "first"), (sample[:, -1], sample[:, :-1], "last")):
            if not (edge % 1).any() and np.mean(rest % 1 != 0) > 0.9 and edge.max() > _OUTLIER * abs(rest).max():
                raise InputError(
                    f"{name}: the {which} number of each row, such as {edge.max():.0f}, looks like a count or an id. "
                    "Remove it, or state the dimension with a first line `ROWS DIMENSION` or a header."
                )
    first = words[:_JUDGED_ROWS]
    if 2 * sum("." in word for word in first) <= len(first) or not all(map(_GLUED.fullmatch, words)):
        return stored
    heads, delimiters, numbers = zip(*(found.groups() for found in map(_GLUED.fullmatch, words) if found), strict=True)
    values = np.array(numbers, float)
    is_precise = any(re.search(r"\.\d{4}", number) for number in numbers)
    are_fractions = any("." in number for number in numbers)
    is_alike = is_precise or values.min() < 0 or values.max() <= abs(sample).max()  # Unlike `python:3.11`.
    if are_fractions and is_alike and all(delimiters) and all(heads):
        return Stored(list(heads), np.column_stack([values.astype(np.float32), matrix]), counts)
    if is_precise and abs(values).max() <= _OUTLIER * abs(sample).max():
        problem = "runs each word into a number" if any(heads) else "holds numbers but no words"
        raise InputError(f"{name} {problem}: a row starts {words[0][:40]!r}. Start each with its word and a space.")
    return stored


def check_binary_rows(name: str, words: list[bytes], matrix: Floats, rows_before: int, codec: str) -> None:
    """Refuse a word that holds a space. The rest of it is then read as numbers, and all after it is out of step."""
    starts = matrix[:, :_JUDGED_VALUES]
    for row in np.flatnonzero(~_are_plausible(starts).all(axis=1))[:1]:
        data = matrix[row].tobytes()
        for rest in re.finditer(rb" ", re.split(rb"[\0-\x1f]", data, maxsplit=1)[0]):
            shifted = np.frombuffer(data, "<f4", (len(data) - rest.end()) // 4, rest.end())
            word = (words[row].lstrip(b"\n") + b" " + data[: rest.start()]).decode(codec, "replace")
            if len(shifted) and _are_plausible(shifted).all() and "\ufffd" not in word:
                raise InputError(
                    f"{name}, row {rows_before + row + 1:,}: the word {word!r} holds a space, which ends a word in "
                    "this format. Export the vectors again as text, or with '_' in place of each space."
                )


def _are_plausible(values: Floats) -> Mask:
    with np.errstate(invalid="ignore"):
        return np.asarray((values == 0) | ((abs(values) > 1e-15) & (abs(values) < 1e6)))
