"""Change between periods, scales and bias, and the passages behind them."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from wordfield.api.outputs import check_outputs
from wordfield.base.checks import pick
from wordfield.base.errors import SettingError, option_name
from wordfield.base.progress import Progress, silent
from wordfield.base.signatures import public
from wordfield.base.writing import File
from wordfield.documents.function_words import FUNCTION_WORDS
from wordfield.plotting.settings import PictureOptions, Size
from wordfield.sources.options import Column, SourceKeywords
from wordfield.sources.reader import Source
from wordfield.sources.tables.cells import as_written
from wordfield.studies.settings import Settings
from wordfield.text.options import TextOptions, TokenizerKeywords
from wordfield.training import settings as training

if TYPE_CHECKING:
    from wordfield.studies.changes import Changes


class StudyKeywords(TokenizerKeywords, SourceKeywords):
    """The shared keywords of a function that reads rows of text."""


@public
def changes(
    table: Source,
    by: Column,
    *,
    periods: int | None = None,
    breaks: object = (),
    word: str | Iterable[str] = (),
    resample_by: Column | None = None,
    min_count: int = Settings.min_count,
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
        min_count: How often a period must have a word for it to be compared.
        alpha: The chance that the list holds any word that did not change.
        shuffles: How many times to shuffle the periods.
        neighbours: How many to give for each word, in each period.
        phrases: As for `train`, and so are `dim`, `window`, `epochs` and `threads`.
        seed: The same seed gives the same result, with as many threads on the same CPU.
        plot: A .png, .svg or .pdf file for the courses of the words asked for, or else of the first that changed.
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
    path, drawing = _check_figure(plot, "plot", PictureOptions.of(title, size, dpi, coordinates), [])
    check_outputs([plot, coordinates], [table], options.include, [options.dictionary, options.stop_words])
    from wordfield.studies.changes import find_changes

    words = list(map(str, _several(word)))
    result = find_changes(table, by, starts, resample_by, words, FUNCTION_WORDS, settings, learning, options, progress)
    if path:
        from wordfield.plotting.figures.picture import save
        from wordfield.studies.figures import draw_courses

        save(draw_courses(result, drawing), path)
    return result


def _several(given: object) -> list[object]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _check_figure(
    output: File | None, keyword: str, drawing: PictureOptions, inputs: list[object]
) -> tuple[Path | None, PictureOptions]:
    if output is None:
        for name in (name for name, value in vars(drawing).items() if value is not None):
            raise SettingError(f"{option_name(name)} applies only with {option_name(keyword)}.")
        return None, drawing
    from wordfield.api.views import check_picture

    check_picture(path := Path(output).expanduser(), True, inputs, drawing)
    return path, drawing
