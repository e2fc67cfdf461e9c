"""The settings of `changes` and of the queries with intervals. It imports nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass

from wordfield.base.checks import check_integer, check_number
from wordfield.base.errors import SettingError, option_name
from wordfield.base.limits import MAX_PERIODS, MAX_REPEATS, MAX_SHUFFLES

_LARGE_TEXT = 300_000  # Tokens.
_NOT_WITH_REPEATS = "subwords", "init", "teacher", "cluster", "checkpoint", "resume", "callback"


@dataclass(frozen=True)
class Settings:
    """How to test for change."""

    periods: int | None = None
    min_count: int | None = None
    alpha: float = 0.01
    shuffles: int = 999
    neighbours: int = 5

    def __post_init__(self) -> None:
        check_integer("periods", self.periods, 2, MAX_PERIODS)
        check_integer("min_count", self.min_count, 2)
        check_number("alpha", self.alpha, 0, 0.5)
        check_integer("shuffles", self.shuffles, 19, MAX_SHUFFLES)
        check_integer("neighbours", self.neighbours, 1, 100)
        if self.alpha * (self.shuffles + 1) < 1:
            raise SettingError(
                f"With {self.shuffles:,} shuffles no p is below {1 / (self.shuffles + 1):.2g}, so nothing could pass. "
                f"Raise {option_name('shuffles')} or {option_name('alpha')}."
            )

    def least_uses(self, tokens: int) -> int:
        """Return `min_count`, or choose it. A large text has so many rare words that their noisy scores would lead."""
        return self.min_count or (20 if tokens >= _LARGE_TEXT else 10)


@dataclass(frozen=True)
class Resampling:
    """How many resamples to train on, if any, and how many at once."""

    repeats: int | None = None
    resample_by: str | int | None = None
    threads: int | None = None

    def check(self, keywords: Mapping[str, object], group_by: object) -> None:
        """Refuse what does not go with the other keywords of `train`."""
        check_integer("repeats", self.repeats, 2, MAX_REPEATS)
        if self.resample_by is not None and not self.repeats:
            raise SettingError(f"{option_name('resample_by')} applies only with {option_name('repeats')}.")
        if self.resample_by is not None and group_by is not None:
            raise SettingError(f"Events are resampled a sequence at a time. Leave out {option_name('resample_by')}.")
        for name in _NOT_WITH_REPEATS if self.repeats else ():
            if keywords[name] is not None and keywords[name] is not False:
                raise SettingError(f"{option_name('repeats')} does not go with {option_name(name)}. Leave one out.")

    def in_use(self) -> dict[str, object]:
        """Return the keywords to save with the vectors."""
        return {"repeats": self.repeats} | ({} if self.resample_by is None else {"resample_by": self.resample_by})
