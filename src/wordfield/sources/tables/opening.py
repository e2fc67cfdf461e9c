"""The way in for every table in a file: choose the parser."""

from pathlib import PurePath

from wordfield.base.decoding import text_lines
from wordfield.base.errors import InputError, listing, option_name, warn
from wordfield.base.limits import MAX_JSON_CHARACTERS, MAX_LINE_CHARACTERS, MAX_VECTOR_LINE_BYTES
from wordfield.base.reading import Archive, Stream
from wordfield.sources.options import ReadOptions
from wordfield.sources.tables.delimited import grid_table, read_delimited
from wordfield.sources.tables.records import read_json, read_parquet
from wordfield.sources.tables.table import Hints, Table

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLE_SUFFIXES = {*_DELIMITERS, *_JSON_SUFFIXES, ".parquet", ".xlsx"}
_PARQUET = b"PAR1\x15"


def has_table_suffix(file: PurePath) -> bool:
    """Whether a file's name says that it is a table."""
    return any(suffix.lower() in _TABLE_SUFFIXES for suffix in file.suffixes)


def holds_table(stream: Stream) -> bool:
    """Whether a file is a table, by its suffix or its first bytes."""
    return stream.suffix in _TABLE_SUFFIXES or stream.head().startswith(_PARQUET) or Archive.holds(stream)


def read_table(stream: Stream, options: ReadOptions, hints: Hints) -> Table:
    """Read a workbook, Parquet, JSON, or else delimited text."""
    name, suffix = stream.name, stream.suffix
    if Archive.holds(stream):
        return _read_workbook(stream, options, hints)
    if suffix == ".parquet" or stream.head().startswith(_PARQUET):
        return read_parquet(stream, hints)
    if suffix in _JSON_SUFFIXES or (suffix not in _DELIMITERS and stream.head().lstrip().startswith((b"{", b"["))):
        lines = text_lines(stream, options.decoding, MAX_JSON_CHARACTERS)
        return read_json(name, lines, hints, is_lines=suffix in _JSON_SUFFIXES[1:])
    lines = text_lines(stream, options.decoding, MAX_VECTOR_LINE_BYTES if hints.of_numbers else MAX_LINE_CHARACTERS)
    usual = ";" if hints.of_numbers else _DELIMITERS.get(suffix, ",")  # Beside semicolons, commas are decimal marks.
    return read_delimited(name, lines, usual, options, hints)


def _read_workbook(stream: Stream, options: ReadOptions, hints: Hints) -> Table:
    """Read the sheet that was asked for, or else the largest visible one, every cell as text."""
    import fastexcel

    try:
        book = fastexcel.read_excel(stream.file.read())
        titles = book.sheet_names if options.sheet is None else [_find_sheet(stream, book.sheet_names, options.sheet)]
        sheets = [book.load_sheet(title, header_row=None, dtypes="string") for title in titles]
        filled = [sheet for sheet in sheets if sheet.height and sheet.visible == "visible"]
        chosen = max(filled or sheets, key=lambda sheet: sheet.height)
        rows = chosen.to_polars().fill_null("").iter_rows()
    except fastexcel.FastExcelError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{stream.name} is not a whole Excel workbook ({reason}). Save it again.") from None
    if others := [sheet.name for sheet in filled if sheet is not chosen]:
        choice = f"Choose with {option_name('sheet')}."
        warn(f"{stream.name}: read the largest sheet, {chosen.name!r}, and not {listing(others)}. {choice}")
    return grid_table(stream.name, enumerate(map(list, rows), 1), options, hints)


def _find_sheet(stream: Stream, titles: list[str], sheet: str | int) -> str:
    numbered = {str(number): title for number, title in enumerate(titles, 1)}
    named = {title.casefold(): title for title in titles if isinstance(sheet, str)}
    if title := (numbered | named).get(str(sheet).casefold()):
        return title
    raise InputError(f"{stream.name} has no sheet {sheet!r}. Give {option_name('sheet')} one of {listing(titles)}.")
