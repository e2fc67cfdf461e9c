"""The settings of `changes` and of the queries with intervals. It imports nothing heavy."""

from dataclasses import dataclass

from wordfield.base.checks import check_integer, check_number
from wordfield.base.errors import SettingError, option_name

MAX_PERIODS = 30
MAX_REPEATS = 1_000
CONFIDENCE = 0.9


@dataclass(frozen=True)
class Settings:
    """How to test for change."""

    periods: int | None = None
    min_count: int = 20
    alpha: float = 0.01
    shuffles: int = 999
    neighbours: int = 5

    def __post_init__(self) -> None:
        check_integer("periods", self.periods, 2, MAX_PERIODS)
        check_integer("min_count", self.min_count, 2)
        check_number("alpha", self.alpha, 0, 0.5)
        check_integer("shuffles", self.shuffles, 19, 20_000)
        check_integer("neighbours", self.neighbours, 1, 100)
        if self.alpha * (self.shuffles + 1) < 1:
            raise SettingError(
                f"With {self.shuffles:,} shuffles no p is below {1 / (self.shuffles + 1):.2g}, so nothing could pass. "
                f"Raise {option_name('shuffles')} or {option_name('alpha')}."
            )
