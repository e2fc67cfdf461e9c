"""`wordfield index`, and the commands that query one."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import wordfield as wf
from wordfield.api.outputs import check_outputs
from wordfield.base.errors import SettingError, counted, listing
from wordfield.cli import flags, options
from wordfield.cli.console import ask_for, print_json, print_rows, progress_display, tell
from wordfield.cli.words import waiting_lines
from wordfield.documents.settings import NEAR_COPY, SAME_MEANING

if TYPE_CHECKING:
    from wordfield.api.results import Hit

_SHOWN_CHARACTERS, _SHOWN_IDS = 100, 6

IndexPath = Annotated[Path, Argument(metavar="INDEX", help="A file from `wordfield index build`.")]
IdColumn = Annotated[
    str | None, Option(metavar="NAME", help="The column of ids. By default, row or line numbers, or files' paths.")
]
Columns = Annotated[list[str] | None, Option(metavar="NAME", help="The text's column. Repeat it to join several.")]
PerFile = Annotated[
    bool | None,
    Option("--per-file/--per-line", help="What a document is in plain text. By default a file, if there are several."),
]


def _output(content: str) -> Any:
    return Option("-o", "--output", metavar="OUT", help=f"A .csv, .parquet or .jsonl table of {content}.")


@flags.takes(flags.TOKENIZER, flags.FOLDERS, flags.PRETRAINED)
def build(
    text: options.Text,
    output: options.ModelOutput,
    id_column: IdColumn = None,
    column: Columns = None,
    per_file: PerFile = None,
    vectors: Annotated[str | None, Option("--vectors", metavar="VECTORS", help="Use these vectors as well.")] = None,
    teacher: options.Teacher = None,
    teacher_prompt: options.TeacherPrompt = None,
    device: options.TeacherDevice = None,
    seed: options.ModelSeed = 1,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Index a collection of documents. Their vectors are learnt from it."""
    started = time.perf_counter()
    keywords |= {"id_column": id_column, "column": column, "per_file": per_file, "vectors": vectors, "seed": seed}
    keywords |= {"teacher": teacher, "teacher_prompt": teacher_prompt, "device": device}
    with progress_display() as progress:
        index = wf.build_index(options.paths(text), output=output, progress=progress, **keywords)
    tell(f"Saved {counted(len(index), 'document')} to {output}, {time.perf_counter() - started:.1f} s in all.")
    if as_json:
        print_json(index.info())


@flags.takes(flags.FOLDERS)
def add(
    path: IndexPath,
    text: options.Text,
    id_column: IdColumn = None,
    column: Columns = None,
    per_file: PerFile = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Add documents to an index. Columns that you leave out are those that it was built with."""
    from wordfield.api.documents import editing_index

    keywords |= {"id_column": id_column, "column": column, "per_file": per_file}
    with editing_index(path) as index, progress_display() as progress:
        ids = index.add(options.paths(text), progress=progress, **keywords)
    tell(f"Added {listing(ids, 3)}. {path} now has {counted(len(index), 'document')}.")
    if as_json:
        print_json({"ids": ids, "documents": len(index)})


def remove(
    path: IndexPath,
    ids: Annotated[list[str], Argument(metavar="ID", help="The documents' ids.")],
    as_json: options.Json = False,
) -> None:
    """Remove documents from an index."""
    from wordfield.api.documents import editing_index

    with editing_index(path) as index:
        index.remove(ids := list(dict.fromkeys(ids)))
    tell(f"Removed {listing(ids, 3)}. {path} now has {counted(len(index), 'document')}.")
    if as_json:
        print_json({"ids": ids, "documents": len(index)})


def search(
    path: IndexPath,
    query: Annotated[list[str] | None, Argument(metavar="[QUERY]", help="Words, a sentence or a code.")] = None,
    like: Annotated[str | None, Option(metavar="ID", help="Find documents like this one.")] = None,
    where: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="Only documents with this value. May be repeated.")
    ] = None,
    top: Annotated[int, Option("-n", "--topn", min=1, help="How many documents to list.")] = 10,
    approximate: options.Approximate = False,
    as_json: options.Json = False,
) -> None:
    """Find documents by their words and their meaning.

    With no QUERY, answer one a line from standard input, each with a line of JSON.
    """
    values: dict[str, list[str]] = {}
    for name, equals, value in (one.partition("=") for one in where or ()):
        if not equals:
            raise SettingError(f"--where takes COLUMN=VALUE, such as status=open, not {name!r}.")
        values.setdefault(name, []).append(value)
    index = wf.load_index(path)

    def answer(text: str | None) -> "list[Hit]":
        return index.search(
            text, top, like=like, where=values, approximate=approximate, progress=lambda x: tell(str(x))
        )

    if query or like is not None:
        _print_hits(answer(" ".join(query) if query else None), as_json)
        return
    if is_typed := sys.stdin.isatty():
        ask_for("a query")
    for lines in waiting_lines():
        for hits in map(answer, lines):
            _print_hits(hits, as_json or not is_typed)


def _print_hits(hits: "list[Hit]", as_json: bool) -> None:
    if not hits:
        tell("No document matches.")
    if as_json:
        print_json(hits)
    else:
        print_rows([(hit["id"], f"{hit['score']:.2f}", " ".join(hit["text"].split())) for hit in hits])


def duplicates(
    path: IndexPath,
    threshold: Annotated[
        float | None, Option(help=f"The least similarity: {NEAR_COPY}, or with --semantic {SAME_MEANING}.")
    ] = None,
    semantic: Annotated[bool, Option("--semantic", help="Also group texts that say the same in other words.")] = False,
    approximate: options.Approximate = False,
    output: Annotated[Path | None, _output("the documents, with only the first of each group")] = None,
    as_json: options.Json = False,
) -> None:
    """List the groups of near copies."""
    check_outputs([output], others=[path])
    index = wf.load_index(path)
    with progress_display() as progress:
        groups = index.duplicates(
            threshold, semantic=semantic, approximate=approximate, output=output, progress=progress
        )
    if as_json:
        print_json(groups)
    else:
        more = [f" and {len(one['ids']) - _SHOWN_IDS:,} more" * (len(one["ids"]) > _SHOWN_IDS) for one in groups]
        names = (", ".join(group["ids"][:_SHOWN_IDS]) + rest for group, rest in zip(groups, more, strict=True))
        print_rows([(ids, _start(group["text"])) for ids, group in zip(names, groups, strict=True)])
    copies = sum(len(group["ids"]) - 1 for group in groups)
    tell(f"Found {counted(copies, 'duplicate')} in {counted(len(groups), 'group')}, of {len(index):,} documents.")
    if output:
        tell(f"Saved the other {counted(len(index) - copies, 'document')} to {output}.")


def topics(
    path: IndexPath,
    k: Annotated[int | None, Option("-k", metavar="N", help="How many topics. By default it is chosen.")] = None,
    seed: Annotated[int, Option(help="The same seed gives the same topics.")] = 1,
    output: Annotated[Path | None, _output("the documents, each with its topic")] = None,
    as_json: options.Json = False,
) -> None:
    """Group the documents by subject, and name each topic."""
    check_outputs([output], others=[path])
    found = wf.load_index(path).topics(k, seed=seed, output=output)
    if as_json:
        print_json(found)
    for number, topic in enumerate([] if as_json else found, 1):
        print_rows([[f"{number}. {', '.join(topic['words'])} ({counted(len(topic['ids']), 'document')})"]])
        print_rows([[f"     {_start(text)}"] for text in topic["examples"]])
    if output:
        tell(f"Saved each document's topic to {output}.")


def _start(text: str) -> str:
    line = " ".join(text[: 10 * _SHOWN_CHARACTERS].split())
    return line if len(line) <= _SHOWN_CHARACTERS else line[: _SHOWN_CHARACTERS - 1] + "…"
