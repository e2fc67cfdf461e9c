import numpy as np
import torch

from wordfield.compute.optimizers import RowAdam


def test_rows_used_now_and_then_end_where_dense_updates_put_them():
    random, rate, decay = np.random.default_rng(0), 0.1, 0.02
    expected, squares = random.normal(size=(30, 4)), np.zeros((30, 1))
    table = torch.tensor(expected, dtype=torch.float32)
    optimizer = RowAdam(table, 2 * rate, decay / rate)
    for step in range(1, 41):
        rows, goals = random.integers(30, size=6), random.normal(size=(6, 4))
        ((optimizer.take(rows) - torch.tensor(goals)) ** 2).sum().backward()
        optimizer.step(0.5)
        gradient = np.zeros_like(expected)
        np.add.at(gradient, rows, 2 * (expected[rows] - goals))
        squares = 0.999 * squares + 0.001 * (gradient**2).mean(axis=1, keepdims=True)
        expected = (expected - rate * gradient / (np.sqrt(squares / (1 - 0.999**step)) + 1e-8)) * (1 - decay)
    optimizer.catch_up()
    np.testing.assert_allclose(table, expected, atol=1e-4)
