"""Word2vec's objective on a CPU: the size of a job, its samples, the rows that it uses, and a thread's buffers."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Floats, Ids, Mask, Offsets
from wordfield.compute.jit import kernel
from wordfield.training.schedule import Job, JobResult
from wordfield.training.vocabulary import Text
from wordfield.training.word2vec import kernels
from wordfield.training.word2vec.objective import Objective
from wordfield.training.word2vec.sampling import Sampler, Windows

_MAX_JOB_TOKENS = 50_000
_MAX_JOB_MULTIPLICATIONS = 2e9  # A fraction of a second, so that Ctrl-C is quick.
_MIN_JOBS_PER_THREAD = 250  # Only between jobs does the learning rate decay, and do threads merge their hot rows.


class Batch(NamedTuple):
    """A job, with its windows and negative samples."""

    job: Job
    windows: Windows
    negatives: Ids

    @classmethod
    def draw(cls, objective: Objective, sampler: Sampler, job: Job) -> "Batch":
        """Sample from the job's seed, so that the batch can be drawn again."""
        plan, windows = objective.plan, sampler.windows(job.start, job.stop, job.seed)
        count = kernels.negatives_needed(len(windows.words), plan.negative, plan.method == "cbow")
        return cls(job, windows, sampler.negatives(count, job.seed + job.stop - job.start))


class UsedRows(NamedTuple):
    """What training on some batches reads or changes. Each array is sorted."""

    words: Ids
    targets: Ids  # The words, and the negative samples.
    inputs: Ids
    outputs: Ids

    @classmethod
    def find(cls, objective: Objective, batches: Iterable[Batch]) -> "UsedRows":
        """Take one pass over the batches."""
        is_word = np.zeros(objective.words, bool)
        is_negative = np.full(objective.words, objective.plan.loss == "softmax")
        for batch in batches:
            _mark(batch.windows.words, is_word)
            _mark(batch.negatives, is_negative)
        words, targets = (np.flatnonzero(mask).astype(np.int32) for mask in (is_word, is_word | is_negative))
        inputs, outputs = words, targets
        if objective.bags:
            inputs = _unique(objective.bags.gather(words)[0], objective.input_rows)
        if objective.paths is not None:
            outputs = _unique(np.maximum(objective.paths[words].ravel(), 0) >> 1, objective.words)
        return cls(words, targets, inputs, outputs)


class Workspace:
    """One thread's buffers, and its view of the matrices. The other arguments are those of the kernel's types."""

    def __init__(
        self,
        objective: Objective,
        matrices: tuple[Floats, Floats],
        bags: tuple[Offsets, Ids] | None,
        paths: Ids | None,
        hot: int = 0,
        hot_offset: int = 0,
    ) -> None:
        plan = objective.plan
        self.model = kernels.Model(*matrices, plan.negative, plan.method == "cbow", hot, hot_offset)
        self._buffers = (
            kernels.Scratch.create(plan.dim, plan.window, objective.targets),
            bags and kernels.Bags.create(*bags, plan.dim, plan.window),
            paths,
            kernels.Softmax.create(objective.words) if plan.loss == "softmax" else None,
        )

    def train(self, batch: Batch) -> JobResult:
        """Take a gradient step for each window."""
        job, windows, negatives = batch
        arguments = self.model, windows, len(windows.words), negatives, job.learning_rate
        return JobResult(job, *kernels.train_windows(*arguments, *self._buffers))


def job_bounds(objective: Objective, text: Text) -> list[int]:
    """Split a text into jobs at line ends, and inside a line only where it is very long."""
    plan, tokens, threads = objective.plan, len(text.ids), objective.plan.threads
    smooth = max(tokens * plan.epochs // (_MIN_JOBS_PER_THREAD * threads), 1000, 50 * _mean_window(objective, text))
    size = max(int(min(_MAX_JOB_TOKENS, _MAX_JOB_MULTIPLICATIONS / token_cost(objective, text), smooth)), 2)
    if tokens > size:  # The same number of jobs for each thread.
        size = math.ceil(tokens / (threads * math.ceil(tokens / size / threads)))
    return text.split_points(np.arange(0, tokens, size), math.inf if plan.whole_lines else size)


def token_cost(objective: Objective, text: Text) -> int:
    """Estimate the multiplications for one token."""
    targets = max(objective.targets, kernels.TILE_OUTPUTS)
    return (_mean_window(objective, text) + 1) * targets * max(objective.plan.dim, 100)


def _mean_window(objective: Objective, text: Text) -> int:
    if objective.plan.whole_lines:  # The length of the average token's line.
        return int((np.diff(text.offsets) ** 2).sum()) // max(len(text.ids), 1)
    return objective.plan.window


def _unique(rows: Ids, size: int) -> Ids:
    _mark(rows, mask := np.zeros(size, bool))
    return np.flatnonzero(mask).astype(np.int32)


@kernel
def _mark(rows: Ids, mask: Mask) -> None:
    """NumPy would hold the GIL for this."""
    for i in range(len(rows)):
        mask[rows[i]] = True
