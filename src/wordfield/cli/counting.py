"""The commands that count text and train nothing."""

from pathlib import Path
from typing import Annotated

from typer import Option

import wordfield as wf
from wordfield.base.errors import counted
from wordfield.cli import options
from wordfield.cli.console import print_json, print_rows, progress_display, tell
from wordfield.cli.reading import CUTTING, GROUPING, Reading, input_files, reads_text
from wordfield.text.tokenizers import PHRASE_COUNT, PHRASE_THRESHOLD


@reads_text(CUTTING, GROUPING)
def phrases(
    text: options.Text,
    threshold: Annotated[float, Option(help="The lowest NPMI, from -1 to 1.")] = PHRASE_THRESHOLD,
    min_count: Annotated[int, Option(help="Drop pairs seen fewer times.")] = PHRASE_COUNT,
    top: Annotated[int | None, Option("-n", "--topn", min=1, help="List only the best.")] = None,
    *,
    reading: Reading,
    as_json: options.Json = False,
) -> None:
    """List pairs of words that belong together, with their NPMI and count."""
    files = input_files(text, reading)
    with progress_display() as progress:
        found = wf.phrases(files, threshold=threshold, min_count=min_count, progress=progress, **reading)
    tell(f"Found {counted(len(found), 'phrase')}." + ("" if found else " Lower --threshold or --min-count."))
    if as_json:
        print_json([phrase._asdict() for phrase in found[:top]])
    else:
        print_rows([(phrase.phrase, f"{phrase.score:.4f}", str(phrase.count)) for phrase in found[:top]])


@reads_text(CUTTING, GROUPING)
def cooccur(
    text: options.Text,
    output: Annotated[Path, Option("-o", "--output", metavar="OUT.npz", help="The SciPy sparse file to write.")],
    window: options.Window = "5",
    weighted: Annotated[bool, Option("--weighted", help="Count a pair d apart as 1 / d.")] = False,
    min_count: options.MinCount = None,
    max_words: options.MaxWords = None,
    *,
    reading: Reading,
    as_json: options.Json = False,
) -> None:
    """Save how often each two words stand near each other."""
    output = output.expanduser()
    files = input_files(text, reading, [output])
    with progress_display() as progress:
        counts = wf.cooccur(
            files,
            window=options.window(window),
            weighted=weighted,
            min_count=min_count,
            max_words=max_words,
            progress=progress,
            **reading,
        )
    counts.save(output)
    tell(f"Saved {counted(counts.matrix.nnz, 'cell')} for {counted(len(counts.words), 'word')} to {output}.")
    if as_json:
        print_json({"file": str(output), "words": len(counts.words), "cells": counts.matrix.nnz})
