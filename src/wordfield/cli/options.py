"""Arguments and options that several commands share."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from wordfield.base.reading import Decoding
from wordfield.cli.console import tell
from wordfield.formats.names import Format
from wordfield.text.tokenizers import TokenizerName
from wordfield.vectors.rules import Rule

if TYPE_CHECKING:
    from wordfield.vectors.vectors import Vectors

OUTPUT_HELP = "The file to write. Its suffix picks the format: .wf, .bin, .txt, .vec, .tsv or .parquet."

VectorsPath = Annotated[
    str, Argument(metavar="VECTORS", help="A file of word vectors in any format, a model's folder, or hf://owner/repo.")
]
Limit = Annotated[int | None, Option(metavar="N", help="Read only the first N vectors.")]
Member = Annotated[str | None, Option(metavar="NAME", help="The file to read in a zip that holds several.")]
VectorsEncoding = Annotated[str, Option(metavar="NAME", help="The encoding of the vectors' words.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Top = Annotated[int, Option("-n", "--topn", min=1, help="How many words to list.")]
Among = Annotated[str | None, Option(metavar="FILE", help="Choose only from the words in this file, one a line.")]
AnalogyRule = Annotated[Rule, Option(help="3CosAdd, 3CosMul, or cos(B - A, answer - C).")]
To = Annotated[
    Format | None,
    Option(
        metavar="FORMAT",
        help="native, word2vec-binary, word2vec-text, glove, projector or parquet, whatever the suffix of OUT.",
    ),
]
Text = Annotated[
    list[str],
    Argument(
        metavar="TEXT",
        help="Files, folders or - for standard input: text, CSV, TSV, JSON, JSON Lines or Parquet, "
        "also as gz, bz2, xz or zip.",
    ),
]
Tokenizer = Annotated[TokenizerName | None, Option(help="How to cut the text into tokens. By default, into words.")]
KeepCase = Annotated[bool, Option("--keep-case", help="Do not put words in lower case.")]
MinCount = Annotated[int | None, Option(help="Drop words seen fewer times.")]
MaxWords = Annotated[int | None, Option(metavar="N", help="Keep exactly the N commonest words.")]
Column = Annotated[str | None, Option(metavar="NAME", help="A table's text column: its name, or its number from 1.")]
Encoding = Annotated[str, Option(metavar="NAME", help="The text's encoding, such as gb18030 or utf-16.")]
EncodingErrors = Annotated[
    str, Option(metavar="HANDLER", help="What to do with bytes that do not decode: strict, replace or ignore.")
]


def reading(
    tokenizer: TokenizerName | None, keep_case: bool, column: str | None, encoding: str, encoding_errors: str
) -> dict[str, Any]:
    """Return the keywords of `Corpus` that were given."""
    given = {"tokenizer": tokenizer, "keep_case": keep_case or None, "column": column}
    keywords = {name: value for name, value in given.items() if value is not None}
    return keywords | {"encoding": encoding, "encoding_errors": encoding_errors}


def open_vectors(
    path: str, limit: int | None, member: str | None, encoding: str, errors: str, flag: str = "encoding"
) -> "Vectors":
    """Open the word vectors of any kind of model. A message about their encoding names `flag`."""
    from wordfield import loading

    return loading.open_vectors(path, limit, member, Decoding(encoding, errors, flag))


def open_init(path: str | None, limit: int | None, member: str | None, encoding: str, errors: str) -> "Vectors | None":
    """Open the vectors of `--init`, if it is set."""
    return None if path is None else open_vectors(path, limit, member, encoding, errors, "vectors_encoding")


def tell_what_is_lost(vectors: "Vectors", to: Format) -> None:
    """Say so where the format chosen cannot hold n-grams."""
    if vectors.subwords and to != "native":
        tell("This format has no n-grams, so unknown words get no vector from it. A .wf file keeps them.")
