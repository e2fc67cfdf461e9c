"""GloVe (Pennington et al. 2014). For each cell X_ij of the co-occurrence matrix, weighted by distance,

    r = w_i . v_j + b_i + c_j - ln X_ij        loss = f r^2 / 2,  f = min(1, (X_ij / x_max)^0.75)

AdaGrad keeps one sum for each vector, with the learning rate inside it as Stanford's tool has it.
"""

import math
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from wordfield.base.checks import diverged
from wordfield.base.progress import Note, Progress
from wordfield.compute.jit import inlined, kernel
from wordfield.compute.simd import CACHE_LINE, LANES, add_to, aligned_rows, broadcast, load, prefetch, store, sums
from wordfield.text.corpus import Corpus
from wordfield.training.cooccurrence import Doubles, count_groups
from wordfield.training.sampling import Rows
from wordfield.training.schedule import Job, Outcome, plan_jobs, run_epochs
from wordfield.training.settings import Plan
from wordfield.training.trained import Trained, starting_rows
from wordfield.training.vocabulary import Vocabulary
from wordfield.vectors.predictor import Predictor
from wordfield.vectors.search import Floats

# A job's cells lie between two groups of words, whose rows stay in the cache and are seldom another thread's.
_GROUP_WORDS, _MOST_GROUPS = 1000, 255
_JOB_CELLS = 20_000
_AHEAD = 4  # Cells between asking for their rows from memory and using them.
# Biases start at what chance predicts, and stay there for this share of the epochs. Free from the start,
# they would explain a small vocabulary's counts alone, and leave its vectors random.
_FIXED_BIAS_SHARE = 0.3
BIAS, BIAS_SUM, VECTOR_SUM = range(3)


class Cells(NamedTuple):
    """Cells of the lower triangle. Each stands for its mirror image too."""

    rows: Rows
    columns: Rows
    logs: Floats
    weights: Floats


class Model(NamedTuple):
    """Threads write to it without locks."""

    words: Floats
    contexts: Floats
    state: Floats  # (words, 2, 4): BIAS and AdaGrad's two sums, as a word and as a context
    dim: int


def train_glove(
    corpus: Corpus, vocabulary: Vocabulary, plan: Plan, start: Floats | None, progress: Progress
) -> Trained:
    """Count, then fit, from random vectors or with both sides at `start`."""
    random = np.random.default_rng(plan.seed)
    words = len(vocabulary.words)
    blocks = _blocks(corpus, vocabulary, plan)
    bounds = [0, *accumulate(len(block.rows) for block in blocks)]
    progress(Note(f"Counted {bounds[-1]:,} distinct pairs of words."))
    block_at = dict(zip(bounds, blocks, strict=False))
    state = np.ones((words, 2, 4), np.float32)
    state[..., BIAS] = _chance_biases(blocks, words)[:, None]
    sides = [starting_rows(words, plan.dim, start, random) for _ in range(2)]
    model = Model(sides[0], sides[1], state, plan.dim)

    def work(job: Job) -> Outcome:
        cells, bias_rate = block_at[job.start], float(job.epoch >= plan.epochs * _FIXED_BIAS_SHARE)
        return Outcome(job, train_cells(model, cells, job.rate, bias_rate, aligned_rows(1, LANES)), 2 * len(cells.rows))

    jobs = plan_jobs(bounds, plan.epochs, plan.learning_rate, random)
    losses = run_epochs([work] * plan.threads, jobs, bounds[-1], len(corpus.ids), plan.epochs, progress)
    if not math.isfinite(model.words.sum() + model.contexts.sum()):
        raise diverged()
    predictor = Predictor(model.contexts[:, : plan.dim], state[:, 1, BIAS].copy())
    return Trained(model.words[:, : plan.dim], predictor, losses)


def _chance_biases(blocks: list[Cells], words: int) -> Doubles:
    """Return the biases that would fit if words met by chance: X_ij = X_i X_j / total."""
    totals = np.zeros(words)
    for block in blocks:
        counts = np.exp(block.logs, dtype=np.float64)
        np.add.at(totals, block.rows, counts)
        np.add.at(totals, block.columns, counts * (block.rows != block.columns))
    return np.asarray(np.log(np.maximum(totals, 1e-9) / np.sqrt(totals.sum())))


def _blocks(corpus: Corpus, vocabulary: Vocabulary, plan: Plan) -> list[Cells]:
    groups = min(len(vocabulary.words) // _GROUP_WORDS, _MOST_GROUPS) | 1  # An even stride would crowd cache sets.

    def arrange(group: int, rows: Rows, columns: Rows, values: Doubles) -> list[Cells]:
        order = np.random.default_rng([plan.seed, group]).permutation(len(rows))
        others = (columns[order] % groups).astype(np.uint8)
        order = order[np.argsort(others, kind="stable")]
        rows, columns, counts = rows[order], columns[order], values[order].astype(np.float32)
        weights = np.minimum(counts / np.float32(plan.x_max), 1) ** np.float32(0.75)
        weights[rows == columns] /= 2  # These are their own mirror image.
        cells = Cells(rows, columns, np.log(counts), weights)
        ends = [0, *np.cumsum(np.bincount(others)).tolist()]
        parts = [
            slice(at, min(at + _JOB_CELLS, end))
            for begin, end in pairwise(ends)
            for at in range(begin, end, _JOB_CELLS)
        ]
        return [Cells._make(column[part] for column in cells) for part in parts]

    arranged = count_groups(corpus, vocabulary, plan.window, True, groups, plan.threads, arrange)
    return [block for blocks in arranged for block in blocks]


@inlined
def _step(
    model: Model,
    i: int,
    j: int,
    log: np.float32,
    weight: np.float32,
    rates: tuple[np.float32, np.float32],
    totals: Floats,
    at: int,
) -> float:
    """Fit word i to context j, given their dot product and squared lengths from totals[0, at]. Return the loss."""
    state, one = model.state, np.float32(1)
    rate, bias_rate = rates
    dot, word_square, context_square = totals[0, at], totals[0, at + 1], totals[0, at + 2]
    error = dot + state[i, 0, BIAS] + state[j, 1, BIAS] - log
    word_rate, context_rate = rate / np.sqrt(state[i, 0, VECTOR_SUM]), rate / np.sqrt(state[j, 1, VECTOR_SUM])
    word_bias_rate = bias_rate / np.sqrt(state[i, 0, BIAS_SUM])
    context_bias_rate = bias_rate / np.sqrt(state[j, 1, BIAS_SUM])
    # A step that would carry the error past zero is cut to end there, so no rate can make it grow.
    gain = weight * (word_rate * context_square + context_rate * word_square + word_bias_rate + context_bias_rate)
    pull = -weight * error / max(gain, one)
    word_step, context_step = pull * word_rate, pull * context_rate
    for d in range(0, model.words.shape[1], LANES):
        w, v = load(model.words, i, d), load(model.contexts, j, d)
        store(model.words, i, d, w + word_step * v)
        add_to(model.contexts, j, d, context_step * w)
    square = pull * pull
    share = square * rate * rate / np.float32(model.dim)
    state[i, 0, BIAS] += pull * word_bias_rate
    state[j, 1, BIAS] += pull * context_bias_rate
    state[i, 0, BIAS_SUM] += square
    state[j, 1, BIAS_SUM] += square
    state[i, 0, VECTOR_SUM] += share * context_square
    state[j, 1, VECTOR_SUM] += share * word_square
    return np.float32(0.5) * weight * error * error  # type: ignore[no-any-return]


@kernel
def train_cells(model: Model, cells: Cells, rate: float, bias_rate: float, totals: Floats) -> float:
    """Take a step for each cell and its mirror image; return the summed loss."""
    words, contexts, width = model.words, model.contexts, model.words.shape[1]
    loss, rates = 0.0, (np.float32(rate), np.float32(bias_rate))
    for cell in range(len(cells.rows)):
        later = min(cell + _AHEAD, len(cells.rows) - 1)
        for d in range(0, width, CACHE_LINE):  # Columns are the commoner words, and mostly in the cache.
            prefetch(words, cells.rows[later], d)
            prefetch(contexts, cells.rows[later], d)
        i, j = cells.rows[cell], cells.columns[cell]
        s0 = s1 = s2 = s3 = s4 = s5 = broadcast(0.0)
        for d in range(0, width, LANES):
            wi, vj, wj, vi = load(words, i, d), load(contexts, j, d), load(words, j, d), load(contexts, i, d)
            s0, s1, s2, s3, s4, s5 = s0 + wi * vj, s1 + wi * wi, s2 + vj * vj, s3 + wj * vi, s4 + wj * wj, s5 + vi * vi
        store(totals, 0, 0, sums((s0, s1, s2, s3, s4, s5)))
        log, weight = cells.logs[cell], cells.weights[cell]
        loss += _step(model, i, j, log, weight, rates, totals, 0)
        loss += _step(model, j, i, log, weight, rates, totals, 3)
    return loss
