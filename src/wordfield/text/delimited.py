"""CSV and TSV as people save them: any usual separator, titles above the header, no header, stray quotes."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import chain, count, islice, tee
from operator import itemgetter

from wordfield.base.errors import InputError, counted
from wordfield.base.progress import Note, Progress
from wordfield.text.columns import (
    BATCH_ROWS,
    SAMPLE_ROWS,
    TEXT_NAMES,
    Column,
    Columns,
    Table,
    as_batches,
    count_words,
    folded,
)
from wordfield.text.labelled import is_labelled, read_labelled

Record = tuple[int, list[str]]  # The line that it starts on, and its fields.

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # For one column: a character that text does not hold.
_MOST_TITLE_ROWS = 10
_BATCH_LINES = 512
_NUMBER = re.compile(r"[-+]?[\d.,]*\d%?")


def read_delimited(name: str, lines: Iterator[str], usual: str, column: Column | None, progress: Progress) -> Table:
    """Read a table whose suffix suggests the separator `usual`. Naming a column helps to find the header."""
    csv.field_size_limit(2**31 - 1)
    opening = next(lines, "\n")
    declared = re.fullmatch(r"sep=(.)\s*", opening, re.IGNORECASE)  # Excel's own hint
    (lines,) = tee(chain(["\n" if declared else opening], lines), 1)  # Copies of a tee read ahead without consuming.
    if is_labelled(islice(copy(lines), SAMPLE_ROWS)):
        return read_labelled(name, lines)
    separator = declared[1] if declared else _separator(lines, usual, column)
    first = list(islice(_records(copy(lines), separator), SAMPLE_ROWS))
    columns, body = _layout(name, first, column, progress)
    start = body[0][0] if body else 1
    rest = islice(lines, start - 1, None) if body else iter(())

    def rows(indices: Sequence[int], lines: Iterable[str] = rest, start: int = start) -> Iterator[Sequence[object]]:
        return _picked(name, _records(lines, separator, start), len(columns), separator, indices)

    def batches(indices: Sequence[int]) -> Iterator[Columns]:
        """Yield columns of short values, such as ids, without the spaces that pad them."""
        import polars as pl

        line = start
        while some := list(islice(rest, BATCH_ROWS)):
            if (split := _split_plain("".join(some), separator, len(columns), indices)) is None:
                for cells in as_batches(rows(indices, chain(some, rest), line)):
                    yield [pl.Series(column, dtype=pl.String).str.strip_chars(" ") for column in cells]
                return
            yield split
            line += len(some)

    return Table(name, columns, [fields for _, fields in body], rows, batches)


def _split_plain(text: str, separator: str, width: int, indices: Sequence[int]) -> Columns | None:
    """Let polars split lines that hold no quote and no surplus field. It would misread or misreport others."""
    import polars as pl

    if '"' in text or not separator.isascii():
        return None
    schema = {str(i): pl.String for i in range(width)}
    try:
        frame = pl.read_csv(text.encode(errors="replace"), has_header=False, separator=separator, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    return [frame.to_series(index).str.strip_chars(" ") for index in indices]


def grid_table(
    name: str, records: Iterator[Record], separator: str, column: Column | None, progress: Progress
) -> Table:
    """Make a table of rows of strings, which may start with titles and a header."""
    columns, body = _layout(name, list(islice(records, SAMPLE_ROWS)), column, progress)
    rows = partial(_picked, name, chain(body, records), len(columns), separator)
    return Table(name, columns, [fields for _, fields in body], rows)


def _layout(
    name: str, first: list[Record], column: Column | None, progress: Progress
) -> tuple[list[str], list[Record]]:
    """Return the names of the columns, and those of the first records that stand below them."""
    start, has_header = _find_header([fields for _, fields in first], column)
    if titles := sum(map(_filled, (fields for _, fields in first[:start]))):
        progress(Note(f"{name}: passed over {counted(titles, 'title cell')} above the header."))
    body = first[start + has_header :]
    if has_header:
        columns = [field.strip() for field in first[start][1]]
    else:
        widths = Counter(len(fields) for _, fields in body)
        columns = [f"column {i + 1}" for i in range(widths.most_common(1)[0][0] if body else 1)]
    return columns, body


def _picked(
    name: str, records: Iterator[Record], width: int, separator: str, indices: Sequence[int]
) -> Iterator[Sequence[object]]:
    def pick(batch: list[Record]) -> Iterable[Sequence[object]]:
        grid = list(map(itemgetter(1), batch))
        if set(map(len, grid)) != {width}:
            for line, fields in batch:
                if _filled(fields[width:]):
                    raise InputError(
                        f"{name}, line {line:,}: {len(fields)} fields where the table has {width}. "
                        f"Put quotes around text that holds {separator!r}."
                    )
            grid = [fields + [""] * (width - len(fields)) for fields in grid]
        return zip(*(map(itemgetter(index), grid) for index in indices), strict=True)

    return chain.from_iterable(map(pick, iter(lambda: list(islice(records, _BATCH_LINES)), [])))


def _records(lines: Iterable[str], separator: str, number: int = 1) -> Iterator[Record]:
    """Parse strictly. A quote that opens no well-formed field is text, and swallows no later rows."""
    return chain.from_iterable(_record_batches(lines, separator, number))


def _record_batches(lines: Iterable[str], separator: str, number: int) -> Iterator[Iterable[Record]]:
    parse = partial(csv.reader, delimiter=separator, strict=True, skipinitialspace=True)
    source = iter(lines)
    taken: list[str] = []
    given_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := given_back.popleft() if given_back else next(source, ""):
            taken.append(line)
            yield line

    while given_back or (batch := list(islice(source, _BATCH_LINES))):
        if not given_back:
            with suppress(csv.Error):  # Where each line is a whole row, no Python runs for any one of them.
                if len(rows := list(parse(batch))) == len(batch) and min(map(len, rows)) > 1:
                    yield zip(count(number), rows)
                    number += len(rows)
                    continue
            given_back.extend(batch)
        try:
            fields = next(parse(feed()))
            if len(fields) > 1 or taken[0].strip() or separator == _NO_SEPARATOR:  # There, it is an empty cell.
                yield [(number, fields or [""])]
            number += len(taken)
        except csv.Error:
            yield [(number, _loose_fields(taken[0].rstrip("\n"), separator))]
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

    def fit(separator: str) -> tuple[bool, float, int]:
        rows = [fields for _, fields in islice(_records(copy(lines), separator), SAMPLE_ROWS)]
        start, has_header = _find_header(rows, column)
        if has_header and len(rows[start]) > 1:
            rows, width = rows[start:], len(rows[start])
        else:
            has_header, width = False, Counter(map(len, rows)).most_common(1)[0][0] if rows else 1
        share = sum(len(row) == width for row in rows) / len(rows) if width > 1 else 0
        # A separator inside quotes, as in `"a tab\t",3`, leaves the quotes in the fields.
        return has_header and share > 0.2, share, -sum(row[0].startswith('"') for row in rows)

    # The first wins a tie: a tab is hardly ever part of the text.
    fits = {separator: fit(separator) for separator in "\t" + usual + _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    has_header, share, _ = fits[best]
    return best if has_header or share >= 0.8 else _NO_SEPARATOR


def _find_header(rows: list[list[str]], column: Column | None) -> tuple[int, bool]:
    """Return the row where the table starts, and whether that row is a header."""
    widths = Counter(filter(None, map(_filled, rows)))
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    filled = [i for i, row in enumerate(rows) if _filled(row)]
    for i in filled[:_MOST_TITLE_ROWS]:
        # A title fills fewer cells than the rows do, but pandas leaves the first header cell empty too.
        is_whole = _filled(rows[i]) + (not rows[i][0].strip()) >= usual
        # In one column, titles look like rows, and a header below them needs a known name or a gap above it.
        below = rows[i + 1 :] if usual > 1 or i == filled[0] or _is_below_titles(rows, i) else None
        if (is_whole or _names_column(rows[i], column)) and _is_header(rows[i], below, column):
            return i + _is_second_header(rows[i], rows[i + 1 :], column), True
        if is_whole and usual > 1:
            break
    return 0, False


def _is_below_titles(rows: list[list[str]], i: int) -> bool:
    """Whether a row is the first after some comments, or after the only gap in a long table."""
    gaps = [j for j, row in enumerate(rows[:-1]) if not _filled(row)]
    is_comment = [row[0].startswith("#") for row in rows]
    return (gaps == [i - 1] and len(rows) > i + _MOST_TITLE_ROWS) or (all(is_comment[:i]) and not any(is_comment[i:]))


def _is_second_header(header: list[str], below: list[list[str]], column: Column | None) -> bool:
    """Whether the header only groups the columns, which the next row names."""
    if len(header) < 2 or len(below) < 2 or _names_column(header, column) or TEXT_NAMES & set(map(folded, header)):
        return False
    is_named = _names_column(below[0], column) or bool(TEXT_NAMES & set(map(folded, below[0])))
    return is_named and all(count_words(cell) <= 1 for cell in below[0]) and _is_header(below[0], below[1:], column)


def _names_column(row: list[str], column: Column | None) -> bool:
    names = set(map(folded, row))
    return isinstance(column, str) and not column.isdecimal() and folded(column) in names


def _is_header(row: list[str], below: list[list[str]] | None, column: Column | None) -> bool:
    """Whether a row names the columns: its cells are short, and unlike the cells below them."""
    if _names_column(row, column):
        return True
    if any(_NUMBER.fullmatch(cell.strip()) or count_words(cell) > 6 for cell in row):
        return False
    if named := [index for index, cell in enumerate(row) if folded(cell) in TEXT_NAMES]:
        # Unless it is a label, such as `comment`, that other rows have too.
        own = slice(named[0], named[0] + 1)
        return sum(other[own] == row[own] and other != row for other in below or ()) < 2
    if below is None:
        return False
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
