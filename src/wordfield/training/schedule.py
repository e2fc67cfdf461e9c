"""Epochs as short jobs with a falling learning rate, and the running account of them."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wordfield.base.checks import diverged
from wordfield.base.progress import Progress, Training
from wordfield.compute.threads import running

_FINAL_RATE_SHARE = 0.004
_REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class Job:
    """One stretch of the corpus or of GloVe's cells, in one epoch."""

    epoch: int
    start: int
    stop: int
    rate: float
    seed: int


@dataclass(frozen=True)
class Outcome:
    """A finished job, its summed loss, and the number of predictions behind that."""

    job: Job
    loss: float
    predictions: int


def plan_jobs(bounds: Sequence[int], epochs: int, rate: float, random: np.random.Generator) -> Iterator[Job]:
    """Visit the stretches between the bounds in a new order each epoch, so that sorted text does no harm."""
    done, total = 0, bounds[-1] * epochs
    for epoch in range(epochs):
        for i in random.permutation(len(bounds) - 1).tolist():
            share = 1 - (1 - _FINAL_RATE_SHARE) * done / total
            yield Job(epoch, bounds[i], bounds[i + 1], rate * share, int(random.integers(2**62)))
            done += bounds[i + 1] - bounds[i]


def run_epochs(
    workers: Sequence[Callable[[Job], Outcome]],
    jobs: Iterator[Job],
    size: int,
    tokens: int,
    epochs: int,
    progress: Progress,
) -> list[float | None]:
    """Run the jobs, reporting as they finish. Return each epoch's mean loss: None if it predicted nothing.

    An epoch's jobs add up to `size`, and stand for `tokens` of text.
    """
    loss, predictions, seen = [0.0] * epochs, [0] * epochs, [0] * epochs
    epoch = done = 0
    started = reported = 0.0
    untimed = 0

    def report(epoch_done: bool) -> None:
        rate = (done - untimed) / max(time.perf_counter() - started, 1e-9)
        left = (size * epochs - done) / rate if rate else math.nan
        mean = loss[epoch] / predictions[epoch] if predictions[epoch] else math.nan
        progress(Training(epoch + 1, epochs, done / (size * epochs), rate * tokens / size, left, mean, epoch_done))

    with running(workers, jobs) as outcomes:
        for outcome in outcomes:
            job = outcome.job
            if not math.isfinite(outcome.loss):
                raise diverged()
            loss[job.epoch] += outcome.loss
            predictions[job.epoch] += outcome.predictions
            seen[job.epoch] += job.stop - job.start
            done += job.stop - job.start
            if not started:  # The first job waited for the compiler, which is no part of the rate.
                started = reported = time.perf_counter()
                untimed = done
            while epoch < epochs and seen[epoch] == size:
                report(epoch_done=True)
                epoch += 1
            if epoch < epochs and time.perf_counter() - reported > _REPORT_SECONDS:
                reported = time.perf_counter()
                report(epoch_done=False)
    return [total / count if count else None for total, count in zip(loss, predictions, strict=True)]
