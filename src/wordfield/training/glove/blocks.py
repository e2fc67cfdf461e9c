"""GloVe's cells as blocks between two groups of words.

A block's rows stay in the cache. Blocks with no group in common touch no row in common, so threads and machines can
fit them side by side with nothing to merge, and the result does not depend on which is faster.
"""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Doubles
from wordfield.compute.simd import LANES, aligned_rows
from wordfield.compute.threads import running_exclusive
from wordfield.training.glove.cooccurrence import Counts, PairCounter
from wordfield.training.glove.kernels import Cells, Model, train_cells
from wordfield.training.glove.spill import Handle, SpillStore
from wordfield.training.schedule import Job, JobResult, plan_jobs
from wordfield.training.settings import Plan

_GROUP_WORDS, _MIN_GROUP_WORDS, _MAX_GROUPS = 1000, 100, 255
_GROUPS_PER_THREAD = 4
_BLOCK_CELLS = 20_000
# Biases start at their values for independent words, and are frozen for this fraction of the epochs. Otherwise
# they would explain a small vocabulary's counts alone, and leave its vectors random.
_FROZEN_BIAS_FRACTION = 0.3


class Block(NamedTuple):
    """Cells whose rows are in one group, and whose columns are in one too."""

    row_group: int
    column_group: int
    size: int
    cells: Handle


def pair_counter(words: int, plan: Plan, threads: int, min_groups: int = 1) -> PairCounter:
    """Choose the number of groups. It is odd, since an even stride would collide in the cache sets."""
    for_threads = min(_GROUPS_PER_THREAD * threads, words // _MIN_GROUP_WORDS)
    groups = max(min(max(words // _GROUP_WORDS, for_threads), _MAX_GROUPS), min_groups) | 1
    return PairCounter(words, plan.window, not plan.whole_lines, groups)


def make_blocks(group: int, counts: Counts, groups: int, plan: Plan, store: SpillStore) -> list[Block]:
    """Shuffle a group's counts, split them into blocks, and compute each cell's target and weight."""
    order = np.random.default_rng([plan.seed, group]).permutation(len(counts.rows))
    column_groups = (counts.columns[order] % groups).astype(np.min_scalar_type(groups))
    order = order[np.argsort(column_groups, kind="stable")]
    rows, columns, values = counts.rows[order], counts.columns[order], counts.values[order].astype(np.float32)
    weights = np.minimum(values / np.float32(plan.x_max), 1) ** np.float32(0.75)
    weights[rows == columns] /= 2  # A diagonal cell is its own transpose.
    cells, blocks = Cells(rows, columns, np.log(values), weights), []
    for column_group, (begin, end) in enumerate(pairwise([0, *np.cumsum(np.bincount(column_groups)).tolist()])):
        for start in range(begin, end, _BLOCK_CELLS):
            stop = min(start + _BLOCK_CELLS, end)
            handle = store.put(tuple(part[start:stop] for part in cells))
            blocks.append(Block(group, column_group, stop - start, handle))
    return blocks


class Blocks:
    """The blocks, with one job for each."""

    def __init__(self, blocks: list[Block], store: SpillStore, plan: Plan) -> None:
        self._store, self._plan = store, plan
        self._bounds = [0, *accumulate(block.size for block in blocks)]
        self._block_at = dict(zip(self._bounds, blocks, strict=False))
        self.size = self._bounds[-1]

    def totals(self, words: int) -> Doubles:
        """Sum each word's row of the whole matrix."""
        totals = np.zeros(words)
        for block in self._block_at.values():
            rows, columns, logs, _ = self._store.get(block.cells)
            counts = np.exp(logs, dtype=np.float64)
            np.add.at(totals, rows, counts)
            np.add.at(totals, columns, counts * (rows != columns))
        return totals

    def jobs(self, epochs: int, seed: int) -> Iterator[Job]:
        """Order the blocks like a round-robin tournament, in stages within which no group appears twice."""
        pairs = [tuple(sorted(block[:2])) for block in self._block_at.values()]
        seen: Counter[object] = Counter()
        repeats = np.zeros(len(pairs), np.int64)
        for i, pair in enumerate(pairs):
            repeats[i] = seen[pair]
            seen[pair] += 1
        group_pairs = np.array(pairs)
        groups = group_pairs.max() + 1

        def order(random: np.random.Generator) -> NDArray[np.int64]:
            stages = random.permutation(groups)[group_pairs].sum(axis=1) % groups + groups * repeats
            return np.lexsort((random.random(len(stages)), random.permutation(stages.max() + 1)[stages]))

        return plan_jobs(self._bounds, epochs, self._plan.learning_rate, seed, order)

    def fit(self, model: Model, jobs: Iterable[Job]) -> Generator[JobResult, None, None]:
        """Take a step for each cell of the jobs."""

        def work(job: Job) -> JobResult:
            cells = Cells(*self._store.get(self._block_at[job.start].cells))
            bias_rate = float(job.epoch >= self._plan.epochs * _FROZEN_BIAS_FRACTION)
            loss = train_cells(model, cells, job.learning_rate, bias_rate, aligned_rows(1, LANES))
            return JobResult(job, loss, 2 * len(cells.rows))

        with running_exclusive(work, jobs, self._plan.threads, lambda job: set(self._block_at[job.start][:2])) as done:
            yield from done
