"""Skip-gram and CBOW on this machine's threads."""

from collections.abc import Generator, Iterable, Iterator
from functools import partial
from itertools import chain

from wordfield.base.arrays import Floats
from wordfield.compute.threads import running
from wordfield.training.loop import Losses
from wordfield.training.schedule import Job, Outcome, Round, plan_jobs
from wordfield.training.trained import Trained
from wordfield.training.vocabulary import Text
from wordfield.training.word2vec.hot_rows import HOT_ROWS, private_rows
from wordfield.training.word2vec.lockstep import Lockstep
from wordfield.training.word2vec.network import Network, View


class Word2vec:
    """A `Trainer` that starts from random input vectors, or from `start`."""

    def __init__(self, network: Network, text: Text, start: Floats | None) -> None:
        self._network, self._text, self.size = network, text, len(text.ids)
        inputs, outputs = network.matrices(start, spare_rows(network))
        self.state = network.state(inputs, outputs)
        self._team = team(network, text, inputs, outputs)

    def rounds(self) -> Iterator[Round]:
        """Plan all epochs."""
        plan = self._network.plan
        bounds = self._network.job_bounds(self._text, plan.threads)
        jobs = plan_jobs(bounds, plan.epochs, plan.learning_rate, plan.seed)
        return self._team.rounds(jobs, (len(bounds) - 1) * plan.epochs, bounds[-1] // (len(bounds) - 1))

    def run(self, rounds: Iterable[Round]) -> Generator[Outcome, None, None]:
        """Train."""
        return self._team.run(rounds)

    def check(self, losses: Losses) -> None:
        """Refuse a model that learned nothing, or that ran away."""
        self._network.check(self.state, losses)

    def trained(self, losses: Losses) -> Trained:
        """Give a view of the model."""
        return self._network.trained(self.state, losses)


def team(network: Network, text: Text, inputs: Floats, outputs: Floats) -> "Hogwild | Lockstep":
    """Choose how threads share the matrices, which must have `spare_rows`."""
    in_step = network.plan.reproducible and network.plan.threads > 1
    return (Lockstep if in_step else Hogwild)(network, text, inputs, outputs)


def spare_rows(network: Network) -> int:
    """Count the rows that hold the threads' own copies of hot rows."""
    return network.plan.threads * _hot_rows(network)


def _hot_rows(network: Network) -> int:
    if network.plan.threads == 1:
        return 0
    if network.plan.loss == "softmax":
        return network.words
    return min(HOT_ROWS * (8 if network.layout else 1), network.rows)


class Hogwild:
    """Threads write to the same matrices without locks (Niu et al. 2011, arXiv 1106.5730)."""

    def __init__(self, network: Network, text: Text, inputs: Floats, outputs: Floats) -> None:
        self._network, self._sampler = network, network.sampler(text)
        hot, layout = _hot_rows(network), network.layout
        self._workers = []
        for offset in (network.rows + thread * hot for thread in range(network.plan.threads)):
            bags = (layout.starts, layout.own_members(hot, offset)) if layout else None
            self._workers.append(partial(self._train, network.view(inputs, outputs, bags, network.paths, hot, offset)))

    def rounds(self, jobs: Iterable[Job], count: int, job_tokens: int) -> Iterator[Round]:
        """Each job stands alone."""
        return ([job] for job in jobs)

    def run(self, rounds: Iterable[Round]) -> Generator[Outcome, None, None]:
        """Hand each job to the first thread that is free."""
        with running(self._workers, chain.from_iterable(rounds)) as outcomes:
            yield from outcomes

    def _train(self, view: View, job: Job) -> Outcome:
        draw, model = self._network.draw(self._sampler, job), view.model
        with (
            private_rows(model.inputs, model.hot, model.hot_offset),
            private_rows(model.outputs, model.hot, model.hot_offset),
        ):
            return view.train(draw)
