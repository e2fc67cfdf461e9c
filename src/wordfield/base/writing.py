"""Writing files so that a failure never costs the one that was there, and leaves nothing behind."""

import os
import secrets
import shutil
import stat
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wordfield.base.errors import OutputError

_LONGEST_NAME_BYTES = 200  # File systems allow 255.
# Its input ends when the process that started it does, in whatever way.
_SWEEPER = """
import os, sys
os.read(0, 1)
if not os.path.isdir(sys.argv[1]):
    sys.exit(os.unlink(sys.argv[1]))
import shutil, time
for _ in range(3):  # Other processes that write there may take a moment to end too.
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    time.sleep(1)
"""


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or that is one of the inputs."""
    with _explained(path), tempfile.TemporaryFile(dir=_target(path).parent):
        pass
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise OutputError(f"{path} is also an input. Choose another output path.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give an empty file to fill, and rename it to `path` once it is whole."""
    with _explained(path):
        target = _target(path)
        with scratch_folder(target.parent) as folder:  # A writer may make temporary files of its own.
            draft = folder / "draft.part"
            draft.touch()
            mode = stat.S_IMODE((target if target.exists() else draft).stat().st_mode)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.chmod(mode)  # A writer may have made the file anew, for its owner alone.
            draft.replace(target)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Make a hidden folder that goes away afterwards, even if this process is killed."""
    folder = parent / f".wordfield-{secrets.token_hex(4)}"
    with _swept_if_killed(folder):
        folder.mkdir(0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def claiming(path: Path) -> Iterator[None]:
    """Refuse to go on if another run has claimed the path. A claim ends with its process."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    name = hidden_beside(path, ".lock")
    with _explained(path):
        lock = name.open("ab")
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OutputError(
                f"Another run is writing to the same output, and is using {path}. Wait for it, or choose another path."
            ) from None
        except OSError:  # Some network file systems have no locks. Files are still replaced whole.
            pass
        with _swept_if_killed(name):
            try:
                yield
            finally:
                name.unlink(missing_ok=True)


def hidden_beside(path: Path, suffix: str) -> Path:
    """Name a file that belongs to another. It is hidden, so that a folder of text may hold it."""
    target = Path(os.path.realpath(path)) if path.is_symlink() else path
    name = os.fsencode(target.name)
    stem = target.name if len(name) <= _LONGEST_NAME_BYTES else f"wordfield-{zlib.crc32(name):08x}"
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


@contextmanager
def _swept_if_killed(path: Path) -> Iterator[None]:
    command = [sys.executable, "-I", "-S", "-c", _SWEEPER, os.path.abspath(path)]
    nowhere = subprocess.DEVNULL
    sweeper = None
    with suppress(OSError):  # Being unable to start a process is no reason to lose a result.
        sweeper = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, start_new_session=True
        )
    try:
        yield
    finally:
        if sweeper:
            sweeper.kill()
            sweeper.communicate()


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
