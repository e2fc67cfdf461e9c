"""GloVe from start to end: count, set the biases, fit."""

import math
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from wordfield.base.arrays import Doubles, Floats
from wordfield.base.checks import diverged
from wordfield.base.progress import Note, Progress
from wordfield.training.glove.blocks import Blocks, arrange, counter
from wordfield.training.glove.kernels import BIAS, Model
from wordfield.training.glove.spill import Shelf
from wordfield.training.loop import Losses
from wordfield.training.memory import size_name
from wordfield.training.schedule import Outcome, Round
from wordfield.training.settings import Plan
from wordfield.training.trained import Trained, starting_rows
from wordfield.training.vocabulary import Text
from wordfield.vectors.predictor import Predictor


class GloveModel:
    """What every `Trainer` of GloVe has. Vectors are random, or both sides are at `start`."""

    def __init__(self, totals: Doubles, plan: Plan, start: Floats | None) -> None:
        random, words = np.random.default_rng(plan.seed), len(totals)
        sums = np.ones((words, 2, 4), np.float32)
        # The biases that would fit if words met by chance: X_ij = X_i X_j / total.
        sums[..., BIAS] = np.log(np.maximum(totals, 1e-9) / np.sqrt(totals.sum()))[:, None]
        one, other = (starting_rows(words, plan.dim, start, random) for _ in range(2))
        self.plan, self.model = plan, Model(one, other, sums, plan.dim)
        self.state = {"words": one[:, : plan.dim], "contexts": other[:, : plan.dim], "sums": sums}

    def check(self, losses: Losses) -> None:
        """Refuse a model that ran away."""
        if not math.isfinite(self.model.words.sum() + self.model.contexts.sum()):
            raise diverged()

    def trained(self, losses: Losses) -> Trained:
        """Give a view of the model."""
        predictor = Predictor(self.state["contexts"], self.model.state[:, 1, BIAS].copy())
        return Trained(self.state["words"], predictor, losses)


class Glove(GloveModel):
    """A `Trainer` on this machine's threads. Half of `memory` is for counting, and half for what was counted."""

    def __init__(
        self, text: Text, words: int, plan: Plan, start: Floats | None, memory: int, progress: Progress
    ) -> None:
        counting, shelf = counter(words, plan, plan.threads), Shelf(memory / 2)
        keep = partial(arrange, groups=counting.groups, plan=plan, shelf=shelf)
        self._blocks = Blocks(list(chain(*counting.count(text, plan.threads, memory, keep))), shelf, plan)
        self.size = self._blocks.size
        on_disk = f", of which {size_name(shelf.spilled)} wait on disk" if shelf.spilled else ""
        progress(Note(f"Counted {self.size:,} distinct pairs of words{on_disk}."))
        super().__init__(self._blocks.totals(words), plan, start)

    def rounds(self) -> Iterator[Round]:
        """Plan all epochs."""
        return ([job] for job in self._blocks.jobs(self.plan.epochs, self.plan.seed))

    def run(self, rounds: Iterable[Round]) -> Generator[Outcome, None, None]:
        """Train."""
        return self._blocks.fit(self.model, chain.from_iterable(rounds))
