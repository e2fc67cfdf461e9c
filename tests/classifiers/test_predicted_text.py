"""`predict` reads what training read."""

import json
import subprocess
import sys

import polars as pl
import pytest

import wordfield as wf

BODY = "thank you for reading this very long note, which I send with my best wishes and all my kind regards today"
TICKETS = pl.DataFrame({"subject": ["reset my password", "refund my order"] * 5, "body": BODY, "label": ["a", "b"] * 5})


@pytest.mark.parametrize("has_header", [True, False])
def test_the_column_that_training_took(tmp_path, has_header):
    TICKETS.write_csv(path := tmp_path / "a.csv", include_header=has_header)
    model = wf.train_classifier(path, column=1, label_column=3)
    assert [one["text"] for one in model.predict(path)] == TICKETS["subject"].to_list()
    assert model.evaluate(path)["accuracy"] == 1
    with pytest.raises(wf.WordfieldError, match=r"training read from.*--column"):
        model.predict(TICKETS.rename({"subject": "title"}))
    with pytest.warns(wf.WordfieldWarning, match="'title' was taken"):
        found = model.predict(TICKETS["subject", "label"].rename({"subject": "title"}))
    assert found[0]["text"] == "reset my password"


def test_a_files_name_is_no_sentence(tmp_path):
    TICKETS.write_csv(path := tmp_path / "a.csv")
    model = wf.train_classifier(path, column="subject")
    for sentences, options in ((str(path), {}), ("gone.csv", {"column": "subject"})):
        with pytest.raises(wf.WordfieldError, match="Path"):
            model.predict(sentences, **options)


@pytest.mark.parametrize(
    "line", ["__label__{0} {1}", '"__label__{0} {1}"', "__label__{0},__label__all {1}", "{1}\t__label__{0}"]
)
def test_a_label_is_no_part_of_the_sentence(tmp_path, line):
    rows = [("sports", "sports goal, match"), ("food", "food soup bread")] * 5
    (path := tmp_path / "a.txt").write_text("".join(line.format(*row) + "\n" for row in rows))
    model = wf.train_classifier(path)
    assert (model.info()["rows"], set(model.labels) - {"all"}) == (10, {"sports", "food"})
    path.write_text(f"{line.format('sports', 'what a day')}\n\n")
    bare = model.probabilities(["what a day", ""]).tolist()
    assert model.probabilities(path).tolist() == model.probabilities(path.read_text().splitlines()).tolist() == bare


def test_a_class_of_the_model_is_no_missing_value():
    rows = [("aa", "NA"), ("bb", "Asia")]
    assert wf.train_classifier(rows, missing="").evaluate(rows)["accuracy"] == 1


def test_another_column_than_training_took_is_a_warning(tmp_path):
    rows = [{"subject": f"{label} thing {i}", "label": label} for i in range(10) for label in ("red", "blue")]
    model = wf.train_classifier(rows)
    (path := tmp_path / "a.csv").write_text("body,label\nsome red thing,red\na blue thing,blue\n")
    for use in (model.predict, model.evaluate):
        with pytest.warns(wf.WordfieldWarning, match="no column 'subject'"):
            use(path)


@pytest.mark.parametrize("line", ["{}\t{}", '{{"label": "{}", "text": "{}"}}'])
def test_a_piped_table_is_read_as_one(tmp_path, line):
    wf.train_classifier([(f"{one} thing {i}", one) for i in range(10) for one in ("red", "blue")]).save(tmp_path / "m")
    texts = [f"a thing of number {i}" for i in range(6)]
    piped = "".join(line.format("red", text) + "\n" for text in texts)
    command = [sys.executable, "-m", "wordfield", "classifier", "predict", tmp_path / "m", "--json"]
    printed = subprocess.run(command, input=piped, capture_output=True, text=True, check=True).stdout
    assert [one["text"] for one in json.loads(printed)] == texts
