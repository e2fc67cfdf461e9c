"""The formats' names, and how to load a file of vectors. Nothing heavy is imported, so that `--help` is quick."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, TypedDict

from wordfield.base.checks import check_integer
from wordfield.sources.options import Column, FileKeywords, ReadOptions

Format = Literal[
    "native", "word2vec-binary", "word2vec-text", "glove", "projector", "parquet", "csv", "model2vec", "fasttext"
]
Dtype = Literal["float16", "int8"]


class _PartKeywords(TypedDict, total=False):
    """What to load.

    Args:
        limit: Load only this many word vectors, which in most files are the commonest words.
        member: The file to read in a zip archive that holds several.
        word_column: The column of words in a table of vectors, by name or by number from 1.
    """

    limit: int | None
    member: str | None
    word_column: Column | None


class LoadKeywords(_PartKeywords, FileKeywords):
    """The keywords of a function that loads vectors."""


class PretrainedKeywords(_PartKeywords, total=False):
    """How to load vectors in a function that also reads text.

    Args:
        vectors_encoding: The encoding of the vectors' words, if it is not UTF-8.
        vectors_encoding_errors: What to do with their bytes that do not decode.
    """

    vectors_encoding: str | None
    vectors_encoding_errors: str | None


@dataclass(frozen=True)
class LoadOptions(ReadOptions):
    """`ReadOptions` for a file of vectors."""

    limit: int | None = None
    member: str | None = None
    word_column: Column | None = None
    tokenizer: Callable[[str], Iterable[str]] | None = None
    wants_classifier: bool = False  # Of a supervised fastText model, rather than its word vectors.

    def __post_init__(self) -> None:
        super().__post_init__()
        check_integer("limit", self.limit, 1)
