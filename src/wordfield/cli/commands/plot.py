"""`wordfield plot` and `wordfield compare`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import wordfield as wf
from wordfield.cli import flags, options
from wordfield.cli.console import print_json, print_rows, progress_display, tell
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


@flags.takes(flags.LOAD)
def compare(
    a: Annotated[str, Argument(metavar="A", help="A file of word vectors in any format.")],
    b: Annotated[str, Argument(metavar="B", help="Another, from other text.")],
    top: options.Top = 20,
    neighbours: Annotated[int, Option(metavar="N", min=1, help="How many to list on each side.")] = 5,
    min_count: Annotated[int | None, Option(metavar="N", help="List only words seen N times on both sides.")] = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """List the words whose use differs most between two sets of vectors.

    Rare words move by chance, so the list is in order of score: how far a word's distance stands out among words
    of like frequency. Chance alone gives top scores of 3 to 6.
    """
    result = wf.compare(a, b, topn=top, neighbours=neighbours, min_count=min_count, **keywords)
    if as_json:
        print_json({"shared": result.shared, "changed": [change._asdict() for change in result.changed]})
        return
    tell(f"Aligned on {result.shared:,} shared words.")
    rows = [("word", "score", "distance", f"neighbours in {a}", f"neighbours in {b}")]
    for word, distance, score, near_a, near_b in result.changed:
        rows.append((word, f"{score:.1f}", f"{distance:.3f}", ", ".join(near_a), ", ".join(near_b)))
    print_rows(rows)
