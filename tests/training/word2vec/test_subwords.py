import numpy as np
import pytest

import wordfield as wf
from wordfield.training.word2vec import bags

TOPICS = [["orange", "banana", "cherry", "苹果", "水果"], ["engine", "piston", "clutch", "汽车", "火车"]]


@pytest.fixture(scope="module")
def lines():
    random = np.random.default_rng(0)
    return [" ".join(random.choice(TOPICS[i % 2], 8)) for i in range(600)]


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_unseen_words_land_in_their_topic_in_every_query(lines, method):
    vectors = wf.train(lines, method=method, subwords=True)
    for word, topic in {"Oranje": 0, "果园": 0, "pistons": 1, "车站": 1}.items():
        assert word not in vectors
        assert {near for near, _ in vectors.most_similar(word, topn=5)} == set(TOPICS[topic])
    assert vectors.similarity("bananna", "cherries") > 0.3 > 0 > vectors.similarity("bananna", "engines")
    assert vectors.doesnt_match(["oranges", "bananas", "engines"]) == "engines"
    assert vectors.analogy("oranges", "engines", "bananas")[0][0] in TOPICS[1]
    assert vectors.most_similar("orange", among=["clutches", "cherries"])[0][0] == "cherries"
    np.testing.assert_allclose(vectors.embed(["Oranges!"])[0], vectors["oranges"], rtol=1e-5)
    with pytest.raises(KeyError):
        vectors["xyzzy"]


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_bags_without_ngrams_train_as_plain_words_do(lines, method):
    plain = wf.train(lines, method=method, epochs=1, threads=1)
    bagged = wf.train(lines, method=method, epochs=1, threads=1, subwords=True, min_n=20)
    assert bagged.losses == pytest.approx(plain.losses, rel=1e-3)
    assert dict(bagged.predict_context("orange")) == pytest.approx(dict(plain.predict_context("orange")), abs=2e-3)


def test_ngram_lengths_can_be_set(lines):
    assert wf.train(lines, subwords=True, min_n=1, max_n=1, epochs=1)["rg"].any()
    with pytest.raises(KeyError):
        wf.train(lines, subwords=True, min_n=5, epochs=1)["ora"]
    assert len(wf.train(["a b"], subwords=True, min_n=9).subwords.matrix) == 0


def test_a_crowded_table_keeps_the_ngrams_that_link_words(lines, monkeypatch):
    monkeypatch.setattr(bags, "_ALWAYS_KEPT", 0)
    vectors = wf.train(lines, subwords=True, epochs=1)
    assert len(vectors.subwords.matrix) == 3 * len(vectors)
    assert vectors["车站"].any()


def test_a_word_that_repeats_one_ngram_is_stable(lines):
    vectors = wf.train([line.replace("orange", "a" * 2000) for line in lines], subwords=True)
    assert {near for near, _ in vectors.most_similar("a" * 2000, topn=4)} < set(TOPICS[0])
