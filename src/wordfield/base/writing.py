"""Writing files so that a failure never costs the one that was there."""

import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from wordfield.base.errors import OutputError


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or that is one of the inputs."""
    with _draft(path):
        pass
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise OutputError(f"{path} is also an input. Choose another output path.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give an empty file beside `path` to fill, and rename it to `path` once it is whole."""
    with _draft(path) as (draft, target):
        mode = stat.S_IMODE((target if target.exists() else draft).stat().st_mode)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.chmod(mode)  # A writer may have made the file anew, for its owner alone.
        draft.replace(target)


@contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, Path]]:
    try:
        target = Path(os.path.realpath(path))  # Write through a link, and keep the link.
        if str(path) == "-" or (path.exists() and not path.is_file()):
            raise OutputError(f"{path} is a folder or a stream. Give the name of a file to write.")
        if not target.parent.is_dir():
            raise OutputError(f"{path} cannot be written: there is no folder {path.parent}. Create it first.")
        if target.exists() and not os.access(target, os.W_OK):
            raise OutputError(f"{path} is read-only. Choose another output path.")
        draft = target.with_name(f".wordfield-{secrets.token_hex(6)}.part")
        draft.touch(exist_ok=False)
        try:
            yield draft, target
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(f"{path} cannot be written: {error.strerror or error}.") from None
