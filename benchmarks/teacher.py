"""Vectors taught by a sentence encoder, beside the teacher, model2vec and WordLlama. Prints Markdown tables.

It needs the extra `teacher`, and `pip install "model2vec[distill]" wordllama`.
"""

import argparse
import json
import statistics
import time
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import quality
from harness import WORDFIELD, describe_machine, heading, python, row, run
from scipy.stats import spearmanr

import wordfield as wf
from wordfield.compute.pytorch import has_fast_bfloat16
from wordfield.vectors.storage import unit

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# Train, and keep what the teacher is shown.
RECORDED = """
import json, sys
from wordfield.training.teacher.encoder import Teacher
from wordfield.cli.main import main
call, record = Teacher.__call__, sys.argv.pop(1)
def recording(self, texts, meter):
    json.dump([ids.tolist() for ids in texts], open(record, "w"))
    return call(self, texts, meter)
Teacher.__call__ = recording
main()
"""
# The same ids through sentence-transformers' own model, in batches sorted by length.
TEACHER_PASS = """
import json, sys, torch
from sentence_transformers import SentenceTransformer
from wordfield.compute.pytorch import has_fast_bfloat16
model = SentenceTransformer(sys.argv[1], device="cpu")
model.to(torch.bfloat16 if has_fast_bfloat16(model.device) else torch.float32).eval()
first, last = model.tokenizer("")["input_ids"]
texts = sorted(json.load(open(sys.argv[2])), key=len, reverse=True)
with torch.inference_mode():
    start = 0
    while start < len(texts):
        some = texts[start : start + max(32, 2048 // (len(texts[start]) + 2))]
        model(dict(model.tokenizer.pad({"input_ids": [[first, *ids, last] for ids in some]}, return_tensors="pt")))
        start += len(some)
"""
EMBED_FILE = """
import sys, numpy, polars
from model2vec import StaticModel
texts = polars.read_csv(sys.argv[2])["text"].to_list()
numpy.save(sys.argv[3], StaticModel.from_pretrained(sys.argv[1]).encode(texts))
"""


@cache
def encoder(teacher):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(teacher, device="cpu")
    return (model.bfloat16() if has_fast_bfloat16(model.device) else model).encode


@cache
def peers(teacher):
    """Return each peer's function from texts to vectors. WordLlama knows English alone."""
    import wordllama
    from model2vec.distill import distill

    found = {"teacher": encoder(teacher), "model2vec": distill(teacher).encode}
    if teacher == ENGLISH:
        bundled = Path(wordllama.__file__).parent
        found["WordLlama"] = wordllama.WordLlama.load(cache_dir=bundled, disable_download=True).embed
    return found


def similarity(embed, path):
    pairs = pl.read_csv(path)
    a, b = (unit(np.float32(embed(pairs[column].to_list()))) for column in pairs.columns[:2])
    return 100 * spearmanr(np.vecdot(a, b), pairs["score"]).statistic


def search(embed, data, split):
    """Return nDCG@10 by cosine alone."""
    documents = pl.read_csv(data / "scifact.csv", infer_schema=False)
    queries = [json.loads(line) for line in (data / f"scifact.{split}.jsonl").read_text("utf-8").splitlines()]
    asked, stored = (
        unit(np.float32(embed(texts))) for texts in ([q["query"] for q in queries], documents["text"].to_list())
    )

    rankings = [documents["id"].gather(np.argsort(-scores)[:10]) for scores in asked @ stored.T]
    return quality.ndcg(rankings, [query["grades"] for query in queries])


def teach(options, name, teacher):
    """Train with the defaults, and print the time against the teacher's own pass plus plain skip-gram."""
    text, model, record = options.data / name, options.models / f"{name}.wf", options.models / f"{name}.json"
    if options.reuse and model.exists():
        return wf.load(model)
    ours = run(python(RECORDED, record, "train", text, "-o", model, "--teacher", f"hf://{teacher}"))
    alone = run(python(TEACHER_PASS, teacher, record)).seconds
    plain = run([*WORDFIELD, "train", text, "-o", options.models / "plain.wf"]).seconds
    tokens = sum(len(ids) + 2 for ids in json.loads(record.read_text()))
    times = [f"{seconds:.0f} s" for seconds in (ours.seconds, alone, plain)]
    sizes = f"{ours.megabytes:,.0f} MB", f"{model.stat().st_size / 1e6:.0f} MB"
    row(name, f"{tokens:,}", *times, f"{(ours.seconds - plain) / alone:.2f}", *sizes)
    return wf.load(model)


def word_index(embed, words, options, sets):
    return quality.index(wf.Vectors(words, embed(words)), options.eval, sets)


def median_seconds(embed, texts, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        embed(texts)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def speed(options, vectors, teacher, name):
    """Time model2vec on our own export: the same table and tokenizer, which must give the same vectors."""
    from model2vec import StaticModel

    vectors.save(folder := options.models / "export", to="model2vec")
    vectors.save(model := options.models / "timed.wf")
    texts, peer = pl.read_csv(options.data / name)["text"].to_list(), StaticModel.from_pretrained(folder).encode
    for _ in range(2):  # Both sides are then warm.
        np.testing.assert_allclose(vectors.embed(texts), peer(texts), atol=1e-5)
    turns = [[median_seconds(embed, texts, 3) for embed in (vectors.embed, peer)] for _ in range(9)]
    ours, theirs = len(texts) / np.median(turns, axis=0)
    slow = 512 / median_seconds(encoder(teacher), texts[:512], 1)
    pl.DataFrame({"text": texts * 20}).write_csv(large := options.models / "large.csv")
    output = options.models / "out.npy"
    whole = [
        run(command, repeats=3).seconds
        for command in ([*WORDFIELD, "embed", model, large, "-o", output], python(EMBED_FILE, folder, large, output))
    ]
    rates = f"{ours:,.0f}", f"{theirs:,.0f} ({ours / theirs:.1f}x)", f"{slow:,.0f} ({ours / slow:,.0f}x)"
    row(name, *rates, f"{whole[0]:.1f} / {whole[1]:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the texts and sentence sets")
    parser.add_argument("eval", type=Path, help="the folder of the word sets")
    parser.add_argument("models", type=Path, help="a folder for the models")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--reuse", action="store_true", help="train only the models that the folder lacks")
    parser.add_argument("--only", nargs="+", choices=["quality", "speed"], default=["quality", "speed"])
    options = parser.parse_args()
    options.models.mkdir(exist_ok=True)
    describe_machine()

    heading("Text", "Tokens shown", "Training", "The teacher's pass", "Plain skip-gram", "Ratio", "Peak memory", "File")
    teachers = dict.fromkeys(["stsb.txt", "agnews.csv", "scifact.csv", "english.txt"], ENGLISH)
    teachers |= dict.fromkeys(["stsb-zh.txt", "chinese-news.txt"], MULTILINGUAL)
    taught = {name: teach(options, name, teacher) for name, teacher in teachers.items()}

    def sentences(name):
        return lambda embed: similarity(embed, options.data / f"{name}.{options.split}.csv")

    measures = [
        ("Sentence similarity", "stsb.txt", sentences("stsb")),
        ("The same in Chinese", "stsb-zh.txt", sentences("stsb-zh")),
        ("SciFact", "scifact.csv", lambda embed: search(embed, options.data, options.split)),
        ("Sentence similarity", "agnews.csv", sentences("stsb")),
        ("Sentence similarity", "english.txt", sentences("stsb")),
    ]
    if "quality" in options.only:
        heading("Measure", "Taught on", "wordfield", "The teacher", "model2vec", "WordLlama")
        for title, name, measure in measures:
            row(title, name, *(f"{measure(one):.1f}" for one in (taught[name].embed, *peers(teachers[name]).values())))
        for name, sets in (("english.txt", quality.ENGLISH), ("chinese-news.txt", quality.CHINESE)):
            embedders = taught[name].__getitem__, *peers(teachers[name]).values()
            row("Word index", name, *(f"{word_index(one, taught[name].words, options, sets):.1f}" for one in embedders))
    if "speed" in options.only:
        heading("Texts a second", "wordfield", "model2vec", "The teacher", "20 copies, file to file: ours / model2vec")
        speed(options, taught["agnews.csv"], ENGLISH, "agnews.csv")
        speed(options, taught["stsb.txt"], ENGLISH, "banking77.train.csv")
        speed(options, taught["stsb-zh.txt"], MULTILINGUAL, "thucnews.csv")


if __name__ == "__main__":
    main()
