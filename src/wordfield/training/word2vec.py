"""Word2vec on threads: the matrices, the jobs, and the worker that hands a job to the kernels."""

import math
from dataclasses import dataclass, replace

import numpy as np

from wordfield.base.checks import diverged, spelled
from wordfield.base.errors import InputError
from wordfield.base.progress import Progress
from wordfield.compute.simd import aligned_rows
from wordfield.text.corpus import Corpus
from wordfield.training.hot_rows import HOT_ROWS, private_rows
from wordfield.training.kernels import (
    TILE_OUTPUTS,
    Bags,
    Floats,
    Model,
    Scratch,
    Softmax,
    noise_needed,
    train_windows,
)
from wordfield.training.sampling import Rows, Sampler, keep_chances
from wordfield.training.schedule import Job, Outcome, plan_jobs, run_epochs
from wordfield.training.settings import Plan
from wordfield.training.trained import Trained, starting_rows
from wordfield.training.tree import huffman_parents
from wordfield.training.vocabulary import Vocabulary
from wordfield.vectors.predictor import Predictor, tree_paths

_JOB_TOKENS = 50_000
_JOB_PRODUCTS = 2e9  # Multiplications in a job's dot products: a fraction of a second, for Ctrl-C.
_JOBS_A_THREAD = 250  # At least: the learning rate falls, and threads share their hot rows, between jobs.


def train_word2vec(
    corpus: Corpus, vocabulary: Vocabulary, plan: Plan, start: Floats | None, progress: Progress
) -> Trained:
    """Train skip-gram or CBOW, from random input vectors or from `start`."""
    random = np.random.default_rng(plan.seed)
    words, counts = len(vocabulary.words), vocabulary.counts
    layout = None
    if plan.subwords:
        from wordfield.training.bags import BagLayout, Ngrams

        layout = BagLayout(Ngrams.select(vocabulary.words, counts, plan), counts * keep_chances(counts, plan.sample))
    parents = huffman_parents(counts) if plan.loss == "hierarchical" else None
    paths = None if parents is None else tree_paths(parents)
    targets = words if plan.loss == "softmax" else 1 + plan.negative if paths is None else paths.shape[1]

    rows = layout.size if layout else words
    hot = 0 if plan.threads == 1 else words if plan.loss == "softmax" else min(HOT_ROWS * (8 if layout else 1), rows)
    inputs = starting_rows(rows, plan.dim, start, random, spare=plan.threads * hot)
    outputs = aligned_rows(len(inputs), plan.dim)  # Rows that are never touched take no memory.
    sampler = Sampler(corpus, vocabulary, plan)
    workers = []
    for offset in (rows + thread * hot for thread in range(plan.threads)):
        model = Model(inputs, outputs, plan.negative, plan.method == "cbow", hot, offset)
        bags = Bags.create(layout.starts, layout.own_members(hot, offset), plan.dim, plan.window) if layout else None
        softmax = Softmax.create(words) if plan.loss == "softmax" else None
        workers.append(_Worker(sampler, model, Scratch.create(plan.dim, plan.window, targets), bags, paths, softmax))
    jobs = plan_jobs(_job_bounds(corpus, plan, targets), plan.epochs, plan.learning_rate, random)
    losses = run_epochs(workers, jobs, len(corpus.ids), len(corpus.ids), plan.epochs, progress)

    measured = [loss for loss in losses if loss is not None]
    if not measured:
        raise InputError(f"Subsampling left no two words on a line. Raise {spelled('sample')}, or set it to 0.")
    untrained_loss = math.log(1 + words) if plan.loss == "softmax" else targets * math.log(2)
    if measured[-1] > 2 * untrained_loss or not math.isfinite(inputs.sum() + outputs[:words].sum()):
        raise diverged()
    predictor = Predictor(outputs[: words - (paths is not None), : plan.dim], parents=parents)
    if plan.loss == "negative":  # It learns how much likelier than noise a word is.
        noise = counts.astype(np.float64) ** plan.noise_power
        bias = np.log(plan.negative * noise / noise.sum()).astype(np.float32)
        predictor = replace(predictor, bias=bias, is_odds=True)
    matrix, subwords = layout.split(inputs, plan.dim) if layout else (inputs[:words, : plan.dim], None)
    return Trained(matrix, predictor, losses, subwords)


def _job_bounds(corpus: Corpus, plan: Plan, targets: int) -> list[int]:
    """Cut the corpus into stretches at line ends, and inside a line only where it is very long."""
    tokens = len(corpus.ids)
    products = (plan.window + 1) * max(targets, TILE_OUTPUTS) * max(plan.dim, 100)
    smooth = max(tokens * plan.epochs // (_JOBS_A_THREAD * plan.threads), 1000, 50 * plan.window)
    size = max(int(min(_JOB_TOKENS, _JOB_PRODUCTS / products, smooth)), 2)
    even = np.arange(0, tokens, size)
    line_starts = corpus.offsets[np.searchsorted(corpus.offsets, even)]
    return np.unique([*np.where(line_starts - even < size, line_starts, even), tokens]).tolist()  # type: ignore[no-any-return]


@dataclass(frozen=True)
class _Worker:
    """One thread's buffers, and its way through a job."""

    sampler: Sampler
    model: Model
    scratch: Scratch
    bags: Bags | None
    paths: Rows | None
    softmax: Softmax | None

    def __call__(self, job: Job) -> Outcome:
        model = self.model
        windows = self.sampler.windows(job.start, job.stop, job.seed)
        count = len(windows.words)
        noise = self.sampler.noise(noise_needed(count, model.negative), job.seed + job.stop - job.start)
        with (
            private_rows(model.inputs, model.hot, model.hot_offset),
            private_rows(model.outputs, model.hot, model.hot_offset),
        ):
            totals = train_windows(
                model, windows, count, noise, job.rate, self.scratch, self.bags, self.paths, self.softmax
            )
        return Outcome(job, *totals)
