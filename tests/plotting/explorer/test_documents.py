"""The page of an index."""

import pytest
from playwright.sync_api import expect

import wordfield as wf


def test_each_topic_lists_its_documents_and_each_of_those_can_be_read(visit, index):
    user, topics = visit(wf.explore(index, k=3, top=30)), index.topics(k=3)
    names = [f"{number}. {', '.join(topic['words'][:3])}" for number, topic in enumerate(topics, 1)]
    assert user["#regions bdi"].all_text_contents() == names and set(names) <= user.labels().keys()
    user["#regions a"].nth(1).click()
    assert user["#answer bdi"].all_text_contents()[:3] == topics[1]["examples"]
    user["#answer li a"].first.click()
    expect(user[".text"]).to_have_text(topics[1]["examples"][0])
    assert user.tab.url.endswith(f"#doc={topics[1]['ids'][0]}")
    assert {line.partition("\t")[0] for line in user.copy().splitlines()} < set(topics[1]["ids"])


def test_search_finds_whole_words_in_any_form_and_ids(visit):
    texts = [
        "Refunded at the café, after a long wait in a long queue",
        "refund refunds",
        "the cat is <img src=x> </script>",
        "a catalogue",
        "我们在北京工作",
        "filler " * 100 + "needle in the hay",
    ]
    user = visit(wf.explore(wf.build_index(texts), k=2, top=3), "phone")
    found = {"the refunds": [1, 0], "CAFE": [0], "cats cat": [2], "北京": [4], "4": [3], "(zebra": []}
    for query, rows in found.items():
        user.search(query)
        assert user["#answer bdi"].all_text_contents() == [texts[row] for row in rows]
        assert not user["img"].count()
    user.search("needle")
    expect(user["#answer mark"]).to_have_text("needle")
    user["#answer li a"].first.tap()
    user.tab.reload()
    expect(user[".text"]).to_have_text(texts[5])


def test_what_is_left_out_is_said(visit, index, monkeypatch):
    monkeypatch.setattr("wordfield.documents.maps.PAGE_ITEMS", 50)
    monkeypatch.setattr("wordfield.plotting.explorer.documents._MAX_CHARACTERS", 1000)
    with pytest.warns(wf.WordfieldWarning) as caught:
        user = visit(wf.explore(index, k=3, top=2))
    said = [str(warning.message) for warning in caught]
    assert "leaves out 40" in said[0] and "first 20 characters of 50 long documents" in said[1]
    assert all(message in user["#about"].text_content() for message in said)
