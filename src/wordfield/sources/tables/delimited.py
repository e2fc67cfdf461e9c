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
from statistics import multimode
from typing import Any, NamedTuple

from wordfield.base.errors import InputError, counted, option_name, warn
from wordfield.sources.options import NO_DELIMITER, ReadOptions
from wordfield.sources.tables.cells import are_numbers, written_list
from wordfield.sources.tables.headers import (
    count_extra_headers,
    doubtful_header,
    filled,
    find_header,
    is_header,
    is_numbering,
    lacks_first_name,
    lists_items,
)
from wordfield.sources.tables.labelled import is_labelled, read_labelled
from wordfield.sources.tables.table import LINE, Columns, Hints, Table, as_batches, unnamed

Record = tuple[int, list[str]]  # The line that it starts on, and its fields.

_DELIMITERS = ",;\t|"
_BATCH_LINES = 512
_COMMENT = re.compile(r"""[" ]*#(?!\w\S* .*[,;\t|]"?\d+(\.\d+)?"?\s*$)""")  # A scored sentence may open with a hashtag.

# The parser behind `csv`. The limit on a field's length belongs to the module, so ours is raised in a copy of it.
_spec: Any = find_spec("_csv")
csv = module_from_spec(_spec)
_spec.loader.exec_module(csv)
csv.field_size_limit(2**31 - 1)


class _Layout(NamedTuple):
    columns: list[str]
    header: list[str] | None  # As it is written.
    body: list[Record]  # The first records below it.


def read_delimited(name: str, lines: Iterator[str], usual: str, options: ReadOptions, hints: Hints) -> Table:
    """Read a table whose suffix suggests the delimiter `usual`."""
    opening = list(islice(lines, 1))
    declared = re.fullmatch(r"sep=(.)\s*", "".join(opening), re.IGNORECASE)  # Excel's own hint
    lines = chain(["\n"] if declared else opening, lines)
    if hints.has_comments:
        lines = ("\n" if _COMMENT.match(line) else line for line in lines)
    if hints.of_numbers:
        lines = map(_with_quotes, lines)
    (lines,) = tee(lines, 1)  # Copies of a tee read ahead without consuming.
    if is_labelled(islice(copy(lines), hints.sample_rows)):
        return read_labelled(name, lines)
    delimiter = options.delimiter or (declared[1] if declared else _delimiter(name, lines, usual, hints))
    first = _first_records(lines, delimiter, hints)
    columns, header, body = layout = _layout(name, first, options, hints)
    start = body[0][0] if body else 1
    rest = islice(lines, start - 1, None) if body else iter(())

    def rows(indices: Sequence[int], lines: Iterable[str] = rest, start: int = start) -> Iterator[Sequence[object]]:
        records = chain.from_iterable(_record_batches(lines, delimiter, start, _BATCH_LINES))
        return _picked(name, records, layout, indices)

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


def _with_quotes(line: str) -> str:
    """Quote what the parser would spoil in a row of a vector: a space as the word, and a bare list at the end."""
    if line.startswith((" ,", " ;", " \t")):
        return f'" "{line[1:]}'
    if not (found := line.endswith("]\n") and re.fullmatch(r'([^"]*?)([,;|\t :=]) *(\[[^][]*\])\n', line)):
        return line
    return found[1] + (found[2] if found[2] in _DELIMITERS else "\t") + f'"{found[3]}"\n'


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
    columns, header, body = layout = _layout(name, list(islice(records, hints.sample_rows)), options, hints)
    rows = partial(_picked, name, chain(body, records), layout)
    return Table(name, columns, [fields for _, fields in body], rows, None, header is not None, has_lines=True)


def _layout(name: str, first: list[Record], options: ReadOptions, hints: Hints) -> _Layout:
    rows = [fields for _, fields in first]
    start, has_header = find_header(rows, hints, options.header)
    if titles := [" ".join(fields).strip() for fields in rows[:start] if filled(fields)]:
        warn(f"{name}: skipped {counted(len(titles), 'title row')} above the table, from {titles[0][:60]!r}.")
    if not has_header:
        is_in_doubt = hints.of_text and hints.rows_matter and options.header is None
        if is_in_doubt and max(map(filled, rows), default=0) == 1 and (i := doubtful_header(rows)) is not None:
            cell = "".join(rows[i]).strip()
            remedy = option_name("column", cell) if any(map(filled, rows[:i])) else option_name("header", True)
            raise InputError(
                f"{name}, line {first[i][0]}: {cell[:60]!r} may be a header or a text. If it is the header, set "
                f"{remedy}. If there is none, set --no-header (header=False in Python)."
            )
        widths = Counter(map(len, rows[start:])) or Counter([1])
        return _Layout(unnamed(max(widths) if hints.usual else widths.most_common(1)[0][0]), None, first[start:])
    header = rows[start]
    if extra := 0 if hints.of_numbers else count_extra_headers(rows[start:]):
        warn(f"{name}: skipped {counted(extra, 'more header row')}, from {', '.join(rows[start + 1])[:60]!r}.")
    names = [field.strip() for field in header]
    if is_numbering(names):  # As names, 0 and 1 would be mistaken for the numbers of columns, which count from 1.
        names = [name and number for name, number in zip(names, unnamed(len(names)), strict=True)]
    return _Layout(names, header, [one for one in first[start + 1 + extra :] if one[1] != header or len(header) == 1])


def _picked(
    name: str, records: Iterator[Record], layout: _Layout, indices: Sequence[int]
) -> Iterator[Sequence[object]]:
    width, header = len(layout.columns), layout.header
    # Where rows may end in empty cells, even an empty surplus field may mean that the columns have shifted.
    usual = max([width, *multimode(len(fields) for _, fields in layout.body)[:1]])
    shortest = min((_extent(fields) or width for _, fields in layout.body if len(fields) == usual), default=width)

    def pick(batch: list[Record]) -> Iterable[Sequence[object]]:
        grid = list(map(itemgetter(1), batch))
        if width > 1 and header in grid:  # Joined files repeat it.
            return pick([record for record in batch if record[1] != header])
        if set(map(len, grid)) != {width}:
            for line, fields in batch:
                if filled(fields[width:]) or (len(fields) > usual and _extent(fields) > shortest):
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


def _extent(fields: list[str]) -> int:
    """Count the fields up to the last that is filled."""
    return next((len(fields) - i for i, field in enumerate(reversed(fields)) if field.strip()), 0)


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
                rows = list(parse(batch))
                if len(rows) == len(batch) and (min(map(len, rows)) > 1 or not any(map(str.isspace, batch))):
                    yield zip(count(number), rows)
                    number += len(rows)
                    continue
            given_back.extend(batch)
        try:
            fields = next(parse(feed()))
            # Text hardly ever holds tabs, so lines that are whole rows by themselves were joined by stray quotes.
            if delimiter == "\t" and len(taken) > 1 and {line.count("\t") + 1 for line in taken} == {len(fields)} - {1}:
                raise csv.Error
            if len(fields) > 1 or taken[0].strip() or delimiter == NO_DELIMITER:  # A blank line is a cell only there.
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


def _delimiter(name: str, lines: Iterator[str], usual: str, hints: Hints) -> str:
    """Choose the delimiter that gives the most rows one width, or none if the lines are one column."""
    opening = [next((line for line in copy(lines) if line.strip()), "").strip(' "\n')]
    is_name = hints.min_columns == 1 and len(hints.names) < 2 and find_header([opening, ["a"]], hints)[1]
    if (is_name or (hints.of_text and written_list(opening[0]))) and not hints.usual:
        return NO_DELIMITER

    def fit(delimiter: str) -> tuple[bool, float, int]:
        rows = [fields for _, fields in _first_records(lines, delimiter, hints)]
        if hints.of_numbers:  # Any that the last rows have, since a comma may be a decimal mark.
            return False, sum(len(row) > 1 for row in rows[-2:]), 0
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
    if not (has_header or is_wide or (share >= 0.8 and not is_name)):
        return NO_DELIMITER
    if not hints.of_text or any(column is not None for column in hints.given):
        return best
    rows = [fields for _, fields in _first_records(lines, best, hints)]
    if lists_items("".join(rows[0])) or _are_baskets(rows, has_header):
        return NO_DELIMITER
    has_numbers = any(map(are_numbers, zip(*rows[1:], strict=False)))
    is_plain = has_numbers or (len(rows[0]) > 1 and is_header(rows[0], None))
    # Prose has a space after each comma, unless it is inside a number.
    if best in ",;" and not is_plain and not re.search(rf'{best}(?! [^"\n])(?<!\d,(?=\d))', head):
        raise InputError(
            f"{name} may have several columns, or one of texts that hold {best!r}. "
            f"Set {option_name('delimiter', best)} or {option_name('delimiter', 'none')}."
        )
    return best


def _are_baskets(rows: list[list[str]], has_header: bool) -> bool:
    """Whether the rows are baskets, in which an item may stand in any column. A true header's names are in none."""
    places = Counter(cell for cell, _ in {(cell.strip(), i) for row in rows for i, cell in enumerate(row)})
    shared = [[places[cell] > 1 for cell in map(str.strip, row) if cell] for row in rows]
    return (any(shared[0]) or not has_header) and 2 * sum(map(sum, shared)) > sum(map(len, shared))
