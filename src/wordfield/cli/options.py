"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from wordfield.cli.console import tell
from wordfield.formats.names import Format
from wordfield.vectors.rules import Rule

if TYPE_CHECKING:
    from wordfield.vectors.vectors import Vectors

OUTPUT_HELP = "The file to write. Its suffix picks the format: .wf, .bin, .txt, .vec, .tsv or .parquet."

VectorsPath = Annotated[
    str, Argument(metavar="VECTORS", help="A file of word vectors in any format, a model's folder, or hf://owner/repo.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Top = Annotated[int, Option("-n", "--topn", min=1, help="How many words to list.")]
Among = Annotated[
    str | None, Option(metavar="FILE", help="Choose only from the words in this file: one a line, or a table's column.")
]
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
ModelOutput = Annotated[Path, Option("-o", "--output", metavar="OUT.wf", help="The file to write.")]
ModelSeed = Annotated[int, Option(help="The same seed gives the same model on the same CPU.")]
Window = Annotated[str | None, Option(metavar="N|all", help="The farthest neighbour on each side, or the whole line.")]
MinCount = Annotated[int | None, Option(help="Drop words seen fewer times.")]
MaxWords = Annotated[int | None, Option(metavar="N", help="Keep exactly the N commonest words.")]
Column = Annotated[str | None, Option(metavar="NAME", help="A table's text column: its name, or its number from 1.")]
Encoding = Annotated[str, Option(metavar="NAME", help="The text's encoding, such as gb18030 or utf-16.")]
EncodingErrors = Annotated[
    str, Option(metavar="HANDLER", help="What to do with bytes that do not decode: strict, replace or ignore.")
]


def window(typed: str | None) -> Any:
    """Turn the value of `--window` into a number, if it is one."""
    return typed and (int(typed) if typed.lstrip("-").isdecimal() else typed.lower())


def tell_what_is_lost(vectors: "Vectors", to: Format) -> None:
    """Say so where the format chosen cannot hold n-grams."""
    if vectors.subwords and to != "native":
        tell("This format has no n-grams, so unknown words get no vector from it. A .wf file keeps them.")
