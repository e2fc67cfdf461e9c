"""Opening files: decompress them, and look inside zip archives."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from wordfield.base.errors import InputError, MissingFileError, WordfieldError

STANDARD_INPUT = Path("-")
BLOCK_BYTES = 1 << 20

_COMPRESSIONS: list[tuple[bytes, Any]] = [
    (rb"\x1f\x8b", gzip.open),
    (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open),
    (rb"\xfd7zXZ\x00", lzma.open),
]


@dataclass(frozen=True)
class Stream:
    """The uncompressed bytes of a file, or of one member of a zip archive."""

    name: str
    file: "io.BufferedReader[Any]"
    on_disk: Path | None = None  # Set where the same bytes can be read again.

    @cached_property
    def suffix(self) -> str:
        """The suffix under any compression: `.csv` for `A.CSV.gz`."""
        return PurePosixPath(re.sub(r"\.(gz|bz2|xz)$", "", self.name.lower())).suffix

    def head(self) -> bytes:
        """Return the first bytes without consuming them."""
        return self.file.peek(BLOCK_BYTES)

    def blocks(self) -> Iterator[bytes]:
        """Yield the remaining bytes, a block at a time."""
        return iter(lambda: self.file.read1(BLOCK_BYTES), b"")


@contextmanager
def explained(name: object) -> Iterator[None]:
    """Turn the failures of opening and decompressing into errors that name the file."""
    try:
        yield
    except WordfieldError:
        raise
    except FileNotFoundError:
        raise MissingFileError(f"{name}: no such file or folder.") from None
    except EOFError:
        raise InputError(f"{name} is incomplete: its compressed data stops early. Fetch it again.") from None
    except (OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


class _FullReads(io.RawIOBase):
    """Fills each block, however a pipe dribbles, and gives all that a cut stream holds before it fails."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        view, size = memoryview(buffer), 0
        try:
            while size < len(view) and (count := self._file.readinto1(view[size:])):
                size += count
        except EOFError:
            if not size:
                raise
        return size


def _buffered(file: Any) -> io.BufferedReader:
    return io.BufferedReader(_FullReads(file), BLOCK_BYTES)


def _decompressed(stream: Stream) -> Stream:
    for magic, opener in _COMPRESSIONS:
        if re.match(magic, stream.head()):
            return Stream(stream.name, _buffered(opener(stream.file)))
    return stream


@contextmanager
def open_stream(path: Path) -> Iterator[Stream]:
    """Open a file, or standard input for `-`. Compression is detected from the content."""
    name = "standard input" if path == STANDARD_INPUT else str(path)
    with explained(name):
        if path == STANDARD_INPUT:
            yield _decompressed(Stream(name, _buffered(sys.stdin.buffer)))
        else:
            with io.BufferedReader(io.FileIO(path), BLOCK_BYTES) as file:
                yield _decompressed(Stream(name, file, path) if path.is_file() else Stream(name, _buffered(file)))


# From macOS, Windows and Spark.
_SYSTEM_NAME = re.compile(
    r"(?i:__macosx|thumbs\.db|desktop\.ini)|_SUCCESS|_(?:common_)?metadata|_(?:started|committed)_\w+"
)


def is_hidden(part: str) -> bool:
    """Whether a file or folder name is one that systems add beside a user's own."""
    return part.startswith((".", "~$")) or _SYSTEM_NAME.fullmatch(part) is not None


class Archive:
    """A zip file's visible members."""

    def __init__(self, stream: Stream) -> None:
        self._name = stream.name
        self._file = stream.file if stream.on_disk else io.BytesIO(stream.file.read())
        try:
            self._zip = zipfile.ZipFile(self._file)
        except zipfile.BadZipFile:
            raise InputError(f"{stream.name} is incomplete: the zip's index is missing. Fetch it again.") from None
        self.members = sorted(
            member.filename
            for member in self._zip.infolist()
            if not member.is_dir() and not any(map(is_hidden, PurePosixPath(member.filename).parts))
        )
        self.is_workbook = "xl/workbook.xml" in self.members
        if {"[Content_Types].xml", "mimetype"} & set(self.members) and not self.is_workbook:
            raise InputError(f"{stream.name} is an office document or an e-book. Save it as plain text or CSV.")

    @staticmethod
    def holds(stream: Stream) -> bool:
        """Whether the stream is a zip file."""
        return stream.head().startswith((b"PK\x03\x04", b"PK\x05\x06"))

    def rewound(self) -> Stream:
        """Return the zip file's own bytes."""
        self._file.seek(0)
        return Stream(self._name, _buffered(self._file))

    @contextmanager
    def open(self, member: str) -> Iterator[Stream]:
        """Open one member as `open_stream` opens a file."""
        name = f"{self._name}/{member}"
        try:
            file = self._zip.open(member)
        except RuntimeError as error:  # A password, or a compression method that zipfile lacks.
            raise InputError(f"{name} cannot be read ({error}). Unpack the archive first.") from None
        with explained(name), file:
            yield _decompressed(Stream(name, _buffered(file)))
