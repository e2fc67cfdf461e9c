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
from wordfield.sources.tables.headers import filled, find_header, is_header, is_numbering, lacks_first_name
from wordfield.sources.tables.labelled import is_labelled, read_labelled
from wordfield.sources.tables.table import BATCH_ROWS, SAMPLE_ROWS, Columns, Hints, Table, as_batches, unnamed

Record = tuple[int, list[str]]  # The line that it starts on, and its fields.

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # For one column: a character that text does not hold.
_BATCH_LINES = 512


def read_delimited(name: str, lines: Iterator[str], usual: str, hints: Hints, progress: Progress) -> Table:
    """Read a table whose suffix suggests the separator `usual`. Naming a column helps to find the header."""
    csv.field_size_limit(2**31 - 1)
    opening = next(lines, "\n")
    declared = re.fullmatch(r"sep=(.)\s*", opening, re.IGNORECASE)  # Excel's own hint
    (lines,) = tee(chain(["\n" if declared else opening], lines), 1)  # Copies of a tee read ahead without consuming.
    if is_labelled(islice(copy(lines), SAMPLE_ROWS)):
        return read_labelled(name, lines)
    if separator := _r_separator(lines):
        (lines,) = tee(chain([f'""{separator}{next(lines)}'], lines), 1)
    else:
        separator = declared[1] if declared else _separator(lines, usual, hints)
    first = list(islice(_records(copy(lines), separator), SAMPLE_ROWS))
    columns, body = _layout(name, first, hints, progress)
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


def grid_table(name: str, records: Iterator[Record], separator: str, hints: Hints, progress: Progress) -> Table:
    """Make a table of rows of strings, which may start with titles and a header."""
    columns, body = _layout(name, list(islice(records, SAMPLE_ROWS)), hints, progress)
    rows = partial(_picked, name, chain(body, records), len(columns), separator)
    return Table(name, columns, [fields for _, fields in body], rows)


def _layout(name: str, first: list[Record], hints: Hints, progress: Progress) -> tuple[list[str], list[Record]]:
    """Return the names of the columns, and those of the first records that stand below them."""
    start, has_header = find_header([fields for _, fields in first], hints)
    if titles := sum(map(filled, (fields for _, fields in first[:start]))):
        progress(Note(f"{name}: passed over {counted(titles, 'title cell')} above the header."))
    body = first[start + has_header :]
    if has_header:
        header = first[start][1]
        # As names, 0 and 1 would be mistaken for the numbers of columns, which count from 1.
        columns = unnamed(len(header)) if is_numbering(header) else [field.strip() for field in header]
    else:
        widths = Counter(len(fields) for _, fields in body)
        columns = unnamed(widths.most_common(1)[0][0] if body else 1)
    return columns, body


def _picked(
    name: str, records: Iterator[Record], width: int, separator: str, indices: Sequence[int]
) -> Iterator[Sequence[object]]:
    def pick(batch: list[Record]) -> Iterable[Sequence[object]]:
        grid = list(map(itemgetter(1), batch))
        if set(map(len, grid)) != {width}:
            for line, fields in batch:
                if filled(fields[width:]):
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
            # Text hardly ever holds tabs, so lines that are whole rows by themselves were joined by stray quotes.
            if separator == "\t" and len(taken) > 1 and {line.count("\t") + 1 for line in taken} == {len(fields)} - {1}:
                raise csv.Error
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


def _r_separator(lines: Iterator[str]) -> str | None:
    """Return the separator of a table from R, whose header is one field short."""
    opening = next(copy(lines))
    quoted = re.match(r'"[^"]*"([ ,;|])"', opening)  # Without quotes, surplus commas may be part of the text.
    if not (separator := "\t" if "\t" in opening else quoted and quoted[1]):
        return None
    rows = [fields for _, fields in islice(_records(copy(lines), separator), SAMPLE_ROWS)]
    return separator if rows and lacks_first_name(rows[0], rows[1:]) else None


def _separator(lines: Iterator[str], usual: str, hints: Hints) -> str:
    """Choose the separator that gives the most rows one width, or none if the lines are one column."""
    opening = [next((line for line in copy(lines) if line.strip()), "").strip(' "\n')]
    if is_header(opening, None) or (len(hints.names) == 1 and hints.count_in(opening)):
        return _NO_SEPARATOR

    def fit(separator: str) -> tuple[bool, float, int]:
        rows = [fields for _, fields in islice(_records(copy(lines), separator), SAMPLE_ROWS)]
        if max(map(len, rows), default=0) < 2:
            return False, 0, 0
        start, has_header = find_header(rows, hints)
        if has_header and len(rows[start]) > 1:
            rows, width = rows[start:], len(rows[start])
        else:
            has_header, width = False, Counter(map(len, rows)).most_common(1)[0][0]
        share = sum(len(row) == width for row in rows) / len(rows) if width > 1 else 0
        # A separator inside quotes, as in `"a tab\t",3`, leaves the quotes in the fields.
        return has_header and share > 0.2, share, -sum(row[0].startswith('"') for row in rows)

    # The first wins a tie: a tab is hardly ever part of the text.
    fits = {separator: fit(separator) for separator in dict.fromkeys("\t" + usual + _SEPARATORS)}
    best = max(fits, key=fits.__getitem__)
    has_header, share, _ = fits[best]
    return best if has_header or share >= 0.8 else _NO_SEPARATOR
