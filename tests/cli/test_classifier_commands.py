import json
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_train_predict_evaluate(wordfield, tmp_path):
    trained = wordfield("classifier", "train", EXAMPLES / "emoji-train.csv", "-o", "m.wf")
    assert "Held-out accuracy" in trained.stderr and "the labels in 'label'" in trained.stderr
    (given,) = json.loads(wordfield("classifier", "predict", "m.wf", "soup for lunch", "--json").stdout)
    assert (given["text"], given["label"]) == ("soup for lunch", "🍴") and given["probability"] > 0.5

    piped = wordfield("classifier", "predict", "m.wf", "-n", 2, stdin="hit the ball\r\n\nzz\x1bq\n").stdout
    first, empty, unknown = (line.split("\t") for line in piped.splitlines())
    assert first[:2] == ["hit the ball", "⚾"] and float(first[2]) > float(first[4]) and first[-1] != "guess"
    assert empty[-1] == unknown[-1] == "guess" and "\x1b" not in piped

    test = EXAMPLES / "emoji-test.csv"
    assert len(wordfield("classifier", "predict", "m.wf", "--file", test).stdout.splitlines()) == 20
    report = json.loads(wordfield("classifier", "evaluate", "m.wf", test, "--json").stdout)
    assert len(report["mistakes"]) == round(20 * (1 - report["accuracy"])) and report["macro_f1"] > 0.8
    (tmp_path / "odd.csv").write_text("soup for lunch,⚾\nhit the ball,⚾\n", "utf-8")
    shown = wordfield("classifier", "evaluate", "m.wf", "odd.csv").stdout
    assert "accuracy\t50.0%" in shown and "true \\ predicted" in shown and shown.endswith("\tsoup for lunch\n")

    assert "classifier" in wordfield("info", "m.wf").stdout
    assert "no word vectors" in wordfield("similar", "m.wf", "soup", ok=False).stderr
    assert "not a language model" in wordfield("lm", "predict", "m.wf", "soup", ok=False).stderr


def test_the_confusion_matrix_as_a_picture(wordfield, tmp_path):
    (tmp_path / "a.csv").write_text("a fine meal,good\ncold soup,bad\n")
    wordfield("classifier", "train", "a.csv", "-o", "m.wf")
    wordfield("classifier", "evaluate", "m.wf", "a.csv", "--plot", "c.png")
    assert (tmp_path / "c.png").read_bytes().startswith(b"\x89PNG")
    assert "also an input" in wordfield("classifier", "train", "a.csv", "-o", "a.csv", ok=False).stderr
