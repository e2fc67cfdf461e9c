"""Epochs as short jobs with a falling learning rate, and jobs as rounds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

import numpy as np
from numpy.typing import NDArray

Order = Callable[[np.random.Generator], NDArray[np.int64]]

_FINAL_RATE_SHARE = 0.004


@dataclass(frozen=True)
class Job:
    """One stretch of the corpus or of GloVe's cells, in one epoch."""

    epoch: int
    start: int
    stop: int
    rate: float
    seed: int


Round = list[Job]  # Jobs that belong together: a run can rest before or after them.


@dataclass(frozen=True)
class Outcome:
    """A finished job, its summed loss, and the number of predictions behind that."""

    job: Job
    loss: float
    predictions: int


def as_one(outcomes: Sequence[Outcome]) -> Outcome:
    """Add up jobs of one epoch that finished together, so that the rate is measured from round to round."""
    job = replace(outcomes[0].job, start=0, stop=sum(outcome.job.stop - outcome.job.start for outcome in outcomes))
    return Outcome(job, sum(outcome.loss for outcome in outcomes), sum(outcome.predictions for outcome in outcomes))


def plan_jobs(bounds: Sequence[int], epochs: int, rate: float, seed: int, order: Order | None = None) -> Iterator[Job]:
    """Visit the stretches between the bounds in a new order each epoch, so that sorted text does no harm."""
    random = np.random.default_rng([seed, 1])
    done, total = 0, bounds[-1] * epochs
    for epoch in range(epochs):
        for i in (order(random) if order else random.permutation(len(bounds) - 1)).tolist():
            share = 1 - (1 - _FINAL_RATE_SHARE) * done / total
            yield Job(epoch, bounds[i], bounds[i + 1], rate * share, int(random.integers(2**62)))
            done += bounds[i + 1] - bounds[i]


def growing_rounds(
    jobs: Iterable[Job],
    replicas: int,
    most: int,
    growth: float = 0,
    key: Callable[[Job], object] = lambda job: job.epoch,
) -> Iterator[Round]:
    """Group jobs that have one key, from one job for each replica up to `most`.

    Replicas that start from random rows go separate ways, so a round is at most `growth` times what came before it.
    """
    done = 0
    for _, alike in groupby(jobs, key):
        waiting: Round = []
        while True:
            size = replicas * max(min(int(growth * done / replicas), most), 1)
            spare = size // replicas // 4 * replicas  # A few last jobs are not worth a round of their own.
            waiting += islice(alike, max(size + spare + 1 - len(waiting), 0))  # noqa: B031 (It goes on.)
            if not waiting:
                break
            some, waiting = (waiting[:size], waiting[size:]) if len(waiting) > size + spare else (waiting, [])
            yield some
            done += len(some)
