import pickle

import numpy as np
import pytest

import wordfield as wf
from wordfield.vectors.search import nearest
from wordfield.vectors.storage import Storage, unit


def test_nearest_rows_are_those_of_a_full_sort():
    matrix = np.random.default_rng(0).standard_normal((4200, 8), np.float32)  # More than one block each way.
    exact = unit(matrix) @ unit(matrix).T - 3 * np.eye(len(matrix))
    rows, cosines = nearest(Storage(matrix), unit(matrix), [[row] for row in range(len(matrix))], 7)
    np.testing.assert_allclose(cosines, -np.sort(-exact)[:, :7], atol=1e-6)
    np.testing.assert_allclose(cosines, np.take_along_axis(exact, rows, axis=1), atol=1e-6)


@pytest.fixture
def vectors():
    return wf.Vectors(["a", "b", "c"], [[1, 0], [4, 3], [3, 4]])


@pytest.mark.parametrize("factor", [5, 0.01])
@pytest.mark.parametrize("way", ["in place", "assigned", "held", "held row"])
def test_a_query_sees_any_edit_of_the_matrix(vectors, way, factor):
    held = vectors.matrix if way == "held" else vectors.matrix[1:][0] if way == "held row" else None
    before = vectors.most_similar("a")
    if way == "in place":
        vectors.matrix[1] *= factor
    elif way == "assigned":
        vectors.matrix = vectors.matrix * factor
    else:
        held *= factor
        del held
    assert vectors["b"] == pytest.approx([4 * factor, 3 * factor])
    assert dict(vectors.most_similar("a")) == pytest.approx(dict(before)) == {"b": 0.8, "c": 0.6}


def test_norms_are_cached_again_once_the_matrix_is_let_go(vectors):
    matrix = vectors.matrix
    assert vectors.inverse_norms is not vectors.inverse_norms
    assert pickle.loads(pickle.dumps(vectors)).matrix.tolist() == matrix.tolist()
    del matrix
    assert vectors.inverse_norms is vectors.inverse_norms


def test_the_array_that_vectors_were_made_from_stays_the_caller_s():
    array = np.eye(2, dtype=np.float32)
    vectors = wf.Vectors(["a", "b"], array)
    array *= 5
    assert vectors["a"].tolist() == [1, 0]
