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
from wordfield.training.sampling import Rows, Windows

Floats = NDArray[np.float32]

TILE_OUTPUTS = 6  # With their changes and one input, they fill AVX2's 16 registers.
TILE_INPUTS = 12  # A tile sums stale gradients, so wide windows are cut up to stay stable.
SAFE_REPEATS = 2  # Times that a word may stand in one window before the step is shortened.
AHEAD = 8  # Windows between asking for a row from memory and using it.
# Fetching noise rows is the largest cost, so a draw serves several windows. They lie far enough apart
# that each input still meets fresh noise words.
NOISE_USES = 4
NOISE_GAP = 32


class Model(NamedTuple):
    """One thread's view of the model. Threads write to the same matrices without locks."""

    inputs: Floats
    outputs: Floats
    negative: int
    cbow: bool
    hot: int  # Rows below this have a copy for each thread,
    hot_offset: int  # this far down the matrices.


class Scratch(NamedTuple):
    """One thread's working memory."""

    context: Rows  # (2 * window + 1,) input rows
    targets: Rows  # (tiles, TILE_OUTPUTS) output rows
    signs: Floats  # (tiles, LANES) y for each target, 0 for a place left empty
    steps: Floats  # (TILE_INPUTS, LANES) g
    hidden: Floats  # (2, dim) CBOW's mean, after and before its update
    tally: Floats  # (1, LANES) where the loss leaves its register

    @classmethod
    def create(cls, dim: int, window: int, negative: int) -> "Scratch":
        """Allocate for these settings."""
        tiles = -(-(negative + 1) // TILE_OUTPUTS)
        return cls(
            context=np.zeros(2 * window + 1, np.int32),
            targets=np.zeros((tiles, TILE_OUTPUTS), np.int32),
            signs=aligned_rows(tiles, LANES),
            steps=aligned_rows(TILE_INPUTS, LANES),
            hidden=aligned_rows(2, dim),
            tally=aligned_rows(1, LANES),
        )


def noise_needed(windows: int, negative: int) -> int:
    """Count the noise words that `train_windows` reads."""
    return ((windows + AHEAD) // NOISE_USES + 1 + NOISE_GAP) * negative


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

    for i in range(0, stop - start, 2):  # Two inputs share each load of an output.
        row, other = rows[start + i], rows[min(start + i + 1, stop - 1)]
        s0 = s1 = s2 = s3 = s4 = s5 = r0 = r1 = r2 = r3 = r4 = r5 = zero
        for d in range(0, width, LANES):
            x, y = load(inputs, row, d), load(inputs, other, d)
            u0, u1, u2 = load(outputs, t0, d), load(outputs, t1, d), load(outputs, t2, d)
            u3, u4, u5 = load(outputs, t3, d), load(outputs, t4, d), load(outputs, t5, d)
            s0, r0, s1, r1, s2, r2 = s0 + x * u0, r0 + y * u0, s1 + x * u1, r1 + y * u1, s2 + x * u2, r2 + y * u2
            s3, r3, s4, r4, s5, r5 = s3 + x * u3, r3 + y * u3, s4 + x * u4, r4 + y * u4, s5 + x * u5, r5 + y * u5
        store(steps, i, 0, sums((s0, s1, s2, s3, s4, s5)))
        store(steps, i + 1, 0, sums((r0, r1, r2, r3, r4, r5)))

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
def noise_word(noise: Rows, use: int, negative: int) -> int:
    """Return the noise word of one use, counted over all windows. Several cursors follow each other through."""
    place, cursor = np.uint64(use) // np.uint64(NOISE_USES), np.uint64(use) % np.uint64(NOISE_USES)
    return noise[place + cursor * np.uint64(negative * NOISE_GAP // NOISE_USES)]  # type: ignore[no-any-return]


@inlined
def choose_noise(model: Model, word: int, position: int, noise: Rows, scratch: Scratch) -> None:
    """Make a window's targets its word and noise words, and start fetching the noise of a later window."""
    negative = model.negative
    later = (position + AHEAD) * negative
    for use in range(later | (NOISE_USES - 1), later + negative, NOISE_USES):  # The leading cursor's uses.
        prefetch_row(model.outputs, noise_word(noise, use, negative))
    scratch.targets[0, 0], scratch.signs[0, 0] = word, 1
    tile, place = 0, 1
    for k in range(negative):
        if place == TILE_OUTPUTS:
            tile, place = tile + 1, 0
        row = noise_word(noise, position * negative + k, negative)
        scratch.targets[tile, place], scratch.signs[tile, place] = row, 0 if row == word else -1
        place += 1


@kernel
def train_windows(
    model: Model, windows: Windows, count: int, noise: Rows, rate: float, scratch: Scratch
) -> tuple[float, int]:
    """Take a step for each window; return the summed loss and the number of predictions behind it."""
    words, first, end = windows
    inputs, context, hidden = model.inputs, scratch.context, scratch.hidden
    width = inputs.shape[1]
    tiles = len(scratch.targets)
    loss = broadcast(0.0)
    predictions = 0
    for i in range(count):
        words[i] += (words[i] < model.hot) * model.hot_offset
    for i in range(len(noise)):
        noise[i] += (noise[i] < model.hot) * model.hot_offset
    for i in range(count):
        choose_noise(model, words[i], i, noise, scratch)
        prefetch_row(model.outputs, words[min(i + AHEAD, count - 1)])
        prefetch_row(inputs, words[min(i + AHEAD + 5, count - 1)])
        size = end[i] - first[i] - 1
        repeats = 1
        for k in range(size):
            j = first[i] + k
            context[k] = words[j + (j >= i)]
            repeats += context[k] == words[i]
        # A row that stands in a window many times takes many stale steps at once, and would overshoot.
        # How often the centre word recurs is a cheap estimate of how many.
        step = np.float32(rate * min(1.0, SAFE_REPEATS / repeats))
        if model.cbow:
            share = np.float32(1) / np.float32(size)
            for d in range(0, width, LANES):
                total = broadcast(0.0)
                for k in range(size):
                    total += load(inputs, context[k], d)
                store(hidden, 0, d, total * share)
                store(hidden, 1, d, total * share)
            context[size] = 0  # The tile's one input is row 0 of `hidden`.
            for t in range(tiles):
                loss += update_tile(hidden, context, size, size + 1, model.outputs, t, step, scratch)
            for d in range(0, width, LANES):
                change = load(hidden, 0, d) - load(hidden, 1, d)
                for k in range(size):
                    add_to(inputs, context[k], d, change)
            predictions += 1
        else:
            for start in range(0, size, TILE_INPUTS):
                for t in range(tiles):
                    stop = min(start + TILE_INPUTS, size)
                    loss += update_tile(inputs, context, start, stop, model.outputs, t, step, scratch)
            predictions += size
    store(scratch.tally, 0, 0, sums((loss,)))
    return scratch.tally[0, 0], predictions
