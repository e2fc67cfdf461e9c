"""Word2vec on threads that write to the same matrices without locks (Niu et al. 2011, arXiv 1106.5730).

Every thread writes the most frequent, or *hot*, rows all the time, and the cores would contend for their cache lines.
So each thread trains a private copy of those, in spare rows at the end of the matrices, and merges it after each job.
"""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.compute.threads import running
from wordfield.training.schedule import Job, JobResult, Round
from wordfield.training.vocabulary import Text
from wordfield.training.word2vec.cpu import Batch, Workspace
from wordfield.training.word2vec.objective import Objective

_HOT_ROWS = 256


class Hogwild:
    """Runs jobs on matrices that have `hot_rows` spare rows for each thread."""

    def __init__(self, objective: Objective, text: Text, inputs: Floats, outputs: Floats) -> None:
        self._objective, self._sampler = objective, objective.sampler(text)
        hot, layout = hot_rows(objective), objective.bags
        self._workers = []
        for offset in (objective.input_rows + thread * hot for thread in range(objective.plan.threads)):
            bags = (layout.starts, layout.members + (layout.members < hot) * np.int32(offset)) if layout else None
            workspace = Workspace(objective, (inputs, outputs), bags, objective.paths, hot, offset)
            self._workers.append(partial(self._train, workspace))

    def rounds(self, jobs: Iterable[Job], count: int, job_tokens: int) -> Iterator[Round]:
        """Make a round of each job."""
        return ([job] for job in jobs)

    def run(self, rounds: Iterable[Round]) -> Generator[JobResult, None, None]:
        """Give each job to the first thread that is free."""
        with running(self._workers, chain.from_iterable(rounds)) as results:
            yield from results

    def _train(self, workspace: Workspace, job: Job) -> JobResult:
        batch, model = Batch.draw(self._objective, self._sampler, job), workspace.model
        with (
            private_rows(model.inputs, model.hot, model.hot_offset),
            private_rows(model.outputs, model.hot, model.hot_offset),
        ):
            return workspace.train(batch)


def hot_rows(objective: Objective) -> int:
    """Count the rows of which each thread has a private copy."""
    if objective.plan.threads == 1:
        return 0
    if objective.plan.loss == "softmax":
        return objective.words
    return min(_HOT_ROWS * (8 if objective.bags else 1), objective.input_rows)


@contextmanager
def private_rows(matrix: Floats, count: int, offset: int) -> Iterator[None]:
    """Copy the first `count` rows to `offset` for the length of a job, then merge their changes back.

    Threads that all saw one error all correct it, and the sum of their changes would overshoot. So a row
    moves only by the part of its change that other threads have not made in the meantime.
    """
    shared, own = matrix[:count], matrix[offset : offset + count]
    before = shared.copy()
    own[:] = before
    yield
    with np.errstate(all="ignore"):  # Divergence is reported from the loss.
        change = own - before
        overlap = np.vecdot(shared - before, change) / (np.vecdot(change, change) + 1e-30)
        shared += np.clip(1 - overlap, 0, 1)[:, None] * change
