"""A forked worker works, or says what to do. Each parent is a process of its own, whose pools are known."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="fork is the default only there")

PROGRAM = """
import multiprocessing, sys
import numpy as np, polars, wordfield as wf

lines = [" ".join(f"w{i}" for i in row) for row in np.random.default_rng(0).integers(900, size=(300, 9))]
vectors = wf.Vectors([f"w{i}" for i in range(3000)], np.ones((3000, 9)))
open("v.txt", "w").write("".join(f"{word}{' 0.25' * 20}\\n" for word in vectors.words))
open("log.csv", "w").write("visit,item\\n" + "".join(f"{i // 5},{i % 97}\\n" for i in range(3000)))

def text(): assert wf.load("v.txt").matrix.sum() == 15_000
def save(): vectors.save("out.txt")
def parquet(): vectors.save("out.parquet")
def log(): wf.Corpus("log.csv", group_by="visit", column="item")
def query(): vectors.most_similar_many(["w1"]), vectors.embed(["我们喜欢北京 w1"])
def lm(): wf.train_language_model(lines, epochs=1, dim=256, hidden=512).perplexity(lines)
def lstm(): wf.train_classifier(lines[:40], [0, 1] * 20, model="lstm", epochs=1).predict(lines)
def own(): polars.Series([1]).to_list()

for name in sys.argv[1].split():
    globals()[name]()
with multiprocessing.get_context("fork").Pool(1) as pool:
    for name in sys.argv[2].split():
        try:
            pool.apply_async(globals()[name]).get(120)
            print("works")
        except wf.WordfieldError as error:
            print("spawn" if "spawn" in str(error) else error)
text()
"""


@pytest.mark.parametrize(
    ("parent", "child", "expected"),
    [
        ("", "text save parquet log", "works works works works"),
        ("text query", "text save parquet log query own", "works spawn spawn spawn works works"),
        ("log", "log", "spawn"),
        ("lm", "lm lstm text", "works works works"),
    ],
)
def test_a_worker_never_hangs(parent, child, expected, tmp_path):
    done = subprocess.run([sys.executable, "-c", PROGRAM, parent, child], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.split(), done.returncode) == (expected.split(), 0), done.stderr
