"""The language model against the textbook network, in the same run. Prints Markdown tables."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import WORDFIELD, describe_machine, heading, python, row, run

TEXTBOOK = [sys.executable, Path(__file__).with_name("textbook.py")]
TIMED_SHARE = 0.1  # Of a textbook epoch on the poems. Its steps all cost the same.
NETWORKS = {"wordfield, `--network plain`": ["--network", "plain"], "wordfield": []}
RATE = """
import sys, wordfield as wf
events = []
settings = {"tokenizer": "whitespace", "network": "plain", "epochs": 1, "min_count": 1}
wf.train_language_model(sys.argv[1], **settings, progress=events.append)
print([event.tokens_per_second for event in events if hasattr(event, "epoch")][-1])
print(next(event.text.split()[1] for event in events if getattr(event, "text", "").startswith("Training")))
"""


def trained(name, text, test, model, flags, epoch_seconds, tokens):
    timed = run([*WORDFIELD, "lm", "train", text, "-o", model, *flags])
    score = json.loads(run([*WORDFIELD, "lm", "perplexity", model, test, "--json"]).output)
    if score["tokens"] != tokens:
        raise SystemExit(f"{name}: the test tokens differ, so the perplexities do not compare.")
    report(name, timed, epoch_seconds, score["perplexity"])


def report(name, timed, epoch_seconds, perplexity):
    cost = f"{timed.seconds:.1f} s", f"{timed.seconds / epoch_seconds:.2f}"
    row(name, *cost, f"{perplexity:.1f}", f"{timed.megabytes:,.0f} MB")


def treebank(data, scratch):
    text, test = data / "ptb.train.txt", data / "ptb.test.txt"
    heading("Penn Treebank", "Time", "In textbook epochs", "Test perplexity", "Peak memory")
    peer = run([*TEXTBOOK, text, test, 2])
    result = json.loads(peer.output)
    epoch = result["seconds"] / 2
    report("Textbook, 2 epochs", peer, epoch, result["perplexity"])
    for name, flags in ({"wordfield, plain, 1 epoch": ["--network", "plain", "--epochs", 1]} | NETWORKS).items():
        trained(name, text, test, scratch / "m.wf", ["--tokenizer", "whitespace", *flags], epoch, result["tokens"])


def poems(data, scratch):
    text, test, model = data / "tang.train.txt", data / "tang.test.txt", scratch / "m.wf"
    result = json.loads(run([*TEXTBOOK, text, test, TIMED_SHARE, "--chars"]).output)
    epoch = result["seconds"] / TIMED_SHARE
    heading(
        f"Tang poems ({epoch:.0f} s a textbook epoch)", "Time", "In textbook epochs", "Test perplexity", "Peak memory"
    )
    for name, flags in NETWORKS.items():
        trained(name, text, test, model, ["--tokenizer", "chars", "--min-count", 2, *flags], epoch, result["tokens"])


def vocabulary(data, scratch):
    """A stretch of the text, with a list of the words of the whole, has the whole's vocabulary at less cost."""
    lines = (data / "english.txt").read_text("utf-8").splitlines()
    words = [word for word, _ in Counter(word for line in lines for word in line.split()).most_common(80_000)]
    heading("Vocabulary", "Tokens a second", "Peak memory")
    for size in (10_000, 80_000):
        kept, text = set(words[:size]), scratch / "text.txt"
        some = [" ".join(word if word in kept else "<unk>" for word in line.split()) for line in lines[::12]]
        text.write_text("\n".join([*some, " ".join(words[:size])]), "utf-8")
        timed = run(python(RATE, text))
        rate, tokens = timed.output.split()
        row(tokens, f"{float(rate):,.0f}", f"{timed.megabytes:,.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (treebank, poems, vocabulary)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with the texts named in docs/benchmarks.md")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    options = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only:
            parts[name](options.data, Path(scratch))
