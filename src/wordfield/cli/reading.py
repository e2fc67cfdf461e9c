"""The flags for reading text, given to a command all at once."""

from collections.abc import Iterable
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from wordfield.base.decoding import Decoding
from wordfield.base.reading import STANDARD_INPUT
from wordfield.base.writing import check_output
from wordfield.cli import options
from wordfield.cli.flags import Decorator, flag, in_place_of
from wordfield.formats.names import source_files
from wordfield.text.folders import list_files
from wordfield.text.tokenizers import TokenizerName

Reading = dict[str, Any]  # Keywords of `Corpus`.


def _optional(metavar: str, description: str) -> Any:
    return Annotated[str | None, Option(metavar=metavar, help=description)]


CUTTING = [
    flag("tokenizer", Annotated[TokenizerName | None, Option(help="How to cut the text. By default, into words.")]),
    flag("keep_case", Annotated[bool, Option("--keep-case", help="Do not put words in lower case.")], False),
    flag("dictionary", _optional("FILE", "Terms to keep whole, one a line, or a jieba user dictionary.")),
    flag("stop_words", _optional("FILE", "Words to drop, one a line.")),
]
GROUPING = [
    flag("group_by", _optional("COLUMN", "In a table of events, make one sequence of ids for each value of this.")),
    flag("order_by", _optional("COLUMN", "Sort each sequence by these numbers or times.")),
]
_FILES = [
    flag("column", options.Column),
    flag(
        "include",
        Annotated[
            list[str] | None,
            Option(metavar="PATTERN", help="In a folder or zip, read only such files as '*.txt'. May be repeated."),
        ],
    ),
    flag(
        "skip_unreadable",
        Annotated[bool, Option("--skip-unreadable", help="Go on without the files that cannot be read.")],
        False,
    ),
    flag("encoding", options.Encoding, Decoding.encoding),
    flag("encoding_errors", options.EncodingErrors, Decoding.errors),
]


def reads_text(*groups: list[Parameter]) -> Decorator:
    """Give a command its `reading`, which holds the flags that were set.

    The flags for files always come. Add CUTTING where no model brings its tokenizer, and GROUPING for event logs.
    """
    flags = [one for group in (*groups, _FILES) for one in group]
    return in_place_of(
        "reading", flags, lambda given: {one.name: given[one.name] for one in flags if given[one.name] != one.default}
    )


def input_files(
    text: Iterable[str], reading: Reading, outputs: Iterable[Path] = (), others: Iterable[str | None] = ()
) -> list[Path]:
    """List the files to read. Refuse an output that cannot be written, or that is one of these or of the `others`."""
    files = list_files(text, reading.get("include"))
    others = [*others, reading.get("dictionary"), reading.get("stop_words")]
    piped = [Path("/dev/stdin")] * (STANDARD_INPUT in files)  # The shell may have opened a file there.
    for output in outputs:
        check_output(output, [*piped, *files, *(file for other in others if other for file in source_files(other))])
    return files
