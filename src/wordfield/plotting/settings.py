"""What to put on a map, and how. It imports nothing heavy."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from wordfield.base.checks import check_choice, check_integer
from wordfield.base.errors import OutputError, SettingError, option_name

Method = Literal["tsne", "pca"]

PICTURE_WORDS = 300
PAGE_WORDS = 10_000
NEIGHBOURS = 10
PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
PAGE_SUFFIX = ".html"


@dataclass(frozen=True)
class Settings:
    """None leaves the choice to the words that are given."""

    top: int | None = None
    neighbours: int | None = None
    method: Method | None = None
    seed: int = 1

    def __post_init__(self) -> None:
        check_integer("top", self.top, 1)
        check_integer("neighbours", self.neighbours, 0, 1000)
        check_integer("seed", self.seed, 0)
        if self.seed is None:
            raise SettingError(f"{option_name('seed')} must be a whole number.")
        if self.method is not None:
            check_choice("method", self.method, get_args(Method))


def is_page(output: Path | None) -> bool:
    """Whether a file's name asks for the explorer."""
    return output is not None and output.suffix.lower() == PAGE_SUFFIX


def check_suffix(output: Path, suffixes: tuple[str, ...]) -> None:
    """Refuse a name that stands for none of the formats."""
    if output.suffix.lower() not in suffixes:
        raise OutputError(f"The name of {output} must end in {', '.join(suffixes[:-1])} or {suffixes[-1]}.")
