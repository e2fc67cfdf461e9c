import json
import os
import re
import sys

import pytest

import wordfield as wf


@pytest.fixture
def toy(wordfield, tmp_path):
    (tmp_path / "toy.txt").write_text("我爱你\n余登武\n范冰冰\n", "utf-8")
    flags = ["--tokenizer", "han", "--context", 2, "--hidden", 2, "--activation", "tanh"]
    return wordfield("lm", "train", "toy.txt", "-o", "toy.wf", *flags)


def test_train_predict_generate_and_score(wordfield, toy):
    assert toy.stdout == ""
    assert "Sample: " in toy.stderr
    best = json.loads(wordfield("lm", "predict", "toy.wf", "范冰", "-n", 1, "--json").stdout)
    assert best == [{"token": "冰", "probability": pytest.approx(1, abs=0.1)}]
    assert wordfield("lm", "generate", "toy.wf", "余", "-n", 2, "--top-k", 1).stdout == "余登武\n" * 2
    score = json.loads(wordfield("lm", "perplexity", "toy.wf", "toy.txt", "--json").stdout)
    assert score == {"perplexity": pytest.approx(3**0.25, abs=0.1), "tokens": 12, "unknown": 0}
    assert re.search(r"layer H\t2 x 64, hidden\n.*parameters\t524\n", wordfield("info", "toy.wf").stdout, re.S)
    assert "--tokenizer han" in wordfield("lm", "train", "toy.txt", "-o", "other.wf", ok=False).stderr


def test_only_training_needs_pytorch(wordfield, toy, tmp_path):
    (tmp_path / "hide").mkdir()
    (tmp_path / "hide" / "sitecustomize.py").write_text("import sys; sys.modules['torch'] = None")
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path / "hide"), *sys.path])}
    assert len(json.loads(wordfield("similar", "toy.wf", "冰", "--json", env=env).stdout)) == 7
    for arguments in (["predict", "我"], ["generate", "--form", "5x4"], ["perplexity", "toy.txt"]):
        assert wordfield("lm", arguments[0], "toy.wf", *arguments[1:], env=env).stdout
    assert "pip install torch" in wordfield("lm", "train", "toy.txt", "-o", "other.wf", env=env, ok=False).stderr


def test_about_takes_every_word_up_to_the_next_option(wordfield, toy, tmp_path):
    written = wordfield(
        "lm", "generate", "toy.wf", "--about", "冰", "我爱", "--form", "5x2", "--free", "余", "--seed", 1
    )
    asked = {"about": ["冰", "我爱"], "form": "5x2", "free": True, "seed": 1}
    assert written.stdout.split() == [wf.load_language_model(tmp_path / "toy.wf").generate("余", **asked)]


def test_word_vectors_are_no_language_model(wordfield, tmp_path):
    (tmp_path / "v.txt").write_text("a 1 2\n")
    assert "not a language model" in wordfield("lm", "generate", "v.txt", ok=False).stderr
