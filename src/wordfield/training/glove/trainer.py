"""GloVe from start to end: count, set the biases, fit."""

import math
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from wordfield.base.arrays import Doubles, Floats
from wordfield.base.checks import diverged
from wordfield.base.progress import Note, Progress
from wordfield.compute.simd import aligned_rows
from wordfield.training.checkpoint import State
from wordfield.training.glove.blocks import Blocks, make_blocks, pair_counter
from wordfield.training.glove.kernels import BIAS, Model
from wordfield.training.glove.spill import SpillStore
from wordfield.training.memory import size_name
from wordfield.training.schedule import JobResult, Round
from wordfield.training.settings import Plan
from wordfield.training.trained import Losses, Trained, initialize
from wordfield.training.vocabulary import Text
from wordfield.vectors.predictor import Predictor


def allocate(words: int, dim: int) -> tuple[Model, State]:
    """Return a model of zero vectors for the kernel, and views of its arrays without padding."""
    model = Model(aligned_rows(words, dim), aligned_rows(words, dim), np.ones((words, 2, 4), np.float32), dim)
    return model, {"words": model.words[:, :dim], "contexts": model.contexts[:, :dim], "sums": model.state}


class GloveModel:
    """The base of every GloVe `Trainer`. Word and context vectors are random, or both are `start`."""

    def __init__(self, totals: Doubles, plan: Plan, start: Floats | None) -> None:
        random = np.random.default_rng(plan.seed)
        self.plan, (self.model, self.state) = plan, allocate(len(totals), plan.dim)
        initialize(self.state["words"], start, random)
        initialize(self.state["contexts"], start, random)
        # The biases that would fit independent words: X_ij = X_i X_j / total.
        self.model.state[..., BIAS] = np.log(np.maximum(totals, 1e-9) / np.sqrt(totals.sum()))[:, None]

    def check(self, losses: Losses) -> None:
        """Refuse a model that diverged."""
        if not math.isfinite(self.model.words.sum() + self.model.contexts.sum()):
            raise diverged()

    def trained(self, losses: Losses) -> Trained:
        """Return a view of the model."""
        predictor = Predictor(self.state["contexts"], self.model.state[:, 1, BIAS].copy())
        return Trained(self.state["words"], predictor, losses)


class Glove(GloveModel):
    """A `Trainer` on this machine's threads. Half of `memory` is for counting, and half for storing the counts."""

    def __init__(
        self, text: Text, words: int, plan: Plan, start: Floats | None, memory: int, progress: Progress
    ) -> None:
        counter, store = pair_counter(words, plan, plan.threads), SpillStore(memory / 2)
        to_blocks = partial(make_blocks, groups=counter.groups, plan=plan, store=store)
        self._blocks = Blocks(list(chain(*counter.count(text, plan.threads, memory, to_blocks))), store, plan)
        self.size = self._blocks.size
        on_disk = f", of which {size_name(store.spilled)} are on disk" if store.spilled else ""
        progress(Note(f"Counted {self.size:,} distinct pairs of words{on_disk}."))
        super().__init__(self._blocks.totals(words), plan, start)

    def rounds(self) -> Iterator[Round]:
        """Plan all epochs."""
        return ([job] for job in self._blocks.jobs(self.plan.epochs, self.plan.seed))

    def run(self, rounds: Iterable[Round]) -> Generator[JobResult, None, None]:
        """Train."""
        return self._blocks.fit(self.model, chain.from_iterable(rounds))
