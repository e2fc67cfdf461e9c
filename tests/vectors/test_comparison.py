import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes

import wordfield as wf
from wordfield.vectors.storage import unit

WORDS = [f"w{i}" for i in range(6000)]
COUNTS = 60_000 // np.arange(1, 6001)


def two_runs(swapped=(), dim=30):
    """The same meanings on other axes, with more noise the rarer a word is."""
    random = np.random.default_rng(0)
    meanings = random.normal(size=(len(WORDS), dim))
    a, b = meanings + random.normal(size=(2, *meanings.shape)) * 4 / np.sqrt(COUNTS)[:, None]
    b[list(swapped)] = b[list(swapped)[::-1]]
    return a, b @ np.linalg.qr(random.normal(size=(dim, dim)))[0]


@pytest.mark.parametrize("counts", [COUNTS, None])
def test_swapped_words_are_found_though_rare_words_move_farther(counts):
    swapped = range(200, 600, 20)
    a, b = (wf.Vectors(WORDS, matrix, counts) for matrix in two_runs(swapped))
    result, planted = wf.compare(a, b), {WORDS[i] for i in swapped}
    assert len(planted & {change.word for change in result.changed}) >= 19
    assert len(planted & set(sorted(result.distances, key=result.distances.get)[-20:])) < 15
    first = result.changed[0]
    assert first.neighbours_a == [word for word, _ in a.most_similar(first.word, topn=5)]
    assert first.neighbours_b == [word for word, _ in b.most_similar(first.word, topn=5)]
    assert first.distance == pytest.approx(1 - unit(result.aligned[first.word]) @ unit(b[first.word]), abs=1e-5)


def test_words_swapped_in_the_text_are_found(make_topics):
    lines = make_topics(topics=8, lines=4000).lines
    swap = {"t0w0": "t1w0", "t1w0": "t0w0"}
    other = [" ".join(swap.get(word, word) for word in line.split()) for line in lines[2000:]]
    a, b = (wf.train(half, dim=16, threads=1) for half in (lines[:2000], other))
    assert {change.word for change in wf.compare(a, b, topn=2).changed} == set(swap)


def test_the_rotation_is_scipys_and_keeps_every_word():
    a, b = (matrix[:100].astype(np.float32) for matrix in two_runs())
    result = wf.compare(wf.Vectors(WORDS[:100], a), wf.Vectors(WORDS[:70][::-1], b[:70][::-1]))
    assert result.shared == 70 and result.aligned.words == WORDS[:100]
    np.testing.assert_allclose(
        result.aligned.matrix, a @ orthogonal_procrustes(unit(a[:70]), unit(b[:70]))[0], atol=1e-4
    )


def test_dimensions_may_differ_and_zero_vectors_are_left_out():
    matrix = np.random.default_rng(0).normal(size=(100, 5))
    matrix[7] = 0
    a, b = wf.Vectors(WORDS[:100], matrix), wf.Vectors(WORDS[:100], np.pad(matrix, ((0, 0), (3, 0))))
    for one, other in ((a, b), (b, a)):
        result = wf.compare(one, other)
        assert result.shared == 99 and max(result.distances.values()) < 1e-5 and result.aligned.dim == other.dim


def test_min_count_leaves_out_rare_words():
    a, b = (wf.Vectors(WORDS, matrix, COUNTS) for matrix in two_runs())
    assert {change.word for change in wf.compare(a, b, min_count=20_000).changed} == {"w0", "w1", "w2"}
    assert wf.compare(a, b, min_count=10**6).changed == []


def test_too_few_shared_words_are_explained():
    a = wf.Vectors(["a", "b", "c"], np.eye(3))
    with pytest.raises(wf.WordfieldError, match="share 0 words"):
        wf.compare(a, wf.Vectors(["A", "B", "C"], np.eye(3)))
    with pytest.warns(wf.WordfieldWarning, match="few for dimension 3"):
        wf.compare(a, a)


def test_the_command_says_when_the_list_is_noise(wordfield, tmp_path):
    for swapped, verdict in (((), "no more than noise"), ((200, 220), "starts with 2 words above the noise")):
        a, b = (wf.Vectors(WORDS, matrix, COUNTS) for matrix in two_runs(swapped))
        assert wf.compare(a, b).is_noise == (not swapped)
        a.save(tmp_path / "a.wf")
        b.save(tmp_path / "b.wf")
        assert verdict in wordfield("compare", "a.wf", "b.wf").stderr
