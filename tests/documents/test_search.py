import pickle

import numpy as np
import pytest

import wordfield as wf

FILLER = "The weather was mild and nothing else happened. "


def test_documents_of_the_subject_are_found_without_the_word(index):
    hits = index.search("courier", topn=150)
    assert {hit["columns"]["about"] for hit in hits} == {"parcels"}
    has_word = ["courier" in hit["text"] for hit in hits]
    assert all(has_word[:50]) and not all(has_word)
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)


def test_a_rare_word_and_a_stem_hit(index, ids):
    assert ids(index.search("n17x"))[0] == "T17"
    assert ids(index.search("Passwords")) == ids(index.search("password"))


def test_a_code_beats_the_same_parts_in_another_order(tickets, ids):
    texts = ["card pin stolen AB-34-12-56", "a long note on a parcel at the depot, AB-12-34-56", "card AB-12-34-567"]
    index = wf.build_index([*texts, *(row["text"] for row in tickets)])
    assert ids(index.search("stolen card ab-12-34-56"))[0] == "2"


@pytest.mark.parametrize("query", ["zebra", "the zebra of my dreams", "", "?!", "量子力学"])
def test_a_query_may_match_nothing(index, query):
    assert index.search(query) == []


def test_a_query_of_function_words_alone_matches_them(ids):
    assert ids(wf.build_index(["to be or not to be", "a fine day"]).search("to be")) == ["1"]


def test_a_long_document_shows_its_passage():
    text = FILLER * 40 + "Then the refund arrived at last. " + FILLER * 40
    index = wf.build_index(
        [text, "no full stop " * 200 + "zebra " + "in sight " * 200, "很久以前。" * 80 + "退款终于到账了。"]
    )
    assert index.search("refunds")[0]["text"].startswith("Then the refund arrived")
    assert [word in index.search(word)[0]["text"] for word in ("zebra", "退款")] == [True, True]
    assert len(index.search("zebra")[0]["text"]) <= 400
    assert index[1] == text


def test_chinese_matches_inside_a_word(ids):
    index = wf.build_index(["我的信用卡丢了", "快递还没有送到", "密码忘记了怎么办"])
    assert ids(index.search("快递没到"))[0] == "2"
    assert ids(index.search("信用")) == ["1"]
    assert index.search("密度") == []


def test_like_finds_others_of_the_subject(index, ids):
    hits = index.search(like="T0", topn=30)
    assert "T0" not in ids(hits) and [hit["columns"]["about"] for hit in hits] == ["cards"] * 30
    with pytest.raises(wf.WordfieldError, match="no document 'T-1'"):
        index.search(like="T-1")


def test_filters(index):
    hits = index.search("pin password", 600, where={"Status": "closed", "about": ["cards", "parcels"]})
    assert len(hits) > 10 and {tuple(hit["columns"].values()) for hit in hits} == {("cards", "Closed")}
    with pytest.warns(wf.WordfieldWarning, match="No document has 'shut'"):
        assert index.search("pin", where={"status": "shut"}) == []
    with pytest.raises(wf.WordfieldError, match="no column 'state'"):
        index.search("pin", where={"state": "open"})


@pytest.mark.parametrize("arguments", [{}, {"query": "a", "like": "T1"}, {"query": ["a"]}])
def test_one_query_or_one_id(index, arguments):
    with pytest.raises(wf.WordfieldError, match="either a query"):
        index.search(**arguments)


def test_pretrained_vectors_find_a_word_that_no_document_has(ids, tmp_path):
    words = ["dog", "puppy", "soup", "broth", "rain"]
    vectors = wf.Vectors(words, np.eye(3)[[0, 0, 1, 1, 2]])
    texts = ["my dog barks", "hot soup today", FILLER * 20 + "Then came the rain. " + FILLER * 20]
    assert wf.build_index(texts).search("puppy") == []
    wf.build_index(texts, vectors=vectors, output=tmp_path / "a.wf")
    index = wf.load_index(tmp_path / "a.wf")
    assert [ids(index.search(word)) for word in ("puppy", "broth", "zebra")] == [["1"], ["2"], []]
    assert vectors.counts is None


@pytest.mark.parametrize("texts", [["one"], ["same", "same"], ["!!!", "???"], ["a b", "c d", "!"]])
def test_tiny_collections(texts, tmp_path):
    wf.build_index(texts).save(tmp_path / "a.wf")
    index = pickle.loads(pickle.dumps(wf.load(tmp_path / "a.wf")))
    assert [hit["text"] for hit in index.search(texts[0])] == [texts[0]] * texts.count(texts[0]) * texts[0][0].isalpha()
    assert len(index.search(like=1)) < len(texts)
    assert sorted(one for topic in index.topics() for one in topic["ids"]) == index.ids
    assert len(index.duplicates()) == (texts[0] == "same")


def test_a_code_is_found_among_many_like_it(ids):
    texts = [f"Invoice INV-{year}-{n:03} paid" for year in range(2020, 2025) for n in range(2, 60)]
    texts += [f"INV-{year}-001 of 2024" for year in range(1990, 2020)]
    index = wf.build_index(
        [FILLER * 9 + "INV-2024-001", "Error 42 in E wing", FILLER + "E-42", "vitamin c", FILLER + "C++", *texts]
    )
    assert [ids(index.search(query, 1)) for query in ("invoice INV-2024-001", "E-42", "c++")] == [["1"], ["3"], ["5"]]


def test_vectors_of_another_language_are_a_warning(tickets):
    with pytest.warns(wf.WordfieldWarning, match="Check their language"):
        wf.build_index(tickets, column="text", vectors=wf.Vectors(["退款", "快递"], np.eye(2)))
