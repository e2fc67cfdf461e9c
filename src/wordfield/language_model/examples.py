"""A stream of tokens as examples to predict: pieces of lines, and batches of those."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Ids, Indices, Mask
from wordfield.language_model.tokens import END

MAX_PIECE = 128


class Examples(NamedTuple):
    """Piece i is the tokens `stream[starts[i] : stops[i]]`, of the line whose first token is at `lines[i]`."""

    stream: Ids
    lines: Indices
    starts: Indices
    stops: Indices

    @classmethod
    def all_of(cls, stream: Ids, longest: int = MAX_PIECE) -> "Examples":
        """Take every token after the opening END. A longer line than `longest` is split evenly."""
        bounds = np.flatnonzero(stream == END) + 1
        lengths = np.diff(bounds)
        counts = -(-lengths // longest)
        line = np.repeat(np.arange(len(counts)), counts)
        starts = bounds[line] + _ranges(counts) * lengths[line] // counts[line]
        return cls(stream, bounds[line], starts, np.append(starts[1:], len(stream)))

    @property
    def size(self) -> int:
        """The number of tokens to predict."""
        return int((self.stops - self.starts).sum())

    def only(self, pieces: Indices) -> "Examples":
        """Keep some of the pieces."""
        return Examples(self.stream, self.lines[pieces], self.starts[pieces], self.stops[pieces])

    def positions(self) -> Indices:
        """Return the position in the stream of each token to predict."""
        lengths = self.stops - self.starts
        return np.repeat(self.starts, lengths) + _ranges(lengths)

    def batches(self, tokens: int, run_up: int, random: np.random.Generator | None = None) -> list[Indices]:
        """Group pieces of like length, so that few are padded. With `random`, the groups differ but not their sizes."""
        lengths = self.stops - self._firsts(run_up)
        order = np.argsort(-lengths - (random.random(len(lengths)) if random else 0), kind="stable")
        return list(_groups(order, lengths, tokens))

    def padded(self, run_up: int) -> tuple[Ids, Mask, Ids]:
        """Return the tokens to read (pieces, steps), those after which one is to be predicted, and those targets.

        A piece is read from the END before its line, or else from `run_up` tokens before its start.
        """
        firsts = self._firsts(run_up)
        positions = firsts[:, None] + np.arange((self.stops - firsts).max())
        is_scored = (positions >= self.starts[:, None]) & (positions < self.stops[:, None])
        return self.stream.take(positions - 1, mode="clip"), is_scored, self.stream[positions[is_scored]]

    def _firsts(self, run_up: int) -> Indices:
        return np.maximum(self.starts - run_up, self.lines)


def contexts_at(stream: Ids, positions: Indices, width: int) -> Ids:
    """Return the tokens before each position, oldest first. Those of an earlier line become END."""
    nearest_first = stream[np.maximum(positions[:, None] - np.arange(1, width + 1), 0)]
    nearest_first[np.logical_or.accumulate(nearest_first == END, axis=1)] = END
    return np.ascontiguousarray(nearest_first[:, ::-1])


def _ranges(lengths: Indices) -> Indices:
    """Concatenate range(length) of each."""
    return np.asarray(np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths))


def _groups(longest_first: Indices, lengths: Indices, tokens: int) -> Iterator[Indices]:
    while len(longest_first):
        count = max(round(tokens / lengths[longest_first[0]]), 1)
        yield longest_first[:count]
        longest_first = longest_first[count:]
