"""Vectors as text, a word and its numbers on each line: word2vec's, fastText's `.vec`, and GloVe's, with no header."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.decoding import Decoding, text_blocks
from wordfield.base.errors import InputError, counted, warn
from wordfield.base.limits import MAX_VECTOR_LINE_BYTES
from wordfield.base.reading import Stream
from wordfield.compute.forks import polars_would_hang
from wordfield.formats.rows import Rows, Stored, without_repeats
from wordfield.formats.sanity import with_whole_vectors

HEADER = re.compile(r"[ \t]*([0-9]{1,30})[ \t]+([0-9]{1,30})[ \t\r]*")
NUMBER = re.compile(r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|nan(\(ind\))?|inf(inity)?)", re.IGNORECASE)
_SAMPLE_LINES = 20
_BATCH_BYTES = 1 << 24
_WRITTEN_VALUES = 1 << 22


@dataclass(frozen=True)
class Layout:
    """How a file's lines are built."""

    dim: int
    promised: int | None = None  # The header's count of rows.
    first_line: int = 1  # Of the rows.
    tabs: bool = False  # Whether tabs stand for spaces.
    has_words: bool = True


def first_lines(stream: Stream, decoding: Decoding) -> list[str]:
    """Return a few lines to judge a file by, whatever bytes it holds."""
    text = stream.head().decode(decoding.encoding, "replace").removeprefix("\ufeff")
    return text.split("\r" if _has_returns_alone(stream) else "\n", _SAMPLE_LINES)[:_SAMPLE_LINES]


def _has_returns_alone(stream: Stream) -> bool:
    """Whether lines end as Excel for the Mac may end them. Otherwise a carriage return may be part of a word."""
    head = stream.head().rstrip()
    return b"\n" not in head and re.search(rb"\d ?\r", head) is not None


def count_numbers(line: str) -> int:
    """Count the numbers that end a line, after its first field."""
    return sum(1 for _ in takewhile(NUMBER.fullmatch, reversed(re.split("[ \t]+", line.rstrip(" \t\r"))[1:])))


def find_layout(lines: list[str]) -> Layout:
    """Detect a header, and find the dimension."""
    filled = [line for line in lines if line.strip(" \t\r")] or [""]
    header = HEADER.fullmatch(filled[0])
    rows = filled[1:] if header else filled
    tabs = bool(rows) and all("\t" in row.rstrip() for row in rows[:3])
    if tabs:  # The first one ends the word, which may itself end in a number.
        rows = ["word " + row.partition("\t")[2] if "\t" in row else row for row in rows]
    widths = Counter(filter(None, map(count_numbers, rows)))
    dim = widths.most_common(1)[0][0] if widths else 0
    if header and (dim != 1 or int(header[2]) == 1 or lines[1:] == filled[1:2]):  # Or else it is a row of one number.
        return Layout(int(header[2]), int(header[1]), lines.index(filled[0]) + 2, tabs)
    return Layout(dim, tabs=tabs)


def read(stream: Stream, decoding: Decoding, limit: int | None, layout: Layout | None = None) -> Stored:
    """Read the rows. Without words, they are named by their number from 0."""
    lines = first_lines(stream, decoding)
    layout = layout or find_layout(lines)
    if not layout.dim and layout.promised is None:
        next(text_blocks(stream, decoding))  # The wrong encoding is the better explanation, where it applies.
        problem = f"is not a file of word vectors: it starts {lines[0][:40]!r}"
        raise InputError(f"{stream.name} {problem}. To learn from text, use wordfield train.")
    rows = Rows(stream.name, layout.dim, layout.promised, limit)
    line = 1
    with rows.reading():
        for batch in _whole_lines(stream, decoding):
            while line < layout.first_line and batch:
                batch, line = batch.partition(b"\n")[2], line + 1
            batch = batch.replace(b"\t", b" ") if layout.tabs else batch
            line += _add_regular(batch, layout, rows) or _add_line_by_line(batch, line, layout, decoding, rows)
            if not rows.room:
                break
    is_unstated = layout.has_words and layout.promised is None
    stored = without_repeats(rows.name, with_whole_vectors(rows.name, rows.stored()) if is_unstated else rows.stored())
    spaced = [word for word in stored.words if " " in word]
    if spaced := [word for word in spaced if not layout.tabs or re.search(r" -?\d+\.\d+$", word)]:
        warn(
            f"{stream.name} has {counted(len(spaced), 'word')} with a space inside, such as {spaced[0][:60]!r}. "
            f"A row with more than {layout.dim:,} numbers would look the same."
        )
    return stored


def _whole_lines(stream: Stream, decoding: Decoding) -> Iterator[bytes]:
    """Yield UTF-8 in batches that end at a line feed, then whatever follows the last one."""
    # UTF-8 is left to the parsers: decoding all those digits would take as long as parsing them.
    if decoding.codec == "utf-8" and not _has_returns_alone(stream):
        stream.file.read(3 * stream.head().startswith(codecs.BOM_UTF8))
        blocks = stream.blocks()
    else:
        blocks = map(str.encode, text_blocks(stream, decoding))
    waiting: list[bytes] = []
    unbroken = 0
    is_first = True  # A short first batch keeps a small limit, or an early error, quick.
    try:
        for block in blocks:
            end = block.rfind(b"\n") + 1
            unbroken = len(block) - end if end else unbroken + len(block)
            if unbroken > MAX_VECTOR_LINE_BYTES:
                raise InputError(f"{stream.name} is damaged: a line runs for over {MAX_VECTOR_LINE_BYTES:,} bytes.")
            if end and (is_first or sum(map(len, waiting)) > _BATCH_BYTES):
                yield b"".join([*waiting, block[:end]])
                waiting, block, is_first = [], block[end:], False
            waiting.append(block)
    except EOFError:
        yield b"".join(waiting)
        raise
    yield b"".join(waiting)


def _add_regular(batch: bytes, layout: Layout, rows: Rows) -> int:
    """Parse at full speed. Return the number of lines, or 0 if any needs a closer look."""
    if len(batch) < 1 << 16 or polars_would_hang():  # A short batch is not worth loading polars.
        return 0
    if b"\r" in batch and b"\r " in batch:  # polars would drop it from the end of a word.
        return 0
    import polars as pl

    schema: dict[str, pl.DataType] = {"word": pl.String()} if layout.has_words else {}
    numbers = [str(column) for column in range(layout.dim)]
    schema |= dict.fromkeys(numbers, pl.Float32())
    if batch[: batch.find(b"\n")].endswith((b" ", b" \r")):
        schema["end"] = pl.String()
    # With a header first, polars takes no word for a byte order mark or the sign of a compressed file.
    source = b"%b\n%b" % (" ".join(schema).encode(), batch)
    try:
        frame = pl.read_csv(source, separator=" ", quote_char=None, schema=schema).head(rows.room)
    except pl.exceptions.PolarsError:
        return 0
    matrix = frame.select(numbers).to_numpy(order="c")
    words = frame["word"].to_list() if layout.has_words else list(map(str, range(len(rows), len(rows) + len(frame))))
    if None in words or ("end" in schema and frame["end"].count()) or not np.isfinite(matrix).all():
        return 0
    rows.add(words, matrix)
    return len(words)


def _add_line_by_line(batch: bytes, first_line: int, layout: Layout, decoding: Decoding, rows: Rows) -> int:
    """Parse whatever can be, and name the line that cannot. Return the number of line feeds."""
    lines = batch.split(b"\n")
    words: list[str] = []
    vectors: list[Floats] = []
    places: list[str] = []
    try:
        for number, line in enumerate(lines, first_line):
            if len(words) == rows.room:
                break
            if line := line.rstrip(b" \t\r"):
                place, is_unfinished = f"line {number:,}", number == first_line + len(lines) - 1
                try:
                    word, vector = _parse(line if layout.has_words else b"%d %b" % (len(rows) + len(words), line), rows)
                    words.append(word.decode("utf-8", decoding.errors))
                except UnicodeError as error:
                    raise decoding.failure(f"{rows.name}, {place}", error) from None
                except ValueError as error:
                    if is_unfinished and _is_start_of_row(line, rows.dim):
                        raise EOFError(f"{place}: {error}") from None
                    raise InputError(f"{rows.name}, {place}: {error}. Mend or remove it.") from None
                vectors.append(vector)
                places.append(place)
    finally:
        rows.add(words, np.array(vectors, np.float32).reshape(-1, rows.dim), places.__getitem__)
    return len(lines) - 1


def _parse(line: bytes, rows: Rows) -> tuple[bytes, Floats]:
    """Take the last fields as the vector, and all before them as the word."""
    word, *fields = line.rsplit(b" ", rows.dim)
    if b"" in fields:  # Columns lined up with several spaces.
        word, *fields = line.rsplit(None, rows.dim)
    elif word.strip(b" "):
        word = word.strip(b" ")
    if len(fields) < rows.dim:
        raise ValueError(f"expected {counted(rows.dim, 'number')} after the word, but found {len(fields):,}")
    try:
        with np.errstate(over="ignore"):  # Reported as infinity.
            return word, np.array(list(map(float, fields)), np.float32)
    except ValueError:
        texts = (field.decode(errors="replace") for field in fields)
        found = next((text for text in texts if not NUMBER.fullmatch(text)), "nan")
        raise ValueError(f"expected {counted(rows.dim, 'number')} after the word, but found {found[:40]!r}") from None


def _is_start_of_row(line: bytes, dim: int) -> bool:
    """Whether more bytes could have made the line a row."""
    fields = line.decode(errors="replace").split(" ")[1:]
    return len(fields) < dim or bool(NUMBER.fullmatch(fields[-1] + "0"))


def write(path: Path, words: Sequence[str] | None, matrix: Floats, *, header: bool, delimiter: str = " ") -> None:
    """Write each number with the fewest digits that give back the same float32."""
    import polars as pl

    step = max(_WRITTEN_VALUES // matrix.shape[1], 1)
    with path.open("wb") as file:
        if header:
            file.write(b"%d %d\n" % matrix.shape)
        elif words and words[0].startswith("\ufeff"):
            file.write(codecs.BOM_UTF8)  # For a reader to drop, in place of the word's own.
        for start in range(0, len(matrix), step):
            frame = pl.from_numpy(matrix[start : start + step], orient="row")
            if words:
                frame.insert_column(0, pl.Series("word", words[start : start + step]))
            frame.write_csv(file, include_header=False, separator=delimiter, quote_style="never")
