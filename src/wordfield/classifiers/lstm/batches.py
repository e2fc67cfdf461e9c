"""Sentences in padded batches."""

from collections.abc import Iterator

import numpy as np

from wordfield.base.arrays import Indices, Mask
from wordfield.classifiers.sentences import Tokens

_BATCH_TOKENS = 1 << 14  # With padding. A longer sentence is a batch of its own.


def batches(tokens: Tokens, rows: Indices, max_rows: int) -> Iterator[Indices]:
    """Group sentences of similar length, so that little of a batch is padding. Yield indices in `rows`."""
    lengths = np.diff(tokens.offsets)[rows]
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        size = min(max_rows, max(_BATCH_TOKENS // max(lengths[order[0]], 1), 1))
        yield order[:size]
        order = order[size:]


def padded(tokens: Tokens, rows: Indices) -> tuple[Indices, Mask]:
    """Return step x sentence token ids, padded with -1; and the mask of real steps, always with the first."""
    starts, lengths = tokens.offsets[rows], tokens.offsets[rows + 1] - tokens.offsets[rows]
    steps = np.arange(max(lengths.max(), 1))[:, None]
    words = np.full((len(steps), len(rows)), -1)
    words[steps < lengths] = tokens.ids[(starts + steps)[steps < lengths]]
    return words, steps < np.maximum(lengths, 1)
