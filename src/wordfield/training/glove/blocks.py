"""GloVe's cells as blocks between two groups of words.

A block's rows stay in the cache. Blocks with no group in common touch no row in common, so threads and machines can
fit them side by side with nothing to merge, and the result does not depend on which is faster.
"""

from collections import Counter as Tally
from collections.abc import Generator, Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Doubles
from wordfield.compute.simd import LANES, aligned_rows
from wordfield.compute.threads import running_apart
from wordfield.training.glove.cooccurrence import Counter, Counts
from wordfield.training.glove.kernels import Cells, Model, train_cells
from wordfield.training.glove.spill import Shelf, Shelved
from wordfield.training.schedule import Job, Outcome, plan_jobs
from wordfield.training.settings import Plan

_GROUP_WORDS, _MIN_GROUP_WORDS, _MAX_GROUPS = 1000, 100, 255
_GROUPS_A_THREAD = 4
_BLOCK_CELLS = 20_000
# Biases start at what chance predicts, and stay there for this share of the epochs. Free from the start,
# they would explain a small vocabulary's counts alone, and leave its vectors random.
_FIXED_BIAS_SHARE = 0.3


class Block(NamedTuple):
    """Cells whose rows are in one group, and whose columns are in one too."""

    row_group: int
    column_group: int
    size: int
    cells: Shelved


def counter(words: int, plan: Plan, threads: int, fewest_groups: int = 1) -> Counter:
    """Choose the number of groups. An even stride would crowd cache sets."""
    for_threads = min(_GROUPS_A_THREAD * threads, words // _MIN_GROUP_WORDS)
    groups = max(min(max(words // _GROUP_WORDS, for_threads), _MAX_GROUPS), fewest_groups) | 1
    return Counter(words, plan.window, not plan.whole_lines, groups)


def arrange(group: int, counts: Counts, groups: int, plan: Plan, shelf: Shelf) -> list[Block]:
    """Shuffle a group's counts, cut them into blocks, and work out what each cell is to be fitted to."""
    order = np.random.default_rng([plan.seed, group]).permutation(len(counts.rows))
    others = (counts.columns[order] % groups).astype(np.min_scalar_type(groups))
    order = order[np.argsort(others, kind="stable")]
    rows, columns, values = counts.rows[order], counts.columns[order], counts.values[order].astype(np.float32)
    weights = np.minimum(values / np.float32(plan.x_max), 1) ** np.float32(0.75)
    weights[rows == columns] /= 2  # These are their own mirror image.
    cells, blocks = Cells(rows, columns, np.log(values), weights), []
    for other, (begin, end) in enumerate(pairwise([0, *np.cumsum(np.bincount(others)).tolist()])):
        for start in range(begin, end, _BLOCK_CELLS):
            stop = min(start + _BLOCK_CELLS, end)
            blocks.append(Block(group, other, stop - start, shelf.put(tuple(part[start:stop] for part in cells))))
    return blocks


class Blocks:
    """Blocks, as jobs."""

    def __init__(self, blocks: list[Block], shelf: Shelf, plan: Plan) -> None:
        self._shelf, self._plan = shelf, plan
        self._bounds = [0, *accumulate(block.size for block in blocks)]
        self._at = dict(zip(self._bounds, blocks, strict=False))
        self.size = self._bounds[-1]

    def totals(self, words: int) -> Doubles:
        """Sum each word's row of the whole matrix."""
        totals = np.zeros(words)
        for block in self._at.values():
            rows, columns, logs, _ = self._shelf.get(block.cells)
            counts = np.exp(logs, dtype=np.float64)
            np.add.at(totals, rows, counts)
            np.add.at(totals, columns, counts * (rows != columns))
        return totals

    def jobs(self, epochs: int, seed: int) -> Iterator[Job]:
        """Order the blocks like a tournament, in stages within which no group appears twice."""
        pairs = [tuple(sorted(block[:2])) for block in self._at.values()]
        met: Tally[object] = Tally()
        meetings = np.zeros(len(pairs), np.int64)
        for i, pair in enumerate(pairs):
            meetings[i] = met[pair]
            met[pair] += 1
        sides = np.array(pairs)
        groups = sides.max() + 1

        def order(random: np.random.Generator) -> NDArray[np.int64]:
            stages = random.permutation(groups)[sides].sum(axis=1) % groups + groups * meetings
            return np.lexsort((random.random(len(stages)), random.permutation(stages.max() + 1)[stages]))

        return plan_jobs(self._bounds, epochs, self._plan.learning_rate, seed, order)

    def fit(self, model: Model, jobs: Iterable[Job]) -> Generator[Outcome, None, None]:
        """Take a step for each cell of the jobs."""

        def work(job: Job) -> Outcome:
            cells = Cells(*self._shelf.get(self._at[job.start].cells))
            bias_rate = float(job.epoch >= self._plan.epochs * _FIXED_BIAS_SHARE)
            loss = train_cells(model, cells, job.rate, bias_rate, aligned_rows(1, LANES))
            return Outcome(job, loss, 2 * len(cells.rows))

        with running_apart(work, jobs, self._plan.threads, lambda job: set(self._at[job.start][:2])) as outcomes:
            yield from outcomes
