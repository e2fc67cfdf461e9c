"""Writing files so that a failure never damages the file that was there."""

import os
import stat
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from wordfield.base.errors import OutputError

File = str | os.PathLike[str]

_MAX_NAME_BYTES = 200  # File systems allow 255.


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or that is one of the inputs."""
    with _explained(path), tempfile.TemporaryFile(dir=_target(path).parent):
        pass
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise OutputError(f"{path} is also an input. Choose another output path.")


@contextmanager
def replacing(path: Path, mode: int | None = None) -> Iterator[Path]:
    """Give an empty file to fill, and rename it to `path` once it is whole. By default it keeps the old file's mode."""
    with _explained(path):
        target = _target(path)
        with scratch_folder(target.parent) as folder:  # A writer may make temporary files of its own.
            draft = folder / "draft.part"
            draft.touch()
            mode = mode or stat.S_IMODE((target if target.exists() else draft).stat().st_mode)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.chmod(mode)  # A writer may have made the file anew, for its owner alone.
            draft.replace(target)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Make a hidden folder that is deleted afterwards."""
    with tempfile.TemporaryDirectory(prefix=".wordfield-", dir=parent, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def hidden_beside(path: Path, suffix: str) -> Path:
    """Name a file that belongs to another. It is hidden, so that a folder of text may hold it."""
    target = Path(os.path.realpath(path)) if path.is_symlink() else path
    name = os.fsencode(target.name)
    stem = target.name if len(name) <= _MAX_NAME_BYTES else f"wordfield-{zlib.crc32(name):08x}"
    return target.with_name(f".{stem}{suffix}")


@contextmanager
def explaining_full_disk(content: str) -> Iterator[None]:
    """Explain a failure to write a temporary file."""
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"There is no room for {content} in {tempfile.gettempdir()} ({error.strerror}). "
            "Make room there, or name another folder in the TMPDIR variable."
        ) from None


def _target(path: Path) -> Path:
    target = Path(os.path.realpath(path))  # Write through a link, and keep the link.
    if str(path) == "-" or (path.exists() and not path.is_file()):
        raise OutputError(f"{path} is a folder or a stream. Give the name of a file to write.")
    if not target.parent.is_dir():
        raise OutputError(f"{path} cannot be written: there is no folder {path.parent}. Create it first.")
    if target.exists() and not os.access(target, os.W_OK):
        raise OutputError(f"{path} is read-only. Choose another output path.")
    return target


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path} cannot be written: {error.strerror or error}.") from None
