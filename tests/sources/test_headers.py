import pytest

import wordfield as wf
from wordfield.sources.reader import Reader
from wordfield.sources.tables.table import Hints

pytestmark = pytest.mark.filterwarnings("ignore:.*title row")

ROWS = [(f"a film of the {'kind ' * (i + 1)}we know", ["positive", "negative"][i % 2]) for i in range(12)]
BODY = "".join(f"{text},{label}\n" for text, label in ROWS)
QUESTION = "What did you think of the film that you saw tonight?"
EVENTS = {"group_by": "visit", "order_by": "time", "column": "item"}


@pytest.fixture
def read(tmp_path):
    def read(content, **hints):
        (tmp_path / "a.csv").write_text(content, "utf-8")
        for table in Reader(hints=Hints(**hints)).tables(tmp_path / "a.csv"):
            return table.columns, list(table.rows(range(len(table.columns))))

    return read


@pytest.mark.parametrize(
    ("titles", "header"),
    [
        ("", f"{QUESTION},Verdict"),
        ("", f"{QUESTION},Would you recommend it to a friend or colleague?"),
        ("", "remarks of guests,verdict"),
        ("Reviews 2024,\n", f"{QUESTION},label"),
        ("Survey:,Spring feedback\n,\n", "text,label"),
        ("Title,Customer feedback\nDate:,May 2024\n", "Review,Sentiment"),
    ],
)
def test_a_header_is_found_unasked(read, titles, header):
    assert read(f"{titles}{header}\n{BODY}") == (header.split(","), ROWS)


def test_an_unusual_header_above_few_rows(read):
    assert read("Remark,Verdict\nIt was fine,Good\nIt was dull,Bad\n")[0] == ["Remark", "Verdict"]
    assert read("remark\nIt was fine\nIt was dull\n")[0] == ["remark"]


def test_the_numbers_that_pandas_writes_are_no_row_and_no_names(read):
    assert read("0,1\n" + BODY) == (["column 1", "column 2"], ROWS)
    assert len(read("0,1\n0,5\n1,7\n")[1]) == 3


@pytest.mark.parametrize(
    "content",
    [
        "great film,positive\nawful mess,negative\nso dull,negative\nvery bad,negative\n",
        "Excellent,positive\nawful mess,negative\nso dull,negative\nvery bad,negative\n",
        "what a lovely day,angry\n" + BODY,
        "Excellent,Positive\n" + BODY,
        "so dull,NA\ngreat film,1\nvery bad,0\n",
        "Excellent\nI hated this awful thing\nA fine piece of work\n",
    ],
)
def test_a_first_row_is_kept(read, content):
    assert read(content)[1] == [tuple(line.split(",")) for line in content.splitlines()]


def test_any_name_that_was_given_shows_the_header(read, tmp_path, lines_of):
    assert read("2024,verdict\n" + BODY, given=["Verdict"]) == (["2024", "verdict"], ROWS)
    (tmp_path / "b.csv").write_text("Visit,Generated,today\nvisit,time,item\nv1,2,B\nv1,1,A\n")
    assert lines_of(tmp_path / "b.csv", **EVENTS) == [["A", "B"]]
    with pytest.raises(wf.WordfieldError, match="no column 'product'"):
        wf.Corpus(tmp_path / "b.csv", **EVENTS | {"column": "product"})


def test_a_label_is_not_taken_for_a_name(read):
    assert read("text,label\n" + BODY, given=["negative"])[1] == ROWS
    assert read(BODY, preferred=["text", "positive"])[1] == ROWS


@pytest.mark.parametrize("separator", "\t ,")
def test_a_table_from_r_has_no_name_for_its_row_numbers(read, separator):
    content = '"text"|"label"\n' + "".join(f'"{i}"|"{text}"|"{label}"\n' for i, (text, label) in enumerate(ROWS))
    columns, rows = read(content.replace("|", separator))
    assert (columns, [row[1:] for row in rows]) == (["", "text", "label"], ROWS)


@pytest.mark.parametrize(
    "top",
    [
        ["opinion", "it was very good", "not for me at all", "", "Excellent"],
        ["opinion", "", "Excellent"],
        ["#blessed what a day", "#love this one", "wow"],
        ["<html> tag not working in my page"],
    ],
)
def test_no_early_row_of_one_column_is_lost(tmp_path, top):
    (tmp_path / "a.csv").write_text("\n".join([*top, *(f"review number {i} is long" for i in range(20)), ""]))
    expected = list(wf.tokenize(top + [f"review number {i} is long" for i in range(20)]))
    assert list(wf.tokenize(tmp_path / "a.csv", header=False if top[0] == "opinion" else None)) == expected
    assert set(wf.train(tmp_path / "a.csv", min_count=1, epochs=1).words) == set().union(*expected)


@pytest.mark.parametrize(("line", "column"), [("__label__good\ta fine meal", 2), ("a fine meal\t__label__good", 1)])
def test_fasttext_lines_number_their_columns_as_the_file_has_them(tmp_path, line, column):
    (tmp_path / "a.tsv").write_text(f"{line}\n" * 3)
    assert list(wf.tokenize(tmp_path / "a.tsv", column=column)) == [["a", "fine", "meal"]] * 3


@pytest.mark.parametrize("name", ["Review Text", "tweet_text", "评价内容"])
def test_a_compound_name_is_a_header(read, name):
    assert read(f"{name}\nso dull\nExcellent\n") == ([name], [("so dull",), ("Excellent",)])
