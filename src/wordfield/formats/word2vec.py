"""The word2vec tool's two formats: a line `N D`, then each word with its numbers, as text or as float32."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordfield.base.errors import OutputError

_BATCH_VALUES = 1 << 22


def check_words(words: Sequence[str]) -> None:
    """Refuse words that a reader could not tell from the separators around them."""
    for word in words:
        if not word or " " in word or "\n" in word:
            raise OutputError(
                f"The word {word!r} cannot go in this format, where spaces and line ends part the fields. "
                "Save as .wf, which holds any word."
            )


def write_binary(path: Path, words: Sequence[str], matrix: NDArray[np.float32]) -> None:
    """Write as the C tool does, with a line feed after each vector."""
    with path.open("wb") as file:
        file.write(b"%d %d\n" % matrix.shape)
        rows = np.asarray(matrix, "<f4")
        file.writelines(b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in zip(words, rows, strict=True))


def write_text(path: Path, words: Sequence[str], matrix: NDArray[np.float32]) -> None:
    """Write each number with the fewest digits that give back the same float32."""
    import polars as pl

    step = max(_BATCH_VALUES // matrix.shape[1], 1)
    with path.open("wb") as file:
        file.write(b"%d %d\n" % matrix.shape)
        for start in range(0, len(words), step):
            frame = pl.from_numpy(matrix[start : start + step], orient="row")
            frame.insert_column(0, pl.Series("word", words[start : start + step]))
            frame.write_csv(file, include_header=False, separator=" ", quote_style="never")
