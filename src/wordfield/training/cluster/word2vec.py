"""Skip-gram and CBOW on a cluster. Each worker is a replica, and keeps one shard of the model: every Nth row.

A round has four kinds of task:

    find     a worker draws its jobs, to learn which rows they use
    gather   a shard sends each worker those of its rows
    train    a worker draws the same jobs again, trains as one machine does, and returns the rows
    merge    a shard merges what came back
"""

import math
import time
from bisect import bisect_right
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, chain, groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Ids
from wordfield.compute.simd import aligned_rows
from wordfield.compute.threads import mapped
from wordfield.training.cluster.connection import Cluster, Ref, Report
from wordfield.training.schedule import Job, JobResult, Round, combined, growing_rounds, plan_jobs
from wordfield.training.vocabulary import Text
from wordfield.training.word2vec.cpu import Batch, UsedRows, job_bounds
from wordfield.training.word2vec.objective import Objective, Word2vecModel
from wordfield.training.word2vec.replicas import Replicas, merge, rate_gain
from wordfield.training.word2vec.trainer import allocate

Matrices = list[Floats]  # Some input and some output rows. They are sent without padding, which depends on the CPU.
RowMasks = list[NDArray[np.uint8]]  # For each matrix, a bit for each row.

_MIN_ROUNDS = (12, 12, 30, 48)  # At full length, for 1, 2, 3 and more workers: more workers must merge more often.
_WARM_UP = 6  # Rounds reach their full length after a sixth of the run.
_MAX_TOKENS_PER_WORD = 50  # Per thread and round. By then sending the rows costs little.


class ClusterWord2vec(Word2vecModel):
    """A `Trainer`. `state` is on the driver, and is updated at each pause."""

    def __init__(self, cluster: Cluster, objective: Objective, texts: list[Ref], start: Floats | None) -> None:
        inputs, outputs = (aligned_rows(rows, objective.plan.dim) for rows in (objective.input_rows, objective.words))
        super().__init__(objective, objective.state(inputs, outputs), start)
        self._cluster, self._texts = cluster, texts
        self._objective_ref = cluster.put(objective)
        # Jobs are planned as if the partitions were concatenated.
        own = cluster.get([cluster.call(i, job_bounds, self._objective_ref, text) for i, text in enumerate(texts)])
        self._starts = [0, *accumulate(bounds[-1] for bounds in own)]
        self._bounds = [0] + [start + at for start, bounds in zip(self._starts, own, strict=False) for at in bounds[1:]]
        self._job_counts = [len(bounds) - 1 for bounds in own]
        self.size = self._starts[-1]

    def rounds(self) -> Iterator[Round]:
        """Take a wave of partitions, one for each worker, and go through them at the same pace; then the next wave."""
        plan, workers, counts = self.objective.plan, self._cluster.workers, self._job_counts
        waves = np.repeat(np.arange(len(counts)) // workers, counts)

        def order(random: np.random.Generator) -> NDArray[np.int64]:
            times = np.concatenate([(random.permutation(count) + 0.5) / count for count in counts])
            return np.lexsort((times, random.permutation(waves[-1] + 1)[waves]))

        rate = plan.learning_rate * rate_gain(workers, plan)
        jobs = plan_jobs(self._bounds, plan.epochs, rate, plan.seed, order)
        enough = _MAX_TOKENS_PER_WORD * self.objective.words * plan.threads * sum(counts) / self.size
        min_rounds = _MIN_ROUNDS[:workers][-1]
        max_jobs = math.ceil(min(sum(counts) * plan.epochs / workers / min_rounds, max(enough, 20 * plan.threads)))
        growth = _WARM_UP / min_rounds
        return growing_rounds(jobs, workers, max_jobs, growth, lambda job: (job.epoch, self._partition(job) // workers))

    def run(self, rounds: Iterable[Round]) -> Generator[JobResult, None, None]:
        """Send the shards to the workers, train, and fetch them."""
        cluster, count = self._cluster, self._cluster.workers
        views = [[matrix[shard::count] for matrix in self.state.values()] for shard in range(count)]
        shards = [cluster.put(list(map(np.ascontiguousarray, view))) for view in views]
        yield from cluster.run_rounds(lambda jobs: self._start(jobs, shards), rounds)
        for view, shard in zip(views, shards, strict=True):
            for matrix, values in zip(view, cluster.get(shard), strict=True):
                matrix[:] = values

    def _partition(self, job: Job) -> int:
        return bisect_right(self._starts, job.start) - 1

    def _start(self, jobs: Round, shards: list[Ref]) -> list[Ref]:
        """Start a round's tasks, and replace the shards with references to their merged results."""
        cluster, count = self._cluster, len(shards)
        work = {}
        for partition, group in groupby(sorted(jobs, key=self._partition), self._partition):
            offset = self._starts[partition]
            local = [replace(job, start=job.start - offset, stop=job.stop - offset) for job in group]
            work[partition] = self._objective_ref, self._texts[partition], local
        masks = [cluster.call(partition, _find_rows, *own) for partition, own in work.items()]
        gathered = [cluster.call_for(len(work), i, _gather, i, count, shard, *masks) for i, shard in enumerate(shards)]
        done = [
            cluster.call_for(count + 1, partition, _train, *own, rows, *payloads)
            for (partition, own), rows, *payloads in zip(work.items(), masks, *gathered, strict=True)
        ]
        for i, shard in enumerate(shards):
            returned = (payloads[i] for payloads in done)
            shards[i] = cluster.call(i, _merge, i, count, cluster.threads, shard, *masks, *returned)
        return [payloads[-1] for payloads in done]


def _rows(masks: RowMasks, shard: int, shards: int) -> list[Ids]:
    """For each matrix, list the masked rows of a shard, by their indices in it."""
    return [np.flatnonzero(np.unpackbits(bits)[shard::shards]).astype(np.int32) for bits in masks]


def _find_rows(objective: Objective, text: Text, jobs: list[Job]) -> RowMasks:
    sampler, threads = objective.sampler(text), objective.plan.threads
    flags = np.zeros(objective.input_rows, np.bool_), np.zeros(objective.words, np.bool_)

    def mark(thread: int) -> None:
        used = UsedRows.find(objective, (Batch.draw(objective, sampler, job) for job in jobs[thread::threads]))
        flags[0][used.inputs] = flags[1][used.outputs] = True

    mapped(mark, range(threads), threads)
    return list(map(np.packbits, flags))


def _gather(shard: int, shards: int, matrices: Matrices, *masks: RowMasks) -> list[Matrices]:
    return [
        [matrix.take(rows, axis=0) for matrix, rows in zip(matrices, _rows(own, shard, shards), strict=True)]
        for own in masks
    ]


def _train(objective: Objective, text: Text, jobs: list[Job], masks: RowMasks, *payloads: Matrices) -> list[Any]:
    """Return the rows for each shard, and then a report."""
    state, threads = allocate(objective, text)
    (inputs, outputs), shards = state.values(), len(payloads)
    rows = [[own * shards + shard for own in _rows(masks, shard, shards)] for shard in range(shards)]
    for (input_rows, output_rows), payload in zip(rows, payloads, strict=True):
        inputs[input_rows], outputs[output_rows] = payload
    began = time.perf_counter()
    result = combined(list(threads.run(threads.rounds(jobs, len(jobs), jobs[0].stop - jobs[0].start))))
    report = Report(result, sum(values.nbytes for values in chain(*payloads)), time.perf_counter() - began)
    return [*([inputs[input_rows], outputs[output_rows]] for input_rows, output_rows in rows), report]


def _merge(shard: int, shards: int, threads: int, matrices: Matrices, *returned: Any) -> Matrices:
    """`returned` holds each worker's masks, and then each worker's trained rows."""
    count, merged = len(returned) // 2, []
    rows, payloads = [_rows(masks, shard, shards) for masks in returned[:count]], returned[count:]
    for index, old in enumerate(matrices):
        dim = old.shape[1]
        matrix = aligned_rows(len(old), dim)
        matrix[:, :dim] = old
        replicas = Replicas(matrix, count)
        replicas.reserve(max(len(own[index]) for own in rows))
        for replica, (own, payload) in enumerate(zip(rows, payloads, strict=True)):
            size = len(own[index])
            replicas.assign(replica, own[index], np.arange(size, dtype=np.int32))[:size, :dim] = payload[index]
        merge([replicas], threads)
        merged.append(np.ascontiguousarray(matrix[:, :dim]))
    return merged
