"""What each file, or each member of an archive, holds: a table or running text."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from wordfield.base.decoding import Decoding, closed, text_blocks, text_lines
from wordfield.base.errors import InputError, MissingFileError
from wordfield.base.limits import MAX_JSON_CHARACTERS, MAX_LINE_CHARACTERS
from wordfield.base.progress import Progress, silent
from wordfield.base.reading import Archive, Stream, open_stream
from wordfield.sources.folders import is_included, is_pipe, none_included
from wordfield.sources.not_text import check_is_text
from wordfield.sources.tables.delimited import read_delimited
from wordfield.sources.tables.records import read_json, read_parquet
from wordfield.sources.tables.table import Hints, Table
from wordfield.sources.tables.workbooks import read_workbook

# Text, in which a line feed ends each document and which may stop anywhere; or one document's tokens.
Piece = str | list[str]
Part = Table | Iterator[Piece]  # What one file holds.
Trial = Callable[[Part], Iterable[object]]  # Reads a part as the real pass will.

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
_JSON_SUFFIXES = (".json", *_JSON_LINES_SUFFIXES)
_TABLE_SUFFIXES = {*_SEPARATORS, *_JSON_SUFFIXES, ".parquet", ".xlsx"}


def has_table_suffix(file: PurePath) -> bool:
    """Whether a file's name says that it is a table."""
    return any(suffix.lower() in _TABLE_SUFFIXES for suffix in file.suffixes)


def has_zip_suffix(file: PurePath) -> bool:
    """Whether a file's name says that it is an archive."""
    return file.suffix.lower() == ".zip"


@dataclass
class Files:
    """Some files, and how to open them."""

    paths: list[Path]
    patterns: Sequence[str]  # Which members of an archive to take.
    are_tables: bool  # Whatever their suffixes.
    hints: Hints
    decoding: Decoding
    progress: Progress
    unreadable: dict[str, str] = field(default_factory=dict)  # Files to pass over, each with the cause.

    def parts(self, trial: Trial | None = None) -> Iterator[Part]:
        """Yield what each holds. With a trial, a file that fails it is noted as unreadable, and the rest go on."""
        for path in self.paths:
            yield from self._visit(str(path), open_stream(path), trial)

    def survey(self, trial: Trial) -> tuple[int, dict[str, str]]:
        """Read all to the end, except pipes. Count those that can be read, and give the cause for each other."""
        paths = [path for path in self.paths if not is_pipe(path)]
        tried = replace(self, paths=paths, progress=silent, unreadable={})
        return sum(1 for _ in tried.parts(trial)), tried.unreadable

    def _visit(
        self, name: str, opening: AbstractContextManager[Stream], trial: Trial | None, is_member: bool = False
    ) -> Iterator[Part]:
        if name in self.unreadable:
            return
        try:
            with opening as stream:
                archive = Archive(stream) if Archive.holds(stream) else None
                if archive and not archive.is_workbook:
                    if is_member:
                        raise InputError(f"{name} is an archive inside an archive. Unpack it first.")
                    for member in self._members(name, archive):
                        yield from self._visit(f"{name}/{member}", archive.open(member), trial, is_member=True)
                    return
                if archive:
                    part: Part = read_workbook(stream.name, archive.whole(), self.hints, self.progress)
                else:
                    part = self._read(stream)
                if trial:
                    deque(trial(part), maxlen=0)
                yield part
        except (InputError, MissingFileError) as error:
            if not trial:
                raise
            self.unreadable[name] = str(error) if name in str(error) else f"{name}: {error}"

    def _members(self, name: str, archive: Archive) -> list[str]:
        is_wanted = is_included(PurePath(name), self.patterns)
        members = [member for member in archive.members if is_wanted or is_included(PurePath(member), self.patterns)]
        if archive.members and not members:
            raise none_included(name, len(archive.members), self.patterns)
        return members

    def _read(self, stream: Stream) -> Part:
        check_is_text(stream)
        if stream.suffix == ".parquet" or stream.head().startswith(b"PAR1\x15"):
            return read_parquet(stream)
        is_table = self.are_tables and stream.suffix not in _SEPARATORS
        if stream.suffix in _JSON_SUFFIXES or (is_table and stream.head().lstrip().startswith((b"{", b"["))):
            lines = text_lines(stream, self.decoding, MAX_JSON_CHARACTERS)
            return read_json(stream.name, lines, self.hints, stream.suffix in _JSON_LINES_SUFFIXES)
        if stream.suffix in _SEPARATORS or is_table:
            usual = _SEPARATORS.get(stream.suffix, ",")
            lines = text_lines(stream, self.decoding, MAX_LINE_CHARACTERS)
            return read_delimited(stream.name, lines, usual, self.hints, self.progress)
        return closed(text_blocks(stream, self.decoding))
