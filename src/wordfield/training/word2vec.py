"""Word2vec on threads: the matrices, the jobs, and the worker that hands a job to the kernels."""

import math

import numpy as np

from wordfield.base.checks import spelled
from wordfield.base.errors import InputError
from wordfield.base.progress import Progress
from wordfield.compute.simd import aligned_rows
from wordfield.text.corpus import Corpus
from wordfield.training.hot_rows import HOT_ROWS, private_rows
from wordfield.training.kernels import Floats, Model, Scratch, noise_needed, train_windows
from wordfield.training.sampling import Sampler
from wordfield.training.schedule import Job, Outcome, diverged, plan_jobs, run_epochs
from wordfield.training.settings import Plan
from wordfield.training.vocabulary import Vocabulary

_JOB_TOKENS = 50_000
_JOB_PRODUCTS = 2e9  # Multiplications in a job's dot products: a fraction of a second, for Ctrl-C.
_JOBS_A_THREAD = 250  # At least: the learning rate falls, and threads share their hot rows, between jobs.
_INIT_ROWS = 1 << 14


def train_word2vec(
    corpus: Corpus, vocabulary: Vocabulary, plan: Plan, progress: Progress
) -> tuple[Floats, list[float | None]]:
    """Return the word vectors and each epoch's mean loss."""
    random = np.random.default_rng(plan.seed)
    words = len(vocabulary.words)
    model = _untrained_model(vocabulary, plan, random)
    sampler = Sampler(corpus, vocabulary, plan)
    bounds = _job_bounds(corpus, plan)
    workers = [
        _Worker(sampler, model._replace(hot_offset=words + thread * model.hot), plan) for thread in range(plan.threads)
    ]
    jobs = plan_jobs(bounds, plan.epochs, plan.learning_rate, random)
    losses = run_epochs(workers, jobs, len(corpus.ids), plan.epochs, progress)
    measured = [loss for loss in losses if loss is not None]
    if not measured:
        raise InputError(f"Subsampling left no two words on a line. Raise {spelled('sample')}, or set it to 0.")
    inputs, outputs = model.inputs[:words, : plan.dim], model.outputs[:words, : plan.dim]
    untrained_loss = (1 + plan.negative) * math.log(2)
    if measured[-1] > 2 * untrained_loss or not math.isfinite(inputs.sum() + outputs.sum()):
        raise diverged()
    return _finished(inputs, outputs, plan), losses


def _finished(inputs: Floats, outputs: Floats, plan: Plan) -> Floats:
    """Turn trained rows into word vectors, in place."""
    if plan.method == "cbow":  # Its inputs learn only as part of a mean, and its outputs know more of rare words.
        inputs += outputs
    if len(inputs) > 2:  # Noise words push every row the same way, which says nothing about any one word.
        inputs -= inputs.mean(axis=0, dtype=np.float64).astype(np.float32)
    return inputs


def _untrained_model(vocabulary: Vocabulary, plan: Plan, random: np.random.Generator) -> Model:
    words = len(vocabulary.words)
    hot = min(HOT_ROWS, words) if plan.threads > 1 else 0
    inputs, outputs = (aligned_rows(words + plan.threads * hot, plan.dim) for _ in range(2))
    for start in range(0, words, _INIT_ROWS):
        part = inputs[start : min(start + _INIT_ROWS, words), : plan.dim]
        part[:] = (2 * random.random(part.shape, np.float32) - 1) / plan.dim
    return Model(inputs, outputs, plan.negative, plan.method == "cbow", hot, hot_offset=0)


def _job_bounds(corpus: Corpus, plan: Plan) -> list[int]:
    """Cut the corpus into stretches at line ends, and inside a line only where it is very long."""
    tokens = len(corpus.ids)
    products = (plan.window + 1) * (plan.negative + 1) * max(plan.dim, 100)
    smooth = max(tokens * plan.epochs // (_JOBS_A_THREAD * plan.threads), 1000, 50 * plan.window)
    size = max(int(min(_JOB_TOKENS, _JOB_PRODUCTS / products, smooth)), 2)
    even = np.arange(0, tokens, size)
    line_starts = corpus.offsets[np.searchsorted(corpus.offsets, even)]
    return np.unique([*np.where(line_starts - even < size, line_starts, even), tokens]).tolist()  # type: ignore[no-any-return]


class _Worker:
    """One thread's buffers, and its way through a job."""

    def __init__(self, sampler: Sampler, model: Model, plan: Plan) -> None:
        self._sampler, self._model = sampler, model
        self._scratch = Scratch.create(plan.dim, plan.window, plan.negative)

    def __call__(self, job: Job) -> Outcome:
        model = self._model
        windows = self._sampler.windows(job.start, job.stop, job.seed)
        count = len(windows.words)
        noise = self._sampler.noise(noise_needed(count, model.negative), job.seed + job.stop - job.start)
        with (
            private_rows(model.inputs, model.hot, model.hot_offset),
            private_rows(model.outputs, model.hot, model.hot_offset),
        ):
            loss, predictions = train_windows(model, windows, count, noise, job.rate, self._scratch)
        return Outcome(job, loss, predictions)
