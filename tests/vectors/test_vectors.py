import numpy as np
import pytest

import wordfield as wf
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors import search


def assert_same_ranking(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert [score for _, score in ours] == pytest.approx([score for _, score in theirs], abs=1e-5)


@pytest.mark.parametrize(
    "query",
    [
        {"positive": "w5"},
        {"positive": ["w1", "w2"], "negative": ["w3"], "topn": 50},
        {"negative": "w9"},
        {"positive": [("w1", 2.0), "w2", ("w4", -0.5)], "negative": [("w3", -3)]},
        {"positive": np.arange(20, dtype=np.float32)},
        {"positive": [np.linspace(-1, 1, 20), "w7"], "negative": [np.ones(20) / 9]},
    ],
)
def test_most_similar_agrees_with_gensim(pair, query):
    ours, theirs = pair
    assert_same_ranking(ours.most_similar(**query), theirs.most_similar(**query))


@pytest.mark.parametrize("k", [1, 7, 5000])
def test_blocked_search_agrees_with_a_full_sort(monkeypatch, k):
    monkeypatch.setattr(search, "_BLOCK_SCORES", 2000)
    scores = np.random.default_rng(0).permutation(30_000).reshape(30, 1000).astype(np.float32)
    monkeypatch.setattr(search, "BLOCK_QUERIES", 16)
    order = np.argsort(-scores)
    rows, found = search.top_k(lambda queries, rows: scores[queries, rows].copy(), order[:, :2].tolist(), 1000, k)
    assert rows[found > -np.inf].reshape(30, -1).tolist() == order[:, 2 : k + 2].tolist()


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


def test_a_weight_on_the_minus_side_subtracts(pair):
    ours, _ = pair
    assert ours.most_similar("w1", ("w2", 0.5)) == ours.most_similar(["w1", ("w2", -0.5)])


def test_many_queries_agree_with_one_at_a_time(pair):
    ours, theirs = pair
    queries = [*ours.words[:600], ["w1", "w2"], ours["w3"]]
    for query, ranking in zip(queries, ours.most_similar_many(queries, topn=3), strict=True):
        assert_same_ranking(ranking, theirs.most_similar(query, topn=3))
    assert [ranking[0][0] for ranking in ours.most_similar_many(ours.matrix[:3])] == ours.words[:3]
    assert ours.most_similar_many([]) == []


def test_among_chooses_only_from_the_given_words(pair):
    ours, theirs = pair
    among = ours.words[::7]
    expected = [found for found in theirs.most_similar("w0", topn=3000) if found[0] in among]
    with pytest.warns(wf.WordfieldWarning, match="1 unknown word.*'nope'"):
        assert_same_ranking(ours.most_similar("w0", topn=9999, among=[*among, *among, "nope"]), expected)


def test_similarity_and_the_odd_one_out_agree_with_gensim(pair):
    ours, theirs = pair
    for words in np.array(ours.words[:100]).reshape(-1, 5).tolist():
        assert ours.similarity(*words[:2]) == pytest.approx(theirs.similarity(*words[:2]), abs=1e-6)
        assert ours.doesnt_match(words) == theirs.doesnt_match(words)


def test_each_analogy_rule_follows_its_formula(pair):
    ours, theirs = pair
    assert_same_ranking(ours.analogy("w1", "w2", "w3"), theirs.most_similar(["w2", "w3"], ["w1"]))
    assert_same_ranking(ours.analogy("w1", "w2", "w3", rule="mul"), theirs.most_similar_cosmul(["w2", "w3"], ["w1"]))
    a, b, c = ours[["w0", "w1", "w2"]]
    cosines = [(b - a) @ (w - c) / np.linalg.norm(b - a) / np.linalg.norm(w - c) for w in ours.matrix[3:]]
    expected = sorted(zip(ours.words[3:], cosines, strict=True), key=lambda found: -found[1])
    assert_same_ranking(ours.analogy("w0", "w1", "w2", rule="offset"), expected[:10])


@pytest.mark.parametrize("rule", ["add", "mul", "offset"])
def test_the_given_words_are_never_the_answer_and_no_score_is_nan(rule):
    vectors = wf.Vectors(["a", "b", "c", "twin", "zero"], [[1, 0], [1, 1], [0.3, 0.7], [0.3, 0.7], [0, 0]])
    answers = dict(vectors.analogy("a", "b", "c", rule=rule))
    assert answers.keys() == {"twin", "zero"}
    assert np.isfinite(list(answers.values())).all()
    assert vectors.similarity("a", "zero") == 0


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda v: v.most_similar(), "at least one"),
        (lambda v: v.most_similar([1.0, 2.0]), "must be 20 numbers"),
        (lambda v: v.most_similar(("w1", np.nan)), "finite"),
        (lambda v: v.most_similar("w1", "w1"), "zero vector"),
        (lambda v: v.most_similar("w1", topn=0), "topn"),
        (lambda v: v.most_similar("w1", among=["nope"]), "None of the 1 word"),
        (lambda v: v.analogy("w1", "w2", "w3", rule="best"), "--rule"),
        (lambda v: v.doesnt_match(["w1"]), "at least two"),
        (lambda v: v[5], "A word is a string"),
    ],
)
def test_bad_questions_are_explained(pair, ask, message):
    with pytest.raises(wf.WordfieldError, match=message):
        ask(pair[0])


def test_nan_is_neither_ranked_nor_saved(tmp_path):
    vectors = wf.Vectors(["a", "b"], [[1, 0], [np.nan, 1]])
    for use in (lambda: vectors.most_similar("a"), lambda: vectors.save(tmp_path / "a.wf")):
        with pytest.raises(wf.WordfieldError, match="'b' holds nan"):
            use()


def test_two_words_are_never_joined_into_another():
    vectors = wf.train(["the midwife and the miller"] * 5, dim=4, threads=1)
    assert (vectors.normalize("Midwife"), vectors.normalize("mid wife")) == ("midwife", "mid wife")
