"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013, arXiv 1310.4546).

An input vector x meets output vectors u_j, each with a sign y_j: +1 for the word that really
occurred and -1 for a noise word. With z_j = y_j (x . u_j),

    loss = sum_j ln(1 + exp(-z_j))        g_j = rate * y_j * sigmoid(-z_j)
    x += sum_j g_j u_j                    u_j += g_j x

Skip-gram's inputs are a window's context words, and CBOW's one input is their mean. All inputs of a
window share its noise words (Ji et al. 2016, arXiv 1604.04661), so the step is a small matrix
product, a *tile*, that runs in registers.

The variants change only what goes into the tile:

    hierarchical softmax   the outputs are the nodes above the word in a tree, and y is the turn taken at each
    softmax                the outputs are all words, and g_j = rate * ([j is the word] - softmax_j(x . u))
    subwords               x is the mean of a bag of rows, and each row gets x's whole change
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats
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
    load_eight,
    minimum,
    prefetch,
    store,
    sums,
)
from wordfield.training.sampling import Rows, Windows

TILE_OUTPUTS = 6  # With their changes and one input, they fill AVX2's 16 registers.
PACKED = LANES // 8  # Inputs whose scores share a register, with eight lanes each.
TILE_INPUTS = 12  # A tile sums stale gradients, so wide windows are cut up to stay stable.
SAFE_REPEATS = 2  # Times that a word may stand in one window before the step is shortened.
HARMLESS_OVERLAP = 0.1  # The share of a bag's change that may be made twice. Undoing it takes another pass.
AHEAD = 8  # Windows between asking for a row from memory and using it.
# Fetching noise rows is the largest cost, so a draw serves several windows. They lie far enough apart
# that each input still meets fresh noise words.
NOISE_USES = 4  # A power of two. It is doubled for CBOW, whose window has only one input.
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
    signs: Floats  # (tiles, 8) y for each target, 0 for a place left empty
    steps: Floats  # (TILE_INPUTS, 8) g
    hidden: Floats  # (2, dim) CBOW's mean, after and before its update
    tally: Floats  # (1, LANES) where the loss leaves its register

    @classmethod
    def create(cls, dim: int, window: int, targets: int) -> "Scratch":
        """Allocate for these settings."""
        tiles = -(-targets // TILE_OUTPUTS)
        return cls(
            context=np.zeros(2 * window + 1, np.int32),
            targets=np.zeros((tiles, TILE_OUTPUTS), np.int32),
            signs=np.zeros((tiles, 8), np.float32),
            steps=_score_rows(1),
            hidden=aligned_rows(2, dim),
            tally=aligned_rows(1, LANES),
        )


class Bags(NamedTuple):
    """For subwords: in one thread, word w stands for the input rows members[starts[w] : starts[w + 1]]."""

    starts: NDArray[np.int64]
    members: Rows
    means: Floats  # One thread's ring of the positions in reach: each one's mean, as it is being trained,
    before: Floats  # and as it came in.
    slots: Rows  # Where in the ring each position's mean lies. Repeats of a word share that of the latest.
    window: int

    @classmethod
    def create(cls, starts: NDArray[np.int64], members: Rows, dim: int, window: int) -> "Bags":
        """Allocate a ring whose length is a power of two."""
        length = 1 << (2 * window).bit_length()
        return cls(
            starts, members, aligned_rows(length, dim), aligned_rows(length, dim), np.zeros(length, np.int32), window
        )


class Softmax(NamedTuple):
    """One thread's room for the scores of all words."""

    words: int
    steps: Floats  # (tiles * TILE_INPUTS, 8)

    @classmethod
    def create(cls, words: int) -> "Softmax":
        """Allocate for a vocabulary."""
        return cls(words, _score_rows(-(-words // TILE_OUTPUTS)))


def _score_rows(tiles: int) -> Floats:
    return aligned_rows(tiles, TILE_INPUTS * 8).reshape(-1, 8)


def noise_needed(windows: int, negative: int, cbow: bool = False) -> int:
    """Count the noise words that `train_windows` reads."""
    return ((windows + AHEAD) // (NOISE_USES << cbow) + 1 + NOISE_GAP) * negative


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
def score_tile(inputs: Floats, rows: Rows, outputs: Floats, targets: Rows, scores: Floats) -> None:
    """Set scores[i, j] to inputs[rows[i]] . outputs[targets[j]]."""
    t0, t1, t2, t3, t4, t5 = targets[0], targets[1], targets[2], targets[3], targets[4], targets[5]
    zero, width = broadcast(0.0), inputs.shape[1]
    for i in range(0, len(rows), 2):  # Two inputs share each load of an output.
        row, other = rows[np.uint64(i)], rows[np.uint64(min(i + 1, len(rows) - 1))]
        s0 = s1 = s2 = s3 = s4 = s5 = r0 = r1 = r2 = r3 = r4 = r5 = zero
        for d in range(0, width, LANES):
            x, y = load(inputs, row, d), load(inputs, other, d)
            u0, u1, u2 = load(outputs, t0, d), load(outputs, t1, d), load(outputs, t2, d)
            u3, u4, u5 = load(outputs, t3, d), load(outputs, t4, d), load(outputs, t5, d)
            s0, r0, s1, r1, s2, r2 = s0 + x * u0, r0 + y * u0, s1 + x * u1, r1 + y * u1, s2 + x * u2, r2 + y * u2
            s3, r3, s4, r4, s5, r5 = s3 + x * u3, r3 + y * u3, s4 + x * u4, r4 + y * u4, s5 + x * u5, r5 + y * u5
        if PACKED == 2:
            store(scores, i, 0, sums((s0, s1, s2, s3, s4, s5, zero, zero, r0, r1, r2, r3, r4, r5)))
        else:
            store(scores, i, 0, sums((s0, s1, s2, s3, s4, s5)))
            store(scores, i + 1, 0, sums((r0, r1, r2, r3, r4, r5)))


@inlined
def step_tile(inputs: Floats, rows: Rows, outputs: Floats, targets: Rows, steps: Floats) -> None:
    """Move each input and each output by steps[i, j] times the other, as it was."""
    t0, t1, t2, t3, t4, t5 = targets[0], targets[1], targets[2], targets[3], targets[4], targets[5]
    zero, width = broadcast(0.0), inputs.shape[1]
    for d in range(0, width, LANES):
        u0, u1, u2 = load(outputs, t0, d), load(outputs, t1, d), load(outputs, t2, d)
        u3, u4, u5 = load(outputs, t3, d), load(outputs, t4, d), load(outputs, t5, d)
        s0 = s1 = s2 = s3 = s4 = s5 = zero
        for i in range(np.uint64(len(rows))):
            row = rows[i]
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


@inlined
def logistic_step(inputs: Floats, rows: Rows, outputs: Floats, tiles: int, rate: np.float32, scratch: Scratch) -> Lanes:
    """Take one gradient step of some inputs against the targets in `scratch`; return the loss."""
    steps, loss = scratch.steps, broadcast(0.0)
    for tile in range(tiles):
        targets, signs = scratch.targets[tile], load_eight(scratch.signs, tile, 0)
        score_tile(inputs, rows, outputs, targets, steps)
        for i in range(0, len(rows), PACKED):
            error, losses = logistic(signs * load(steps, i, 0))
            store(steps, i, 0, signs * rate * error)
            loss += losses * (signs * signs) * (0.5 if i + PACKED > len(rows) else 1.0)  # A last one is there twice.
        step_tile(inputs, rows, outputs, targets, steps)
    return loss


@inlined
def softmax_step(
    inputs: Floats, rows: Rows, outputs: Floats, word: int, rate: np.float32, targets: Rows, softmax: Softmax
) -> float:
    """Take one gradient step of some inputs against every word; return the loss."""
    steps, loss = softmax.steps, 0.0
    for tile in range(len(targets)):
        score_tile(inputs, rows, outputs, targets[tile], steps[tile * TILE_INPUTS :])
    for i in range(len(rows)):
        own = steps[i::TILE_INPUTS]
        for j in range(softmax.words, len(targets) * TILE_OUTPUTS):
            own[j // TILE_OUTPUTS, j % TILE_OUTPUTS] = -1e30
        top, total = np.float32(-1e30), np.float32(0)
        for tile in range(len(targets)):
            for j in range(TILE_OUTPUTS):
                top = max(top, own[tile, j])
        loss += top - own[word // TILE_OUTPUTS, word % TILE_OUTPUTS]
        for tile in range(len(targets)):
            for j in range(TILE_OUTPUTS):
                own[tile, j] = np.exp(own[tile, j] - top)
                total += own[tile, j]
        loss += np.log(total)
        for tile in range(len(targets)):
            for j in range(TILE_OUTPUTS):
                own[tile, j] *= -rate / total
        own[word // TILE_OUTPUTS, word % TILE_OUTPUTS] += rate
    for tile in range(len(targets)):
        step_tile(inputs, rows, outputs, targets[tile], steps[tile * TILE_INPUTS :])
    return loss


@inlined
def own_row(model: Model, row: int) -> int:
    """Return the thread's copy of a hot row, and any other row as it is."""
    return row + (row < model.hot) * model.hot_offset


@inlined
def prefetch_row(matrix: Floats, row: int) -> None:
    """Start fetching a whole row."""
    d = 0
    while d < matrix.shape[1]:  # A `for` would be unrolled, at a loss.
        prefetch(matrix, row, d)
        d += CACHE_LINE


@inlined
def noise_word(model: Model, noise: Rows, use: int) -> int:
    """Return the noise word of one use, counted over all windows. Several cursors follow each other through."""
    cursor = use & (NOISE_USES << model.cbow) - 1
    return noise[np.uint64(use + cursor * model.negative * NOISE_GAP) // np.uint64(NOISE_USES) >> model.cbow]  # type: ignore[no-any-return]


@inlined
def choose_noise(model: Model, word: int, position: int, noise: Rows, scratch: Scratch) -> None:
    """Make a window's targets its word and noise words, and start fetching the noise of a later window."""
    negative, uses = model.negative, NOISE_USES << model.cbow
    later = (position + AHEAD) * negative
    use = later | (uses - 1)  # The leading cursor's next use.
    while use < later + negative:
        prefetch_row(model.outputs, noise_word(model, noise, use))
        use += uses
    scratch.targets[0, 0], scratch.signs[0, 0] = word, 1
    for tile in range(np.uint64(len(scratch.targets))):
        for place in range(TILE_OUTPUTS):  # A fixed count, so that the loop disappears.
            k = int(np.int64(tile)) * TILE_OUTPUTS + place - 1
            if 0 <= k < negative:
                row = noise_word(model, noise, position * negative + k)
                scratch.targets[tile, place], scratch.signs[tile, place] = row, np.float32(row == word) - np.float32(1)


@inlined
def choose_path(model: Model, paths: Rows, word: int, later_word: int, scratch: Scratch) -> int:
    """Make a window's targets the nodes above its word, and return how many tiles they fill."""
    for k in range(min(TILE_OUTPUTS, paths.shape[1])):  # Higher nodes are in the cache.
        prefetch_row(model.outputs, max(paths[later_word, k], 0) >> 1)
    tiles = depth = 0
    while paths[word, depth] >= 0:
        for place in range(TILE_OUTPUTS):
            turn = paths[word, depth]
            scratch.targets[tiles, place] = own_row(model, max(turn, 0) >> 1)
            scratch.signs[tiles, place] = (turn >= 0) * (1 - 2 * (turn & 1))
            depth += turn >= 0
        tiles += 1
    return tiles


@inlined
def prefetch_bags(model: Model, bags: Bags, words: Rows, position: int) -> None:
    """Start fetching the rows of one position's bag, and what says where later ones lie."""
    last = len(words) - 1
    prefetch(bags.starts[None], 0, words[min(position + 2 * AHEAD, last)])
    soon, word = words[min(position + AHEAD, last)], words[min(position, last)]
    prefetch(bags.members[None], 0, bags.starts[soon])
    prefetch(bags.members[None], 0, bags.starts[soon + 1] - 1)
    for member in range(bags.starts[word], bags.starts[word + 1]):
        prefetch_row(model.inputs, bags.members[member])


@inlined
def open_bag(inputs: Floats, bags: Bags, words: Rows, oldest: int, position: int) -> None:
    """Put the mean of a position's bag into the ring, or move it there if the word is in the ring already."""
    word, ring, width = words[position], len(bags.slots) - 1, inputs.shape[1]
    slot = bags.slots[position & ring] = position & ring
    source = -1
    for earlier in range(oldest, position):
        if words[earlier] == word:
            source, bags.slots[earlier & ring] = bags.slots[earlier & ring], slot
    if source >= 0:
        for d in range(0, width, LANES):
            store(bags.means, slot, d, load(bags.means, source, d))
            store(bags.before, slot, d, load(bags.before, source, d))
        return
    rows = bags.members[bags.starts[word] : bags.starts[word + 1]]
    for d in range(0, width, LANES):
        store(bags.means, slot, d, broadcast(0.0))
    for k in range(0, len(rows), 2):
        one, other, is_pair = rows[k], rows[min(k + 1, len(rows) - 1)], np.float32(k + 1 < len(rows))
        for d in range(0, width, LANES):
            add_to(bags.means, slot, d, load(inputs, one, d) + is_pair * load(inputs, other, d))
    for d in range(0, width, LANES):
        mean = load(bags.means, slot, d) * (np.float32(1) / np.float32(len(rows)))
        store(bags.means, slot, d, mean)
        store(bags.before, slot, d, mean)


@inlined
def close_bag(inputs: Floats, bags: Bags, word: int, slot: int, tally: Floats) -> None:
    """Add a mean's change to its bag's rows.

    Neighbours that share n-grams may have made the same change already. As with hot rows, that part is left out.
    """
    if bags.slots[slot] != slot:
        return
    rows, width = bags.members[bags.starts[word] : bags.starts[word + 1]], inputs.shape[1]
    then = now = square = broadcast(0.0)  # The mean along the change, at opening and at closing
    for d in range(0, width, LANES):
        before = load(bags.before, slot, d)
        change = load(bags.means, slot, d) - before
        store(bags.means, slot, d, change)
        then, square = then + before * change, square + change * change
    for k in range(len(rows)):
        row, along = rows[k], broadcast(0.0)
        for d in range(0, width, LANES):
            old, change = load(inputs, row, d), load(bags.means, slot, d)
            store(inputs, row, d, old + change)
            along += old * change
        now += along
    store(tally, 0, 0, sums((now / np.float32(len(rows)) - then, square)))
    made = min(tally[0, 0] / (tally[0, 1] + 1e-30), 1)
    if made > HARMLESS_OVERLAP:
        for k in range(len(rows)):
            for d in range(0, width, LANES):
                add_to(inputs, rows[k], d, -made * load(bags.means, slot, d))


@kernel
def train_windows(
    model: Model,
    windows: Windows,
    count: int,
    noise: Rows,
    rate: float,
    scratch: Scratch,
    bags: Bags | None,
    paths: Rows | None,
    softmax: Softmax | None,
) -> tuple[float, int]:
    """Take a step for each window; return the summed loss and the number of predictions behind it.

    Numba compiles a variant's branches only where its argument is not None.
    """
    words, first, end = windows
    inputs, context, hidden = model.inputs, scratch.context, scratch.hidden
    width, tiles = inputs.shape[1], len(scratch.targets)
    losses, loss = broadcast(0.0), 0.0
    predictions = opened = closed = ring = 0
    for i in range(len(noise)):
        noise[i] = own_row(model, noise[i])
    if bags is not None:
        inputs, ring = bags.means, len(bags.means) - 1
    if softmax is not None:
        for j in range(softmax.words):
            scratch.targets[j // TILE_OUTPUTS, j % TILE_OUTPUTS] = own_row(model, j)

    for i in range(count):
        word, later = words[i], words[min(i + AHEAD, count - 1)]
        if model.negative:
            choose_noise(model, own_row(model, word), i, noise, scratch)
            prefetch_row(model.outputs, own_row(model, later))
        if paths is not None:
            prefetch(paths, words[min(i + 2 * AHEAD, count - 1)], 0)
            tiles = choose_path(model, paths, word, later, scratch)
        if not ring:
            prefetch_row(inputs, own_row(model, words[min(i + AHEAD + 5, count - 1)]))
        if bags is not None:
            prefetch_bags(model, bags, words, i + bags.window + 1)
            while closed < i - bags.window:
                close_bag(model.inputs, bags, words[closed], closed & ring, scratch.tally)
                closed += 1
            while opened < end[i]:
                open_bag(model.inputs, bags, words, closed, opened)
                opened += 1
        size, repeats = end[i] - first[i] - 1, 0
        probe = words[i - 1 if first[i] < i else i + 1]
        for k in range(size):
            j = first[i] + k
            j += j >= i
            neighbour = words[np.uint64(j)]  # Numba checks a signed index for a count from the end.
            context[np.uint64(k)] = own_row(model, neighbour) if bags is None else bags.slots[j & ring]
            repeats += neighbour == probe
        # A row that stands in a window many times takes many stale steps at once, and would overshoot.
        # How often one neighbour recurs is a cheap estimate of how many. The centre word would not do:
        # a step that depends on the answer teaches that words avoid themselves.
        step = np.float32(rate if repeats <= SAFE_REPEATS else rate * SAFE_REPEATS / repeats)

        source, rows = inputs, context[:size]
        if model.cbow:
            share = np.float32(1) / np.float32(size)
            for d in range(0, width, LANES):
                total = broadcast(0.0)
                for k in range(size):
                    total += load(inputs, context[k], d)
                store(hidden, 0, d, total * share)
                store(hidden, 1, d, total * share)
            context[size] = 0  # The one input is row 0 of `hidden`.
            source, rows = hidden, context[size : size + 1]
        predictions += len(rows)
        while len(rows):
            some, rows = rows[:TILE_INPUTS], rows[TILE_INPUTS:]
            if softmax is not None:
                loss += softmax_step(source, some, model.outputs, word, step, scratch.targets, softmax)
            else:
                losses += logistic_step(source, some, model.outputs, tiles, step, scratch)
        if model.cbow:
            for d in range(0, width, LANES):
                change = load(hidden, 0, d) - load(hidden, 1, d)
                for k in range(size):
                    add_to(inputs, context[k], d, change)

    if bags is not None:
        for position in range(closed, opened):
            close_bag(model.inputs, bags, words[position], position & ring, scratch.tally)
    store(scratch.tally, 0, 0, sums((losses,)))
    return loss + scratch.tally[0, 0], predictions
