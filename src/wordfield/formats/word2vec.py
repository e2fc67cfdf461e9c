"""word2vec's binary format: a line `N D`, then each word, a space and D float32. `plain.py` has the text format."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.decoding import Decoding
from wordfield.base.errors import OutputError
from wordfield.base.limits import MAX_WORD_BYTES
from wordfield.base.reading import Stream
from wordfield.formats.rows import Rows, Stored, decode_words, read_records
from wordfield.formats.sanity import check_binary_rows


def read(stream: Stream, decoding: Decoding, limit: int | None) -> Stored:
    """Read with or without a line feed after each vector."""
    promised, dim = map(int, stream.file.readline().decode("utf-8-sig").split())
    rows = Rows(stream.name, dim, promised, limit)
    with rows.reading():
        for words, values in read_records(stream, b" ", 4 * dim, rows.room):
            matrix = np.frombuffer(values, "<f4").reshape(-1, dim)
            check_binary_rows(stream.name, words, matrix, len(rows), decoding.codec)
            decoded = decode_words(stream.name, words, b" ", len(rows), decoding)
            rows.add([word.removeprefix("\n") for word in decoded], matrix)
    return rows.finish()


def check_words(words: Sequence[str]) -> None:
    """Refuse words that a reader could not tell from the delimiters around them, or would take for damage."""
    for word in words:
        if len(word) > MAX_WORD_BYTES // 4 and len(word.encode(errors="replace")) > MAX_WORD_BYTES:
            raise OutputError(f"The word {word[:40]!r}... has over {MAX_WORD_BYTES:,} bytes. Save as .wf or .parquet.")
        if not word or " " in word or "\n" in word:
            raise OutputError(
                f"The word {word!r} cannot go in this format, where spaces and line ends separate the fields. "
                "Save as .wf or .parquet, which hold any word."
            )


def write(path: Path, words: Sequence[str], matrix: Floats) -> None:
    """Write as the C tool does, with a line feed after each vector."""
    with path.open("wb") as file:
        file.write(b"%d %d\n" % matrix.shape)
        rows = np.asarray(matrix, "<f4")
        file.writelines(b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in zip(words, rows, strict=True))
