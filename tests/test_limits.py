import gzip
from pathlib import Path

import pytest

import wordfield as wf
from wordfield.base import decoding, limits
from wordfield.formats import rows
from wordfield.sources.tables import opening


def test_the_docs_state_every_limit_in_the_order_of_the_code():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text("utf-8")
    stated = [line.split("|")[2].strip() for line in page.partition("\n## ")[0].splitlines() if line.startswith("| ")]
    assert stated[1:] == [f"{value:,}" for name, value in vars(limits).items() if name.startswith("MAX_")]


@pytest.mark.parametrize(
    ("start", "message"),
    [(b"a 1 2\n", "a line runs"), (b"a,1,2\n" * 3, "a line of over"), (b"2 2\na \0\0\0\0\0\0\0\0", "a word runs")],
)
def test_an_endless_line_of_vectors_is_refused_without_reading_it_all(load, start, message):
    endless = gzip.compress(start + b"x" * (1 << 20)) + gzip.compress(b"x" * (1 << 20)) * 20 + b"never reached"
    with pytest.raises(wf.WordfieldError, match=message):
        load(endless)


def test_too_many_words_or_too_long_a_row_or_list_is_refused(load, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MAX_WORDS", 1)
    monkeypatch.setattr(opening, "MAX_LINE_CHARACTERS", 100)
    monkeypatch.setattr(decoding, "MAX_LIST_CHARACTERS", 100)
    with pytest.raises(wf.WordfieldError, match=r"over 1 words.*--limit"):
        load("a 1 2\nb 3 4\n")
    assert len(load("a 1 2\nb 3 4\n", limit=1)) == 1
    for name in ("a.csv", "a.txt"):
        (tmp_path / name).write_text("word " * 50)
    with pytest.raises(wf.WordfieldError, match="a line of over 100"):
        wf.Corpus(tmp_path / "a.csv")
    with pytest.raises(wf.WordfieldError, match="too many for a list"):
        wf.Corpus(["text"], stop_words=tmp_path / "a.txt")


def test_a_huge_word_gives_n_grams_only_from_its_start_and_is_not_saved_where_it_cannot_be_read(tmp_path):
    vectors, word = wf.load(Path(__file__).parent / "released/vectors-0.1.wf"), "New_York_" * 200_000
    assert vectors.subwords.guess([word + "Paris"])[0].tolist() == vectors.subwords.guess([word])[0].tolist()
    with pytest.raises(wf.WordfieldError, match="has over 1,048,576 bytes"):
        wf.Vectors([word], [[1]]).save(tmp_path / "a.bin")


@pytest.mark.parametrize(("limit", "message"), [("MAX_EXAMPLES", "3 rows"), ("MAX_EXAMPLE_TOKENS", "3 tokens")])
def test_too_much_for_a_classifier_is_refused(monkeypatch, limit, message):
    monkeypatch.setattr(f"wordfield.classifiers.linear.ngrams.{limit}", 3)
    with pytest.raises(wf.WordfieldError, match=f"at most {message}"):
        wf.train_classifier(["so good", "very good", "so bad", "very bad"], ["up", "up", "down", "down"])
