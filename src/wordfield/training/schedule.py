"""Splitting epochs into short jobs with a decaying learning rate, and grouping jobs into rounds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

import numpy as np
from numpy.typing import NDArray

Order = Callable[[np.random.Generator], NDArray[np.int64]]

_FINAL_RATE_FACTOR = 0.004


@dataclass(frozen=True)
class Job:
    """One span of the corpus or of GloVe's cells, in one epoch."""

    epoch: int
    start: int
    stop: int
    learning_rate: float
    seed: int


Round = list[Job]  # A run can pause only between rounds.


@dataclass(frozen=True)
class JobResult:
    """A finished job, its summed loss, and its number of predictions."""

    job: Job
    loss: float
    predictions: int


def combined(results: Sequence[JobResult]) -> JobResult:
    """Combine jobs of one epoch that finished together, so that speed is measured from round to round."""
    job = replace(results[0].job, start=0, stop=sum(result.job.stop - result.job.start for result in results))
    return JobResult(job, sum(result.loss for result in results), sum(result.predictions for result in results))


def plan_jobs(
    bounds: Sequence[int], epochs: int, learning_rate: float, seed: int, order: Order | None = None
) -> Iterator[Job]:
    """Visit the spans between the bounds in a new order each epoch, so that sorted text does no harm."""
    random = np.random.default_rng([seed, 1])
    done, total = 0, bounds[-1] * epochs
    for epoch in range(epochs):
        for i in (order(random) if order else random.permutation(len(bounds) - 1)).tolist():
            factor = 1 - (1 - _FINAL_RATE_FACTOR) * done / total
            yield Job(epoch, bounds[i], bounds[i + 1], learning_rate * factor, int(random.integers(2**62)))
            done += bounds[i + 1] - bounds[i]


def growing_rounds(
    jobs: Iterable[Job],
    replicas: int,
    max_jobs: int,
    growth: float = 0,
    key: Callable[[Job], object] = lambda job: job.epoch,
) -> Iterator[Round]:
    """Group jobs with the same key into rounds, which grow from one job per replica to `max_jobs`.

    Replicas that start from random rows drift apart, so a round is at most `growth` times all the work before it.
    """
    done = 0
    for _, group in groupby(jobs, key):
        waiting: Round = []
        while True:
            size = replicas * max(min(int(growth * done / replicas), max_jobs), 1)
            spare = size // replicas // 4 * replicas  # A few last jobs are not worth a round of their own.
            waiting += islice(group, max(size + spare + 1 - len(waiting), 0))  # noqa: B031 (Each use continues the group.)
            if not waiting:
                break
            taken, waiting = (waiting[:size], waiting[size:]) if len(waiting) > size + spare else (waiting, [])
            yield taken
            done += len(taken)
