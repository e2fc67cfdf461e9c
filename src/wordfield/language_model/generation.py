"""Sampling texts from a network, in batches."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Ids
from wordfield.language_model.settings import Sampling
from wordfield.language_model.tokens import END, UNKNOWN, context_after

if TYPE_CHECKING:
    from wordfield.language_model.network import Network

Slot = int | NDArray[np.bool_]  # A position in a text: the token that is forced there, or a mask of those allowed.

_BLOCK = 64


def continue_text(network: "Network", prompt: Ids, sampling: Sampling) -> Iterator[list[int]]:
    """Yield the rows that follow a prompt, up to the end of the line."""
    anything = np.arange(len(network.C)) != UNKNOWN
    first = anything if len(prompt) else anything & (np.arange(len(anything)) != END)
    return fill(network, prompt, [first] + [anything] * (sampling.max_tokens - 1), sampling)


def fill(network: "Network", prompt: Ids, slots: Sequence[Slot], sampling: Sampling) -> Iterator[list[int]]:
    """Yield, for each text, a row for each slot after the prompt. A text stops early at END."""
    random = np.random.default_rng(sampling.seed)
    opening = context_after(prompt, network.context)
    for batch in network.batches(sampling.n):
        texts: list[list[int]] = [[] for _ in range(batch.start, batch.stop)]
        active, contexts = np.arange(len(texts)), opening.repeat(len(texts), axis=0)
        for slot in slots:
            if isinstance(slot, int):
                rows = np.full(len(active), slot)
            else:
                rows = draw(network.logits(contexts), slot, sampling, random)
            contexts = np.column_stack([contexts[:, 1:], rows.astype(np.int32)])[rows != END]
            active, rows = active[rows != END], rows[rows != END]
            if not len(active):
                break
            for text, row in zip(active.tolist(), rows.tolist(), strict=True):
                texts[text].append(row)
        yield from texts


def draw(
    logits: Floats, allowed: NDArray[np.bool_], sampling: Sampling, random: np.random.Generator
) -> NDArray[np.intp]:
    """Sample a column for each row of logits, which are overwritten."""
    logits += np.where(allowed, 0, -np.inf).astype(np.float32)
    if sampling.temperature < 1e-6:
        return np.asarray(logits.argmax(axis=1))
    logits -= logits.max(axis=1, keepdims=True)
    logits /= sampling.temperature
    weights = np.exp(logits, out=logits)
    if sampling.top_k or sampling.top_p is not None:
        weights *= weights >= _lowest_kept(weights, sampling)
    # First a block, then a column in it: a cumulative sum over whole rows would take most of the time.
    blocks = _pick(np.add.reduceat(weights, np.arange(0, weights.shape[1], _BLOCK), axis=1), random)
    columns = blocks[:, None] * _BLOCK + np.arange(_BLOCK)
    inside = np.take_along_axis(weights, columns % weights.shape[1], axis=1) * (columns < weights.shape[1])
    return blocks * _BLOCK + _pick(inside, random)


def _lowest_kept(weights: Floats, sampling: Sampling) -> Floats:
    """Top-p keeps the fewest likeliest tokens that have that fraction of the probability."""
    ranked = np.sort(weights, axis=1)[:, ::-1][:, : sampling.top_k]
    if sampling.top_p is None:
        return ranked[:, -1:]
    sums = ranked.cumsum(axis=1)
    return np.take_along_axis(ranked, (sums < sampling.top_p * sums[:, -1:]).sum(axis=1, keepdims=True), axis=1)


def _pick(weights: Floats, random: np.random.Generator) -> NDArray[np.intp]:
    sums = weights.cumsum(axis=1, dtype=np.float64)
    return np.asarray((sums <= random.random((len(sums), 1)) * sums[:, -1:]).sum(axis=1))
