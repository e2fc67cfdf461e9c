import json

import numpy as np
import polars as pl
import pytest

import wordfield as wf

CLUES = {"food": ["soup", "bread"], "sport": ["goal", "match"], "rain": ["cloud", "storm"]}


def make_rows(count, seed=0, shares=(1 / 3,) * 3, clueless=0.0):
    random, rows = np.random.default_rng(seed), []
    for label in random.choice(list(CLUES), count, p=shares).tolist():
        words = [
            *(f"w{i}" for i in random.integers(30, size=5)),
            *[random.choice(CLUES[label])] * (random.random() >= clueless),
        ]
        rows.append((" ".join(random.permutation(words)), label))
    return rows


@pytest.fixture(scope="module")
def model():
    return wf.train_classifier(make_rows(600, clueless=0.2))


def test_the_clue_explains_the_label(model):
    texts = ["w1 w2 Soup w3", "w4 goal", " ".join(f"x{i}" for i in range(300)) + " storm"]
    reasons = [one["words"] for one in model.predict(texts, explain=True)]
    assert [own[0]["word"].split()[-1] for own in reasons] == ["soup", "goal", "storm"]
    without, whole = model.probabilities(["w4", "w4 goal"])[:, model.labels.index("sport")].astype(float)
    assert reasons[1][0]["weight"] == pytest.approx(np.log(whole / (1 - whole) * (1 - without) / without), abs=0.01)
    assert model.predict("", explain=True)["words"] == [] and "words" not in model.predict("goal")


def test_abstaining_gives_the_coverage_and_accuracy_that_evaluate_shows(model):
    rows = make_rows(300, 1, clueless=0.3)
    found = model.predict([text for text, _ in rows], min_probability=0.77)
    answers = [one["label"] == label for one, (_, label) in zip(found, rows, strict=True) if one["label"] is not None]
    report = model.evaluate(rows, min_probability=0.77)
    (line,) = [one for one in report["coverage"] if one["min_probability"] == 0.77]
    assert (line["coverage"], line["accuracy"]) == (len(answers) / 300, np.mean(answers))
    assert 0.6 < line["coverage"] < 0.8 and line["accuracy"] > 0.97 > report["accuracy"]


@pytest.mark.filterwarnings("ignore:Left out 1 row")
def test_review_finds_the_changed_labels(wordfield, tmp_path):
    rows = [("no label", ""), *make_rows(500)]
    for row in (changed := range(9, 500, 25)):
        rows[row - 1] = rows[row - 1][0], "food" if rows[row - 1][1] != "food" else "rain"
    pl.DataFrame(rows, ["text", "label"], orient="row").write_csv(tmp_path / "a.csv")
    found = wf.review(tmp_path / "a.csv")
    assert {one["row"] for one in found[: len(changed)]} == set(changed)
    assert all((one["text"], one["label"]) == rows[one["row"] - 1] != (one["text"], one["predicted"]) for one in found)
    assert json.loads(wordfield("classifier", "review", "a.csv", "--json", "-n", 3).stdout) == found[:3]


def test_class_weights_raise_a_rare_labels_recall():
    rows, test = (make_rows(900, seed, (0.8, 0.15, 0.05), clueless=0.5) for seed in (0, 1))

    def recall(weights):
        report = wf.train_classifier(rows, class_weight=weights).evaluate(test)
        return report["classes"][report["labels"].index("rain")]["recall"]

    assert recall(None) < recall("balanced") < recall({"rain": 1000}) == 1
    with pytest.raises(wf.WordfieldError, match="names 'snow'"):
        recall({"snow": 2})


def test_regularization_shrinks_the_weights():
    sizes = [
        abs(wf.train_classifier(make_rows(200), regularization=one).scorers[0].weights).max() for one in (0.1, None, 10)
    ]
    assert sizes[0] > sizes[1] > 1.5 * sizes[2]


def test_a_validation_table_is_scored_and_not_learnt():
    rows, valid = make_rows(200), make_rows(50, 1, clueless=0.5)
    model, plain = wf.train_classifier(rows, valid=valid), wf.train_classifier(rows)
    assert model.held_out == {name: plain.evaluate(valid)[name] for name in ("rows", "accuracy", "macro_f1")}
    assert np.array_equal(model.probabilities("w1 soup"), plain.probabilities("w1 soup"))


def test_the_flags(wordfield, tmp_path):
    pl.DataFrame(make_rows(200), ["text", "label"], orient="row").write_csv(tmp_path / "a.csv")
    flags = "--valid", "a.csv", "--class-weight", "rain=2", "--regularization", 2
    assert "Validation accuracy 100" in wordfield("classifier", "train", "a.csv", "-o", "m.wf", *flags).stderr
    assert wf.load(tmp_path / "m.wf").settings["class_weight"] == {"rain": 2}
    printed = wordfield("classifier", "predict", "m.wf", "goal", "zz", "--min-probability", 0.9, "--explain").stdout
    assert [line.split("\t")[1::3] for line in printed.splitlines()] == [["sport", "goal"], ["", ""]]
    assert (
        "--teacher" in wordfield("classifier", "train", "a.csv", "-o", "m.wf", "--unlabelled", "a.csv", ok=False).stderr
    )


COLOURS = [(f"{word} thing {i}", word) for i, word in enumerate(["red", "blue"] * 15)]


def test_review_lists_a_label_that_was_mistyped_once():
    first = wf.review([*COLOURS, ("red thing again", "rde")])[0]
    assert (first["row"], first["predicted"]) == (31, "red")


def test_a_label_on_every_row_survives_balancing():
    model = wf.train_classifier([(text, ["all", label]) for text, label in COLOURS], class_weight="balanced")
    assert sorted(model.predict("red thing")["labels"]) == ["all", "red"]


def test_one_of_a_row_s_several_labels_is_right():
    report = wf.train_classifier(COLOURS).evaluate(["red thing", "blue thing"], [["red", "blue"], ["red"]])
    assert report["accuracy"] == 0.5


def test_validation_rows_of_other_labels_are_refused_before_training():
    events = []
    with pytest.raises(wf.WordfieldError, match="training saw only"):
        wf.train_classifier(COLOURS, valid=[("a thing", "x"), ("a b", "y")], progress=events.append)
    assert not any("Training" in str(event) for event in events)
