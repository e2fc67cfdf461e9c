"""The library never prints: it hands these events to a `progress` callback."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """A choice made for the user, or a fact about their data."""

    text: str


@dataclass(frozen=True)
class Reading:
    """How far the text has been read."""

    tokens: int
    seconds: float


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


Event = Note | Reading | Training
Progress = Callable[[Event], None]


def silent(event: Event) -> None:
    """Ignore an event."""
