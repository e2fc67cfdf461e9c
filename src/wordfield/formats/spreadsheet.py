"""Vectors as pandas, R or a spreadsheet saves them: a column of words, and one for each dimension."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from wordfield.base.errors import InputError, counted
from wordfield.base.limits import MOST_VECTOR_LINE_BYTES
from wordfield.base.reading import Decoding, Stream, text_lines
from wordfield.formats.plain import NUMBER, count_numbers, first_lines
from wordfield.formats.rows import Floats, Rows, Stored

_BATCH_VALUES = 1 << 18
_MOST_HEADINGS = 5


class Layout(NamedTuple):
    """Where a table has its words and numbers."""

    separator: str
    headings: int  # Filled rows above the vectors.
    word: int
    numbers: slice


def find_layout(lines: list[str]) -> Layout | None:
    """Return None if the lines are no such table. Tabs part plain vectors, unless pandas wrote a header."""
    for separator in ";,\t":  # Beside semicolons, commas are decimal marks.
        with suppress(csv.Error):
            for headings, (line, cells) in enumerate(islice(_records(lines, separator), _MOST_HEADINGS + 1)):
                if _is_heading(cells):
                    continue
                # Words such as `1,000` may start lines that spaces part.
                is_table = count_numbers(lines[line - 1]) < len(cells) - 1
                is_table = lines[0].startswith("\t") if separator == "\t" else is_table
                if is_table and (columns := _find_columns(cells)):
                    return Layout(separator, headings, *columns)
                break
    return None


def read(stream: Stream, decoding: Decoding, limit: int | None) -> Stored:
    """Read the rows below any titles and header."""
    layout = find_layout(first_lines(stream, decoding))
    assert layout
    records = _records(text_lines(stream, decoding, MOST_VECTOR_LINE_BYTES), layout.separator)
    rows = Rows(stream.name, layout.numbers.stop - layout.numbers.start, None, limit)
    body = islice(records, layout.headings, None)
    try:
        while some := list(islice(body, min(rows.room, max(_BATCH_VALUES // rows.dim, 1)))):
            matrix = np.array([_vector(cells, layout, f"{stream.name}, line {line:,}") for line, cells in some])
            rows.add([cells[layout.word].strip(" ") or cells[layout.word] for _, cells in some], matrix)
    except csv.Error as error:
        raise InputError(f"{stream.name}, after row {len(rows):,}: {error}. Look for a stray quote.") from None
    return rows.finish()


def _records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each filled row's line and cells, less the empty ones at its end."""
    reader = csv.reader(lines, delimiter=separator)
    for cells in reader:
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield reader.line_num, cells


def _vector(cells: list[str], layout: Layout, place: str) -> Floats:
    numbers = cells[layout.numbers]
    if len(cells) == max(layout.numbers.stop, layout.word + 1):
        numbers = numbers if layout.separator == "," else [cell.replace(",", ".") for cell in numbers]
        with suppress(ValueError), np.errstate(over="ignore"):  # Too large a number is reported as infinity.
            return np.array(list(map(float, numbers)), np.float32)
    expected = counted(layout.numbers.stop - layout.numbers.start, "number")
    raise InputError(f"{place}: expected a word and {expected}. Mend or remove it.")


def _is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell.strip().replace(",", ".")) is not None


def _is_heading(cells: list[str]) -> bool:
    """Whether a row is a title, or names the dimensions, or numbers them as pandas does."""
    numbers = [cell.strip() for cell in cells if _is_number(cell)]
    names = {cell.strip().lower() for cell in cells if not _is_number(cell)}
    if not numbers:
        return True
    is_numbered = any(numbers == list(map(str, range(start, start + len(numbers)))) for start in (0, 1))
    return is_numbered and bool(names) and names <= {"", "word", "words", "token", "term", "item", "id", "index"}


def _find_columns(cells: list[str]) -> tuple[int, slice] | None:
    """The word comes first, or last, or after the row's number. A word in the first column may be a whole number."""
    others, last = [i for i, cell in enumerate(cells) if not _is_number(cell)], len(cells) - 1
    if last and (others == [0] or (not others and cells[0].isdecimal())):
        return 0, slice(1, last + 1)
    if others == [1] and last > 1 and cells[0] in ("0", "1"):
        return 1, slice(2, last + 1)
    return (last, slice(0, last)) if others == [last] and last > 1 and not count_numbers(cells[last]) else None
