"""Skip-gram and CBOW on this machine's threads."""

from collections.abc import Iterator

from wordfield.base.arrays import Floats
from wordfield.compute.simd import aligned_rows
from wordfield.training.checkpoint import State
from wordfield.training.schedule import Round, plan_jobs
from wordfield.training.vocabulary import Text
from wordfield.training.word2vec.cpu import job_bounds
from wordfield.training.word2vec.hogwild import Hogwild, hot_rows
from wordfield.training.word2vec.lockstep import Lockstep
from wordfield.training.word2vec.objective import Objective, Word2vecModel


class Word2vec(Word2vecModel):
    """A `Trainer` that starts from random input vectors, or from `start`."""

    def __init__(self, objective: Objective, text: Text, start: Floats | None) -> None:
        state, self._threads = allocate(objective, text)
        super().__init__(objective, state, start)
        self._bounds, self.size, self.run = job_bounds(objective, text), len(text.ids), self._threads.run

    def rounds(self) -> Iterator[Round]:
        """Plan all epochs."""
        plan, count = self.objective.plan, len(self._bounds) - 1
        jobs = plan_jobs(self._bounds, plan.epochs, plan.learning_rate, plan.seed)
        return self._threads.rounds(jobs, count * plan.epochs, self.size // count)


def allocate(objective: Objective, text: Text) -> tuple[State, Hogwild | Lockstep]:
    """Return a state of zeros, as views of aligned matrices, and the threads that train those on the text."""
    plan, rows = objective.plan, objective.input_rows
    # Output rows that are never touched take no memory.
    inputs, outputs = (aligned_rows(rows + plan.threads * hot_rows(objective), plan.dim) for _ in range(2))
    threads = (Lockstep if plan.reproducible and plan.threads > 1 else Hogwild)(objective, text, inputs, outputs)
    return objective.state(inputs, outputs), threads
