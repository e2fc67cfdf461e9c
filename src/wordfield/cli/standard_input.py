"""Queries that arrive on standard input, a line each."""

import sys
from collections.abc import Iterator

from wordfield.base.errors import InputError
from wordfield.base.limits import MOST_LINE_CHARACTERS
from wordfield.base.reading import BLOCK_BYTES


def waiting_lines() -> Iterator[list[str]]:
    """Yield the lines that have come so far: a file is answered in large batches, and a person at once."""
    rest, done = b"", 0
    while (block := sys.stdin.buffer.read1(BLOCK_BYTES)) or rest:  # type: ignore[union-attr]
        whole, ended, rest = (rest + (block or b"\n")).rpartition(b"\n")
        try:
            lines = (whole + ended).decode("utf-8-sig").split("\n")[:-1]
        except UnicodeDecodeError as error:
            line = done + error.object.count(b"\n", 0, error.start) + 1
            raise InputError(f"Standard input, line {line:,}: not valid UTF-8. Save the lines as UTF-8.") from None
        done += len(lines)
        if len(rest) > MOST_LINE_CHARACTERS:
            raise InputError(f"Standard input, line {done + 1:,} is over {MOST_LINE_CHARACTERS:,} long. Break it up.")
        yield lines
