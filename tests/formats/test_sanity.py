"""A file that parses is still read rightly, or refused with the cause."""

import struct

import numpy as np
import pandas as pd
import polars as pl
import pytest

import wordfield as wf

WORDS = ["310", "27", "cat", "fox"]
MATRIX = np.random.default_rng(0).normal(0, 0.3, (4, 12)).round(5).astype(np.float32)


def lines(first, rest, words=WORDS):
    return "".join(f"{word}{first}{rest.join(map(str, row))}\n" for word, row in zip(words, MATRIX, strict=True))


def assert_right(vectors, words=WORDS):
    assert vectors.words == words
    assert vectors.matrix == pytest.approx(MATRIX, abs=1e-4)


@pytest.mark.parametrize(("first", "rest"), [(":", " "), (",", " "), ("|", " "), (":", ","), ("\t", ","), (";", ",")])
def test_another_delimiter_after_the_word(load, first, rest):
    assert_right(load(lines(first, rest)))


@pytest.mark.parametrize("rest", [" ", "\t"])
def test_a_tab_ends_a_name_that_ends_in_a_number(load, rest):
    names = ["Apollo 11", "Apollo 13", "Voyager 2", "Moon"]
    assert_right(load(lines("\t", rest, names)), names)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines("", " ", ["cat", "dog", "fox", "owl"]), "runs each word into a number"),
        (lines("", " ", [""] * 4), "numbers but no words"),
        (lines(" ", " ", ["a 900", "b 80", "c 70", "d 9"]), "looks like a count"),
        ('word,vector\na,"[0.5 1.5 ... 2.5]"\n', "line 2: expected a word and"),
        ("text,label\nso good,1\nso bad,0\n", "one for each dimension"),
        (b"FiFu\0\0\0\0\x02\0\0\0\xff", "is a finalfusion file"),
        (b"SQLite format 3\0\x10\0\x01\xff", "binary format"),
        (
            struct.pack("<16id3iqq", 793712314, 12, 4, 5, 5, 1, 5, 1, 2, 2, 9, 3, 6, 2, 2, 100, 1e-4, 7, 7, 0, 9, -1),
            "floret",
        ),
    ],
    ids=range(8),
)
def test_what_is_no_table_of_vectors(load, content, message):
    with pytest.raises(wf.WordfieldError, match=message):
        load(content)


def test_words_may_be_versions_and_codes(load):
    for words in (["python:3.11", "python:3.12", "node:20.1", "go:1.22"], ["250.1", "401.9", "250.01", "38.9"]):
        assert_right(load(lines(" ", " ", words)), words)


@pytest.mark.parametrize(
    "write", [np.ndarray.tolist, str, repr, list, lambda row: " ".join(map(str, row)), lambda row: tuple(row.tolist())]
)
@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_a_vector_in_one_cell(load, write, delimiter):
    frame = pd.DataFrame({"word": WORDS, "n_tokens": 1, "embedding": list(map(write, MATRIX))})
    assert_right(load(frame.to_csv(index=False, sep=delimiter)))
    for header in (True, False):
        assert_right(load(frame[["word", "embedding"]].to_csv(index=False, sep=delimiter, header=header)))


@pytest.mark.parametrize("delimiter", [" ", ": ", ",", "\t"])
def test_a_list_without_quotes(load, delimiter):
    assert_right(load(lines(delimiter + "[", ", ").replace("\n", "]\n")))


def test_dimensions_follow_their_numbers_and_whole_numbers_are_none(load):
    frame = pd.DataFrame(MATRIX, WORDS).add_prefix("d").sort_index(axis=1)
    assert_right(load(frame.to_csv(index_label="word")))
    with pytest.warns(wf.WordfieldWarning, match="left out: 'length'"):
        assert load("word,length,x,y\n" + "".join(f"w{i},2,0.{i},1.5\n" for i in range(9))).dim == 2


@pytest.mark.parametrize("word", [" ", "new york", "a cat", "北京 大学", "end "])
@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_a_space_in_a_binary_word(load, word, ending):
    rows = zip(["a", word, "c", "d"], MATRIX, strict=True)
    with pytest.raises(wf.WordfieldError, match=f"row 2: the word '{word}' holds a space"):
        load(b"4 12\n" + b"".join(name.encode() + b" " + row.tobytes() + ending for name, row in rows))


@pytest.mark.parametrize(
    ("name", "metadata", "header", "row"),
    [
        ("news_tensor.tsv", "news_metadata.tsv", "", "{word}"),
        ("vecs.tsv", "meta.tsv", "", "{word}"),
        ("v.tsv", "metadata.tsv", "Index\tWord\n", "{i}\t{word}"),
        ("v.tsv", "metadata.tsv", "kind\tlabel\tcount\n", "noun\t{word}\t{i}"),
    ],
)
def test_the_projectors_words(load, tmp_path, name, metadata, header, row):
    (tmp_path / metadata).write_text(header + "".join(row.format(i=i, word=w) + "\n" for i, w in enumerate(WORDS)))
    assert_right(load(lines("", "\t", [""] * 4), name))


def test_two_columns_of_metadata_that_fit_need_the_flag(load, tmp_path):
    (tmp_path / "metadata.tsv").write_text("de\ten\n" + "".join(f"x{word}\t{word}\n" for word in WORDS))
    with pytest.raises(wf.WordfieldError, match="--word-column"):
        load(lines("", "\t", [""] * 4), "v.tsv")
    assert_right(load(lines("", "\t", [""] * 4), "v.tsv", word_column="en"))


def test_parquet_with_a_null_vector_or_other_types_of_words(tmp_path):
    path = tmp_path / "v.parquet"
    pl.DataFrame({"word": ["none", *WORDS], "vector": [None, *MATRIX.tolist()]}).write_parquet(path)
    with pytest.warns(wf.WordfieldWarning, match="left out 1 row"):
        assert_right(wf.load(path))
    pl.DataFrame({"token": pl.Series(WORDS, dtype=pl.Enum(WORDS)), "vector": MATRIX}).write_parquet(path)
    assert_right(wf.load(path))
    pl.DataFrame({"vector": MATRIX, "item": [5, 6, 7, 8]}).write_parquet(path)
    assert_right(wf.load(path), ["5", "6", "7", "8"])


def test_a_table_with_a_word_in_each_column(tmp_path):
    (path := tmp_path / "a.csv").write_text(",king,queen,man\n0,0.1,0.2,0.3\n1,0.4,0.5,0.6\n2,0.7,0.8,0.9\n")
    with pytest.raises(wf.WordfieldError, match="Transpose"):
        wf.load(path)
    assert wf.load(path, word_column=1).words == ["0", "1", "2"]


def test_guarded_words_load_back(tmp_path):
    words = ["-ing", "@bob", "'=x", "'tis", "-7", "'-7"]
    with pytest.warns(wf.WordfieldWarning, match="apostrophe"):
        wf.Vectors(words, [[0.5, i + 0.5] for i in range(6)]).save(tmp_path / "a.csv")
    assert wf.load(tmp_path / "a.csv").words == words
