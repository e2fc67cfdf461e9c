"""The loop over a trainer's rounds: the running account, and rests for callbacks and checkpoints."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Protocol

from wordfield.base.checks import diverged
from wordfield.base.progress import Meter, Progress
from wordfield.training.checkpoint import Checkpoint, State
from wordfield.training.schedule import Outcome, Round
from wordfield.training.trained import Trained

Losses = list[float | None]  # The mean of each epoch: None if it predicted nothing.

_LOSS_UNIT = 2**-24  # Whole numbers of these add up alike in any order.


class Trainer(Protocol):
    """A model, and a way to train it."""

    size: int  # What the jobs of an epoch add up to.
    state: State  # All that training changes.

    def rounds(self) -> Iterator[Round]:
        """Plan all epochs, the same way each time."""

    def run(self, rounds: Iterable[Round]) -> Generator[Outcome, None, None]:
        """Train. Once the outcomes end, `state` is whole and at rest."""

    def check(self, losses: Losses) -> None:
        """Refuse a model that learned nothing, or that ran away."""

    def trained(self, losses: Losses) -> Trained:
        """Give a view of the model."""


@dataclass
class TrainingState:
    """How far a run has come."""

    rounds: int = 0
    done: int = 0
    losses: Losses = field(default_factory=list)
    unfinished: list[list[int]] = field(default_factory=list)  # For each epoch: loss, predictions, work done.

    def add(self, outcome: Outcome) -> None:
        """Enter a job. Threads may finish them in any order."""
        if not math.isfinite(outcome.loss):
            raise diverged()
        job = outcome.job
        while len(self.losses) + len(self.unfinished) <= job.epoch:
            self.unfinished.append([0, 0, 0])
        totals = self.unfinished[job.epoch - len(self.losses)]
        totals[0] += round(outcome.loss / _LOSS_UNIT)
        totals[1] += outcome.predictions
        totals[2] += job.stop - job.start
        self.done += job.stop - job.start

    def mean(self) -> float:
        """Return the loss so far of the first unfinished epoch."""
        loss, predictions, _ = self.unfinished[0]
        return loss * _LOSS_UNIT / predictions if predictions else math.nan

    def report(self, size: int, meter: Meter) -> None:
        """Close the epochs whose `size` of work is done, and tell of them and of the one in hand."""
        meter.done = self.done
        while self.unfinished and self.unfinished[0][2] == size:
            loss = self.mean()
            self.losses.append(None if math.isnan(loss) else loss)
            del self.unfinished[0]
            meter.report(len(self.losses), loss, epoch_done=True)
        if self.unfinished:
            meter.report(len(self.losses) + 1, self.mean(), epoch_done=False)


def run_epochs(
    trainer: Trainer,
    epochs: int,
    tokens: int,
    progress: Progress,
    checkpoint: Checkpoint,
    should_stop: Callable[[Trained], bool] | None = None,
) -> Trained:
    """Train to the end, or until `should_stop` says so after an epoch. An epoch stands for `tokens` of text."""
    account = TrainingState(**checkpoint.restore(trainer.state))
    meter: Meter | None = None  # Started after the first job, which waits for the compiler.
    planned = islice(trainer.rounds(), account.rounds, None)
    upcoming = next(planned, None)

    def until_rest(epoch: int) -> Iterator[Round]:
        """Threads run on from one epoch into the next, unless a callback is waiting."""
        nonlocal upcoming
        while upcoming and not (should_stop and upcoming[0].epoch > epoch):
            yield upcoming
            account.rounds += 1
            upcoming = next(planned, None)
            if checkpoint.is_due():
                return

    with checkpoint.guarding():
        while upcoming:
            epoch = len(account.losses)
            with closing(trainer.run(until_rest(epoch))) as outcomes:
                for outcome in outcomes:
                    account.add(outcome)
                    meter = meter or Meter(progress, epochs, epochs * trainer.size, epochs * tokens, account.done)
                    account.report(trainer.size, meter)
            if should_stop and len(account.losses) > epoch and should_stop(trainer.trained(account.losses)):
                break
            if upcoming and checkpoint.is_due():
                checkpoint.save(trainer.state, asdict(account))
    trainer.check(account.losses)
    return trainer.trained(account.losses)
