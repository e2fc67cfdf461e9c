"""Anything that a user calls a corpus, as a stream of text and of token lists."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from wordfield.base.errors import InputError, MissingFileError, counted, option_name, warn
from wordfield.base.progress import Note, Progress, silent
from wordfield.sources.files import Files, Part, Piece, has_table_suffix, has_zip_suffix
from wordfield.sources.folders import indented, list_files
from wordfield.sources.options import ReadOptions
from wordfield.sources.tables.cells import as_document
from wordfield.sources.tables.records import collected, frame_table, records_table
from wordfield.sources.tables.table import Hints, Table

Source = str | os.PathLike[str] | Iterable[Any]


@dataclass
class Reader:
    """Reads a source once."""

    options: ReadOptions = field(default_factory=ReadOptions)
    progress: Progress = silent
    hints: Hints = field(default_factory=Hints)  # The columns that the caller wants, besides `column`.
    # For a list in a table's cell, which otherwise holds the parts of a text. With None, only ids are tokens.
    lists_are_tokens: bool | None = False
    unreadable: dict[str, str] = field(default_factory=dict)  # The cause for each file that was left out.
    saw_ids: bool = False
    _survey: Callable[[], dict[str, str]] = dict  # Tries all the files of the source in hand.
    _columns_taken: set[str] = field(default_factory=set)
    _empty_rows: int = 0

    def read(self, source: Source) -> Iterator[Piece]:
        """Yield the source's documents, empty ones too."""
        with self._listing_failures():
            for part in self._parts(source, are_tables=False):
                yield from self._table(part) if isinstance(part, Table) else part
        if self._empty_rows:
            self.progress(Note(f"Found {counted(self._empty_rows, 'row')} with no text."))

    def tables(self, source: Source) -> Iterator[Table]:
        """Yield a table for each file of the source, whatever its suffix. Use up each before taking the next."""
        with self._listing_failures():
            for part in self._parts(source, are_tables=True):
                if not isinstance(part, Table):
                    raise InputError("A table is needed here: a file, a data frame, or an iterable of dicts.")
                if part.sample:
                    yield replace(
                        part, rows=partial(self._pass, part.rows), fast_batches=partial(self._pass, part.batches)
                    )

    def _pass(self, over: Callable[[Sequence[int]], Iterable[Any]], indices: Sequence[int]) -> Iterator[Any]:
        with self._listing_failures():
            yield from over(indices)

    @contextmanager
    def _listing_failures(self) -> Iterator[None]:
        """At the first file that fails, try the rest, so that the user can mend them all at once."""
        try:
            yield
        except (InputError, MissingFileError) as error:
            causes = [] if self.options.skip_unreadable else list(self._survey().values())
            if not causes:
                raise
            causes += [] if any(str(error) in cause for cause in causes) else [str(error)]
            raise InputError(
                f"{counted(len(causes), 'file')} cannot be read. Choose the others with {option_name('include')}, "
                f"or go on without these with {option_name('skip_unreadable')}.{indented(causes)}"
            ) from None

    def _parts(self, source: Source, are_tables: bool) -> Iterable[Part]:
        if isinstance(source, str | os.PathLike):
            return self._files([source], are_tables)
        source = collected(source)
        if hasattr(source, "columns") and hasattr(source, "head"):
            return [frame_table(source)]
        if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
            raise InputError(
                f"A corpus is a path, or an iterable of paths, strings or token lists, not {type(source).__name__}."
            )
        items = iter(source.to_list() if hasattr(source, "to_list") else source)
        head: list[Any] = [item.copy() if isinstance(item, list) else item for item in islice(items, 10)]
        if head and isinstance(head[0], os.PathLike):
            return self._files(chain(head, items), are_tables)
        if head and isinstance(head[0], dict):
            return [records_table("the records", chain(head, items), self._all_hints())]
        if head and all(isinstance(item, str) and "." in item and os.path.isfile(item) for item in head):
            raise InputError(f"Strings in a list are text, but {head[0]!r} names a file. Wrap each in pathlib.Path.")
        return [self._documents(chain(head, items), lists_are_tokens=True)]

    def _all_hints(self) -> Hints:
        return replace(self.hints, given=[self.options.column, *self.hints.given])

    def _files(self, given: Iterable[str | os.PathLike[str]], are_tables: bool) -> Iterator[Part]:
        patterns = self.options.include
        paths = list_files(given, patterns)
        has_archives = any(map(has_zip_suffix, paths))
        # With no other table in sight, naming a column says that these files are tables.
        are_tables |= self.options.column is not None and not (has_archives or any(map(has_table_suffix, paths)))
        files = Files(paths, patterns, are_tables, self._all_hints(), self.options.decoding, self.progress)

        def survey() -> dict[str, str]:
            surveyor = replace(self, progress=silent, _columns_taken=set())
            readable, unreadable = files.survey(partial(surveyor._trial, are_tables=are_tables))
            if unreadable and not readable and self.options.skip_unreadable:
                raise InputError(f"No file can be read.{indented(unreadable.values())}")
            return unreadable

        if self.options.skip_unreadable:  # Beforehand, so that a file that fails half way adds nothing.
            self.unreadable = files.unreadable = survey()
            if self.unreadable:
                warn(f"Left out {counted(len(self.unreadable), 'file')}:{indented(self.unreadable.values())}")
        elif len(paths) > 1 or has_archives:
            self._survey = survey
        return files.parts()

    def _trial(self, part: Part, are_tables: bool) -> Iterable[object]:
        if not isinstance(part, Table):
            return part
        return part.rows([0]) if are_tables and self.options.column is None else self._table(part)

    def _table(self, table: Table) -> Iterator[Piece]:
        if not table.sample:
            return iter(())
        index = table.text_column() if self.options.column is None else table.find(self.options.column)
        if self.options.column is None and table.columns[index] not in self._columns_taken:
            self._columns_taken.add(table.columns[index])
            note = f"{table.name}: the text is in {table.columns[index]!r}."
            self.progress(Note(f"{note} Choose another with", {"column": None}) if table.columns[1:] else Note(note))
        are_ids = self.lists_are_tokens is not False and table.holds_ids(index)
        if are_ids and self.lists_are_tokens is None and not self.saw_ids:
            note = f"{table.name}: {table.columns[index]!r} holds lists of ids, kept as written. For text, set"
            self.progress(Note(note, {"tokenizer": "words"}))
        self.saw_ids |= are_ids
        return self._documents(map(itemgetter(0), table.rows([index])), are_ids or bool(self.lists_are_tokens))

    def _documents(self, items: Iterable[Any], lists_are_tokens: bool) -> Iterator[Piece]:
        for item in items:
            document = as_document(item)
            if isinstance(document, list) and lists_are_tokens:
                self._empty_rows += not document
                yield document
            else:
                text = document if isinstance(document, str) else " ".join(document)
                self._empty_rows += not text or text.isspace()
                yield text.replace("\n", " ") + "\n"
