import numpy as np
import pytest
from gensim.models.phrases import Phrases

import wordfield as wf
from wordfield.text import phrases


@pytest.fixture(scope="module")
def lines():
    random = np.random.default_rng(0)
    units = [*(f"w{i}" for i in range(60)), "new york", "york times", "ha ha ha", "new", "new_york"]
    return [" ".join(random.choice(units, random.integers(12))).split() for _ in range(2000)]


@pytest.mark.parametrize("batch", [1000, 10**9])
def test_scores_and_joins_agree_with_gensim(lines, monkeypatch, batch):
    monkeypatch.setattr(phrases, "_PASS_TOKENS", batch)
    monkeypatch.setattr(phrases, "_JOINED_TOKENS", batch)
    lines = [[word for word in line if "_" not in word] for line in lines]
    theirs = Phrases(lines, min_count=5, threshold=0.1, scoring="npmi")
    corpus = wf.Corpus(lines)
    found = wf.phrases(corpus, threshold=0.1)
    assert {phrase.phrase: phrase.score for phrase in found} == pytest.approx(theirs.export_phrases())
    assert [phrase.score for phrase in found] == sorted((phrase.score for phrase in found), reverse=True)
    joined = phrases.join_phrases(corpus, [phrase.words for phrase in found])
    assert joined.decode(joined.ids) == [word for line in lines for word in theirs[line]]
    assert np.diff(joined.offsets).tolist() == [len(theirs[line]) for line in lines]
    assert corpus.decode(corpus.ids) == [word for line in lines for word in line]


def test_no_pair_crosses_a_line_end_and_rare_pairs_are_dropped():
    assert wf.phrases(["new", "york"] * 9) == wf.phrases([]) == wf.phrases(["new york"] * 4) == []
    assert wf.phrases(["new york"] * 4, min_count=4)[0][:3] == ("new_york", pytest.approx(1), 4)


@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
def test_phrases_travel_with_the_model(lines, tmp_path, tokenizer):
    text = list(map(" ".join, lines))
    wf.train(text, phrases=True, epochs=1, tokenizer=tokenizer).save(tmp_path / "m.wf")
    vectors = wf.load(tmp_path / "m.wf")
    assert vectors.row("new york") == vectors.words.index("new_york")
    assert vectors.counts[vectors.row("new_york")] == sum(line.replace("_", " ").count("new york") for line in text)
    np.testing.assert_allclose(vectors.embed(["w1 new york"])[0], vectors[["w1", "new_york"]].mean(axis=0), atol=1e-7)
    assert vectors.skipgram_pairs("w1 new york") == [("w1", "new_york"), ("new_york", "w1")]
