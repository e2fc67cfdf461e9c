"""From a simulated click log to a table of neighbours, against pandas and gensim; and a large table's memory.

python benchmarks/click_log.py [--large ITEMS | --baskets DATA]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from gensim.models import Word2Vec
from harness import WORDFIELD, describe_machine, heading, python, row, run
from scipy.sparse import csr_array

import wordfield as wf

# Items, items in a category, and visits.
SHOPS = [(300, 30, 100_000), (5_000, 50, 200_000), (30_000, 60, 500_000)]

GENSIM = """
import os, sys, gensim, pandas as pd
log = pd.read_csv(sys.argv[1], dtype=str).sort_values("time", kind="stable")
visits = log.groupby("visit", sort=False)["item"].agg(list).tolist()
vectors = gensim.models.Word2Vec(visits, sg=1, epochs=int(sys.argv[3]), workers=os.cpu_count()).wv
rows = [(item, *found) for item in vectors.index_to_key for found in vectors.most_similar(item)]
pd.DataFrame(rows, columns=["item", "neighbour", "score"]).to_csv(sys.argv[2], index=False)
"""
LIBRARY = """
import sys, wordfield as wf
wf.train(sys.argv[1], group_by="visit", order_by="time", column="item").save_neighbours(sys.argv[2])
"""


def simulate(items, category_size, visits, seed, skew=1.0, related=0.3):
    """Return events in order of time. Popularity follows Zipf's law with the exponent `skew`.

    The next click is one of the item's five companions in its category (with the chance `related`), any item of the
    shop (0.1), or else an item of the category.
    """
    shop, random = np.random.default_rng(0), np.random.default_rng(seed)
    ends = np.concatenate([[0], np.cumsum(shop.permutation(np.arange(1.0, items + 1) ** -skew))])

    def popular(first, end):
        return np.searchsorted(ends, random.uniform(ends[first], ends[end]), "right") - 1

    visit, time = np.arange(visits), random.integers(30 * 86_400, size=visits)
    item, steps = popular(np.zeros(visits, int), items), []
    while len(visit):
        steps.append(pl.DataFrame({"visit": visit, "time": time, "item": item}))
        goes_on = random.random(len(visit)) < (1 if len(steps) == 1 else 0.8)
        visit, time, item = visit[goes_on], time[goes_on] + random.integers(5, 90, goes_on.sum()), item[goes_on]
        first, move = item // category_size * category_size, random.random(len(item))
        companion = item // 6 * 6 + (item + random.integers(1, 6, len(item))) % 6
        near = np.where(move < related, companion, popular(first, np.minimum(first + category_size, items)))
        item = np.where(move > 0.9, popular(0 * first, items), np.minimum(near, items - 1))
    names = pl.format("SKU-{}", pl.col("item").cast(pl.String).str.zfill(6))
    return pl.concat(steps).sort("time").with_columns(item=names, time=pl.from_epoch(pl.col("time") + 1_700_000_000))


def hit_rate(table, log):
    """Return the share of moves to another item that go to one of its neighbours. Unknown items count as misses."""
    moves = log.select("item", neighbour=pl.col("item").shift(-1).over("visit"))
    moves = moves.filter(pl.col("item") != pl.col("neighbour"))
    return len(moves.join(table, on=["item", "neighbour"], how="semi")) / len(moves)


def compare(folder, items, category_size, visits):
    log, model, table = folder / "log.csv", folder / "shop.wf", folder / "table.csv"
    events, later = simulate(items, category_size, visits, seed=1), simulate(items, category_size, 20_000, seed=2)
    events.write_csv(log, datetime_format="%Y-%m-%d %H:%M:%S")
    train = [*WORDFIELD, "train", log, "--group-by", "visit", "--order-by", "time", "--column", "item", "-o", model]
    run([*train, "--epochs", 1])  # Compiles.
    rivals = {
        "gensim": [python(GENSIM, log, table, 5)],
        "wordfield, two commands": [train, [*WORDFIELD, "neighbours", model, "-o", table]],
        "wordfield, Python": [python(LIBRARY, log, table)],
    }
    peer = None
    for name, commands in rivals.items():
        runs = list(map(run, commands))
        seconds, megabytes = sum(one.seconds for one in runs), max(one.megabytes for one in runs)
        peer = peer or seconds
        hits = f"{hit_rate(pl.read_csv(table), later):.3f}"
        row(f"{items:,}", f"{len(events):,}", name, hits, f"{seconds:.1f}", f"{peer / seconds:.1f}", f"{megabytes:.0f}")


def baskets(data):
    """Score the share of an item's ten neighbours that are in the same basket: over its items, then over baskets."""
    train, test = (pl.read_csv(data / f"retail.{part}.csv", infer_schema=False).unique() for part in ("train", "test"))
    ours = wf.train(data / "retail.train.csv", group_by="visit", column="item")
    visits = pl.read_csv(data / "retail.train.csv", infer_schema=False).group_by("visit").agg("item")["item"].to_list()
    rows = {item: row for row, item in enumerate(ours.words)}
    held = csr_array(
        (
            np.ones(len(train), np.float32),
            (train["visit"].rank("dense").to_numpy(), train["item"].replace_strict(rows).to_numpy()),
        )
    )
    counts = (held.T @ held).toarray()
    scores = {"Plain counts": counts, "Cosine of counts": counts / np.sqrt(np.outer(*[counts.diagonal()] * 2))}
    for name, vectors in {
        "wordfield": ours,
        "gensim's skip-gram": Word2Vec(visits, sg=1, min_count=1).wv,
        "The same, with window 20 and 20 epochs": Word2Vec(visits, sg=1, min_count=1, window=20, epochs=20).wv,
    }.items():
        units = (matrix := vectors[ours.words]) / np.linalg.norm(matrix, axis=1, keepdims=True)
        scores[name] = units @ units.T
    whole = test.group_by("visit").agg("item")["item"].to_list()  # An item that training lacks scores 0.
    later = [([rows[item] for item in own if item in rows], len(own)) for own in whole if len(own) > 1]
    heading("Real baskets", "Neighbours in the same basket, %")
    for name, matrix in scores.items():
        np.fill_diagonal(matrix, -np.inf)
        nearest = np.argpartition(-matrix, 10)[:, :10]
        row(name, f"{100 * np.mean([np.isin(nearest[own], own).sum() / 10 / size for own, size in later]):.1f}")


def large_table(folder, items, dim=64, stocked=10_000):
    words = [f"SKU-{i}" for i in range(items)]
    wf.Vectors(words, np.random.default_rng(0).standard_normal((items, dim), np.float32)).save(folder / "large.wf")
    (folder / "stock.txt").write_text("\n".join(words[:stocked]))
    heading("Items", "Among", "File", "Seconds", "Peak MB")
    for among, limit, name in ((stocked, items, "csv"), (stocked, items, "parquet"), (None, items // 10, "parquet")):
        command = [*WORDFIELD, "neighbours", folder / "large.wf", "--limit", limit, "-o", folder / f"large.{name}"]
        done = run([*command, "--among", folder / "stock.txt"] if among else command)
        row(f"{limit:,}", f"{among or limit:,}", name, f"{done.seconds:.1f}", f"{done.megabytes:.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, metavar="ITEMS", help="measure only the table, for random vectors")
    parser.add_argument("--baskets", type=Path, metavar="DATA", help="score only retail.train.csv in this folder")
    arguments = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.baskets:
            baskets(arguments.baskets)
        elif arguments.large:
            large_table(Path(scratch), arguments.large)
        else:
            heading("Items", "Events", "Tool", "Hit rate at 10", "Seconds", "Times gensim's speed", "Peak MB")
            for shop in SHOPS:
                compare(Path(scratch), *shop)
