import heapq
import os
import subprocess
import sys

import numpy as np
import pytest

from wordfield.compute.simd import aligned_rows
from wordfield.training.word2vec.hogwild import private_rows
from wordfield.training.word2vec.kernels import Bags, Model, Scratch, Softmax, negatives_needed, train_windows
from wordfield.training.word2vec.objective import huffman_parents
from wordfield.training.word2vec.sampling import Windows
from wordfield.vectors.predictor import tree_paths

RATE = 0.05


def random_model(words, dim, negative, cbow, scale=1.5):
    random = np.random.default_rng(1)
    inputs, outputs = aligned_rows(words, dim), aligned_rows(words, dim)
    inputs[:, :dim], outputs[:, :dim] = random.normal(size=(2, words, dim)) * scale / dim**0.25
    return Model(inputs, outputs, negative, cbow, 0, 0)


def numpy_step(inputs, outputs, context, targets, signs, cbow):
    """One step of the textbook gradient, in float64; outputs are taken six at a time, as tiles are."""
    targets, signs = np.array(targets), np.array(signs)
    loss = 0
    for start in range(0, len(targets), 6):
        rows, y = targets[start : start + 6], signs[start : start + 6]
        if not cbow:
            x = inputs[context]
        elif start == 0:
            x = inputs[context].mean(axis=0, keepdims=True)
        z = y * (x @ outputs[rows].T)
        loss += (np.logaddexp(0, -z) * abs(y)).sum()
        steps = RATE * y / (1 + np.exp(z))
        change = steps @ outputs[rows]
        np.add.at(outputs, rows, steps.T @ x)
        np.add.at(inputs, context, change)
        x = x + change
    return loss


@pytest.mark.parametrize("cbow", [False, True])
@pytest.mark.parametrize("dim", [1, 7, 100, 300])
@pytest.mark.parametrize(("words", "negative"), [(50, 5), (50, 1), (50, 13), (6, 5)])
def test_one_step_matches_numpy(cbow, dim, words, negative):
    model = random_model(words, dim, negative, cbow)
    inputs, outputs = model.inputs.astype(np.float64), model.outputs.astype(np.float64)
    line = np.array([0, 1, 2, 3, 4, 5], np.int32)
    windows = Windows(line, np.zeros(6, np.int32), np.full(6, 6, np.int32))
    scratch = Scratch.create(dim, 5, 1 + negative)
    noise = np.random.default_rng(3).integers(words, size=negatives_needed(1, negative), dtype=np.int32)

    loss, predictions = train_windows(model, windows, 1, noise, RATE, scratch, None, None, None)

    drawn = scratch.targets.ravel()[1 : negative + 1]
    signs = [1] + [-1 if word else 0 for word in drawn]
    assert loss == pytest.approx(numpy_step(inputs, outputs, line[1:], [0, *drawn], signs, cbow), rel=2e-3)
    assert predictions == (1 if cbow else 5)
    np.testing.assert_allclose(model.inputs, inputs, atol=1e-4)
    np.testing.assert_allclose(model.outputs, outputs, atol=1e-4)


def first_window(model, targets, bags=None, paths=None, softmax=None):
    """Train word 0 against the context 1, 2, 3, with word 4 as all the noise."""
    windows = Windows(np.arange(4, dtype=np.int32), np.zeros(4, np.int32), np.full(4, 4, np.int32))
    noise = np.full(negatives_needed(1, model.negative), 4, np.int32)
    return train_windows(model, windows, 1, noise, RATE, Scratch.create(20, 3, targets), bags, paths, softmax)[0]


@pytest.mark.parametrize("cbow", [False, True])
def test_a_hierarchical_step_matches_numpy(cbow):
    model = random_model(300, 20, 0, cbow)
    inputs, outputs = model.inputs.astype(np.float64), model.outputs.astype(np.float64)
    paths = tree_paths(huffman_parents(np.ones(300, np.int64)))
    path = paths[0][paths[0] >= 0]
    assert len(path) > 6
    expected = numpy_step(inputs, outputs, [1, 2, 3], path // 2, 1 - 2 * (path % 2), cbow)
    assert first_window(model, paths.shape[1], paths=paths) == pytest.approx(expected, rel=2e-3)
    np.testing.assert_allclose([model.inputs, model.outputs], [inputs, outputs], atol=1e-4)


@pytest.mark.parametrize("cbow", [False, True])
def test_a_softmax_step_matches_numpy(cbow):
    model = random_model(20, 20, 0, cbow)
    inputs, outputs = model.inputs.astype(np.float64), model.outputs.astype(np.float64)
    x = inputs[1:4].mean(axis=0, keepdims=True) if cbow else inputs[1:4].copy()
    chances = np.exp(x @ outputs.T) / np.exp(x @ outputs.T).sum(axis=1, keepdims=True)
    steps = RATE * (np.eye(20)[0] - chances)
    for tile in (slice(start, start + 6) for start in range(0, 20, 6)):
        change = steps[:, tile] @ outputs[tile]
        outputs[tile] += steps[:, tile].T @ x
        inputs[1:4] += change
        x += change
    assert first_window(model, 20, softmax=Softmax.create(20)) == pytest.approx(-np.log(chances[:, 0]).sum(), rel=1e-4)
    np.testing.assert_allclose([model.inputs, model.outputs], [inputs, outputs], atol=1e-5)


@pytest.mark.parametrize("cbow", [False, True])
def test_a_subword_step_matches_numpy(cbow):
    model = random_model(12, 20, 1, cbow)
    inputs, outputs = model.inputs.astype(np.float64), model.outputs.astype(np.float64)
    rows = [[0, 5], [1, 6, 7], [2], [3, 8, 9, 10]]
    means = np.array([inputs[bag].mean(axis=0) for bag in rows])
    trained = means.copy()
    expected = numpy_step(trained, outputs, [1, 2, 3], [0, 4], [1, -1], cbow)
    for bag, change in zip(rows, trained - means, strict=True):
        inputs[bag] += change
    bags = Bags.create(np.cumsum([0, *map(len, rows)]), np.concatenate(rows, dtype=np.int32), 20, 3)
    assert first_window(model, 2, bags=bags) == pytest.approx(expected, rel=2e-3)
    np.testing.assert_allclose([model.inputs, model.outputs], [inputs, outputs], atol=1e-4)


@pytest.mark.parametrize("words", [1, 2, 3, 500])
def test_the_tree_is_as_short_as_huffmans(words):
    counts = np.sort(np.random.default_rng(0).zipf(1.5, words))[::-1].copy()
    heap, least = sorted(counts.tolist()), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        least += merged
    depths = (tree_paths(huffman_parents(counts)) >= 0).sum(axis=1)
    assert (counts @ depths, (0.5**depths).sum()) == (least, 1)


def test_the_step_also_matches_on_a_processor_without_wide_vectors():
    test = f"{__file__}::test_one_step_matches_numpy"
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    done = subprocess.run([sys.executable, "-m", "pytest", test], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("negative", [1, 5, 12])
@pytest.mark.parametrize(("cbow", "served"), [(False, 4), (True, 8)])
def test_a_negative_sample_serves_several_windows_that_lie_far_apart(negative, cbow, served):
    needed = negatives_needed(900, negative)
    model, scratch = random_model(needed, 1, negative, cbow), Scratch.create(1, 1, 1 + negative)
    first = np.arange(900, dtype=np.int32) // 2 * 2
    windows, uses = Windows(np.zeros(900, np.int32), first, first + 2), {}
    for count in range(1, 901):
        train_windows(model, windows, count, np.arange(needed, dtype=np.int32), 0.0, scratch, None, None, None)
        for word in scratch.targets.ravel()[1 : negative + 1]:
            uses.setdefault(word, []).append(count)
    assert max(uses) < needed
    assert np.median(list(map(len, uses.values()))) == served
    assert min(min(np.diff(counts), default=99) for counts in uses.values()) >= 31


def test_threads_add_different_changes_and_make_the_same_change_once():
    matrix = np.zeros((6, 2), np.float32)
    with private_rows(matrix, 2, 2), private_rows(matrix, 2, 4):
        matrix[2:4] += [[1, 0], [1, 0]]
        matrix[4:6] += [[0, 1], [1, 0]]
    assert matrix[:2].tolist() == [[1, 1], [1, 0]]
