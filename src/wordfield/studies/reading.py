"""Text together with where it came from: its file, its row and the row's other cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Ids
from wordfield.base.errors import InputError, SettingError, option_name
from wordfield.base.progress import Note, Progress
from wordfield.sources.options import Column
from wordfield.sources.reader import Reader, Source, Texts, line_batches
from wordfield.sources.tables.cells import are_whole, as_text, as_written, missing_values, without_point
from wordfield.sources.tables.lists import list_parser
from wordfield.sources.tables.table import Hints, Table, as_batches, distinct_names
from wordfield.text.corpus import Corpus
from wordfield.text.options import TextOptions

FILE = "file"  # The one column that files of plain text have.

_BATCH_ROWS = 1 << 12


class Rows(NamedTuple):
    """Consecutive rows or lines of one file. A column that was asked for goes by the name it was asked by."""

    file: str
    first: int  # From 1, below any header.
    texts: list[str]
    cells: dict[Column, list[str]]


@dataclass
class Categories:
    """A column as a code for each row. Codes count from 0 in order of first appearance."""

    _codes: dict[str, int] = field(default_factory=dict)
    _batches: list[Ids] = field(default_factory=list)

    def add(self, cells: list[str]) -> None:
        """Take more rows."""
        self._batches.append(np.array([self._codes.setdefault(cell, len(self._codes)) for cell in cells], np.int32))

    def __len__(self) -> int:
        return sum(map(len, self._batches))

    @property
    def codes(self) -> Ids:
        """Each row's code."""
        return np.concatenate(self._batches)

    @property
    def groups(self) -> Ids:
        """The same, but a row with an empty cell is a group by itself."""
        codes = self.codes
        return np.where(codes == self._codes.get(""), len(self._codes) + np.arange(len(codes), dtype=np.int32), codes)

    def cleaned(self, column: Column, missing: Sequence[str] | None) -> tuple[list[str], Ids]:
        """Return the values and each row's code, which is -1 for a missing cell. 1990.0 is 1990."""
        codes, values = self.codes, list(self._codes)
        counts = dict(zip(values, np.bincount(codes).tolist(), strict=True))
        absent = {"", *missing_values(counts, missing, f"The column {column!r}")}
        written = list(map(without_point, values)) if are_whole(values) else values
        kept: dict[str, int] = {}
        pairs = zip(values, written, strict=True)
        recoded = [-1 if value in absent else kept.setdefault(plain, len(kept)) for value, plain in pairs]
        return list(kept), np.array(recoded, np.int32)[codes]


def read_rows(source: Source, options: TextOptions, asked: Sequence[Column], progress: Progress) -> Iterator[Rows]:
    """Yield every row, empty ones too, with all its cells."""
    named = [column for column in asked if column != FILE]
    reader = Reader(options, progress, Hints(asked, of_text=not named, has_all_keys=True))
    with reader.listing_failures():
        for part in reader.parts(source, are_tables=False):
            if isinstance(part, Table):
                yield from _table_rows(part, reader, asked) if part.sample else ()
                continue
            if named:
                raise InputError(
                    f"{reader.file_name or 'The text'} is not a table, so it has no column {named[0]!r}. "
                    f"Give a table, and if this is one, set {option_name('delimiter')}."
                )
            first = 1
            for texts in line_batches(part):
                yield Rows(reader.file_name, first, texts, dict.fromkeys(asked, [reader.file_name] * len(texts)))
                first += len(texts)


def _table_rows(table: Table, reader: Reader, asked: Sequence[Column]) -> Iterator[Rows]:
    by_file = FILE in asked and not table.find_all([FILE])
    found = {column: table.find(column) for column in asked if not (by_file and column == FILE)}
    if reader.options.column is None and found:
        text = table.text_column(list(found.values()))
        reader.progress(Note(f"{table.name}: the text is in {table.columns[text]!r}."))
    else:
        text = reader.text_column(table)
    if text in found.values():
        raise SettingError(f"{table.columns[text]!r} is the column of text. Group by another: {table.menu()}.")
    others = {name: i for i, name in enumerate(distinct_names(table.columns)) if i not in (text, *found.values())}
    parse, missing, first = list_parser(table.cells(text)), reader.options.missing or (), 1
    for batch in as_batches(table.rows(range(len(table.columns))), _BATCH_ROWS):
        texts = list(map(as_text, map(parse, batch[text]) if parse else batch[text]))
        cells: dict[Column, list[str]] = {
            name: [as_written(cell).strip() for cell in batch[i]] for name, i in [*others.items(), *found.items()]
        }
        if by_file:
            cells[FILE] = [reader.file_name] * len(texts)
        yield Rows(reader.file_name, first, ["" if one.strip() in missing else one for one in texts], cells)
        first += len(texts)


def read_corpus(
    source: Source | Corpus, options: TextOptions, asked: Sequence[Column], progress: Progress
) -> tuple[Corpus, dict[Column, Categories]]:
    """Return a corpus with a line for each row, and the columns that every row has."""
    if isinstance(source, Corpus):
        raise SettingError(f"A Corpus has no column {asked[0]!r}. Give the table that it was read from.")
    columns: dict[Column, Categories] = {}

    def texts() -> Iterator[str]:
        for rows in read_rows(source, options, asked, progress):
            for name, cells in rows.cells.items():
                columns.setdefault(name, Categories()).add(cells)
            yield from rows.texts

    corpus = Corpus.read(Texts(texts()), options, progress)
    if not len(corpus.ids):
        raise corpus.empty()
    return corpus, {name: column for name, column in columns.items() if len(column) == len(corpus)}
