import json
import os
import subprocess
import sys
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import wordfield as wf
from wordfield.documents.packing import pack
from wordfield.formats import native

ROWS = {
    "key": ["007", "8"],
    "title": ["Lost card", "Late parcel"],
    "body": ["it fell\nout", "still waiting"],
    "n": [1, 2],
}


@pytest.mark.parametrize("form", ["csv", "parquet", "ndjson", "excel", "pandas", "polars"])
def test_every_table_gives_the_same_documents(tmp_path, form):
    source = frame = pl.DataFrame(ROWS)
    if form == "pandas":
        source = pd.DataFrame(ROWS)
    elif form != "polars":
        getattr(frame, f"write_{form}")(source := tmp_path / f"a.{form.replace('excel', 'xlsx')}")
    index = wf.build_index(source, id_column="KEY", column=["title", "body"])
    assert (index.ids, index["007"]) == (["007", "8"], "Lost card\nit fell\nout")
    assert index.search("waiting")[0]["columns"] == {"n": "2"}
    index.duplicates(output=tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").equals(frame.cast(pl.String))


def test_ids_are_line_or_row_numbers(tmp_path):
    (tmp_path / "a.txt").write_text("red fox\n\nblue whale\n")
    index = wf.build_index(tmp_path / "a.txt")
    assert (index.ids, index[3]) == (["1", "3"], "blue whale")
    index.remove(3)
    assert index.add(["green frog"]) == ["4"]
    (tmp_path / "a.csv").write_text("id,text\nx,red fox\ny,\nz,blue whale\n")
    with pytest.warns(wf.WordfieldWarning, match="1 document with no text: '2'"):
        index = wf.build_index(tmp_path / "a.csv")
    assert [(hit["id"], hit["columns"]) for hit in index.search("whale")] == [("3", {"id": "z"})]


def test_each_file_of_a_folder_or_a_zip_is_a_document(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").mkdir()
    for name, text in ("notes/a.txt", "red fox\n\nruns far"), ("notes/b.md", "blue whale"), ("c.txt", "green\nfrog"):
        (tmp_path / name).write_text(text)
    for _ in range(2):
        index = wf.build_index("notes", output="notes/index.wf")
    assert (index.ids, index["notes/a.txt"]) == (["notes/a.txt", "notes/b.md"], "red fox\n\nruns far")
    assert index.add("c.txt") == ["c.txt"]
    assert wf.build_index("notes", per_file=False).ids == ["1", "3", "4"]
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write("c.txt")
    assert wf.build_index("a.zip").ids == ["a.zip/c.txt"]


@pytest.mark.parametrize(("second", "message"), [("a", "more than one 'a'"), (" ", "'two' has no id")])
def test_bad_ids(second, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.build_index([{"id": "a", "text": "one"}, {"id": second, "text": "two"}], id_column="id")


def test_added_words_count_at_once_and_a_failed_change_does_nothing(index, ids):
    before = index.matrix
    assert index.add([{"id": "new", "text": "zebra at the depot", "owner": "zoo"}]) == ["new"]
    assert index.search("zebras")[0]["columns"] == {"about": "", "status": "", "owner": "zoo"}
    assert index.search(like="new")[0]["columns"]["about"] == "parcels"
    assert np.array_equal(index.matrix[:-1], before)
    with pytest.raises(wf.WordfieldError, match="more than one 'T5'"):
        index.add([{"id": "other", "text": "yak"}, {"id": "T5", "text": "yak"}])
    with pytest.raises(wf.WordfieldError, match="no document 'gone'"):
        index.remove(["T5", "gone"])
    assert (len(index), "T5" in index, index.search("yak")) == (601, True, [])


def test_a_collection_that_has_doubled_is_learnt_again(tickets):
    index = wf.build_index(tickets[:1], id_column="id", column="text")
    index.add(tickets[1:])
    assert {hit["columns"]["about"] for hit in index.search(like="T1")} == {"parcels"}


def test_a_removed_document_leaves_no_word_in_the_file(index, tickets, tmp_path, ids):
    index.remove(["T17", "T18"])
    index.save(tmp_path / "a.wf")
    assert b"n17x" not in (data := (tmp_path / "a.wf").read_bytes()) and b"n19x" in data
    loaded, fresh = wf.load_index(tmp_path / "a.wf"), wf.build_index(tickets[:17] + tickets[19:], column="text")
    assert ids(loaded.search("n19x"))[0] == "T19" and loaded.search("pin") == index.search("pin")
    ours, theirs = (one.parts.terms.bm25(one.parts.terms.known(["pin", "box"])) for one in (loaded, fresh))
    np.testing.assert_allclose(ours, theirs)


def test_a_removed_document_leaves_no_spelling_of_a_shared_stem(tmp_path):
    index = wf.build_index(["the Smithsons were hospitalized", "mr smithson is hospitalizing", "cards", "cards"])
    index.remove(["1", "3"])
    index.save(tmp_path / "a.wf")
    assert b"smithsons" not in (data := (tmp_path / "a.wf").read_bytes()) and b"hospitalized" not in data
    assert {"smithson", "hospitalizing", "cards"} <= set(index.topics(1)[0]["words"])


def test_the_cells_of_an_id_column_find_their_documents():
    frame = pd.DataFrame({"id": [1.0, 2.0], "text": ["red fox", "blue whale"]})
    index = wf.build_index(frame, id_column="id")
    assert [index[one] for one in frame["id"] if one in index] == list(frame["text"])


def test_an_index_may_be_emptied_and_filled(tmp_path, ids):
    index = wf.build_index(["red fox"])
    index.remove(index.ids)
    index.save(tmp_path / "a.wf")
    index = wf.load_index(tmp_path / "a.wf")
    assert (index.search("fox"), index.duplicates()) == ([], [])
    index.add(["blue whale"])
    assert ids(index.search("whale")) == ["2"]


@pytest.mark.parametrize(
    "name", ["postings.columns", "postings.offsets", "encoder.rows", "column0.offsets", "documents.codes", "lengths"]
)
def test_parts_that_do_not_fit_are_refused(index, tmp_path, name):
    header, arrays = pack(index.parts, index.info())
    wrong = arrays[name][:-1] if name in ("documents.codes", "lengths") else arrays[name] + 1000
    native.save(tmp_path / "a.wf", header, arrays | {name: wrong})
    with pytest.raises(wf.WordfieldError, match="damaged"):
        wf.load(tmp_path / "a.wf")


def test_an_index_is_no_word_vectors(index, tmp_path):
    index.save(tmp_path / "a.wf")
    with pytest.raises(wf.WordfieldError, match="wordfield search"):
        wf.load_vectors(tmp_path / "a.wf")


def test_the_commands(wordfield, tickets, tmp_path):
    pl.DataFrame(tickets).write_csv(tmp_path / "a.csv")
    (tmp_path / "b.csv").write_text(f"text;id\n{tickets[0]['text']}!;copy\nzebra \x1b[31m;z\n")
    wordfield("index", "build", "a.csv", "-o", "a.wf", "--id-column", "id")
    wordfield("index", "add", "a.wf", "b.csv")
    wordfield("index", "remove", "a.wf", "T1", "T2")
    assert wordfield("search", "a.wf", "zebra", "-n", 1).stdout.split("\t")[::2] == ["z", "zebra \\x1b[31m\n"]
    done = wordfield("search", "a.wf", "--where", "status=closed", "-n", 2, stdin="n4x\n\nn1x\n")
    assert [[hit["id"] for hit in json.loads(line)][:1] for line in done.stdout.splitlines()] == [["T4"], [], []]
    assert "No document matches" in done.stderr
    assert json.loads(wordfield("duplicates", "a.wf", "--json").stdout)[0]["ids"] == ["T0", "copy"]
    assert wordfield("topics", "a.wf", "-k", 3, "-o", "t.csv").stdout.count("documents)") == 3
    assert "documents\t600" in wordfield("info", "a.wf").stdout
    assert "also an input" in wordfield("topics", "a.wf", "-o", "a.wf", ok=False).stderr


def test_changes_at_once_are_all_kept(index, tmp_path):
    index.save(path := tmp_path / "a.wf")
    command = [sys.executable, "-m", "wordfield", "index", "remove", path]
    runs = [subprocess.Popen([*command, f"T{number}"], stderr=subprocess.DEVNULL) for number in range(6)]
    assert [run.wait() for run in runs] == [0] * 6
    assert wf.load_index(path).ids == index.ids[6:]


def test_a_kill_in_mid_write_leaves_the_old_index(index, tmp_path):
    index.save(path := tmp_path / "a.wf")
    before = path.read_bytes()
    script = "import os; os.fsync = lambda _: os._exit(9)\nfrom wordfield.cli.main import main; main()"
    assert subprocess.run([sys.executable, "-c", script, "index", "remove", path, "T1"], env=os.environ).returncode == 9
    assert path.read_bytes() == before


def test_added_columns_go_by_name():
    index = wf.build_index([{"subject": "Card", "body": "it is lost"}], column=["subject", "body"])
    index.add([{"body": "never came", "subject": "Parcel"}], column=["body", "subject"])
    index.add({"body": "only a body"})
    index.add([{"a": "Other", "b": "names here"}], column=["a", "b"])
    assert [list(cells) for cells in index.parts.documents.columns.values()][1:] == [
        ["Card", "Parcel", "", "Other"],
        ["it is lost", "never came", "only a body", "names here"],
    ]


def test_cells_are_kept_and_filter_as_they_were_given(ids):
    rows = [{"text": "some café"}] * 1200 + [{"text": "a cafe", "price": 2.0, "day": datetime(2024, 1, 1)}]
    index = wf.build_index(rows)
    for where in ({"price": 2.0}, {"day": "2024-01-01"}, {"day": datetime(2024, 1, 1)}):
        assert ids(index.search("café", where=where)) == ["1201"]
    assert len(index.search("cafe", where={"price": None})) == 10
    assert wf.build_index(["two\n\n lines"])[1] == "two\n\n lines"
