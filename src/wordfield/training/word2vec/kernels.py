"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013, arXiv 1310.4546).

An input vector x is scored against output vectors u_j, each with a sign y_j: +1 for the word that really
occurred and -1 for a negative sample. With z_j = y_j (x . u_j),

    loss = sum_j ln(1 + exp(-z_j))        g_j = rate * y_j * sigmoid(-z_j)
    x += sum_j g_j u_j                    u_j += g_j x

Skip-gram's inputs are a window's context words, and CBOW's one input is their mean. All inputs of a
window share its negative samples (Ji et al. 2016, arXiv 1604.04661), so the step is a small matrix
product, a *tile*, that runs in registers.

The variants change only what goes into the tile:

    hierarchical softmax   the outputs are the nodes above the word in a tree, and y is the branch taken at each
    softmax                the outputs are all words, and g_j = rate * ([j is the word] - softmax_j(x . u))
    subwords               x is the mean of a bag of rows, and each row gets x's whole change
"""

from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Floats, Ids, Offsets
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
from wordfield.training.word2vec.sampling import Windows

TILE_OUTPUTS = 6  # With their changes and one input, they fill AVX2's 16 registers.
PACKED = LANES // 8  # Inputs whose scores share a register, with eight lanes each.
TILE_INPUTS = 12  # A tile sums stale gradients, so wide windows are split to stay stable.
SAFE_REPEATS = 2  # How often a word may occur in one window before the learning rate is reduced.
MAX_OVERLAP = 0.1  # The fraction of a bag's change that may be applied twice. Undoing it takes another pass.
LOOKAHEAD = 8  # The prefetch distance, in windows.
# Fetching the rows of negative samples is the largest cost, so each sample is reused by several windows.
# They are far enough apart that each input still meets fresh samples.
NEGATIVE_USES = 4  # A power of two. It is doubled for CBOW, whose window has only one input.
NEGATIVE_GAP = 32


class Model(NamedTuple):
    """One thread's view of the model. Threads write to the same matrices without locks."""

    inputs: Floats
    outputs: Floats
    negative: int
    cbow: bool
    hot: int  # Rows below this have a private copy for each thread,
    hot_offset: int  # at this offset in the matrices.


class Scratch(NamedTuple):
    """One thread's working memory."""

    context: Ids  # (2 * window + 1,) input rows
    targets: Ids  # (tiles, TILE_OUTPUTS) output rows
    signs: Floats  # (tiles, 8) y for each target, 0 for an unused slot
    steps: Floats  # (TILE_INPUTS, 8) g
    hidden: Floats  # (2, dim) CBOW's mean, after and before its update
    totals: Floats  # (1, LANES) for reading a register's sums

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
            totals=aligned_rows(1, LANES),
        )


class Bags(NamedTuple):
    """For subwords: in one thread, word w is the mean of the input rows members[starts[w] : starts[w + 1]]."""

    starts: Offsets
    members: Ids
    means: Floats  # A ring buffer of the positions within the window: each one's mean, as it is being trained,
    before: Floats  # and as it was on entering.
    slots: Ids  # The ring slot of each position's mean. Repeats of a word share the slot of the latest.
    window: int

    @classmethod
    def create(cls, starts: Offsets, members: Ids, dim: int, window: int) -> "Bags":
        """Allocate a ring whose length is a power of two."""
        length = 1 << (2 * window).bit_length()
        return cls(
            starts, members, aligned_rows(length, dim), aligned_rows(length, dim), np.zeros(length, np.int32), window
        )


class Softmax(NamedTuple):
    """One thread's buffer for the logits of all words."""

    words: int
    steps: Floats  # (tiles * TILE_INPUTS, 8)

    @classmethod
    def create(cls, words: int) -> "Softmax":
        """Allocate for a vocabulary."""
        return cls(words, _score_rows(-(-words // TILE_OUTPUTS)))


def _score_rows(tiles: int) -> Floats:
    return aligned_rows(tiles, TILE_INPUTS * 8).reshape(-1, 8)


def negatives_needed(windows: int, negative: int, cbow: bool = False) -> int:
    """Count the negative samples that `train_windows` reads."""
    return ((windows + LOOKAHEAD) // (NEGATIVE_USES << cbow) + 1 + NEGATIVE_GAP) * negative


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
def score_tile(inputs: Floats, rows: Ids, outputs: Floats, targets: Ids, scores: Floats) -> None:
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
def step_tile(inputs: Floats, rows: Ids, outputs: Floats, targets: Ids, steps: Floats) -> None:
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
def logistic_step(inputs: Floats, rows: Ids, outputs: Floats, tiles: int, rate: np.float32, scratch: Scratch) -> Lanes:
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
    inputs: Floats, rows: Ids, outputs: Floats, word: int, rate: np.float32, targets: Ids, softmax: Softmax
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
def private_row(model: Model, row: int) -> int:
    """Return the thread's copy of a hot row, and any other row as it is."""
    return row + (row < model.hot) * model.hot_offset


@inlined
def prefetch_row(matrix: Floats, row: int) -> None:
    """Prefetch a whole row."""
    d = 0
    while d < matrix.shape[1]:  # A `for` would be unrolled, which is slower.
        prefetch(matrix, row, d)
        d += CACHE_LINE


@inlined
def negative_sample(model: Model, negatives: Ids, use: int) -> int:
    """Return the negative sample of one use, counted over all windows. Several cursors read the array, staggered."""
    cursor = use & (NEGATIVE_USES << model.cbow) - 1
    return negatives[np.uint64(use + cursor * model.negative * NEGATIVE_GAP) // np.uint64(NEGATIVE_USES) >> model.cbow]  # type: ignore[no-any-return]


@inlined
def choose_negatives(model: Model, word: int, position: int, negatives: Ids, scratch: Scratch) -> None:
    """Set a window's targets to its word and negative samples, and prefetch those of a later window."""
    negative, uses = model.negative, NEGATIVE_USES << model.cbow
    later = (position + LOOKAHEAD) * negative
    use = later | (uses - 1)  # The leading cursor's next use.
    while use < later + negative:
        prefetch_row(model.outputs, negative_sample(model, negatives, use))
        use += uses
    scratch.targets[0, 0], scratch.signs[0, 0] = word, 1
    for tile in range(np.uint64(len(scratch.targets))):
        for place in range(TILE_OUTPUTS):  # A fixed count, so that the loop is unrolled.
            k = int(np.int64(tile)) * TILE_OUTPUTS + place - 1
            if 0 <= k < negative:
                row = negative_sample(model, negatives, position * negative + k)
                scratch.targets[tile, place], scratch.signs[tile, place] = row, np.float32(row == word) - np.float32(1)


@inlined
def choose_path(model: Model, paths: Ids, word: int, later_word: int, scratch: Scratch) -> int:
    """Set a window's targets to the tree nodes above its word, and return how many tiles they fill."""
    for k in range(min(TILE_OUTPUTS, paths.shape[1])):  # Higher nodes are in the cache.
        prefetch_row(model.outputs, max(paths[later_word, k], 0) >> 1)
    tiles = depth = 0
    while paths[word, depth] >= 0:
        for place in range(TILE_OUTPUTS):
            branch = paths[word, depth]
            scratch.targets[tiles, place] = private_row(model, max(branch, 0) >> 1)
            scratch.signs[tiles, place] = (branch >= 0) * (1 - 2 * (branch & 1))
            depth += branch >= 0
        tiles += 1
    return tiles


@inlined
def prefetch_bags(model: Model, bags: Bags, words: Ids, position: int) -> None:
    """Prefetch the rows of one position's bag, and the indices of later bags."""
    last = len(words) - 1
    prefetch(bags.starts[None], 0, words[min(position + 2 * LOOKAHEAD, last)])
    soon, word = words[min(position + LOOKAHEAD, last)], words[min(position, last)]
    prefetch(bags.members[None], 0, bags.starts[soon])
    prefetch(bags.members[None], 0, bags.starts[soon + 1] - 1)
    for member in range(bags.starts[word], bags.starts[word + 1]):
        prefetch_row(model.inputs, bags.members[member])


@inlined
def open_bag(inputs: Floats, bags: Bags, words: Ids, oldest: int, position: int) -> None:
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
def close_bag(inputs: Floats, bags: Bags, word: int, slot: int, totals: Floats) -> None:
    """Add a mean's change to its bag's rows.

    Neighbours that share n-grams may have made the same change already. As with hot rows, that overlap is dropped.
    """
    if bags.slots[slot] != slot:
        return
    rows, width = bags.members[bags.starts[word] : bags.starts[word + 1]], inputs.shape[1]
    dot_before = dot_after = square = broadcast(0.0)  # The mean's dot product with the change
    for d in range(0, width, LANES):
        before = load(bags.before, slot, d)
        change = load(bags.means, slot, d) - before
        store(bags.means, slot, d, change)
        dot_before, square = dot_before + before * change, square + change * change
    for k in range(len(rows)):
        row, dot = rows[k], broadcast(0.0)
        for d in range(0, width, LANES):
            old, change = load(inputs, row, d), load(bags.means, slot, d)
            store(inputs, row, d, old + change)
            dot += old * change
        dot_after += dot
    store(totals, 0, 0, sums((dot_after / np.float32(len(rows)) - dot_before, square)))
    overlap = min(totals[0, 0] / (totals[0, 1] + 1e-30), 1)
    if overlap > MAX_OVERLAP:
        for k in range(len(rows)):
            for d in range(0, width, LANES):
                add_to(inputs, rows[k], d, -overlap * load(bags.means, slot, d))


@kernel
def train_windows(
    model: Model,
    windows: Windows,
    count: int,
    negatives: Ids,
    rate: float,
    scratch: Scratch,
    bags: Bags | None,
    paths: Ids | None,
    softmax: Softmax | None,
) -> tuple[float, int]:
    """Take a step for each window; return the summed loss and the number of predictions.

    Numba compiles a variant's branches only where its argument is not None.
    """
    words, first, end = windows
    inputs, context, hidden = model.inputs, scratch.context, scratch.hidden
    width, tiles = inputs.shape[1], len(scratch.targets)
    losses, loss = broadcast(0.0), 0.0
    predictions = opened = closed = ring = 0
    for i in range(len(negatives)):
        negatives[i] = private_row(model, negatives[i])
    if bags is not None:
        inputs, ring = bags.means, len(bags.means) - 1
    if softmax is not None:
        for j in range(softmax.words):
            scratch.targets[j // TILE_OUTPUTS, j % TILE_OUTPUTS] = private_row(model, j)

    for i in range(count):
        word, later = words[i], words[min(i + LOOKAHEAD, count - 1)]
        if model.negative:
            choose_negatives(model, private_row(model, word), i, negatives, scratch)
            prefetch_row(model.outputs, private_row(model, later))
        if paths is not None:
            prefetch(paths, words[min(i + 2 * LOOKAHEAD, count - 1)], 0)
            tiles = choose_path(model, paths, word, later, scratch)
        if not ring:
            prefetch_row(inputs, private_row(model, words[min(i + LOOKAHEAD + 5, count - 1)]))
        if bags is not None:
            prefetch_bags(model, bags, words, i + bags.window + 1)
            while closed < i - bags.window:
                close_bag(model.inputs, bags, words[closed], closed & ring, scratch.totals)
                closed += 1
            while opened < end[i]:
                open_bag(model.inputs, bags, words, closed, opened)
                opened += 1
        size, repeats = end[i] - first[i] - 1, 0
        probe = words[i - 1 if first[i] < i else i + 1]
        for k in range(size):
            j = first[i] + k
            j += j >= i
            neighbour = words[np.uint64(j)]  # Numba checks every signed index for wraparound.
            context[np.uint64(k)] = private_row(model, neighbour) if bags is None else bags.slots[j & ring]
            repeats += neighbour == probe
        # A row that occurs many times in a window takes many stale gradient steps at once, and would overshoot.
        # The count of one neighbour is a cheap estimate of how many. The centre word's count would not do:
        # a learning rate that depends on the target teaches that words avoid themselves.
        step = np.float32(rate if repeats <= SAFE_REPEATS else rate * SAFE_REPEATS / repeats)

        source, rows = inputs, context[:size]
        if model.cbow:
            scale = np.float32(1) / np.float32(size)
            for d in range(0, width, LANES):
                total = broadcast(0.0)
                for k in range(size):
                    total += load(inputs, context[k], d)
                store(hidden, 0, d, total * scale)
                store(hidden, 1, d, total * scale)
            context[size] = 0  # The one input is row 0 of `hidden`.
            source, rows = hidden, context[size : size + 1]
        predictions += len(rows)
        while len(rows):
            tile_rows, rows = rows[:TILE_INPUTS], rows[TILE_INPUTS:]
            if softmax is not None:
                loss += softmax_step(source, tile_rows, model.outputs, word, step, scratch.targets, softmax)
            else:
                losses += logistic_step(source, tile_rows, model.outputs, tiles, step, scratch)
        if model.cbow:
            for d in range(0, width, LANES):
                change = load(hidden, 0, d) - load(hidden, 1, d)
                for k in range(size):
                    add_to(inputs, context[k], d, change)

    if bags is not None:
        for position in range(closed, opened):
            close_bag(model.inputs, bags, words[position], position & ring, scratch.totals)
    store(scratch.totals, 0, 0, sums((losses,)))
    return loss + scratch.totals[0, 0], predictions
