"""Training against gensim and fastText: whole process, same words, same run. Prints Markdown tables."""

import argparse
import json
import tempfile
from pathlib import Path

import quality
from harness import WORDFIELD, describe_machine, heading, python, row, run
from trainers import Bench, compare, comparison_heading

import wordfield as wf

FROM_PYTHON = "import sys, wordfield as wf; wf.train(sys.argv[1], threads=int(sys.argv[3])).save(sys.argv[2])"
GENSIM_PHRASES = """
import json, sys
from gensim.models.phrases import Phrases
from gensim.models.word2vec import LineSentence
print(json.dumps(Phrases(LineSentence(sys.argv[1]), scoring="npmi", threshold=0.5).export_phrases()))
"""


def gensim_defaults(method="skipgram", dim=100, loss="--negative 5 --noise-power 0.75"):
    flags = f"--method {method} --dim {dim} --epochs 5 --window 5 --min-count 5 --sample 1e-3 --learning-rate 0.025"
    return f"{flags} {loss}".split()


def skipgram(bench):
    comparison_heading("gensim")
    english, scored, theirs = bench.english, bench.scored, bench.gensim_skipgram
    compare("Skip-gram, gensim's defaults", scored(bench.ours(english, *gensim_defaults())), theirs)
    compare("Our defaults, against that skip-gram", scored(bench.ours(english)), theirs)
    from_python = python(FROM_PYTHON, english, bench.output, bench.options.threads)
    compare("The same from Python", scored(run(from_python)), theirs)
    compare(
        "Skip-gram, dimension 300",
        scored(bench.ours(english, *gensim_defaults(dim=300))),
        scored(bench.gensim(english, '{"sg": 1, "vector_size": 300}')),
    )


def chinese(bench):
    comparison_heading("Peer")
    ours, cut, scored = bench.scored(bench.ours(bench.chinese), quality.CHINESE), bench.cut_chinese, bench.scored
    for name, epochs in (("Chinese, our defaults; gensim's skip-gram", 5), ("The same; gensim with 20 epochs", 20)):
        compare(name, ours, scored(bench.gensim(cut, json.dumps({"sg": 1, "epochs": epochs})), quality.CHINESE))
    ours = scored(bench.ours(bench.chinese, "--subwords", "--to", "native"), quality.CHINESE)
    compare("Subwords, Chinese; fastText", ours, scored(bench.fasttext(cut), quality.CHINESE))


def cbow(bench):
    comparison_heading("gensim")
    ours = bench.scored(bench.ours(bench.english, *gensim_defaults("cbow")))
    compare("CBOW, gensim's defaults", ours, bench.scored(bench.gensim(bench.english, "{}")))


def hierarchical(bench):
    comparison_heading("gensim")
    for name, method in (("Skip-gram", "skipgram"), ("CBOW", "cbow")):
        theirs = json.dumps({"sg": int(method == "skipgram"), "hs": 1, "negative": 0})
        compare(
            f"{name}, hierarchical softmax",
            bench.scored(bench.ours(bench.english, *gensim_defaults(method, loss="--loss hierarchical"))),
            bench.scored(bench.gensim(bench.english, theirs)),
        )


def glove(bench):
    comparison_heading("gensim's skip-gram")
    for name, flags in {
        "GloVe, window 10, x_max 10, 15 epochs": "--dim 100 --window 10 --x-max 10 --epochs 15",
        "GloVe, our defaults": "",
    }.items():
        ours = bench.scored(bench.ours(bench.english, "--method", "glove", *flags.split()))
        compare(name, ours, bench.gensim_skipgram)


def subwords(bench):
    comparison_heading("fastText")
    ours = bench.scored(bench.ours(bench.english, "--subwords", "--to", "native"))
    compare("Subwords, English", ours, bench.scored(bench.fasttext(bench.english)))


def phrases(bench):
    heading("Work", "wordfield", "gensim", "Speed", "Phrases: ours / theirs / in both", "Peak memory")
    ours = run([*WORDFIELD, "phrases", bench.english, "--json"], bench.options.repeats)
    theirs = run(python(GENSIM_PHRASES, bench.english))
    found, expected = {phrase["phrase"] for phrase in json.loads(ours.output)}, set(json.loads(theirs.output))
    row(
        "Phrases",
        f"{ours.seconds:.1f} s",
        f"{theirs.seconds:.1f} s",
        f"{theirs.seconds / ours.seconds:.1f}x",
        f"{len(found):,} / {len(expected):,} / {len(found & expected):,}",
        f"{ours.megabytes:.0f} / {theirs.megabytes:.0f} MB",
    )


def transfer(bench):
    """Every index in a column is measured on the same words, in the same order."""
    text, start = bench.options.data / "ptb.train.txt", bench.options.data / "news-vectors.txt"
    old, models = wf.load(start), {}
    for name, flags in {"From nothing": [], "`--init`": ["--init", start]}.items():
        bench.ours(text, *flags, repeats=1)
        models[name] = wf.load(bench.output)
    own, general = models["From nothing"].words, list(filter(str.islower, old.words))

    def index(vectors, words):
        rows = [vectors.lookup.rows.get(word, vectors.lookup.folded_rows.get(word.upper())) for word in words]
        found = [word for word, row in zip(words, rows, strict=True) if row is not None]
        matrix = vectors.matrix[[row for row in rows if row is not None]]
        return f"{quality.index(wf.Vectors(found, matrix), bench.options.eval, quality.ENGLISH):.1f}"

    heading("Vectors", "Index on the text's words", "Index on the old words in lower case")
    row("From nothing", index(models["From nothing"], own), "")
    row("The old vectors", index(old, own), index(old, general))
    row("`--init`", index(models["`--init`"], own), index(models["`--init`"], general))


def shapes(bench):
    heading("Skip-gram, gensim's defaults", "Time", "Against the first row", "Peak memory")
    words = bench.english.read_text("utf-8").split()
    one_line, short_lines = bench.scratch / "one.txt", bench.scratch / "short.txt"
    one_line.write_text(" ".join(words), "utf-8")
    short_lines.write_text("\n".join(" ".join(words[i : i + 5]) for i in range(0, len(words), 5)), "utf-8")
    cases = {"As it is": (bench.english, None), "One thread": (bench.english, 1)}
    cases |= {"As one line": (one_line, None), "As 5-word lines": (short_lines, None)}
    runs = {name: bench.ours(text, *gensim_defaults(), threads=threads) for name, (text, threads) in cases.items()}
    for name, timed in runs.items():
        ratio = timed.seconds / runs["As it is"].seconds
        row(name, f"{timed.seconds:.1f} s", f"{ratio:.2f}", f"{timed.megabytes:.0f} MB")


def start(bench):
    heading("Start-up", "Time")
    page = bench.scratch / "page.txt"
    page.write_text(" ".join(f"word{i}" for i in range(5000)))
    cache = {"NUMBA_CACHE_DIR": str(bench.scratch / "cache")}
    cold = bench.ours(page, "--epochs", 1, "--min-count", 1, repeats=1, **cache)
    warm = bench.ours(page, "--epochs", 1, "--min-count", 1, **cache)
    row("Compiling, on the first run", f"{cold.seconds - warm.seconds:.1f} s")
    row("A tiny run after that", f"{warm.seconds:.2f} s")
    row("`--help`", f"{run([*WORDFIELD, '--help'], 9).seconds:.2f} s")


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (start, skipgram, chinese, cbow, shapes, glove, hierarchical, subwords, phrases, transfer)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with the texts and vectors named in docs/benchmarks.md")
    parser.add_argument("eval", type=Path, help="folder with the test sets named in quality.py")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="runs of wordfield to take the median of")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    options = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.only:
            parts[name](bench)
