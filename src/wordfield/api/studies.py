"""Change between periods, scales and bias, and the passages behind them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from wordfield.api.loading import Model, as_model, as_vectors
from wordfield.api.outputs import check_outputs
from wordfield.api.views import Pairs, check_picture, listed_pairs
from wordfield.base.checks import check_integer, pick
from wordfield.base.errors import InputError, SettingError, option_name
from wordfield.base.progress import Progress, silent
from wordfield.base.signatures import public
from wordfield.base.writing import File
from wordfield.documents.function_words import FUNCTION_WORDS
from wordfield.formats.options import LoadKeywords, LoadOptions
from wordfield.plotting.selection import split_pair
from wordfield.plotting.settings import PictureOptions, Size, is_page
from wordfield.sources.options import Column, FileKeywords, ReadOptions, SourceKeywords
from wordfield.sources.reader import Source
from wordfield.sources.tables.cells import as_written
from wordfield.sources.word_lists import read_candidates
from wordfield.studies import bias
from wordfield.studies.passages import Finder, Passage, read_fitted
from wordfield.studies.settings import Settings
from wordfield.text.options import TextOptions, TokenizerKeywords
from wordfield.training import settings as training
from wordfield.vectors.among import Among, candidates
from wordfield.vectors.queries import frequent, known_words
from wordfield.vectors.settings import CONFIDENCE

if TYPE_CHECKING:
    from wordfield.studies.changes import Changes


class StudyKeywords(TokenizerKeywords, SourceKeywords, total=False):
    """The shared keywords of a function that reads rows of text."""

    new_words: bool | None


@public
def changes(
    table: Source,
    by: Column,
    *,
    periods: int | None = None,
    breaks: object = (),
    word: str | Iterable[str] = (),
    resample_by: Column | None = None,
    min_count: int | None = None,
    alpha: float = Settings.alpha,
    shuffles: int = Settings.shuffles,
    neighbours: int = Settings.neighbours,
    phrases: bool = False,
    dim: int | None = None,
    window: int | None = None,
    epochs: int | None = None,
    seed: int = training.Settings.seed,
    threads: int | None = None,
    plot: File | None = None,
    title: str | None = None,
    size: Size | None = None,
    dpi: int | None = None,
    coordinates: File | None = None,
    progress: Progress = silent,
    **keywords: Unpack[StudyKeywords],
) -> "Changes":
    """Find the words whose use differs between periods or groups by more than chance.

    Args:
        table: A path, a data frame, or an iterable of dicts.
        by: The column of years, dates or groups.
        periods: How many periods of equal text to make. By default up to 5, or one for each of a few values.
        breaks: In place of that, the values at which a new period starts, such as `[1865, 1945]`.
        word: Words to report on, whether or not they pass.
        resample_by: The column whose rows are one document, and are shuffled together. By default it is detected.
        min_count: How often a period must have a word for it to be compared: by default 20, or 10 in a small text.
        alpha: The chance that the list holds any word that did not change.
        shuffles: How many times to shuffle the periods.
        neighbours: How many to give for each word, in each period.
        phrases: As for `train`, and so are `dim`, `window`, `epochs` and `threads`.
        seed: The same seed gives the same result, with as many threads on the same CPU.
        plot: A .png, .svg or .pdf file for the courses of the words asked for, or else of the first that changed.
            An .html file gets a page on which to explore every word.
        title: As for `plot`, and so are `size`, `dpi` and `coordinates`.
        progress: Called with notes and progress events. `print` will do.
    """
    given, options = dict(locals()), pick(TextOptions, keywords)
    settings, learning = (
        pick(Settings, given),
        pick(training.Settings, given | {"min_count": None, "reproducible": True}),
    )
    starts = [as_written(one).strip() for one in _several(breaks.split(",") if isinstance(breaks, str) else breaks)]
    if starts and periods:
        raise SettingError(f"Give {option_name('periods')} or {option_name('breaks')}, not both.")
    path, drawing = _check_figure(plot, PictureOptions.of(title, size, dpi, coordinates), [], may_be_page=True)
    check_outputs([plot, coordinates], [table], options.include, [options.dictionary, options.stop_words])
    from wordfield.studies.changes import find_changes

    words = list(map(str, _several(word)))
    result = find_changes(table, by, starts, resample_by, words, FUNCTION_WORDS, settings, learning, options, progress)
    if path and is_page(path):
        from wordfield.plotting.explorer.periods import periods_page

        vectors = {period.label: period.vectors for period in result.periods}
        scores = {course.word: course.score or 0 for course in result.changed}
        periods_page(vectors, scores, result.are_ordered, drawing, progress).save(path)
    elif path:
        from wordfield.plotting.figures.picture import save
        from wordfield.studies.figures import draw_courses

        save(draw_courses(result, drawing), path)
    return result


def _several(given: object) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _check_figure(
    output: File | None, drawing: PictureOptions, inputs: list[object], may_be_page: bool = False
) -> tuple[Path | None, PictureOptions]:
    if output is None:
        for name in (name for name, value in vars(drawing).items() if value is not None):
            raise SettingError(f"{option_name(name)} applies only with {option_name('plot')}.")
        return None, drawing
    check_picture(path := Path(output).expanduser(), not may_be_page, inputs, drawing)
    return path, drawing


@public
def axis(
    vectors: "Model | File",
    words: str | Iterable[str] = (),
    *,
    pair: Pairs,
    among: Among = None,
    topn: int = 10,
    min_count: int | None = None,
    confidence: float = CONFIDENCE,
    plot: File | None = None,
    title: str | None = None,
    size: Size | None = None,
    dpi: int | None = None,
    coordinates: File | None = None,
    progress: Progress = silent,
    **keywords: Unpack[LoadKeywords],
) -> list[bias.Position]:
    """Place words on a scale from the first words of some pairs to their second words, the lowest score first.

    Args:
        vectors: A model, or a path to load it from.
        words: The words to place. By default, the `topn` that lie farthest out on each side.
        pair: The ends of the scale, such as `["he:she", ("man", "woman")]`.
        among: Choose the farthest only from these words, or from those in this file.
        min_count: Or only from the words that were seen so often.
        confidence: The level of the intervals, for a model with repeats.
        plot: A .png, .svg or .pdf file to draw the scale in.
        title: As for `plot`, and so are `size`, `dpi` and `coordinates`.
        progress: Called with notes.
    """
    check_integer("topn", topn, 1)
    path, drawing = _check_figure(plot, PictureOptions.of(title, size, dpi, coordinates), [vectors, among])
    model, asked = as_vectors(vectors, pick(LoadOptions, keywords)), list(map(str, _several(words)))
    if asked and (among is not None or min_count):
        raise SettingError(f"Give words, or choose them with {option_name('min_count' if min_count else 'among')}.")
    ends = [model.normalize(word, any_case=True) for one in listed_pairs(pair) for word in split_pair(model, one)]
    if not ends:
        raise SettingError(f"An axis needs a {option_name('pair', 'he:she')}.")
    if asked:
        asked = known_words(model, [model.normalize(word, any_case=True) for word in asked])
    else:
        pool = frequent(model, candidates(model, among, _file_options(keywords), progress), min_count)
        asked = bias.extremes(model, pool, ends, topn)
    positions = bias.place(model, ends, list(dict.fromkeys(asked)), confidence)
    if path and positions:
        from wordfield.plotting.figures.picture import save
        from wordfield.studies.figures import draw_axis

        save(draw_axis(positions, ends, confidence, drawing), path)
    return positions


@public
def weat(
    vectors: "Model | File",
    targets: Sequence[File | Iterable[str]],
    attributes: Sequence[File | Iterable[str]],
    *,
    confidence: float = CONFIDENCE,
    seed: int = 1,
    progress: Progress = silent,
    **keywords: Unpack[LoadKeywords],
) -> bias.Association:
    """Test whether the first targets lean more to the first attributes than the second targets do.

    Args:
        vectors: A model, or a path to load it from.
        targets: Two lists of words, or two files of them, such as flowers and insects.
        attributes: The same, such as pleasant and unpleasant words.
        confidence: The level of the effect size's interval, for a model with repeats.
        seed: For the splits of the targets, if they are too many to try all.
        progress: Called with notes.
    """
    check_integer("seed", seed, 0)
    model = as_vectors(vectors, pick(LoadOptions, keywords))

    def read(name: str, lists: object) -> list[list[str]]:
        if len(given := _several(lists)) != 2:
            raise SettingError(f"{option_name(name)} takes two lists of words, or two files.")
        found = []
        for one in given:
            is_file = isinstance(one, str | os.PathLike)
            words = read_candidates(one, model.lookup.rows, _file_options(keywords), progress) if is_file else one
            if not (words := [model.normalize(str(word), any_case=True) for word in _several(words)]):
                raise SettingError(f"A list of {option_name(name)} is empty.")
            found.append(known_words(model, list(dict.fromkeys(words))))
        return found

    return bias.weat(model, read("targets", targets), read("attributes", attributes), confidence, seed)


def _file_options(keywords: Mapping[str, Any]) -> ReadOptions:
    return pick(ReadOptions, {name: keywords.get(name) for name in FileKeywords.__annotations__})


@public
def contexts(
    text: Source,
    word: str,
    other: str | None = None,
    *,
    model: "Model | File | None" = None,
    topn: int | None = 20,
    width: int = 10,
    window: int | None = None,
    progress: Progress = silent,
    **keywords: Unpack[StudyKeywords],
) -> list[Passage]:
    """Return the passages in which a word occurs, one for each row or line.

    Args:
        text: A path (file or folder), a list of `Path`s, a data frame, or an iterable of strings.
        word: A word or a phrase. It is matched against tokens, so `art` is not found in `party`.
        other: A second word that the row must have.
        model: Tokenize as this model does, with its phrases.
        topn: How many passages to return, spread evenly over the text. None returns all.
        width: Tokens to show on each side.
        window: How many tokens apart the two words may be. By default, any within a row.
        progress: Called with notes, one of which counts the rows.
    """
    for name, value in {"topn": topn, "width": width, "window": window}.items():
        check_integer(name, value, 1)
    if window and other is None:
        raise SettingError(f"{option_name('window')} applies only to two words.")
    options = pick(TextOptions, keywords)
    phrases: list[tuple[str, str]] = []
    if model is not None:
        loaded = as_model(model, LoadOptions())
        if loaded.tokenizer is None:
            raise InputError(f"This model holds no tokenizer. Leave out {option_name('model')}, or give a .wf file.")
        options = replace(options, tokenizer=options.tokenizer or loaded.tokenizer)
        phrases = getattr(loaded, "phrases", [])
    tokenizer, rows = read_fitted(text, options, progress)
    words = [str(one) for one in (word, other) if one is not None]
    return Finder(tokenizer, phrases, width, window).find(rows, words, topn, progress)
