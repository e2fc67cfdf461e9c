"""Sampling texts from a network, in batches."""

from collections.abc import Iterator

import numpy as np

from wordfield.base.arrays import Floats, Ids, Indices, slices
from wordfield.language_model.network import Network, select
from wordfield.language_model.settings import Sampling
from wordfield.language_model.tokens import END, UNKNOWN

MAX_LOGITS = 1 << 21  # Held at once, whatever the vocabulary.
_BLOCK = 64


def continue_text(network: Network, prompt: Ids, sampling: Sampling) -> Iterator[list[int]]:
    """Yield, for each text, the rows that follow a prompt up to the end of the line."""
    random, (opening, first_features) = np.random.default_rng(sampling.seed), network.after(prompt)
    for batch in slices(sampling.n, batch_size(network)):
        texts: list[list[int]] = [[] for _ in range(batch.start, batch.stop)]
        active, copies = np.arange(len(texts)), np.zeros(len(texts), np.intp)
        state, features = select(opening, copies), first_features[copies]
        for step in range(sampling.max_tokens):
            logits = network.softmax.logits(features)
            logits[:, [UNKNOWN] if step or len(prompt) else [UNKNOWN, END]] = -np.inf
            goes_on = (rows := draw(logits, sampling, random)[:, 0]) != END
            active, rows = active[goes_on], rows[goes_on]
            if not len(active):
                break
            for text, row in zip(active.tolist(), rows.tolist(), strict=True):
                texts[text].append(row)
            state, features = network.read(select(state, goes_on), rows)
        yield from texts


def batch_size(network: Network) -> int:
    """Return how many texts can be written at once in little memory."""
    plan = network.plan
    return max(MAX_LOGITS // max(network.tokens, 4 * plan.hidden, plan.context * plan.dim), 1)


def draw(logits: Floats, sampling: Sampling, random: np.random.Generator, count: int = 1) -> Indices:
    """Sample `count` columns for each row of logits, which are overwritten.

    They differ, as far as any are left to draw. After that the first is repeated.
    """
    drawn, rows = np.zeros((len(logits), count), np.intp), np.arange(len(logits))
    is_greedy = sampling.temperature < 1e-6
    weights, nothing = (logits, -np.inf) if is_greedy else (_weights(logits, sampling), 0)
    for turn in range(count):
        columns = weights.argmax(axis=1) if is_greedy else _pick_in_blocks(weights, random)
        drawn[:, turn] = np.where(weights[rows, columns] > nothing, columns, drawn[:, 0])
        weights[rows, columns] = nothing
    return drawn


def _weights(logits: Floats, sampling: Sampling) -> Floats:
    logits -= logits.max(axis=1, keepdims=True)
    logits /= sampling.temperature
    weights = np.exp(logits, out=logits)
    if sampling.top_k or sampling.top_p is not None:
        weights *= weights >= _lowest_kept(weights, sampling)
    return weights


def _pick_in_blocks(weights: Floats, random: np.random.Generator) -> Indices:
    """First a block, then a column in it: a cumulative sum over whole rows would take most of the time."""
    blocks = _pick(np.add.reduceat(weights, np.arange(0, weights.shape[1], _BLOCK), axis=1), random)
    columns = blocks[:, None] * _BLOCK + np.arange(_BLOCK)
    inside = np.take_along_axis(weights, columns % weights.shape[1], axis=1) * (columns < weights.shape[1])
    return np.asarray((blocks * _BLOCK + _pick(inside, random)) % weights.shape[1])


def _lowest_kept(weights: Floats, sampling: Sampling) -> Floats:
    """Top-p keeps the fewest likeliest tokens that have that fraction of the probability."""
    ranked = np.sort(weights, axis=1)[:, ::-1][:, : sampling.top_k]
    if sampling.top_p is None:
        return ranked[:, -1:]
    sums = ranked.cumsum(axis=1)
    return np.take_along_axis(ranked, (sums < sampling.top_p * sums[:, -1:]).sum(axis=1, keepdims=True), axis=1)


def _pick(weights: Floats, random: np.random.Generator) -> Indices:
    sums = weights.cumsum(axis=1, dtype=np.float64)
    return np.asarray((sums <= random.random((len(sums), 1)) * sums[:, -1:]).sum(axis=1))
