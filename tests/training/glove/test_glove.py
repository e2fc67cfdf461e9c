import numpy as np
import pytest
from scipy.sparse import load_npz

import wordfield as wf
from wordfield.compute.simd import LANES, aligned_rows
from wordfield.training import trained
from wordfield.training.glove import blocks, kernels


def test_counts_match_a_sentence_counted_on_paper(tmp_path):
    text = ["The cat saw the dog.", "Dog!"]
    plain = wf.cooccur(text, window=2)
    assert plain.words == ["the", "dog", "cat", "saw"]
    assert plain.matrix.toarray().tolist() == [[0, 1, 2, 2], [1, 0, 0, 1], [2, 0, 0, 1], [2, 1, 1, 0]]
    weighted = wf.cooccur(text, window=3, weighted=True)
    expected = [[2 / 3, 1, 1.5, 1.5], [1, 0, 1 / 3, 0.5], [1.5, 1 / 3, 0, 1], [1.5, 0.5, 1, 0]]
    np.testing.assert_allclose(weighted.matrix.toarray(), expected)
    assert wf.cooccur(text, window=1, max_words=2).matrix.toarray().tolist() == [[2, 1], [1, 0]]
    weighted.save(tmp_path / "a.npz")
    np.testing.assert_allclose(load_npz(tmp_path / "a.npz").toarray(), expected)
    assert np.load(tmp_path / "a.npz")["words"].tolist() == plain.words


def test_counts_match_a_plain_loop():
    random = np.random.default_rng(0)
    lines = [random.zipf(1.3, random.integers(30)).astype(str).tolist() for _ in range(500)]
    matrix, words = wf.cooccur(lines, window=4, weighted=True, min_count=2)
    rows, expected = {word: row for row, word in enumerate(words)}, np.zeros(matrix.shape)
    for line in lines:
        kept = [rows[word] for word in line if word in rows]
        for i, row in enumerate(kept):
            for distance, other in enumerate(kept[i + 1 : i + 5], 1):
                expected[row, other] += 1 / distance
    np.testing.assert_allclose(matrix.toarray(), expected + expected.T)


@pytest.mark.parametrize("dim", [1, 7, 100])
def test_one_step_matches_numpy(dim):
    random, rate, weight, log = np.random.default_rng(0), 0.05, 0.3, 1.5
    w, v = random.normal(size=(2, 2, dim)) / dim**0.5
    state = random.uniform(2, 3, (2, 2, 4))
    model = kernels.Model(aligned_rows(2, dim), aligned_rows(2, dim), state.astype(np.float32), dim)
    model.words[:, :dim], model.contexts[:, :dim] = w, v
    expected = 0
    for i, j in ((1, 0), (0, 1)):
        error = w[i] @ v[j] + state[i, 0, kernels.BIAS] + state[j, 1, kernels.BIAS] - log
        expected += weight * error**2 / 2
        for row, other, own in ((w[i], v[j].copy(), state[i, 0]), (v[j], w[i].copy(), state[j, 1])):
            step = rate * weight * error * other
            row -= step / own[kernels.VECTOR_SUM] ** 0.5
            own[:3] += -weight * error / own[kernels.BIAS_SUM] ** 0.5, (weight * error) ** 2, (step**2).mean()
    cells = kernels.Cells(np.int32([1]), np.int32([0]), np.float32([log]), np.float32([weight]))
    assert kernels.train_cells(model, cells, rate, 1.0, aligned_rows(1, LANES)) == pytest.approx(expected, rel=1e-5)
    np.testing.assert_allclose([model.words[:, :dim], model.contexts[:, :dim]], [w, v], atol=1e-5)
    np.testing.assert_allclose(model.state, state, atol=1e-5)


def test_whitening_evens_the_axes_and_changes_no_prediction(topics, monkeypatch):
    settings = {"method": "glove", "dim": 6, "epochs": 30, "threads": 1}
    plain = wf.train(topics.lines, **settings)
    monkeypatch.setattr(trained, "_LARGE_VOCABULARY", 0)
    even = wf.train(topics.lines, **settings)
    assert np.linalg.cond(even.matrix) == pytest.approx(np.linalg.cond(plain.matrix) ** 0.5, rel=0.1)
    assert dict(even.predict_context("t0w0", 60)) == pytest.approx(dict(plain.predict_context("t0w0", 60)), rel=1e-3)


def test_many_groups_and_the_highest_rate_still_find_the_topics(make_topics, monkeypatch):
    monkeypatch.setattr(blocks, "_GROUP_WORDS", 50)
    topics = make_topics(topics=30, words=20, lines=6000)
    assert topics.purity(wf.train(topics.lines, method="glove", learning_rate=1)) > 0.95
