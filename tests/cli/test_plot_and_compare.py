import json
import os

import numpy as np
import pytest

import wordfield as wf

WORDS = ["King", "Queen", "man", "woman", *(f"w{i}" for i in range(56))]


@pytest.fixture(autouse=True)
def files(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(60, 8))
    wf.Vectors(WORDS, matrix, losses=[2.0, 1.0]).save(tmp_path / "a.wf")
    wf.Vectors(["Queen", "King", *WORDS[2:]], matrix[:, ::-1]).save(tmp_path / "b.txt")


def test_plot_draws_pairs_typed_in_another_case_and_losses(wordfield, tmp_path):
    done = wordfield("plot", "a.wf", "--pair", "man:woman", "--pair", "king:queen", "-o", "map.svg", "--json")
    assert json.loads(done.stdout) == {"file": "map.svg"} and "Using 'King' for 'king'" in done.stderr
    assert "Queen" in (tmp_path / "map.svg").read_text()
    wordfield("plot", "a.wf", "--loss", "-o", "loss.svg")
    assert "Training loss" in (tmp_path / "loss.svg").read_text()


def test_only_pictures_need_matplotlib(wordfield, tmp_path):
    (tmp_path / "matplotlib.py").write_text("raise ModuleNotFoundError(name='matplotlib')")  # Found first.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONSAFEPATH"}
    assert "pip install matplotlib" in wordfield("plot", "a.wf", "-o", "map.png", ok=False, env=environment).stderr
    wordfield("plot", "a.wf", "-o", "map.html", "--method", "pca", env=environment)
    assert '"woman"' in (tmp_path / "map.html").read_text("utf-8")


def test_plot_checks_the_output_before_it_reads(wordfield):
    assert "must end in" in wordfield("plot", "missing.wf", "-o", "a.wf", ok=False).stderr


def test_compare_lists_words_with_neighbours_on_both_sides(wordfield):
    result = json.loads(wordfield("compare", "a.wf", "b.txt", "-n", 2, "--json").stdout)
    one, other = result["changed"]
    assert result["shared"] == 60 and {one["word"], other["word"]} == {"King", "Queen"} and one["distance"] > 0.1
    header, first, *rest = wordfield("compare", "a.wf", "b.txt").stdout.splitlines()
    assert header.endswith("neighbours in b.txt") and len(rest) == 19
    assert first.split("\t")[3:] == [", ".join(one["neighbours_a"]), ", ".join(one["neighbours_b"])]
