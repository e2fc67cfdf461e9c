"""What the benchmarks share: whole processes timed from outside, and a table of results."""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

WORDFIELD = [sys.executable, "-m", "wordfield"]

# A fresh, small parent: on Linux a child's peak memory starts from its parent's.
_MEASURE = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
open(sys.argv[1], "w").write(f"{time.perf_counter() - started} {megabytes}")
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Run:
    """A process's wall time, peak resident memory and standard output."""

    seconds: float
    megabytes: float
    output: str


def run(command, repeats=1, **variables):
    """Run a command, and return the run with the median time."""
    runs = []
    variables = {"PYTHONDONTWRITEBYTECODE": ""} | variables  # As in an installed package, which has its bytecode.
    for _ in range(repeats):
        with tempfile.NamedTemporaryFile("r") as figures:
            measured = [sys.executable, "-c", _MEASURE, figures.name, *map(str, command)]
            done = subprocess.run(measured, env=os.environ | variables, capture_output=True, text=True)
            if done.returncode:
                sys.exit(f"{command} failed:\n{done.stderr}")
            runs.append(Run(*map(float, figures.read().split()), done.stdout))
    median = statistics.median_low(one.seconds for one in runs)
    return next(one for one in runs if one.seconds == median)


def python(script, *arguments):
    """Make the command that runs a script."""
    return [sys.executable, "-c", script, *arguments]


def describe_machine():
    versions = ", ".join(f"{name} {version(name)}" for name in ("wordfield", "gensim", "numba", "numpy"))
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {versions}")


def run_parts(parts, options):
    """Run the parts that `options.only` names, each in a scratch folder of its own."""
    describe_machine()
    for name in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](options, Path(scratch))


def heading(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
