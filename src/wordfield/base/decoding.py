"""Bytes into text: blocks, lines and small whole files."""

import codecs
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from wordfield.base.errors import InputError, SettingError, as_flag, option_name
from wordfield.base.limits import MAX_LIST_CHARACTERS
from wordfield.base.reading import BLOCK_BYTES, Stream, explained, open_stream


@dataclass(frozen=True)
class Decoding:
    """How bytes become text: the arguments of `bytes.decode`."""

    encoding: str = "utf-8-sig"
    errors: str = "strict"
    option: str = "encoding"  # The name under which the user can set it, if any.

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except LookupError:
            raise SettingError(
                f"{option_name(self.option)} must name a text encoding, such as utf-8, utf-16, gb18030 or cp1252, "
                f"not {self.encoding!r}."
            ) from None
        try:
            codecs.lookup_error(self.errors)
        except LookupError:
            raise SettingError(
                f"{option_name(self.option + '_errors')} must be strict, replace, ignore or backslashreplace, "
                f"not {self.errors!r}."
            ) from None

    @property
    def codec(self) -> str:
        """The encoding's standard name, for bytes inside a file, where no byte order mark belongs."""
        return codecs.lookup(self.encoding).name.removesuffix("-sig")

    def failure(self, place: str, error: UnicodeError) -> InputError:
        """Explain that the bytes at `place` are not in this encoding."""
        if not self.option:
            return InputError(f"{place}: not valid UTF-8. Save it as UTF-8: --encoding applies to the text alone.")
        flag = as_flag(self.option)
        return InputError(
            f"{place}: not valid {self.encoding.removesuffix('-sig')} ({getattr(error, 'reason', error)}). "
            f"Name the file's encoding with {flag} (such as gb18030, utf-16 or cp1252), "
            f"or skip stray bytes with {flag}-errors replace."
        )


def text_blocks(stream: Stream, decoding: Decoding) -> Iterator[str]:
    """Decode a stream in bounded blocks, with every kind of line end as a line feed."""
    decoder = codecs.getincrementaldecoder(decoding.encoding)(decoding.errors)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    while True:
        with explained(stream.name):
            data = stream.file.read1(BLOCK_BYTES)
        try:
            block = newlines.decode(decoder.decode(data, final=not data), final=not data)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                before = error.object[: error.start].decode(error.encoding, "replace")
                line += newlines.decode(before, final=True).count("\n")
            raise decoding.failure(f"{stream.name}, line {line:,}", error) from None
        if "\0" in block:
            line += block.count("\n", 0, block.index("\0"))
            raise InputError(
                f"{stream.name}, line {line:,}: a NUL character, so this is not text. "
                "Unpack or convert it first; if it is UTF-16, pass --encoding utf-16-le."
            )
        line += block.count("\n")
        if block:
            yield block
        if not data:
            return


def closed(blocks: Iterable[str]) -> Iterator[str]:
    """End a file's last line, so that the next file does not continue it."""
    block = "\n"
    for block in blocks:
        yield block
    if not block.endswith("\n"):
        yield "\n"


def text_lines(stream: Stream, decoding: Decoding, longest: int) -> Iterator[str]:
    """Decode a stream as lines that keep their line feed, less the byte order marks of joined files."""
    return chain.from_iterable(_line_batches(stream, decoding, longest))


def _line_batches(stream: Stream, decoding: Decoding, longest: int) -> Iterator[Iterable[str]]:
    unfinished: list[str] = []
    for block in closed(text_blocks(stream, decoding)):
        whole, ended, rest = block.rpartition("\n")
        if ended:
            yield io.StringIO("".join([*unfinished, whole, ended]).removeprefix("\ufeff").replace("\n\ufeff", "\n"))
            unfinished.clear()
        unfinished.append(rest)
        if sum(map(len, unfinished)) > longest:
            raise InputError(f"{stream.name} has a line of over {longest:,} characters. Give each row its own line.")


def read_text(stream: Stream, decoding: Decoding) -> str:
    """Return all of a small text file."""
    blocks, size = [], 0
    for block in text_blocks(stream, decoding):
        blocks.append(block)
        if (size := size + len(block)) > MAX_LIST_CHARACTERS:
            raise InputError(f"{stream.name} has over {MAX_LIST_CHARACTERS:,} characters, too many for a list.")
    return "".join(blocks)


def read_lines(path: Path, decoding: Decoding) -> list[str]:
    """Return the lines of a small text file."""
    with open_stream(path) as stream:
        return read_text(stream, decoding).removesuffix("\n").split("\n")
