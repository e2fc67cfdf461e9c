"""The periods or groups of a table's rows, and the documents that are shuffled between them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wordfield.base.arrays import Ids, Indices, Offsets
from wordfield.base.errors import InputError, SettingError, counted, listing, option_name, warn
from wordfield.base.limits import MAX_PERIODS
from wordfield.base.progress import Note, Progress
from wordfield.sources.options import Column
from wordfield.studies.reading import Categories

_PERIODS = 5
_MAX_OWN_PERIODS = 8  # So few dates or numbers are a period each.
_AMPLE_TOKENS = 50_000  # Unless told otherwise, make fewer periods rather than smaller ones.
_MIN_TOKENS = 1_000
_MIN_DOCUMENTS = 6  # For the average period. With fewer, there are too few ways to shuffle them.
_MIN_BLOCKS = 20
_FROM_YEAR = re.compile(r"\d{4}(?:\D{1,2}\d{1,2}){0,5}[s年月日]?")


@dataclass(frozen=True)
class Periods:
    """Row i is in the period `labels[of_rows[i]]`, or with -1 in none."""

    labels: list[str]
    of_rows: Ids
    are_ordered: bool


def split(
    by: Column, values: list[str], codes: Ids, lengths: Offsets, count: int | None, breaks: Sequence[str]
) -> Periods:
    """Make periods from a column's values, given each row's code and its number of tokens."""
    if lost := int(np.count_nonzero((codes < 0) & (lengths > 0))):
        warn(f"Left out {counted(lost, 'row')} with no value in {by!r}.")
    if len(values) < 2:
        raise InputError(f"The column {by!r} holds {listing(values) or 'no value'}, and a change takes two or more.")
    tokens = np.bincount(codes + 1, lengths, len(values) + 1)[1:]
    order = _in_order(values)
    if order is None:
        if count or breaks or len(values) > MAX_PERIODS:
            odd = [value for value in values if not value[0].isdecimal()] or values
            raise InputError(
                f"The {len(values):,} values of {by!r} cannot be put in order and split into periods: it holds "
                f"{listing(odd, 3)}. Give numbers, dates such as 2024-05-31, or up to {MAX_PERIODS} groups as they "
                f"are. To leave a value out, set {option_name('missing')}."
            )
        parts = np.split(np.arange(len(values)), len(values))
    elif breaks:
        parts = _split_at(by, values, order, breaks)
    elif count is None and len(values) <= _MAX_OWN_PERIODS:
        parts = np.split(order, len(values))
    else:
        parts = _split_evenly(by, order, tokens, count or int(np.clip(tokens.sum() // _AMPLE_TOKENS, 2, _PERIODS)))
    labels = [_label(values[part[0]], values[part[-1]]) for part in parts]
    of_values = np.full(len(values) + 1, -1, np.int32)
    for period, part in enumerate(parts):
        of_values[part] = period
        if (size := int(tokens[part].sum())) < _MIN_TOKENS:
            remedy = f"make fewer {option_name('periods')}"
            if order is None:
                remedy = f"leave it out with {option_name('missing', labels[period])}"
            raise InputError(
                f"There is too little text for {labels[period]!r}: {counted(size, 'token')}, where each period needs "
                f"{_MIN_TOKENS:,} at the very least. Add text" + f", or {remedy}" * (len(parts) > 2) + "."
            )
    return Periods(labels, of_values[codes], order is not None)


def _label(first: str, last: str) -> str:
    return first if first == last else f"{first}{'-' if (first + last).isdecimal() else ' to '}{last}"


def _in_order(values: list[str]) -> Indices | None:
    """Sort numbers or dates. Return None for other values."""
    import polars as pl

    from wordfield.sources.timestamps import Timestamps

    timestamps = Timestamps()
    try:
        timestamps.add(pl.Series(values), "")
    except InputError:  # Such as 2024-5, 2024Q2, 1990s, or years among dates.
        if all(map(_FROM_YEAR.fullmatch, values)):
            numbers = [tuple(map(int, re.findall(r"\d+", value))) for value in values]
            return np.array(sorted(range(len(values)), key=numbers.__getitem__))
        shapes = {re.sub(r"\d", "0", value) for value in values}
        return np.argsort(values) if len(shapes) == 1 and shapes.pop().startswith("0000") else None
    return timestamps.order(np.zeros(len(values), np.int32))


def _split_evenly(by: Column, order: Indices, tokens: Offsets, count: int) -> list[Indices]:
    """Give the periods equal text, as nearly as whole values allow."""
    if count > len(order):
        raise SettingError(f"The column {by!r} has {len(order):,} values. Lower {option_name('periods')}.")
    ends, cuts = np.append(0, np.cumsum(tokens[order])), [0]
    for left in range(count, 1, -1):
        nearest = np.abs(ends - ends[cuts[-1]] - (ends[-1] - ends[cuts[-1]]) / left).argmin()
        cuts.append(int(np.clip(nearest, cuts[-1] + 1, len(order) - left + 1)))
    return np.split(order, cuts[1:])


def _split_at(by: Column, values: list[str], order: Indices, breaks: Sequence[str]) -> list[Indices]:
    """Start a period at each break."""
    span = f"{by!r}, which runs from {values[order[0]]} to {values[order[-1]]}"
    if (merged := _in_order([*breaks, *values])) is None:
        raise SettingError(f"Write {option_name('breaks')} like the values of {span}.")
    parts = np.split(order, np.flatnonzero(merged < len(breaks)) - np.arange(len(breaks)))
    if not all(map(len, parts)):
        raise SettingError(f"{option_name('breaks')} leaves a period with no rows of {span}.")
    return parts


def find_documents(
    periods: Periods, columns: Mapping[Column, Categories], resample_by: Column | None, progress: Progress
) -> tuple[Indices, str]:
    """Return the document of each row that has a period, and what makes a document.

    Rows of one document resemble each other, and shuffling them apart would make chance seem smaller than it is.
    So unless told, take the column with the largest groups that each lie within one period.
    """
    is_kept = periods.of_rows >= 0
    of_rows, needed = periods.of_rows[is_kept], _MIN_DOCUMENTS * len(periods.labels)

    def within_periods(codes: Ids) -> Indices:
        return np.unique(codes[is_kept].astype(np.int64) * MAX_PERIODS + of_rows, return_inverse=True)[1]

    if resample_by is not None:
        documents = within_periods(columns[resample_by].groups)
        if (count := int(documents.max()) + 1) < needed:
            raise InputError(
                f"{resample_by!r} makes {counted(count, 'document')}, and a test of {len(periods.labels)} periods "
                f"needs {needed}. Set {option_name('resample_by')} to a column with more values."
            )
        return documents, str(resample_by)
    nested = {}
    for name, column in columns.items():
        documents, count = within_periods(codes := column.groups), len(np.unique(codes[is_kept]))
        if needed <= count == documents.max() + 1 and 2 * count <= len(documents):
            nested[str(name)] = documents
    if nested:
        name = min(nested, key=lambda name: nested[name].max())
        note = f"The rows that share {name!r} are shuffled together, as one document. Choose another column with"
        progress(Note(note, {"resample_by": None}))
        return nested[name], name
    note = "No column groups the rows into enough documents, so runs of adjacent rows are shuffled. Name one with"
    progress(Note(note, {"resample_by": None}))
    if len(of_rows) < needed:
        raise InputError(f"A test of {len(periods.labels)} periods needs {needed} rows, and there are {len(of_rows)}.")
    return _runs(of_rows, needed), "adjacent rows"


def _runs(of_rows: Ids, needed: int) -> Indices:
    """Number the runs of rows of one period, and split them into blocks where the table is sorted, or nearly so."""
    places, is_start, sizes = np.arange(len(of_rows)), np.diff(of_rows, prepend=-1) != 0, np.bincount(of_rows)
    runs = np.cumsum(is_start) - 1
    is_sorted = np.isin(np.arange(len(sizes)), of_rows[2 * np.bincount(runs)[runs] > sizes[of_rows]])
    longest = np.where(is_sorted | (is_start.sum() < needed), np.maximum(sizes // _MIN_BLOCKS, 1), sizes)[of_rows]
    return np.asarray(np.cumsum((places - np.maximum.accumulate(places * is_start)) % longest == 0) - 1)


def bundled(documents: Indices, of_rows: Ids, limit: int, random: np.random.Generator) -> tuple[Indices, Indices]:
    """Return each row's bundle, and each bundle's period. A bundle is one document, unless there are over `limit`.

    Then it is some of one period's, at random. With as many in each, bundles are as exchangeable as documents.
    """
    periods = np.zeros(documents.max() + 1, np.intp)
    periods[documents] = of_rows
    size, bundles, sizes = -(-len(periods) // limit), np.zeros_like(periods), [0]
    for period in range(periods.max() + 1):
        own = random.permutation(np.flatnonzero(periods == period))
        count = max(round(len(own) / size), min(len(own), _MIN_BLOCKS))
        bundles[own] = sum(sizes) + np.arange(len(own)) % count
        sizes.append(count)
    return bundles[documents], np.repeat(np.arange(len(sizes) - 1), sizes[1:])
