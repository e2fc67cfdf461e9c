"""`wordfield neighbours`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import wordfield as wf
from wordfield.api.outputs import check_outputs
from wordfield.base.errors import counted
from wordfield.cli import flags, options
from wordfield.cli.console import print_json, progress_display, tell
from wordfield.cli.words import read_among


@flags.takes(flags.LOAD)
def neighbours(
    path: options.VectorsPath,
    output: Annotated[Path, Option("-o", "--output", metavar="OUT", help="The .csv or .parquet file to write.")],
    top: Annotated[int, Option("-n", "--topn", min=1, help="How many neighbours each word or item gets.")] = 10,
    among: options.Among = None,
    excel: Annotated[
        bool, Option("--excel", help='Write such ids as 00123 as ="00123", which a spreadsheet leaves as they are.')
    ] = False,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Save the nearest neighbours of every word or item in one table."""
    check_outputs([output], others=[path, among])
    vectors = wf.load_vectors(path, **keywords)
    pool = read_among(vectors, among, keywords)
    with progress_display() as progress:
        rows = vectors.save_neighbours(output, top, among=pool, excel=excel, progress=progress)
    tell(f"Saved {counted(rows, 'row')} for {counted(len(vectors), 'item')} to {output}.")
    if as_json:
        print_json({"file": str(output), "items": len(vectors), "rows": rows})
