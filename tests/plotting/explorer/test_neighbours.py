import numpy as np

from wordfield.plotting.explorer import neighbours
from wordfield.vectors.storage import unit


def test_the_kernel_agrees_with_numpy_across_tiles(monkeypatch):
    monkeypatch.setattr(neighbours, "_TILE", 16)
    units = unit(np.random.default_rng(0).normal(size=(70, 5)).astype(np.float32))
    is_candidate = np.arange(70) % 7 > 0
    scores = np.where(is_candidate & ~np.eye(70, dtype=bool), units @ units.T, -np.inf)
    best, cosines = neighbours.find_neighbours(units, is_candidate)
    np.testing.assert_array_equal(best, np.argsort(-scores, axis=1)[:, :10])
    np.testing.assert_allclose(cosines, np.take_along_axis(scores, best, axis=1), atol=1e-6)
