"""Plain Python threads for kernels that release the GIL."""

import math
import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def usable_cores() -> int:
    """Count the cores that this process may use, by its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *map(math.ceil, cpu_quotas())])


def cpu_quotas(root: Path = Path("/")) -> Iterator[float]:
    """Yield, in cores, each quota set on this process's Linux control groups or their ancestors."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, group = line.split(":", 2)
        if not controllers:  # cgroup v2
            mount, files = "sys/fs/cgroup", ["cpu.max"]
        elif "cpu" in controllers.split(","):
            mount, files = "sys/fs/cgroup/cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            with suppress(OSError, ValueError):  # No such file, or the quota "max".
                fields = " ".join((root / mount / folder / file).read_text() for file in files)
                quota, period = map(int, fields.split())
                if quota > 0:
                    yield quota / period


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
