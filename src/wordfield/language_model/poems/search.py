"""Filling in a poem, by a stochastic beam search.

A rule that only forbids characters leads a poem into corners, where all that are left make no sense. So each poem has
several drafts. At each position every draft draws a few allowed characters, and the likeliest of the longer drafts go
on.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wordfield.base.arrays import Floats, Indices, Mask, slices
from wordfield.language_model.generation import batch_size, draw
from wordfield.language_model.network import Network, select
from wordfield.language_model.poems.characters import BROKEN, TONES, Characters
from wordfield.language_model.poems.rhymes import GROUPS
from wordfield.language_model.poems.rules import Rules
from wordfield.language_model.settings import Sampling
from wordfield.language_model.softmax import log_sum_exp
from wordfield.language_model.tokens import END

OPEN = -1  # In place of a row: a position to fill.

_BEAM = 3, 2  # Drafts, and draws for each.
_COLD, _COLD_BEAM = 0.2, (12, 4)  # Below this temperature the likeliest poem is wanted, which takes a wider search.
_DOUBLING = 1.5  # Nats. Barred from repeating a character, a model doubles it too readily.
_CHOICE = 5  # A rhyme group should offer so many characters for each place.
_PULL = 6.0  # The nats that a subject adds to its own characters,
_SPENT = 0.5  # and the share of its pull that one of them uses up.


@dataclass(frozen=True)
class Task:
    """A poem to write."""

    rows: list[int]  # For each position.
    rules: Rules | None
    may_repeat: bool
    costs: Floats  # (V,): of each token, wherever it stands.
    subjects: Floats  # (subjects, V): how near each token is to each.


class _Drafts:
    """What the rules remember of each unfinished poem, a row for each."""

    def __init__(self, task: Task, characters: Characters, count: int, patterns: Indices) -> None:
        self._task, self._characters, self._patterns = task, characters, patterns
        self.rows = np.tile(task.rows, (count, 1))
        self._pulls = np.full((count, len(task.subjects)), _PULL, np.float32)
        rhymes = task.rules.rhymes if task.rules else []
        self._rhyme_at = {place: number for number, rhyme in enumerate(rhymes) for place in rhyme.places}
        self._groups = np.zeros((count, len(rhymes), GROUPS), bool)  # Those that each rhyme may still be in.
        for number, rhyme in enumerate(rhymes):
            groups = np.array(list(rhyme.groups))
            sizes = characters.in_group[groups].sum(axis=1)
            self._groups[:, number, groups[sizes >= min(_CHOICE * len(rhyme.places), sizes.max())]] = True
        if task.rules:
            self._tones = np.array([list(map(TONES.index, tones)) for tones in task.rules.tones])

    def costs(self, position: int) -> Floats:
        """Return the cost (drafts, V) of each token at a position."""
        if self._task.rules:
            costs = (self._characters.tone_costs + self._task.costs)[self._tones[self._patterns, position]]
        else:
            costs = np.tile(self._task.costs, (len(self.rows), 1))
        if (rhyme := self._rhyme_at.get(position)) is not None:
            options, which = np.unique(np.packbits(self._groups[:, rhyme], axis=1), axis=0, return_inverse=True)
            members = self._characters.in_group
            fits = np.array([members[np.flatnonzero(np.unpackbits(one))].any(axis=0) for one in options])
            costs += (np.float32(BROKEN) * ~fits)[which.ravel()]
        if not self._task.may_repeat:
            # The character just written may be doubled: it is left out, unless it stands elsewhere too.
            taken = self.rows[:, (self.rows[0] != OPEN) & (np.arange(self.rows.shape[1]) != position - 1)]
            costs[np.arange(len(costs))[:, None, None], self._characters.variants[taken]] += BROKEN
            if position:
                last = self.rows[:, position - 1, None]
                forms = self._characters.variants[last[:, 0]]
                costs[np.arange(len(costs))[:, None], forms] += np.where(forms == last, _DOUBLING, BROKEN)
        if len(self._task.subjects):
            costs -= self._pulls @ self._task.subjects
        return np.asarray(costs)

    def extend(self, parents: Indices, position: int, rows: Indices) -> None:
        """Replace the drafts by these ones, each with one more token."""
        self.rows, self._patterns, self._groups = self.rows[parents], self._patterns[parents], self._groups[parents]
        self.rows[:, position] = rows
        self._pulls = self._pulls[parents] * (1 - _SPENT * self._task.subjects.T[rows])
        if (rhyme := self._rhyme_at.get(position)) is not None and self._task.rows[position] == OPEN:
            readings = self._characters.in_group.T[rows]
            wanted = self._groups & ~readings[:, None]  # Where a poem changes its rhyme, the next is another.
            wanted[:, rhyme] = self._groups[:, rhyme] & readings
            self._groups = np.where(wanted.any(axis=2, keepdims=True), wanted, self._groups)


def search(network: Network, characters: Characters, task: Task, sampling: Sampling) -> Iterator[tuple[Indices, Mask]]:
    """Yield batches of poems as rows (poems, positions), and whether each had to break a rule."""
    random = np.random.default_rng(sampling.seed)
    beam = _COLD_BEAM if sampling.temperature < _COLD else _BEAM
    width, draws = beam if task.rules or len(task.subjects) else (1, 1)
    patterns = len(task.rules.tones) if task.rules else 1
    for batch in slices(sampling.n, max(batch_size(network) // width, 1)):
        poems = batch.stop - batch.start
        slots, firsts = np.tile(np.arange(width), poems), np.arange(poems)[:, None] * width
        drafts = _Drafts(task, characters, len(slots), slots % patterns)
        scores, broken = np.where(slots < patterns, 0, -np.inf), np.zeros(len(slots), bool)
        state, features = network.read(network.blank(len(slots)), np.full(len(slots), END))
        for position, given in enumerate([*task.rows, END]):
            logits = network.softmax.logits(features)
            if given == OPEN:
                costs = drafts.costs(position)
                rows = draw(logits - costs, sampling, random, draws)
                paid = np.take_along_axis(costs, rows, axis=1)
                paid[:, 1:][rows[:, 1:] == rows[:, :1]] = np.inf
            else:
                rows, paid = np.full((len(slots), 1), given), np.zeros((len(slots), 1), np.float32)
            totals = scores[:, None] + np.take_along_axis(logits, rows, axis=1) - paid - log_sum_exp(logits)[:, None]
            kept = np.argsort(-totals.reshape(poems, -1), axis=1, kind="stable")[:, :width] + firsts * rows.shape[1]
            parents, columns = np.divmod(kept.ravel(), rows.shape[1])
            scores, broken = totals[parents, columns], broken[parents] | (paid[parents, columns] > BROKEN / 2)
            if position < len(task.rows):
                drafts.extend(parents, position, rows[parents, columns])
                state, features = network.read(select(state, parents), rows[parents, columns])
        best = parents[::width]
        yield drafts.rows[best], broken[::width]
