"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from wordfield.formats.names import Format

VectorsPath = Annotated[str, Argument(metavar="VECTORS", help="A file of word vectors.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Top = Annotated[int, Option("-n", "--topn", min=1, help="How many words to list.")]
To = Annotated[
    Format | None,
    Option(metavar="FORMAT", help="native, word2vec-binary or word2vec-text, whatever the suffix of OUT."),
]
Column = Annotated[str | None, Option(metavar="NAME", help="A table's text column: its name, or its number from 1.")]
Encoding = Annotated[str, Option(metavar="NAME", help="The text's encoding, such as gb18030 or utf-16.")]
EncodingErrors = Annotated[
    str, Option(metavar="HANDLER", help="What to do with bytes that do not decode: strict, replace or ignore.")
]
