"""The loop over a trainer's rounds: it tracks the loss, and pauses for callbacks and checkpoints."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Protocol

from wordfield.base.checks import diverged
from wordfield.base.progress import Meter, Progress
from wordfield.training.checkpoint import Checkpoint, State
from wordfield.training.schedule import JobResult, Round
from wordfield.training.trained import Losses, Trained

_LOSS_UNIT = 2**-24  # Losses are summed as integers, so the order of the jobs does not change the sum.


class Trainer(Protocol):
    """A model, and a way to train it."""

    size: int  # The total length of an epoch's jobs.
    state: State  # All that training changes.

    def rounds(self) -> Iterator[Round]:
        """Plan all epochs, the same way each time."""

    def run(self, rounds: Iterable[Round]) -> Generator[JobResult, None, None]:
        """Train. Once the results end, `state` is up to date and no thread changes it."""

    def check(self, losses: Losses) -> None:
        """Refuse a model that learned nothing, or that diverged."""

    def trained(self, losses: Losses) -> Trained:
        """Return a view of the model."""


@dataclass
class TrainingState:
    """How far a run has come."""

    rounds: int = 0
    done: int = 0
    losses: Losses = field(default_factory=list)
    unfinished: list[list[int]] = field(default_factory=list)  # For each epoch: loss, predictions, work done.

    def add(self, result: JobResult) -> None:
        """Record a job. Threads may finish them in any order."""
        if not math.isfinite(result.loss):
            raise diverged()
        job = result.job
        while len(self.losses) + len(self.unfinished) <= job.epoch:
            self.unfinished.append([0, 0, 0])
        totals = self.unfinished[job.epoch - len(self.losses)]
        totals[0] += round(result.loss / _LOSS_UNIT)
        totals[1] += result.predictions
        totals[2] += job.stop - job.start
        self.done += job.stop - job.start

    def mean_loss(self) -> float:
        """Return the loss so far of the first unfinished epoch."""
        loss, predictions, _ = self.unfinished[0]
        return loss * _LOSS_UNIT / predictions if predictions else math.nan

    def report(self, size: int, meter: Meter) -> None:
        """Close the epochs whose `size` of work is done, and report them and the current one."""
        meter.done = self.done
        while self.unfinished and self.unfinished[0][2] == size:
            loss = self.mean_loss()
            self.losses.append(None if math.isnan(loss) else loss)
            del self.unfinished[0]
            meter.report(len(self.losses), loss, epoch_done=True)
        if self.unfinished:
            meter.report(len(self.losses) + 1, self.mean_loss(), epoch_done=False)


def run_epochs(
    trainer: Trainer,
    epochs: int,
    tokens: int,
    progress: Progress,
    checkpoint: Checkpoint,
    should_stop: Callable[[Trained], bool] | None = None,
) -> Trained:
    """Train to the end, or until `should_stop` says so after an epoch. An epoch covers `tokens` of text."""
    history = TrainingState(**checkpoint.restore(trainer.state))
    meter: Meter | None = None  # Started after the first job, which waits for the compiler.
    planned = islice(trainer.rounds(), history.rounds, None)
    upcoming = next(planned, None)

    def until_pause(epoch: int) -> Iterator[Round]:
        """Threads continue from one epoch into the next, unless a callback is waiting."""
        nonlocal upcoming
        while upcoming and not (should_stop and upcoming[0].epoch > epoch):
            yield upcoming
            history.rounds += 1
            upcoming = next(planned, None)
            if checkpoint.is_due():
                return

    with checkpoint.guarding():
        while upcoming:
            epoch = len(history.losses)
            with closing(trainer.run(until_pause(epoch))) as results:
                for result in results:
                    history.add(result)
                    meter = meter or Meter(progress, epochs, epochs * trainer.size, epochs * tokens, history.done)
                    history.report(trainer.size, meter)
            if should_stop and len(history.losses) > epoch and should_stop(trainer.trained(history.losses)):
                break
            if checkpoint.stop_signal or (upcoming and checkpoint.is_due()):
                checkpoint.save(trainer.state, asdict(history))
    trainer.check(history.losses)
    return trainer.trained(history.losses)
