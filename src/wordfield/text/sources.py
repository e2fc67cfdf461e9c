"""Anything that a user calls a corpus, as a stream of text and of token lists."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from wordfield.base.checks import spelled
from wordfield.base.errors import InputError, MissingFileError, counted
from wordfield.base.progress import Note, Progress, silent
from wordfield.base.reading import (
    STANDARD_INPUT,
    Archive,
    Decoding,
    Stream,
    explained,
    is_hidden,
    open_stream,
    text_blocks,
)
from wordfield.text.columns import Column, Table
from wordfield.text.delimited import read_delimited
from wordfield.text.records import frame_table, read_json, read_parquet, records_table

Source = str | os.PathLike[str] | Iterable[Any]

# Text, in which a line feed ends each document and which may stop anywhere; or one document's tokens.
Piece = str | list[str]

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLE_SUFFIXES = {*_SEPARATORS, *_JSON_SUFFIXES, ".parquet", ".zip"}


def list_files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Return the files that the paths name, in sorted order and each once, without a folder's hidden ones."""
    files: dict[str, Path] = {}
    for given in paths:
        path = Path(os.path.expanduser(given))
        if path != STANDARD_INPUT and not (os.fspath(given) and os.path.exists(path)):
            hint = " A string names a file: to use it as the text, put it in a list." if " " in str(given) else ""
            raise MissingFileError(f"{os.fspath(given)[:200]!r}: no such file or folder.{hint}")
        found = list(_walk(path, set())) if path.is_dir() else [path]
        if not found:
            raise InputError(f"The folder {path} holds no files.")
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    return sorted(files.values())


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:  # A link back to a folder above.
        return
    seen.add(folder.resolve())
    with explained(folder):
        entries = [entry for entry in folder.iterdir() if not is_hidden(entry.name)]
    for entry in entries:
        yield from _walk(entry, seen) if entry.is_dir() else [entry]


@dataclass
class Reader:
    """Reads a source once."""

    column: Column | None = None
    decoding: Decoding = field(default_factory=Decoding)
    lists_are_tokens: bool = False  # For a list in a table's cell. Otherwise it holds the parts of a text.
    progress: Progress = silent
    _columns_taken: set[str] = field(default_factory=set)
    _empty_rows: int = 0

    def read(self, source: Source) -> Iterator[Piece]:
        """Yield the source's documents, empty ones too."""
        yield from self._pieces(source)
        if self._empty_rows:
            self.progress(Note(f"Found {counted(self._empty_rows, 'row')} with no text."))

    def _pieces(self, source: Source) -> Iterator[Piece]:
        if isinstance(source, str | os.PathLike):
            return self._files([source])
        if hasattr(source, "columns") and hasattr(source, "head"):
            return self._table(frame_table(source))
        if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
            raise InputError(
                f"A corpus is a path, or an iterable of paths, strings or token lists, not {type(source).__name__}."
            )
        items = iter(source.to_list() if hasattr(source, "to_list") else source)
        head: list[Any] = [item.copy() if isinstance(item, list) else item for item in islice(items, 10)]
        if head and isinstance(head[0], os.PathLike):
            return self._files(chain(head, items))
        if head and isinstance(head[0], dict):
            return self._table(records_table("the records", chain(head, items)))
        if head and all(isinstance(item, str) and "." in item and os.path.isfile(item) for item in head):
            raise InputError(f"Strings in a list are text, but {head[0]!r} names a file. Wrap each in pathlib.Path.")
        return self._documents(chain(head, items), lists_are_tokens=True)

    def _files(self, paths: Iterable[str | os.PathLike[str]]) -> Iterator[Piece]:
        files = list_files(paths)
        # With no other table in sight, naming a column says that these files are tables.
        all_tables = self.column is not None and not any(
            suffix.lower() in _TABLE_SUFFIXES for file in files for suffix in file.suffixes
        )
        for file in files:
            with open_stream(file) as stream:
                if not Archive.holds(stream):
                    yield from self._stream(stream, all_tables)
                    continue
                archive = Archive(stream)
                for name in archive.members:
                    with archive.open(name) as member:
                        yield from self._stream(member, all_tables)

    def _stream(self, stream: Stream, is_table: bool) -> Iterator[Piece]:
        blocks = text_blocks(stream, self.decoding)
        if stream.suffix == ".parquet" or stream.head().startswith(b"PAR1\x15"):
            return self._table(read_parquet(stream))
        is_table &= stream.suffix not in _SEPARATORS
        if stream.suffix in _JSON_SUFFIXES or (is_table and stream.head().lstrip().startswith((b"{", b"["))):
            return self._table(read_json(stream.name, _lines(blocks)))
        if stream.suffix in _SEPARATORS or is_table:
            usual = _SEPARATORS.get(stream.suffix, ",")
            return self._table(read_delimited(stream.name, _lines(blocks), usual, self.column, self.progress))
        return _closed(blocks)

    def _table(self, table: Table) -> Iterator[Piece]:
        if not table.sample:
            return iter(())
        index = table.text_column() if self.column is None else table.find(self.column)
        if self.column is None and table.columns[index] not in self._columns_taken:
            self._columns_taken.add(table.columns[index])
            choice = f" Choose another with {spelled('column')}." if len(table.columns) > 1 else ""
            self.progress(Note(f"{table.name}: the text is in {table.columns[index]!r}.{choice}"))
        return self._documents(table.cells(index), self.lists_are_tokens)

    def _documents(self, items: Iterable[Any], lists_are_tokens: bool) -> Iterator[Piece]:
        for item in items:
            document = item if isinstance(item, str) else _document(item)
            if isinstance(document, list) and lists_are_tokens:
                self._empty_rows += not document
                yield document
            else:
                text = document if isinstance(document, str) else " ".join(document)
                self._empty_rows += not text or text.isspace()
                yield text.replace("\n", " ") + "\n"


def _document(item: Any) -> str | list[str]:
    """Turn a cell that is not a string into text, or into a list of strings."""
    if isinstance(item, bytes | Mapping | os.PathLike):
        raise InputError(f"Documents must be strings or lists of tokens, but one is {type(item).__name__}.")
    if not isinstance(item, Iterable):
        return "" if _is_missing(item) else str(item)
    parts = item if isinstance(item, list) else list(item)
    try:
        "".join(parts)  # The quick way to learn that all are strings.
    except TypeError:
        if any(isinstance(part, Iterable) and not isinstance(part, str) for part in parts):
            raise InputError(f"A list of tokens holds more than strings and numbers: {repr(parts)[:80]}.") from None
        return [str(part) for part in parts if not _is_missing(part)]
    return parts


def _is_missing(value: object) -> bool:
    return value is None or str(value) in ("nan", "<NA>", "NaT")


def _closed(blocks: Iterable[str]) -> Iterator[str]:
    """End a file's last line, so that the next file does not continue it."""
    block = "\n"
    for block in blocks:
        yield block
    if not block.endswith("\n"):
        yield "\n"


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    """Regroup blocks as lines that keep their line feed."""
    unfinished: list[str] = []
    for block in _closed(blocks):
        *whole, rest = block.split("\n")
        if whole:
            yield "".join([*unfinished, whole[0], "\n"]).removeprefix("\ufeff")
            yield from (line + "\n" for line in whole[1:])
            unfinished.clear()
        unfinished.append(rest)
