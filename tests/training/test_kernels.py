import os
import subprocess
import sys

import numpy as np
import pytest

from wordfield.compute.simd import aligned_rows
from wordfield.training.hot_rows import private_rows
from wordfield.training.kernels import Model, Scratch, noise_needed, train_windows
from wordfield.training.sampling import Windows

RATE = 0.05


def random_model(words, dim, negative, cbow, scale=1.5):
    random = np.random.default_rng(1)
    inputs, outputs = aligned_rows(words, dim), aligned_rows(words, dim)
    inputs[:, :dim], outputs[:, :dim] = random.normal(size=(2, words, dim)) * scale / dim**0.25
    return Model(inputs, outputs, negative, cbow, 0, 0)


def numpy_step(inputs, outputs, context, centre, noise, cbow):
    """One step of the textbook gradient, in float64; outputs are taken six at a time, as tiles are."""
    targets = np.array([centre, *noise])
    signs = np.array([1] + [0 if word == centre else -1 for word in noise])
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
    scratch = Scratch.create(dim, 5, negative)
    noise = np.random.default_rng(3).integers(words, size=noise_needed(1, negative), dtype=np.int32)

    loss, predictions = train_windows(model, windows, 1, noise, RATE, scratch)

    drawn = scratch.targets.ravel()[1 : negative + 1]
    assert loss == pytest.approx(numpy_step(inputs, outputs, line[1:], 0, drawn, cbow), rel=2e-3)
    assert predictions == (1 if cbow else 5)
    np.testing.assert_allclose(model.inputs, inputs, atol=1e-4)
    np.testing.assert_allclose(model.outputs, outputs, atol=1e-4)


def test_the_step_also_matches_on_a_processor_without_wide_vectors():
    test = f"{__file__}::test_one_step_matches_numpy"
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    done = subprocess.run([sys.executable, "-m", "pytest", test], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("negative", [1, 5, 12])
def test_a_noise_word_serves_four_windows_that_lie_far_apart(negative):
    needed = noise_needed(400, negative)
    model, scratch = random_model(needed, 1, negative, False), Scratch.create(1, 1, negative)
    first = np.arange(400, dtype=np.int32) // 2 * 2
    windows, uses = Windows(np.zeros(400, np.int32), first, first + 2), {}
    for count in range(1, 401):
        train_windows(model, windows, count, np.arange(needed, dtype=np.int32), 0.0, scratch)
        for word in scratch.targets.ravel()[1 : negative + 1]:
            uses.setdefault(word, []).append(count)
    assert max(uses) < needed
    assert np.median(list(map(len, uses.values()))) == 4
    assert min(min(np.diff(counts), default=99) for counts in uses.values()) >= 31


def test_threads_add_different_changes_and_make_the_same_change_once():
    matrix = np.zeros((6, 2), np.float32)
    with private_rows(matrix, 2, 2), private_rows(matrix, 2, 4):
        matrix[2:4] += [[1, 0], [1, 0]]
        matrix[4:6] += [[0, 1], [1, 0]]
    assert matrix[:2].tolist() == [[1, 1], [1, 0]]
