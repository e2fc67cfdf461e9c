"""A file of the words or items to choose from."""

import os
import re
from collections.abc import Container, Iterable
from pathlib import Path

from wordfield.base.decoding import read_lines
from wordfield.base.progress import Note, Progress
from wordfield.sources.files import has_table_suffix
from wordfield.sources.options import ReadOptions
from wordfield.sources.reader import Reader
from wordfield.sources.tables.table import Table
from wordfield.sources.word_tables import COUNTS, IDS, ITEMS, LIST_HINTS, WORDS, Listed, listed_columns, named, unclear

_DRESSED = re.compile(r'"(.+)"|(\d+)\.0')  # As R writes a string, and pandas a whole number beside a missing one.


def listed_words(
    file: str | os.PathLike[str], rows: Container[str], options: ReadOptions, progress: Progress
) -> list[str]:
    """Return a text file's lines, or the column of a table that holds the model's words."""
    path = Path(file).expanduser()
    if not has_table_suffix(path):
        return _trimmed(read_lines(path, options.decoding), rows)
    words: list[str] = []
    for table in Reader(options, progress, LIST_HINTS).tables(path):
        listed = listed_columns(table, of_ids=True)
        columns = [Listed(name, list(dict.fromkeys(_trimmed(cells, rows)))) for name, cells in listed]
        if len(columns) > 1:
            columns = [_column_of_ids(table, columns, rows)]
            progress(Note(f"{table.name}: choosing among those in {columns[0].name!r}."))
        words += [word for column in columns for word in column.cells if word in rows or word not in table.columns]
    return words


def _column_of_ids(table: Table, columns: list[Listed], rows: Container[str]) -> Listed:
    """Go by the header as well as the cells: where ids are numbers, any quantity or price may pass for one."""
    labelled = named(columns, ITEMS, WORDS, IDS)
    columns = [
        one for one in columns if one in labelled or not (one.holds_numbers and (labelled or named([one], COUNTS)))
    ] or columns
    known = [sum(word in rows for word in column.cells) for column in columns]
    fitting = [column for column, count in zip(columns, known, strict=True) if 2 * count >= max(known)]
    first, *others = named(fitting, ITEMS, WORDS, IDS) or fitting
    if max(known) and any(other.cells != first.cells for other in others):
        raise unclear(table, [first, *others], "item")
    return first


def _trimmed(cells: Iterable[str], known: Container[str]) -> list[str]:
    """Drop empty cells, and what stands around any word that is unknown with it."""
    return [cell if cell in known else _bare(cell.strip(), known) for cell in cells if cell.strip()]


def _bare(word: str, known: Container[str]) -> str:
    parts = _DRESSED.fullmatch(word)
    return inner if parts and word not in known and (inner := parts[1] or parts[2]) in known else word
