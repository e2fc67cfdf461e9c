"""Our trainer and its peers, each run as a whole process and then scored."""

from dataclasses import dataclass
from functools import cached_property

import quality
from harness import WORDFIELD, Run, heading, python, row, run

import wordfield as wf

GENSIM = """
import json, sys
from gensim.models import Word2Vec
text, output, threads, settings = sys.argv[1:]
model = Word2Vec(corpus_file=text, workers=int(threads), **json.loads(settings))
model.wv.save_word2vec_format(output, binary=True)
"""


@dataclass(frozen=True)
class Result:
    """A timed run, and what it wrote."""

    run: Run
    index: float
    words: set
    megabytes: float


class Bench:
    """Runs the trainers into one scratch folder."""

    def __init__(self, options, scratch):
        self.options, self.scratch, self.output = options, scratch, scratch / "vectors.bin"
        self.english, self.chinese = options.data / "english.txt", options.data / "chinese-news.txt"

    def ours(self, text, *flags, threads=None, repeats=None, **variables):
        command = [*WORDFIELD, "train", text, "-o", self.output, "--threads", threads or self.options.threads, *flags]
        return run(command, repeats or self.options.repeats, **variables)

    def gensim(self, text, settings):
        return run(python(GENSIM, text, self.output, self.options.threads, settings))

    def fasttext(self, text):
        stem = self.output.with_suffix("")
        return run(["fasttext", "skipgram", "-input", text, "-output", stem, "-thread", self.options.threads])

    def scored(self, timed, sets=quality.ENGLISH):
        vectors = wf.load(self.output)
        index = quality.index(vectors, self.options.eval, sets)
        return Result(timed, index, set(vectors.words) - {"</s>"}, self.output.stat().st_size / 1e6)

    @cached_property
    def gensim_skipgram(self):
        return self.scored(self.gensim(self.english, '{"sg": 1}'))

    @cached_property
    def cut_chinese(self):
        """The Chinese text with spaces between its words, which the peers need."""
        cut, tokenizer = self.scratch / "cut.txt", wf.Corpus(self.chinese).tokenizer
        lines = self.chinese.read_text("utf-8").split("\n")
        cut.write_text("\n".join(" ".join(tokenizer(line)) for line in lines), "utf-8")
        return cut


def comparison_heading(peer):
    heading("Work", "wordfield", peer, "Speed", "Index, ours / theirs", "Peak memory", "File")


def compare(name, ours, theirs):
    if ours.words != theirs.words:
        raise SystemExit(f"{name}: the vocabularies differ, so the indexes do not compare.")
    row(
        name,
        f"{ours.run.seconds:.1f} s",
        f"{theirs.run.seconds:.1f} s",
        f"{theirs.run.seconds / ours.run.seconds:.1f}x",
        f"{ours.index:.1f} / {theirs.index:.1f}",
        f"{ours.run.megabytes:,.0f} / {theirs.run.megabytes:,.0f} MB",
        f"{ours.megabytes:.0f} / {theirs.megabytes:.0f} MB",
    )
