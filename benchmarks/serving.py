"""Classifiers at work: one call, a whole corpus, few rows with a teacher, and wrong labels. Prints Markdown tables.

`fasttext` must be on the PATH, and its Python package installed.
"""

import argparse
import random
import timeit
from pathlib import Path
from statistics import mean

import polars as pl
from classifiers import TUNED, read
from harness import WORDFIELD, heading, row, run, run_parts
from quality import ENGLISH, index

import wordfield as wf

TEACHER = "hf://sentence-transformers/all-MiniLM-L6-v2"
SENTENCE = "the acting is fine but the story never really gets going"


def train_both(options, scratch, *flags):
    """Train on SST-2, and return the paths of our model and of fastText's."""
    table = options.data / "sst2.train.csv"
    lines = [f"__label__{label} {text}\n" for label, text in zip(*read(table), strict=True)]
    (scratch / "train.txt").write_text("".join(random.Random(0).sample(lines, len(lines))), "utf-8")
    run(["fasttext", "supervised", "-input", scratch / "train.txt", "-output", scratch / "peer", *TUNED, *flags])
    wf.train_classifier(table, output=scratch / "ours.wf")
    return scratch / "ours.wf", scratch / "peer.bin"


def calls(options, scratch):
    import fasttext
    from model2vec import StaticModel

    def microseconds(call):
        timeit.timeit(call, number=100)
        return 1e6 * min(timeit.repeat(call, number=200, repeat=5)) / 200

    def show(title, ours, theirs=None):
        row(title, f"{microseconds(ours):,.1f} µs", f"{microseconds(theirs):,.1f} µs" if theirs else "")

    heading("One call", "wordfield", "Peer")
    own, peer = train_both(options, scratch)
    ours, borrowed, theirs = wf.load(own), wf.load_classifier(peer), fasttext.load_model(str(peer))
    show("`predict`; fastText", lambda: ours.predict(SENTENCE), lambda: theirs.predict([SENTENCE]))
    show("`predict` on fastText's model", lambda: borrowed.predict(SENTENCE), lambda: theirs.predict([SENTENCE]))
    fresh = read(options.data / "sst2.test.csv")[1]
    each = (
        timeit.timeit(lambda ask=ask: list(map(ask, fresh)), number=1)
        for ask in (ours.predict, lambda one: theirs.predict([one]))
    )
    row("`predict`, on each test row once", *(f"{1e6 * seconds / len(fresh):.1f} µs" for seconds in each))
    show("`probabilities`", lambda: ours.probabilities(SENTENCE))
    show("`predict` with `explain`", lambda: ours.predict(SENTENCE, explain=True))
    vectors = wf.load(options.data / "news-vectors.txt")
    keyed, with_vectors = vectors.to_gensim(), wf.train_classifier(options.data / "sst2.train.csv", vectors=vectors)
    show("`predict`, with vectors", lambda: with_vectors.predict(SENTENCE))
    lstm = wf.train_classifier(options.data / "banking77.few.csv", model="lstm", epochs=1)
    show("`predict`, LSTM", lambda: lstm.predict(SENTENCE))
    wf.convert(vectors, scratch / "small.wf", dtype="int8")
    small = wf.load(scratch / "small.wf")
    show("`most_similar` of int8; gensim", lambda: small.most_similar("cat"), lambda: keyed.most_similar("cat"))
    show("`similarity`; gensim", lambda: vectors.similarity("cat", "dog"), lambda: keyed.similarity("cat", "dog"))
    show("`most_similar`; gensim", lambda: vectors.most_similar("cat"), lambda: keyed.most_similar("cat"))
    show("`embed`, by words", lambda: vectors.embed([SENTENCE]))
    taught = (
        wf.train(options.data / "banking77.few.csv", teacher=TEACHER) if not options.taught else wf.load(options.taught)
    )
    taught.save(scratch / "static", to="model2vec")
    static = StaticModel.from_pretrained(scratch / "static")
    intents = wf.train_classifier(options.data / "banking77.few.csv", vectors=taught)
    show("`predict`, taught", lambda: intents.predict(SENTENCE))
    documents = wf.build_index(options.data / "agnews.csv")
    show("`search` among 7,600", lambda: documents.search(SENTENCE))
    show("`embed`, taught; model2vec", lambda: taught.embed([SENTENCE]), lambda: static.encode([SENTENCE]))


def corpus(options, scratch):
    """fastText prints labels alone, on one thread. We write each line with its label and probability."""
    heading("english.txt", "wordfield, one core", "Two", "Peak memory", "`fasttext predict-prob`")
    text = options.data / "english.txt"

    def show(title, model, peer):
        command = [*WORDFIELD, "classifier", "predict", model, "--file", text, "-o", scratch / "out.jsonl"]
        two, one, theirs = (
            run(command, 3),
            run(["taskset", "-c", 0, *command]),
            run(["fasttext", "predict-prob", peer, text]),
        )
        times = (f"{own.seconds:.1f} s ({theirs.seconds / own.seconds:.1f}x)" for own in (one, two))
        row(title, *times, f"{two.megabytes:.0f} MB", f"{theirs.seconds:.1f} s")

    own, peer = train_both(options, scratch)
    show("Our model", own, peer)
    show("fastText's, with word pairs", peer, peer)
    train_both(options, scratch, "-minn", 2, "-maxn", 4, "-dim", 16, "-loss", "hs")
    run(
        [
            "fasttext",
            "quantize",
            "-input",
            scratch / "train.txt",
            "-output",
            scratch / "peer",
            "-cutoff",
            50_000,
            "-qnorm",
        ]
    )
    show("fastText's, quantised, with character n-grams", scratch / "peer.ftz", scratch / "peer.ftz")


def few_rows(options, _):
    heading("Test accuracy", "No teacher", "With one")
    train = options.data / "banking77.train.csv"
    for title, table, more, kind in (
        ("BANKING77, ten rows a label", "banking77.few", None, "linear"),
        ("The same, with the other rows unlabelled", "banking77.few", train, "linear"),
        ("BANKING77", "banking77.train", None, "linear"),
        *(
            (f"{name}, `{kind}`", f"{name.replace('-', '').lower()}.train", None, kind)
            for name in ("TREC", "SST-2")
            for kind in ("linear", "lstm")
        ),
    ):
        rows, test = options.data / f"{table}.csv", options.data / f"{table.split('.')[0]}.test.csv"
        plain = wf.train_classifier(rows) if kind == "linear" and not more else None
        models = plain, wf.train_classifier(rows, teacher=TEACHER, unlabelled=more, model=kind)
        row(title, *(f"{100 * model.evaluate(test)['accuracy']:.1f}" if model else "" for model in models))


def small_files(options, scratch):
    heading("Model", "File, MB", "With `--dtype int8`", "Score", "With `--dtype int8`")
    test = options.data / "banking77.test.csv"
    wf.train_classifier(options.data / "banking77.train.csv", output=scratch / "intents.wf")
    wf.load(options.data / "news-vectors.txt").save(scratch / "news.wf")
    for title, name, score in (
        ("BANKING77: accuracy", "intents.wf", lambda model: 100 * model.evaluate(test)["accuracy"]),
        ("`news-vectors.txt`: index", "news.wf", lambda model: index(model, options.tests, ENGLISH)),
    ):
        files = scratch / name, scratch / "small.wf"
        wf.convert(*files, dtype="int8")
        row(
            title,
            *(f"{file.stat().st_size / 1e6:.2f}" for file in files),
            *(f"{score(wf.load(file)):.2f}" for file in files),
        )


def many_labels(options, scratch):
    """Each row is ten words of english.txt, and two of its label's own eight."""
    heading("10,000 rows with 1,000 labels", "Peak memory", "Held-out accuracy")
    with (options.data / "english.txt").open(encoding="utf-8") as file:
        words, draw = file.read(3_000_000).split(), random.Random(0)
    rare = list(dict.fromkeys(words))[500:]
    cues, starts = [draw.sample(rare, 8) for _ in range(1000)], draw.sample(range(len(words) - 10), 10_000)
    texts = [draw.sample(words[at : at + 10] + draw.choices(cues[i % 1000], k=2), 12) for i, at in enumerate(starts)]
    table = pl.DataFrame({"text": list(map(" ".join, texts)), "label": [f"c{i % 1000}" for i in range(10_000)]})
    table.write_csv(scratch / "many.csv")
    timed = run([*WORDFIELD, "classifier", "train", scratch / "many.csv", "-o", scratch / "many.wf"], 3)
    row(
        f"{timed.seconds:.1f} s",
        f"{timed.megabytes:.0f} MB",
        f"{wf.load(scratch / 'many.wf').held_out['accuracy']:.1%}",
    )


def negation(options, _):
    """The thirty sentences are model-written and model-labelled: each denies something good."""
    heading("Emojify", "Test accuracy", "Negated sentences called sad")
    good = ["funny", "good", "great", "happy", "amazing", "wonderful", "fun", "nice", "lovely", "exciting"]
    denials = [form.format(word) for word in good for form in ("this is not {}", "that wasn't very {}", "never {}")]
    train, test = options.emojify / "train_emoji.csv", options.emojify / "tesss.csv"
    vectors = wf.load(options.data / "news-vectors.txt")
    for name, given, seeds in (
        ("news-vectors.txt, three seeds", {"vectors": vectors}, (1, 2, 3)),
        ("teacher", {"teacher": TEACHER}, (1,)),
    ):
        for kind in ("linear", "lstm"):
            models = [wf.train_classifier(train, model=kind, seed=seed, **given) for seed in seeds]
            sad = mean(one["label"] == "3" for model in models for one in model.predict(denials))
            row(
                f"{kind}, {name}",
                f"{100 * mean(model.evaluate(test)['accuracy'] for model in models):.1f}",
                f"{sad:.0%}",
            )


def review(options, _):
    heading("BANKING77 with 5% of its labels changed", "Of the top 500 of `review`, those changed")
    texts, labels = (column.to_list() for column in pl.read_csv(options.data / "banking77.train.csv"))
    draw, names = random.Random(0), sorted(set(labels))
    for i in (changed := set(draw.sample(range(len(labels)), len(labels) // 20))):
        labels[i] = draw.choice([name for name in names if name != labels[i]])
    row(f"{len(changed)} rows", f"{sum(one['row'] - 1 in changed for one in wf.review(texts, labels)[:500]) / 500:.1%}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (calls, corpus, few_rows, negation, small_files, many_labels, review)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the texts and tables")
    parser.add_argument("--taught", type=Path, help="taught vectors, to spare teaching some")
    parser.add_argument("--emojify", type=Path, help="the folder of train_emoji.csv and tesss.csv")
    parser.add_argument("--tests", type=Path, help="the folder of the index's test sets")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    run_parts(parts, parser.parse_args())
