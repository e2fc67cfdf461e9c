"""Writing files so that a failure never damages the file that was there."""

import bz2
import gzip
import lzma
import os
import shutil
import stat
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from wordfield.base.errors import OutputError, listing

File = str | os.PathLike[str]

_MAX_NAME_BYTES = 200  # File systems allow 255.
_IN_USE_SECONDS, _RETRY_SECONDS = 2, 0.05

_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 1, file, mtime=0),  # Higher levels gain a tenth, in five times as long.
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb", preset=1),  # noqa: SIM115
}
# Other programs go by these, so a file with one must be in that format.
_WELL_KNOWN = (
    ".wf .bin .vec .txt .csv .tsv .json .jsonl .ndjson .xml .yaml .yml .parquet .arrow .feather .orc .avro .xlsx .xls "
    ".ods .npy .npz .pkl .pickle .joblib .kv .ftz .pt .pth .onnx .safetensors .gguf .h5 .hdf5 .mat .rds .db .sqlite "
    ".zip .tar .tgz .7z .rar .zst .lz4 .html .htm .md .docx .pdf .png .jpg .jpeg .svg"
)


def uncompressed(path: Path) -> Path:
    """Return a path without the suffix of its compression."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSORS else path


def check_suffix(path: Path, *suffixes: str) -> str:
    """Return the suffix under any compression. Refuse a well-known one that is not among those that can be written."""
    suffix = uncompressed(path).suffix.lower()
    if suffix not in suffixes and suffix in _WELL_KNOWN.split():
        raise OutputError(f"{path} cannot be written as {suffix}. Give it one of the suffixes {listing(suffixes)}.")
    return suffix


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """As `replacing`, and compress the file if its suffix says so."""
    with replacing(path) as draft:
        if not (compressor := _COMPRESSORS.get(path.suffix.lower())):
            yield draft
            return
        yield (plain := draft.with_suffix(".plain"))
        with plain.open("rb") as source, draft.open("wb") as file, compressor(file) as compressed:
            shutil.copyfileobj(source, compressed, 1 << 20)


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or that is one of the inputs."""
    with explained_output(path), scratch_folder(_target(path).parent):
        pass
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise OutputError(f"{path} is also an input. Choose another output path.")


@contextmanager
def replacing(path: Path, mode: int | None = None) -> Iterator[Path]:
    """Give an empty file to fill, and rename it to `path` once it is whole. By default it keeps the old file's mode."""
    with explained_output(path):
        target = _target(path)
        with scratch_folder(target.parent) as folder:  # A writer may make temporary files of its own.
            draft = folder / "draft.part"
            draft.touch()
            mode = mode or stat.S_IMODE((target if target.exists() else draft).stat().st_mode)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.chmod(mode)  # A writer may have made the file anew, for its owner alone.
            _when_free(os.replace, draft, target)


def _when_free(rename: Callable[[Path, Path], None], source: Path, target: Path) -> None:
    """Windows refuses while a program has either file open, as virus scanners and readers do for a moment."""
    deadline = time.monotonic() + _IN_USE_SECONDS
    while True:
        try:
            rename(source, target)
            return
        except PermissionError as error:
            if time.monotonic() > deadline:
                raise PermissionError(error.errno, "another program has it open, or it is protected") from None
            time.sleep(_RETRY_SECONDS)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Make a hidden folder that is deleted afterwards.

    On Windows, `tempfile` tries for hours in a folder that it may not write, and a file that is moved out of a
    private folder stays private.
    """
    folder = parent / f".wordfield-{os.urandom(6).hex()}"
    folder.mkdir(0o777 if sys.platform == "win32" else 0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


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
    with suppress(FileNotFoundError):
        _when_free(os.rename, target, target)  # Changes nothing, but fails as replacing the file would.
    return target


@contextmanager
def explained_output(path: Path) -> Iterator[None]:
    """Turn a failure to write into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path} cannot be written: {error.strerror or error}.") from None
