import numpy as np
import pytest
from gensim.models import KeyedVectors

import wordfield as wf
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors import search


@pytest.fixture(scope="module")
def pair():
    words = [f"w{i}" for i in range(3000)]
    random = np.random.default_rng(0)
    matrix = (random.normal(size=(3000, 20)) * random.uniform(0.1, 10, (3000, 1))).astype(np.float32)
    theirs = KeyedVectors(20)
    theirs.add_vectors(words, matrix)
    return wf.Vectors(words, matrix), theirs


def assert_same_ranking(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert [score for _, score in ours] == pytest.approx([score for _, score in theirs], abs=1e-5)


@pytest.mark.parametrize(
    "query", [{"positive": "w5"}, {"positive": ["w1", "w2"], "negative": ["w3"], "topn": 50}, {"negative": "w9"}]
)
def test_most_similar_agrees_with_gensim(pair, query):
    ours, theirs = pair
    assert_same_ranking(ours.most_similar(**query), theirs.most_similar(**query))


@pytest.mark.parametrize("k", [1, 7, 5000])
def test_blocked_search_agrees_with_a_full_sort(monkeypatch, k):
    monkeypatch.setattr(search, "_BLOCK_SCORES", 2000)
    scores = np.random.default_rng(0).permutation(30_000).reshape(30, 1000).astype(np.float32)
    rows, _ = search.best_rows(lambda block: scores[:, block], 30, 1000, k)
    assert np.array_equal(rows, np.argsort(-scores)[:, :k])


def test_a_zero_vector_is_near_nothing():
    vectors = wf.Vectors(["a", "zero", "b"], [[1, 0], [0, 0], [-1, 0]])
    assert vectors.most_similar("a") == [("zero", 0), ("b", -1)]
    with pytest.raises(wf.WordfieldError, match="zero"):
        vectors.most_similar("zero")


def test_a_word_is_tried_as_typed_and_then_as_the_tokenizer_writes_it():
    vectors = wf.Vectors(["don't", "US", "us"], np.eye(3), tokenizer=Tokenizer())
    assert [vectors.row(word) for word in ("DON’T", "US", "Us")] == [0, 1, 2]
    assert "us them" not in vectors
    assert "ab3" not in wf.Vectors(["aB3"], [[1]], tokenizer=Tokenizer("whitespace"))


def test_an_unknown_word_is_a_key_error_with_close_spellings():
    with pytest.raises(KeyError, match=r"'ornage' is not in the vocabulary\. Did you mean 'orange'"):
        wf.Vectors(["apple", "orange"], np.eye(2))["ornage"]
