import gzip
import json
from datetime import date

import numpy as np
import polars as pl
import pytest

import wordfield as wf
from wordfield.api import shards
from wordfield.sources import frames

TEXTS = ["red fox", "blue whale", "", "a red\nkite", "zebra"]


@pytest.fixture(scope="module")
def model():
    return wf.train_classifier([(f"{one} thing {i}", one) for i in range(20) for one in ("red", "blue")])


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(frames, "_MAX_BATCH_ROWS", 2)


def read(path):
    return {".csv": pl.read_csv, ".jsonl": pl.read_ndjson, ".parquet": pl.read_parquet}[path.suffix](path)


@pytest.mark.parametrize("output", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("form", ["csv", "ndjson", "parquet"])
def test_rows_keep_their_columns(model, tmp_path, form, output):
    frame = pl.DataFrame({"n": [5, 4, None, 2, 1], "text": TEXTS, "label": [*"abcde"]})
    getattr(frame, f"write_{form}")(source := tmp_path / f"in.{form}")
    path = tmp_path / f"out.{output}"
    assert wf.predict(model, source, path) == 5
    found, expected = read(path), model.predict(TEXTS)
    assert found.columns == ["n", "text", "label", "predicted_label", "predicted_probability"]
    assert found["text"].fill_null("").to_list() == TEXTS and (form == "csv" or found["n"].equals(frame["n"]))
    assert found["predicted_label"].to_list() == [one["label"] if one["text"] else None for one in expected]
    probabilities = [one["probability"] * bool(one["text"]) for one in expected]
    np.testing.assert_allclose(found["predicted_probability"], probabilities, atol=1e-5)
    assert sorted(file.name for file in tmp_path.iterdir()) == [source.name, path.name]


def test_late_keys_lists_dates_and_formulas_in_csv(model, tmp_path):
    rows = [{"text": "red"}] * 600 + [{"text": "=blue", "tags": ["a", "b"], "day": date(2024, 1, 2)}]
    with pytest.warns(wf.WordfieldWarning, match="before 1 cell"):
        wf.predict(model, rows, path := tmp_path / "a.csv")
    last = read(path).row(-1, named=True)
    assert (last["text"], json.loads(last["tags"]), last["day"], last["label"]) == (
        "'=blue",
        ["a", "b"],
        "2024-01-02",
        "blue",
    )


def test_keeping_a_label_above_a_probability(model, tmp_path):
    path = tmp_path / "a.jsonl"
    assert wf.predict(model, TEXTS, path, keep="red", min_probability=0.8) == 2
    assert read(path)["text"].to_list() == ["red fox", "a red kite"]
    wf.predict(model, TEXTS, path, min_probability=0.8)
    assert read(path)["label"].to_list() == ["red", "blue", None, "red", None]
    with pytest.raises(wf.WordfieldError, match="names 'green'"):
        wf.predict(model, TEXTS, path, keep="green")


def test_a_stopped_run_goes_on_from_its_finished_files(model, tmp_path, monkeypatch):
    (folder := tmp_path / "shards").mkdir()
    model.save(saved := tmp_path / "m.wf")
    for number in range(4):
        (folder / f"{number}.txt.gz").write_bytes(gzip.compress(f"red {number}\nblue {number}\n".encode()))
    read_frames, seen = shards.read_frames, []

    def stopping(reader, file):
        seen.append(file.name[0])
        if len(seen) == 4:
            raise KeyboardInterrupt
        return read_frames(reader, file)

    monkeypatch.setattr(shards, "read_frames", stopping)
    with pytest.raises(KeyboardInterrupt):
        wf.predict(saved, folder, output := tmp_path / "a.parquet")
    assert not output.exists()
    (folder / "1.txt.gz").write_bytes(gzip.compress(b"red again\n"))
    assert wf.predict(saved, folder, output) == 7 and "".join(seen) == "012313"
    assert read(output)["text"].to_list() == ["red 0", "blue 0", "red again", "red 2", "blue 2", "red 3", "blue 3"]
    assert not list(tmp_path.glob(".*"))
    with pytest.raises(wf.WordfieldError, match="inside the corpus"):
        wf.predict(saved, folder, folder / "a.csv")


def test_the_commands_take_many_files(wordfield, model, tmp_path):
    model.save(tmp_path / "m.wf")
    (vectors := wf.Vectors(["red", "blue"], [[1, 2], [3, 4]])).save(tmp_path / "v.wf")
    (tmp_path / "a.csv").write_text("id,text\n1,red fox\n2,blue whale\n3,red and blue\n")
    (tmp_path / "b.txt").write_text("blue sky\n")
    wordfield("classifier", "predict", "m.wf", "--file", "a.csv", "b.txt", "-o", "p.jsonl", "--keep", "blue")
    assert read(tmp_path / "p.jsonl")["text"].to_list()[::-1][0] == "blue sky"
    expected = vectors.embed(["red fox", "blue whale", "red and blue", "blue sky"])
    for output in ("e.npy", "e.parquet", "e.csv"):
        wordfield("embed", "v.wf", "a.csv", "b.txt", "-o", output)
    assert np.array_equal(np.load(tmp_path / "e.npy"), expected)
    assert np.array_equal(read(tmp_path / "e.parquet")["vector"], expected)
    assert read(tmp_path / "e.csv").row(3) == (None, "blue sky", 3, 4)


@pytest.fixture(scope="module")
def colours():
    return wf.train_classifier([(f"{word} thing {i}", i % 2) for i, word in enumerate(["red", "blue"] * 10)])


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".jsonl"])
def test_shards_with_other_columns_keep_labels_and_predictions_apart(colours, tmp_path, suffix):
    (folder := tmp_path / "shards").mkdir()
    pl.DataFrame({"text": ["red thing"], "id": [2**60 + 1], "raw": [b"\xff"]}).write_parquet(folder / "a.parquet")
    pl.DataFrame({"text": ["blue thing", " "], "id": [0.5, 1.5], "label": ["own", "own"]}).write_parquet(
        folder / "b.parquet"
    )
    wf.predict(colours, folder, path := tmp_path / f"out{suffix}", column="text")
    if suffix == ".jsonl":
        rows = [json.loads(line) for line in path.read_text().splitlines()]
    else:
        rows = (pl.read_csv(path, infer_schema=False) if suffix == ".csv" else pl.read_parquet(path)).to_dicts()
    assert [(row.get("label"), row["predicted_label"]) for row in rows] == [(None, "0"), ("own", "1"), ("own", None)]
    assert (str(rows[0]["id"]), rows[0]["raw"]) == (str(2**60 + 1), b"\xff" if suffix == ".parquet" else "/w==")


def test_a_label_to_keep_may_be_a_number(colours, tmp_path):
    assert wf.predict(colours, ["red thing", "blue thing"], tmp_path / "out.csv", keep=1) == 1


def test_bytes_inside_lists_keep_their_neighbours(colours, tmp_path):
    images = [[{"bytes": b"a", "path": None}], [{"bytes": b"b", "path": "x"}]]
    kind = pl.List(pl.Struct({"bytes": pl.Binary, "path": pl.String}))
    pl.DataFrame({"text": ["red", "blue"], "images": pl.Series(images, dtype=kind)}).write_parquet(
        tmp_path / "in.parquet"
    )
    wf.predict(colours, tmp_path / "in.parquet", tmp_path / "out.jsonl", column="text")
    last = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[1])
    assert last["images"] == [{"bytes": "Yg==", "path": "x"}]


def test_a_model_whose_tokenizer_has_no_name_labels_a_corpus(tmp_path):
    model = wf.train_classifier([("a b", 0), ("c d", 1)] * 2, tokenizer=lambda text: text.split())
    assert wf.predict(model, ["a", "c"], tmp_path / "out.csv") == 2
