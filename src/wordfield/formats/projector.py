"""TensorBoard's projector: one file of tab-separated numbers, and one with a word a line."""

import re
from collections.abc import Sequence
from pathlib import Path

from wordfield.base.arrays import Floats
from wordfield.base.decoding import read_lines
from wordfield.base.errors import InputError, OutputError, counted
from wordfield.base.reading import Stream
from wordfield.formats import plain
from wordfield.formats.names import metadata_files
from wordfield.formats.options import LoadOptions
from wordfield.formats.rows import Stored, without_repeats
from wordfield.formats.token_table import Fetch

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


def holds_numbers_only(lines: list[str], path: Path, beside: Fetch) -> bool:
    """Whether these tab-separated lines have no words. Whole numbers in the first column may be ids."""
    rows = [line.strip().split("\t") for line in lines[:3] if line.strip()]
    if not rows or not all(len(row) > 1 and plain.NUMBER.fullmatch(row[0]) for row in rows):
        return False
    return not all(row[0].isdecimal() for row in rows) or any(beside(file.name) for file in metadata_files(path)[:2])


def read(stream: Stream, path: Path, beside: Fetch, options: LoadOptions) -> Stored:
    """Read the numbers, and their words from the file beside them."""
    decoding, limit, files = options.decoding, options.limit, metadata_files(path)
    if (metadata := next(filter(None, (beside(file.name) for file in files)), None)) is None:
        raise InputError(f"{stream.name} holds numbers but no words. Put the projector's {files[0].name} beside it.")
    dim = plain.count_numbers(plain.first_lines(stream, decoding)[0]) + 1
    matrix = plain.read(stream, decoding, limit, plain.Layout(dim, tabs=True, has_words=False)).matrix
    labels = list(filter(str.strip, read_lines(metadata, decoding)))
    if labels and "\t" in labels[0]:  # Several columns, under a header.
        labels = _word_column(str(metadata), [label.split("\t") for label in labels], options)
    elif options.header:
        labels = labels[1:]
    if len(labels[:limit]) != len(matrix):
        raise InputError(f"{metadata} has {counted(len(labels), 'word')}, but {stream.name} has {len(matrix):,} rows.")
    words = ["" if label == _EMPTY else _ESCAPE.sub(lambda code: chr(int(code[1], 16)), label) for label in labels]
    return without_repeats(str(metadata), Stored(words[:limit], matrix))


def _word_column(name: str, rows: list[list[str]], options: LoadOptions) -> list[str]:
    """Take the column that is named for words, or else the only one that tells the rows apart and is no number."""
    from wordfield.sources.tables import column_names as names
    from wordfield.sources.tables.cells import are_numbers
    from wordfield.sources.tables.table import Table

    table = Table(name, rows[0], rows[1:], lambda _: ())  # The projector's format has no quotes.
    distinct = [i for i in range(len(rows[0])) if len(set(table.cells(i))) > 0.9 * len(table.sample)]
    texts = [i for i in distinct if not are_numbers(table.cells(i))]
    ids = [i for i in distinct if i not in table.named(names.ROW_NUMBERS) + table.named(names.COUNTS)]
    found = table.named(names.WORDS) or (texts or ids)
    found = [table.find(options.word_column)] if options.word_column is not None else found
    if len(found := table.named(names.ITEMS, names.TITLES, among=found) or found) != 1:
        raise table.unclear("words", "word_column", found)
    return table.cells(found[0])
