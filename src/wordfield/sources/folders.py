"""The files that a user's paths stand for, in folders and in archives."""

import glob
import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path, PurePath
from typing import TypeVar

from wordfield.base.errors import InputError, MissingFileError, counted, listing, option_name
from wordfield.base.progress import Note, Progress, silent
from wordfield.base.reading import STANDARD_INPUT, Archive, Stream, is_hidden, open_stream

Content = TypeVar("Content")
Name = TypeVar("Name", str, Path)

_MAX_PATTERN_CHARACTERS = 500  # More is a text that was passed for a path.


def list_files(
    paths: Iterable[str | os.PathLike[str]], patterns: Sequence[str] = (), progress: Progress = silent
) -> list[Path]:
    """Return the files that the paths name, in sorted order and each once.

    Of a folder's files, take those that match any patterns, less hidden ones and wordfield's own outputs.
    """
    files: dict[str, Path] = {}
    for path in chain.from_iterable(map(_expanded, paths)):
        found = [path]
        if _entries(path) is not None:
            from wordfield.sources.outputs import is_output

            found = _included(path, list(_walk(path, set())), patterns)
            if outputs := set(filter(is_output, found)):
                progress(Note(f"Skipped what looks like an earlier output: {listing(sorted(map(str, outputs)), 5)}."))
            if not (found := [file for file in found if file not in outputs]):
                raise InputError(f"The folder {path} holds no files{' but earlier outputs' * bool(outputs)}.")
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    return sorted(files.values())


def _expanded(given: str | os.PathLike[str]) -> list[Path]:
    """Expand `~`, and `*` and `?` if no file has that very name. The shells of Windows leave this to the program."""
    name = os.path.expanduser(given)
    if (path := Path(name)) == STANDARD_INPUT or (name and os.path.lexists(path)):
        return [path]
    is_pattern = len(name) <= _MAX_PATTERN_CHARACTERS and "\0" not in name
    matches = sorted(glob.glob(name.replace("[", "[[]"), recursive=True)) if is_pattern else []
    if visible := [match for match in map(Path, matches) if not is_hidden(match.name)]:
        return visible
    hint = " A string names a file: to use it as the text, put it in a list." if " " in str(given) else ""
    raise MissingFileError(f"{os.fspath(given)[:200]!r}: no such file or folder.{hint}")


def read_files(
    paths: Iterable[Path],
    patterns: Sequence[str],
    read: Callable[[Stream], Content],
    skipped: Container[str] = (),
    failures: dict[str, str] | None = None,
) -> Iterator[Content]:
    """Read each file and each member of an archive, while it is open. With `failures`, record them and go on."""

    def visit(name: str, opening: AbstractContextManager[Stream], is_member: bool) -> Iterator[Content]:
        if name in skipped:
            return
        try:
            with opening as stream:
                if not (archive := Archive(stream) if Archive.holds(stream) else None) or archive.is_workbook:
                    yield read(archive.rewound() if archive else stream)
                elif is_member:
                    raise InputError(f"{name} is an archive inside an archive. Unpack it first.")
                else:
                    own = () if _is_included(PurePath(name), patterns) else patterns
                    for member in _included(name, archive.members, own):
                        yield from visit(f"{name}/{member}", archive.open(member), True)
        except (InputError, MissingFileError) as error:
            if failures is None:
                raise
            failures[name] = str(error) if name in str(error) else f"{name}: {error}"

    for path in paths:
        yield from visit(str(path), open_stream(path), False)


def _is_included(file: PurePath, patterns: Sequence[str]) -> bool:
    """Whether a pattern matches the end of a path, from any folder on and in any letter case."""
    path = "/" + file.as_posix().lower()
    for pattern in (pattern.lower().removeprefix("./") for pattern in patterns):
        if fnmatchcase(path, "*/" + pattern.replace("**/", "*")) and (
            "/" in pattern or fnmatchcase(file.name.lower(), pattern)
        ):
            return True
    return not patterns


def _included(place: object, files: Sequence[Name], patterns: Sequence[str]) -> list[Name]:
    chosen = [file for file in files if not patterns or _is_included(PurePath(file), patterns) or os.path.isdir(file)]
    if files and not chosen:
        raise InputError(
            f"{place} holds {counted(len(files), 'file')}, and none matches {listing(patterns)}. "
            f'Give {option_name("include")} a pattern such as "*.txt".'
        )
    return chosen


def _entries(path: Path) -> list[Path] | None:
    """Return None for a file. A locked folder counts as one, and is reported with those that cannot be opened."""
    try:
        return None if path == STANDARD_INPUT else [entry for entry in path.iterdir() if not is_hidden(entry.name)]
    except OSError:
        return None


def _walk(path: Path, seen: set[Path]) -> Iterator[Path]:
    entries = _entries(path)
    if entries is None:
        if not is_pipe(path):
            yield path
    elif path.resolve() not in seen:  # Otherwise a link back to a folder above.
        seen.add(path.resolve())
        for entry in entries:
            yield from _walk(entry, seen)


def is_pipe(path: Path) -> bool:
    """Whether a path is a pipe or a device, which can be read only once and may block."""
    return path == STANDARD_INPUT or (not os.path.isfile(path) and os.path.exists(path) and not os.path.isdir(path))
