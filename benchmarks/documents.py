"""An index of documents, beside bm25s, Doc2Vec, semhash and BERTopic. Prints Markdown tables.

It needs the extras `teacher` and `approximate`, and `pip install bm25s semhash bertopic`.
"""

import argparse
import json
import statistics
import time
from collections import Counter
from pathlib import Path

import numpy as np
import planted
import polars as pl
from harness import WORDFIELD, heading, python, row, run, run_parts
from quality import ndcg
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

import wordfield as wf
from wordfield.base.han import has_han
from wordfield.vectors.storage import unit

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

READ = "import sys, json, numpy, polars; texts = polars.read_csv(sys.argv[1])['text'].to_list()\n"
# DBOW is the quicker mode, and the better on documents. The rows are shuffled, since some files are sorted.
DOC2VEC = f"""{READ}
import gensim, random, rjieba
cut = rjieba.cut if max(texts[0]) > '一' else gensim.utils.simple_preprocess
tagged = [gensim.models.doc2vec.TaggedDocument(cut(text), [i]) for i, text in enumerate(texts)]
random.Random(0).shuffle(tagged)
model = gensim.models.Doc2Vec(tagged, dm=0, vector_size=256, min_count=2, epochs=40, workers=2)
model.save(sys.argv[2])
"""
SEMHASH = f"""{READ}
from model2vec import StaticModel
from semhash import SemHash
rows = [{{"text": text, "row": i}} for i, text in enumerate(texts)]
found = SemHash.from_records(rows, columns=["text"], model=StaticModel.from_pretrained(sys.argv[2])).self_deduplicate()
groups = [[one.record, *(other for other, _ in one.duplicates)] for one in found.selected_with_duplicates]
print(json.dumps([[one["row"] for one in group] for group in groups]))
"""
BERTOPIC = f"""{READ}
from bertopic import BERTopic
from sklearn.cluster import KMeans
model = BERTopic(embedding_model=sys.argv[2], hdbscan_model=KMeans(int(sys.argv[3]), n_init=5))
print(json.dumps(list(map(int, model.fit_transform(texts)[0]))))
"""


def table(options, name):
    return pl.read_csv(options.data / f"{name}.csv", infer_schema=False)


def teacher_for(texts):
    return MULTILINGUAL if has_han(texts[0]) else ENGLISH


def built(options, name, with_teacher=False):
    """Return an index and the time to build it. A taught one is kept, since it takes a while."""
    path, rows = options.models / f"{name}{'-taught' * with_teacher}.wf", table(options, name)
    command = [*WORDFIELD, "index", "build", options.data / f"{name}.csv", "-o", path, "--column", "text"]
    command += ["--id-column", "id"] * ("id" in rows.columns)
    command += ["--teacher", f"hf://{teacher_for(rows['text'])}"] * with_teacher
    seconds = None if with_teacher and path.exists() else run(command, 1 if with_teacher else 3).seconds
    return wf.load_index(path), seconds


def doc2vec(options, name):
    from gensim.models import Doc2Vec

    if not (path := options.models / f"{name}.d2v").exists():
        path.with_suffix(".seconds").write_text(str(run(python(DOC2VEC, options.data / f"{name}.csv", path)).seconds))
    return Doc2Vec.load(str(path)), float(path.with_suffix(".seconds").read_text())


def bm25(texts, queries):
    """Return each query's best rows by bm25s: on stems without stop words, or on jieba's words."""
    import bm25s
    import rjieba
    import Stemmer

    def tokens(some):
        if has_han(texts[0]):
            return [[word for word in rjieba.cut(text.lower()) if word.isalnum()] for text in some]
        return bm25s.tokenize(some, stemmer=Stemmer.Stemmer("english"), return_ids=False, show_progress=False)

    model = bm25s.BM25()
    model.index(tokens(texts), show_progress=False)
    return model.retrieve(tokens(queries), k=11, show_progress=False).documents


def search(options, _):
    heading("nDCG@10", "No teacher", "With one", "bm25s", "Doc2Vec", "A query", "Build", "Doc2Vec's")
    for name in ("scifact", "cmrc") if options.split == "test" else ("scifact",):
        lines = (options.data / f"{name}.{options.split}.jsonl").read_text("utf-8").splitlines()
        asked, grades = zip(*((one["query"], one["grades"]) for one in map(json.loads, lines)), strict=True)
        (own, seconds), rows = built(options, name), table(options, name)
        started = time.perf_counter()
        rankings = [[[hit["id"] for hit in own.search(query)] for query in asked]]
        each = (time.perf_counter() - started) / len(asked)
        taught = built(options, name, True)[0]
        rankings.append([[hit["id"] for hit in taught.search(query)] for query in asked])
        model, theirs = doc2vec(options, name)
        vectors = np.array([model.infer_vector(tokens) for tokens in wf.tokenize(list(asked))])
        for found in bm25(rows["text"].to_list(), list(asked)), np.argsort(-vectors @ unit(model.dv.vectors).T)[:, :10]:
            rankings.append([rows["id"].gather(some).to_list() for some in found])
        scores = (f"{ndcg(some, grades):.1f}" for some in rankings)
        row(name, *scores, f"{each * 1000:.1f} ms", f"{seconds:.1f} s", f"{theirs:.1f} s ({theirs / seconds:.0f}x)")


def topics(options, _):
    heading("Neighbours; NMI", "No teacher", "With one", "bm25s", "Doc2Vec", "Topics chosen", "Build", "Doc2Vec's")
    for name in ("agnews", "thucnews") if options.split == "test" else ("banking77.train",):
        rows, (own, seconds) = table(options, name), built(options, name)
        labels, k = rows["label"].to_numpy(), rows["label"].n_unique()

        def share(neighbours, labels=labels):
            same = (sum(labels[list(some)] == labels[i]) for i, some in enumerate(neighbours))
            return f"{10 * statistics.mean(map(int, same)):.1f}"

        def ours(index, labels=labels, k=k):
            neighbours = [[int(hit["id"]) - 1 for hit in index.search(like=one)] for one in index]
            return f"{share(neighbours)}; {nmi(labels, numbers(index.topics(k)))}"

        taught = ours(built(options, name, True)[0]) if name != "thucnews" else ""
        texts, (model, theirs) = rows["text"].to_list(), doc2vec(options, name)
        lexical = share([[other for other in some if other != i][:10] for i, some in enumerate(bm25(texts, texts))])
        units = unit(model.dv.vectors)
        near = np.argpartition(2 * np.eye(len(units), dtype="f4") - units @ units.T, 10)[:, :10]
        peer = f"{share(near)}; {nmi(labels, KMeans(k, n_init=5, random_state=0).fit_predict(units))}"
        chosen = own.topics()
        times = f"{seconds:.1f} s", f"{theirs:.1f} s ({theirs / seconds:.0f}x)"
        row(name, ours(own), taught, lexical, peer, f"{len(chosen)}; {nmi(labels, numbers(chosen))}", *times)


def numbers(found):
    """Return each document's topic, from a result whose ids are row numbers."""
    return [topic for _, topic in sorted((int(one), i) for i, topic in enumerate(found) for one in topic["ids"])]


def nmi(labels, clusters):
    return f"{100 * normalized_mutual_info_score(labels, clusters):.1f}"


def two_commands(text, scratch, *second):
    """Time a build and a command on its index."""
    first = run([*WORDFIELD, "index", "build", text, "-o", scratch / "a.wf", "--column", "text"], 3)
    last = run([*WORDFIELD, second[0], scratch / "a.wf", *second[1:], "--json"], 3)
    return first.seconds + last.seconds, json.loads(last.output)


def bertopic(options, scratch):
    heading("From text to topics", "wordfield", "BERTopic", "NMI, ours / theirs")
    labels, text = table(options, "agnews")["label"], options.data / "agnews.csv"
    seconds, found = two_commands(text, scratch, "topics", "-k", labels.n_unique())
    theirs = run(python(BERTOPIC, text, ENGLISH, labels.n_unique()))
    scores = nmi(labels, numbers(found)), nmi(labels, json.loads(theirs.output))
    row("agnews", f"{seconds:.1f} s", f"{theirs.seconds:.0f} s ({theirs.seconds / seconds:.0f}x)", " / ".join(scores))


def precision_recall(groups, origins):
    """Count pairs."""

    def pairs(keys):
        return sum(size * (size - 1) // 2 for size in Counter(keys).values())

    right = sum(pairs(origins[i] for i in group) for group in groups)
    return f"{right / max(sum(pairs([0] * len(group)) for group in groups), 1):.3f}; {right / pairs(origins):.3f}"


def made_up(options, count):
    """Return short documents, and each one's original."""
    sources = [text for name in ("agnews", "scifact", "speeches") for text in table(options, name)["text"].drop_nulls()]
    return list(planted.short_documents(sources, count)), [i - (i % 50 == 49) for i in range(count)]


def duplicates(options, scratch):
    """The peer gets static vectors taught on the texts, at the width of its usual model."""
    heading("Precision; recall", "Texts", "wordfield", "semhash", "From text to groups", "semhash's")
    for name in ("agnews", "thucnews", "made up") if options.split == "test" else ("banking77.train", "speeches"):
        if name == "made up":
            texts, origins = made_up(options, 100_000)
        else:
            texts, origins = planted.with_copies(table(options, name)["text"].drop_nulls().to_list()[:10_000])
        pl.DataFrame({"text": texts}).write_csv(path := scratch / "planted.csv")
        seconds, found = two_commands(path, scratch, "duplicates")
        ours = precision_recall([[int(one) - 1 for one in group["ids"]] for group in found], origins)
        if not (static := options.models / f"static-{teacher_for(texts).split('/')[1]}").exists():
            wf.train(path, teacher=f"hf://{teacher_for(texts)}", dim=256, output=static, to="model2vec")
        theirs = run(python(SEMHASH, path, static), 3 if len(texts) < 50_000 else 1)
        times = f"{seconds:.1f} s", f"{theirs.seconds:.1f} s ({theirs.seconds / seconds:.1f}x)"
        row(name, f"{len(texts):,}", ours, precision_recall(json.loads(theirs.output), origins), *times)


def scale(options, scratch):
    heading(f"{options.size:,} documents of 24 words", "Time", "Peak memory", "Result")
    (texts, origins), sources = made_up(options, options.size), table(options, "agnews")["text"].to_list()
    (text := scratch / "large.txt").write_text("\n".join(texts), "utf-8")
    index = scratch / "large.wf"

    def timed(title, *command, result=lambda _: ""):
        done = run([*WORDFIELD, *command])
        row(title, f"{done.seconds:.1f} s", f"{done.megabytes:,.0f} MB", result(done))

    def copies_found(done):
        return precision_recall([[int(one) - 1 for one in group["ids"]] for group in json.loads(done.output)], origins)

    timed("Build", "index", "build", text, "-o", index, result=lambda _: f"{index.stat().st_size / 1e6:,.0f} MB")
    timed("`search`, whole process", "search", index, "oil prices rise")
    loaded, times = wf.load_index(index), []
    for query in sources[:200]:
        started = time.perf_counter()
        loaded.search(" ".join(query.split()[:8]))
        times.append(time.perf_counter() - started)
    row("A query of eight words, exact", f"{statistics.median(times) * 1000:.0f} ms", "", "")
    del loaded
    timed("`duplicates`", "duplicates", index, "--json", result=copies_found)
    timed("`topics`", "topics", index)
    (more := scratch / "more.txt").write_text("\n".join(sources[:100]), "utf-8")
    timed("`index add`, 100 documents", "index", "add", index, more)


def neighbours(options, scratch):
    heading("Ten neighbours of each item", "Time", "Peak memory", "Recall")
    vectors = planted.items(options.size)
    wf.Vectors(map(str, range(len(vectors))), vectors).save(path := scratch / "items.wf")
    done = run([*WORDFIELD, "neighbours", path, "-o", scratch / "n.parquet", "--approximate"])
    found = pl.read_parquet(scratch / "n.parquet")["neighbour"].cast(pl.Int64).to_numpy().reshape(-1, 10)
    units, asked = unit(vectors), range(0, len(vectors), len(vectors) // 500)
    recall = np.mean([np.isin(found[i], np.argpartition(-(units @ units[i]), 11)[:11]).mean() for i in asked])
    row(f"{len(vectors):,} x {vectors.shape[1]}", f"{done.seconds:.0f} s", f"{done.megabytes:,.0f} MB", f"{recall:.3f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (search, topics, bertopic, duplicates, scale, neighbours)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the collections")
    parser.add_argument("models", type=Path, help="a folder for the slow models, which a later run takes from there")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    options = parser.parse_args()
    options.models.mkdir(exist_ok=True)
    run_parts(parts, options)
