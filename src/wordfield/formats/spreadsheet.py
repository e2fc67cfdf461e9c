"""Vectors as pandas, R or a spreadsheet saves them: a column of words, and one for each dimension."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.decoding import Decoding, text_lines
from wordfield.base.errors import InputError, counted, listing
from wordfield.base.limits import MAX_VECTOR_LINE_BYTES
from wordfield.base.reading import Stream
from wordfield.formats import column_names
from wordfield.formats.plain import NUMBER, count_numbers, first_lines
from wordfield.formats.rows import Rows, Stored

_BATCH_VALUES = 1 << 18
_MAX_HEADINGS = 5
_SAMPLE_ROWS = 20
_LONGEST_CHANCE_RUN = 10  # A vector that someone typed may well be 1, 2, 3.


class Layout(NamedTuple):
    """How a table starts."""

    separator: str
    headings: int  # Filled rows above the vectors.
    names: list[str] | None  # One for each column, if there is a header.
    sample: list[list[str]]  # The first vectors' cells.


class Columns(NamedTuple):
    """Where a table has its words, numbers and counts."""

    word: int
    numbers: Sequence[int]
    count_at: int | None = None


def find_layout(lines: list[str]) -> Layout | None:
    """Return None if the lines are no such table. Tabs part plain vectors, unless there is a header."""
    for separator in ";,\t":  # Beside semicolons, commas are decimal marks.
        with suppress(csv.Error):
            if layout := _layout(lines, separator):
                return layout
    return None


def read(stream: Stream, decoding: Decoding, limit: int | None) -> Stored:
    """Read the rows below any titles and header."""
    layout = find_layout(first_lines(stream, decoding))
    assert layout
    columns = (
        _named_columns(stream.name, layout.names, layout.sample) if layout.names else _find_columns(layout.sample[0])
    )
    assert columns
    records = _records(text_lines(stream, decoding, MAX_VECTOR_LINE_BYTES), layout.separator)
    rows, counts = Rows(stream.name, len(columns.numbers), None, limit), []
    body, vector = islice(records, layout.headings, None), _vector_reader(stream.name, layout, columns)
    try:
        while some := list(islice(body, min(rows.room, max(_BATCH_VALUES // rows.dim, 1)))):
            matrix = np.array([vector(line, cells) for line, cells in some])
            rows.add([cells[columns.word].strip(" ") or cells[columns.word] for _, cells in some], matrix)
            if (at := columns.count_at) is not None:
                counts += ["".join(cells[at : at + 1]).strip() or "0" for _, cells in some]
    except csv.Error as error:
        raise InputError(f"{stream.name}, after row {len(rows):,}: {error}. Look for a stray quote.") from None
    are_counts = counts and all(count.isdecimal() and len(count) < 19 for count in counts)  # As int64 holds them.
    return rows.finish(np.array(list(map(int, counts)), np.int64) if are_counts else None)


def _layout(lines: list[str], separator: str) -> Layout | None:
    records = list(islice(_records(lines, separator), _MAX_HEADINGS + _SAMPLE_ROWS))
    table = [cells for _, cells in records]
    for headings, (line, cells) in enumerate(records[: _MAX_HEADINGS + 1]):
        if _is_heading(cells, table[headings + 1 :], separator):
            continue
        names = _names(table[headings - 1], cells) if headings else None
        if separator == "\t":
            is_table = lines[0].startswith("\t") or (names and len(cells) > 2)
        else:  # Words such as `1,000` may start lines that spaces part.
            is_table = count_numbers(lines[line - 1]) < len(cells) - 1
        sample = [row for row in table[headings:] if len(row) == len(cells)]
        return Layout(separator, headings, names, sample) if is_table and (names or _find_columns(cells)) else None
    return None


def _records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each filled row's line and cells, less the empty ones at its end."""
    reader = csv.reader(lines, delimiter=separator)
    for cells in reader:
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield reader.line_num, cells


def _vector_reader(file: str, layout: Layout, columns: Columns) -> Callable[[int, list[str]], Floats]:
    first, last = columns.numbers[0], columns.numbers[-1]
    is_run = last - first + 1 == len(columns.numbers)
    pick = itemgetter(slice(first, last + 1)) if is_run else itemgetter(*columns.numbers)
    width = len(layout.sample[0])

    def vector(line: int, cells: list[str]) -> Floats:
        if len(cells) == width:
            numbers = pick(cells) if layout.separator == "," else [cell.replace(",", ".") for cell in pick(cells)]
            with suppress(ValueError), np.errstate(over="ignore"):  # Too large a number is reported as infinity.
                return np.array(list(map(float, numbers)), np.float32)
        expected = counted(len(columns.numbers), "number")
        raise InputError(f"{file}, line {line:,}: expected a word and {expected}. Mend or remove it.")

    return vector


def _is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell.strip().replace(",", ".")) is not None


def _is_fraction(cell: str) -> bool:
    return _is_number(cell) and not cell.strip().lstrip("+-").isdecimal()


def _mostly(test: Callable[[str], bool], cells: Sequence[str]) -> bool:
    return 2 * sum(map(test, cells)) > len(cells)


def _is_heading(cells: list[str], below: list[list[str]], separator: str) -> bool:
    """Whether a row is a title, or names the dimensions, or numbers them as pandas does."""
    numbers = [cell.strip() for cell in cells if _is_number(cell)]
    if not numbers:
        return True
    if not any(numbers == list(map(str, range(start, start + len(numbers)))) for start in (0, 1)):
        return False
    names = {cell.strip().lower() for cell in cells if not _is_number(cell)}
    usual = {""} if separator == "\t" else {"", "id", "index", *column_names.WORD_NAMES}
    if (names and names <= usual) or len(numbers) > _LONGEST_CHANCE_RUN:
        return True
    values = [cell for row in below for cell, above in zip(row[::-1], cells[::-1], strict=False) if _is_number(above)]
    return numbers[:2] == ["0", "1"] and _mostly(_is_fraction, values)


def _names(header: list[str], cells: list[str]) -> list[str] | None:
    """Give each cell its column's name, unless the row above is a title. R gives none to the column of row names."""
    names = [name.strip() for name in header]
    if len(names) == len(cells) - 1:
        return [*names, ""] if _is_fraction(cells[0]) and not _is_number(cells[-1]) else ["", *names]
    return names if len(names) == len(cells) else None


def _named_columns(file: str, names: list[str], sample: list[list[str]]) -> Columns:
    columns = list(zip(*sample, strict=True))
    word = _word_column(names, columns)
    run = column_names.series(names)
    numeric = [i for i, cells in enumerate(columns) if i != word and (names[i] in run or any(map(_is_number, cells)))]
    numbers = [numeric[i] for i in column_names.dimensions(file, [names[i] for i in numeric])]
    if word is None or not numbers:
        raise InputError(
            f"{file} must have one column of words, or one named 'word', and one for each dimension. "
            f"Its columns are {listing(names)}."
        )
    return Columns(word, numbers, next((i for i in numeric if column_names.is_count(names[i])), None))


def _word_column(names: list[str], columns: list[tuple[str, ...]]) -> int | None:
    """Take the column that is named so, or the only one of text, or else one of ids rather than the row's number."""
    lowered = [name.lower() for name in names]
    if "word" in lowered:
        return lowered.index("word")
    texts = [i for i, cells in enumerate(columns) if _mostly(lambda cell: not _is_number(cell), cells)]
    if texts:
        return texts[0] if len(texts) == 1 else None
    whole = [
        i for i, name in enumerate(names) if not column_names.is_count(name) and not _mostly(_is_fraction, columns[i])
    ]
    run = column_names.series(names)
    named = [i for i in whole if lowered[i] in column_names.WORD_NAMES or column_names.is_id(names[i])]
    beside_run = [i for i in whole if run and names[i] not in run and not column_names.is_index(names[i])]
    return next(iter(named + beside_run + [i for i in whole if i == 0]), None)


def _find_columns(cells: list[str]) -> Columns | None:
    """With no header, the word comes first, or last, or after the row's number. A first one may be a whole number."""
    others, last = [i for i, cell in enumerate(cells) if not _is_number(cell)], len(cells) - 1
    if last and (others == [0] or (not others and cells[0].isdecimal())):
        return Columns(0, range(1, last + 1))
    if others == [1] and last > 1 and cells[0] in ("0", "1"):
        return Columns(1, range(2, last + 1))
    return Columns(last, range(last)) if others == [last] and last > 1 and not count_numbers(cells[last]) else None
