"""Repeatable runs, corpora beyond memory, and a cluster. Flags after `--` go to `wordfield train`.

python benchmarks/scale.py reproducible TEXT --threads 2 8 16 [--eval EVAL] -- --epochs 5
python benchmarks/scale.py copies TEXT
python benchmarks/scale.py junk TEXT
python benchmarks/scale.py glove TEXT
python benchmarks/loopback_ray.py python benchmarks/scale.py cluster TEXT --workers 1 2 [--eval EVAL]
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import quality
from harness import WORDFIELD, heading, row
from loopback_ray import is_sealed

import wordfield as wf

JUNK_TOKENS = 20_000_000


@dataclass(frozen=True)
class Result:
    """A whole process, and what it wrote."""

    seconds: float
    private: str  # Peak memory that is not a mapped file, on Linux.
    index: str
    digest: str
    log: str

    @property
    def rate(self):
        return re.findall(r"\S+(?= tokens/s)", self.log)[-1]


def train(options, text, *flags):
    command = [*WORDFIELD, "train", text, "-o", options.output, *options.flags, *flags]
    with tempfile.TemporaryFile("w+") as log:
        started, kilobytes = time.perf_counter(), 0
        process = subprocess.Popen(list(map(str, command)), stderr=log)
        while process.poll() is None:
            with suppress(OSError, TypeError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                kilobytes = max(kilobytes, int(re.search(r"RssAnon:\s*(\d+)", status)[1]))
            time.sleep(0.02)
        seconds = time.perf_counter() - started
        log.seek(0)
        said = log.read()
    if process.returncode:
        sys.exit(said)
    index = f"{quality.index(wf.load(options.output), options.eval, quality.ENGLISH):.1f}" if options.eval else ""
    digest = hashlib.sha256(options.output.read_bytes()).hexdigest()
    return Result(seconds, f"{kilobytes * 1024 / 1e6:,.0f} MB", index, digest, said)


def compile_kernels(options, *flags):
    with options.text.open("rb") as text:
        (options.scratch / "head.txt").write_bytes(b"".join(text.readlines(100_000)))
    train(argparse.Namespace(**vars(options) | {"eval": None}), options.scratch / "head.txt", *flags, "--epochs", 1)


def reproducible(options):
    compile_kernels(options, "--threads", 2, "--reproducible")
    heading("Threads", "Plain", "--reproducible", "Ratio", "Index", "Private memory", "Identical")
    for threads in options.threads:
        plain = train(options, options.text, "--threads", threads)
        runs = [train(options, options.text, "--threads", threads, "--reproducible") for _ in range(options.repeats)]
        seconds = sum(run.seconds for run in runs) / len(runs)
        row(
            threads,
            f"{plain.seconds:.1f} s",
            f"{seconds:.1f} s",
            f"{seconds / plain.seconds:.2f}x",
            f"{plain.index} / {runs[0].index}",
            f"{plain.private} / {runs[0].private}",
            len({run.digest for run in runs}) == 1 if len(runs) > 1 else "",
        )


def copies(options):
    """Ten copies, with ten times the minimum count, give the same model."""
    compile_kernels(options)
    heading("Copies", "Time", "Tokens a second", "Private memory")
    for count in (1, 10):
        with (options.scratch / "copies.txt").open("wb") as joined:
            for _ in range(count):
                with options.text.open("rb") as text:
                    shutil.copyfileobj(text, joined)
        flags = "--dim", 100, "--sample", 1e-3, "--epochs", 3 if count == 1 else 1, "--min-count", 5 * count
        run = train(options, joined.name, *flags)
        row(count, f"{run.seconds:.1f} s", run.rate, run.private)


def junk(options):
    """Spread distinct tokens over the lines, and check the kept words' counts against Python's."""
    compile_kernels(options)
    lines, counts = options.text.read_text("utf-8").splitlines(), Counter()
    with (options.scratch / "junk.txt").open("w", encoding="utf-8") as file:
        for i, line in enumerate(lines):
            counts.update(line.split())
            numbers = range(i * JUNK_TOKENS // len(lines), (i + 1) * JUNK_TOKENS // len(lines))
            print(line, *(f"j{number * 2654435761:x}" for number in numbers), file=file)
    heading("Text", "Time", "Private memory", "Exact counts")
    for name, text in (("Clean", options.text), (f"With {JUNK_TOKENS:,} junk tokens", file.name)):
        run = train(options, text, "--tokenizer", "whitespace", "--dim", 100, "--min-count", 5, "--epochs", 1)
        vectors = wf.load(options.output)
        found = dict(zip(vectors.words, vectors.counts.tolist(), strict=True))
        row(name, f"{run.seconds:.1f} s", run.private, found == {word: n for word, n in counts.items() if n >= 5})


def glove(options):
    compile_kernels(options, "--method", "glove")
    heading("--memory", "Time", "Private memory", "Index")
    for memory in ("2G", "100M"):
        run = train(options, options.text, "--method", "glove", "--memory", memory)
        row(memory, f"{run.seconds:.1f} s", run.private, run.index)


def cluster(options):
    """0 workers stands for one machine with all its cores, and no Ray."""
    if not (is_sealed() and "RAY_ADDRESS" in os.environ):
        sys.exit("Run this through loopback_ray.py.")
    joining = "--cluster", os.environ["RAY_ADDRESS"], "--threads", 1, "--workers"
    compile_kernels(options, *joining, 2)
    heading("Workers", "Time", "Index", "Rounds", "A round", "Of it, training", "Rows each way")
    for workers in options.workers:
        run = train(options, options.text, *((*joining, workers) if workers else ()))
        rounds = re.search(r"(\S+) rounds took (\S+ s) .* for (\S+ s), .* returned (\S+ .B)", run.log)
        row(workers, f"{run.seconds:.1f} s", run.index, *(rounds.groups() if rounds else [""] * 4))


def main():
    parts = {part.__name__: part for part in (reproducible, copies, junk, glove, cluster)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("text", type=Path)
    parser.add_argument("--eval", type=Path, help="the folder of English test sets, for the index")
    parser.add_argument("--threads", type=int, nargs="+", default=[2, 8])
    parser.add_argument("--repeats", type=int, default=2, help="of each reproducible run")
    parser.add_argument("--workers", type=int, nargs="+", default=[0, 1, 2, 4, 8])
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:cut])
    with tempfile.TemporaryDirectory() as scratch:
        options.flags, options.scratch, options.output = sys.argv[cut + 1 :], Path(scratch), Path(scratch, "model.wf")
        parts[options.part](options)


if __name__ == "__main__":
    main()
