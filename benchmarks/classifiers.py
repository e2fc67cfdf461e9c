"""Classifiers against fastText and scikit-learn.

Usage: python benchmarks/classifiers.py DATA [--vectors FILE] [--emojify FOLDER] [--only peers linear mean lstm]

DATA holds NAME.train.csv and NAME.test.csv, with the columns text and label. FOLDER holds Emojify's
train_emoji.csv and tesss.csv. `fasttext` must be on the PATH.
"""

import argparse
import csv
import json
import random
import re
import tempfile
from pathlib import Path

import numpy as np
import rjieba
from harness import WORDFIELD, describe_machine, heading, python, row, run
from sklearn.metrics import accuracy_score, f1_score

from wordfield.base.han import has_han
from wordfield.compute.threads import usable_cores

MACRO_F1_SETS = {"tweets"}
TUNED = ["-epoch", 25, "-lr", 0.5, "-wordNgrams", 2, "-dim", 10, "-bucket", 200_000]
FASTTEXT = {"fastText, defaults": [], "fastText, tuned": TUNED}
SCIKIT_LEARN = """
import sys
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
labels, texts = zip(*(line.split(" ", 1) for line in open(sys.argv[1], encoding="utf-8")))
words = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\\S+", sublinear_tf=True)
model = make_pipeline(words, LogisticRegression(C=10, max_iter=300)).fit(texts, labels)
print(*model.predict(open(sys.argv[2], encoding="utf-8")), sep="\\n")
"""


def quality(name, truth, predicted):
    if name in MACRO_F1_SETS:
        return f"{100 * f1_score(truth, predicted, average='macro'):.1f} (macro-F1)"
    return f"{100 * accuracy_score(truth, predicted):.1f}"


def read(table):
    """Return a table's labels, and its texts as the peers need them: in lower case, and already cut into tokens."""
    with table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    texts = [" ".join(re.findall(r"\w+|\S", one["text"].lower())) for one in rows]
    if 2 * sum(map(has_han, texts)) > len(texts):
        texts = [" ".join(filter(str.strip, rjieba.cut(text))) for text in texts]
    return [one["label"] for one in rows], texts


def evaluated(model, test):
    return json.loads(run([*WORDFIELD, "classifier", "evaluate", model, test, "--json"]).output)


def against_peers(sets, scratch, repeats):
    heading("Set", "Tool", "Accuracy", "Calibration error", "Train s", "Predict s", "File MB", "Peak MB")
    for name, (train, test) in sets.items():
        truth, texts = read(test)
        lines, sentences, model = scratch / "train.txt", scratch / "test.txt", scratch / "model.wf"
        examples = [f"__label__{label} {text}\n" for label, text in zip(*read(train), strict=True)]
        random.Random(0).shuffle(examples)  # fastText learns in the file's order.
        lines.write_text("".join(examples), "utf-8")
        sentences.write_text("".join(text + "\n" for text in texts), "utf-8")

        def show(tool, predicted, error, trained, predicting, file, name=name, truth=truth):
            score = quality(name, truth, [label.removeprefix("__label__") for label in predicted])
            size = f"{file.stat().st_size / 1e6:.1f}" if file else ""
            seconds = f"{predicting.seconds:.2f}" if predicting else "included"
            row(name, tool, score, error, f"{trained.seconds:.2f}", seconds, size, f"{trained.megabytes:.0f}")

        trained = run([*WORDFIELD, "classifier", "train", train, "-o", model], repeats)
        predicting = run([*WORDFIELD, "classifier", "predict", model, "--file", test], repeats)
        predicted = [line.split("\t")[1] for line in predicting.output.split("\n")[:-1]]
        show("wordfield", predicted, f"{evaluated(model, test)['calibration_error']:.3f}", trained, predicting, model)
        wide = ["-dim", max(len(set(truth)), 10)]  # Fewer dimensions than labels lose accuracy.
        for tool, flags in FASTTEXT.items():
            files = ["-input", lines, "-output", scratch / "peer", "-thread", usable_cores(), "-verbose", 0]
            trained = run(["fasttext", "supervised", *files, *flags, *wide * bool(flags)], repeats)
            predicting = run(["fasttext", "predict", scratch / "peer.bin", sentences], repeats)
            show(tool, predicting.output.split(), "", trained, predicting, scratch / "peer.bin")
        trained = run(python(SCIKIT_LEARN, lines, sentences))
        show("scikit-learn", trained.output.split(), "", trained, None, None)


def with_vectors(sets, vectors, kinds, scratch, seeds):
    heading("Set", "Model", "Accuracy", "Macro-F1", "Calibration error", "Seeds", "Train s")
    for name, (train, test) in sets.items():
        for kind in kinds:
            command = [*WORDFIELD, "classifier", "train", train, "-o", scratch / "model.wf", "--vectors", vectors]
            runs = []
            for seed in range(1, 1 + (seeds if name == "emojify" else 1)):
                seconds = run([*command, "--model", kind, "--seed", seed]).seconds
                report = evaluated(scratch / "model.wf", test)
                runs.append([100 * report["accuracy"], 100 * report["macro_f1"], report["calibration_error"], seconds])
            accuracy, macro_f1, error, seconds = np.mean(runs, axis=0)
            row(name, kind, f"{accuracy:.1f}", f"{macro_f1:.1f}", f"{error:.3f}", len(runs), f"{seconds:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--vectors", type=Path)
    parser.add_argument("--emojify", type=Path)
    parser.add_argument("--sets", nargs="+", help="by default, all in DATA")
    parser.add_argument("--only", nargs="+", default=["peers", "linear", "mean", "lstm"])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seeds", type=int, default=5, help="for Emojify, where one row is 1.8 points")
    options = parser.parse_args()
    trains = {path.name.removesuffix(".train.csv"): path for path in sorted(options.data.glob("*.train.csv"))}
    sets = {name: (path, path.with_name(f"{name}.test.csv")) for name, path in trains.items()}
    sets = {name: files for name, files in sets.items() if name in (options.sets or sets.keys() - {"retail"})}
    describe_machine()
    with tempfile.TemporaryDirectory() as folder:
        if "peers" in options.only:
            against_peers(sets, Path(folder), options.repeats)
        if options.vectors:
            english = {name: files for name, files in sets.items() if not has_han(read(files[0])[1][0])}
            if options.emojify:
                english["emojify"] = options.emojify / "train_emoji.csv", options.emojify / "tesss.csv"
            kinds = [kind for kind in options.only if kind != "peers"]
            with_vectors(english, options.vectors, kinds, Path(folder), options.seeds)


if __name__ == "__main__":
    main()
