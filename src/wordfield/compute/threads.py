"""Plain Python threads for kernels that release the GIL."""

import math
import os
import queue
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from wordfield.compute.cgroups import cpu_quotas

Job = TypeVar("Job")
Result = TypeVar("Result")

_LOOKAHEAD = 4  # Waiting jobs per thread.


def usable_cores() -> int:
    """Count the cores that this process may use, by its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *map(math.ceil, cpu_quotas())])


@contextmanager
def running(workers: Sequence[Callable[[Job], Result]], jobs: Iterable[Job]) -> Iterator[Iterator[Result]]:
    """Run the jobs with one thread per worker, and yield their results as they finish.

    Leaving the block, on Ctrl-C too, stops each thread after its current job, so jobs should be short.
    """
    pending = iter(jobs)
    lock = threading.Lock()
    stop = threading.Event()
    finished: queue.SimpleQueue[tuple[Result] | BaseException | None] = queue.SimpleQueue()

    def work(worker: Callable[[Job], Result]) -> None:
        try:
            while not stop.is_set():
                with lock:
                    job = next(pending, None)
                if job is None:
                    break
                finished.put((worker(job),))
        except BaseException as error:
            finished.put(error)
        finished.put(None)

    def results() -> Iterator[Result]:
        for _ in workers:
            while (result := finished.get()) is not None:
                if isinstance(result, BaseException):
                    raise result
                yield result[0]

    try:
        for worker in workers:
            threading.Thread(target=work, args=(worker,), daemon=True).start()
        yield results()
    finally:
        stop.set()


def mapped(function: Callable[[Job], Result], jobs: Iterable[Job], threads: int) -> list[Result]:
    """Apply a function on threads, and return the results in the order of the jobs."""
    if threads == 1:
        return list(map(function, jobs))
    with running([lambda job: (job[0], function(job[1]))] * threads, enumerate(jobs)) as results:
        by_index = dict(results)
    return [by_index[index] for index in range(len(by_index))]


@contextmanager
def running_exclusive(
    function: Callable[[Job], Result], jobs: Iterable[Job], threads: int, resources: Callable[[Job], set[Hashable]]
) -> Iterator[Iterator[Result]]:
    """As `running`, but jobs that share a resource run one by one and in order, as on one thread."""
    pending, changed = iter(jobs), threading.Condition()
    waiting: list[tuple[Job, set[Hashable]]] = []
    held: set[Hashable] = set()

    def take() -> Job | None:
        """Wait for a job that shares no resource with a running or an earlier one."""
        with changed:
            waiting.extend([(job, resources(job)) for job in islice(pending, _LOOKAHEAD * threads - len(waiting))])
            while waiting:
                claimed = set(held)
                for index, (_, needed) in enumerate(waiting):
                    if claimed.isdisjoint(needed):
                        held.update(needed)
                        return waiting.pop(index)[0]
                    claimed |= needed
                changed.wait()
            return None

    def work(job: Job) -> Result:
        try:
            return function(job)
        finally:
            with changed:
                held.difference_update(resources(job))
                changed.notify_all()

    with running([work] * threads, iter(take, None)) as results:
        yield results
