"""Word2vec against gensim: whole process, same words, same run. Prints Markdown tables."""

import argparse
import tempfile
from pathlib import Path

import quality
from harness import WORDFIELD, describe_machine, heading, python, row, run

import wordfield as wf

GENSIM = """
import sys
from gensim.models import Word2Vec
text, output, skipgram, dim, threads = sys.argv[1:]
model = Word2Vec(corpus_file=text, sg=int(skipgram), vector_size=int(dim), workers=int(threads))
model.wv.save_word2vec_format(output, binary=True)
"""
FROM_PYTHON = "import sys, wordfield as wf; wf.train(sys.argv[1], threads=int(sys.argv[3])).save(sys.argv[2])"


def gensim_defaults(method="skipgram", dim=100, epochs=5):
    flags = f"--method {method} --dim {dim} --epochs {epochs} --window 5 --negative 5 --min-count 5"
    return f"{flags} --sample 1e-3 --noise-power 0.75 --learning-rate 0.025".split()


class Bench:
    """Runs both trainers into one scratch folder."""

    def __init__(self, options, scratch):
        self.options, self.scratch, self.output = options, scratch, scratch / "vectors.bin"
        self.english = options.data / "english.txt"

    def ours(self, text, *flags, threads=None, repeats=None, **variables):
        command = [*WORDFIELD, "train", text, "-o", self.output, "--threads", threads or self.options.threads, *flags]
        return run(command, repeats or self.options.repeats, **variables)

    def gensim(self, text, skipgram=1, dim=100):
        return run(python(GENSIM, text, self.output, skipgram, dim, self.options.threads))

    def scored(self, timed, sets=quality.ENGLISH):
        return timed, *quality.index(self.output, self.options.eval, sets)


def compare(name, ours, theirs):
    (our_run, our_index, our_words), (their_run, their_index, their_words) = ours, theirs
    if our_words != their_words:
        raise SystemExit(f"{name}: the vocabularies differ, so the indexes do not compare.")
    row(
        name,
        f"{our_run.seconds:.1f} s",
        f"{their_run.seconds:.1f} s",
        f"{their_run.seconds / our_run.seconds:.1f}x",
        f"{our_index:.1f} / {their_index:.1f}",
        f"{our_run.megabytes:.0f} / {their_run.megabytes:.0f} MB",
    )


def peers(bench):
    heading("Work", "wordfield", "gensim", "Speed", "Index, ours / gensim's", "Peak memory")
    english, scored = bench.english, bench.scored
    skipgram = scored(bench.gensim(english))
    compare("Skip-gram, gensim's defaults", scored(bench.ours(english, *gensim_defaults())), skipgram)
    compare("Our defaults, against that skip-gram", scored(bench.ours(english)), skipgram)
    compare(
        "The same from Python", scored(run(python(FROM_PYTHON, english, bench.output, bench.options.threads))), skipgram
    )
    compare(
        "CBOW, gensim's defaults",
        scored(bench.ours(english, *gensim_defaults("cbow"))),
        scored(bench.gensim(english, skipgram=0)),
    )
    compare(
        "Skip-gram, dimension 300",
        scored(bench.ours(english, *gensim_defaults(dim=300))),
        scored(bench.gensim(english, dim=300)),
    )
    chinese, cut = bench.options.data / "chinese-news.txt", bench.scratch / "cut.txt"
    tokenizer = wf.Corpus(["文"]).tokenizer
    cut.write_text("\n".join(" ".join(tokenizer(line)) for line in chinese.read_text("utf-8").split("\n")), "utf-8")
    compare(
        "Chinese, our defaults; gensim's text is already cut",
        scored(bench.ours(chinese), quality.CHINESE),
        scored(bench.gensim(cut), quality.CHINESE),
    )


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
    parts = {part.__name__: part for part in (start, peers, shapes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with english.txt and chinese-news.txt")
    parser.add_argument("eval", type=Path, help="folder with the test sets named in quality.py")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="runs of wordfield to take the median of")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    options = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only:
            parts[name](Bench(options, Path(scratch)))
