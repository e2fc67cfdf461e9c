"""Keeping the cluster busy, and measuring what its rounds cost."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from wordfield.base.errors import counted
from wordfield.base.progress import Note, Progress
from wordfield.training.cluster.connection import Cluster, Ref
from wordfield.training.memory import size_name
from wordfield.training.schedule import Outcome, Round, as_one


class Report(NamedTuple):
    """What a worker did in a round."""

    outcome: Outcome
    bytes: int  # Of the rows that it got. As many go back.
    seconds: float  # In training.


class Pacer:
    """Starts each round while the one before is still running, so that no worker waits for this machine."""

    def __init__(self, cluster: Cluster, progress: Progress) -> None:
        self._cluster, self._progress = cluster, progress
        self._rounds = self._reports = self._bytes = 0
        self._seconds = self._training_seconds = 0.0

    def run(self, start: Callable[[Round], list[Ref]], rounds: Iterable[Round]) -> Iterator[Outcome]:
        """Yield the outcome of each round. `start` returns a `Report` for each worker."""
        began = time.perf_counter()
        running: deque[list[Ref]] = deque()
        for jobs in rounds:
            running.append(start(jobs))
            if len(running) > 1:
                yield self._finish(running.popleft())
        while running:
            yield self._finish(running.popleft())
        self._seconds += time.perf_counter() - began

    def _finish(self, refs: list[Ref]) -> Outcome:
        reports = self._cluster.get(refs)
        self._rounds += 1
        self._reports += len(reports)
        self._bytes += sum(report.bytes for report in reports)
        self._training_seconds += sum(report.seconds for report in reports)
        return as_one([report.outcome for report in reports])

    def tell(self) -> None:
        """Give the means so far."""
        self._progress(
            Note(
                f"{counted(self._rounds, 'round')} took {self._seconds / self._rounds:.2f} s each. In one, a worker "
                f"trained for {self._training_seconds / self._reports:.2f} s, and got and returned "
                f"{size_name(self._bytes / self._reports)} of rows."
            )
        )
