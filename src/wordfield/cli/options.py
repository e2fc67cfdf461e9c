"""The types of single arguments and options that several commands declare."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wordfield.base.errors import MissingFileError
from wordfield.formats.options import Format
from wordfield.vectors.settings import Rule

OUTPUT_HELP = "The file to write, in the format of its suffix: .wf, .bin, .txt, .vec, .tsv, .csv or .parquet."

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
        help="In place of the suffix: native, word2vec-binary, word2vec-text, glove, projector,"
        " parquet, csv, fasttext or model2vec (a folder).",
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
Window = Annotated[
    str | None, Option(metavar="N|all", help="The context on each side, or the whole line.", rich_help_panel="Model")
]
MinCount = Annotated[int | None, Option(help="Drop words seen fewer times.", rich_help_panel="Vocabulary")]
MaxWords = Annotated[
    int | None, Option(metavar="N", help="Keep exactly the N commonest words.", rich_help_panel="Vocabulary")
]
Approximate = Annotated[
    bool, Option("--approximate", help="Search the vectors approximately, which is faster among very many.")
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Ray cluster's HOST:PORT, or `local`.", rich_help_panel="Long runs")
]
Workers = Annotated[
    int | None, Option(metavar="N", help="Workers on the cluster. By default, one a node.", rich_help_panel="Long runs")
]
Teacher = Annotated[
    str | None,
    Option(
        metavar="MODEL",
        help="A sentence encoder to learn from: hf://owner/repo or a folder.",
        rich_help_panel="Teacher",
    ),
]
TeacherPrompt = Annotated[
    str | None, Option(metavar="TEXT", help="A prefix in place of its own.", rich_help_panel="Teacher")
]
TeacherDevice = Annotated[
    str | None, Option(help="Where it runs: cpu, cuda... By default, any NVIDIA GPU.", rich_help_panel="Teacher")
]
Size = Annotated[
    str | None, Option(metavar="WxH", help="Width and height in inches, such as 6x4.", rich_help_panel="Picture")
]
Dpi = Annotated[int | None, Option(metavar="N", help="Dots per inch. By default, 200.", rich_help_panel="Picture")]
Coordinates = Annotated[
    Path | None, Option(metavar="OUT.csv", help="Write the drawn numbers to this table.", rich_help_panel="Picture")
]


def paths(names: list[str]) -> list[Path]:
    """Mark a command's texts as files: in a list, the library takes a string for the text itself."""
    if "" in names:  # `Path` would make it the working folder.
        raise MissingFileError("'': no such file or folder.")
    return list(map(Path, names))


def window(typed: str | None) -> Any:
    """Turn the value of `--window` into a number, if it is one."""
    return typed and (int(typed) if typed.lstrip("-").isdecimal() else typed.lower())
