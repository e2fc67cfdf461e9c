"""CSV and TSV as people save them: any usual delimiter, titles above the header, no header, stray quotes."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from importlib.util import find_spec, module_from_spec
from itertools import chain, count, islice, tee
from operator import itemgetter
from typing import Any

from wordfield.base.errors import InputError, counted, option_name, warn
from wordfield.sources.options import NO_DELIMITER, ReadOptions
from wordfield.sources.tables.headers import filled, find_header, is_numbering, lacks_first_name
from wordfield.sources.tables.records import is_labelled, read_labelled
from wordfield.sources.tables.table import LINE, Columns, Hints, Table, as_batches, unnamed

Record = tuple[int, list[str]]  # The line that it starts on, and its fields.

_DELIMITERS = ",;\t|"
_BATCH_LINES = 512

# The parser behind `csv`. The limit on a field's length belongs to the module, so ours is raised in a copy of it.
_spec: Any = find_spec("_csv")
csv = module_from_spec(_spec)
_spec.loader.exec_module(csv)
csv.field_size_limit(2**31 - 1)


def read_delimited(name: str, lines: Iterator[str], usual: str, options: ReadOptions, hints: Hints) -> Table:
    """Read a table whose suffix suggests the delimiter `usual`."""
    opening = list(islice(lines, 1))
    declared = re.fullmatch(r"sep=(.)\s*", "".join(opening), re.IGNORECASE)  # Excel's own hint
    lines = chain(["\n"] if declared else opening, lines)
    if hints.has_comments:
        lines = ("\n" if line.lstrip('" ').startswith("#") else line for line in lines)
    if hints.of_numbers:  # A space may be a word, which the parser would take for padding.
        lines = (f'" "{line[1:]}' if line.startswith((" ,", " ;", " \t")) else line for line in lines)
    (lines,) = tee(lines, 1)  # Copies of a tee read ahead without consuming.
    if is_labelled(islice(copy(lines), hints.sample_rows)):
        return read_labelled(name, lines)
    delimiter = options.delimiter or (declared[1] if declared else _delimiter(lines, usual, hints))
    first = _first_records(lines, delimiter, hints)
    columns, header, body = _layout(name, first, options, hints)
    start = body[0][0] if body else 1
    rest = islice(lines, start - 1, None) if body else iter(())

    def rows(indices: Sequence[int], lines: Iterable[str] = rest, start: int = start) -> Iterator[Sequence[object]]:
        records = chain.from_iterable(_record_batches(lines, delimiter, start, _BATCH_LINES))
        return _picked(name, records, len(columns), header, indices)

    def batches(indices: Sequence[int], size: int) -> Iterator[Columns]:
        """Yield columns of short values, such as ids, without the spaces that pad them."""
        import polars as pl

        line, repeated = start, delimiter.join(header) + "\n" if header else ""
        while some := list(islice(rest, size)):
            text = "".join(some).replace(f"\n{repeated}", "\n").removeprefix(repeated)
            if (split := _split_plain(text, delimiter, len(columns), indices)) is None:
                for cells in as_batches(rows(indices, chain(some, rest), line), size):
                    yield [pl.Series(column, dtype=pl.String).str.strip_chars(" ") for column in cells]
                return
            yield split
            line += len(some)

    return Table(name, columns, [fields for _, fields in body], rows, batches, header is not None, has_lines=True)


def _split_plain(text: str, delimiter: str, width: int, indices: Sequence[int]) -> Columns | None:
    """Let polars split lines that hold no quote and no surplus field. It would misread or misreport others."""
    import polars as pl

    if '"' in text or not delimiter.isascii():
        return None
    schema = {str(i): pl.String for i in range(width)}
    try:
        frame = pl.read_csv(text.encode(errors="replace"), has_header=False, separator=delimiter, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    return [frame.to_series(index).str.strip_chars(" ") for index in indices]


def grid_table(name: str, records: Iterator[Record], options: ReadOptions, hints: Hints) -> Table:
    """Make a table of rows of strings, which may start with titles and a header."""
    columns, header, body = _layout(name, list(islice(records, hints.sample_rows)), options, hints)
    rows = partial(_picked, name, chain(body, records), len(columns), header)
    return Table(name, columns, [fields for _, fields in body], rows, None, header is not None, has_lines=True)


def _layout(
    name: str, first: list[Record], options: ReadOptions, hints: Hints
) -> tuple[list[str], list[str] | None, list[Record]]:
    """Return the names of the columns, the header as it is written, and those of the first records below it."""
    start, has_header = find_header([fields for _, fields in first], hints, options.header)
    if titles := [" ".join(fields).strip() for _, fields in first[:start] if filled(fields)]:
        warn(f"{name}: skipped {counted(len(titles), 'title row')} above the table, from {titles[0][:60]!r}.")
    body = first[start + has_header :]
    widths = Counter(len(fields) for _, fields in body) or Counter([1])
    if not has_header:
        return unnamed(max(widths) if hints.usual else widths.most_common(1)[0][0]), None, body
    header = first[start][1]
    names = [field.strip() for field in header]
    if is_numbering(names):  # As names, 0 and 1 would be mistaken for the numbers of columns, which count from 1.
        names = [name and number for name, number in zip(names, unnamed(len(names)), strict=True)]
    return names, header, [record for record in body if record[1] != header or len(header) == 1]


def _picked(
    name: str, records: Iterator[Record], width: int, header: list[str] | None, indices: Sequence[int]
) -> Iterator[Sequence[object]]:
    def pick(batch: list[Record]) -> Iterable[Sequence[object]]:
        grid = list(map(itemgetter(1), batch))
        if width > 1 and header in grid:  # Joined files repeat it.
            return pick([record for record in batch if record[1] != header])
        if set(map(len, grid)) != {width}:
            for line, fields in batch:
                if filled(fields[width:]):
                    raise InputError(
                        f"{name}, line {line:,}: {len(fields)} fields where the table has {width}. "
                        f"Put quotes around text that holds the delimiter, or set {option_name('delimiter')}."
                    )
            grid = [fields + [""] * (width - len(fields)) for fields in grid]
        if LINE in indices:
            for (line, _), fields in zip(batch, grid, strict=True):
                fields.append(line)
        return map(itemgetter(*indices), grid) if len(indices) > 1 else zip(map(itemgetter(*indices), grid))

    size = max(min(_BATCH_LINES, (1 << 16) // width), 1)
    return chain.from_iterable(map(pick, iter(lambda: list(islice(records, size)), [])))


def _record_batches(lines: Iterable[str], delimiter: str, number: int, size: int) -> Iterator[Iterable[Record]]:
    """Parse strictly. A quote that opens no well-formed field is text, and swallows no later rows."""
    parse = partial(csv.reader, delimiter=delimiter, strict=True, skipinitialspace=True)
    source = iter(lines)
    taken: list[str] = []
    given_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := given_back.popleft() if given_back else next(source, ""):
            taken.append(line)
            yield line

    while given_back or (batch := list(islice(source, size))):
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
            if delimiter == "\t" and len(taken) > 1 and {line.count("\t") + 1 for line in taken} == {len(fields)} - {1}:
                raise csv.Error
            if len(fields) > 1 or taken[0].strip() or delimiter == NO_DELIMITER:  # There, it is an empty cell.
                yield [(number, fields or [""])]
            number += len(taken)
        except csv.Error:
            yield [(number, _loose_fields(taken[0].rstrip("\n"), delimiter))]
            number += 1
            given_back.extendleft(reversed(taken[1:]))
        taken.clear()


def _loose_fields(line: str, delimiter: str) -> list[str]:
    """Split one line, honouring only quotes that open at a field's start and close at its end."""
    end = re.escape(delimiter)
    fields = re.findall(rf'(?:^|{end}) *(?:"(.*?)" *(?={end}|$)|([^{end}]*))', " " + line)
    return [quoted.replace('""', '"') or bare for quoted, bare in fields]


def _first_records(lines: Iterator[str], delimiter: str, hints: Hints) -> list[Record]:
    """Read ahead. R's header is one field short, and gets an empty name for the column of row names."""
    size = hints.sample_rows
    first = list(islice(chain.from_iterable(_record_batches(copy(lines), delimiter, 1, size)), size))
    # Without quotes, surplus commas may be part of a text.
    may_be_short = hints.of_numbers or delimiter == "\t" or next(copy(lines), "").startswith('"')
    if may_be_short and first and lacks_first_name([fields for _, fields in first], hints):
        first[0][1].insert(0, "")
    return first


def _delimiter(lines: Iterator[str], usual: str, hints: Hints) -> str:
    """Choose the delimiter that gives the most rows one width, or none if the lines are one column."""
    opening = [next((line for line in copy(lines) if line.strip()), "").strip(' "\n')]
    is_name = hints.min_columns == 1 and len(hints.names) < 2 and find_header([opening, ["a"]], hints)[1]
    if is_name and not hints.usual:
        return NO_DELIMITER

    def fit(delimiter: str) -> tuple[bool, float, int]:
        rows = [fields for _, fields in _first_records(lines, delimiter, hints)]
        if hints.of_numbers:  # Any that the last rows have, since a comma may be a decimal mark.
            return False, sum(len(row) > 1 for row in rows[-5:]), 0
        widths = Counter(len(row) for row in rows if len(row) >= hints.min_columns)
        if max(widths, default=0) < 2:
            return False, 0, 0
        start, has_header = find_header(rows, hints)
        if has_header and len(rows[start]) >= max(hints.min_columns, 2):
            rows, width = rows[start:], len(rows[start])
        else:
            has_header, width = False, widths.most_common(1)[0][0]
        share = sum(len(row) == width for row in rows) / len(rows) if width > 1 else 0
        # A delimiter inside quotes, as in `"a tab\t",3`, leaves the quotes in the fields.
        return has_header and share > 0.2, share, -sum(row[0].startswith('"') for row in rows)

    is_wide = hints.min_columns > 1
    head = "".join(islice(copy(lines), 2 * hints.sample_rows))
    space = " " * (is_wide or bool(re.match(r'"[^"]*" "', head)))
    # The first wins a tie: a tab is hardly ever part of the text.
    fits = {one: fit(one) for one in dict.fromkeys("\t" + usual + _DELIMITERS + space) if one in head or one == usual}
    best = max(fits, key=fits.__getitem__)
    has_header, share, _ = fits[best]
    return best if has_header or is_wide or (share >= 0.8 and not is_name) else NO_DELIMITER
