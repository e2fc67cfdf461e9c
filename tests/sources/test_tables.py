import csv
import gzip
import json

import pandas as pd
import polars as pl
import pytest

import wordfield as wf

pytestmark = pytest.mark.filterwarnings("ignore:.*title row")

TEXTS = ["Red fox runs, then hides", "blue whale swims far", "one old owl sleeps"]
TOKENS = [text.lower().replace(",", "").split() for text in TEXTS]
FRAME = pd.DataFrame({"id": [1, 2, 3], "story": TEXTS, "label": ["land", "sea", "air"]})
CSV = FRAME.to_csv(index=False)
RECORDS = FRAME.to_dict("records")

FILES = {
    "plain.csv": CSV,
    "UPPER.CSV": CSV.upper(),
    "index.csv": FRAME.to_csv(),
    "index_only.csv": FRAME[["story"]].to_csv(),
    "semicolon.csv": FRAME.to_csv(index=False, sep=";"),
    "pipe.csv": FRAME.to_csv(index=False, sep="|"),
    "tabs.csv": FRAME.to_csv(index=False, sep="\t"),
    "tabs.tsv": FRAME.to_csv(index=False, sep="\t"),
    "hint.csv": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "title.csv": "Animal stories\n\n" + CSV,
    "padded_title.csv": "Animal stories,,\nExported today,,\n,,\n" + CSV,
    "blank_lines.csv": "\ufeff\r\n" + CSV.replace("\n", "\r\n\r\n"),
    "spaces.csv": CSV.replace(',"', ', "').replace(",story,", " , story , "),
    "trailing.csv": CSV.replace("\n", ",\n"),
    "no_header.csv": FRAME.to_csv(index=False, header=False),
    "no_header.tsv": FRAME[["label", "story"]].to_csv(index=False, header=False, sep="\t"),
    "one_column.csv": "\n".join(["Text", *TEXTS]),
    "one_column_own_name.csv": "\n".join(["Story", *TEXTS]),
    "one_column_title.csv": "\n".join(["Animal stories", "", "Text", *TEXTS]),
    "one_column_no_header.csv": "\n".join(TEXTS),
    "quoted_newline.csv": CSV.replace("runs, then", "runs,\nthen"),
    "stray_quote.csv": CSV.replace("blue", '"blue'),
    "inner_quote.csv": CSV.replace("fox", '"fox"'),
    "opening_quote.tsv": FRAME.to_csv(index=False, sep="\t").replace("blue", '"blue"'),
    "records.json": json.dumps(RECORDS, indent=2),
    "compact.json": json.dumps(RECORDS),
    "strings.json": json.dumps(TEXTS),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "by_id.json": json.dumps({f"r{record['id']}": record for record in RECORDS}),
    "columns.json": FRAME.to_json(),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "split.json": FRAME.to_json(orient="split"),
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "nested.jsonl": "\n".join(json.dumps({"n": 1, "post": {"story": text}}) for text in TEXTS),
    "parts.jsonl": "\n".join(json.dumps({"n": 1, "story": text.split(" ", 1)}) for text in TEXTS),
}


@pytest.mark.parametrize("name", FILES)
def test_tables_as_people_save_them(tmp_path, lines_of, name):
    path = tmp_path / name
    path.write_bytes(FILES[name].encode())
    assert lines_of(path) == TOKENS


@pytest.mark.parametrize("column", ["story", " STORY", 2, "2"])
@pytest.mark.parametrize("name", ["plain.csv", "title.csv", "semicolon.csv", "lines.jsonl"])
@pytest.mark.parametrize("suffix", [".gz", ".txt"])
def test_a_column_by_name_or_number(tmp_path, lines_of, name, column, suffix):
    path = tmp_path / (name + suffix if suffix == ".gz" else "table.txt")
    path.write_bytes(gzip.compress(FILES[name].encode()))
    assert lines_of(path, column=column) == TOKENS


def test_parquet(tmp_path, lines_of):
    path = tmp_path / "a[1].parquet"
    pl.DataFrame(RECORDS * 20_000).write_parquet(path)
    assert lines_of(path) == TOKENS * 20_000
    (tmp_path / "b.parquet.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert len(wf.Corpus(tmp_path / "b.parquet.gz")) == 60_000
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(wf.WordfieldError, match="not a whole Parquet"):
        wf.Corpus(path)


def test_the_chosen_column_and_the_empty_rows_are_reported(tmp_path, lines_of):
    (tmp_path / "a.csv").write_text("label,review\n1,这家酒店的房间很干净\n0,\n", "utf-8")
    events = []
    assert lines_of(tmp_path / "a.csv", progress=events.append)[0][:2] == ["这家", "酒店"]
    assert "the text is in 'review'" in str(events)
    assert "Found 1 row with no text" in str(events)


def test_an_export_with_no_rows_adds_nothing(tmp_path, lines_of):
    (tmp_path / "a.csv").write_text("id,story,label\n")
    (tmp_path / "b.csv").write_text(CSV)
    (tmp_path / "c.csv").touch()
    assert lines_of(tmp_path) == TOKENS


def test_a_field_may_be_any_length(tmp_path):
    (tmp_path / "a.csv").write_text('id,text\n1,"' + "word\n" * 300_000 + '"\n2,last one\n')
    assert wf.Corpus(tmp_path / "a.csv").counts.tolist() == [300_000, 1, 1]
    assert csv.field_size_limit() == 128 * 1024  # Python's default, for the rest of the process.


@pytest.mark.parametrize(
    ("name", "content", "column", "message"),
    [
        ("a.csv", "question,answer\nwho is it now,it is me again\n", None, "--column.*1 'question', 2 'answer'"),
        ("a.csv", CSV, "body", "no column 'body'.*2 'story'"),
        ("a.csv", CSV, 4, "no column 4"),
        ("a.csv", "text,text\na b,c d\n", "text", "several columns"),
        ("a.csv", CSV + "4,cats, dogs and mice,land\n", None, "line 5: 4 fields"),
        ("a.jsonl", '{"text": "a b"}\n\n{"text": \n', None, "line 3: not valid JSON"),
        ("a.json", '[\n{"text": "a b"},\n{"text" 1}]', None, "line 3: not valid JSON"),
        ("a.json", "[" * 100_000, None, "nested too deeply"),
    ],
    ids=range(8),
)
def test_unclear_tables_name_the_cause(tmp_path, name, content, column, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(wf.WordfieldError, match=message):
        wf.Corpus(tmp_path / name, column=column)


def test_a_workbook_reads_as_its_csv_does(tmp_path, lines_of):
    import xlsxwriter

    with xlsxwriter.Workbook(tmp_path / "reviews.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "Made in March")
        sheet = book.add_worksheet("Data")
        for number, row in enumerate([["Reviews"], [], ["Stars", "Text"], [5, "a fine meal"], [1, 42], [2.5, "太慢"]]):
            sheet.write_row(number + 1, 1, row)
    path = tmp_path / "reviews.xlsx"
    with pytest.warns(wf.WordfieldWarning, match=r"not 'About'.*--sheet"):
        assert lines_of(path) == [["a", "fine", "meal"], ["42"], ["太慢"]]
    assert lines_of(path, column="stars", sheet="data") == [["5"], ["1"], ["2.5"]]
    assert lines_of(path, sheet=1) == lines_of(path, sheet="1") == [["made", "in", "march"]]
    with pytest.raises(wf.WordfieldError, match=r"no sheet 3.*'About', 'Data'"):
        wf.Corpus(path, sheet=3)


@pytest.mark.parametrize("titles", ["March report\n\n", "# Exported today\n# By hand\n"])
def test_titles_above_one_column_with_an_unusual_header(tmp_path, lines_of, titles):
    (tmp_path / "a.csv").write_text(titles + "utterance\n" + "".join(f"row number {i}\n" for i in range(20)))
    assert lines_of(tmp_path / "a.csv") == [["row", "number", str(i)] for i in range(20)]


NOTE = {"id": "1", "text": "a heart attack", "codes": [{"code": "I21", "desc": "acute myocardial infarction of old"}]}


@pytest.mark.parametrize(
    ("name", "record", "reading", "expected"),
    [
        ("a.json", NOTE, {}, [["a", "heart", "attack"]]),
        ("a.json", NOTE, {"column": "text"}, [["a", "heart", "attack"]]),
        ("a.json", NOTE, {"column": "code"}, [["i21"]]),
        ("a.json", {"message": "all went well", "data": RECORDS}, {}, TOKENS),
        ("a.json", {"text": TEXTS}, {"column": "text"}, TOKENS),
        (
            "a.json",
            {"tokens": ["a", "b c"], "tags": ["O", "B"]},
            {"column": 1, "tokenizer": "whitespace"},
            [["a", "b c"]],
        ),
        ("a.jsonl", {"items": ["A1", "B2"]}, {"column": "items"}, [["A1", "B2"]]),
    ],
)
def test_one_record_is_told_from_a_whole_table(tmp_path, lines_of, name, record, reading, expected):
    (tmp_path / name).write_text(json.dumps(record))
    assert lines_of(tmp_path / name, **reading) == expected


def test_a_named_key_may_first_occur_late(lines_of):
    records = [{"n": 1}] * 1200 + [{"Items": ["A1", "B2"]}] + [{"n": 1}] * 600
    with pytest.warns(wf.WordfieldWarning, match="1,800 of 1,801 rows have no text"):
        assert lines_of(records, column="items") == [[]] * 1200 + [["A1", "B2"]] + [[]] * 600
    with pytest.raises(wf.WordfieldError, match="no column 'item'"):
        wf.Corpus(records, column="item")


def test_stray_quotes_join_no_rows_of_a_tsv(tmp_path, lines_of):
    (tmp_path / "a.tsv").write_text('"so good\t1\nvery bad\t0\nhigh art"\t0\n"two\nlines"\t1\n')
    assert lines_of(tmp_path / "a.tsv") == [["so", "good"], ["very", "bad"], ["high", "art"], ["two", "lines"]]


def test_a_lazy_frame(lines_of):
    assert lines_of(pl.LazyFrame(RECORDS)) == TOKENS


def test_whole_floats_in_a_list_are_the_ids_that_a_column_gives(lines_of):
    frame = pl.DataFrame({"visit": [1], "items": [[101.0, None, 2.5]]})
    assert lines_of(frame, column="items") == lines_of(frame, column="items", group_by="visit") == [["101", "2.5"]]


def test_a_description_does_not_hide_the_records_beside_it(tmp_path, lines_of):
    (tmp_path / "a.json").write_text(json.dumps({"abstract": "Some reviews", "data": RECORDS * 20}))
    assert lines_of(tmp_path / "a.json") == TOKENS * 20
