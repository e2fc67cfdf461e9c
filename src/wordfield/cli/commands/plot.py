"""`wordfield plot`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import wordfield as wf
from wordfield.cli import flags, options
from wordfield.cli.console import print_json, progress_display, tell
from wordfield.cli.words import match_case
from wordfield.plotting.settings import (
    NEIGHBOURS,
    PAGE_ITEMS,
    PAGE_WORDS,
    PICTURE_WORDS,
    Method,
    PictureOptions,
    Settings,
    is_page,
)

_TOP_HELP = f"Show the N commonest words. With no WORD: {PICTURE_WORDS} in a picture, {PAGE_WORDS:,} on a page."
_OUTPUT_HELP = "A .png, .svg or .pdf picture, or an .html page to explore."


@flags.takes(flags.LOAD)
def plot(
    path: Annotated[str, Argument(metavar="VECTORS", help="Word vectors in any format, or an index.")],
    output: Annotated[Path, Option("-o", "--output", metavar="OUT", help=_OUTPUT_HELP)],
    words: Annotated[list[str] | None, Argument(metavar="WORD", help="Words to show with their neighbours.")] = None,
    top: Annotated[int | None, Option(metavar="N", help=_TOP_HELP)] = None,
    max_words: Annotated[
        int | None, Option(metavar="N", help=f"How many words a page holds in all. By default, {PAGE_ITEMS:,}.")
    ] = None,
    k: Annotated[int | None, Option("-k", metavar="N", help="For an index, how many topics.")] = None,
    neighbours: Annotated[
        int | None, Option(metavar="N", help=f"How many to add for each word. By default, up to {NEIGHBOURS}.")
    ] = None,
    method: Annotated[Method | None, Option(help="By default t-SNE, or PCA for very few words.")] = None,
    pair: Annotated[list[str] | None, Option(metavar="A:B", help="Draw an arrow from A to B. May be repeated.")] = None,
    seed: Annotated[int, Option(help="The same seed gives the same map.")] = Settings.seed,
    loss: Annotated[bool, Option("--loss", help="Draw the model's loss in each epoch instead of a map.")] = False,
    title: Annotated[str | None, Option(metavar="TEXT", help="A heading.")] = None,
    size: options.Size = None,
    dpi: options.Dpi = None,
    coordinates: options.Coordinates = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Draw a map of words or documents, or a loss curve."""
    from wordfield.api.loading import load_mappable
    from wordfield.api.views import check_picture

    check_picture(output.expanduser(), loss, [path], PictureOptions.of(title, size, dpi, coordinates))
    model = wf.load(path, **keywords) if loss else load_mappable(path, keywords)
    if is_page(output):
        title = title or Path(path).name
    chosen: dict[str, Any] = {"top": top, "neighbours": neighbours, "method": method, "seed": seed, "title": title}
    chosen |= {"size": size, "dpi": dpi, "coordinates": coordinates, "max_words": max_words}
    words, pairs = words or [], pair or []
    if isinstance(model, wf.Vectors) and not loss:
        words = match_case(model, words)
        pairs = [":".join(match_case(model, one.split(":"))) if one.count(":") == 1 else one for one in pairs]
    with progress_display() as progress:
        wf.plot(model, words, k=k, pair=pairs, output=output, loss=loss, progress=progress, **chosen)
    tell(f"Saved {output}{f' and {coordinates}' if coordinates else ''}.")
    if as_json:
        print_json({"file": str(output)})
