"""`wordfield plot`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wordfield.cli import options
from wordfield.cli.console import print_json, progress_display, tell
from wordfield.cli.opening import Opening, opens_vectors
from wordfield.cli.words import respell
from wordfield.formats.names import source_files
from wordfield.plotting.settings import NEIGHBOURS, PAGE_WORDS, PICTURE_WORDS, Method, Settings

_TOP_HELP = f"Show the N commonest words. With no WORD: {PICTURE_WORDS} in a picture, {PAGE_WORDS:,} on a page."
_OUTPUT_HELP = "A .png, .svg or .pdf picture, or an .html page to explore."


@opens_vectors()
def plot(
    path: options.VectorsPath,
    output: Annotated[Path, Option("-o", "--output", metavar="OUT", help=_OUTPUT_HELP)],
    words: Annotated[list[str] | None, Argument(metavar="WORD", help="Words to show with their neighbours.")] = None,
    top: Annotated[int | None, Option(metavar="N", help=_TOP_HELP)] = None,
    neighbours: Annotated[
        int | None, Option(metavar="N", help=f"How many to add for each word. By default, up to {NEIGHBOURS}.")
    ] = None,
    method: Annotated[Method | None, Option(help="By default t-SNE, or PCA for very few words.")] = None,
    pair: Annotated[list[str] | None, Option(metavar="A:B", help="Draw an arrow from A to B. May be repeated.")] = None,
    seed: Annotated[int, Option(help="The same seed gives the same map.")] = Settings.seed,
    loss: Annotated[bool, Option("--loss", help="Draw the model's loss in each epoch instead of a map.")] = False,
    title: Annotated[str | None, Option(metavar="TEXT", help="A heading.")] = None,
    *,
    opening: Opening,
    as_json: options.Json = False,
) -> None:
    """Draw a map of words, or a loss curve."""
    from wordfield import views
    from wordfield.plotting.selection import split_pair

    output, settings = output.expanduser(), Settings(top, neighbours, method, seed)
    views.check_picture(output, loss, source_files(path))
    chosen: dict[str, Any] = {"words": words or [], "pair": pair or [], **vars(settings)}
    if loss:
        model = opening.model(path)
    else:
        model = vectors = opening.vectors(path)
        chosen["words"] = respell(vectors, chosen["words"])
        chosen["pair"] = [respell(vectors, split_pair(vectors, one)) for one in chosen["pair"]]
    with progress_display() as progress:
        views.plot(model, output=output, loss=loss, title=title, progress=progress, **chosen)
    tell(f"Saved {output}.")
    if as_json:
        print_json({"file": str(output)})
