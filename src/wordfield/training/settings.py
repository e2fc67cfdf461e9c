"""The settings of `train`. This module imports nothing heavy, so that `--help` is quick."""

from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from wordfield.base.checks import check_choice, check_integer, check_number, spelled
from wordfield.base.errors import SettingError, listing

Method = Literal["skipgram", "cbow"]


@dataclass(frozen=True)
class Settings:
    """How to train. None leaves the choice to `defaults.adapt`, which looks at the corpus."""

    method: Method = "skipgram"
    dim: int | None = None
    window: int | None = None
    negative: int | None = None
    sample: float | None = None
    noise_power: float | None = None
    min_count: int | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    threads: int | None = None
    seed: int = 1

    def __post_init__(self) -> None:
        check_choice("method", self.method, get_args(Method))
        check_integer("dim", self.dim, 1, 10_000)
        check_integer("window", self.window, 1, 10_000)
        check_integer("negative", self.negative, 1, 1_000)
        check_number("sample", self.sample, 0, 1)
        check_number("noise_power", self.noise_power, -2, 2)
        check_integer("min_count", self.min_count, 0)
        check_integer("epochs", self.epochs, 1, 1_000_000)
        check_number("learning_rate", self.learning_rate, 0, 1)
        check_integer("threads", self.threads, 1, 1_024)
        check_integer("seed", self.seed, 0)
        if self.learning_rate == 0:
            raise SettingError(f"{spelled('learning_rate')} must be above 0.")

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> "Settings":
        """Build settings from a call's keywords, naming any that is not a setting."""
        names = [field.name for field in fields(cls)]
        if unknown := [name for name in keywords if name not in names]:
            raise SettingError(f"There is no setting {listing(unknown)}. The settings are {listing(names)}.")
        return cls(**keywords)


@dataclass(frozen=True)
class Plan:
    """The settings of one run, with every choice made. It is saved with the vectors."""

    method: Method
    dim: int
    window: int
    negative: int
    sample: float
    noise_power: float
    min_count: int
    epochs: int
    learning_rate: float
    threads: int
    seed: int

    def __str__(self) -> str:
        return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in vars(self).items())
