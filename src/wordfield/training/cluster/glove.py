"""GloVe on a cluster. The words are split into two parts for each worker, and the cells into pairs of parts.

Like a round of a tournament, a round gives each worker two parts that no other has. So there is nothing to merge,
only those rows travel, and the cells stay where they are.
"""

import math
import time
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, chain
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats
from wordfield.base.progress import Note, Progress
from wordfield.compute.simd import aligned_rows
from wordfield.compute.threads import mapped
from wordfield.training.cluster.connection import Cluster, Ref
from wordfield.training.cluster.rounds import Pacer, Report
from wordfield.training.glove.blocks import Block, Blocks, arrange, counter
from wordfield.training.glove.cooccurrence import Counter, Counts, summed
from wordfield.training.glove.kernels import Model
from wordfield.training.glove.spill import Columns, Shelf
from wordfield.training.glove.trainer import GloveModel
from wordfield.training.loop import Losses
from wordfield.training.schedule import Job, Outcome, Round, growing_rounds, plan_jobs
from wordfield.training.settings import Plan
from wordfield.training.vocabulary import Text

Pair = tuple[int, int]
Part = list[Floats]  # Its rows of each array of the state.
Groups = dict[int, Counts]


@dataclass(frozen=True)
class Split:
    """Group g of the counter is in part g % parts."""

    counter: Counter
    parts: int
    plan: Plan

    def rows(self, *parts: int) -> NDArray[np.intp]:
        """List the rows of these parts, one part after the other."""
        owners = np.arange(self.counter.words) % self.counter.groups % self.parts
        return np.concatenate([np.flatnonzero(owners == part) for part in parts])

    def stages(self) -> list[list[Pair]]:
        """Have every two parts meet once, by the circle method."""
        last = self.parts - 1
        return [
            [(stage, last), *(((stage + i) % last, (stage - i) % last) for i in range(1, self.parts // 2))]
            for stage in range(last)
        ]


class ClusterGlove(GloveModel):
    """A `Trainer`. `state` is on this machine, and is brought up to date at each rest."""

    def __init__(
        self,
        cluster: Cluster,
        texts: list[Ref],
        words: int,
        plan: Plan,
        start: Floats | None,
        memory: int,
        progress: Progress,
    ) -> None:
        parts = 2 * cluster.workers
        split = Split(counter(words, plan, plan.threads * cluster.workers, parts), parts, plan)
        self._cluster, self._split, self._pacer = cluster, split, Pacer(cluster, progress)
        counted = [cluster.call_for(parts, i, _count, split, text, memory) for i, text in enumerate(texts)]
        cut = []
        for part in range(parts):
            total = summed([own[part] for own in counted], partial(cluster.call, part, _add, split), lambda ref: ref)
            cut.append(cluster.call_for(parts, part, _arrange, split, total))
        joined: list[Any] = []
        for stage, pairs in enumerate(split.stages()):
            for worker, (a, b) in enumerate(pairs):  # The cells within a part go with its first pair.
                pieces = [cut[a][b], cut[b][a], *([] if stage else [cut[a][a], cut[b][b]])]
                joined.append((stage, worker, (a, b), *cluster.call_for(2, worker, _join, split, (a, b), *pieces)))
        del counted, cut, total, pieces

        totals, sizes = np.zeros(words), []
        self._stages: list[int] = []
        meetings: list[tuple[int, Pair, Ref]] = []
        for stage, worker, pair, blocks, facts in joined:
            size, own_totals = cluster.get(facts)
            if size:
                totals[split.rows(*pair)] += own_totals
                sizes.append(size)
                self._stages.append(stage)
                meetings.append((worker, pair, blocks))
        self._bounds = [0, *accumulate(sizes)]
        self._meeting_at = dict(zip(self._bounds, meetings, strict=False))
        self.size = self._bounds[-1]
        progress(Note(f"Counted {self.size:,} distinct pairs of words."))
        super().__init__(totals, plan, start)

    def rounds(self) -> Iterator[Round]:
        """Take the stages in a new order each epoch."""

        def order(random: np.random.Generator) -> NDArray[np.int64]:
            return np.argsort(random.permutation(self._split.parts)[self._stages], kind="stable")

        jobs = plan_jobs(self._bounds, self.plan.epochs, self.plan.learning_rate, self.plan.seed, order)
        return growing_rounds(jobs, self._cluster.workers, most=1)

    def run(self, rounds: Iterable[Round]) -> Generator[Outcome, None, None]:
        """Hand out the parts, train, and fetch them."""
        cluster, rows = self._cluster, list(map(self._split.rows, range(self._split.parts)))
        parts = [cluster.put([array[own] for array in self.state.values()]) for own in rows]

        def start(job: Job) -> Ref:
            worker, (a, b), blocks = self._meeting_at[job.start]
            parts[a], parts[b], report = cluster.call_for(3, worker, _fit, self.plan, blocks, job, parts[a], parts[b])
            return report

        yield from self._pacer.run(lambda jobs: list(map(start, jobs)), rounds)
        for own, part in zip(rows, parts, strict=True):
            for array, values in zip(self.state.values(), cluster.get(part), strict=True):
                array[own] = values

    def check(self, losses: Losses) -> None:
        """Refuse a model that ran away."""
        super().check(losses)
        self._pacer.tell()


def _count(split: Split, text: Text, memory: int) -> list[Groups]:
    """Count a share of the text, and return the groups of each part."""
    groups = list(enumerate(split.counter.count(text, split.plan.threads, memory)))
    return [dict(groups[part :: split.parts]) for part in range(split.parts)]


def _add(split: Split, one: Groups, other: Groups) -> Groups:
    sums = mapped(lambda group: split.counter.add(one[group], other[group]), one, split.plan.threads)
    return dict(zip(one, sums, strict=True))


def _arrange(split: Split, groups: Groups) -> list[list[Block]]:
    """Return a part's blocks, by the part of their columns."""
    plan, shelf = split.plan, Shelf(math.inf)
    arranged = mapped(
        lambda group: arrange(group, groups[group], split.counter.groups, plan, shelf), groups, plan.threads
    )
    return [[block for block in chain(*arranged) if block.column_group % split.parts == i] for i in range(split.parts)]


def _join(split: Split, pair: Pair, *pieces: list[Block]) -> list[Any]:
    """Number a pair's rows from 0. Return its blocks; and their size, with what they add to each word's total."""
    rows, places = split.rows(*pair), np.zeros(split.counter.words, np.int32)
    places[rows] = np.arange(len(rows))
    blocks = []
    for block in chain(*pieces):
        cells = cast(Columns, block.cells)
        blocks.append(block._replace(cells=(places[cells[0]], places[cells[1]], *cells[2:])))
    together = Blocks(blocks, Shelf(0), split.plan)
    return [blocks, (together.size, together.totals(len(rows)))]


def _fit(plan: Plan, blocks: list[Block], job: Job, one: Part, other: Part) -> list[Any]:
    """Return the two parts, and a report."""
    cut, size = len(one[0]), len(one[0]) + len(other[0])
    model = Model(
        aligned_rows(size, plan.dim), aligned_rows(size, plan.dim), np.empty((size, 2, 4), np.float32), plan.dim
    )
    arrays = [model.words[:, : plan.dim], model.contexts[:, : plan.dim], model.state]
    for array, first, second in zip(arrays, one, other, strict=True):
        array[:cut], array[cut:] = first, second
    began, together = time.perf_counter(), Blocks(blocks, Shelf(0), plan)
    jobs = (replace(own, epoch=job.epoch, rate=job.rate) for own in together.jobs(1, job.seed))
    loss = math.fsum(outcome.loss for outcome in together.fit(model, jobs))
    moved = sum(array.nbytes for array in arrays)
    report = Report(Outcome(job, loss, 2 * together.size), moved, time.perf_counter() - began)
    return [*([np.ascontiguousarray(array[own]) for array in arrays] for own in (slice(cut), slice(cut, size))), report]
