"""Flags that several commands share. A command takes each group as `**keywords`, and passes them on."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any, TypeVar

from typer import Option

from wordfield.text.settings import TokenizerName

Command = TypeVar("Command", bound=Callable[..., None])


def _group(panel: str, **flags: tuple[Any, str | None, str]) -> list[Parameter]:
    """Describe flags as Typer reads them, from each one's type, metavar and help."""
    parameters = []
    for name, (kind, metavar, text) in flags.items():
        flag = "--" + name.replace("_", "-")
        flag += f"/--no-{flag[2:]}" if name in ("header", "new_words") else ""
        annotation = Annotated[kind | None, Option(flag, metavar=metavar, help=text, rich_help_panel=panel)]  # type: ignore[valid-type]
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    return parameters


_ERRORS = str, "HANDLER", "What to do with bytes that do not decode: strict, replace or ignore."
_TABLES = _group(
    "Tables",
    delimiter=(str, "CHARACTER", "The character between columns. By default it is detected."),
    header=(bool, None, "Whether a row names the columns. By default it is detected."),
    sheet=(str, "NAME", "A workbook's sheet: its name, or its number from 1."),
    missing=(list[str], "VALUE", "A value that means a missing cell; '' for only empty cells. May be repeated."),
)
_PARTS = _group(
    "Vector files",
    limit=(int, "N", "Load only the first N vectors."),
    member=(str, "NAME", "The file to read in a zip that holds several."),
    word_column=(str, "NAME", "The column of words in a table of vectors."),
)
_WORDS_ENCODING = str, "NAME", "The encoding of the vectors' words, if it is not UTF-8."

# Each group matches a class of keywords in the library.
FILES = _TABLES + _group(
    "Text files", encoding=(str, "NAME", "The text's encoding, such as gb18030 or utf-16."), encoding_errors=_ERRORS
)
FOLDERS = FILES + _group(
    "Text files",
    include=(list[str], "PATTERN", 'In a folder or zip, read only files like "*.txt". May be repeated.'),
    skip_unreadable=(bool, None, "Go on without the files that cannot be read."),
)
SOURCES = _group("Tables", column=(str, "NAME", "The text's column: its name, or its number from 1.")) + FOLDERS
EVENTS = _group(
    "Tables",
    group_by=(str, "COLUMN", "In a table of events, make one sequence of ids for each value of this column."),
    order_by=(str, "COLUMN", "Sort each sequence by these numbers or timestamps."),
)
TOKENIZER = _group(
    "Tokens",
    tokenizer=(TokenizerName, None, "How to tokenize. By default, into words."),
    language=(list[str], "NAME", "Segment chinese, japanese or thai. By default it is detected. May be repeated."),
    keep_case=(bool, None, "Do not put words in lower case."),
    dictionary=(str, "FILE", "Terms to keep whole, one a line, or a jieba user dictionary."),
    stop_words=(str, "FILE", "Words to drop, one a line."),
)
_NEW_WORDS = _group(
    "Tokens", new_words=(bool, None, "Find a Chinese text's own words. On, except for a language model.")
)
TEXT = TOKENIZER + _NEW_WORDS + SOURCES + EVENTS
LOAD = _PARTS + _group("Vector files", encoding=_WORDS_ENCODING, encoding_errors=_ERRORS) + _TABLES
PRETRAINED = _PARTS + _group("Vector files", vectors_encoding=_WORDS_ENCODING, vectors_encoding_errors=_ERRORS)


def takes(*groups: list[Parameter]) -> Callable[[Command], Command]:
    """Show Typer these flags in place of a command's `**keywords`."""

    def decorate(command: Any) -> Any:
        own = signature(command)
        parameters = [*list(own.parameters.values())[:-1], *(flag for group in groups for flag in group)]
        command.__signature__ = own.replace(parameters=parameters)
        command.__annotations__ = {one.name: one.annotation for one in parameters}
        return command

    return decorate


def only(group: list[Parameter], keywords: dict[str, Any]) -> dict[str, Any]:
    """Return the flags of one group."""
    return {flag.name: keywords[flag.name] for flag in group}
