"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from wordfield.formats.names import Format
from wordfield.vectors.rules import Rule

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
Column = Annotated[str | None, Option(metavar="NAME", help="A table's text column: its name, or its number from 1.")]
Encoding = Annotated[str, Option(metavar="NAME", help="The text's encoding, such as gb18030 or utf-16.")]
EncodingErrors = Annotated[
    str, Option(metavar="HANDLER", help="What to do with bytes that do not decode: strict, replace or ignore.")
]
