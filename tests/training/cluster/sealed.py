"""Tests on the two nodes that `benchmarks/loopback_ray.py` starts. `test_cluster.py` runs them."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

assert [name for _, name in socket.if_nameindex()] == ["lo"], "These tests must not have a network."
os.environ["NUMBA_CACHE_DIR"] = os.environ["COMPILED"]

import wordfield as wf  # noqa: E402
from wordfield.base.progress import Note, Training  # noqa: E402
from wordfield.training import checkpoint  # noqa: E402
from wordfield.training.cluster.connection import sealed_ray  # noqa: E402

ON_CLUSTER = {"cluster": "auto", "workers": 2, "dim": 20, "epochs": 3, "sample": 0}
GLOVE = {"method": "glove", "sample": None, "epochs": 12, "learning_rate": 0.2}


@pytest.fixture(scope="module")
def ray():
    """Stay connected, so that worker processes serve all tests."""
    with sealed_ray() as ray:
        ray.init(os.environ["RAY_ADDRESS"])
        yield ray
        ray.shutdown()


@pytest.fixture
def unshared():
    """A folder that the second node cannot see."""
    return Path(tempfile.mkdtemp(dir=os.environ["HEAD_ONLY"]))


def notes_in(events):
    return " ".join(event.text for event in events if isinstance(event, Note))


@pytest.mark.parametrize("variant", [{"workers": 3}, {"method": "cbow"}, {"subwords": True}, GLOVE], ids=str)
def test_workers_count_exactly_and_find_the_topics(ray, topics, topics_file, variant):
    events, settings = [], ON_CLUSTER | variant
    vectors = wf.train(topics_file, **settings, progress=events.append)
    alone = wf.train(topics_file, **settings | {"cluster": None, "workers": None})
    notes = notes_in(events)
    assert "on 2 nodes" in notes
    assert f"as {settings['workers']} partitions" in notes
    assert dict(zip(vectors.words, vectors.counts, strict=True)) == dict(zip(alone.words, alone.counts, strict=True))
    assert topics.purity(vectors) == 1
    assert vectors.losses[-1] < 1.25 * alone.losses[-1]


def test_only_the_rows_in_use_travel(ray, make_topics):
    events, lines = [], make_topics(topics=1000, words=10, lines=3000).lines
    vectors = wf.train(lines, **ON_CLUSTER | {"dim": 200, "epochs": 1, "min_count": 1}, progress=events.append)
    megabytes = float(re.search(r"([\d.]+) MB of rows", events[-1].text)[1])
    assert 0 < megabytes < 0.3 * 2 * vectors.matrix.nbytes / 2**20


@pytest.mark.parametrize("variant", [{}, GLOVE], ids=["skipgram", "glove"])
def test_training_needs_no_shared_folder(ray, topics, unshared, variant):
    (text := unshared / "topics.txt").write_text("\n".join(topics.lines))
    (stop_words := unshared / "stop.txt").write_text("t0w0\n")
    events, settings = [], ON_CLUSTER | variant | {"stop_words": stop_words, "output": unshared / "m.wf"}
    wf.train(text, **settings, progress=events.append)
    assert "on 2 nodes" in notes_in(events) and "read here and sent" in notes_in(events)
    assert len(vectors := wf.load(unshared / "m.wf")) == 59 and topics.purity(vectors) == 1


@pytest.mark.parametrize("hidden", ["nothing", "input", "output"])
def test_workers_label_and_embed_the_shards(ray, topics, tmp_path, unshared, hidden):
    (folder := (unshared if hidden == "input" else tmp_path) / "shards").mkdir()
    out, events = unshared if hidden == "output" else tmp_path, []
    for number in range(5):
        (folder / f"{number}.txt").write_text("\n".join(topics.lines[number::5]))
    model, vectors = wf.train_classifier([(line, line[:2]) for line in topics.lines[:99]]), wf.train(folder, epochs=1)
    for name, cluster in (("here", None), ("there", "auto")):
        assert wf.predict(model, folder, out / f"{name}.csv", cluster=cluster) == len(topics.lines)
        wf.embed(vectors, folder, out / f"{name}.npy", cluster=cluster, progress=events.append)
    for suffix in ("csv", "npy"):
        assert (out / f"here.{suffix}").read_bytes() == (out / f"there.{suffix}").read_bytes()
    assert ("rows are sent" in notes_in(events)) == (hidden != "nothing")


def test_a_bad_byte_is_named_with_its_line(ray, topics_file):
    topics_file.write_bytes(topics_file.read_bytes() + b"\n\xff")
    with pytest.raises(wf.WordfieldError, match=r"topics\.txt, line 2,001"):
        wf.train(topics_file, **ON_CLUSTER)


def test_a_stopped_run_goes_on(ray, topics_file, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "_WORTH_SAVING_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        wf.train(topics_file, **ON_CLUSTER, checkpoint=tmp_path / "c", callback=lambda _: signal.raise_signal(2))
    resumed = wf.train(topics_file, **ON_CLUSTER, checkpoint=tmp_path / "c", resume=True)
    assert np.array_equal(resumed.matrix, wf.train(topics_file, **ON_CLUSTER).matrix)


def test_a_killed_worker_and_a_lost_node_change_nothing(ray, topics_file):
    import psutil  # Ray brings it.

    def own(name):  # The namespace holds no processes but this cluster's.
        return [
            process for process in psutil.process_iter(["cmdline"]) if name in " ".join(process.info["cmdline"] or [])
        ]

    newest = max(own("raylet/raylet"), key=lambda process: process.pid)
    victims = {1: lambda: [process for process in own("ray::") if process.ppid() == newest.pid], 2: lambda: [newest]}
    killed = []

    def kill(event):
        if isinstance(event, Training) and event.epoch_done and event.epoch in victims:
            for process in victims[event.epoch]():
                process.kill()
                killed.append(event.epoch)

    expected = wf.train(topics_file, **ON_CLUSTER)
    assert np.array_equal(wf.train(topics_file, **ON_CLUSTER, progress=kill).matrix, expected.matrix)
    assert set(killed) == {1, 2}


def test_the_command_starts_ray_on_loopback_and_it_contacts_nothing_else(topics_file):
    assert shutil.which("strace"), "This test needs strace."
    log, temporary = topics_file.with_name("calls"), Path(os.environ["RAY_TMPDIR"]) / "t"
    temporary.mkdir()
    trace = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,bind,sendto,sendmmsg", "-o", log]
    train = [
        "train",
        topics_file,
        "-o",
        topics_file.with_name("m.wf"),
        "--cluster",
        "local",
        "--epochs",
        "1",
        "--threads",
        "1",
    ]
    environment = os.environ | {"TMPDIR": str(temporary)}
    subprocess.run([*trace, sys.executable, "-m", "wordfield", *train], env=environment, check=True)
    addresses = set(re.findall(r'inet_(?:addr|pton)\((?:AF_INET6, )?"([^"]*)"', log.read_text()))
    assert addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert len(wf.load(topics_file.with_name("m.wf"))) == 60
    assert os.listdir(temporary) == []


def test_sigterm_stops_a_local_cluster_and_leaves_no_folder(topics_file):
    temporary = Path(os.environ["RAY_TMPDIR"]) / "u"
    temporary.mkdir()
    train = ["train", topics_file, "-o", topics_file.with_name("m.wf"), "--cluster", "local", "--epochs", "100000"]
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen([sys.executable, "-m", "wordfield", *train], env=environment, stderr=subprocess.PIPE) as run:
        assert any(b"Training 60 words" in line for line in run.stderr)
        assert os.listdir(temporary)
        run.terminate()
        assert run.wait() == 128 + signal.SIGTERM
    assert os.listdir(temporary) == []


ONE_AFTER_ANOTHER = """
import os, sys, wordfield as wf
token, address = os.environ.pop("RAY_AUTH_TOKEN"), os.environ.pop("RAY_ADDRESS")
for _ in range(2):
    wf.embed(wf.Vectors(["t0w0"], [[1.0]]), sys.argv[1], "rows.npy", cluster="local", workers=1)
os.environ["RAY_AUTH_TOKEN"] = token
wf.embed(wf.Vectors(["t0w0"], [[1.0]]), sys.argv[1], "rows.npy", cluster=address, workers=1)
"""


def test_one_process_starts_two_local_clusters_and_then_joins_another(topics_file, tmp_path):
    command = [sys.executable, "-c", ONE_AFTER_ANOTHER, topics_file]
    subprocess.run(command, env=os.environ | {"HOME": str(tmp_path)}, cwd=tmp_path, check=True)
    assert (tmp_path / ".ray/auth_token").stat().st_mode & 0o077 == 0


def test_nothing_of_a_local_cluster_outlives_a_killed_command(ray, topics_file):
    import psutil

    (temporary := Path(os.environ["RAY_TMPDIR"]) / "v").mkdir()
    train = ["train", topics_file, "-o", topics_file.with_name("m.wf"), "--cluster", "local", "--epochs", "100000"]
    environment = os.environ | {"TMPDIR": str(temporary), "RAY_AUTH_MODE": "disabled"}
    with subprocess.Popen([sys.executable, "-m", "wordfield", *train], env=environment, stderr=subprocess.PIPE) as run:
        assert any(b"Training 60 words" in line for line in run.stderr)
        started = psutil.Process(run.pid).children(recursive=True)
        assert any("DashboardAgent" in process.cmdline()[0] for process in started if process.cmdline())
        run.kill()
    deadline = time.monotonic() + 30  # Left to themselves, the agents, and workers that are starting, take a minute.
    while left := [process for process in started if process.is_running() and process.status() != "zombie"]:
        assert time.monotonic() < deadline, left
        time.sleep(0.1)
