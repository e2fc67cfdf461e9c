"""Word2vec on threads that synchronize only between rounds, so that a run is reproducible."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from wordfield.base.arrays import Floats, Ids
from wordfield.compute.jit import kernel
from wordfield.compute.threads import mapped
from wordfield.training.schedule import Job, JobResult, Round, combined, growing_rounds
from wordfield.training.vocabulary import Text
from wordfield.training.word2vec.cpu import Batch, UsedRows, Workspace, token_cost
from wordfield.training.word2vec.objective import Objective
from wordfield.training.word2vec.replicas import Replicas, merge, rate_gain

_MIN_ROUNDS = 60
_ROUND_GROWTH = 0.05
_MAX_JOBS = 10  # Per thread and round. Copying and merging rows costs about a third of one job.
_MAX_MULTIPLICATIONS = 5e9  # Per thread and round, since Ctrl-C waits for the round to end.


class Lockstep:
    """Each thread is a replica. It renumbers the rows that it uses from 0, and copies only those."""

    def __init__(self, objective: Objective, text: Text, inputs: Floats, outputs: Floats) -> None:
        self._objective, self._sampler, self._threads = objective, objective.sampler(text), objective.plan.threads
        self._token_cost = token_cost(objective, text)
        self._inputs = Replicas(inputs[: objective.input_rows], self._threads)
        self._outputs = Replicas(outputs[: objective.words], self._threads)

    def rounds(self, jobs: Iterable[Job], count: int, job_tokens: int) -> Iterator[Round]:
        """Group `count` jobs, of about `job_tokens` each, into rounds."""
        affordable = _MAX_MULTIPLICATIONS / self._token_cost / job_tokens
        max_jobs = int(min(count / self._threads / _MIN_ROUNDS, _MAX_JOBS, affordable))
        return growing_rounds(jobs, self._threads, max_jobs, _ROUND_GROWTH)

    def run(self, rounds: Iterable[Round]) -> Generator[JobResult, None, None]:
        """Train the replicas, then merge them, round after round."""
        threads = self._threads
        for jobs in rounds:
            drawn = mapped(self._draw, [jobs[replica::threads] for replica in range(min(threads, len(jobs)))], threads)
            self._inputs.reserve(max(max(len(used.inputs), len(used.targets)) for _, used in drawn))
            self._outputs.reserve(max(len(used.outputs) for _, used in drawn))
            results = mapped(lambda own: self._train(own[0], *own[1]), enumerate(drawn), threads)
            merge([self._inputs, self._outputs], threads)
            yield combined(list(chain(*results)))

    def _draw(self, jobs: Sequence[Job]) -> tuple[list[Batch], UsedRows]:
        gain = rate_gain(self._threads, self._objective.plan)
        faster = (replace(job, learning_rate=job.learning_rate * gain) for job in jobs)
        batches = [Batch.draw(self._objective, self._sampler, job) for job in faster]
        return batches, UsedRows.find(self._objective, batches)

    def _train(self, replica: int, batches: list[Batch], used: UsedRows) -> list[JobResult]:
        objective = self._objective
        # The kernel uses one index for a word's input, output, bag and path.
        indices = _local_indices(used.targets, objective.words)
        for batch in batches:
            _renumber(batch.windows.words, indices)
            _renumber(batch.negatives, indices)
        slots, bags, paths = indices[used.words], None, None
        if objective.bags:
            members, starts = objective.bags.gather(used.words)
            _renumber(members, _local_indices(used.inputs, objective.input_rows))
            bags = starts[np.searchsorted(used.words, np.append(used.targets, objective.words))], members
            slots = _range(len(used.inputs))
        if objective.paths is not None:
            paths, nodes = objective.paths[used.words], _local_indices(used.outputs, objective.words)
            paths = np.where(paths < 0, paths, 2 * nodes[paths >> 1] + (paths & 1))
        inputs = self._inputs.copy(replica, used.inputs, slots)
        outputs = self._outputs.copy(replica, used.outputs, _range(len(used.outputs)))
        return list(map(Workspace(objective, (inputs, outputs), bags, paths).train, batches))


def _range(count: int) -> Ids:
    return np.arange(count, dtype=np.int32)


def _local_indices(rows: Ids, size: int) -> Ids:
    """Return a table that maps each of the rows to its index among them."""
    indices = np.zeros(size, np.int32)
    indices[rows] = _range(len(rows))
    return indices


@kernel
def _renumber(rows: Ids, indices: Ids) -> None:
    for i in range(len(rows)):
        rows[i] = indices[rows[i]]
