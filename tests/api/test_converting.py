import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import wordfield as wf
from wordfield.compute import compact
from wordfield.compute.compact import Compact
from wordfield.compute.row_sums import RowSums
from wordfield.vectors.subwords import Subwords

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def planted():
    """Vectors that lie in 20 of their 100 dimensions, with lengths that float16 could not hold."""
    random = np.random.default_rng(0)
    basis = np.linalg.qr(random.normal(size=(100, 20)))[0].T
    matrix = random.normal(size=(3000, 20)) @ basis * np.geomspace(1e-7, 1e7, 3000)[:, None]
    ngrams = Subwords((random.normal(size=(101, 20)) @ basis).astype(np.float32), 3, 4)
    return wf.Vectors([f"w{i}" for i in range(3000)], matrix, subwords=ngrams)


@pytest.mark.parametrize("dtype", [np.int8, np.float16])
@pytest.mark.parametrize("dim", [3, 16, 17, 31, 32, 100])
@pytest.mark.parametrize("rows", [1, 4, 7])
def test_kernels_on_compact_rows_match_numpy(monkeypatch, dtype, dim, rows):
    monkeypatch.setattr(compact, "_PLAIN_NUMBERS", 0)
    random = np.random.default_rng(dim)
    matrix, vector = random.normal(size=(rows, dim)).astype(np.float32), random.normal(size=dim).astype(np.float32)
    small, sums = Compact.of(matrix, dtype), np.empty((1, dim), np.float32)
    np.testing.assert_allclose(small[:], matrix, atol=0.02)
    np.testing.assert_allclose(small.products(vector), small[:] @ vector, atol=1e-4)
    RowSums(small).fill(sums, (np.arange(rows, dtype=np.int32), np.array([0, rows])), np.ones(1))
    np.testing.assert_allclose(sums[0], small[:].sum(axis=0), atol=1e-4)


@pytest.mark.parametrize(
    ("dtype", "dim", "share"), [("float16", None, 0.53), ("int8", None, 0.29), (None, 20, 0.23), ("int8", 20, 0.09)]
)
def test_small_vectors_answer_alike_and_stay_small(planted, tmp_path, dtype, dim, share):
    planted.save(tmp_path / "big.wf")
    lost = wf.convert(tmp_path / "big.wf", tmp_path / "small.wf", dtype=dtype, dim=dim)["shrunk"]
    assert lost["bytes"] == (tmp_path / "small.wf").stat().st_size < share * lost["bytes_before"]
    assert lost["kept"] > 0.97
    small = pickle.loads(pickle.dumps(wf.load(tmp_path / "small.wf")))
    words = planted.words[::100]
    for word, own in zip(words, small.most_similar_many(words), strict=True):
        assert dict(small.most_similar(word)) == pytest.approx(dict(own), abs=1e-5)
        assert own[0][1] == pytest.approx(planted.most_similar(word)[0][1], abs=0.01)
    assert small.similarity("unseen", "w5") == pytest.approx(planted.similarity("unseen", "w5"), abs=0.02)
    assert small.analogy("w1", "w2", "w3")[0][1] == pytest.approx(planted.analogy("w1", "w2", "w3")[0][1], abs=0.02)
    assert isinstance(small.storage.rows, Compact) == bool(dtype)
    assert np.array_equal(wf.load(tmp_path / "small.wf", limit=5).matrix, small.matrix[:5])


def test_too_few_dimensions_are_reported_as_a_loss(planted, tmp_path):
    assert wf.convert(planted, tmp_path / "flat.wf", dim=3)["shrunk"]["kept"] < 0.2


def test_the_matrix_of_small_vectors_can_be_changed(planted, tmp_path):
    wf.convert(planted, tmp_path / "small.wf", dtype="int8")
    small = wf.load(tmp_path / "small.wf")
    small.matrix[1] = small.matrix[2]
    assert small.most_similar("w1")[0][0] == "w2"


@pytest.mark.parametrize(
    ("name", "keywords", "message"),
    [("a.txt", {"dtype": "int8"}, "applies to a .wf"), ("a.wf", {"dim": 101}, "dimension 100"),
     ("a.wf", {"dtype": "int4"}, "float16"), ("a.wf", {"dim": 0}, "dim")],
)  # fmt: skip
def test_refusals(planted, tmp_path, name, keywords, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.convert(planted, tmp_path / name, **keywords)
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def everyday():
    return wf.train(EXAMPLES / "everyday.txt", dim=48, threads=1)


@pytest.mark.parametrize("kind", ["linear", "mean", "lstm", None])
def test_a_small_classifier_is_still_one(everyday, tmp_path, kind):
    more = {"model": kind, "vectors": everyday, "epochs": 3 if kind == "lstm" else None} if kind else {}
    model = wf.train_classifier(EXAMPLES / "emoji-train.csv", output=tmp_path / "big.wf", **more)
    result = wf.convert(tmp_path / "big.wf", tmp_path / "small.wf", dtype="int8", dim=kind and 44)
    assert result["kind"] == "classifier"
    assert result["shrunk"]["bytes"] < (1 if kind else 0.6) * result["shrunk"]["bytes_before"]
    small, test = wf.load_classifier(tmp_path / "small.wf"), EXAMPLES / "emoji-test.csv"
    assert np.abs(small.probabilities(test) - model.probabilities(test)).mean() < 0.02
    batch = small.predict(["soup for lunch"])[0]["probability"]
    assert [small.predict("soup for lunch")["probability"] for _ in range(30)] == pytest.approx([batch] * 30, abs=1e-4)


def test_a_small_index_finds_the_same_and_can_grow(everyday, tmp_path):
    random = np.random.default_rng(0)
    lines = [" ".join(random.choice(everyday.words, 9)) for _ in range(300)]
    index = wf.build_index(lines, vectors=everyday, output=tmp_path / "big.wf")
    result = wf.convert(tmp_path / "big.wf", tmp_path / "small.wf", dtype="int8", dim=128)
    small = wf.load_index(tmp_path / "small.wf")
    assert result["shrunk"]["bytes"] < 0.6 * result["shrunk"]["bytes_before"]
    assert small.matrix.shape == (300, 128)
    assert small.search(lines[7])[0]["id"] == index.search(lines[7])[0]["id"] == "8"
    small.add(["a zeppelin for lunch"])
    small.remove(["1"])
    assert small.search("zeppelin")[0]["id"] == "301"


@pytest.mark.parametrize("dim", [None, 14])
def test_a_small_language_model_predicts_alike(tmp_path, dim):
    text = EXAMPLES / "poems.txt"
    model = wf.train_language_model(text, dim=16, epochs=3, output=tmp_path / "big.wf")
    lost = wf.convert(tmp_path / "big.wf", tmp_path / "small.wf", dtype="int8", dim=dim)["shrunk"]
    assert lost["bytes"] < 0.5 * lost["bytes_before"]
    assert wf.load(tmp_path / "small.wf").perplexity(text) == pytest.approx(
        model.perplexity(text), 0.3 if dim else 0.01
    )


def test_the_command_says_what_was_lost(everyday, tmp_path, wordfield):
    everyday.save(tmp_path / "big.wf")
    done = wordfield("convert", tmp_path / "big.wf", tmp_path / "small.wf", "--dtype", "int8", "--json")
    assert "nearest neighbours" in done.stderr and "Left out the output vectors" in done.stderr
    assert 0.9 < json.loads(done.stdout)["shrunk"]["kept"] <= 1
