"""What to put on a map, and how. It imports nothing heavy."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, get_args

from wordfield.base.checks import check_choice, check_integer
from wordfield.base.errors import OutputError, SettingError, option_name
from wordfield.base.limits import MAX_PICTURE_INCHES, MAX_PICTURE_PIXELS
from wordfield.base.writing import File

Method = Literal["tsne", "pca"]
Size = tuple[float, float] | str  # Inches, as (6, 4) or "6x4".

PICTURE_WORDS = 300
PAGE_WORDS = 10_000  # On its map.
PAGE_ITEMS = 100_000  # Words or documents, on the map or not.
NEIGHBOURS = 10
PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
PAGE_SUFFIX = ".html"
DPI = 200
_MIN_INCHES, _MIN_DPI = 2, 30
_LARGE_SIZE = 12, 12  # About the largest that a picture chooses for itself.
_WORDS_PER_SQUARE_INCH = 4.5


@dataclass(frozen=True)
class Settings:
    """None leaves the choice to the words that are given."""

    top: int | None = None
    neighbours: int | None = None
    method: Method | None = None
    seed: int = 1
    max_words: int | None = None

    def __post_init__(self) -> None:
        check_integer("top", self.top, 1)
        check_integer("neighbours", self.neighbours, 0, 1000)
        check_integer("max_words", self.max_words, 1)
        if self.max_words and (self.top or 0) > self.max_words:
            raise SettingError(f"{option_name('top')} cannot be above {option_name('max_words')}.")
        check_integer("seed", self.seed, 0)
        if self.seed is None:
            raise SettingError(f"{option_name('seed')} must be a whole number.")
        if self.method is not None:
            check_choice("method", self.method, get_args(Method))


@dataclass(frozen=True)
class PictureOptions:
    """What every picture takes. With no size, each has one that suits its content."""

    title: str | None = None
    size: tuple[float, float] | None = None
    dpi: int | None = None
    coordinates: Path | None = None

    @classmethod
    def of(cls, title: str | None, size: Size | None, dpi: int | None, coordinates: File | None) -> Self:
        """Check a call's keywords."""
        inches = None if size is None else _inches(size)
        check_integer("dpi", dpi, _MIN_DPI)
        if math.prod(inches or _LARGE_SIZE) * (dpi or DPI) ** 2 > MAX_PICTURE_PIXELS:
            raise SettingError(
                f"A picture has {MAX_PICTURE_PIXELS:,} pixels at most. "
                f"Lower {option_name('dpi')}, or give a smaller {option_name('size')}."
            )
        return cls(title, inches, dpi, None if coordinates is None else Path(coordinates).expanduser())

    @property
    def words(self) -> int:
        """How many words a map of this size has room to label."""
        return min(round(math.prod(self.size or _LARGE_SIZE) * _WORDS_PER_SQUARE_INCH), PICTURE_WORDS)


def _inches(size: Size) -> tuple[float, float]:
    sides: Iterable[Any] = re.split("[xX×*,]", size.strip("()")) if isinstance(size, str) else size
    try:
        width, height = map(float, sides)
    except (TypeError, ValueError):
        width = height = math.nan
    if not all(_MIN_INCHES <= side <= MAX_PICTURE_INCHES for side in (width, height)):
        raise SettingError(
            f"{option_name('size')} is a width and a height in inches, each from {_MIN_INCHES} to "
            f"{MAX_PICTURE_INCHES}, as in 6x4, not {size!r}."
        )
    return width, height


def is_page(output: Path | None) -> bool:
    """Whether a file's name asks for the explorer."""
    return output is not None and output.suffix.lower() == PAGE_SUFFIX


def check_suffix(output: Path, suffixes: tuple[str, ...]) -> None:
    """Refuse a name that stands for none of the formats."""
    if output.suffix.lower() not in suffixes:
        raise OutputError(f"The name of {output} must end in {', '.join(suffixes[:-1])} or {suffixes[-1]}.")
