"""Anything that a user calls a corpus, as a stream of text and of token lists."""

import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, filterfalse, islice
from operator import itemgetter
from typing import Any, cast

from wordfield.base.decoding import closed, text_blocks
from wordfield.base.errors import InputError, MissingFileError, WordfieldWarning, counted, option_name, warn
from wordfield.base.progress import Note, Progress, silent
from wordfield.base.reading import Stream
from wordfield.sources.folders import is_pipe, list_files, read_files
from wordfield.sources.not_text import check_is_text
from wordfield.sources.options import NO_DELIMITER, ReadOptions
from wordfield.sources.tables.cells import as_document, as_text
from wordfield.sources.tables.labelled import PREFIX, unlabelled_blocks, without_labels
from wordfield.sources.tables.lists import find_baskets, hold_items, list_parser
from wordfield.sources.tables.opening import has_table_suffix, holds_table, read_table
from wordfield.sources.tables.records import collected, frame_table, records_table
from wordfield.sources.tables.table import Hints, Table

Source = str | os.PathLike[str] | Iterable[Any]
# Text, in which a line feed ends each document and which may stop anywhere; or one document's tokens.
Piece = str | list[str]
Part = Table | Iterator[Piece]  # What one file holds.

_LABEL_BYTES = 1 << 10
_LATE_EMPTY_SHARE = 0.1
_BATCH_CHARACTERS, _BATCH_CELLS = 1 << 22, 256


@dataclass(frozen=True)
class Texts:
    """Strings that are surely text, even where one names a file."""

    strings: Iterable[str]

    def __iter__(self) -> Iterator[str]:
        return iter(self.strings)


class Lines:
    """Gathers what a `Reader` reads into batches of whole documents."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._size = 0

    def add(self, piece: Piece) -> list[str]:
        """Take a piece, and return a batch if one is full."""
        self._pieces.append(text := piece if isinstance(piece, str) else " ".join(piece).replace("\n", " ") + "\n")
        self._size += len(text)
        return self.flush() if self._size > _BATCH_CHARACTERS and "\n" in text else []

    def flush(self) -> list[str]:
        """Return the documents that have ended."""
        *lines, rest = "".join(self._pieces).split("\n")
        self._pieces, self._size = [rest], len(rest)
        return lines


def line_batches(pieces: Iterable[Piece]) -> Iterator[list[str]]:
    """Yield whole documents, a batch at a time. The last batch may be empty."""
    lines = Lines()
    yield from filter(None, map(lines.add, pieces))
    yield lines.flush()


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
    file_name: str = ""  # Of the part in hand, if it is a file's.
    has_folder: bool = False  # Whether the source is a folder, a zip or several files.
    _survey: Callable[[], dict[str, str]] = dict  # Tries all the files of the source in hand.
    _told: set[str] = field(default_factory=set)
    _empty_rows: int = 0
    _rows: int = 0  # Of the table in hand.

    def __post_init__(self) -> None:
        self.hints = replace(self.hints, given=[self.options.column, *self.hints.given])

    def read(self, source: Source) -> Iterator[Piece]:
        """Yield the source's documents, empty ones too."""
        self.hints = replace(self.hints, of_text=True)
        with self.listing_failures():
            for part in self.parts(source, are_tables=False):
                if not isinstance(part, Table):
                    yield from part
                elif part.sample:
                    index, before = self.text_column(part), self._empty_rows
                    yield from self._column(part, index)
                    self._check_empty_rows(part, index, before)
        if self._empty_rows:
            self.progress(Note(f"Found {counted(self._empty_rows, 'row')} with no text."))

    def texts(self, source: Source) -> Iterator[list[str]]:
        """Yield the source's documents as strings, in batches."""
        if isinstance(source, Texts):
            yield list(source)
            return
        if isinstance(source, list) and set(map(type, source)) == {str} and not os.path.isfile(source[0]):
            yield source
            return
        yield from line_batches(self.read(source))

    def tables(self, source: Source) -> Iterator[Table]:
        """Yield a table for each file of the source, whatever its suffix. Use up each before taking the next."""
        for part in self.parts(source, are_tables=True):
            if not isinstance(part, Table):
                raise InputError("A table is needed here: a file, a data frame, or an iterable of dicts.")
            if part.sample:
                yield part

    @contextmanager
    def listing_failures(self) -> Iterator[None]:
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
                f"or go on without these with {option_name('skip_unreadable')}.{_indented(causes)}"
            ) from None

    def parts(self, source: Source, are_tables: bool) -> Iterable[Part]:
        """Yield what each file of the source holds. Use up each before taking the next."""
        if isinstance(source, Texts):
            return [self._documents(source, lists_are_tokens=False)]
        if isinstance(source, str | os.PathLike):
            return self._files([source], are_tables)
        source = collected(source)
        if hasattr(source, "columns") and hasattr(source, "head"):
            return [frame_table(source, self.hints)]
        if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
            raise InputError(
                f"A corpus is a path, or an iterable of paths, strings or token lists, not {type(source).__name__}."
            )
        items = iter(source.to_list() if hasattr(source, "to_list") else source)
        head: list[Any] = [item.copy() if isinstance(item, list) else item for item in islice(items, 10)]
        if head and isinstance(head[0], os.PathLike):
            return self._files(chain(head, items), are_tables)
        if head and isinstance(head[0], dict):
            return [records_table("the records", chain(head, items), self.hints)]
        if head and all(isinstance(item, str) and "." in item and os.path.isfile(item) for item in head):
            raise InputError(f"Strings in a list are text, but {head[0]!r} names a file. Wrap each in pathlib.Path.")
        return [self._documents(chain(head, items), lists_are_tokens=True)]

    def _files(self, given: Iterable[str | os.PathLike[str]], are_tables: bool) -> Iterator[Part]:
        given = list(given)
        options, paths = self.options, list_files(given, self.options.include, self.progress)
        has_archives = any(path.suffix.lower() == ".zip" for path in paths)
        self.has_folder = has_archives or len(paths) > 1 or any(os.path.isdir(os.path.expanduser(one)) for one in given)
        # With no other table in sight, an option for tables says that these files are tables.
        is_told = options.names_a_table and not (has_archives or any(map(has_table_suffix, paths)))

        def read(stream: Stream) -> Part:
            check_is_text(stream)
            self.file_name = stream.name.replace(os.sep, "/")  # It may become an id, the same on any system.
            if are_tables or is_told or holds_table(stream, options):
                return read_table(stream, options, self.hints)
            if PREFIX.encode() in stream.head()[:_LABEL_BYTES]:
                self._tell_once(Note(f"The tokens that start with {PREFIX} are labels, and no part of the text."))
            return unlabelled_blocks(closed(text_blocks(stream, options.decoding)))

        def trial(stream: Stream) -> None:
            if not isinstance(part := read(stream), Table):
                deque(part, maxlen=0)
            elif part.sample and not are_tables:
                quiet = replace(self, progress=silent, _told=set())
                deque(quiet._column(part, quiet.text_column(part)), maxlen=0)
            elif part.sample:
                named = [part.find(column) for column in self.hints.given if column is not None]
                deque(part.rows(named or [0]), maxlen=0)

        def survey() -> dict[str, str]:
            """Read every file to its end, except pipes, and return the cause for each that fails."""
            failures: dict[str, str] = {}
            with warnings.catch_warnings(action="ignore", category=WordfieldWarning):  # The real pass gives them.
                readable = list(read_files(filterfalse(is_pipe, paths), options.include, trial, failures=failures))
            if failures and not readable and options.skip_unreadable:
                raise InputError(f"No file can be read.{_indented(failures.values())}")
            return failures

        if options.skip_unreadable:  # Beforehand, so that a file that fails half way adds nothing.
            self.unreadable |= survey()
            if self.unreadable:
                warn(f"Left out {counted(len(self.unreadable), 'file')}:{_indented(self.unreadable.values())}")
        elif len(paths) > 1 or has_archives:
            self._survey = survey
        return read_files(paths, options.include, read, self.unreadable)

    def _tell_once(self, note: Note, subject: str = "") -> None:
        if (subject := subject or note.message) not in self._told:
            self._told.add(subject)
            self.progress(note)

    def text_column(self, table: Table) -> int:
        """Return the column that was asked for, or else choose one and say so."""
        if self.options.column is not None:
            return table.find(self.options.column)
        index = table.text_column(trained=self.hints.preferred)
        note = f"{table.name}: the text is in {table.columns[index]!r}."
        table.check_same_column(index, self.hints.preferred)
        choice = Note(f"{note} Choose another with", {"column": None}) if table.columns[1:] else Note(note)
        self._tell_once(choice, table.columns[index])
        return index

    def _column(self, table: Table, index: int) -> Iterator[Piece]:
        cells: Iterable[object] = map(itemgetter(0), table.rows([index]))
        if missing := self.options.missing:
            cells = ("" if as_text(cell).strip() in missing else cell for cell in cells)
        parse, are_ids = self._list_reading(table, index)
        if parse or not table.has_lines:
            return self._documents(map(parse, cells) if parse else cells, are_ids or bool(self.lists_are_tokens))
        return self._strings(cast(Iterator[str], cells))

    def _strings(self, cells: Iterator[str]) -> Iterator[str]:
        """Do what `_documents` does, with no Python for each cell that needs no change."""
        self._rows = 0
        while some := list(islice(cells, _BATCH_CELLS)):
            self._rows += len(some)
            self._empty_rows += some.count("") + sum(map(str.isspace, some))
            text = "\n".join(some) + "\n"
            yield "".join(map(_as_line, some)) if text.count("\n") > len(some) or PREFIX in text else text

    def _check_empty_rows(self, table: Table, index: int, before: int) -> None:
        """Once a table is read, warn if its text seems to be elsewhere."""
        empty, total = self._empty_rows - before, self._rows
        if not empty or self.options.missing or (table.has_lines and len(table.columns) == 1):
            return
        # Past the sample, more rows may lack the column than its own rows did.
        share = sum(not as_text(cell).strip() for cell in table.cells(index)) / len(table.sample)
        if empty > min(share + _LATE_EMPTY_SHARE, 0.5) * total or table.has_stand_in(index):
            self._empty_rows = before
            warn(
                f"{table.name}: {empty:,} of {counted(total, 'row')} have no text in {table.columns[index]!r}. "
                f"If theirs is in another column, read that with {option_name('column')}: {table.menu()}."
            )

    def _list_reading(self, table: Table, index: int) -> tuple[Callable[[Any], Any] | None, bool]:
        """Return what turns a column's cells into lists, if they need that, and whether the lists hold items."""
        cells, name, are_tokens = table.cells(index), table.columns[index], self.lists_are_tokens
        parse = list_parser(cells)
        if are_tokens is False:
            return parse, False
        may_split = not parse and (are_tokens or self.options.delimiter != NO_DELIMITER)
        baskets = find_baskets(cells, name) if may_split else None
        if baskets and not (baskets.is_sure or are_tokens or table.has_header):
            raise InputError(
                f"The lines of {table.name} may list items, or be text. "
                f"Set {option_name('tokenizer', 'whitespace')} for items, or {option_name('tokenizer', 'words')}."
            )
        if baskets and (baskets.is_sure or are_tokens):
            parse = baskets.split
        elif not hold_items(map(parse, cells) if parse else cells, name):
            return parse, False
        if are_tokens is None:
            note = f"{table.name}: {name!r} holds lists of ids, kept as written. For text, set"
            self._tell_once(Note(note, {"tokenizer": "words"}), "lists of ids")
        self.saw_ids = True
        return parse, True

    def _documents(self, items: Iterable[Any], lists_are_tokens: bool) -> Iterator[Piece]:
        for self._rows, item in enumerate(items, 1):
            document = item if isinstance(item, str) else as_document(item)
            if isinstance(document, list) and lists_are_tokens:
                self._empty_rows += not document
                yield document
            else:
                text = document if isinstance(document, str) else " ".join(document)
                self._empty_rows += not text or text.isspace()
                yield _as_line(text)


def _as_line(text: str) -> str:
    return without_labels(text).replace("\n", " ") + "\n"


def _indented(causes: Iterable[str]) -> str:
    """Put each cause on a line of its own, under a message."""
    return "".join("\n  " + cause.replace("\n", "\\n") for cause in causes)
