"""The settings of `train`. This module imports nothing heavy, so that `--help` is quick."""

import os
import re
from dataclasses import dataclass
from typing import Any, Literal, get_args

from wordfield.base.checks import check_choice, check_integer, check_number, check_rate
from wordfield.base.errors import SettingError, option_name
from wordfield.base.limits import MAX_TRAINED_DIM
from wordfield.formats import hub

Method = Literal["skipgram", "cbow", "glove"]
Loss = Literal["negative", "hierarchical", "softmax"]
Window = int | Literal["all"]

MAX_SOFTMAX_WORDS = 5_000
MAX_WINDOW = 10_000


@dataclass(frozen=True)
class Settings:
    """How to train. None leaves the choice to `defaults.adapt`, which looks at the corpus."""

    method: Method = "skipgram"
    loss: Loss | None = None
    subwords: bool = False
    min_n: int | None = None
    max_n: int | None = None
    phrases: bool = False
    phrase_threshold: float | None = None
    dim: int | None = None
    window: Window | None = None
    negative: int | None = None
    sample: float | None = None
    noise_power: float | None = None
    x_max: float | None = None
    character_weight: float | None = None
    min_count: int | None = None
    max_words: int | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    threads: int | None = None
    seed: int = 1
    reproducible: bool = False

    def __post_init__(self) -> None:
        check_choice("method", self.method, get_args(Method))
        check_choice("loss", self.loss or "negative", get_args(Loss))
        check_integer("min_n", self.min_n, 1, 100)
        check_integer("max_n", self.max_n, self.min_n or 1, 100)
        check_number("phrase_threshold", self.phrase_threshold, -1, 1)
        check_integer("dim", self.dim, 1, MAX_TRAINED_DIM)
        check_integer("window", None if self.window == "all" else self.window, 1, MAX_WINDOW)
        check_integer("negative", self.negative, 1, 1_000)
        check_number("sample", self.sample, 0, 1)
        check_number("noise_power", self.noise_power, -2, 2)
        check_number("x_max", self.x_max, 1, 1e9)
        check_number("character_weight", self.character_weight, 0, 10)
        check_integer("min_count", self.min_count, 0)
        check_integer("max_words", self.max_words, 1)
        check_integer("epochs", self.epochs, 1, 1_000_000)
        check_rate(self.learning_rate)
        check_integer("threads", self.threads, 1, 1_024)
        check_integer("seed", self.seed, 0)
        for name, need in self.unused().items():
            if getattr(self, name) is not None and getattr(self, name) is not False:
                raise SettingError(f"{option_name(name)} applies only with {need}.")

    def unused(self) -> dict[str, str]:
        """Return the settings that do not apply to this kind of run, each with what it would need."""
        needs = {
            "--method skipgram or cbow": (self.method != "glove", "loss subwords negative sample noise_power"),
            "--method glove": (self.method == "glove", "x_max"),
            "--loss negative": (self.loss in (None, "negative"), "negative noise_power"),
            "--subwords": (self.subwords, "min_n max_n"),
            "--phrases": (self.phrases, "phrase_threshold"),
        }
        return {name: need for need, (is_met, names) in needs.items() if not is_met for name in names.split()}


@dataclass(frozen=True)
class Teaching:
    """The sentence encoder to learn from, if any, and how to run it."""

    teacher: str | os.PathLike[str] | None = None
    teacher_prompt: str | None = None
    device: str | None = None

    def check(self, conflicts: dict[str, object]) -> None:
        """Refuse options that need a teacher, or else those of the `conflicts` that are set."""
        if self.teacher is None:
            for name in (name for name, value in vars(self).items() if value is not None):
                raise SettingError(f"{option_name(name)} applies only with {option_name('teacher')}.")
        elif not isinstance(self.teacher, str | os.PathLike):
            raise SettingError(f"{option_name('teacher')} must be hf://owner/repo or a folder.")
        elif names := [name for name, value in conflicts.items() if value is not None and value is not False]:
            raise SettingError(f"A teacher brings word pieces of its own, for text. Leave out {option_name(names[0])}.")

    def in_use(self) -> dict[str, str]:
        """Return the keywords to save with the vectors. Of a folder, only the name is kept."""
        name = os.fspath(self.teacher or "")
        given = {"teacher": hub.as_typed(name) if hub.is_address(name) else os.path.basename(os.path.abspath(name))}
        return given if self.teacher_prompt is None else given | {"teacher_prompt": self.teacher_prompt}


@dataclass(frozen=True)
class RunOptions:
    """The resources of a run. Unlike its settings, these are not saved with the vectors."""

    checkpoint: str | os.PathLike[str] | None = None
    resume: bool = False
    memory: int | str | None = None
    cluster: str | None = None
    workers: int | None = None

    def __post_init__(self) -> None:
        if self.resume and self.checkpoint is None:
            raise SettingError("resume=True needs output= or checkpoint=, the file that the earlier run was given.")
        self.memory_bytes()
        check_integer("workers", self.workers, 1, 1_024)
        if self.workers and not self.cluster:
            raise SettingError(f"{option_name('workers')} applies only with {option_name('cluster')}.")

    def memory_bytes(self) -> int | None:
        """Parse a size such as 500M, 2G or 1.5 GB. A bare number counts bytes."""
        if self.memory is None:
            return None
        size = re.fullmatch(r"(\d+\.?\d*|\.\d+) *([kmgt]?)i?b?", str(self.memory).strip().lower())
        count = int(float(size[1]) * 1024 ** " kmgt".index(size[2] or " ")) if size else 0
        if count < 1 << 20:
            raise SettingError(
                f"{option_name('memory')} must be a size from 1M, such as 500M or 2G, not {self.memory!r}."
            )
        return count


@dataclass(frozen=True)
class Plan:
    """The settings of one run, with every choice made."""

    method: Method
    loss: Loss
    subwords: bool
    min_n: int | None  # With None, the lengths depend on each word's script.
    max_n: int | None
    phrases: bool
    phrase_threshold: float
    dim: int
    window: int
    negative: int
    sample: float
    noise_power: float
    x_max: float
    min_count: int
    max_words: int | None
    epochs: int
    learning_rate: float
    threads: int
    seed: int
    reproducible: bool
    character_weight: float | None = None
    whole_lines: bool = False  # `--window all`: no radius is sampled, and `window` spans the longest line.
    adds_outputs: bool = False  # Add the output vectors to skip-gram's inputs, so that co-occurring items are close.

    def in_use(self) -> dict[str, Any]:
        """Return the keywords that reproduce the run. They are saved with the vectors."""
        unused = Settings(
            self.method, None if self.method == "glove" else self.loss, self.subwords, phrases=self.phrases
        ).unused()
        given = {name: value for name, value in vars(self).items() if value is not None and value is not False}
        given.pop("adds_outputs", None)
        if given.pop("whole_lines", False):
            given["window"] = "all"
        return {name: value for name, value in given.items() if name not in unused}
