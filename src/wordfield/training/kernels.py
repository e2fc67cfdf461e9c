"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013, arXiv 1310.4546).

An input vector x meets output vectors u_j, each with a sign y_j: +1 for the word that really
occurred and -1 for a noise word. With z_j = y_j (x . u_j),

    loss = sum_j ln(1 + exp(-z_j))        g_j = rate * y_j * sigmoid(-z_j)
    x += sum_j g_j u_j                    u_j += g_j x

Skip-gram's inputs are a window's context words, and CBOW's one input is their mean. All inputs of a
window share its noise words (Ji et al. 2016, arXiv 1604.04661), so the step is a small matrix
product, a *tile*, that runs in registers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.compute.jit import inlined, kernel
from wordfield.compute.simd import (
    CACHE_LINE,
    LANES,
    Lanes,
    add_to,
    aligned_rows,
    broadcast,
    copysign,
    load,
    minimum,
    prefetch,
    store,
    sums,
)

Floats = NDArray[np.float32]
Rows = NDArray[np.int32]

TILE_OUTPUTS = 6  # With their changes and one input, they fill AVX2's 16 registers.
TILE_INPUTS = 12  # A tile sums stale gradients, so wide windows are cut up to stay stable.
SAFE_REPEATS = 2  # Times that a word may stand in one window before the step is shortened.
AHEAD = 8  # Windows between asking for a row from memory and using it.
# Fetching noise rows is the largest cost, so a draw serves several windows. They lie SLOTS apart,
# so that each input still meets fresh noise words.
SLOTS = 32
NOISE_USES = 4


class Model(NamedTuple):
    """One thread's view of the model. Threads write to the same matrices without locks."""

    inputs: Floats
    outputs: Floats
    noise_share: NDArray[np.uint32]  # With the next, the noise distribution's alias table.
    noise_alias: Rows
    negative: int
    cbow: bool
    hot: int  # Rows below this have a copy for each thread,
    hot_offset: int  # this far down the matrices.


class Windows(NamedTuple):
    """A stretch of text after subsampling: word i has the context words[first[i] : end[i]], less itself."""

    words: Rows
    first: Rows
    end: Rows


class Scratch(NamedTuple):
    """One thread's working memory."""

    context: Rows  # (2 * window + 1,) input rows
    noise: Rows  # (SLOTS, negative)
    targets: Rows  # (SLOTS * tiles, TILE_OUTPUTS) output rows
    signs: Floats  # (SLOTS * tiles, LANES) y for each target, 0 for a place left empty
    steps: Floats  # (TILE_INPUTS, LANES) g
    hidden: Floats  # (2, dim) CBOW's mean, after and before its update
    tally: Floats  # (1, LANES) where the loss leaves its register

    @classmethod
    def create(cls, dim: int, window: int, negative: int) -> "Scratch":
        """Allocate for these settings."""
        tiles = -(-(negative + 1) // TILE_OUTPUTS)
        return cls(
            context=np.zeros(2 * window + 1, np.int32),
            noise=np.zeros((SLOTS, negative), np.int32),
            targets=np.zeros((SLOTS * tiles, TILE_OUTPUTS), np.int32),
            signs=aligned_rows(SLOTS * tiles, LANES),
            steps=aligned_rows(TILE_INPUTS, LANES),
            hidden=aligned_rows(2, dim),
            tally=aligned_rows(1, LANES),
        )


@inlined
def random_bits(counter: int) -> np.uint64:
    """SplitMix64: 64 random bits for each value of a counter."""
    bits = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def below(bits: np.uint64, bound: int) -> np.int64:
    """Turn the upper 32 of 64 random bits into a number from 0 to bound - 1."""
    return np.int64((bits >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32))


@kernel
def draw_windows(
    ids: Rows,
    line_ends: NDArray[np.int64],
    rows: Rows,
    keep: NDArray[np.uint32],
    window: int,
    seed: int,
    windows: Windows,
) -> int:
    """Subsample a stretch of text, draw each remaining word's radius, and return how many remain."""
    words, first, end = windows
    count = position = 0
    for line in range(len(line_ends)):
        line_start = count
        while position < line_ends[line]:
            token = ids[position]
            bits = random_bits(seed + position)
            words[count] = rows[token]
            end[count] = 1 + below(bits, window)
            count += np.uint32(bits) < keep[token]  # No branch: it would be unpredictable.
            position += 1
        if count - line_start < 2:  # A word alone has no context.
            count = line_start
        for i in range(line_start, count):
            radius = end[i]
            first[i] = max(i - radius, line_start)
            end[i] = min(i + radius + 1, count)
    return count


@inlined
def logistic(z: Lanes) -> tuple[Lanes, Lanes]:
    """Return sigmoid(-z) and ln(1 + exp(-z)), each to about 1e-4."""
    size = copysign(z, 1.0)
    t = minimum(size, 16.0) * (-1 / 16)
    e = 1.0 + t * (1.0 + t * (0.4991 + t * 0.1497))  # exp(t), closest where it matters: near 0
    e = e * e
    e = e * e
    e = e * e
    e = e * e  # exp(-|z|)
    log1p = e * (0.99949556 + e * (-0.49190896 + e * (0.28947478 + e * (-0.13606275 + e * 0.03215845))))
    return 0.5 - copysign(1.0 / (1.0 + e) - 0.5, z), log1p + 0.5 * (size - z)


@inlined
def update_tile(
    inputs: Floats, rows: Rows, start: int, stop: int, outputs: Floats, tile: int, rate: np.float32, scratch: Scratch
) -> Lanes:
    """Take one gradient step of inputs[rows[start:stop]] against one tile's targets; return the loss."""
    targets, steps = scratch.targets, scratch.steps
    t0, t1, t2 = targets[tile, 0], targets[tile, 1], targets[tile, 2]
    t3, t4, t5 = targets[tile, 3], targets[tile, 4], targets[tile, 5]
    signs = load(scratch.signs, tile, 0)
    loss = zero = broadcast(0.0)
    count = np.uint64(stop - start)
    base = np.uint64(start)
    width = inputs.shape[1]

    for i in range(count):
        row = rows[base + i]
        s0 = s1 = s2 = s3 = s4 = s5 = zero
        for d in range(0, width, LANES):
            x = load(inputs, row, d)
            s0 += x * load(outputs, t0, d)
            s1 += x * load(outputs, t1, d)
            s2 += x * load(outputs, t2, d)
            s3 += x * load(outputs, t3, d)
            s4 += x * load(outputs, t4, d)
            s5 += x * load(outputs, t5, d)
        store(steps, i, 0, sums((s0, s1, s2, s3, s4, s5)))

    for i in range(count):
        error, losses = logistic(signs * load(steps, i, 0))
        store(steps, i, 0, signs * rate * error)
        loss += losses

    for d in range(0, width, LANES):
        u0, u1, u2 = load(outputs, t0, d), load(outputs, t1, d), load(outputs, t2, d)
        u3, u4, u5 = load(outputs, t3, d), load(outputs, t4, d), load(outputs, t5, d)
        s0 = s1 = s2 = s3 = s4 = s5 = zero
        for i in range(count):
            row = rows[base + i]
            g0, g1, g2, g3, g4, g5 = steps[i, 0], steps[i, 1], steps[i, 2], steps[i, 3], steps[i, 4], steps[i, 5]
            x = load(inputs, row, d)
            store(inputs, row, d, x + g0 * u0 + g1 * u1 + g2 * u2 + g3 * u3 + g4 * u4 + g5 * u5)
            s0 += g0 * x
            s1 += g1 * x
            s2 += g2 * x
            s3 += g3 * x
            s4 += g4 * x
            s5 += g5 * x
        add_to(outputs, t0, d, s0)
        add_to(outputs, t1, d, s1)
        add_to(outputs, t2, d, s2)
        add_to(outputs, t3, d, s3)
        add_to(outputs, t4, d, s4)
        add_to(outputs, t5, d, s5)
    return loss * signs * signs


@inlined
def prefetch_row(matrix: Floats, row: int) -> None:
    """Start fetching a whole row."""
    for d in range(0, matrix.shape[1], CACHE_LINE):
        prefetch(matrix, row, d)


@inlined
def choose_targets(model: Model, word: int, position: int, seed: int, scratch: Scratch) -> None:
    """Fill a window's slot with its word and noise words, and start fetching their rows."""
    slot, lap = position % SLOTS, position // SLOTS
    noise = scratch.noise
    if lap == 0 or (lap + slot) % NOISE_USES == 0:
        for k in range(model.negative):
            bits = random_bits(seed + position * model.negative + k)
            bucket = below(bits, len(model.noise_alias))
            alias = model.noise_alias[bucket]
            row = bucket if np.uint32(bits) < model.noise_share[bucket] else alias
            noise[slot, k] = row + (row < model.hot) * model.hot_offset
            prefetch_row(model.outputs, noise[slot, k])
    prefetch_row(model.outputs, word)
    tile = slot * (len(scratch.targets) // SLOTS)
    scratch.targets[tile, 0] = word
    scratch.signs[tile, 0] = 1
    place = 1
    for k in range(model.negative):
        if place == TILE_OUTPUTS:
            tile, place = tile + 1, 0
        scratch.targets[tile, place] = noise[slot, k]
        scratch.signs[tile, place] = 0 if noise[slot, k] == word else -1
        place += 1


@kernel
def train_windows(
    model: Model, windows: Windows, count: int, rate: float, seed: int, scratch: Scratch
) -> tuple[float, int]:
    """Take a step for each window; return the summed loss and the number of predictions behind it."""
    words, first, end = windows
    inputs, context, hidden = model.inputs, scratch.context, scratch.hidden
    width = inputs.shape[1]
    tiles = len(scratch.targets) // SLOTS
    loss = broadcast(0.0)
    predictions = 0
    for i in range(count):
        words[i] += (words[i] < model.hot) * model.hot_offset
    for i in range(-AHEAD, count):
        if i + AHEAD < count:
            choose_targets(model, words[i + AHEAD], i + AHEAD, seed, scratch)
            prefetch_row(inputs, words[min(i + AHEAD + 5, count - 1)])
        if i < 0:
            continue
        size = end[i] - first[i] - 1
        repeats = 1
        for k in range(size):
            j = first[i] + k
            context[k] = words[j + (j >= i)]
            repeats += context[k] == words[i]
        # A row that stands in a window many times takes many stale steps at once, and would overshoot.
        # How often the centre word recurs is a cheap estimate of how many.
        step = np.float32(rate * min(1.0, SAFE_REPEATS / repeats))
        tile = i % SLOTS * tiles
        if model.cbow:
            share = np.float32(1) / np.float32(size)
            for d in range(0, width, LANES):
                total = broadcast(0.0)
                for k in range(size):
                    total += load(inputs, context[k], d)
                store(hidden, 0, d, total * share)
                store(hidden, 1, d, total * share)
            context[size] = 0  # The tile's one input is row 0 of `hidden`.
            for t in range(tile, tile + tiles):
                loss += update_tile(hidden, context, size, size + 1, model.outputs, t, step, scratch)
            for d in range(0, width, LANES):
                change = load(hidden, 0, d) - load(hidden, 1, d)
                for k in range(size):
                    add_to(inputs, context[k], d, change)
            predictions += 1
        else:
            for start in range(0, size, TILE_INPUTS):
                for t in range(tile, tile + tiles):
                    stop = min(start + TILE_INPUTS, size)
                    loss += update_tile(inputs, context, start, stop, model.outputs, t, step, scratch)
            predictions += size
    store(scratch.tally, 0, 0, sums((loss,)))
    return scratch.tally[0, 0], predictions
