import numpy as np
import pytest
from sklearn.manifold import trustworthiness

from wordfield.plotting.projection import linear
from wordfield.plotting.projection.forces import Repulsion, attract
from wordfield.plotting.projection.tsne import affinities, tsne
from wordfield.vectors.storage import unit


def differences_and_weights(points):
    differences = points[:, :, None].astype(float) - points[:, None]
    return differences, 1 / (1 + (differences**2).sum(axis=0)) - np.eye(points.shape[1])


@pytest.mark.parametrize("count", [3, 16, 17, 700])
@pytest.mark.parametrize("spread", [0.01, 1, 30])
def test_repulsion_is_close_to_the_exact_sum_even_in_a_stale_tree(count, spread):
    random = np.random.default_rng(0)
    points, elsewhere = spread * random.standard_normal((2, 2, count), np.float32)
    differences, w = differences_and_weights(points)
    exact = (w**2 * differences).sum(axis=2) / w.sum()
    repulsion = Repulsion(count)
    for grouped in (points, elsewhere):
        repulsion.rebuild(grouped)
        assert np.linalg.norm(repulsion(points) - exact) < 0.03 * np.linalg.norm(exact)


def test_attraction_is_the_exact_sum(groups):
    p = affinities(unit(groups.matrix), 10)
    points = np.random.default_rng(0).standard_normal((2, len(groups)), np.float32)
    differences, w = differences_and_weights(points)
    forces = np.empty_like(points)
    attract(points, p.indptr.astype(np.uint32), p.indices.astype(np.uint32), p.data.astype(np.float32), forces)
    np.testing.assert_allclose(forces, (p.toarray() * w * differences).sum(axis=2), atol=1e-8)


def test_affinities_have_the_perplexity_asked_for():
    angles = np.arange(200) * 2 * np.pi / 200  # On a circle every point is alike, so symmetry changes nothing.
    p = affinities(np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32), 10).toarray()
    row = p[0][p[0] > 0] * 200
    assert p.sum() == pytest.approx(1, abs=1e-4) and np.array_equal(p, p.T) and not p.diagonal().any()
    assert np.exp(-(row * np.log(row)).sum()) == pytest.approx(10, rel=0.01)


def test_a_random_start_becomes_a_trustworthy_map(groups):
    units = unit(groups.matrix)
    start = np.random.default_rng(0).standard_normal((len(units), 2), np.float32)
    assert trustworthiness(units, start) < 0.6
    assert trustworthiness(units, tsne(units, start, 1)) > 0.97


def test_the_seed_decides_the_map(groups):
    units = unit(groups.matrix[:100])
    first, again, other = (tsne(units, linear.pca(units), seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.allclose(first, other)


@pytest.mark.parametrize("matrix", [np.eye(3), np.ones((40, 5)), np.zeros((12, 2)), np.ones((20, 1))])
def test_few_or_equal_vectors_get_finite_places(matrix):
    units = unit(matrix.astype(np.float32))
    assert np.isfinite(tsne(units, linear.pca(units), 1)).all()
