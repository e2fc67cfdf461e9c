"""GloVe on a cluster. The words are split into two parts for each worker, and the cells into pairs of parts.

As in a round-robin tournament, a round gives each worker two parts that no other has. So there is nothing to merge,
only those rows are sent, and the cells stay where they are.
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
from wordfield.compute.threads import mapped
from wordfield.training.cluster.connection import Cluster, Ref, Report
from wordfield.training.glove.blocks import Block, Blocks, make_blocks, pair_counter
from wordfield.training.glove.cooccurrence import Counts, PairCounter, tree_sum
from wordfield.training.glove.spill import Columns, SpillStore
from wordfield.training.glove.trainer import GloveModel, allocate
from wordfield.training.schedule import Job, JobResult, Round, growing_rounds, plan_jobs
from wordfield.training.settings import Plan
from wordfield.training.vocabulary import Text

Pair = tuple[int, int]
Part = list[Floats]  # Its rows of each array of the state.
Groups = dict[int, Counts]


@dataclass(frozen=True)
class Split:
    """Group g of the counter is in part g % parts."""

    counter: PairCounter
    parts: int
    plan: Plan

    def rows(self, *parts: int) -> NDArray[np.intp]:
        """List the rows of these parts, one part after the other."""
        owners = np.arange(self.counter.words) % self.counter.groups % self.parts
        return np.concatenate([np.flatnonzero(owners == part) for part in parts])

    def stages(self) -> list[list[Pair]]:
        """Pair every two parts once, by the circle method for round-robin tournaments."""
        last = self.parts - 1
        return [
            [(stage, last), *(((stage + i) % last, (stage - i) % last) for i in range(1, self.parts // 2))]
            for stage in range(last)
        ]


class ClusterGlove(GloveModel):
    """A `Trainer`. `state` is on the driver, and is updated at each pause."""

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
        split = Split(pair_counter(words, plan, plan.threads * cluster.workers, parts), parts, plan)
        self._cluster, self._split = cluster, split
        counted = [cluster.call_for(parts, i, _count, split, text, memory) for i, text in enumerate(texts)]
        grid = []  # Blocks, by the parts of their rows and of their columns.
        for part in range(parts):
            total = tree_sum([own[part] for own in counted], partial(cluster.call, part, _add, split), lambda ref: ref)
            grid.append(cluster.call_for(parts, part, _make_blocks, split, total))
        joined: list[Any] = []
        for stage, pairs in enumerate(split.stages()):
            for worker, (a, b) in enumerate(pairs):  # The cells within a part go with its first pair.
                pieces = [grid[i][j] for i, j in [(a, b), (b, a)] + ([] if stage else [(a, a), (b, b)])]
                joined.append((stage, worker, (a, b), *cluster.call_for(2, worker, _join, split, (a, b), *pieces)))
        del counted, grid, total, pieces

        totals, sizes = np.zeros(words), []
        self._stages: list[int] = []
        tasks: list[tuple[int, Pair, Ref]] = []
        for stage, worker, pair, blocks, summary in joined:
            size, own_totals = cluster.get(summary)
            if size:
                totals[split.rows(*pair)] += own_totals
                sizes.append(size)
                self._stages.append(stage)
                tasks.append((worker, pair, blocks))
        self._bounds = [0, *accumulate(sizes)]
        self._task_at = dict(zip(self._bounds, tasks, strict=False))
        self.size = self._bounds[-1]
        progress(Note(f"Counted {self.size:,} distinct pairs of words."))
        super().__init__(totals, plan, start)

    def rounds(self) -> Iterator[Round]:
        """Take the stages in a new order each epoch."""

        def order(random: np.random.Generator) -> NDArray[np.int64]:
            return np.argsort(random.permutation(self._split.parts)[self._stages], kind="stable")

        jobs = plan_jobs(self._bounds, self.plan.epochs, self.plan.learning_rate, self.plan.seed, order)
        return growing_rounds(jobs, self._cluster.workers, max_jobs=1)

    def run(self, rounds: Iterable[Round]) -> Generator[JobResult, None, None]:
        """Send the parts to the workers, train, and fetch them."""
        cluster, rows = self._cluster, list(map(self._split.rows, range(self._split.parts)))
        parts = [cluster.put([array[own] for array in self.state.values()]) for own in rows]

        def start(job: Job) -> Ref:
            worker, (a, b), blocks = self._task_at[job.start]
            parts[a], parts[b], report = cluster.call_for(3, worker, _fit, self.plan, blocks, job, parts[a], parts[b])
            return report

        yield from cluster.run_rounds(lambda jobs: list(map(start, jobs)), rounds)
        for own, part in zip(rows, parts, strict=True):
            for array, values in zip(self.state.values(), cluster.get(part), strict=True):
                array[own] = values


def _count(split: Split, text: Text, memory: int) -> list[Groups]:
    """Count a partition of the text, and return the groups of each part."""
    groups = list(enumerate(split.counter.count(text, split.plan.threads, memory)))
    return [dict(groups[part :: split.parts]) for part in range(split.parts)]


def _add(split: Split, one: Groups, other: Groups) -> Groups:
    sums = mapped(lambda group: split.counter.add(one[group], other[group]), one, split.plan.threads)
    return dict(zip(one, sums, strict=True))


def _make_blocks(split: Split, groups: Groups) -> list[list[Block]]:
    """Return a part's blocks, by the part of their columns."""
    plan, store = split.plan, SpillStore(math.inf)
    arranged = mapped(
        lambda group: make_blocks(group, groups[group], split.counter.groups, plan, store), groups, plan.threads
    )
    return [[block for block in chain(*arranged) if block.column_group % split.parts == i] for i in range(split.parts)]


def _join(split: Split, pair: Pair, *pieces: list[Block]) -> list[Any]:
    """Renumber a pair's rows from 0. Return its blocks; and their size, with what they add to each word's total."""
    rows, local_rows = split.rows(*pair), np.zeros(split.counter.words, np.int32)
    local_rows[rows] = np.arange(len(rows))
    blocks = []
    for block in chain(*pieces):
        cells = cast(Columns, block.cells)
        blocks.append(block._replace(cells=(local_rows[cells[0]], local_rows[cells[1]], *cells[2:])))
    all_blocks = Blocks(blocks, SpillStore(0), split.plan)
    return [blocks, (all_blocks.size, all_blocks.totals(len(rows)))]


def _fit(plan: Plan, blocks: list[Block], job: Job, one: Part, other: Part) -> list[Any]:
    """Return the two parts, and a report."""
    middle, size = len(one[0]), len(one[0]) + len(other[0])
    model, state = allocate(size, plan.dim)
    arrays = list(state.values())
    for array, first, second in zip(arrays, one, other, strict=True):
        array[:middle], array[middle:] = first, second
    began, all_blocks = time.perf_counter(), Blocks(blocks, SpillStore(0), plan)
    jobs = (replace(own, epoch=job.epoch, learning_rate=job.learning_rate) for own in all_blocks.jobs(1, job.seed))
    loss = math.fsum(result.loss for result in all_blocks.fit(model, jobs))
    moved = sum(array.nbytes for array in arrays)
    report = Report(JobResult(job, loss, 2 * all_blocks.size), moved, time.perf_counter() - began)
    parts = [[np.ascontiguousarray(array[own]) for array in arrays] for own in (slice(middle), slice(middle, size))]
    return [*parts, report]
