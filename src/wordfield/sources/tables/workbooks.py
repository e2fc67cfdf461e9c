"""Excel workbooks, and the choice of their sheets."""

from wordfield.base.errors import InputError, listing, option_name, warn
from wordfield.base.reading import Stream
from wordfield.sources.options import ReadOptions
from wordfield.sources.tables.delimited import grid_table
from wordfield.sources.tables.headers import Rows, find_header
from wordfield.sources.tables.table import SAMPLE_ROWS, Hints, Table, folded

ALL_SHEETS = "*"  # No sheet can have this name.


def read_workbook(stream: Stream, options: ReadOptions, hints: Hints) -> Table:
    """Read the sheet that was asked for, or else the largest visible one, every cell as text."""
    import fastexcel

    try:
        book = fastexcel.read_excel(stream.file.read())
        titles = book.sheet_names
        titles = titles if options.sheet in (None, ALL_SHEETS) else [_find_sheet(stream, titles, options.sheet)]
        loaded = [book.load_sheet(title, header_row=None, dtypes="string") for title in titles]
        filled = [sheet for sheet in loaded if sheet.height and sheet.visible == "visible"] or loaded[:1]
        sheets = {sheet.name: list(map(list, sheet.to_polars().fill_null("").iter_rows())) for sheet in filled}
    except fastexcel.FastExcelError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{stream.name} is not a whole Excel workbook ({reason}). Save it again.") from None
    return grid_table(stream.name, enumerate(_chosen_rows(stream.name, sheets, options, hints), 1), options, hints)


def _chosen_rows(name: str, sheets: dict[str, Rows], options: ReadOptions, hints: Hints) -> Rows:
    """Return the largest sheet. Others like it may be more of the same, or its test set, so the user must say."""
    starts, headers = {}, {}
    for title, rows in sheets.items() if len(sheets) > 1 else ():
        start, has_header = find_header(rows[:SAMPLE_ROWS], hints, options.header)
        starts[title] = start + has_header
        numbers = [f"{i} of {len(rows[0])}" for i in range(len(rows[0]))]
        headers[title] = list(map(folded, rows[start])) if has_header else numbers
    largest = max(sheets, key=lambda title: len(sheets[title]))
    alike = [title for title, names in headers.items() if 2 * len(set(names) & set(headers[largest])) > len(set(names))]
    if alike[1:] and options.sheet is None:
        raise InputError(
            f"{name} has several sheets with such columns: {listing(alike)}. "
            f"Choose one with {option_name('sheet')}, or read them all with {option_name('sheet', ALL_SHEETS)}."
        )
    if others := [title for title in headers if title not in alike]:
        warn(f"{name}: read {listing(alike)}, and not {listing(others)}. Choose with {option_name('sheet')}.")
    joined = sheets[largest][: starts.get(largest)]
    for title in alike:
        places = [headers[title].index(one) if one in headers[title] else -1 for one in headers[largest]]
        rows = sheets[title][starts[title] :]
        joined += rows if headers[title] == headers[largest] else [[[*row, ""][i] for i in places] for row in rows]
    return joined


def _find_sheet(stream: Stream, titles: list[str], sheet: object) -> str:
    numbered = {str(number): title for number, title in enumerate(titles, 1)}
    named = {title.casefold(): title for title in titles if isinstance(sheet, str)}
    if title := (numbered | named).get(str(sheet).casefold()):
        return title
    raise InputError(f"{stream.name} has no sheet {sheet!r}. Give {option_name('sheet')} one of {listing(titles)}.")
