"""`Vectors` into a file of any format."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.errors import OutputError, warn
from wordfield.base.writing import check_suffix, writing
from wordfield.formats import native, plain, projector, word2vec
from wordfield.formats.names import output_files, output_format
from wordfield.formats.options import Format
from wordfield.formats.rows import check_finite
from wordfield.vectors.embeddings import Embeddings
from wordfield.vectors.packing import pack

ROW_SUFFIXES = ".npy", ".parquet", ".csv"


def check_words(words: Sequence[str], to: Format) -> None:
    """Refuse words that a format cannot hold."""
    if to in ("word2vec-binary", "word2vec-text", "glove"):
        word2vec.check_words(words)
    if to in ("word2vec-text", "glove") and "\t" in words[0]:
        raise OutputError(f"The first word, {words[0]!r}, would be read as two fields. Save as .wf or .parquet.")


def save(vectors: Embeddings, path: Path, to: Format | None) -> None:
    """Write in the format that `to` names, or else the suffix."""
    to = output_format(path, to)
    words, matrix = vectors.words, vectors.storage[:]
    check_words(words, to)
    check_finite("The matrix", words, matrix, lambda row: f"row {row:,}")
    if vectors.subwords and to != "native":
        warn("This format has no n-grams, so unknown words get no vector from it. A .wf file keeps them.")
    with ExitStack() as stack:
        draft, *others = [stack.enter_context(writing(file)) for file in output_files(path, to)]
        match to:
            case "native":
                native.write(draft, *pack(vectors))
            case "word2vec-binary":
                word2vec.write(draft, words, matrix)
            case "word2vec-text" | "glove":
                plain.write(draft, words, matrix, header=to != "glove")
            case "projector":
                projector.write(draft, others[0], words, matrix)
            case "parquet" | "csv":
                from wordfield.formats import frames

                frames.write_vectors(draft, to, matrix, words, vectors.counts)


def save_rows(matrix: Floats, path: Path) -> None:
    """Write vectors that have no words, in the format of the suffix, or else NumPy's."""
    suffix = check_suffix(path, *ROW_SUFFIXES)
    with writing(path) as draft:
        if suffix in (".parquet", ".csv"):
            from wordfield.formats import frames

            frames.write_vectors(draft, suffix[1:], matrix)
        else:
            with draft.open("wb") as file:
                np.save(file, matrix)
