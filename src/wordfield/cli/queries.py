"""The commands that ask questions of vectors."""

import sys
from typing import Annotated

from typer import Argument, Option

import wordfield as wf
from wordfield.cli import options
from wordfield.cli.console import print_json, print_ranking, print_rows


def similar(
    path: options.VectorsPath,
    words: Annotated[list[str] | None, Argument(metavar="WORD", help="Words to add together.")] = None,
    minus: Annotated[list[str] | None, Option(metavar="WORD", help="A word to subtract. May be repeated.")] = None,
    top: options.Top = 10,
    as_json: options.Json = False,
) -> None:
    """List the nearest words, by cosine.

    With no WORD, answer one query a line from standard input.
    """
    vectors = wf.load(path)
    for query in [words] if words else filter(None, map(str.split, sys.stdin)):
        print_ranking(vectors.most_similar(query, minus or (), top), as_json)


def info(
    path: Annotated[str, Argument(metavar="FILE", help="A model or a file of word vectors.")],
    as_json: options.Json = False,
) -> None:
    """Describe a file: its size, its tokenizer and how it was trained."""
    vectors = wf.load(path)
    facts = vectors.info()
    if as_json:
        print_json(facts)
        return
    rows = [("kind", facts["kind"]), ("words", f"{len(vectors):,}"), ("dim", vectors.dim)]
    if vectors.tokenizer:
        rows.append(("tokenizer", vectors.tokenizer.name + ", case kept" * vectors.tokenizer.keep_case))
    rows += [(name.replace("_", "-"), value) for name, value in vectors.settings.items() if name != "dim"]
    if losses := [loss for loss in vectors.losses if loss is not None]:
        rows.append(("loss", f"{losses[0]:.4f} in the first epoch, {losses[-1]:.4f} in the last"))
    rows.append(("first words", " ".join(vectors.words[:10])))
    print_rows([(str(name), str(value)) for name, value in rows])
