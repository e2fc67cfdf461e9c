"""Looking at a call's inputs, and checking the outputs against them before any long work."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, cast

from wordfield.base.checks import pick
from wordfield.base.reading import STANDARD_INPUT, Stream
from wordfield.base.writing import File, check_output, check_suffix
from wordfield.formats.names import source_files
from wordfield.sources.folders import list_files as list_files
from wordfield.sources.options import ReadOptions, Strings


def check_outputs(
    outputs: Iterable[File | None],
    texts: Iterable[object] = (),
    include: Strings | None = None,
    others: Iterable[object] = (),
    suffixes: Sequence[str] = (),
) -> None:
    """Refuse an output that cannot be written, or that is one of the files that `texts` or `others` name."""
    if not (paths := [Path(output).expanduser() for output in outputs if output is not None]):
        return
    patterns = pick(ReadOptions, {"include": include}).include
    inputs = [file for text in texts for file in list_files(named_paths(text), patterns)]
    inputs += [Path("/dev/stdin")] * (STANDARD_INPUT in inputs)  # The shell may have opened a file there.
    inputs += [file for other in others for path in named_paths(other) for file in source_files(path)]
    for path in paths:
        check_output(path, inputs)
        if suffixes:
            check_suffix(path, *suffixes)


def table_is_piped() -> bool:
    """Whether what has come on standard input so far is a table rather than lines of text."""
    from wordfield.sources.tables.opening import holds_table

    return not sys.stdin.isatty() and holds_table(Stream("standard input", cast(Any, sys.stdin.buffer)), ReadOptions())


def named_paths(source: object) -> list[File]:
    """Return the paths that a source names, if it names any."""
    if isinstance(source, str | os.PathLike):
        return [source]
    return list(source) if isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike) else []
