"""`wordfield neighbours`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from wordfield.base.errors import counted
from wordfield.base.writing import check_output
from wordfield.cli import options
from wordfield.cli.console import print_json, progress_display, tell
from wordfield.cli.opening import Opening, opens_vectors
from wordfield.formats.names import source_files


@opens_vectors()
def neighbours(
    path: options.VectorsPath,
    output: Annotated[Path, Option("-o", "--output", metavar="OUT", help="The .csv or .parquet file to write.")],
    top: Annotated[int, Option("-n", "--topn", min=1, help="How many neighbours each word or item gets.")] = 10,
    among: options.Among = None,
    excel: Annotated[
        bool, Option("--excel", help='Write such ids as 00123 as ="00123", which a spreadsheet leaves as they are.')
    ] = False,
    *,
    opening: Opening,
    as_json: options.Json = False,
) -> None:
    """Save the nearest neighbours of every word or item in one table."""
    from wordfield.vectors.among import listed_words

    output = output.expanduser()
    check_output(output, [file for given in (path, among) if given for file in source_files(given)])
    vectors = opening.vectors(path)
    with progress_display() as progress:
        pool = None if among is None else listed_words(vectors, among, opening.decoding, progress)
        rows = vectors.save_neighbours(output, top, among=pool, excel=excel, progress=progress)
    tell(f"Saved {counted(rows, 'row')} for {counted(len(vectors), 'item')} to {output}.")
    if as_json:
        print_json({"file": str(output), "items": len(vectors), "rows": rows})
