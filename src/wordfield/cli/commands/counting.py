"""The commands that count text and train nothing."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import wordfield as wf
from wordfield.api.outputs import check_outputs
from wordfield.base.errors import counted
from wordfield.cli import flags, options
from wordfield.cli.console import print_json, print_rows, progress_display, tell
from wordfield.text.settings import PHRASE_COUNT, PHRASE_THRESHOLD


@flags.takes(flags.TEXT)
def phrases(
    text: options.Text,
    threshold: Annotated[float, Option(help="The lowest NPMI, from -1 to 1.")] = PHRASE_THRESHOLD,
    min_count: Annotated[int, Option(help="Drop pairs seen fewer times.")] = PHRASE_COUNT,
    top: Annotated[int | None, Option("-n", "--topn", min=1, help="List only the best.")] = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """List pairs of words that belong together, with their NPMI and count."""
    files = options.paths(text)
    with progress_display() as progress:
        found = wf.phrases(files, threshold=threshold, min_count=min_count, progress=progress, **keywords)
    tell(f"Found {counted(len(found), 'phrase')}." + ("" if found else " Lower --threshold or --min-count."))
    if as_json:
        print_json([phrase._asdict() for phrase in found[:top]])
    else:
        print_rows([(phrase.phrase, f"{phrase.score:.4f}", str(phrase.count)) for phrase in found[:top]])


@flags.takes(flags.TEXT)
def cooccur(
    text: options.Text,
    output: Annotated[Path, Option("-o", "--output", metavar="OUT.npz", help="The SciPy sparse file to write.")],
    window: options.Window = "5",
    weighted: Annotated[bool, Option("--weighted", help="Count a pair d apart as 1 / d.")] = False,
    min_count: options.MinCount = None,
    max_words: options.MaxWords = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Save how often each two words stand near each other."""
    files = options.paths(text)
    check_outputs([output], [files], keywords["include"], [keywords["dictionary"], keywords["stop_words"]], [".npz"])
    with progress_display() as progress:
        counts = wf.cooccur(
            files,
            window=options.window(window),
            weighted=weighted,
            min_count=min_count,
            max_words=max_words,
            progress=progress,
            **keywords,
        )
    counts.save(output)
    tell(f"Saved {counted(counts.matrix.nnz, 'cell')} for {counted(len(counts.words), 'word')} to {output}.")
    if as_json:
        print_json({"file": str(output), "words": len(counts.words), "cells": counts.matrix.nnz})
