"""Maps, charts and comparisons of models."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast

from wordfield.api.loading import Model, as_model, as_vectors, vectors_of
from wordfield.api.outputs import check_outputs
from wordfield.base.checks import pick
from wordfield.base.errors import InputError, SettingError, option_name, require
from wordfield.base.progress import Progress, silent
from wordfield.base.signatures import public
from wordfield.base.writing import File
from wordfield.formats.options import LoadKeywords, LoadOptions
from wordfield.plotting import settings as choices
from wordfield.plotting.coordinates import write_coordinates
from wordfield.plotting.explorer.page import Page
from wordfield.plotting.maps import WordMap, make_map
from wordfield.plotting.selection import Pair, select
from wordfield.plotting.settings import Method, PictureOptions, Settings, Size
from wordfield.plotting.topic_map import TopicMap
from wordfield.vectors import comparison
from wordfield.vectors.vectors import Vectors

if TYPE_CHECKING:
    from wordfield.documents.index import Index
    from wordfield.documents.parts import Parts

Words = str | Iterable[str]
Pairs = Pair | Iterable[Pair] | Mapping[str, str]


@public
def plot(
    source: "Model | File | Mapping[str, Any]",
    words: Words = (),
    *,
    output: File | None = None,
    top: int | None = None,
    max_words: int | None = None,
    k: int | None = None,
    neighbours: int | None = None,
    method: Method | None = None,
    pair: Pairs = (),
    seed: int = Settings.seed,
    loss: bool = False,
    title: str | None = None,
    size: Size | None = None,
    dpi: int | None = None,
    coordinates: File | None = None,
    progress: Progress = silent,
    **keywords: Unpack[LoadKeywords],
) -> Any:
    """Draw a map of words or documents, a loss curve or a confusion matrix, and return the matplotlib figure.

    Args:
        source: A model, a path to load it from, or the result of a classifier's `evaluate`.
        words: The words to show, with their neighbours. By default, the commonest.
        output: A .png, .svg or .pdf file to write. An .html file gets the page of `explore`, which is then returned.
        top: Show this many of the commonest words, or of the documents.
        max_words: How many words a page holds, on its map or not; by default 100,000.
        k: For an index, how many topics.
        neighbours: How many to add for each word.
        method: `tsne`, or `pca`, which is the default for very few words.
        pair: Offsets to draw as arrows, such as `["man:woman", ("king", "queen")]` or `{"man": "woman"}`.
        seed: The same seed gives the same map.
        loss: Draw the model's loss in each epoch instead of a map.
        title: A heading.
        size: A picture's width and height in inches, such as `(6, 4)`. By default it suits the content.
        dpi: Its dots per inch; by default 200.
        coordinates: A .csv, .parquet or .jsonl file to write the drawn numbers to.
        progress: Called with notes.
    """
    path = None if output is None else Path(output).expanduser()
    settings, words, pairs = Settings(top, neighbours, method, seed, max_words), _listed(words), listed_pairs(pair)
    is_chart = loss or isinstance(source, Mapping)
    if is_chart and (words or pairs or top or neighbours or method):
        raise SettingError(f"Words, pairs and map settings do not go with {option_name('loss')} or an evaluation.")
    drawing = PictureOptions.of(title, size, dpi, coordinates)
    check_picture(path, is_chart, [source], drawing)
    if path and choices.is_page(path):
        chosen: dict[str, Any] = {"k": k, "pair": pairs, "title": title, "coordinates": coordinates}
        page = explore(cast("Model | File", source), words, progress=progress, **chosen | vars(settings), **keywords)
        page.save(path)
        return page
    if max_words is not None:
        raise SettingError(f"{option_name('max_words')} applies only to an .html page.")

    from wordfield.plotting.figures import charts, map_figure, picture, topic_figure

    if isinstance(source, Mapping):
        if not {"labels", "confusion"} <= source.keys():
            raise InputError("Only the result of a classifier's `evaluate`, with labels and confusion, can be drawn.")
        figure = charts.draw_confusion(source, drawing)
    elif loss:
        model = as_model(source, pick(LoadOptions, keywords))
        figure = charts.draw_losses(model.losses, getattr(model, "perplexities", ()), drawing)
    else:
        model = as_model(source, options := pick(LoadOptions, keywords))
        if parts := _index_parts(model, words, pairs, k, settings):
            from wordfield.documents.maps import document_map

            figure = topic_figure.draw_topics(document_map(parts, k, settings), drawing)
        else:
            vectors = vectors_of(model, options.limit)
            selection = select(vectors, words, pairs, settings, drawing.words)
            figure = map_figure.draw_map(make_map(vectors, selection, settings, progress), drawing)
    picture.save(figure, path)
    return figure


@public
def explore(
    source: "Model | File",
    words: Words = (),
    *,
    top: int | None = None,
    max_words: int | None = None,
    k: int | None = None,
    neighbours: int | None = None,
    method: Method | None = None,
    pair: Pairs = (),
    seed: int = Settings.seed,
    title: str | None = None,
    coordinates: File | None = None,
    progress: Progress = silent,
    **keywords: Unpack[LoadKeywords],
) -> Page:
    """Make the explorer page, which shows in a notebook and has `save`. The arguments are those of `plot`."""
    _check_coordinates(coordinates, [source])
    settings, words, pairs = Settings(top, neighbours, method, seed, max_words), _listed(words), listed_pairs(pair)
    model = as_model(source, options := pick(LoadOptions, keywords))
    title = title or (Path(source).name if isinstance(source, str | os.PathLike) else None)
    drawn: WordMap | TopicMap
    if parts := _index_parts(model, words, pairs, k, settings):
        from wordfield.documents.maps import index_page

        page, drawn = index_page(parts, k, settings, title or "Document map", progress)
    else:
        from wordfield.plotting.explorer.words import words_page

        vectors = vectors_of(model, options.limit)
        drawn = make_map(vectors, select(vectors, words, pairs, settings, choices.PAGE_WORDS), settings, progress)
        page = words_page(vectors, drawn, max_words, title or "Word map", progress)
    if coordinates is not None:
        write_coordinates(drawn.coordinates, Path(coordinates).expanduser())
    return page


@public
def compare(
    a: "Model | File",
    b: "Model | File",
    *,
    topn: int = 20,
    neighbours: int = 5,
    min_count: int | None = None,
    **keywords: Unpack[LoadKeywords],
) -> comparison.Comparison:
    """Align two sets of vectors, and list the words whose use differs most.

    Args:
        a: A model, or a path to load it from. It comes back, rotated into the space of `b`, as `aligned`.
        b: The same.
        topn: How many words to list.
        neighbours: How many to give for each word, on each side.
        min_count: List only words seen this often on both sides.
    """
    one, other = (as_vectors(side, pick(LoadOptions, keywords)) for side in (a, b))
    return comparison.compare(one, other, topn, neighbours, min_count)


def check_picture(path: Path | None, is_chart: bool, inputs: Sequence[object], drawing: PictureOptions) -> None:
    """Refuse, before any long work, a picture that could not be drawn or written."""
    if path:
        choices.check_suffix(path, choices.PICTURE_SUFFIXES + (() if is_chart else (choices.PAGE_SUFFIX,)))
        check_outputs([path], others=inputs)
    if not choices.is_page(path):
        require("matplotlib", "Drawing a picture")
    elif drawing.size or drawing.dpi:
        raise SettingError(f"A page fills its window. Leave out {option_name('size' if drawing.size else 'dpi')}.")
    _check_coordinates(drawing.coordinates, inputs)


def _check_coordinates(path: File | None, inputs: Sequence[object]) -> None:
    if path is not None:
        from wordfield.formats.frames import TABLE_SUFFIXES

        check_outputs([path], others=inputs, suffixes=TABLE_SUFFIXES)


def _index_parts(
    model: Model, words: list[str], pairs: list[Pair], k: int | None, settings: Settings
) -> "Parts | None":
    """Return the parts of an index, or None for another model. Refuse the settings that suit only the other."""
    if isinstance(model, Vectors) or not hasattr(model, "topics"):
        if k is not None:
            raise SettingError(f"{option_name('k')} applies only to an index.")
        return None
    if words or pairs or settings.neighbours is not None or settings.max_words is not None:
        raise SettingError("An index's map shows its documents. Leave out the words, and the settings for words.")
    return cast("Index", model).parts


def _listed(words: Words) -> list[str]:
    return [words] if isinstance(words, str) else list(words)


def listed_pairs(pairs: Pairs) -> list[Pair]:
    """Take one pair, in either form, as a list of one, and a mapping as its items."""
    if hasattr(pairs, "items"):  # A pandas series too.
        return list(pairs.items())
    items: list[Any] = [pairs] if isinstance(pairs, str) else list(pairs)
    is_one = len(items) == 2 and all(isinstance(item, str) and ":" not in item for item in items)
    return [items] if is_one else items
