import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import wordfield as wf
from wordfield.classifiers.dataset import read_examples, split_cells
from wordfield.sources.options import ReadOptions
from wordfield.sources.reader import Reader

pytestmark = pytest.mark.filterwarnings("ignore:.*title row", "ignore:Left out 1 row with no label")

ROWS = [("a fine meal", "good"), ("cold, and late", "bad"), ("we will be back", "good"), ("never again", "bad")]
FRAME = pl.DataFrame(ROWS, ["text", "label"], orient="row")


@pytest.fixture
def read(tmp_path):
    def read(source, name="rows.csv", labels=None, label_column=None, separator=None, **reading):
        if isinstance(source, str):
            (tmp_path / name).write_text(source, "utf-8")
            source = tmp_path / name
        read.notes = []
        examples = read_examples(source, labels, label_column, Reader(ReadOptions(**reading), read.notes.append))
        examples, _ = split_cells(examples, separator, read.notes.append)
        return [(text, *own) for text, own in zip(examples.texts, examples.labels, strict=True)]

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", FRAME.write_csv()),
        ("a.csv", FRAME.write_csv(include_header=False)),
        ("a.csv", FRAME.write_csv() + "text,label\n,,\n"),
        ("a.csv", "Reviews of March\n\n" + FRAME.write_csv(separator=";")),
        ("a.csv", FRAME.with_row_index().rename({"text": "what", "label": "verdict"}).write_csv()),
        ("a.csv", "".join(f'"{text}\t",{label},,{" [3]" * (i == 1)}\r\n' for i, (text, label) in enumerate(ROWS))),
        ("a.tsv", FRAME["label", "text"].write_csv(separator="\t", include_header=False)),
        ("a.txt", FRAME.write_csv(separator="\t")),
        ("a.jsonl", FRAME.write_ndjson()),
        ("a.json", json.dumps([{"Class": label, "x": text} for text, label in ROWS])),
        ("a.train", "".join(f"__label__{label} {text}\n\n" for text, label in ROWS)),
        ("a.txt", "".join(f"{text}\t__label__{label}\n" for text, label in ROWS)),
        ("a.csv", "".join(f"__label__{label} , {text}\n" for text, label in ROWS)),
        ("a.csv", "".join(f'__label__{label},"{text}"\n' for text, label in ROWS)),
    ],
)
def test_files_as_people_save_them(read, name, content):
    assert read(content, name) == ROWS
    assert "the text is in" in read.notes[-1].text


def test_parquet_workbooks_and_python_values(read, tmp_path):
    FRAME.write_parquet(tmp_path / "a.parquet")
    FRAME.write_excel(tmp_path / "a.xlsx")
    for source in (tmp_path / "a.parquet", tmp_path / "a.xlsx", FRAME, FRAME.to_dicts(), iter(ROWS)):
        assert read(source) == ROWS
    assert read(FRAME.to_dict(as_series=False)) == ROWS
    assert read(FRAME["text"], labels=FRAME["label"]) == ROWS


def test_rows_with_no_text_or_no_label_are_counted(read):
    frame = pd.DataFrame({"text": ["a b", None, " ", "c d", "e f"], "label": [1, 0, 0, None, 0]})
    with pytest.warns(wf.WordfieldWarning, match="Left out 2 rows with no text and 1 row with no label"):
        assert read(frame) == [("a b", "1"), ("e f", "0")]


def test_a_table_sorted_by_label_is_judged_on_all_its_rows(read):
    rows = [(f"review number {i}", "web", "ab"[i // 600]) for i in range(1200)]
    assert read("".join(f"{','.join(row)}\n" for row in rows)) == [row[::2] for row in rows]


def test_a_label_is_not_taken_for_a_header(read):
    rows = [(f"line {'abcdefgh'[i]} here", ["comment", "question"][i % 2]) for i in range(8)]
    assert read("".join(f"{text},{label}\n" for text, label in rows)) == rows


def test_labels_may_be_wordier_than_texts(read):
    rows = [(name, "a given name of a girl" if i % 2 else "a town, by the sea") for i, name in enumerate("ABCDEFGH")]
    assert read("".join(f'"{label}",{name}\n' for name, label in rows)) == rows


def test_an_unclear_label_column_names_the_flag(read):
    content = "text,stars,shop\n" + "".join(f"review number {i},{i % 5},s{i % 3}\n" for i in range(30))
    with pytest.raises(wf.WordfieldError, match=r"--label-column.*2 'stars'.*3 'shop'"):
        read(content)
    assert read(content, label_column="Shop")[1] == read(content, label_column=3)[1] == ("review number 1", "s1")


@pytest.mark.parametrize("cell", ["a|b", "a; b", '"a,b"', "a、b"])
def test_several_labels_in_a_cell(read, cell):
    assert read(f"text,label\nx x,a\ny y,b\nz z,{cell}\n")[2] == ("z z", "a", "b")


def test_several_labels_in_other_forms(read):
    expected = [("x x", "a"), ("z z", "a", "b")]
    assert read("__label__a x x\n__label__a __label__b z z\n", "a.txt") == expected
    assert read("text,tags\nx x,['a']\ny y,\nz z,\"['a', 'b']\"\n") == expected
    assert read("text,a,b\nx x,1,0\nz z,1,1\n", label_column=["a", "b"]) == expected
    assert read("text,label\nx x,a\nz z,a/b\n", separator="/") == expected


def test_a_row_that_says_no_label_applies_is_kept_and_a_blank_one_is_not(read):
    expected = [("x x", "a"), ("y y",), ("z z", "a", "b")]
    assert read("text,a,b\nx x,1,0\ny y,0,0\nw w,,\nz z,1,1\n", label_column=["a", "b"]) == expected
    assert read("text,a,b\nx x,x,\ny y,,\nz z,x,x\n", label_column=["a", "b"]) == expected
    assert read("text,tags\nx x,['a']\ny y,[]\nw w,\nz z,\"['a', 'b']\"\n") == expected
    assert read([("x x", ["a"]), ("y y", []), ("w w", None), ("z z", ["a", "b"])]) == expected
    assert read(["x x", "y y", "z z"], labels=pd.DataFrame({"a": [1, 0, 1], "b": [0, 0, 1]})) == expected
    assert read("__label__a x x\nw w\n__label__b z z\n", "a.txt") == [("x x", "a"), ("z z", "b")]


def test_a_model_learns_from_rows_with_no_label():
    rows = [(f"{word} {i}", labels) for i in range(20) for word, labels in (("idiot", ["rude"]), ("buy", ["spam"]))]
    rows += [(f"thanks {i}", []) for i in range(100)]
    model = wf.train_classifier(rows)
    assert [one["labels"] for one in model.predict(["thanks", "idiot", "buy"])] == [[], ["rude"], ["spam"]]
    assert model.held_out == {"rows": 140, "accuracy": 1, "macro_f1": 1}
    assert model.evaluate(rows[-3:])["accuracy"] == 1


def test_a_matrix_of_zeros_and_ones_names_its_columns(read):
    assert read(["x x", "z z"], labels=np.array([[0, 0, 1], [1, 1, 0]])) == [("x x", "2"), ("z z", "0", "1")]


@pytest.mark.parametrize("cells", [("('0',)", "('0', '1')"), ("{0}", "{0, 1}"), ("[1. 0.]", "[1. 1.]")])
def test_lists_as_python_writes_them(read, cells):
    assert read([("x x", cells[0]), ("z z", cells[1])]) == [("x x", "0"), ("z z", "0", "1")]


def test_lists_without_quotes_and_labels_that_never_stand_alone(read):
    assert read([("x x", "[a b]"), ("z z", "[a b, c]")]) == [("x x", "a b"), ("z z", "a b", "c")]
    assert read([("x x", cell) for cell in ("a|b", "a|c", "b|c", "a|b|c")])[0] == ("x x", "a", "b")


def test_two_columns_of_a_frame_may_share_a_name(read):
    assert read(pd.DataFrame([["a a", "x", "y"]], columns=["text", "label", "label"]), label_column=3) == [("a a", "y")]


def test_a_stray_value_among_yeses_and_noes_is_named(read):
    with pytest.raises(wf.WordfieldError, match="'b' holds yeses and noes, but also 'maybe'"):
        read("text,a,b\n" + "x x,1,0\nz z,0,1\n" * 9 + "y y,1,maybe\n", label_column=["a", "b"])


def test_a_header_may_stand_below_one_that_groups_the_columns(read):
    assert read("Details,Values\ntext,label\n" + "x x,1\nz z,0\n" * 9) == [("x x", "1"), ("z z", "0")] * 9


def test_forms_of_one_label_are_joined_and_a_lone_one_is_named():
    labels, notes = ["café", "café", "cafe\u0301", "Café.", "1", "1", "１", "67"], []
    with pytest.warns(wf.WordfieldWarning, match="differ only in case or form"):
        model = wf.train_classifier([("some text", label) for label in labels], progress=notes.append)
    assert model.labels == ["1", "67", "café"]
    assert "Only one row has the label '67'" in str(notes)


def test_names_may_be_a_dict_and_may_look_like_other_labels():
    model = wf.train_classifier([("aa", 0), ("bb", 1), ("cc", 2)], names={2: "3", 0: "1", 1: "2"})
    assert [one["label"] for one in model.predict([["aa", "\n"], ["bb"], ["cc"]])] == ["1", "2", "3"]
    for labels in ([0, 1, 2], [1, 2, 3]):
        assert model.evaluate(["aa", "bb", "cc"], labels)["accuracy"] == 1


def test_a_label_that_holds_a_comma_stays_whole(read):
    labels = ["yes", "no", "yes, but slow", "Food, Drink"]
    assert read([("x y", label) for label in labels]) == [("x y", label) for label in labels]


def test_labels_are_sorted_named_and_matched():
    model = wf.train_classifier([("ten", 10), ("two", "2.0"), ("one", " 1")], names="一,二,十")
    assert [one["label"] for one in model.predict(["one", "two", "ten"])] == ["一", "二", "十"]
    assert model.evaluate([("ten", "10"), ("two", "二")])["accuracy"] == 1
    with pytest.warns(wf.WordfieldWarning, match="good = Good"):
        model = wf.train_classifier([("a b", "Good"), ("c", "good"), ("d", "good"), ("e", "bad")])
    assert model.labels == ["bad", "good"]


def test_a_classifier_lends_its_vectors_and_other_objects_are_explained(planted):
    first = wf.train_classifier(planted.rows(30), vectors=planted.vectors, model="mean")
    assert wf.train_classifier(planted.rows(30), vectors=first, model="mean").vectors.words == planted.vectors.words
    with pytest.raises(wf.WordfieldError, match="Give a model or a path, not dict"):
        wf.train_classifier(ROWS, vectors={"meal": [1.0]})


def test_a_label_that_training_never_saw():
    model = wf.train_classifier(ROWS)
    with pytest.warns(wf.WordfieldWarning, match="never saw the label 'so-so'"):
        assert model.evaluate([*ROWS, ("a meal", "so-so")])["accuracy"] == 0.8
    with pytest.raises(wf.WordfieldError, match="training saw only 'bad', 'good'"):
        model.evaluate([("a meal", "1")])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na b,x\nc d,x\n", "the one label 'x'"),
        ("just some text\nand some more\n", "only one column"),
        ("text,label\n", "No row has both"),
        ("id,text\n" + "".join(f"{i},review number {i}\n" for i in range(50)), "Labels must repeat"),
    ],
)
def test_tables_that_teach_nothing_are_explained(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(wf.WordfieldError, match=message):
        wf.train_classifier(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("labels", "blank"),
    [("1 0", "NA"), ("TRUE FALSE", "NA"), ("EU US", "NULL"), ("good bad", "#N/A"), ("True False", "None")],
)
def test_what_exports_write_for_no_label(read, labels, blank):
    with pytest.warns(wf.WordfieldWarning) as warnings:
        rows = read([("x y", label) for label in [*labels.split(), blank]])
    assert f"took '{blank}' as missing in 1 cell" in str(warnings[0].message)
    assert str(warnings[1].message) == "Left out 1 row with no label."
    assert rows == [("x y", label) for label in labels.split()]


@pytest.mark.parametrize("labels", ["EU APAC NA", "mild severe None none", "yes no N/A"])
def test_labels_that_only_look_missing(read, labels):
    rows = [("x y", label) for label in labels.split()]
    with pytest.warns(wf.WordfieldWarning, match="which is kept"):
        assert read(rows) == rows
    assert read(rows, missing="") == rows


@pytest.mark.parametrize("labels", ["Europe Asia NA", "YES NO NA", "overflow race null", "good bad nan"])
def test_a_label_that_may_be_missing_or_real_needs_the_flag(read, labels):
    rows = [("x y", label) for label in labels.split()]
    with pytest.raises(wf.WordfieldError, match=f"holds '{rows[2][1]}'.*--missing"):
        read(rows)
    assert read(rows, missing="") == rows
    assert read(rows, missing=rows[2][1]) == rows[:2]


def test_a_decimal_zero_is_dropped_unless_other_labels_have_decimals():
    codes = [("aa", "250"), ("bb", "250.0"), ("cc", "250.1")]
    model = wf.train_classifier(codes)
    assert model.labels == ["250", "250.0", "250.1"]
    assert model.evaluate(codes[1:2])["accuracy"] == 1
    model = wf.train_classifier([("aa", "1.0"), ("bb", "2,0")])
    assert model.labels == ["1", "2"]
    assert model.evaluate([("aa", 1), ("bb", "2.0")])["accuracy"] == 1


@pytest.mark.parametrize(("yes", "no"), [("TRUE", "FALSE"), ("1.00", "0.00"), ("1,0", "0,0"), ("WAHR", "FALSCH")])
def test_flags_as_people_write_them(read, yes, no):
    content = f"text;a;b\nx x;{yes};{no}\ny y;{no};NA\nw w;NA;NA\nz z;{yes};{yes}\n"
    assert read(content, label_column=["a", "b"], missing="NA") == [("x x", "a"), ("y y",), ("z z", "a", "b")]


@pytest.mark.parametrize("cells", ["-1,0 1,1 0,-1 -1,-1", "1,-1 0,0 1,1", "igaz,hamis hamis,igaz igaz,hamis"])
def test_columns_on_another_scale_are_refused(read, cells):
    with pytest.raises(wf.WordfieldError, match="mean nothing without their column"):
        read("text,a,b\n" + "".join(f"x x,{pair}\n" for pair in cells.split()), label_column=["a", "b"])


def test_columns_that_each_hold_a_label_are_pooled(read):
    rows = read("text,a,b\nx x,1,2\ny y,2,\nz z,3,1\n", label_column=["a", "b"])
    assert rows == [("x x", "1", "2"), ("y y", "2"), ("z z", "3", "1")]


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["价格", "服务", "价格;服务", "服务；价格"], ("服务", "价格")),
        (["a", "b", "a\r\nb"], ("a", "b")),
        (["0", "1", "2", "1,2", "2,0"], ("2", "0")),
        (["1", "2", "5", "1,5", "2,5"], ("2,5",)),
        (["1", "2", "3", "1,3", "1,7", "2,3", "2,0"], ("2,0",)),
        (["Yes", "No", "Yes, definitely", "No, definitely"], ("No, definitely",)),
        (["a", "b", "a, b", "a, c"], ("a", "c")),
    ],
)
def test_a_list_of_labels_is_told_from_one_label(read, cells, last):
    assert read([("x y", cell) for cell in cells])[-1][1:] == last


def test_lazy_frames_and_tensors(read):
    assert read(FRAME.lazy()) == ROWS
    torch = pytest.importorskip("torch")
    assert read(["x x", "z z"], labels=torch.tensor([1, 0])) == [("x x", "1"), ("z z", "0")]
    assert read(["x x", "z z"], labels=torch.tensor([[0.0, 1], [1, 1]])) == [("x x", "1"), ("z z", "0", "1")]


def test_the_columns_that_were_taken_are_preferred_later(tmp_path):
    def read(content, label_column=None, preferred=()):
        (tmp_path / "a.csv").write_text(content)
        examples = read_examples(tmp_path / "a.csv", None, label_column, Reader(), preferred)
        return examples.columns, examples.labels

    content = "text,label,corrected\nx x,0,1\n"
    taken, _ = read(content, "corrected")
    assert read(content, None, taken) == (("text", "corrected"), [("1",)])
    assert read(content, "label", taken) == read("text,label\nx x,0\n", None, taken) == (("text", "label"), [("0",)])
    assert read("x x,0\ny y,1\n", None, taken) == ((), [("0",), ("1",)])
