"""Skip-gram and CBOW on a cluster. Each worker is a replica, and keeps one shard of the model: every Nth row.

A round has four kinds of task:

    survey   a worker draws its jobs, to learn which rows they use
    lend     a shard gives each worker those of its rows
    train    a worker draws the same jobs again, trains as one machine does, and returns the rows
    merge    a shard merges what came back
"""

import math
import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats
from wordfield.base.progress import Progress
from wordfield.compute.simd import aligned_rows
from wordfield.compute.threads import mapped
from wordfield.training.cluster.connection import Cluster, Ref
from wordfield.training.cluster.rounds import Pacer, Report
from wordfield.training.loop import Losses
from wordfield.training.sampling import Rows
from wordfield.training.schedule import Job, Outcome, Round, as_one, growing_rounds, plan_jobs
from wordfield.training.trained import Trained
from wordfield.training.vocabulary import Text
from wordfield.training.word2vec.network import Network
from wordfield.training.word2vec.replicas import Replicas, merge, rate_gain
from wordfield.training.word2vec.trainer import spare_rows, team

Sides = list[Floats]  # Some inputs and some outputs. They travel without padding, which depends on the CPU.
Wanted = list[NDArray[np.uint8]]  # For each side, a bit for each row.

_MIN_ROUNDS = (12, 12, 30, 48)  # At full length, for 1, 2, 3 and more workers: more must meet more often.
_WARM_UP = 6  # Rounds reach their full length after a sixth of the run.
_MAX_TOKENS_A_WORD = 50  # For a thread in a round. By then moving the rows costs little.


class ClusterWord2vec:
    """A `Trainer`. `state` is on this machine, and is brought up to date at each rest."""

    def __init__(
        self, cluster: Cluster, network: Network, texts: list[Ref], start: Floats | None, progress: Progress
    ) -> None:
        self._cluster, self._network, self._texts, self._pacer = cluster, network, texts, Pacer(cluster, progress)
        self._shared = cluster.put(network)
        self.state = network.state(*network.matrices(start))
        # Jobs are planned as if the shares stood end to end.
        own = cluster.get([cluster.call(i, _job_bounds, self._shared, text) for i, text in enumerate(texts)])
        self._starts = [0, *accumulate(bounds[-1] for bounds in own)]
        self._bounds = [0] + [start + at for start, bounds in zip(self._starts, own, strict=False) for at in bounds[1:]]
        self._job_counts = [len(bounds) - 1 for bounds in own]
        self.size = self._starts[-1]

    def rounds(self) -> Iterator[Round]:
        """Take a share for each worker, and go through these at the same pace; then take the next ones."""
        plan, workers, counts = self._network.plan, self._cluster.workers, self._job_counts
        sittings = np.repeat(np.arange(len(counts)) // workers, counts)

        def order(random: np.random.Generator) -> NDArray[np.int64]:
            times = np.concatenate([(random.permutation(count) + 0.5) / count for count in counts])
            return np.lexsort((times, random.permutation(sittings[-1] + 1)[sittings]))

        rate = plan.learning_rate * rate_gain(workers, plan)
        jobs = plan_jobs(self._bounds, plan.epochs, rate, plan.seed, order)
        enough = _MAX_TOKENS_A_WORD * self._network.words * plan.threads * sum(counts) / self.size
        fewest = _MIN_ROUNDS[:workers][-1]
        most = math.ceil(min(sum(counts) * plan.epochs / workers / fewest, max(enough, 20 * plan.threads)))
        growth = _WARM_UP / fewest
        return growing_rounds(jobs, workers, most, growth, lambda job: (job.epoch, self._share(job) // workers))

    def run(self, rounds: Iterable[Round]) -> Generator[Outcome, None, None]:
        """Hand out the shards, train, and fetch them."""
        cluster, count = self._cluster, self._cluster.workers
        views = [[side[shard::count] for side in self.state.values()] for shard in range(count)]
        shards = [cluster.put(list(map(np.ascontiguousarray, view))) for view in views]
        yield from self._pacer.run(lambda jobs: self._start(jobs, shards), rounds)
        for view, shard in zip(views, shards, strict=True):
            for side, values in zip(view, cluster.get(shard), strict=True):
                side[:] = values

    def check(self, losses: Losses) -> None:
        """Refuse a model that learned nothing, or that ran away."""
        self._network.check(self.state, losses)
        self._pacer.tell()

    def trained(self, losses: Losses) -> Trained:
        """Give a view of the model."""
        return self._network.trained(self.state, losses)

    def _share(self, job: Job) -> int:
        return bisect_right(self._starts, job.start) - 1

    def _start(self, jobs: Round, shards: list[Ref]) -> list[Ref]:
        """Start a round's tasks, and replace the shards with what they will be."""
        cluster, count = self._cluster, len(shards)
        by_share: dict[int, list[Job]] = defaultdict(list)
        for job in jobs:
            share = self._share(job)
            by_share[share].append(
                replace(job, start=job.start - self._starts[share], stop=job.stop - self._starts[share])
            )
        work = {share: (self._shared, self._texts[share], by_share[share]) for share in sorted(by_share)}
        wanted = [cluster.call(share, _survey, *own) for share, own in work.items()]
        lent = [cluster.call_for(len(work), i, _lend, i, count, shard, *wanted) for i, shard in enumerate(shards)]
        done = [
            cluster.call_for(count + 1, share, _train, *own, rows, *packs)
            for (share, own), rows, *packs in zip(work.items(), wanted, *lent, strict=True)
        ]
        for i, shard in enumerate(shards):
            returned = (packs[i] for packs in done)
            shards[i] = cluster.call(i, _merge, i, count, cluster.threads, shard, *wanted, *returned)
        return [packs[-1] for packs in done]


def _job_bounds(network: Network, text: Text) -> list[int]:
    return network.job_bounds(text, network.plan.threads)


def _rows(wanted: Wanted, shard: int, shards: int) -> list[Rows]:
    """For each side, list the wanted rows of a shard, by their places in it."""
    return [np.flatnonzero(np.unpackbits(bits)[shard::shards]).astype(np.int32) for bits in wanted]


def _survey(network: Network, text: Text, jobs: list[Job]) -> Wanted:
    sampler, threads = network.sampler(text), network.plan.threads
    flags = np.zeros(network.rows, np.bool_), np.zeros(network.words, np.bool_)
    for used in mapped(
        lambda i: network.used(network.draw(sampler, job) for job in jobs[i::threads]), range(threads), threads
    ):
        flags[0][used.inputs] = flags[1][used.outputs] = True
    return list(map(np.packbits, flags))


def _lend(shard: int, shards: int, sides: Sides, *wanted: Wanted) -> list[Sides]:
    return [
        [side.take(rows, axis=0) for side, rows in zip(sides, _rows(own, shard, shards), strict=True)] for own in wanted
    ]


def _train(network: Network, text: Text, jobs: list[Job], wanted: Wanted, *packs: Sides) -> list[Any]:
    """Return the rows for each shard, and then a report."""
    matrices = [aligned_rows(network.rows + spare_rows(network), network.plan.dim) for _ in range(2)]
    sides = list(network.state(*matrices).values())
    places = [
        [(side, rows * len(packs) + shard) for side, rows in zip(sides, _rows(wanted, shard, len(packs)), strict=True)]
        for shard in range(len(packs))
    ]
    for own, pack in zip(places, packs, strict=True):
        for (side, rows), values in zip(own, pack, strict=True):
            side[rows] = values
    began, threads = time.perf_counter(), team(network, text, *matrices)
    outcome = as_one(list(threads.run(threads.rounds(jobs, len(jobs), jobs[0].stop - jobs[0].start))))
    report = Report(outcome, sum(values.nbytes for pack in packs for values in pack), time.perf_counter() - began)
    return [*([side[rows] for side, rows in own] for own in places), report]


def _merge(shard: int, shards: int, threads: int, sides: Sides, *returned: Any) -> Sides:
    """Take what each worker wanted, and then what each made of it."""
    count, merged = len(returned) // 2, []
    rows, packs = [_rows(wanted, shard, shards) for wanted in returned[:count]], returned[count:]
    for side, old in enumerate(sides):
        dim = old.shape[1]
        matrix = aligned_rows(len(old), dim)
        matrix[:, :dim] = old
        replicas = Replicas(matrix, count)
        replicas.make_room(max(len(own[side]) for own in rows))
        for replica, (own, pack) in enumerate(zip(rows, packs, strict=True)):
            size = len(own[side])
            replicas.enter(replica, own[side], np.arange(size, dtype=np.int32))[:size, :dim] = pack[side]
        merge([replicas], threads)
        merged.append(np.ascontiguousarray(matrix[:, :dim]))
    return merged
