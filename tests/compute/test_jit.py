import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import numba
import pytest

import wordfield as wf
from wordfield.compute.fingerprints import fingerprint

SCRIPT = """
import sys, wordfield as wf
print(wf.train(sys.argv[1], threads=1, epochs=2).losses, "numba.np.linalg" in sys.modules)
"""


def test_a_later_process_loads_kernels_without_the_compiler(topics_file):
    losses = wf.train(topics_file, threads=1, epochs=2).losses
    later = subprocess.run([sys.executable, "-c", SCRIPT, topics_file], capture_output=True, text=True, check=True)
    assert later.stdout == f"{losses} False\n"
    # Such a process could not link to Numba's runtime.
    cached = list(Path(os.environ["NUMBA_CACHE_DIR"]).rglob(f"*.{'[0-9a-f]' * 16}.nbc"))
    assert cached and not [path.name for path in cached if b"NRT_" in path.read_bytes()]


SOURCES = {
    "constants.py": "import numpy as np\nSCALE, UNUSED = 2, 0\nTABLE = np.array([1, 2])\nOFFSET = 0",
    "records.py": "from typing import NamedTuple\nclass Pair(NamedTuple):\n    low: int; high: int",
    "machine.py": """
from numba.extending import intrinsic
@intrinsic
def combine(_, a, b):
    return a(a, b), lambda context, builder, signature, values: builder.add(*values)
""",
    "steps.py": """
from wordfield.compute.jit import inlined
from constants import SCALE, TABLE
from machine import combine
@inlined
def scaled(x):
    return x * SCALE
@inlined
def step(x, more=0):
    return combine(scaled(x), TABLE[1]) + more
def unrelated():
    return 1
""",
    "totals.py": """
from wordfield.compute.jit import kernel
import constants
from steps import step
@kernel
def total(pair):
    return step(pair.low) + constants.OFFSET
""",
}


CALL = """
import totals, records
{before}
print(totals.total(records.Pair(10, 20)), "loaded" if totals.total.stats.cache_hits else "compiled")
"""


class Project:
    """A kernel whose parts are in five files."""

    def __init__(self, folder):
        self.folder = folder
        for name, source in SOURCES.items():
            (folder / name).write_text(source)

    def edit(self, name, old, new):
        source = (self.folder / name).read_text()
        assert old in source
        (self.folder / name).write_text(source.replace(old, new))

    def run(self, script):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(self.folder / "cache")}
        command = [sys.executable, "-B", "-c", script]
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        assert not done.stderr
        return done.stdout.strip()

    def call(self, before=""):
        return self.run(CALL.format(before=before))

    def cached(self):
        [file] = self.folder.rglob("*.nbc")
        return file


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_the_cache_follows_a_callee_in_another_file_and_nothing_unrelated(project):
    assert project.call() == "22 compiled"
    project.edit("steps.py", "return 1", "return 2")
    project.edit("constants.py", "2, 0", "2, 1")
    project.edit("totals.py", "@kernel", "# A comment.\n@kernel")
    assert project.call() == "22 loaded"
    project.edit("steps.py", "x * SCALE", "x - SCALE")
    assert project.call() == "10 compiled"
    assert project.cached()  # The old one has been replaced.


def test_an_upgrade_under_a_running_process_does_not_pass_old_code_for_new(project):
    upgrade = "import pathlib; p = pathlib.Path('machine.py'); p.write_text(p.read_text().replace('.add', '.sub'))"
    assert project.call(before=upgrade) == "22 compiled"
    assert project.call() == "18 compiled"


@pytest.mark.parametrize(
    "edit",
    [
        ("constants.py", "2, 0", "3, 0"),
        ("constants.py", "2, 0", "2.0, 0"),
        ("constants.py", "[1, 2]", "[1, 3]"),
        ("constants.py", "OFFSET = 0", "OFFSET = 1"),
        ("steps.py", "more=0", "more=1"),
        ("steps.py", "TABLE[1]", "TABLE[0]"),
        ("records.py", "low: int; high: int", "high: int; low: int"),
    ],
)
def test_a_fingerprint_follows_constants_defaults_and_fields(project, monkeypatch, edit):
    def taken():
        with patch.dict(sys.modules):
            return fingerprint(import_module("totals").total, numba.typeof(import_module("records").Pair(1, 2)))

    monkeypatch.syspath_prepend(project.folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    before = taken()
    assert taken() == before
    project.edit(*edit)
    assert taken() != before


def test_a_damaged_cache_is_a_miss_and_is_mended(project):
    project.call()
    whole = project.cached().read_bytes()
    for damaged in (b"", whole[:1000] + bytes(200) + whole[1200:]):
        project.cached().write_bytes(damaged)
        assert project.call() == "22 compiled"
    assert project.call() == "22 loaded"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_cache_with_no_room_costs_only_time(project):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"
    assert project.call(before=full) == "22 compiled"
    assert project.cached().stat().st_size == 500
    assert project.call() == "22 compiled"


EVERY_KERNEL = """
import importlib, pathlib, numba.extending, wordfield
from wordfield.compute.fingerprints import fingerprint
root = pathlib.Path(wordfield.__file__).parent
for file in sorted(root.rglob("*.py")):
    if "@kernel" in (source := file.read_text("utf-8")) and "import torch" not in source:
        module = importlib.import_module(".".join(file.relative_to(root.parent).with_suffix("").parts))
        print([(name, fingerprint(value)) for name, value in vars(module).items() if numba.extending.is_jitted(value)])
"""


def test_every_kernel_has_the_same_fingerprint_in_every_process(project):
    first = project.run(EVERY_KERNEL)
    assert first.count("\n") > 10 and first == project.run(EVERY_KERNEL)
