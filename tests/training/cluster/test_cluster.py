"""Ray is started only where there is no network: the tests in `sealed.py` run in a namespace, from the one here."""

import os
import runpy
import subprocess
import sys
from collections import Counter
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import wordfield as wf
from wordfield.text.options import TextOptions
from wordfield.training.cluster import partitions
from wordfield.training.cluster.connection import _place_workers
from wordfield.training.cluster.glove import Split
from wordfield.training.vocabulary import Text

LAUNCHER = Path(__file__).parents[3] / "benchmarks" / "loopback_ray.py"


def test_on_a_cluster_of_two_nodes():
    obstacle = runpy.run_path(LAUNCHER)["obstacle"]() if find_spec("ray") else "Ray is not installed"
    if obstacle:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"Ray cannot be started in a network namespace: {obstacle}")
    tests = [sys.executable, "-m", "pytest", "-q", "--tb=short", Path(__file__).with_name("sealed.py")]
    environment = os.environ | {"COMPILED": os.environ["NUMBA_CACHE_DIR"]}
    done = subprocess.run(
        [sys.executable, LAUNCHER, *tests], env=environment, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("workers", [1, 2, 3, 8])
def test_every_two_parts_meet_once_and_none_is_in_two_places(workers):
    stages = Split(None, 2 * workers, None).stages()
    assert all(sorted(sum(stage, ())) == list(range(2 * workers)) for stage in stages)
    assert sorted(tuple(sorted(pair)) for stage in stages for pair in stage) == list(
        combinations(range(2 * workers), 2)
    )


def lines_in(ids, offsets):
    return [tuple(line) for line in np.split(ids, offsets[1:-1]) if len(line)]


def test_partitions_of_files_hold_each_line_once(topics, tmp_path, lines_of):
    (tmp_path / "a.txt").write_bytes("\r\n".join(["\ufeff开头 é", *topics.lines]).encode())
    (tmp_path / "b.csv").write_text("text\n" + "\n".join(topics.lines[:300]))
    (tmp_path / "c.txt").touch()
    assigned = partitions._partition_files(sorted(tmp_path.iterdir()), TextOptions(), workers=3, max_bytes=30_000)
    found = Counter()
    for stripes in assigned:
        encoded, summary = partitions._read(stripes, TextOptions())
        found.update(tuple(summary.corpus.decode(line)) for line in lines_in(*encoded))
    assert len(assigned) == 6
    assert found == Counter(map(tuple, lines_of(tmp_path)))


def test_partitions_of_a_corpus_hold_each_line_once_and_split_a_very_long_one(topics):
    cluster, corpus = SimpleNamespace(workers=3, put=lambda text: text), wf.Corpus(topics.lines)
    assigned = partitions.partition_text(cluster, Text(corpus.ids, corpus.offsets, None), is_glove=False)
    assert sorted(line for text in assigned for line in lines_in(*text[:2])) == sorted(
        lines_in(corpus.ids, corpus.offsets)
    )
    assigned = partitions.partition_text(cluster, Text(np.arange(10**6), np.int64([0, 10**6]), None), is_glove=False)
    assert [len(text.ids) for text in assigned] == pytest.approx([10**6 / 3] * 3, rel=0.15)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 2}, "only with --cluster"),
        ({"cluster": "head"}, "HOST:PORT"),
        ({"cluster": "ray://a:1"}, "HOST:PORT"),
    ],
)
def test_mistakes_are_explained_before_ray_is_needed(options, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.train(["a b"], **options)


def test_workers_are_assigned_to_the_nodes_with_as_many_threads_as_fit():
    assert _place_workers({"a": 16, "b": 16}, None, None) == (16, ["a", "b"])
    assert _place_workers({"a": 16, "b": 8}, 3, None) == (8, ["a", "b", "a"])
    assert _place_workers({"a": 1, "b": 1}, 4, None) == (1, ["a", "b", "a", "b"])
    with pytest.raises(wf.WordfieldError, match="No node of the cluster has 4 cores"):
        _place_workers({"a": 2}, 1, 4)
