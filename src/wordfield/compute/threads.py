"""Plain Python threads for kernels that release the GIL."""

import math
import os
import queue
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Generic, TypeVar

from wordfield.compute.cgroups import cpu_quotas

Job = TypeVar("Job")
Result = TypeVar("Result")

_LOOKAHEAD = 4  # Waiting jobs for each thread.


def usable_cores() -> int:
    """Count the cores that this process may use, by its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *map(math.ceil, cpu_quotas())])


@contextmanager
def running(workers: Sequence[Callable[[Job], Result]], jobs: Iterable[Job]) -> Iterator[Iterator[Result]]:
    """Share out the jobs, one thread a worker, and give their results as they finish.

    Leaving the block, on Ctrl-C too, stops each thread after the job in hand, so jobs should be short.
    """
    pending = iter(jobs)
    turn = threading.Lock()
    stop = threading.Event()
    finished: queue.SimpleQueue[tuple[Result] | BaseException | None] = queue.SimpleQueue()

    def work(worker: Callable[[Job], Result]) -> None:
        try:
            while not stop.is_set():
                with turn:
                    job = next(pending, None)
                if job is None:
                    break
                finished.put((worker(job),))
        except BaseException as error:
            finished.put(error)
        finished.put(None)

    def results() -> Iterator[Result]:
        for _ in workers:
            while (outcome := finished.get()) is not None:
                if isinstance(outcome, BaseException):
                    raise outcome
                yield outcome[0]

    try:
        for worker in workers:
            threading.Thread(target=work, args=(worker,), daemon=True).start()
        yield results()
    finally:
        stop.set()


def mapped(function: Callable[[Job], Result], jobs: Iterable[Job], threads: int) -> list[Result]:
    """Apply a function on threads, and return the results in the order of the jobs."""
    with running([lambda job: (job[0], function(job[1]))] * threads, enumerate(jobs)) as results:
        by_place = dict(results)
    return [by_place[place] for place in range(len(by_place))]


@contextmanager
def running_apart(
    function: Callable[[Job], Result], jobs: Iterable[Job], threads: int, needs: Callable[[Job], set[Hashable]]
) -> Iterator[Iterator[Result]]:
    """As `running`, but jobs that need the same thing run one by one and in order, as on one thread."""
    turns = _Turns(iter(jobs), needs, _LOOKAHEAD * threads)

    def work(job: Job) -> Result:
        try:
            return function(job)
        finally:
            turns.release(job)

    with running([work] * threads, iter(turns.take, None)) as results:
        yield results


class _Turns(Generic[Job]):
    def __init__(self, jobs: Iterator[Job], needs: Callable[[Job], set[Hashable]], lookahead: int) -> None:
        self._jobs, self._needs, self._lookahead = jobs, needs, lookahead
        self._waiting: list[tuple[Job, set[Hashable]]] = []
        self._held: set[Hashable] = set()
        self._change = threading.Condition()

    def take(self) -> Job | None:
        """Wait for a job that needs nothing that a running or an earlier one does."""
        with self._change:
            room = self._lookahead - len(self._waiting)
            self._waiting += [(job, self._needs(job)) for job in islice(self._jobs, room)]
            while self._waiting:
                claimed = set(self._held)
                for place, (job, needs) in enumerate(self._waiting):
                    if claimed.isdisjoint(needs):
                        self._held |= needs
                        del self._waiting[place]
                        return job
                    claimed |= needs
                self._change.wait()
            return None

    def release(self, job: Job) -> None:
        with self._change:
            self._held -= self._needs(job)
            self._change.notify_all()
