"""Excel workbooks."""

from wordfield.base.errors import InputError, listing
from wordfield.base.progress import Note, Progress
from wordfield.sources.tables.delimited import grid_table
from wordfield.sources.tables.table import Hints, Table


def read_workbook(name: str, content: bytes, hints: Hints, progress: Progress) -> Table:
    """Read the largest visible sheet, every cell as text."""
    import fastexcel

    try:
        book = fastexcel.read_excel(content)
        sheets = [book.load_sheet(title, header_row=None, dtypes="string") for title in book.sheet_names]
        filled = [sheet for sheet in sheets if sheet.height and sheet.visible == "visible"]
        chosen = max(filled or sheets, key=lambda sheet: sheet.height)
        rows = chosen.to_polars().fill_null("").iter_rows()
    except (fastexcel.FastExcelError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{name} is not a whole Excel workbook ({reason}). Save it again.") from None
    if others := [sheet.name for sheet in filled if sheet is not chosen]:
        progress(Note(f"{name}: reading the largest sheet, {chosen.name!r}, and not {listing(others)}."))
    return grid_table(name, enumerate(map(list, rows), 1), "", hints, progress)
