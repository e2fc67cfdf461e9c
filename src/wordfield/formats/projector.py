"""TensorBoard's projector: one file of tab-separated numbers, and one with a word a line."""

import re
from collections.abc import Sequence
from pathlib import Path

from wordfield.base.arrays import Floats
from wordfield.base.decoding import Decoding, read_lines
from wordfield.base.errors import InputError, OutputError, counted
from wordfield.base.reading import Stream
from wordfield.formats import plain
from wordfield.formats.names import metadata_path
from wordfield.formats.rows import Stored, without_repeats

# The projector skips blank lines, trims the others, and takes a tab for a second column.
_UNSAFE = re.compile(r"[\t\n\r\x00]|^[\s\ufeff]|[\s\ufeff]$|\\(?=u[0-9a-f]{4}|empty)")
_ESCAPE = re.compile(r"\\u([0-9a-f]{4})")
_EMPTY = r"\empty"


def write(path: Path, metadata: Path, words: Sequence[str], matrix: Floats) -> None:
    """Write both files. Characters that would shift the labels become escapes, which `read` undoes."""
    if matrix.shape[1] < 2:
        raise OutputError("The projector needs vectors of at least 2 numbers. Save in another format.")
    plain.write(path, None, matrix, header=False, delimiter="\t")
    labels = (_UNSAFE.sub(lambda unsafe: f"\\u{ord(unsafe[0]):04x}", word) or _EMPTY for word in words)
    metadata.write_text("".join(label + "\n" for label in labels), "utf-8", newline="\n")


def holds_numbers_only(lines: list[str], path: Path) -> bool:
    """Whether these tab-separated lines have no words. Whole numbers in the first column may be ids."""
    rows = [line.strip().split("\t") for line in lines[:3] if line.strip()]
    if not rows or not all(len(row) > 1 and plain.NUMBER.fullmatch(row[0]) for row in rows):
        return False
    return _own_metadata(path).is_file() or not all(row[0].isdecimal() for row in rows)


def read(stream: Stream, path: Path, decoding: Decoding, limit: int | None) -> Stored:
    """Read the numbers, and their words from the file beside them."""
    own = _own_metadata(path)
    metadata = next(filter(Path.is_file, [own, path.with_name("metadata.tsv")]), None)
    if metadata is None:
        raise InputError(f"{stream.name} holds numbers but no words. Put the projector's metadata file at {own}.")
    dim = plain.count_numbers(plain.first_lines(stream, decoding)[0]) + 1
    matrix = plain.read(stream, decoding, limit, plain.Layout(dim, tabs=True, has_words=False)).matrix
    labels = list(filter(str.strip, read_lines(metadata, decoding)))
    if labels and "\t" in labels[0]:  # Several columns, under a header.
        labels = [label.partition("\t")[0] for label in labels[1:]]
    if len(labels[:limit]) != len(matrix):
        raise InputError(f"{metadata} has {counted(len(labels), 'word')}, but {stream.name} has {len(matrix):,} rows.")
    words = ["" if label == _EMPTY else _ESCAPE.sub(lambda code: chr(int(code[1], 16)), label) for label in labels]
    return without_repeats(str(metadata), Stored(words[:limit], matrix))


def _own_metadata(path: Path) -> Path:
    return metadata_path(path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip") else path)
