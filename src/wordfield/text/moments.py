"""Numbers, dates and times as logs write them, turned into keys to sort by."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordfield.base.checks import spelled
from wordfield.base.errors import InputError

_MOMENT = re.compile(
    r"(?P<a>\d{1,4})(?P<ab>[-/. 年])(?P<b>\d\d?|[A-Za-z]{3})(?P<bc>[-/. 月])(?P<c>\d{1,4})(?P<end>日?)"
    r"(?:(?P<gap>[T :_]|,? {1,2}|)\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d+)?)?(?P<half> ?[AaPp][Mm])?"
    r"(?P<space> ?)(?:(?P<utc>Z|UTC|GMT)|(?P<offset>[+-]\d\d(?::?\d\d)?))?)?"
)
_TIME_ALONE = r"^(\d\d?:)"


def _layout(value: str, day_first: bool) -> str | None:
    """Return the strptime format of a date or a date and time."""
    if not (parts := _MOMENT.fullmatch(value)):
        return None
    month = "%b" if parts["b"].isalpha() else "%m"
    if len(parts["a"]) == 4:
        a, b, c = "%Y", month, "%d"
    else:
        a, b = ("%d", month) if day_first else (month, "%d")
        c = "%Y" if len(parts["c"]) == 4 else "%y"
    date = f"{a}{parts['ab']}{b}{parts['bc']}{c}{parts['end']}"
    if parts["gap"] is None:
        return date
    time = ("%I:%M" if parts["half"] else "%H:%M") + (":%S" if parts["seconds"] else "")
    if parts["fraction"]:  # polars reads a fixed number of digits several times faster.
        time += {4: "%.3f", 7: "%.6f", 10: "%.9f"}.get(len(parts["fraction"]), "%.f")
    half = re.sub(r"\w+", "%p", parts["half"] or "")
    return f"{date}{parts['gap']}{time}{half}{parts['space']}{'%#z' if parts['offset'] else parts['utc'] or ''}"


def _dates(values: pl.Series, day_first: bool) -> pl.Series:
    """Return microseconds in UTC, a layout at a time, and null from the first value that is no date."""
    if re.match(_TIME_ALONE, values[0]):
        values = values.str.replace(_TIME_ALONE, "2000-01-01 $1")
    keys = pl.Series(dtype=pl.Int64).clear(len(values))
    while keys.has_nulls():
        first = keys.is_null().arg_true()[0]
        if layout := _layout(values[first], day_first):
            keys = keys.fill_null(
                values.str.to_datetime(layout, time_unit="us", strict=False, cache=False).to_physical()
            )
        if keys[first] is None:
            break
    return keys


_READINGS: dict[str, Callable[[pl.Series], pl.Series]] = {
    "integers": lambda values: values.cast(pl.Int64, strict=False),  # Nanoseconds have more digits than a float.
    "numbers": lambda values: values.cast(pl.Float64, strict=False),
    "day first": partial(_dates, day_first=True),
    "month first": partial(_dates, day_first=False),
}


class Moments:
    """Collects a column, in every reading that fits all of it so far."""

    def __init__(self) -> None:
        self._keys: dict[str, list[NDArray[Any]]] = {name: [] for name in _READINGS}

    def add(self, cells: pl.Series, place: str) -> None:
        """Take more cells, none of them empty."""
        if cells.is_empty():
            return
        values = cells.str.strip_chars()
        twins = {"numbers": "integers"}  # Readings that would give the same keys.
        if values.str.contains(r"^[0-9]{4}").all():
            twins["month first"] = "day first"
        fitted: dict[str, NDArray[Any]] = {}
        farthest = 0
        for name in self._keys:
            if twins.get(name) in fitted:
                fitted[name] = fitted[twins[name]]
                continue
            keys = _READINGS[name](values)
            if keys.has_nulls():
                farthest = max(farthest, keys.is_null().arg_true()[0])
            else:
                fitted[name] = keys.to_numpy()
        if not fitted:
            raise InputError(
                f"{place} holds {values[farthest][:60]!r}, which cannot be put in order with the rest. "
                f"{spelled('order_by')} takes numbers, or times such as 2024-05-31 14:05:00."
            )
        self._keys = {name: [*self._keys[name], keys] for name, keys in fitted.items()}

    def order(self, groups: NDArray[np.int32]) -> NDArray[np.intp]:
        """Return the cells' places, sorted by group and then by time. Ties keep their order."""
        first, *others = (np.concatenate([np.zeros(0, np.int64), *keys]) for keys in self._keys.values())
        order = by_group(groups, np.argsort(first, kind="stable"))
        is_doubtful = list(self._keys) == ["day first", "month first"] and not np.array_equal(first, others[0])
        if is_doubtful and not np.array_equal(order, by_group(groups, np.argsort(others[0], kind="stable"))):
            raise InputError(
                "The dates to order by could have the day or the month first, and the order depends on which. "
                "Write them as 2024-05-31."
            )
        return order


def by_group(groups: NDArray[np.int32], order: NDArray[np.intp]) -> NDArray[np.intp]:
    """Sort places by their group, and within it keep their order. Sorting plain numbers is the quickest way."""
    both = groups[order].astype(np.int64) << 32 | np.arange(len(order))
    return np.take(order, np.sort(both) & 0xFFFFFFFF)
