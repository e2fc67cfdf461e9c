import pandas as pd
import polars as pl
import pytest

import wordfield as wf

pytestmark = pytest.mark.filterwarnings("ignore:.*title row")

WORDS, ROWS = ["the", ",", "new york", '"', "007"], [[0.5, -1], [1, 2], [2.25, 0], [0, 1], [3, 4]]
FRAME = pd.DataFrame(ROWS, WORDS)


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(),
        FRAME.to_csv(header=False),
        FRAME.to_csv(index_label="word", lineterminator="\r"),
        FRAME.to_csv(header=["x", "y"], index_label=False),
        FRAME.to_csv(sep=";", decimal=","),
        FRAME.to_csv(sep=";", decimal=",", header=False),
        FRAME.to_csv(sep="\t"),
        FRAME.reset_index(names="word").to_csv(),
        FRAME.assign(word=WORDS).to_csv(index=False),
        "Our vectors\n\n" + FRAME.to_csv(lineterminator="\n").replace("\n", ",\n \n"),
        "\ufeff" + FRAME.to_csv(quoting=1, lineterminator="\r\n") + ",,\r\n",
    ],
)
def test_tables_as_pandas_and_spreadsheets_save_them(load, content):
    vectors = load(content)
    assert (vectors.words, vectors.matrix.tolist()) == (WORDS, ROWS)
    assert load(content, limit=2).words == WORDS[:2]


def test_commas_in_the_words_of_a_plain_file_do_not_make_it_a_table(load):
    assert load("1,000 1 2\n, 3 4\n").words == ["1,000", ","]
    assert load(", 3\n1,5 2\n").words == [",", "1,5"]


def test_a_space_may_follow_each_comma(load):
    assert load("a, 1, 2\nb, 3, 4\n")["b"].tolist() == [3, 4]


@pytest.mark.parametrize("content", ["0.1,0.2\n0.3,0.4\n", "a,0.1,oops\nb,0.3,0.4\n"])
def test_no_number_is_taken_for_a_word_and_no_bad_row_for_a_title(load, content):
    with pytest.raises(wf.WordfieldError):
        load(content)


def test_plain_rows_are_never_taken_for_titles(load):
    assert load("a 1 2\nb 3 4\n1,5 6 7\n").words == ["a", "b", "1,5"]
    assert load("a 1\n1,000 2\n").words == ["a", "1,000"]
    assert load("word\t1\t2\nb\t3\t4\n").words == ["word", "b"]


def test_a_bad_row_is_named(load):
    with pytest.raises(wf.WordfieldError, match="line 3: expected a word and 2 numbers"):
        load("a,1,2\nb,3,4\nc,5\n")


def test_a_decimal_comma_is_no_separator(load):
    assert load("a;1;2,5\nb;3;4,5\n").matrix.tolist() == [[1, 2.5], [3, 4.5]]


IDS, VALUES = ["1001", "1002", "1003"], [[0.5, -1.5], [1.5, 2.5], [2.25, 0.5]]
NUMBERED = pd.DataFrame(VALUES, IDS)


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("names", [[0, 1], ["d0", "d1"], ["x", "y"]])
@pytest.mark.parametrize("label", ["word", "sku", "movie_id", "词", "Unnamed: 0", False])
def test_any_name_may_head_the_words(load, label, names, separator):
    vectors = load(NUMBERED.set_axis(names, axis=1).to_csv(index_label=label, sep=separator))
    assert (vectors.words, vectors.matrix.tolist()) == (IDS, VALUES)


@pytest.mark.parametrize(
    "content",
    [
        NUMBERED.reset_index(names="item").to_csv(),
        NUMBERED.reset_index(names="sku").to_csv(),
        NUMBERED.set_axis(["x", "y"], axis=1).reset_index(names="movieId").to_csv(),
        NUMBERED.add_prefix("d").assign(item=IDS).to_csv(index=False),
        NUMBERED.add_prefix("d").assign(rank=[1, 2, 3], kind=list("abc")).to_csv(index_label="word"),
    ],
)
def test_row_numbers_and_ids_are_no_dimensions(load, content):
    vectors = load(content)
    assert (vectors.words, vectors.matrix.tolist()) == (IDS, VALUES)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_csv_and_parquet_take_the_same_columns(tmp_path, suffix):
    frame = pl.DataFrame({"word": ["a", "b"], "count": [9, 7], "d0": [0.5, 1], "score": [0.1, 0.2], "d1": [2.0, 3]})
    getattr(frame, f"write_{suffix}")(path := tmp_path / f"v.{suffix}")
    with pytest.warns(wf.WordfieldWarning, match="left out: 'score'"):
        vectors = wf.load(path)
    assert (vectors.matrix.tolist(), vectors.counts.tolist()) == ([[0.5, 2], [1, 3]], [9, 7])


@pytest.mark.parametrize("content", ["kind,name,x,y\na,b,0.1,0.2\n", "0,1,2\n0.1,0.2,0.3\n"])
def test_words_that_are_in_doubt_are_asked_for(load, content):
    with pytest.raises(wf.WordfieldError, match="one column of words"):
        load(content)
