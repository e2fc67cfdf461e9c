"""Pictures of words' courses through the periods, and of words on a scale. Both can be read in grey."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from wordfield.base.errors import SettingError, option_name
from wordfield.plotting.figures.fonts import prepare_labels
from wordfield.plotting.figures.picture import MUTED, Picture, own_style
from wordfield.plotting.regions import COLOURS
from wordfield.plotting.settings import PictureOptions

if TYPE_CHECKING:
    from wordfield.studies.bias import Position
    from wordfield.studies.changes import Changes
    from wordfield.studies.period_space import Course

_COURSES, _MAX_COURSES = 6, 24
_MAX_AXIS_WORDS = 200
_LINE = 0.2  # Inches for a word on an axis.
_PANEL = 3.2, 2.3  # Inches.
_MIN_PANEL = 0.75
_CHANCE = "#d5d9de"
_CHARACTERS_PER_INCH = 13


@own_style()
def draw_courses(changes: "Changes", options: PictureOptions) -> Picture:
    """Draw a panel for each word: its distance from its first period, over the band of chance."""
    courses = changes.asked[:_MAX_COURSES] or changes.changed[:_COURSES]
    columns = min(max(len(courses), 1), 2 if len(courses) == 4 else 3)
    if options.size:
        columns = int(np.clip(options.size[0] // 2, 1, columns))
    rows = max(math.ceil(len(courses) / columns), 1)
    figure = Picture(_PANEL[0] * columns + 0.8, _PANEL[1] * rows + 0.9, options)
    if figure.room[1] < _MIN_PANEL * rows + 1:
        needed = _MIN_PANEL * rows + 1.5
        raise SettingError(f"{option_name('size')} needs a height of {needed:g} inches, or fewer words to draw.")
    labels = [period.label for period in changes.periods]
    figure.coordinates = {
        "word": [course.word for course in courses for _ in labels],
        "period": labels * len(courses),
        **{
            name: [value for course in courses for value in getattr(course, field)]
            for name, field in (("count", "counts"), ("distance", "distances"), ("chance", "chance"))
        },
    }
    if not courses:
        figure.text(0.5, 0.5, "Nothing changed beyond chance.", ha="center", va="center")
        return figure
    top = max((value or 0 for course in courses for value in course.distances + course.chance), default=0)
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    ticks, text_options = prepare_labels(labels)
    is_tilted = len(ticks) * (max(map(len, ticks)) + 1) > _CHARACTERS_PER_INCH * (figure.room[0] - 0.8) / columns
    tilt: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if is_tilted else {}
    for place, (axes, course) in enumerate(zip(panels, courses, strict=False)):
        _draw_course(axes, course, changes.are_ordered)
        axes.set(xlim=(-0.5, len(labels) - 0.5), ylim=(-0.04 * (top or 1), 1.08 * (top or 1)))
        shown = ticks if place + columns >= len(courses) else [""] * len(ticks)
        axes.set_xticks(range(len(labels)), shown, size=8, **tilt, **text_options)
    for axes in panels[len(courses) :]:
        axes.remove()
    figure.supylabel(f"Distance from the first {'period' if changes.are_ordered else 'group'}", size=9)
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False, fontsize=8
    )
    return figure


def _draw_course(axes: Axes, course: "Course", are_ordered: bool) -> None:
    distances, chance = (np.array(values, float) for values in (course.distances, course.chance))
    places = np.flatnonzero(~np.isnan(distances))
    band: dict[str, Any] = {"color": _CHANCE, "lw": 0, "label": "Chance (95%)"}
    if are_ordered:
        axes.fill_between(places, chance[places], **band)
    else:
        axes.bar(places, chance[places], 0.6, **band)
    axes.plot(places, distances[places], "o-" if are_ordered else "o", color=COLOURS[0], ms=4, label="Observed")
    for place in np.flatnonzero(np.isnan(distances)).tolist():
        axes.text(place, 0, "rare", ha="center", va="bottom", size=7, color=MUTED)
    (word,), text_options = prepare_labels([course.word], longest=20)
    axes.set_title(word, loc="left", size=10, **text_options)
    axes.set_title("not tested" if course.p is None else f"p = {course.p:.3g}", loc="right", size=8, color=MUTED)
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)


@own_style()
def draw_axis(positions: "Sequence[Position]", ends: list[str], confidence: float, options: PictureOptions) -> Picture:
    """Draw a line for each word, with a dot at its score and any interval around it."""
    count = len(positions)
    if count > _MAX_AXIS_WORDS:
        raise SettingError(f"A picture of an axis holds {_MAX_AXIS_WORDS} words, and there are {count:,}. Give fewer.")
    figure = Picture(6, 1.2 + _LINE * count, options)
    figure.coordinates = {name: [one.get(name) for one in positions] for name in max(positions, key=len)}
    poles = [f"← {', '.join(ends[::2][:3])}", f"{', '.join(ends[1::2][:3])} →"]
    (left, right, *words), text_options = prepare_labels(poles + figure.coordinates["word"])
    axes, scores, has_intervals = figure.add_subplot(), figure.coordinates["score"], "low" in positions[0]
    lows, highs = (figure.coordinates[name if has_intervals else "score"] for name in ("low", "high"))
    axes.axvline(0, color=MUTED, lw=0.8)
    axes.hlines(range(count), lows, highs, color=COLOURS[0], lw=1.2)
    axes.plot(scores, range(count), "o", color=COLOURS[0], ms=4)
    reach = 1.08 * max(map(abs, lows + highs)) or 1
    axes.set(xlim=(-reach, reach), ylim=(count - 0.4, -0.6), axisbelow=True)
    axes.set_yticks(range(count), words, size=min(9, 60 * (figure.room[1] - 1) / count), **text_options)
    axes.set_xlabel("Cosine with the axis" + f", with its {100 * confidence:g}% interval" * has_intervals, size=9)
    axes.set_title(left, loc="left", size=9, **text_options)
    axes.set_title(right, loc="right", size=9, **text_options)
    axes.tick_params("x", labelsize=8)
    axes.tick_params("y", length=0)
    axes.grid(axis="y", color="#e6e8eb")
    axes.spines[["top", "right", "left"]].set_visible(False)
    return figure
