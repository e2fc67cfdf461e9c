"""A table that lists words or ids: its header, and the columns that may hold them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wordfield.base.errors import InputError, listing
from wordfield.sources.tables.cells import as_id
from wordfield.sources.tables.headers import filled
from wordfield.sources.tables.table import PLAIN_NUMBER, Hints, Table, count_words, folded, unnamed

WORDS = re.compile(r"(stop[ _-]?)?words?|terms?|tokens?|phrases?|keywords?|词|词语|词条|术语|停用词|关键词")
NAMES = re.compile(r"(.*[ _-])?name|text|.*名称")
ITEMS = re.compile(
    r"(item|product|article|sku|asin|isbn|ean|upc|gtin)s?([ _.-]?(id|no|number|code))?|(商品|产品)(id|编号|编码)?|货号"
)
IDS = re.compile(r"ids?|code|编号|编码")
COUNTS = re.compile(r"freq(uency)?|count|qty|quantity|price|词频|频率|数量|库存")
JUDGED_ROWS = 50
LIST_HINTS = Hints(is_list=True)

_MAX_TITLE_ROWS = 10
_ALL_NAMES = (WORDS, NAMES, ITEMS, IDS, COUNTS)
_ROW_NUMBERS = re.compile(r"|unnamed: 0(\.\d+)?|index|__index_level_0__|\.\.\.1|序号")  # As pandas and R name them.


class Listed(NamedTuple):
    """A column of a list."""

    name: str
    cells: list[str]

    @property
    def holds_numbers(self) -> bool:
        """Whether it holds nothing else."""
        return all(map(PLAIN_NUMBER.fullmatch, filter(None, self.cells)))


def listed_columns(table: Table, of_ids: bool) -> list[Listed]:
    """Return the columns that hold something, less one that only numbers the rows."""
    names, rows = _names_and_rows(table, of_ids)
    columns = [Listed(name, [_cell(table, row[i]) for row in rows]) for i, name in enumerate(names)]
    columns = [column for column in columns if any(map(str.strip, column.cells))]
    rest = [column for column in columns if not (_ROW_NUMBERS.fullmatch(folded(column.name)) and column.holds_numbers)]
    return rest if len(named(rest, COUNTS)) < len(rest) else columns  # Beside counts alone, an index holds the ids.


def named(columns: list[Listed], *names: re.Pattern[str]) -> list[Listed]:
    """Return the columns with the first kind of name that any of them has."""
    return next(filter(None, ([one for one in columns if name.fullmatch(folded(one.name))] for name in names)), [])


def unclear(table: Table, columns: list[Listed], name: str) -> InputError:
    """Explain that several columns fit."""
    return InputError(
        f"It is not clear which column of {table.name} holds the {name}s: {listing([one.name for one in columns])}. "
        f"Give it the header {name!r}, or remove the others."
    )


def find_header(rows: Sequence[Sequence[str]], of_ids: bool) -> int | None:
    """Return the row that names the columns. Only titles stand above it."""
    is_top = True
    for i, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        # The other names are everyday words, which a list may hold too, or have as a category.
        has_count = any(PLAIN_NUMBER.fullmatch(cell) and cell != "0" for cell in row)  # pandas heads a column with 0.
        known = [WORDS, NAMES, ITEMS, IDS] if is_top and (of_ids or (filled(row) > 1 and not has_count)) else [WORDS]
        names = {cell for name in known for cell in row if name.fullmatch(folded(cell))}
        names -= {
            cell for other in rows[i + 1 :] if other != row for cell in other if not WORDS.fullmatch(folded(cell))
        }
        if names and filled(row) < _MAX_TITLE_ROWS and _are_titles(rows[:i], row):
            return i
        is_top &= filled(row) < 2
    # Whatever the names are, they stand above numbers, and row numbers have an empty one.
    top, *below = [row for row in rows if len(row) > 1] or [[]]
    for i, cell in enumerate(top if below and top == rows[0] else ()):
        if all(PLAIN_NUMBER.fullmatch(row[i]) for row in below if i < len(row)) and not PLAIN_NUMBER.fullmatch(cell):
            return 0 if cell or i == 0 else None
    return None


def _are_titles(above: Sequence[Sequence[str]], header: Sequence[str]) -> bool:
    """Whether rows are no entries: a gap or several names follow them, or each is written as a title."""
    names = [cell for cell in map(folded, header) if any(name.fullmatch(cell) for name in _ALL_NAMES)]

    def is_title(row: Sequence[str]) -> bool:
        first = folded(row[0]) if row else ""
        speaks_of_name = filled(row) == 1 and count_words(first) > 1 and names[0] in first
        return filled(row) < filled(header) or first.startswith("# ") or first.endswith(":") or speaks_of_name

    return all(map(is_title, above)) or not filled(above[-1]) or len(names) > 1


def _names_and_rows(table: Table, of_ids: bool) -> tuple[list[str], list[Sequence[object]]]:
    rows = list(table.rows(range(len(table.columns))))
    if re.search(r"(?i)\.(csv|tsv|tab|xlsx)\b[^/]*$", table.name):
        # The header is judged anew: in a list, the first word may look like a column's name.
        rows = [table.columns] * (table.columns[0] != "column 1") + rows
        top = [[_cell(table, cell) for cell in row] for row in rows[:JUDGED_ROWS]]
        if (start := find_header(top, of_ids)) is not None:
            return top[start], rows[start + 1 :]
    elif len(rows) == 1 and table.name.endswith(".json") and not _is_record(table.columns):
        rows = list(zip(table.columns, rows[0], strict=True))  # {word: frequency}
    else:
        return table.columns, rows
    return unnamed(len(rows[0])), rows


def _is_record(keys: list[str]) -> bool:
    return keys == ["text"] or find_header([keys], of_ids=True) is not None


def _cell(table: Table, cell: object) -> str:
    if isinstance(text := as_id(cell), list):
        raise InputError(f"{table.name} holds several lists, such as {listing(text, 3)}. Save one list by itself.")
    return text
