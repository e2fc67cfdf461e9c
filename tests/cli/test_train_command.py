import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import load_npz

import wordfield as wf


def test_train_then_ask(wordfield, topics_file):
    trained = wordfield("train", topics_file, "-o", "m.wf", "--epochs", 3, "--dim", 16)
    assert trained.stdout == ""
    assert re.search(r"--dim 16 .*--epochs 3", trained.stderr)
    assert re.search(r"Epoch 3/3 +100% +loss \d\.\d+ .* tokens/s +0:00 left", trained.stderr)

    info = json.loads(wordfield("info", "m.wf", "--json").stdout)
    assert (info["kind"], info["words"], info["dim"], len(info["losses"])) == ("vectors", 60, 16, 3)
    assert "skipgram" in wordfield("info", "m.wf").stdout

    near = json.loads(wordfield("similar", "m.wf", "T1W0", "-n", 3, "--json").stdout)
    assert [entry["word"][:2] for entry in near] == ["t1"] * 3
    assert near[0]["score"] >= near[2]["score"] > 0.5
    assert "Did you mean 't1w0'" in wordfield("similar", "m.wf", "t1w0x", ok=False).stderr


def test_standard_input_as_text_and_as_a_table(wordfield, tmp_path):
    wordfield("train", "-", "-o", "a.wf", stdin="我们学习中文\n" * 5)
    assert wf.load(tmp_path / "a.wf").words == ["我们", "学习", "中文"]
    wordfield("train", "-", "-o", "a.txt", "--column", "b", "--dim", 2, stdin="a,b\nno,yes please\n")
    assert [line.split()[0] for line in (tmp_path / "a.txt").read_text().splitlines()] == ["2", "yes", "please"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "nowhere/m.wf"], "no folder"),
        (["-o", "topics.txt"], "also an input"),
        (["-o", "m.wf", "--window", 0], "--window"),
        (["-o", "m.wf", "--dim", "many"], "--dim"),
        (["-o", "m.wf", "missing.txt"], "no such file"),
        (["-o", "m.bin", "--tokenizer", "chars"], "The word ' '"),
    ],
)
def test_mistakes_are_refused_before_training(wordfield, topics_file, arguments, message):
    errors = wordfield("train", topics_file, *arguments, ok=False).stderr
    assert message in errors
    assert "Training" not in errors
    assert os.listdir(topics_file.parent) == ["topics.txt"]


def test_ctrl_c_leaves_the_old_output_whole(topics_file, tmp_path):
    (tmp_path / "m.wf").write_text("old")
    command = [sys.executable, "-m", "wordfield", "train", topics_file, "-o", "m.wf", "--epochs", "1000000"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert any("Epoch" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert (tmp_path / "m.wf").read_text() == "old"
    assert set(os.listdir(tmp_path)) - {".m.wf.checkpoint"} == {"m.wf", "topics.txt"}  # A slow start earns one.


def test_training_works_with_nowhere_to_cache_compiled_code(wordfield, topics_file, tmp_path):
    # Root can write anywhere, so Numba is left with one cache folder to try, and that lies inside a file.
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": str(topics_file / "x")}
    wordfield("train", topics_file, "-o", "m.wf", env=os.environ | nowhere)
    assert len(wf.load(tmp_path / "m.wf")) == 60


def test_compiled_code_is_reused(wordfield, topics_file):
    wordfield("train", topics_file, "-o", "m.wf", "--epochs", 1)
    cache = Path(os.environ["NUMBA_CACHE_DIR"])
    before = {file: file.stat().st_mtime_ns for file in cache.rglob("*.nbc")}
    wordfield("train", topics_file, "-o", "m.wf", "--dim", 9)
    assert before and before == {file: file.stat().st_mtime_ns for file in cache.rglob("*.nbc")}


def test_help_imports_nothing_heavy(wordfield):
    imported = wordfield("train", "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "typer" in imported
    assert not re.search(r"\| +(numpy|numba|polars|rich)$", imported, re.MULTILINE)


def test_control_characters_never_reach_the_terminal(wordfield, tmp_path):
    wf.Vectors(["a", "\x1b[2J\x9bb"], [[1, 0], [1, 1]]).save(tmp_path / "m.wf")
    assert wordfield("similar", "m.wf", "a").stdout == "\\x1b[2J\\x9bb\t0.7071\n"
    assert wordfield("similar", "m.wf", "a", "--json").stdout.isascii()


def test_the_demo_shows_telling_neighbours(wordfield, tmp_path):
    (tmp_path / "wordfield-demo.html").write_text("mine")
    shown = json.loads(wordfield("demo", "--json").stdout)
    assert {"folder", "dir", "directories", "subdirectory"} & set(shown["neighbours"]["directory"])
    assert shown["analogies"][0]["answer"] == "writing"
    assert len(shown["seconds"]) == 5
    assert shown["page"] == str(tmp_path / "wordfield-demo-2.html")
    assert '"directory"' in (tmp_path / "wordfield-demo-2.html").read_text("utf-8")
    assert (tmp_path / "wordfield-demo.html").read_text() == "mine"


def test_phrases_subwords_and_going_on_from_a_model(wordfield, topics, tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(line.replace("t1w0", "New York") for line in topics.lines))
    assert re.match(r"new_york\t1\.0000\t\d+\n$", wordfield("phrases", "a.txt").stdout)
    wordfield("train", "a.txt", "-o", "a.wf", "--phrases", "--subwords", "--epochs", 3)
    more = wordfield("train", "-", "-o", "b.wf", "--init", "a.wf", "--method", "glove", stdin="new york t1w1 x\n")
    assert "Matched 2 of the text's 3 words" in more.stderr
    for query in ("New York", "t1w1y"):
        assert wordfield("similar", "a.wf", query).stdout.startswith("t1")
    assert wordfield("similar", "a.wf", "-n", 1, stdin="new york\n").stdout.startswith("new york\tt1")


def test_cooccur_saves_the_matrix_with_its_words(wordfield, tmp_path):
    wordfield("cooccur", "-", "-o", "c.npz", "--window", 1, stdin="a b a\n")
    assert load_npz(tmp_path / "c.npz").toarray().tolist() == [[0, 2], [2, 0]]
    assert np.load(tmp_path / "c.npz")["words"].tolist() == ["a", "b"]
