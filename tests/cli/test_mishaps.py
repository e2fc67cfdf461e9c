"""What every command does when it is killed, the disk fills, a pipe closes or the words are hostile."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import wordfield as wf

CLASSIFIER = Path(__file__).parents[1] / "released/classifier-linear.wf"
CONTROLS = "\x1b[2J\x07\x9b\u202e"
# Once a draft is open, no file may pass 60 bytes. The system then kills the process, or else reports an error.
CRAMPED = """
import resource, signal, sys
def cramp(event, arguments):
    if event == "open" and str(arguments[0]).endswith("draft.part"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (60, 60))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv.pop(1)))
sys.addaudithook(cramp)
from wordfield.cli.main import main
main()
"""
# A signal arrives while a draft is being written: plainly, or in a finalizer, which swallows the exception.
STOPPED = """
import os, signal, sys, time, weakref
number, is_swallowed = int(sys.argv.pop(1)), sys.argv.pop(1) == "True"
def fsync(_):
    weakref.finalize(set(), signal.raise_signal, number) if is_swallowed else signal.raise_signal(number)
    for _ in range(6000):
        time.sleep(0.01)
os.fsync = fsync
from wordfield.cli.main import main
main()
"""


@pytest.fixture(autouse=True)
def vectors(tmp_path):
    words = ["a", *(f"{i}{CONTROLS}" for i in range(9))]
    vectors = wf.Vectors(words, np.random.default_rng(0).normal(size=(10, 4)), losses=[2.0, 1.0])
    vectors.save(tmp_path / "v.wf")
    return vectors


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize(
    ("command", "is_killed"),
    [
        ("convert v.wf out.wf", True),
        ("convert v.wf out.bin", True),
        ("convert v.wf out.tsv", True),
        ("convert v.wf out.parquet", False),
        ("neighbours v.wf -o out.csv", True),
        ("neighbours v.wf -o out.parquet", False),
        ("plot v.wf --loss -o out.pdf", False),
    ],
)
def test_a_write_that_stops_half_way_keeps_the_old_file(tmp_path, command, is_killed):
    output = tmp_path / command.split()[-1]
    output.write_text("old")
    arguments = [sys.executable, "-B", "-c", CRAMPED, "SIG_DFL" if is_killed else "SIG_IGN", *command.split()]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert output.read_text() == "old"
    assert done.returncode == (-signal.SIGXFSZ if is_killed else 1)
    assert is_killed or done.stderr.splitlines()[-1].startswith(f"Error: {output.name} cannot be written: File too")


@pytest.mark.parametrize("is_swallowed", [False, True])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_command_leaves_no_draft(tmp_path, stop, is_swallowed):
    arguments = [sys.executable, "-c", STOPPED, str(stop.value), str(is_swallowed), "convert", "v.wf", "out.wf"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (128 + stop, "Stopped.\n")
    assert os.listdir(tmp_path) == ["v.wf"]


def test_an_output_may_not_be_an_input_under_another_name(vectors, tmp_path, wordfield):
    vectors.save(tmp_path / "v.tsv")
    assert "also an input" in wordfield("convert", "v.tsv", "v_metadata.tsv", ok=False).stderr
    (tmp_path / "text").write_text("a a a")
    with (tmp_path / "text").open() as text:
        command = [sys.executable, "-m", "wordfield", "embed", "v.wf", "-", "-o", "text"]
        done = subprocess.run(command, stdin=text, cwd=tmp_path, capture_output=True, text=True)
    assert ("has it open" if sys.platform == "win32" else "also an input") in done.stderr


@pytest.mark.parametrize("command", ["similar v.wf a", "similarity v.wf a a", "info v.wf --json", "--version"])
def test_a_closed_pipe_is_quiet(tmp_path, command):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [sys.executable, "-m", "wordfield", *command.split()]
    done = subprocess.run(arguments, cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""


def test_control_characters_never_reach_the_terminal(wordfield):
    runs = [
        wordfield("similar", "v.wf", "a"),
        wordfield("similar", "v.wf", "a", "--json"),
        wordfield("similar", "v.wf", f"x{CONTROLS}", ok=False),
        wordfield("classifier", "predict", CLASSIFIER, f"soup {CONTROLS} \udcff"),
    ]
    for done in runs:
        assert "[2J" in done.stdout + done.stderr
        assert not set(done.stdout + done.stderr) & set("\x1b\x07\x9b\u202e")
