"""Structure is never read as prose, and no row shifts or vanishes in silence."""

import json

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import wordfield as wf

TEXTS = ["the soup was cold again", "staff were kind and quick", "we waited for an hour", "a lovely view of it"]
TOKENS = [text.split() for text in TEXTS]
BASKETS = [["oat milk", "tea"], ["tea", "rye bread", "salt"], ["salt", "oat milk", "tea", "figs"], ["figs", "salt"]]
BASKETS += [["rye bread", "oat milk"], ["tea", "figs", "rye bread"]]


@pytest.fixture
def read(tmp_path):
    def read(lines, name="a.csv", **options):
        (tmp_path / name).write_text(lines if isinstance(lines, str) else "\n".join(lines) + "\n", "utf-8")
        return list(wf.tokenize(tmp_path / name, **options))

    return read


@pytest.mark.parametrize(
    "lines",
    [
        [json.dumps({"id": i, "url": "https://example.org", "text": text}) for i, text in enumerate(TEXTS)],
        "\ufeff" + json.dumps([{"text": text} for text in TEXTS], indent=2),
        json.dumps(TEXTS),
        list(map(json.dumps, TOKENS)),
        list(map(str, TOKENS)),
        ["id,text", *(f"{i},{text}" for i, text in enumerate(TEXTS))],
        ["Stars\tReview", *(f"5\t{text}" for text in TEXTS)],
        [f"{label}\t{text}" for label, text in zip(["bad", "good"] * 2, TEXTS, strict=True)],
        [f"__label__a,__label__b {text}" for text in TEXTS],
        [f'"{text}, __label__a"' for text in TEXTS],
    ],
)
@pytest.mark.parametrize("name", ["wiki_00", "a.txt"])
def test_structure_is_known_by_content(read, lines, name):
    assert read(lines, name) == TOKENS


@pytest.mark.parametrize(
    "lines",
    [
        ["[1] A note", "[2] Another, longer note"],
        ["{braces} open this line", "and no other"],
        ['["Quoted" he said]', "and went on"],
        ["Text, like music, has form", "So, it seems, has this"],
        ["\tAn indented line", "\tand another one", "\tand a third"],
        ["很快,好吃,量大", "太慢了,不会再点", "味道不错,就是贵"],
        ["one,two and three.", "four,five and six.", "seven,eight and nine."],
    ],
)
def test_prose_stays_prose(read, lines):
    assert read(lines, "a.txt") == list(wf.tokenize(lines))


def test_a_label_that_spans_two_blocks_is_no_word(read, monkeypatch):
    monkeypatch.setattr("wordfield.base.decoding.BLOCK_BYTES", 64)
    assert read([f"__label__a_long_label {text}" for text in TEXTS * 9], "a.txt") == TOKENS * 9


@pytest.mark.parametrize("write", [str, json.dumps, np.array2string, lambda ids: f"[{', '.join(ids)}]", "|".join])
def test_a_list_in_a_cell_is_a_list(read, write):
    lists = [["SKU-1", "aB3"], ["SKU-2", "SKU-1", "x9"], ["aB3", "x9"]]
    cells = [write(np.array(ids) if write is np.array2string else ids) for ids in lists]
    content = pl.DataFrame({"visit": [1, 2, 1], "items": cells}).write_csv()
    assert read(content, column="items") == read(content, column="items", tokenizer="whitespace") == lists
    if write != "|".join and "|" not in content:
        assert read(content, group_by="visit") == [lists[0] + lists[2], lists[1]]


def test_lists_of_products_are_items_and_lists_of_lines_are_text(lines_of):
    assert lines_of(pl.DataFrame({"bought": BASKETS})) == BASKETS
    assert lines_of(pl.DataFrame({"verses": [TEXTS[:2], TEXTS[2:]]})) == [TOKENS[0] + TOKENS[1], TOKENS[2] + TOKENS[3]]


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("delimiter", ",;")
def test_a_basket_on_each_line(read, name, delimiter):
    assert read(map(delimiter.join, BASKETS), name) == BASKETS
    assert read([delimiter.join([*basket, "", ""][:4]) for basket in BASKETS], name) == BASKETS
    assert read([delimiter.join(basket[:2]) for basket in BASKETS], name) == [basket[:2] for basket in BASKETS]


def test_baskets_with_tabs_or_a_header(read):
    assert read(map("\t".join, BASKETS), "a.tsv") == BASKETS
    assert read(["Item 1,Item 2,Item 3,Item 4", *(",".join([*basket, "", ""][:4]) for basket in BASKETS)]) == BASKETS


def test_baskets_with_spaces_may_be_clauses(read):
    lines = list(map(", ".join, BASKETS))
    with pytest.raises(wf.WordfieldError, match="--tokenizer whitespace"):
        read(lines)
    assert read(lines, tokenizer="whitespace") == BASKETS
    assert read(lines, tokenizer="words")[0] == read(["text", *lines])[0] == ["oat", "milk", "tea"]


@pytest.mark.parametrize("first", ["Terrible", "Guest opinion", "What did you think of us?"])
def test_a_first_row_that_may_be_a_header_needs_the_flag(read, tmp_path, first):
    with pytest.raises(wf.WordfieldError, match=r"line 1: .* may be a header.*--header.*--no-header"):
        read([first, *TEXTS])
    assert read([first, *TEXTS], header=True) == read([first, *TEXTS], column=first) == TOKENS
    assert read([first, *TEXTS], header=False)[1:] == TOKENS
    with pytest.raises(wf.WordfieldError, match="may be a header"):
        wf.Vectors(["soup"], [[1]]).embed(tmp_path / "a.csv")


@pytest.mark.parametrize("word", ["text", "Comment"])
def test_a_usual_name_below_the_top_loses_no_row(read, word):
    lines = [*TEXTS[:2], word, *TEXTS[2:]]
    with pytest.raises(wf.WordfieldError, match=f"line 3: .*--column {word}.*--no-header"):
        read(lines)
    assert len(read(lines, header=False)) == len(read(["review", *lines])) == 5


def test_texts_that_each_hold_one_comma(read):
    lines = [f"{word}, {text}" for word, text in zip(["Well", "Yes", "Wow", "Sadly"], TEXTS, strict=True)]
    with pytest.raises(wf.WordfieldError, match="--delimiter none"):
        read(lines)
    assert read(lines, delimiter="none") == read(["text", *lines]) == list(wf.tokenize(lines))
    assert read(lines, delimiter=",") == read([f"{i}, {text}" for i, text in enumerate(TEXTS)]) == TOKENS


def test_a_comma_that_pushes_an_empty_cell_over_the_edge(read):
    rows = ["text,label,note", *(f"{text},good," for text in TEXTS)]
    assert read([*rows, "so good,good,,,"])[-1] == ["so", "good"]
    with pytest.raises(wf.WordfieldError, match="line 6: 4 fields"):
        read([*rows, "cheap, but tasty,good,"])


@pytest.mark.parametrize("ids", [[], ['"{""ImportId"":""startDate""}","{""ImportId"":""progress""}",{}']])
def test_the_second_header_of_a_survey(read, ids):
    rows = [f"2024-05-0{i + 1},100,{text}" for i, text in enumerate(TEXTS * 2)]
    with pytest.warns(wf.WordfieldWarning, match="more header row"):
        assert read(["StartDate,Progress,Q1", "Start Date,Progress,Tell us about your stay", *ids, *rows]) == TOKENS * 2


@pytest.mark.parametrize(("first", "second"), [(3, 27), (28, 2), (600, 200)])
def test_rows_whose_text_has_another_key(read, first, second):
    lines = [json.dumps({"text": TEXTS[0]})] * first + [json.dumps({"content": TEXTS[1]})] * second
    with pytest.warns(wf.WordfieldWarning, match=f"{second} of {first + second} rows have no text in 'text'"):
        read(lines, "a.jsonl")


def test_like_sheets_need_the_flag(tmp_path, lines_of):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        for title, rows in {
            "Jan": [["id", "text"], [1, TEXTS[0]]],
            "Feb": [["Text", "id"], *([text, 2] for text in TEXTS[1:])],
        }.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    with pytest.raises(wf.WordfieldError, match=r"'Jan', 'Feb'.*--sheet '\*'"):
        wf.Corpus(path)
    assert (lines_of(path, sheet="*"), lines_of(path, sheet="Jan")) == (TOKENS, TOKENS[:1])


def test_parquet_with_a_struct_and_a_date_past_pythons(tmp_path, lines_of):
    frame = pl.DataFrame({"when": 1_700_000_000_000_000, "translation": [{"en": text, "n": 1} for text in TEXTS]})
    frame.cast({"when": pl.Datetime("ms")}).write_parquet(tmp_path / "a.parquet")
    assert lines_of(tmp_path / "a.parquet", column="translation.en") == lines_of(tmp_path / "a.parquet") == TOKENS


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["undefined,a", "(not set),b", "7,c"], "Left out 2 events"),
        (["1.23457E+17,a", "1.23457E+17,b"], "has rounded ids"),
        (["guest,a"] * 60 + [f"{i},b" for i in range(200)], "'guest' has 60 of the 260 events.*--missing guest"),
    ],
)
def test_visits_that_join_strangers(read, rows, message):
    with pytest.warns(wf.WordfieldWarning, match=message):
        read(["visit,item", *rows], group_by="visit")


def test_a_point_between_thousands(read):
    flags = {"group_by": "visit", "order_by": "time"}
    assert read(["visit;time;item", "1;1.200.000;b", "1;950;a"], **flags) == [["a", "b"]]
    assert read(["visit;time;item", "1;1.25;a", "1;950;b"], **flags) == [["a", "b"]]
    with pytest.raises(wf.WordfieldError, match="between thousands"):
        read(["visit;time;item", "1;1.200;b", "1;950;a"], **flags)


def test_a_first_entry_that_could_be_a_header(tmp_path):
    states = wf.Vectors(["ID", "CA", "NY", "A1"], np.eye(4))
    (path := tmp_path / "a.csv").write_text("ID\nCA\nNY\n")
    assert states.candidates(path) == ["ID", "CA", "NY"]
    assert wf.Corpus([["a"]], tokenizer="whitespace", stop_words=path).tokenizer.stop_words == ("CA", "ID", "NY")
    path.write_text("ID\nA1\n")
    with pytest.raises(wf.WordfieldError, match="--no-header"):
        states.candidates(path)
    assert (states.candidates(path, header=False), states.candidates(path, header=True)) == (["ID", "A1"], ["A1"])
    path.write_text("name\nthe\n")
    assert wf.Corpus(["a"], stop_words=path).tokenizer.stop_words == ("name", "the")


@pytest.mark.parametrize("cell", ["{oat milk,tea}", '{""oat milk"",tea}', 'c(""oat milk"", ""tea"")'])
def test_lists_as_a_database_or_r_writes_them(read, cell):
    assert read(["id,items", *(f'{i},"{cell}"' for i in range(5))], column="items") == [["oat milk", "tea"]] * 5


def test_baskets_with_tabs_and_json_strings_need_no_suffix(read):
    baskets = [["oat milk", "tea"], ["tea", "brown bread", "salt"], ["oat milk"], ["salt", "tea", "oat milk"]] * 5
    assert read(list(map("\t".join, baskets)), "a.txt") == baskets
    assert read(['"big\\nworld caf\\u00e9"', '"good bye"'], "a.txt") == [["big", "world", "café"], ["good", "bye"]]


@pytest.mark.parametrize("first", ["How was your stay", "Please leave any other comments"])
def test_a_request_above_answers_may_be_a_header(read, first):
    with pytest.raises(wf.WordfieldError, match="--header"):
        read([first, "the soup was cold again", "staff were kind and quick", "we waited for an hour"])
