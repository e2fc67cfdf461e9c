"""Documents with their ids and other columns, from any source of text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress

from wordfield.base.errors import InputError, SettingError, counted, listing, option_name, warn
from wordfield.base.progress import Note
from wordfield.sources.options import Column, Layout
from wordfield.sources.reader import Piece, Reader, Source, line_batches
from wordfield.sources.tables import column_names
from wordfield.sources.tables.cells import as_text, as_written
from wordfield.sources.tables.lists import list_parser
from wordfield.sources.tables.table import Hints, Table, as_batches, distinct_names

Rows = dict[str, list[str]]  # Some rows, by column.

_BATCH_ROWS = 1 << 14


@dataclass
class DocumentReader:
    """Yields rows under the names of its `layout`, which it keeps up to date."""

    reader: Reader
    layout: Layout
    id_column: Column | None
    columns: Sequence[Column]
    per_file: bool | None
    _empty: list[str] = field(default_factory=list)  # Ids.

    def read(self, source: Source) -> Iterator[Rows]:
        """Leave out the rows that have no text."""
        given = [self.id_column, *self.columns]
        self.reader = replace(
            self.reader, hints=Hints(given, self.layout.text_columns, of_text=len(given) < 3, has_all_keys=True)
        )
        if isinstance(source, dict):
            source = [source]
        with self.reader.listing_failures():
            for part in self.reader.parts(source, are_tables=self.id_column is not None or bool(self.columns[1:])):
                if not isinstance(part, Table):
                    yield from map(self._with_text, self._prose(part, source))
                elif part.sample:
                    yield from map(self._with_text, self._table(part))
        if self._empty:
            warn(f"Left out {counted(len(self._empty), 'document')} with no text: {listing(self._empty, 5)}.")

    def _prose(self, pieces: Iterator[Piece], source: Source) -> Iterator[Rows]:
        if self.id_column is not None:
            raise SettingError(f"{option_name('id_column')} needs a table: a file, a data frame, or dicts.")
        layout, name = self.layout, self.reader.file_name
        layout.id_column, layout.text_columns = layout.id_column or "id", layout.text_columns or ["text"]
        choices = self.per_file, self.reader.has_folder or None, layout.per_file, False
        per_file = bool(name) and next(choice for choice in choices if choice is not None)
        if name and layout.per_file is None:
            layout.per_file = per_file
            if per_file and self.per_file is None:
                self.reader.progress(Note("Each file is a document. For each line, set --per-line (per_file=False)."))
        batches: Iterable[list[str]] = filter(None, line_batches(pieces))
        if isinstance(source, list | tuple) and set(map(type, source)) == {str}:  # They keep their line breaks.
            batches = [list(source)]
        for texts in [["\n".join(chain.from_iterable(batches))]] if per_file else batches:
            yield {layout.id_column: [name] if per_file else self._numbers(len(texts)), layout.text_columns[0]: texts}

    def _table(self, table: Table) -> Iterator[Rows]:
        layout, every = self.layout, range(len(table.columns))
        asked = layout.id_column if self.id_column is None and layout.has_own_ids else self.id_column
        ids = [] if asked is None else [table.find(asked)]
        texts = list(dict.fromkeys(map(table.find, self.columns)))
        # The layout's columns go by name. Others that the user names stand in for them.
        same = {i: name for name in layout.text_columns for i in table.find_all([name], ids)}
        if is_by_name := bool(same) and same.keys() >= set(texts):
            texts = list(same)
        if not texts:
            texts = [table.text_column(ids, layout.text_columns)]
            table.check_same_column(texts[0], layout.text_columns)
        if set(ids) & set(texts):
            raise SettingError(f"{option_name('id_column')} and {option_name('column')} name one column.")
        if not layout.id_column:
            self._begin(table, ids, texts)
        own, others = [layout.id_column, *layout.text_columns], [i for i in every if i not in ids + texts]
        names = dict(zip(others, distinct_names(own + [table.columns[i] for i in others])[len(own) :], strict=True))
        names |= dict(zip(ids, own, strict=False)) | (same if is_by_name else dict(zip(texts, own[1:], strict=False)))
        parsers, missing = {i: list_parser(table.cells(i)) for i in texts}, self.reader.options.missing or ()
        for cells in as_batches(table.rows(every), _BATCH_ROWS):
            parts = [list(map(as_text, map(parse, cells[i]) if parse else cells[i])) for i, parse in parsers.items()]
            if missing:
                parts = [["" if text.strip() in missing else text for text in part] for part in parts]
            if len(parts) != len(layout.text_columns) and not is_by_name:
                parts = [list(map("\n".join, zip(*parts, strict=True))), *[[""] * len(cells[0])] * len(parts)]
            columns = dict(zip(texts, parts, strict=False)) | {i: list(map(as_written, cells[i])) for i in others}
            columns |= {i: [as_text(cell).strip() for cell in cells[i]] for i in ids}
            numbers = self._numbers(len(cells[0]))
            yield ({} if ids else {layout.id_column: numbers}) | {names[i]: columns[i] for i in sorted(names)}

    def _begin(self, table: Table, ids: list[int], texts: list[int]) -> None:
        """Take the layout from the first table."""
        layout, names = self.layout, distinct_names(table.columns)
        layout.has_own_ids, layout.text_columns = bool(ids), [names[i] for i in texts]
        layout.id_column = names[ids[0]] if ids else distinct_names([*names, "row" if "id" in names else "id"])[-1]
        note = f"{table.name}: the text is in {listing(layout.text_columns)}."
        if not ids and (likely := table.named(column_names.IDS)):
            self.reader.progress(Note(f"{note} Ids are row numbers, unless you set", {"id_column": names[likely[0]]}))
        else:
            self.reader.progress(Note(note))

    def _numbers(self, count: int) -> list[str]:
        self.layout.numbered += count
        return list(map(str, range(self.layout.numbered - count + 1, self.layout.numbered + 1)))

    def _with_text(self, rows: Rows) -> Rows:
        ids, texts = rows[self.layout.id_column], [rows[name] for name in self.layout.text_columns if name in rows]
        has_text = list(map(bool, map(str.strip, map("".join, zip(*texts, strict=True)))))
        if not all(has_text):
            own = [cells for cells in rows.values() if cells is not ids or self.layout.has_own_ids]
            is_gap = (not (self.layout.per_file or "".join(cells).strip()) for cells in zip(*own, strict=True))
            self._empty += [one for one, *fine in zip(ids, has_text, is_gap, strict=True) if not any(fine)]
            rows = {name: list(compress(cells, has_text)) for name, cells in rows.items()}
        if "" in (ids := rows[self.layout.id_column]):
            text = " ".join(rows[name][ids.index("")] for name in self.layout.text_columns if name in rows)[:60]
            raise InputError(f"The document {text!r} has no id in {self.layout.id_column!r}. Give each row one.")
        return rows
