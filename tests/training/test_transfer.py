import numpy as np
import pytest

import wordfield as wf


@pytest.fixture(scope="module")
def old(make_topics):
    """Cased vectors of eight topics, on a scale of their own."""
    trained = wf.train(make_topics(topics=8, words=15, lines=4000).lines, epochs=10)
    return wf.Vectors([word.upper() for word in trained.words], trained.matrix / 100)


def topics_near(vectors, word):
    return {near.lower().split("w")[0] for near, _ in vectors.most_similar(word, topn=5)}


@pytest.mark.parametrize(
    "method", [{}, {"method": "cbow"}, {"method": "glove"}, {"loss": "hierarchical"}, {"subwords": True}], ids=str
)
def test_words_adapt_new_ones_join_and_absent_ones_stay_comparable(old, make_topics, method):
    # The text has part of four topics. One word has moved to another topic, and one is new.
    text = make_topics(topics=4, words=8, lines=15_000).lines
    lines = [line.replace("t0w0", "t7w0").replace("t1w0", "fresh") for line in text]
    events = []
    vectors = wf.train(lines, init=old, progress=events.append, epochs=10, **method)
    assert "Matched 31 of the text's 32 words (31 in another case)" in str(events)
    assert set(vectors.words) == {"fresh", *map(str.lower, old.words)}
    assert topics_near(vectors, "fresh") == {"t1"}
    assert old.similarity("T7W0", "T0W1") < 0.1
    assert vectors.similarity("t7w0", "t0w1") > 0.5
    assert np.array_equal(vectors["t2w14"], old["T2W14"])
    absent = [f"t{topic}w14" for topic in range(8)]
    for word, topic in {"t0w1": 0, "t2w1": 2, "t3w1": 3, "fresh": 1}.items():
        assert vectors.most_similar(word, among=absent)[0][0] == absent[topic]
    assert vectors.predict_context("t2w1")[0][0].startswith("t2")
    assert bool(vectors.subwords) == ("subwords" in method)


def test_a_tiny_text_learns_more_from_old_vectors_than_from_nothing(old, make_topics):
    topics = make_topics(topics=8, words=15, lines=40, length=2)
    scratch, adapted = wf.train(topics.lines), wf.train(topics.lines, init=old)
    assert topics.purity(scratch) < 0.7
    assert topics.purity(wf.Vectors(scratch.words, adapted[scratch.words])) == 1


def test_our_own_model_goes_on_with_its_tokenizer_phrases_ngrams_and_counts(tmp_path):
    first = wf.train([f"in{i} New York a{i} b{i}" for i in range(9)] * 2, keep_case=True, phrases=True, subwords=True)
    first.save(tmp_path / "m.wf")
    more = wf.train(["New York", "Yorkshire New York"] * 3, init=tmp_path / "m.wf")
    assert more.words[:2] == ["New_York", "Yorkshire"]
    assert more.counts[:3].tolist() == [24, 3, 2]
    assert np.array_equal(more["Yorker"], first["Yorker"])


def test_vectors_that_do_not_fit_are_refused(old):
    with pytest.raises(wf.WordfieldError, match="None of the text's 2 words"):
        wf.train([["t0w0", "t0w1"]], init=old)
    with pytest.raises(wf.WordfieldError, match=f"dimension {old.dim}"):
        wf.train(["t0w0 t0w1"], init=old, dim=3)


def zipf_text(lines, seed):
    """Thirty topics of forty words, among ten far commoner words that belong to none."""
    random = np.random.default_rng(seed)

    def draw(count):
        chances = 1 / np.arange(1, count + 1)
        return random.choice(count, (lines, 6), p=chances / chances.sum())

    rows = zip(random.integers(30, size=lines), draw(10), draw(40), strict=True)
    return [[word for c, w in zip(*row, strict=True) for word in (f"c{c}", f"t{topic}w{w}")] for topic, *row in rows]


def test_comparing_after_adapting_finds_what_changed():
    first, swap = wf.train(zipf_text(12_000, 0), dim=30, threads=1), {"t0w2": "t1w2", "t1w2": "t0w2"}
    text = [[swap.get(word, word) for word in line] for line in zipf_text(3000, 1)]
    adapted = wf.train(text, init=first, threads=1)
    for sides in ((first, adapted), (adapted, first)):
        assert {change.word for change in wf.compare(*sides, topn=2).changed} == set(swap)
    assert np.corrcoef(first["c0"], adapted["c0"])[0, 1] > 0.8
