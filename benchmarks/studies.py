"""Change between periods, and repeats: python benchmarks/studies.py DATA, where DATA holds speeches.csv."""

import argparse
import json
import re
from pathlib import Path

import numpy as np
import polars as pl
from harness import WORDFIELD, heading, python, row, run, run_parts
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

import wordfield as wf

GENSIM = """
import csv, os, re, sys
from gensim.models import Word2Vec
lines = [re.findall(r"\\w+", row["text"].lower()) for row in csv.DictReader(open(sys.argv[1], encoding="utf-8"))]
Word2Vec(lines, sg=1, vector_size=100, epochs=int(sys.argv[2]), workers=os.cpu_count())
"""


def speeches(options):
    """Return the table, and each row's speech as a number."""
    table = pl.read_csv(options.data / "speeches.csv")
    return table, table["speech"].rank("dense").to_numpy() - 1


def changes(table, by, scratch):
    """Return the words that the command lists with its defaults."""
    table.write_csv(path := scratch / "table.csv")
    done = run([*WORDFIELD, "changes", path, "--by", by, "--json"])
    return [one["word"] for one in json.loads(done.output)["changed"]]


def speed(options, scratch):
    heading("Run", "Time", "Peak memory", "In gensim's single runs")
    path = options.data / "speeches.csv"
    plain = run([*WORDFIELD, "train", path, "-o", scratch / "one.wf", "--json"])
    gensim = run(python(GENSIM, path, json.loads(plain.output)["settings"]["epochs"]))
    runs = {
        "gensim, one run": gensim,
        "`train`": plain,
        "`changes --by year`: five periods, 999 shuffles": run([*WORDFIELD, "changes", path, "--by", "year"]),
        "`train --repeats 20`": run([*WORDFIELD, "train", path, "-o", scratch / "r.wf", "--repeats", 20]),
        "`similar` on that model": run([*WORDFIELD, "similar", scratch / "r.wf", "energy"], 3),
        "`contexts`": run([*WORDFIELD, "contexts", path, "energy"], 3),
    }
    for name, done in runs.items():
        row(name, f"{done.seconds:.1f} s", f"{done.megabytes:,.0f} MB", f"{done.seconds / gensim.seconds:.2f}")


def years(options, scratch):
    heading("Listed", "Rank of energy", "Rank of health", "Stop words in the first 20", "The first 20")
    words = changes(speeches(options)[0], "year", scratch)
    ranks = [words.index(word) + 1 if word in words else "not listed" for word in ("energy", "health")]
    row(len(words), *ranks, sum(word in ENGLISH_STOP_WORDS for word in words[:20]), " ".join(words[:20]))


def shuffled(options, scratch):
    heading("Periods at random", "Words listed in each run")
    (table, speech), random = speeches(options), np.random.default_rng(options.seed)
    own_years = table["year"].to_numpy()[np.unique(speech, return_index=True)[1]]
    kinds = {
        "The speeches' years shuffled": (6, lambda: table.with_columns(year=random.permutation(own_years)[speech])),
        "Two groups of speeches, and no other column": (
            2,
            lambda: table.select("text", year=random.integers(2, size=len(own_years))[speech]),
        ),
        "Five groups of paragraphs": (2, lambda: table.with_columns(year=random.integers(5, size=len(table)))),
    }
    for name, (runs, make) in kinds.items():
        row(name, ", ".join(str(len(changes(make(), "year", scratch))) for _ in range(runs)))


def swapped(options, scratch):
    heading("Counts", "Swapped in half of the speeches", "Found", "Others listed")
    (table, speech), random = speeches(options), np.random.default_rng(options.seed)
    counts = wf.Corpus(table).stats(10_000)["commonest"]
    for low, high in ((60, 100), (100, 300), (300, 1000)):
        ordinary = [one["word"] for one in counts if low <= one["count"] < high and one["word"].isalpha()]
        words, half = random.choice(ordinary, 6, replace=False).tolist(), random.integers(2, size=speech.max() + 1)
        texts = [_swap(text, words) if half[one] else text for text, one in zip(table["text"], speech, strict=True)]
        listed = set(changes(table.with_columns(half=half[speech], text=pl.Series(texts)), "half", scratch))
        row(f"{low} to {high:,}", " ".join(words), len(listed & set(words)), " ".join(listed - set(words)) or "none")


def _swap(text, words):
    pattern = rf"(?i)\b(?:{'|'.join(words)})\b"
    return re.sub(pattern, lambda found: words[words.index(found[0].lower()) ^ 1], text)


def neighbours(options, scratch):
    least = (100, 20, 5)
    heading("Of ten neighbours, two seeds share", *(f"Words seen {count} times" for count in least))
    for name, flags in (("Single runs", []), ("`--repeats 20`", ["--repeats", 20])):
        models = []
        for seed in (options.seed, options.seed + 1):
            path = scratch / f"{seed}.wf"
            run([*WORDFIELD, "train", options.data / "speeches.csv", "-o", path, "--seed", seed, *flags])
            models.append(wf.load(path))
        lists = [model.most_similar_many(model.words) for model in models]
        shared = np.array([len(dict(one).keys() & dict(other)) for one, other in zip(*lists, strict=True)])
        row(name, *(f"{shared[models[0].counts >= count].mean():.2f}" for count in least))


def _topics(random):
    """Each line takes its words from one of 10 overlapping topics."""
    shares = np.random.default_rng(11).dirichlet(np.full(120, 0.2), 10) * 0.94 + 0.0005
    return shares[random.integers(10, size=3000)], None


def _directions(random):
    """Words have hidden vectors and Zipf's frequencies, and each line has a direction."""
    return _near(random.normal(size=(2000, 5))), None


def _documents(random):
    """As above, but the 25 lines of a document share most of their direction."""
    documents = np.repeat(np.arange(100), 25)
    return _near(0.8 * random.normal(size=(100, 5))[documents] + 0.6 * random.normal(size=(2500, 5))), documents


def _near(directions):
    weights = np.exp(directions @ np.random.default_rng(12).normal(0, 0.6, (5, 120))) / (np.arange(120) + 8) ** 0.7
    return weights / weights.sum(axis=1, keepdims=True)


def coverage(options, scratch):
    """An interval should hold the mean of the similarities in the other corpora."""
    heading("Synthetic text", "90% intervals cover", "Mean width")
    pairs = np.random.default_rng(0).permuted(np.tile(np.arange(120), (300, 1)), axis=1)[:, :2]
    for name, source in {"Topics": _topics, "Hidden vectors": _directions, "Documents": _documents}.items():
        found = []
        for random in np.random.default_rng(options.seed).spawn(options.corpora):
            shares, documents = source(random)
            texts = [" ".join(f"w{word}" for word in random.choice(120, 12, p=own)) for own in shares]
            table, by = pl.DataFrame({"text": texts, "document": documents}), None if documents is None else "document"
            vectors = wf.train(table, repeats=20, resample_by=by, seed=int(random.integers(1000)))
            found.append([list(vectors.similarity_interval(f"w{a}", f"w{b}").values()) for a, b in pairs])
        scores, lows, highs = np.array(found).T
        others = (scores.sum(axis=1, keepdims=True) - scores) / (options.corpora - 1)
        row(name, f"{np.mean((lows <= others) & (others <= highs)):.1%}", f"{np.mean(highs - lows):.2f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, years, shuffled, swapped, neighbours, coverage)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of speeches.csv")
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--corpora", type=int, default=20, help="how many to draw from each synthetic source")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    run_parts(parts, parser.parse_args())
