"""A call's outputs: checking them against its inputs before any long work, and saving its model afterwards."""

import os
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from wordfield.base.checks import pick
from wordfield.base.errors import OutputError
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


def save_finished(model: Any, output: File, *arguments: Any) -> None:
    """Save a model that took work to make. If its output fails, keep it in another file and in the error."""
    try:
        model.save(output, *arguments)
    except OutputError as error:
        spare = _save_spare(model, Path(output).expanduser())
        fate = f"The model is saved in {spare} instead." if spare else "The model could not be saved elsewhere either."
        failure = OutputError(f"{error} {fate}")
        failure.model = model
        raise failure from None


def _save_spare(model: Any, path: Path) -> Path | None:
    """Try a new .wf file beside the path, then in the temporary folder. Only its owner can read it."""
    for folder in (lambda: path.parent, tempfile.gettempdir):  # The second fails on a full disk.
        with suppress(OSError, OutputError):
            spare = Path(folder(), f"{path.stem[:40]}-rescued-{os.urandom(4).hex()}.wf")
            spare.touch(0o600, exist_ok=False)
            try:
                model.save(spare)
            except BaseException:
                spare.unlink()
                raise
            return spare
    return None


def table_is_piped() -> bool:
    """Whether what has come on standard input so far is a table rather than lines of text."""
    from wordfield.sources.tables.opening import holds_table

    return not sys.stdin.isatty() and holds_table(Stream("standard input", cast(Any, sys.stdin.buffer)), ReadOptions())


def named_paths(source: object) -> list[File]:
    """Return the paths that a source names, if it names any."""
    if isinstance(source, str | os.PathLike):
        return [source]
    return list(source) if isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike) else []
