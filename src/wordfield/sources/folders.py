"""Which files a user's paths stand for."""

import os
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from wordfield.base.errors import InputError, MissingFileError, counted, listing, option_name
from wordfield.base.reading import STANDARD_INPUT, is_hidden


def list_files(paths: Iterable[str | os.PathLike[str]], patterns: Sequence[str] = ()) -> list[Path]:
    """Return the files that the paths name, in sorted order and each once.

    Of a folder's files, take those that are not hidden, and that match a pattern if there are any.
    """
    files: dict[str, Path] = {}
    for given in paths:
        path = Path(os.path.expanduser(given))
        if path != STANDARD_INPUT and not (os.fspath(given) and os.path.lexists(path)):
            hint = " A string names a file: to use it as the text, put it in a list." if " " in str(given) else ""
            raise MissingFileError(f"{os.fspath(given)[:200]!r}: no such file or folder.{hint}")
        for file in _chosen(path, patterns) if _entries(path) is not None else [path]:
            files.setdefault(os.path.realpath(file), file)
    return sorted(files.values())


def is_included(file: PurePath, patterns: Sequence[str]) -> bool:
    """Whether a pattern matches the end of a path, from any folder on and in any letter case."""
    path = "/" + file.as_posix().lower()
    for pattern in (pattern.lower().removeprefix("./") for pattern in patterns):
        if fnmatchcase(path, "*/" + pattern.replace("**/", "*")) and (
            "/" in pattern or fnmatchcase(file.name.lower(), pattern)
        ):
            return True
    return not patterns


def none_included(place: object, files: int, patterns: Sequence[str]) -> InputError:
    """Explain that a folder or an archive gave nothing to read."""
    return InputError(
        f"{place} holds {counted(files, 'file')}, and none matches {listing(patterns)}. "
        f"Give {option_name('include')} a pattern such as '*.txt'."
    )


def _chosen(folder: Path, patterns: Sequence[str]) -> list[Path]:
    found = list(_walk(folder, set()))
    if not found:
        raise InputError(f"The folder {folder} holds no files.")
    chosen = [file for file in found if is_included(file, patterns) or os.path.isdir(file)]
    if not chosen:
        raise none_included(folder, len(found), patterns)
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
    """Whether reading uses the path up, and may wait for ever."""
    return path == STANDARD_INPUT or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path))


def indented(causes: Iterable[str]) -> str:
    """Put each cause on a line of its own, under a message."""
    return "".join("\n  " + cause.replace("\n", "\\n") for cause in causes)
