"""Numbers, dates and times as logs write them, turned into keys to sort by."""

import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordfield.base.errors import InputError, option_name

_TIMESTAMP = re.compile(
    r"(?P<a>\d{1,4})(?P<ab>[-/. 年])(?P<b>\d\d?|[A-Za-z]{3})(?P<bc>[-/. 月])(?P<c>\d{1,4})(?P<end>日?)"
    r"(?:(?P<gap>[T :_]|,? {1,2}|)\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d+)?)?(?P<half> ?[AaPp][Mm])?"
    r"(?P<space> ?)(?:(?P<utc>Z|UTC|GMT)|(?P<offset>[+-]\d\d(?::?\d\d)?))?)?"
)
_YEARS_AHEAD = 5  # Past that, a year of two digits is one of the last century.
_TIME_ALONE = r"^(\d\d?:)"
_DURATION = r"^(?:(-?\d+) days?,? \+?)?(\d+):(\d\d):(\d\d(?:\.\d+)?)$"  # As pandas and Python write one.
_GROUPED = r"^(?:\d{1,3}|[1-9]\d{0,2}(?:\.\d{3})+)$"  # As much of Europe writes 1200.
_DATE_READINGS = ("day first", "month first", "year first")
_DECADE = 10 * 365 * 86_400 * 10**6
# Other notations, each with a usual one. They are tried only where no reading fits.
_NORMALIZATIONS = {
    r"\s+": " ",
    r"^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? ": "",
    r"^([A-Za-z]{3})[a-z]*\.? (\d\d?),? (\d{4})": "$2 $1 $3",
    r"^(\d\d? [A-Za-z]{3})[a-z]+": "$1",
    r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)": "$1-$2-$3 $4:$5:",
    r" (\d\d?)[.时](\d\d)[.分](\d\d)秒?": " $1:$2:$3",
    r"(:\d\d),(\d)": "$1.$2",
    r" (?:GMT)?([+-]\d{4})(?: .*)?$": " $1",
    r"上午 ?(.+)": "$1 AM",
    r"下午 ?(.+)": "$1 PM",
    r"^(\d{4,}|0),(\d+)$": "$1.$2",  # A decimal comma, where it cannot be one between thousands.
    r"^(\d+),(\d\d?|\d{4,})$": "$1.$2",
}


def _layout(value: str, reading: str) -> str | None:
    """Return the strptime format of a date or a date and time."""
    if not (parts := _TIMESTAMP.fullmatch(value)):
        return None
    month = "%b" if parts["b"].isalpha() else "%m"
    if len(parts["a"]) == 4:
        a, b, c = "%Y", month, "%d"
    elif reading == "year first":
        if len(parts["a"]) != 2 or len(parts["c"]) > 2 or parts["b"].isalpha():
            return None
        a, b, c = "%y", month, "%d"
    else:
        a, b = ("%d", month) if reading == "day first" else (month, "%d")
        c = "%Y" if len(parts["c"]) == 4 else "%y"
    date = f"{a}{parts['ab']}{b}{parts['bc']}{c}{parts['end']}"
    if parts["gap"] is None:
        return date
    time = ("%I:%M" if parts["half"] else "%H:%M") + (":%S" if parts["seconds"] else "")
    if parts["fraction"]:  # polars reads a fixed number of digits several times faster.
        time += {4: "%.3f", 7: "%.6f", 10: "%.9f"}.get(len(parts["fraction"]), "%.f")
    half = re.sub(r"\w+", "%p", parts["half"] or "")
    return f"{date}{parts['gap']}{time}{half}{parts['space']}{'%#z' if parts['offset'] else parts['utc'] or ''}"


def _dates(values: pl.Series, reading: str) -> pl.Series:
    """Return microseconds in UTC, a layout at a time, and null from the first value that is no date."""
    if re.match(_TIME_ALONE, values[0]):
        values = values.str.replace(_TIME_ALONE, "2000-01-01 $1")
    keys = pl.Series(dtype=pl.Int64).clear(len(values))
    while keys.has_nulls():
        first = keys.is_null().arg_true()[0]
        if layout := _layout(values[first], reading):
            dates = values.str.to_datetime(layout, time_unit="us", strict=False, cache=False)
            if "%y" in layout:  # polars takes 65 for 2065.
                is_late = (dates.dt.year() > time.gmtime().tm_year + _YEARS_AHEAD).fill_null(False)
                dates = dates.dt.offset_by("-100y").zip_with(is_late, dates)
            keys = keys.fill_null(dates.to_physical())
        if keys[first] is None:
            break
    return keys


def _seconds(values: pl.Series) -> pl.Series:
    if not re.match(_DURATION, values[0]):
        return pl.Series(dtype=pl.Float64).clear(len(values))
    days, hours, minutes, seconds = values.str.extract_groups(_DURATION).struct.unnest().cast(pl.Float64)
    return ((days.fill_null(0) * 24 + hours) * 60 + minutes) * 60 + seconds


def _normalized(values: pl.Series) -> pl.Series:
    for other, usual in _NORMALIZATIONS.items():
        values = values.str.replace_all(other, usual)
    return values


_READINGS: dict[str, Callable[[pl.Series], pl.Series]] = {
    "integers": lambda values: values.cast(pl.Int64, strict=False),  # Nanoseconds have more digits than a float.
    "numbers": lambda values: values.cast(pl.Float64, strict=False),
    "thousands": lambda values: (
        values.str.extract(_GROUPED, 0).str.replace_all(".", "", literal=True).cast(pl.Int64, strict=False)
    ),
    **{reading: partial(_dates, reading=reading) for reading in _DATE_READINGS},
    "durations": _seconds,
}


class Timestamps:
    """Collects a column, in every reading that fits all of it so far."""

    def __init__(self) -> None:
        self._keys: dict[str, list[NDArray[Any]]] = {name: [] for name in _READINGS}

    def add(self, cells: pl.Series, place: str) -> None:
        """Take more cells, none of them empty."""
        if cells.is_empty():
            return
        values = cells.str.strip_chars()
        fitted, farthest = self._fit(values)
        if not fitted:
            fitted, farthest = self._fit(_normalized(values))
        if not fitted:
            raise InputError(
                f"{place} holds {values[farthest][:60]!r}, which cannot be put in order with the rest. "
                f"{option_name('order_by')} takes numbers, or times such as 2024-05-31 14:05:00."
            )
        self._keys = {name: [*self._keys[name], keys] for name, keys in fitted.items()}

    def _fit(self, values: pl.Series) -> tuple[dict[str, NDArray[Any]], int]:
        """Return the keys in each reading that fits, and the farthest place at which another failed."""
        twins = {"numbers": "integers", "thousands": "integers"}  # Readings that would give the same keys.
        if values.str.contains(r"^(?:[0-9]{4}|[0-9]{1,2}:)").all():
            twins |= {"month first": "day first", "year first": "day first"}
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
        return fitted, farthest

    def order(self, groups: NDArray[np.int32]) -> NDArray[np.intp]:
        """Return the cells' places, sorted by group and then by time. Ties keep their order."""
        if not any(self._keys.values()):
            return _by_group(groups, np.arange(len(groups)))
        first, *others = self._rivals().items()
        order = _by_group(groups, np.argsort(first[1], kind="stable"))
        for name, keys in others:
            if not np.array_equal(order, _by_group(groups, np.argsort(keys, kind="stable"))):
                if name == "thousands":
                    raise InputError(
                        "The numbers to order by could have a decimal point or one between thousands, as in 1.200, "
                        "and the order depends on which. Write them as 1200 or as 1.2."
                    )
                raise InputError(
                    f"The dates to order by could have the {first[0].split()[0]} or the {name}, "
                    "and the order depends on which. Write them as 2024-05-31."
                )
        return order

    def _rivals(self) -> dict[str, NDArray[Any]]:
        """Return the keys of the first reading that fits, and of each other likely one."""
        best = next(iter(self._keys))
        rivals = {best: np.concatenate([np.zeros(0, np.int64), *self._keys[best]])}
        if best == "numbers" and "thousands" in self._keys:
            return rivals | {"thousands": np.concatenate(self._keys["thousands"])}
        for name, keys in self._keys.items() if best in _DATE_READINGS else ():
            if name in _DATE_READINGS and not all(map(np.array_equal, keys, self._keys[best])):
                rivals[name] = np.concatenate(keys)
        if len(rivals) == 1:
            return rivals
        # Taking days for years spreads one month over thirty years.
        spans = {name: int(np.ptp(keys)) for name, keys in rivals.items()}
        return {name: keys for name, keys in rivals.items() if spans[name] < _DECADE + 4 * min(spans.values())}


def _by_group(groups: NDArray[np.int32], order: NDArray[np.intp]) -> NDArray[np.intp]:
    """Sort places by their group, and within it keep their order. Sorting plain numbers is the quickest way."""
    both = groups[order].astype(np.int64) << 32 | np.arange(len(order))
    return np.take(order, np.sort(both) & 0xFFFFFFFF)
