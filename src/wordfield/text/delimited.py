"""CSV and TSV as people save them: any usual separator, titles above the header, no header, stray quotes."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import chain, islice, tee

from wordfield.base.errors import InputError, counted
from wordfield.base.progress import Note, Progress
from wordfield.text.columns import SAMPLE_ROWS, TEXT_NAMES, Column, Table, count_words, folded

Record = tuple[int, list[str]]  # The line that it starts on, and its fields.

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # For one column: a character that text does not hold.
_MOST_TITLE_ROWS = 10
_NUMBER = re.compile(r"[-+]?[\d.,]*\d%?")


def read_delimited(name: str, lines: Iterator[str], usual: str, column: Column | None, progress: Progress) -> Table:
    """Read a table whose suffix suggests the separator `usual`. Naming a column helps to find the header."""
    csv.field_size_limit(2**31 - 1)
    opening = next(lines, "\n")
    declared = re.fullmatch(r"sep=(.)\s*", opening, re.IGNORECASE)  # Excel's own hint
    (lines,) = tee(chain(["\n" if declared else opening], lines), 1)  # Copies of a tee read ahead without consuming.
    separator = declared[1] if declared else _separator(lines, usual, column)
    records = _records(lines, separator)
    first = list(islice(records, SAMPLE_ROWS))
    start, has_header = _find_header([fields for _, fields in first], column)
    if titles := sum(map(_filled, (fields for _, fields in first[:start]))):
        progress(Note(f"{name}: passed over {counted(titles, 'title cell')} above the header."))
    body = first[start + has_header :]
    if has_header:
        columns = [field.strip() for field in first[start][1]]
    else:
        widths = Counter(len(fields) for _, fields in body)
        columns = [f"column {i + 1}" for i in range(widths.most_common(1)[0][0] if body else 1)]

    def cells(index: int) -> Iterator[str]:
        for line, fields in chain(body, records):
            if len(fields) > len(columns) and _filled(fields[len(columns) :]):
                raise InputError(
                    f"{name}, line {line:,}: {len(fields)} fields where the table has {len(columns)}. "
                    f"Put quotes around text that holds {separator!r}."
                )
            yield fields[index] if index < len(fields) else ""

    return Table(name, columns, [fields for _, fields in body], cells)


def _records(lines: Iterable[str], separator: str) -> Iterator[Record]:
    """Parse strictly. A quote that opens no well-formed field is text, and swallows no later rows."""
    source = iter(lines)
    taken: list[str] = []
    given_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := given_back.popleft() if given_back else next(source, ""):
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for fields in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True):
                if len(fields) > 1 or taken[0].strip() or separator == _NO_SEPARATOR:  # There, it is an empty cell.
                    yield number, fields or [""]
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield number, _loose_fields(taken[0].rstrip("\n"), separator)
            number += 1
            given_back.extendleft(reversed(taken[1:]))
            taken.clear()


def _loose_fields(line: str, separator: str) -> list[str]:
    """Split one line, honouring only quotes that open at a field's start and close at its end."""
    mark = re.escape(separator)
    fields = re.findall(rf'(?:^|{mark}) *(?:"(.*?)" *(?={mark}|$)|([^{mark}]*))', " " + line)
    return [quoted.replace('""', '"') or bare for quoted, bare in fields]


def _filled(fields: Iterable[str]) -> int:
    return sum(bool(field.strip()) for field in fields)


def _separator(lines: Iterator[str], usual: str, column: Column | None) -> str:
    """Choose the separator that gives the most rows one width, or none if the lines are one column."""
    if _is_header([next((line for line in copy(lines) if line.strip()), "").strip(' "\n')], [], column):
        return _NO_SEPARATOR

    def fit(separator: str) -> tuple[bool, float]:
        rows = [fields for _, fields in islice(_records(copy(lines), separator), SAMPLE_ROWS)]
        start, has_header = _find_header(rows, column)
        if has_header and len(rows[start]) > 1:
            rows, width = rows[start:], len(rows[start])
        else:
            has_header, width = False, Counter(map(len, rows)).most_common(1)[0][0] if rows else 1
        share = sum(len(row) == width for row in rows) / len(rows) if width > 1 else 0
        return has_header and share > 0.2, share

    # The first wins a tie: a tab is hardly ever part of the text.
    fits = {separator: fit(separator) for separator in "\t" + usual + _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    has_header, share = fits[best]
    return best if has_header or share >= 0.8 else _NO_SEPARATOR


def _find_header(rows: list[list[str]], column: Column | None) -> tuple[int, bool]:
    """Return the row where the table starts, and whether that row is a header."""
    widths = Counter(filter(None, map(_filled, rows)))
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    filled = [i for i, row in enumerate(rows) if _filled(row)]
    for i in filled[:_MOST_TITLE_ROWS]:
        # A title fills fewer cells than the rows do, but pandas leaves the first header cell empty too.
        is_whole = _filled(rows[i]) + (not rows[i][0].strip()) >= usual
        # In one column, titles look like rows, and only a known name can mark a header below them.
        below = rows[i + 1 :] if usual > 1 or i == filled[0] else []
        if (is_whole or _names_column(rows[i], column)) and _is_header(rows[i], below, column):
            return i, True
        if is_whole and usual > 1:
            break
    return 0, False


def _names_column(row: list[str], column: Column | None) -> bool:
    names = set(map(folded, row))
    return isinstance(column, str) and not column.isdecimal() and folded(column) in names


def _is_header(row: list[str], below: list[list[str]], column: Column | None) -> bool:
    """Whether a row names the columns: its cells are short, and unlike the cells below them."""
    if _names_column(row, column):
        return True
    if any(_NUMBER.fullmatch(cell.strip()) or count_words(cell) > 6 for cell in row):
        return False
    if TEXT_NAMES & set(map(folded, row)):
        return True
    unlike = _filled(row) > 1 and not below  # An export with no rows.
    for index, cell in enumerate(row):
        values = [other[index].strip() for other in below if index < len(other) and other[index].strip()]
        if cell.strip() in values:
            return False
        if cell.strip() and values:
            are_numbers = all(map(_NUMBER.fullmatch, values))
            are_labels = 3 * len(set(values)) <= len(values)
            are_longer = count_words(cell) <= 1 < min(map(count_words, values[:20]))
            unlike |= are_numbers or are_labels or are_longer
    return unlike
