"""Word2vec on threads that never see each other's work within a round, so that a run can be repeated exactly."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.compute.jit import kernel
from wordfield.compute.threads import mapped
from wordfield.training.sampling import Rows
from wordfield.training.schedule import Job, Outcome, Round, as_one, growing_rounds
from wordfield.training.vocabulary import Text
from wordfield.training.word2vec.network import Draw, Network, Used
from wordfield.training.word2vec.replicas import Replicas, merge, rate_gain

_MIN_ROUNDS = 60
_ROUND_GROWTH = 0.05
_MAX_JOBS = 10  # For a thread in a round. Copying and merging rows costs about a third of one job.
_MAX_PRODUCTS = 5e9  # For the same: Ctrl-C waits for a round.


class Lockstep:
    """Each thread is a replica. It numbers the rows that it uses from 0, and copies only those."""

    def __init__(self, network: Network, text: Text, inputs: Floats, outputs: Floats) -> None:
        self._network, self._sampler, self._threads = network, network.sampler(text), network.plan.threads
        self._products = network.products(network.reach(text))
        self._inputs = Replicas(inputs[: network.rows], self._threads)
        self._outputs = Replicas(outputs[: network.words], self._threads)

    def rounds(self, jobs: Iterable[Job], count: int, job_tokens: int) -> Iterator[Round]:
        """Group `count` jobs of about so many tokens."""
        most = min(count / self._threads / _MIN_ROUNDS, _MAX_JOBS, _MAX_PRODUCTS / self._products / job_tokens)
        return growing_rounds(jobs, self._threads, int(most), _ROUND_GROWTH)

    def run(self, rounds: Iterable[Round]) -> Generator[Outcome, None, None]:
        """Train the replicas, then merge them, round after round."""
        threads = self._threads
        for jobs in rounds:
            drawn = mapped(self._draw, [jobs[replica::threads] for replica in range(min(threads, len(jobs)))], threads)
            self._inputs.make_room(max(max(len(used.inputs), len(used.named)) for _, used in drawn))
            self._outputs.make_room(max(len(used.outputs) for _, used in drawn))
            outcomes = mapped(lambda own: self._train(own[0], *own[1]), enumerate(drawn), threads)
            merge([self._inputs, self._outputs], threads)
            yield as_one(list(chain(*outcomes)))

    def _draw(self, jobs: Sequence[Job]) -> tuple[list[Draw], Used]:
        network, gain = self._network, rate_gain(self._threads, self._network.plan)
        draws = [network.draw(self._sampler, replace(job, rate=job.rate * gain)) for job in jobs]
        return draws, network.used(draws)

    def _train(self, replica: int, draws: list[Draw], used: Used) -> list[Outcome]:
        network = self._network
        # The kernel takes one number for a word's input, output, bag and path.
        numbers = _numbering(used.named, network.words)
        for draw in draws:
            _renumber(draw.windows.words, numbers)
            _renumber(draw.noise, numbers)
        places, bags, paths = numbers[used.words], None, None
        if network.layout:
            starts, members = network.bags_of(used.words)
            _renumber(members, _numbering(used.inputs, network.rows))
            bags = starts[np.searchsorted(used.words, np.append(used.named, network.words))], members
            places = _first(len(used.inputs))
        if network.paths is not None:
            paths = network.paths[used.words]
            paths = np.where(paths < 0, paths, 2 * _numbering(used.outputs, network.words)[paths >> 1] + (paths & 1))
        inputs = self._inputs.copy(replica, used.inputs, places)
        outputs = self._outputs.copy(replica, used.outputs, _first(len(used.outputs)))
        return list(map(network.view(inputs, outputs, bags, paths).train, draws))


def _first(count: int) -> Rows:
    return np.arange(count, dtype=np.int32)


def _numbering(rows: Rows, size: int) -> Rows:
    """Make the table that gives each of the rows its place among them."""
    numbers = np.zeros(size, np.int32)
    numbers[rows] = _first(len(rows))
    return numbers


@kernel
def _renumber(rows: Rows, numbers: Rows) -> None:
    for i in range(len(rows)):
        rows[i] = numbers[rows[i]]
