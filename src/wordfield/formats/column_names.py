"""What the names of a table's columns say about the vectors in it."""

import re
from collections import Counter
from collections.abc import Sequence

from wordfield.base.errors import listing, warn

WORD_NAMES = ("word", "words", "token", "term", "item")

_COUNT = re.compile("counts?|freq|frequency", re.I)
_INDEX = re.compile(r"|index|unnamed: \d+|\.\.\.1|__index_level_\d+__", re.I)  # As pandas and R name a row's number.
_ID = re.compile(r"(?i:id|rank|.*[ _]id)|.*[a-z]I[dD]")
_NUMBERED = re.compile(r"(\D*)\d+")


def is_count(name: str) -> bool:
    """Whether a column says how often each word occurs."""
    return bool(_COUNT.fullmatch(name))


def is_index(name: str) -> bool:
    """Whether a column has no name of its own."""
    return bool(_INDEX.fullmatch(name))


def is_id(name: str) -> bool:
    """Whether a column's numbers only tell the rows apart."""
    return bool(_ID.fullmatch(name))


def series(names: Sequence[str]) -> set[str]:
    """Return the names of the longest run such as 0, 1, 2 or d0, d1, d2, if there is one."""
    stems = {name: found[1] for name in names if not is_index(name) and (found := _NUMBERED.fullmatch(name))}
    sizes = Counter(stems.values())
    longest = max([2, *sizes.values()])
    return {name for name, stem in stems.items() if sizes[stem] == longest}


def dimensions(file: str, names: Sequence[str]) -> list[int]:
    """Choose among columns of numbers: a numbered run of them, or else all that are no count, index or id."""
    measures = [i for i, name in enumerate(names) if not (is_count(name) or is_index(name) or is_id(name))]
    run = series([names[i] for i in measures])
    if run and (others := [names[i] for i in measures if names[i] not in run]):
        warn(f"{file}: the numbered columns are the dimensions, so these are left out: {listing(others, 5)}.")
    return [i for i in measures if not run or names[i] in run]
