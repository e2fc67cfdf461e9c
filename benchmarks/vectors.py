"""Loading, saving and querying vectors against gensim, in the same run. Prints Markdown tables."""

import argparse
import json
import os
from pathlib import Path

import numpy as np
from harness import WORDFIELD, heading, python, row, run, run_parts

import wordfield as wf

# Each script prints the time of its work alone, and a result that both sides must agree on.
SCRIPT = """
import json, os, sys, time
os.chdir(sys.argv[1])
def last_rows(name):
    with open(name, "rb") as file:
        header = file.readline()
        file.seek(-9999, 2)
        return [line.decode() for line in (header, *file.readlines()[-3:])]
{prepare}
started = time.perf_counter()
result = {work}
print(json.dumps([time.perf_counter() - started, {check}]))
"""
OURS = "import wordfield as wf; load = wf.load"
GENSIM = "from gensim.models import KeyedVectors as K"
OURS_READY = f"{OURS}; v = load('v.wf'); words = v.words[:1000]; v.most_similar(words[0])"
GENSIM_READY = f"{GENSIM}; v = K.load('v.kv', mmap='r'); words = v.index_to_key[:1000]; v.most_similar(words[0])"
LOADED = "[len(result), [result[word].tolist() for word in ('king', f'wörd{len(result) // 2}')]]"
SAVED = "[[word, *(round(float(x), 5) for x in rest)] for word, *rest in map(str.split, last_rows({!r}))]"
FIRSTS = "[ranking[0][0] for ranking in result]"

WORKS = {
    "Load GloVe text": (
        (OURS, "load('glove.txt')", LOADED),
        (GENSIM, "K.load_word2vec_format('glove.txt', no_header=True)", LOADED),
    ),
    "Load word2vec binary": (
        (OURS, "load('v.bin')", LOADED),
        (GENSIM, "K.load_word2vec_format('v.bin', binary=True)", LOADED),
    ),
    "Save as text": (
        (OURS_READY, "v.save('a.txt')", SAVED.format("a.txt")),
        (GENSIM_READY, "v.save_word2vec_format('b.txt')", SAVED.format("b.txt")),
    ),
    "1,000 neighbour queries": (
        (OURS_READY, "v.most_similar_many(words)", FIRSTS),
        (GENSIM_READY, "[v.most_similar(word) for word in words]", FIRSTS),
    ),
    "200 queries, one at a time": (
        (OURS_READY, "[v.most_similar(word) for word in words[:200]]", FIRSTS),
        (GENSIM_READY, "[v.most_similar(word) for word in words[:200]]", FIRSTS),
    ),
    "Google analogies": (
        (OURS_READY, "v.evaluate(sys.argv[2])['score']", "round(result, 3)"),
        (GENSIM_READY, "v.evaluate_word_analogies(sys.argv[2])[0]", "round(result, 3)"),
    ),
}


def make_vectors(seed_file, words, dim):
    """Real vectors, cut to the dimension, then random ones up to the number of words. Five decimals, as in GloVe."""
    real = wf.load(seed_file, limit=words)
    matrix = np.random.default_rng(0).standard_normal((words, dim), np.float32)
    matrix *= 0.4
    matrix[: len(real), : min(dim, real.dim)] = real.matrix[:, :dim]
    np.round(matrix, 5, out=matrix)
    return wf.Vectors(real.words + [f"wörd{i}" for i in range(words - len(real))], matrix)


def write_files(options, scratch):
    vectors = make_vectors(options.vectors, 400_000, 100)
    for name, to in (("v.wf", None), ("v.bin", None), ("glove.txt", "glove")):
        vectors.save(scratch / name, to)
    vectors.to_gensim().save(str(scratch / "v.kv"))
    os.sync()  # Or else writing them out would slow whichever side runs first.


def peers(options, scratch):
    write_files(options, scratch)
    heading("400,000 x 100", "Whole process, ours / gensim's", "Speed", "The work alone", "Speed", "Peak memory")
    for name, sides in WORKS.items():
        scripts = [SCRIPT.format(prepare=prepare, work=work, check=check) for prepare, work, check in sides]
        commands = [python(script, scratch, options.questions.resolve()) for script in scripts]
        ours, theirs = run(commands[0], options.repeats), run(commands[1])
        (our_work, our_result), (their_work, their_result) = json.loads(ours.output), json.loads(theirs.output)
        if our_result != their_result:
            raise SystemExit(f"{name}: the results differ.")
        row(name, *times(ours.seconds, theirs.seconds), *times(our_work, their_work), memory(ours, theirs))


def command(options, scratch):
    write_files(options, scratch)
    heading("400,000 x 100", "Whole process, ours / gensim's", "Speed", "Peak memory")
    ours = run([*WORDFIELD, "similar", scratch / "v.wf", "king"], 15)
    theirs = run(python(f"{GENSIM}; print(K.load({str(scratch / 'v.kv')!r}, mmap='r').most_similar('king'))"), 15)
    row("`wordfield similar`", *times(ours.seconds, theirs.seconds), memory(ours, theirs))


def times(ours, theirs):
    return f"{ours:.2f} / {theirs:.2f} s", f"{theirs / ours:.1f}x"


def memory(ours, theirs):
    return f"{ours.megabytes:.0f} / {theirs.megabytes:.0f} MB"


def large(options, scratch):
    vectors = make_vectors(options.vectors, 3_000_000, 300)
    heading("Loading 3,000,000 x 300", "Time", "Peak memory", "Twice the matrix plus 200 MB")
    for to in ("word2vec-binary", "glove", "parquet", "native"):
        vectors.save(scratch / "large", to)
        timed = run([*WORDFIELD, "info", scratch / "large"])
        allowed = 2 * vectors.matrix.nbytes / 1e6 + 200
        row(to, f"{timed.seconds:.1f} s", f"{timed.megabytes:,.0f} MB", f"{allowed:,.0f} MB")
        (scratch / "large").unlink()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peers, command, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path, help="English vectors of any size, to take real words from")
    parser.add_argument("questions", type=Path, help="Google's questions-words.txt")
    parser.add_argument("--repeats", type=int, default=3, help="runs of wordfield to take the median of")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    options = parser.parse_args()
    run_parts(parts, options)
