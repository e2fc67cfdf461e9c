"""Segmenting Chinese, Japanese and Thai: how many words are found, and what that costs.

python benchmarks/segmenting.py DATA EVAL [--only names languages training]

DATA holds hongloumeng.txt, hongloumeng.names.txt and chinese-news.txt; and traditional, japanese and thai.jsonl,
whose records have a `text` and its `words`.
"""

import argparse
import json
import statistics
import unicodedata
from collections import Counter
from pathlib import Path

import quality
from harness import WORDFIELD, heading, python, row, run, run_parts

import wordfield as wf

JIEBA = """
import sys, rjieba
for line in open(sys.argv[1], encoding="utf-8"): print(" ".join(rjieba.cut(line.rstrip("\\n"))))
"""
PLAIN = ["--no-new-words", "--character-weight", 0]


def names(options, scratch):
    novel, listed = options.data / "hongloumeng.txt", options.data / "hongloumeng.names.txt"
    text, people = novel.read_text("utf-8"), listed.read_text("utf-8").split()
    commands = {
        "rjieba alone": python(JIEBA, novel),
        "`tokenize --no-new-words`": [*WORDFIELD, "tokenize", novel, "--no-new-words"],
        "`tokenize`": [*WORDFIELD, "tokenize", novel],
        "`tokenize --dictionary`, with the names": [*WORDFIELD, "tokenize", novel, "--dictionary", listed],
    }
    heading("红楼梦", "Names that are one token", "Time", "Peak memory")
    for name, command in commands.items():
        done = run(command, options.repeats)
        tokens = Counter(done.output.split())
        share = sum(tokens[person] for person in people) / sum(map(text.count, people))
        row(name, f"{share:.1%}", f"{done.seconds:.2f} s", f"{done.megabytes:.0f} MB")


def _words(tokens):
    return Counter(unicodedata.normalize("NFKC", token).lower() for token in tokens)


def _found(output, records):
    """Return the share of each sentence's words that are among its tokens."""
    pairs = zip(output.splitlines(), records, strict=True)
    found = sum((_words(line.split()) & _words(record["words"])).total() for line, record in pairs)
    return f"{found / sum(len(record['words']) for record in records):.1%}"


def languages(options, scratch):
    heading("Text", "Words found", "By rjieba alone", "Time")
    for name in ("traditional", "japanese", "thai"):
        records = list(map(json.loads, (options.data / f"{name}.jsonl").read_text("utf-8").splitlines()))
        (text := scratch / "text.txt").write_text("".join(record["text"] + "\n" for record in records), "utf-8")
        ours, peer = run([*WORDFIELD, "tokenize", text], options.repeats), run(python(JIEBA, text))
        row(f"`{name}.jsonl`", _found(ours.output, records), _found(peer.output, records), f"{ours.seconds:.2f} s")


def training(options, scratch):
    heading("`train`", "Index", "Time on the news", "Time on the novel")
    output = scratch / "vectors.wf"
    for flags in (PLAIN, PLAIN[1:], [], ["--subwords"]):
        indexes, seconds = [], []
        for seed in range(1, options.repeats + 1):
            command = [*WORDFIELD, "train", "-o", output, "--seed", seed, *flags]
            seconds.append(run([*command, options.data / "chinese-news.txt"]).seconds)
            indexes.append(quality.index(wf.load(output), options.eval, quality.CHINESE))
        novel = run([*command, options.data / "hongloumeng.txt"])
        name = f"`{' '.join(map(str, flags))}`" if flags else "The defaults"
        row(name, f"{statistics.mean(indexes):.1f}", f"{statistics.median(seconds):.1f} s", f"{novel.seconds:.1f} s")


def main():
    parts = {"names": names, "languages": languages, "training": training}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("eval", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--repeats", type=int, default=3)
    run_parts(parts, parser.parse_args())


if __name__ == "__main__":
    main()
