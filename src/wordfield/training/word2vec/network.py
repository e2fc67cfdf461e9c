"""Word2vec's two matrices: their shape, the jobs that train them, and the rows that a job uses."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Floats, Offsets
from wordfield.base.checks import diverged
from wordfield.base.errors import InputError, option_name
from wordfield.compute.jit import kernel
from wordfield.compute.simd import aligned_rows
from wordfield.text.lexicon import gather_runs
from wordfield.training.checkpoint import State
from wordfield.training.loop import Losses
from wordfield.training.sampling import Rows, Sampler, Windows, alias_table, keep_chances, keep_table
from wordfield.training.schedule import Job, Outcome
from wordfield.training.settings import Plan
from wordfield.training.trained import Trained, starting_rows
from wordfield.training.vocabulary import Text, Vocabulary
from wordfield.training.word2vec.kernels import TILE_OUTPUTS, Bags, Model, Scratch, Softmax, noise_needed, train_windows
from wordfield.training.word2vec.tree import huffman_parents
from wordfield.vectors.predictor import Predictor, tree_paths

_JOB_TOKENS = 50_000
_JOB_PRODUCTS = 2e9  # Multiplications in a job's dot products: a fraction of a second, for Ctrl-C.
_JOBS_A_THREAD = 250  # At least: the learning rate falls, and threads share their hot rows, between jobs.


class Draw(NamedTuple):
    """What chance chose for a job."""

    job: Job
    windows: Windows
    noise: Rows


class Used(NamedTuple):
    """What some draws refer to, each in rising order."""

    words: Rows
    named: Rows  # The words, and all others that are targets.
    inputs: Rows
    outputs: Rows


class View(NamedTuple):
    """The arguments of the kernel that belong to one thread."""

    model: Model
    scratch: Scratch
    bags: Bags | None
    paths: Rows | None
    softmax: Softmax | None

    def train(self, draw: Draw) -> Outcome:
        """Take a step for each window."""
        job, windows, noise = draw
        return Outcome(job, *train_windows(self.model, windows, len(windows.words), noise, job.rate, *self[1:]))


class Network:
    """All that follows from the words' counts and the plan. It holds no text and no vectors."""

    def __init__(self, vocabulary: Vocabulary, plan: Plan) -> None:
        self.plan, self._counts, self.words = plan, vocabulary.counts, len(vocabulary.words)
        chances = keep_chances(self._counts, plan.sample)
        self._keep, self._noise = keep_table(chances), alias_table(self._counts.astype(np.float64) ** plan.noise_power)
        self.layout = None
        if plan.subwords:
            from wordfield.training.word2vec.bags import BagLayout, Ngrams

            self.layout = BagLayout(Ngrams.select(vocabulary.words, self._counts, plan), self._counts * chances)
        self.rows = self.layout.size if self.layout else self.words  # Of the inputs.
        self._parents = huffman_parents(self._counts) if plan.loss == "hierarchical" else None
        self.paths = None if self._parents is None else tree_paths(self._parents)
        self.targets = 1 + plan.negative if self.paths is None else self.paths.shape[1]
        if plan.loss == "softmax":
            self.targets = self.words

    def matrices(self, start: Floats | None, spare: int = 0) -> tuple[Floats, Floats]:
        """Return the inputs, random or from `start`, and the outputs. Each has spare rows from `rows` on."""
        inputs = starting_rows(self.rows, self.plan.dim, start, np.random.default_rng(self.plan.seed), spare)
        return inputs, aligned_rows(len(inputs), self.plan.dim)  # Rows that are never touched take no memory.

    def state(self, inputs: Floats, outputs: Floats) -> State:
        """Name the parts of the matrices that hold the model."""
        return {"inputs": inputs[: self.rows, : self.plan.dim], "outputs": outputs[: self.words, : self.plan.dim]}

    def view(
        self,
        inputs: Floats,
        outputs: Floats,
        bags: tuple[Offsets, Rows] | None,
        paths: Rows | None,
        hot: int = 0,
        hot_offset: int = 0,
    ) -> View:
        """Allocate one thread's buffers."""
        plan = self.plan
        return View(
            Model(inputs, outputs, plan.negative, plan.method == "cbow", hot, hot_offset),
            Scratch.create(plan.dim, plan.window, self.targets),
            bags and Bags.create(*bags, plan.dim, plan.window),
            paths,
            Softmax.create(self.words) if plan.loss == "softmax" else None,
        )

    def sampler(self, text: Text) -> Sampler:
        """Prepare to draw from a text."""
        return Sampler(text, self._keep, self._noise, 0 if self.plan.whole_lines else self.plan.window)

    def draw(self, sampler: Sampler, job: Job) -> Draw:
        """Draw a job's windows and noise words, the same each time."""
        windows = sampler.windows(job.start, job.stop, job.seed)
        count = noise_needed(len(windows.words), self.plan.negative, self.plan.method == "cbow")
        return Draw(job, windows, sampler.noise(count, job.seed + job.stop - job.start))

    def used(self, draws: Iterable[Draw]) -> Used:
        """Find the rows that training on the draws would read or change."""
        is_word, is_noise = np.zeros(self.words, np.bool_), np.full(self.words, self.plan.loss == "softmax")
        for draw in draws:
            _mark(draw.windows.words, is_word)
            _mark(draw.noise, is_noise)
        words, named = _marked(is_word), _marked(is_word | is_noise)
        inputs, outputs = words, named
        if self.layout:
            inputs = _distinct(self.bags_of(words)[1], self.rows)
        if self.paths is not None:
            outputs = _distinct(np.maximum(self.paths[words].ravel(), 0) >> 1, self.words)
        return Used(words, named, inputs, outputs)

    def bags_of(self, words: Rows) -> tuple[Offsets, Rows]:
        """Return where the bag of each of these words starts, and their input rows."""
        assert self.layout
        members, starts = gather_runs(self.layout.members, self.layout.starts, words, np.arange(len(words) + 1))
        return starts, members

    def products(self, reach: int) -> int:
        """Estimate the multiplications for a token whose window is so wide."""
        return (reach + 1) * max(self.targets, TILE_OUTPUTS) * max(self.plan.dim, 100)

    def job_bounds(self, text: Text, threads: int) -> list[int]:
        """Cut a text into stretches at line ends, and inside a line only where it is very long."""
        plan, tokens, reach = self.plan, len(text.ids), self.reach(text)
        smooth = max(tokens * plan.epochs // (_JOBS_A_THREAD * threads), 1000, 50 * reach)
        size = max(int(min(_JOB_TOKENS, _JOB_PRODUCTS / self.products(reach), smooth)), 2)
        if tokens > size:  # As many jobs for each thread.
            size = math.ceil(tokens / (threads * math.ceil(tokens / size / threads)))
        even = np.arange(0, tokens, size)
        line_starts = text.offsets[np.searchsorted(text.offsets, even)]
        is_near = plan.whole_lines | (line_starts - even < size)
        return np.unique(np.append(np.where(is_near, line_starts, even), tokens)).tolist()  # type: ignore[no-any-return]

    def reach(self, text: Text) -> int:
        """Return the window, or with whole lines the length of the average token's line."""
        if self.plan.whole_lines:
            return int((np.diff(text.offsets) ** 2).sum()) // max(len(text.ids), 1)
        return self.plan.window

    def check(self, state: State, losses: Sequence[float | None]) -> None:
        """Refuse a model that learned nothing, or that ran away."""
        measured = [loss for loss in losses if loss is not None]
        if not measured:
            raise InputError(f"Subsampling left no two words on a line. Raise {option_name('sample')}, or set it to 0.")
        untrained_loss = math.log(1 + self.words) if self.plan.loss == "softmax" else self.targets * math.log(2)
        if measured[-1] > 2 * untrained_loss or not math.isfinite(sum(matrix.sum() for matrix in state.values())):
            raise diverged()

    def trained(self, state: State, losses: Losses) -> Trained:
        """Give a view of the model."""
        plan, inputs = self.plan, state["inputs"]
        predictor = Predictor(state["outputs"][: self.words - (self.paths is not None)], parents=self._parents)
        if plan.loss == "negative":  # It learns how much likelier than noise a word is.
            noise = self._counts.astype(np.float64) ** plan.noise_power
            bias = np.log(plan.negative * noise / noise.sum()).astype(np.float32)
            predictor = replace(predictor, bias=bias, is_odds=True)
        matrix, subwords = self.layout.split(inputs, plan.dim) if self.layout else (inputs, None)
        return Trained(matrix, predictor, losses, subwords)


def _marked(flags: np.ndarray) -> Rows:
    return np.flatnonzero(flags).astype(np.int32)


def _distinct(rows: Rows, size: int) -> Rows:
    flags = np.zeros(size, np.bool_)
    _mark(rows, flags)
    return _marked(flags)


@kernel
def _mark(rows: Rows, flags: np.ndarray) -> None:
    """NumPy would hold the GIL for this."""
    for i in range(len(rows)):
        flags[rows[i]] = True
