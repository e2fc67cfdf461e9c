"""A file of the words or items to choose from."""

import os
from collections.abc import Container, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from wordfield.base.progress import Note, Progress
from wordfield.base.reading import Decoding, read_lines
from wordfield.text.cells import as_id
from wordfield.text.files import has_table_suffix
from wordfield.text.sources import Reader

if TYPE_CHECKING:
    from wordfield.vectors.vectors import Vectors


def listed_words(vectors: "Vectors", file: str | os.PathLike[str], decoding: Decoding, progress: Progress) -> list[str]:
    """Return a text file's lines, or the column of a table in which most of the model's words stand."""
    path, rows = Path(file).expanduser(), vectors.lookup.rows
    if not has_table_suffix(path):
        return _trimmed(read_lines(path, decoding), rows)
    words: list[str] = []
    for table in Reader(decoding=decoding, progress=progress).tables(path):
        cells = list(zip(*table.rows(range(len(table.columns))), strict=True))
        columns = [dict.fromkeys(_trimmed(map(as_id, column), rows)) for column in cells]
        best = max(range(len(columns)), key=lambda i: sum(word in vectors for word in columns[i]))
        if len(columns) > 1:
            progress(Note(f"{table.name}: choosing among those in {table.columns[best]!r}."))
        name = table.columns[best]  # With no header, an odd first id may have been taken for one.
        words += [*[name] * (name in rows), *columns[best]]
    return words


def _trimmed(cells: Iterable[object], known: Container[str]) -> list[str]:
    """Drop empty cells, and the spaces around any word that is unknown with them."""
    return [cell if cell in known else cell.strip() for cell in cells if isinstance(cell, str) and cell.strip()]
