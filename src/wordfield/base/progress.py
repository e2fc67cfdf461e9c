"""The library never prints: it hands these events to a `progress` callback."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import starmap

from wordfield.base.errors import as_flag, as_keyword

_REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class Note:
    """A choice made for the user, or a fact about their data. Any `options` end the message."""

    message: str
    options: Mapping[str, object] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.message} {', '.join(starmap(as_keyword, self.options.items()))}".rstrip()

    @property
    def text(self) -> str:
        """The note as the command prints it, with flags in place of keywords."""
        return " ".join([self.message, *starmap(as_flag, self.options.items())])


@dataclass(frozen=True)
class Reading:
    """How far the text has been read."""

    tokens: int
    seconds: float

    def __str__(self) -> str:
        return f"Reading: {self.tokens:,} tokens, {_rate(self.tokens / max(self.seconds, 1e-9))}"


@dataclass(frozen=True)
class Training:
    """How far training has come. One event for each epoch has `epoch_done` set and its final loss."""

    epoch: int
    epochs: int
    fraction: float
    tokens_per_second: float
    seconds_left: float
    loss: float
    epoch_done: bool

    def __str__(self) -> str:
        parts = [f"Epoch {self.epoch:>{len(str(self.epochs))}}/{self.epochs}", f"{self.fraction:4.0%}"]
        if not math.isnan(self.loss):
            parts.append(f"loss {self.loss:.4f}")
        if self.tokens_per_second:
            parts += [_rate(self.tokens_per_second), time_left(math.ceil(self.seconds_left))]
        return "  ".join(parts)


@dataclass(frozen=True)
class Working:
    """How far some other long task has come."""

    task: str
    fraction: float
    seconds_left: float

    def __str__(self) -> str:
        left = "" if math.isnan(self.seconds_left) else time_left(math.ceil(self.seconds_left))
        return f"{self.task}  {self.fraction:4.0%}  {left}".rstrip()


Event = Note | Reading | Training | Working
Progress = Callable[[Event], None]


def silent(event: Event) -> None:
    """Ignore an event."""


def time_left(seconds: int) -> str:
    """Write `1:05 left`."""
    return f"{seconds // 60}:{seconds % 60:02} left"


def _rate(tokens_per_second: float) -> str:
    if tokens_per_second < 1e6:
        return f"{tokens_per_second / 1e3:.0f}k tokens/s"
    return f"{tokens_per_second / 1e6:.1f}M tokens/s"


class Meter:
    """Times a run of `work` units, which stand for `tokens` of text. The caller keeps `done` up to date."""

    def __init__(self, progress: Progress, epochs: int, work: int, tokens: int, done: int = 0) -> None:
        self._progress, self._epochs, self._work, self._tokens = progress, epochs, work, tokens
        self.done = self._untimed = done
        self._started = self._reported = time.perf_counter()

    def report(self, epoch: int, loss: float, epoch_done: bool) -> None:
        """Tell the rate and the time left: at an epoch's end, and otherwise only now and then."""
        now = time.perf_counter()
        if epoch_done or now - self._reported > _REPORT_SECONDS:
            self._reported = now
            rate = (self.done - self._untimed) / max(now - self._started, 1e-9)
            speed, left = rate * self._tokens / self._work, (self._work - self.done) / rate if rate else math.nan
            self._progress(Training(epoch, self._epochs, self.done / self._work, speed, left, loss, epoch_done))


def task_meter(task: str, work: int, progress: Progress) -> Meter:
    """Make a meter for work that has no epochs and no loss to show."""

    def report(event: Event) -> None:
        assert isinstance(event, Training)
        progress(Working(task, event.fraction, event.seconds_left))

    return Meter(report, 1, work, 0)
