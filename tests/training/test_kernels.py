import os
import subprocess
import sys

import numpy as np
import pytest

from wordfield.compute.simd import aligned_rows
from wordfield.training.hot_rows import private_rows
from wordfield.training.kernels import Model, Scratch, Windows, draw_windows, train_windows
from wordfield.training.vocabulary import alias_table, keep_chances, thresholds

RATE = 0.05


def random_model(words, dim, negative, cbow, weights=None, scale=1.5):
    random = np.random.default_rng(1)
    inputs, outputs = aligned_rows(words, dim), aligned_rows(words, dim)
    inputs[:, :dim], outputs[:, :dim] = random.normal(size=(2, words, dim)) * scale / dim**0.25
    return Model(inputs, outputs, *alias_table(np.ones(words) if weights is None else weights), negative, cbow, 0, 0)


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

    loss, predictions = train_windows(model, windows, 1, RATE, 3, scratch)

    assert loss == pytest.approx(numpy_step(inputs, outputs, line[1:], 0, scratch.noise[0], cbow), rel=2e-3)
    assert predictions == (1 if cbow else 5)
    np.testing.assert_allclose(model.inputs, inputs, atol=1e-4)
    np.testing.assert_allclose(model.outputs, outputs, atol=1e-4)


def test_the_step_also_matches_on_a_processor_without_wide_vectors():
    test = f"{__file__}::test_one_step_matches_numpy"
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    done = subprocess.run([sys.executable, "-m", "pytest", test], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def draw(ids, line_ends, keep, window):
    windows = Windows(*np.zeros((3, len(ids)), np.int32))
    rows = np.arange(len(keep), dtype=np.int32)
    count = draw_windows(np.int32(ids), np.int64(line_ends), rows, thresholds(np.array(keep)), window, 0, windows)
    return [column[:count] for column in windows]


def test_windows_close_over_dropped_words_and_stay_on_their_line():
    words, first, end = draw([1, 0, 2, 3, 0, 4, 5, 6], [3, 3, 5, 8], [0, 1, 1, 1, 1, 1, 1], window=1)
    assert [words[a:b].tolist() for a, b in zip(first, end, strict=True)] == [[1, 2], [1, 2], [4, 5], [4, 5, 6], [5, 6]]


def test_radii_are_even_and_subsampling_follows_the_formula():
    counts = np.array([90_000, 9_950, 50])
    chances = keep_chances(counts, 1e-3)
    assert chances == pytest.approx([(1 / 900) ** 0.5 + 1 / 900, (1 / 99.5) ** 0.5 + 1 / 99.5, 1])
    words, first, end = draw(np.repeat([0, 1, 2], counts), [counts.sum()], chances, window=4)
    assert np.bincount(words) == pytest.approx(counts * chances, rel=0.08)
    assert np.bincount((end - first)[4:-4] // 2)[1:] / len(words) == pytest.approx([0.25] * 4, abs=0.03)


@pytest.mark.parametrize("power", [0.75, 0, -0.5])
def test_the_alias_table_holds_the_noise_distribution(power):
    weights = (1e6 / np.arange(1, 2001)) ** power
    share, alias = alias_table(weights)
    chance = share / 2**32
    drawn = chance + np.bincount(alias, 1 - chance, len(weights))
    np.testing.assert_allclose(drawn / len(weights), weights / weights.sum(), rtol=1e-5)


def test_the_kernel_draws_noise_from_that_table():
    weights = np.array([8.0, 4, 2, 1, 1])
    scratch = Scratch.create(4, 1, 1000)
    windows = Windows(
        np.zeros(32, np.int32), np.arange(32, dtype=np.int32) // 2 * 2, np.arange(2, 34, dtype=np.int32) // 2 * 2
    )
    train_windows(random_model(5, 4, 1000, False, weights), windows, 32, 0.0, 0, scratch)
    assert np.bincount(scratch.noise.ravel()) / 32_000 == pytest.approx(weights / 16, abs=0.01)


def test_threads_add_different_changes_and_make_the_same_change_once():
    matrix = np.zeros((6, 2), np.float32)
    with private_rows(matrix, 2, 2), private_rows(matrix, 2, 4):
        matrix[2:4] += [[1, 0], [1, 0]]
        matrix[4:6] += [[0, 1], [1, 0]]
    assert matrix[:2].tolist() == [[1, 1], [1, 0]]
