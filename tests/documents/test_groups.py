import itertools
import re

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import wordfield as wf
from wordfield.documents.function_words import FUNCTION_WORDS

LONG = (
    "The courier left my parcel at the wrong door on the far side of town. A neighbour kept it safe overnight. "
    "When I opened the box, both glass vases inside were cracked and the invoice for 1,250 dollars was missing."
)
FIRST, SECOND, THIRD = re.findall(r"\S.*?\.", LONG)


def groups(texts, tickets, **options):
    texts_and_more = [*texts, *(row["text"] for row in tickets[:100])]
    index = wf.build_index(
        texts_and_more, vectors=wf.train(texts_and_more, epochs=1) if options.get("semantic") else None
    )
    return [group["ids"] for group in index.duplicates(**options) if int(group["ids"][0]) <= len(texts)]


@pytest.mark.parametrize(
    ("text", "copy"),
    [
        (LONG, LONG.upper().replace(",", "")),
        (LONG, LONG.replace("courier", "curier").replace("vases", "vsaes")),
        (LONG, f"Fwd: {LONG} Sent from my phone"),
        (LONG, LONG.replace(" glass", "").replace(" 1,250", "")),
        (LONG, LONG.replace("safe", "dry")),
        (LONG, f"{THIRD} {FIRST} {SECOND}"),
        ("My refund hasn't arrived", "my refund has not arrived!!"),
        ("My refund has not arrived", "My refnd has not arrived"),
        ("我的快递已经寄出三天了，到现在还没有收到", "我的快递已经寄出三天了 到现在都还没有收到！"),
    ],
)
def test_near_copies(text, copy, tickets):
    assert groups([text, copy], tickets) == [["1", "2"]]


@pytest.mark.parametrize(
    ("text", "other"),
    [
        *((LONG, LONG.replace("1,250", number)) for number in ("1,260", "12.50", "-1,250", "two")),
        (f"{LONG} Call on Monday.", f"{LONG} Call on Friday."),
        ("Raise my limit from 100 to 200", "Raise my limit from 200 to 100"),
        ("Order AB123 has not arrived", "Order AC123 has not arrived"),
        ("How do I activate my new card", "How do I cancel my new card"),
        ("The payment for my hotel room went through", "The payment for my hotel room never went through"),
        ("Please turn on the alerts for my savings account", "Please turn off the alerts for my savings account"),
        ("Move the money from savings to checking", "Move the money from checking to savings"),
        *(
            (f"{LONG} {a}", f"{LONG} {b}")
            for a, b in [("5", "5 million"), ("9 am", "9 pm"), (".5", "5"), ("十台", "二十台")]
        ),
        *(
            (f"{LONG} {a}", f"{LONG} {b}")
            for a, b in [("为-5元", "为5元"), ("5元", "5万元"), ("周日", "周六"), ("II", "III")]
        ),
        ("The service is now working in Berlin", "The service is not working in Berlin"),
        ("Shipping to Iran is delayed", "Shipping to Iraq is delayed"),
        ("great service 👍", "great service 👎"),
        ("我的快递已经寄出三天了，到现在还没有收到", "我的快递已经寄出五天了，到现在还没有收到"),
    ],
)
def test_texts_that_differ(text, other, tickets):
    assert groups([text, other], tickets) == []


@pytest.mark.parametrize("semantic", [False, True])
def test_a_text_with_no_number_joins_no_two_that_differ(tickets, semantic):
    for numbers in itertools.permutations(["", "7", "8"]):
        (group,) = groups([f"{LONG} {number}" for number in numbers], tickets, semantic=semantic)
        assert len(group) == 2 and str(numbers.index("") + 1) in group


def test_a_copy_is_found_among_many_texts_of_one_template():
    texts = [f"Your order {number} has left our depot and will arrive soon" for number in range(3000)]
    index = wf.build_index([*texts, texts[1234].replace("depot", "deppot"), *[texts[7]] * 20])
    assert [group["ids"] for group in index.duplicates()] == [["8", *map(str, range(3002, 3022))], ["1235", "3001"]]


def test_the_threshold(tickets):
    texts = [LONG, f"{FIRST} {THIRD}"]
    assert [len(groups(texts, tickets, threshold=threshold)) for threshold in (0.6, 0.95)] == [1, 0]


def test_the_table_without_duplicates(tmp_path):
    index = wf.build_index([{"text": text, "who": who} for text, who in (("=1+1 ok", "é"), ("b", "x"), ("B!", "y"))])
    with pytest.warns(wf.WordfieldWarning, match="apostrophe"):
        index.duplicates(output=tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8") == "\ufeffid,text,who\n1,'=1+1 ok,é\n2,b,x\n"
    index.duplicates(output=tmp_path / "a.jsonl")
    assert pl.read_ndjson(tmp_path / "a.jsonl")["text"].to_list() == ["=1+1 ok", "b"]
    with pytest.raises(wf.WordfieldError, match="suffixes"):
        index.duplicates(output=tmp_path / "a.xlsx")


def test_topics_are_the_subjects(index, tickets, tmp_path):
    topics = index.topics(output=tmp_path / "a.csv")
    table = pl.read_csv(tmp_path / "a.csv")
    assert len(topics) == 3 and adjusted_rand_score(table["about"], table["topic"]) == 1
    for number, topic in enumerate(topics, 1):
        own = table.filter(topic=number)
        assert sorted(own["id"]) == sorted(topic["ids"]) and topic["examples"][0] == index[topic["ids"][0]]
        others = " ".join(table.filter(pl.col("topic") != number)["text"]).split()
        assert len(topic["words"]) == 8 and set(topic["words"]).isdisjoint(others)
    assert topics == index.topics() == wf.build_index(tickets, id_column="id", column="text").topics()


@pytest.mark.parametrize("k", [1, 7, 60])
def test_every_document_gets_one_of_k_topics(index, k):
    topics = index.topics(k)
    assert len(topics) == k and sorted(one for topic in topics for one in topic["ids"]) == sorted(index)
    assert all(topic["words"] and FUNCTION_WORDS.isdisjoint(topic["words"]) for topic in topics)


def test_more_topics_than_documents(index):
    with pytest.raises(wf.WordfieldError, match="600 documents"):
        index.topics(601)


def test_the_map_names_each_topic_among_its_documents(index):
    (axes,) = wf.plot(index, top=200).axes
    dots = axes.collections[0]
    assert [text.get_text()[2:] for text in axes.texts] == [
        f"{number}. {', '.join(topic['words'][:3])}" for number, topic in enumerate(index.topics(), 1)
    ]
    nearest = [np.linalg.norm(dots.get_offsets() - text.xy, axis=1).argsort()[:20] for text in axes.texts]
    assert [len(np.unique(dots.get_edgecolors()[some], axis=0)) for some in nearest] == [1, 1, 1]
    assert "Search for a document" in wf.explore(index, top=50, k=2).html


def test_semantic_duplicates_need_pretrained_vectors(index):
    with pytest.raises(wf.WordfieldError, match="--teacher"):
        index.duplicates(semantic=True)
