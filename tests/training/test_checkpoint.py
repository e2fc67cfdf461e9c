import errno
import os
import signal
import stat
import subprocess
import sys
import time

import numpy as np
import pytest

import wordfield as wf
from wordfield.base.progress import Training
from wordfield.training import checkpoint

SETTINGS = {"reproducible": True, "threads": 2, "epochs": 6, "dim": 10}
# The command, with a checkpoint due sooner.
EAGER = [
    sys.executable,
    "-c",
    "import os, wordfield.training.checkpoint as c, wordfield.cli.main as m;"
    "c.FIRST_SECONDS, c._WORTH_SAVING_SECONDS = float(os.environ['FIRST']), 0; m.main()",
]


@pytest.fixture
def stopped(topics, tmp_path, monkeypatch):
    """Train until Ctrl-C in epoch 3, and return the checkpoint's path."""
    monkeypatch.setattr(checkpoint, "_WORTH_SAVING_SECONDS", 0)

    def interrupt(epoch):
        if epoch.number == 2:
            signal.raise_signal(signal.SIGINT)

    def run(**settings):
        with pytest.raises(KeyboardInterrupt):
            wf.train(topics.lines, checkpoint=tmp_path / "state", callback=interrupt, **SETTINGS | settings)
        return tmp_path / "state"

    return run


@pytest.mark.parametrize("variant", [{}, {"threads": 1}, {"subwords": True}, {"method": "glove"}], ids=str)
def test_a_resumed_run_ends_exactly_as_an_unbroken_one(topics, stopped, variant, tmp_path):
    events, settings = [], SETTINGS | variant
    resumed = wf.train(topics.lines, checkpoint=stopped(**variant), resume=True, progress=events.append, **settings)
    whole = wf.train(topics.lines, **settings)
    assert np.array_equal(resumed.matrix, whole.matrix)
    assert resumed.losses == whole.losses
    assert min(event.epoch for event in events if isinstance(event, Training)) == 3
    assert os.listdir(tmp_path) == []


def test_another_run_s_checkpoint_is_refused_and_kept(topics, stopped, monkeypatch):
    path = stopped()
    start = wf.Vectors(["t0w0"], np.ones((1, 10), np.float32))
    for lines, changes, message in [
        (topics.lines[::-1], {}, "other text"),
        ([line.replace("t", "u") for line in topics.lines], {}, "other text"),
        (topics.lines, {"window": 3}, r"--window 5 \(now 3\)"),
        (topics.lines, {"init": start}, "other vectors"),
    ]:
        with pytest.raises(wf.WordfieldError, match=message):
            wf.train(lines, checkpoint=path, resume=True, **SETTINGS | changes)
    monkeypatch.setattr(checkpoint, "_WORTH_KEEPING_SECONDS", 0)
    with pytest.raises(wf.WordfieldError, match="unfinished run"):
        wf.train(topics.lines, checkpoint=path, **SETTINGS)
    damaged = bytearray(path.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    path.write_bytes(damaged)
    with pytest.raises(wf.WordfieldError, match="not a whole checkpoint"):
        wf.train(topics.lines, checkpoint=path, resume=True, **SETTINGS)


def test_a_file_that_is_no_checkpoint_is_left_alone(topics_file):
    with pytest.raises(wf.WordfieldError, match="not a whole checkpoint"):
        wf.train(topics_file, checkpoint=topics_file)
    assert topics_file.read_text().startswith("t")


@pytest.mark.parametrize("stop", [None, signal.SIGINT, signal.SIGTERM], ids=["kill", "int", "term"])
def test_the_command_goes_on_after_it_is_stopped(wordfield, topics_file, tmp_path, stop):
    if stop and sys.platform == "win32":
        pytest.skip("Windows cannot send a signal to one process")
    flags = ["train", topics_file, "-o", "m.wf", "--epochs", "200", "--threads", "2", "--sample", "0"]
    environment = os.environ | {"FIRST": "100" if stop else "0.1"}
    with subprocess.Popen([*EAGER, *flags], cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True) as run:
        assert any("Epoch" in line for line in run.stderr)
        while not stop and not (tmp_path / ".m.wf.checkpoint").exists() and run.poll() is None:
            time.sleep(0.005)
        run.send_signal(stop) if stop else run.kill()
        assert ("--resume" in run.stderr.read()) == bool(stop)
    assert run.returncode == 128 + stop if stop else run.returncode
    assert "Resuming in epoch" in wordfield(*flags, "--resume").stderr
    assert len(wf.load(tmp_path / "m.wf").losses) == 200
    assert not list(tmp_path.glob("*.checkpoint"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_only_its_owner_can_read_a_checkpoint(stopped):
    path = stopped()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    path.chmod(0o644)
    assert stat.S_IMODE(stopped().stat().st_mode) == 0o600


@pytest.mark.parametrize("epoch", [2, 6])
def test_sigterm_saves_and_then_ends_a_python_program_also_in_the_last_epoch(topics_file, tmp_path, epoch):
    program = (
        "import signal, sys, wordfield as wf, wordfield.training.checkpoint as c; c._WORTH_SAVING_SECONDS = 0;"
        f"twice = lambda epoch: [signal.raise_signal(signal.SIGTERM) for _ in range(2) if epoch.number == {epoch}];"
        f"wf.train(sys.argv[1], checkpoint='state', callback=twice, **{SETTINGS})"
    )
    done = subprocess.run([sys.executable, "-c", program, topics_file], cwd=tmp_path)
    assert done.returncode == (3 if sys.platform == "win32" else -signal.SIGTERM)
    assert (tmp_path / "state").exists()
    resumed = wf.train(topics_file, checkpoint=tmp_path / "state", resume=True, **SETTINGS)
    assert np.array_equal(resumed.matrix, wf.train(topics_file, **SETTINGS).matrix)


def test_a_checkpoint_with_no_room_warns_once_and_keeps_the_earlier_one(topics, stopped, monkeypatch, tmp_path):
    def fill_the_disk(file, **_):
        file.write(b"part")
        raise OSError(errno.ENOSPC, "No space left on device")

    def look(_):
        assert path.read_bytes() == earlier and not list(tmp_path.glob(".wordfield-*"))

    earlier = (path := stopped()).read_bytes()
    monkeypatch.setattr(np, "savez", fill_the_disk)
    monkeypatch.setattr(checkpoint.Checkpoint, "is_due", lambda _: True)
    with pytest.warns(wf.WordfieldWarning, match="No space") as warned:
        vectors = wf.train(topics.lines, checkpoint=path, resume=True, callback=look, **SETTINGS)
    assert len(warned) == 1 and len(vectors.losses) == 6
