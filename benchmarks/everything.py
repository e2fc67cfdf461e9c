"""Time every feature, through the command and through Python, on a small input, a usual one and ten times that.

python benchmarks/everything.py [WORD...] [--sizes small usual large] [--no-peers]

With WORDs, only the features whose names hold one, and those that they need. The inputs are made up, so this shows time
and memory alone. The other benchmarks show quality. `fasttext` must be on the PATH.
"""

import argparse
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import WORDFIELD, describe_machine, heading, python, row, run
from inputs import Inputs

from wordfield.compute.threads import usable_cores

SIZES = {"small": 0.02, "usual": 1, "large": 10}
THREADS = usable_cores()


@dataclass(frozen=True)
class Case:
    """Three ways to do one job. `{latin.txt}` stands for an input, and `{a}` to `{c}` for words of the vectors."""

    name: str
    command: str
    script: str
    peer: str = ""  # A script, or a command after `$`.
    needs: str = ""  # The case that writes its model.


def training(name, source, reading, flags="", keywords="", peer="sg=1"):
    """Both sides have gensim's settings. The peer's text is read as its users would read it."""
    return Case(
        f"train, {name}",
        f"train {{{source}}} -o {{out.wf}} --dim 100 --window 5 --min-count 5 --sample 1e-3 --epochs 2 {flags}",
        f"wf.train('{{{source}}}', dim=100, window=5, min_count=5, sample=1e-3, epochs=2, {keywords})"
        ".save('{out.wf}')",
        f"""import re, gensim
cut, path = lambda text: re.findall(r'[^\\s.,]+', text.lower()), '{{{source}}}'
{reading}
options = dict(epochs=2, workers={THREADS}) | dict({peer})
gensim.models.{"FastText" if "subwords" in name else "Word2Vec"}(lines, **options).wv.save('{{out.kv}}')""",
    )


def query(name, arguments, call, peer):
    return Case(
        name,
        f"{name} {{vectors.wf}} {arguments}",
        f"print(wf.load('{{vectors.wf}}').{call})",
        f"{KEYED}v = K.load('{{vectors.kv}}', mmap='r')\n{peer}",
    )


KEYED = "import numpy as np\nfrom gensim.models import KeyedVectors as K\n"
LINES = "lines = [cut(line) for line in open(path)]"
PANDAS = "import pandas as pd; lines = [cut(text) for text in pd.read_{0}(path).text]"
FASTTEXT = (
    f"$ fasttext supervised -input {{labelled.txt}} -output {{out}} -thread {THREADS} -epoch 25 -lr 0.5 -wordNgrams 2"
    " -dim 10 -bucket 200000"
)
GROUPED = "group_by='visit', order_by='time', column='item'"

CASES = [
    training("Latin letters", "latin.txt", LINES),
    training("Cyrillic", "cyrillic.txt", LINES),
    training("Devanagari", "hindi.txt", LINES),
    training("Chinese", "chinese.txt", "import rjieba; lines = [rjieba.cut(line) for line in open(path)]"),
    training(
        "item ids",
        "ids.txt",
        "lines = [x.split() for x in open(path)]",
        "--tokenizer whitespace",
        "tokenizer='whitespace'",
    ),
    training(
        "small files",
        "files",
        "import pathlib; lines = [cut(x) for f in pathlib.Path(path).iterdir() for x in f.open()]",
    ),
    training("lines of 3 words", "short.txt", LINES),
    training(
        "one long line",
        "long.txt",
        "w = cut(open(path).read()); lines = [w[i : i + 9999] for i in range(0, len(w), 9999)]",
    ),
    training("CSV", "table.csv", PANDAS.replace("{0}", "csv")),
    training("Parquet", "table.parquet", PANDAS.replace("{0}", "parquet")),
    training(
        "click log",
        "log.csv",
        "import pandas as pd; lines = pd.read_csv(path).sort_values('time').groupby('visit').item.agg(list).tolist()",
        "--group-by visit --order-by time --column item",
        GROUPED,
    ),
    training("CBOW", "text.txt", LINES, "--method cbow", "method='cbow'", "sg=0"),
    training("hierarchical", "text.txt", LINES, "--loss hierarchical", "loss='hierarchical'", "sg=1, hs=1, negative=0"),
    training("subwords", "text.txt", LINES, "--subwords", "subwords=True"),
    training("reproducible", "text.txt", LINES, "--reproducible", "reproducible=True", "sg=1, workers=1"),
    Case(
        "train, GloVe",
        "train {text.txt} -o {out.wf} --method glove --epochs 5",
        "wf.train('{text.txt}', method='glove', epochs=5).save('{out.wf}')",
    ),
    Case(
        "tokenize",
        "tokenize {text.txt}",
        "for line in wf.tokenize('{text.txt}'): print(' '.join(line))",
        "from gensim.utils import simple_preprocess\n"
        "for line in open('{text.txt}'): print(' '.join(simple_preprocess(line)))",
    ),
    Case(
        "phrases",
        "phrases {text.txt}",
        "wf.phrases('{text.txt}')",
        "import gensim; lines = (line.lower().split() for line in open('{text.txt}'))\n"
        "gensim.models.Phrases(lines, scoring='npmi', threshold=0.5).export_phrases()",
    ),
    Case("cooccur", "cooccur {text.txt} -o {out.npz}", "wf.cooccur('{text.txt}')"),
    Case(
        "info, text file",
        "info {vectors.vec}",
        "wf.load('{vectors.vec}').info()",
        KEYED + "K.load_word2vec_format('{vectors.vec}')",
    ),
    Case(
        "convert, binary to text",
        "convert {vectors.bin} {out.txt}",
        "wf.load('{vectors.bin}').save('{out.txt}')",
        KEYED + "K.load_word2vec_format('{vectors.bin}', binary=True).save_word2vec_format('{out.txt}')",
    ),
    query("similar", "{a}", "most_similar('{a}')", "v.most_similar('{a}')"),
    query("similarity", "{a} {b}", "similarity('{a}', '{b}')", "v.similarity('{a}', '{b}')"),
    query("analogy", "{a} {b} {c}", "analogy('{a}', '{b}', '{c}')", "v.most_similar(['{b}', '{c}'], ['{a}'])"),
    query("doesnt-match", "{a} {b} {c}", "doesnt_match('{a} {b} {c}')", "v.doesnt_match('{a} {b} {c}'.split())"),
    query("evaluate", "{questions.txt}", "evaluate('{questions.txt}')", "v.evaluate_word_analogies('{questions.txt}')"),
    query(
        "embed",
        "{text.txt} -o {out.npy}",
        "embed('{text.txt}')",
        "lines = (line.lower()[:-2].split() for line in open('{text.txt}'))\n"
        "np.save('{out.npy}', [v.get_mean_vector(line, pre_normalize=False) for line in lines])",
    ),
    query(
        "neighbours",
        "--among {stock.txt} -o {out.csv}",
        "save_neighbours('{out.csv}', among=open('{stock.txt}').read().split())",
        "import csv; rows = ((a, *b) for a in v.index_to_key for b in v.most_similar(a, restrict_vocab=2000))\n"
        "csv.writer(open('{out.csv}', 'w')).writerows(rows)",
    ),
    Case(
        "compare",
        "compare {vectors.bin} {other.bin}",
        "wf.compare('{vectors.bin}', '{other.bin}')",
        KEYED + "from scipy.linalg import orthogonal_procrustes\n"
        "u, v = (K.load_word2vec_format(path, binary=True) for path in ('{vectors.bin}', '{other.bin}'))\n"
        "a, b = u.get_normed_vectors(), v.get_normed_vectors()\n"
        "order = np.argsort((a @ orthogonal_procrustes(a, b)[0] * b).sum(axis=1))\n"
        "print([side.most_similar(u.index_to_key[i]) for i in order[:20] for side in (u, v)])",
    ),
    Case(
        "plot",
        "plot {vectors.wf} --top {top} -o {out.png}",
        "wf.plot('{vectors.wf}', top={top}, output='{out.png}')",
        KEYED + "v = K.load('{vectors.kv}', mmap='r')\n"
        "from sklearn.manifold import TSNE; import matplotlib.pyplot as plt\n"
        "places = TSNE(perplexity=min(30, {top} / 2)).fit_transform(v.get_normed_vectors()[:{top}])\n"
        "plt.scatter(*places.T)\n"
        "for word, place in zip(v.index_to_key[:500], places): plt.annotate(word, place)\n"
        "plt.savefig('{out.png}', dpi=200)",
    ),
    Case(
        "plot, page",
        "plot {vectors.wf} --top {top} -o {out.html}",
        "wf.explore('{vectors.wf}', top={top}).save('{out.html}')",
    ),
    Case(
        "lm train",
        "lm train {tenth.txt} -o {out-lm.wf} --epochs 1",
        "wf.train_language_model('{tenth.txt}', epochs=1).save('{out-lm.wf}')",
    ),
    Case("lm predict", "lm predict {out-lm.wf} {a}", "wf.load('{out-lm.wf}').predict('{a}')", needs="lm train"),
    Case("lm generate", "lm generate {out-lm.wf} -n 20", "wf.load('{out-lm.wf}').generate(n=20)", needs="lm train"),
    Case(
        "lm perplexity",
        "lm perplexity {out-lm.wf} {tenth.txt}",
        "wf.load('{out-lm.wf}').perplexity('{tenth.txt}')",
        needs="lm train",
    ),
    Case(
        "classifier train",
        "classifier train {labelled.csv} -o {out-labels.wf}",
        "wf.train_classifier('{labelled.csv}').save('{out-labels.wf}')",
        FASTTEXT,
    ),
    Case(
        "classifier predict",
        "classifier predict {out-labels.wf} --file {labelled.csv}",
        "import pathlib; wf.load('{out-labels.wf}').predict(pathlib.Path('{labelled.csv}'))",
        "$ fasttext predict-prob {out.bin} {labelled.txt}",
        "classifier train",
    ),
    Case(
        "classifier evaluate",
        "classifier evaluate {out-labels.wf} {labelled.csv}",
        "wf.load('{out-labels.wf}').evaluate('{labelled.csv}')",
        "$ fasttext test-label {out.bin} {labelled.txt}",
        "classifier train",
    ),
    Case(
        "classifier, mean",
        "classifier train {labelled.csv} -o {out.wf} --model mean --vectors {vectors.wf}",
        "wf.train_classifier('{labelled.csv}', model='mean', vectors='{vectors.wf}').save('{out.wf}')",
        KEYED + "import pandas as pd; from sklearn.linear_model import LogisticRegression\n"
        "v, rows = K.load('{vectors.kv}', mmap='r'), pd.read_csv('{labelled.csv}')\n"
        "LogisticRegression().fit([v.get_mean_vector(text.lower().split()) for text in rows.text], rows.label)",
    ),
    Case(
        "classifier, LSTM",
        "classifier train {labelled.csv} -o {out.wf} --model lstm --vectors {vectors.wf} --epochs 1",
        "wf.train_classifier('{labelled.csv}', model='lstm', vectors='{vectors.wf}', epochs=1).save('{out.wf}')",
    ),
    Case(
        "convert, to int8",
        "convert {vectors.wf} {out.wf} --dtype int8",
        "wf.convert('{vectors.wf}', '{out.wf}', dtype='int8')",
    ),
    Case(
        "classifier review",
        "classifier review {labelled.csv}",
        "wf.review('{labelled.csv}')",
    ),
    Case(
        "index build",
        "index build {text.txt} -o {out-index.wf}",
        "wf.build_index('{text.txt}', output='{out-index.wf}')",
        "import gensim; gensim.models.Doc2Vec(corpus_file='{text.txt}', workers=" + str(THREADS) + ").save('{out.kv}')",
    ),
    Case("search", "search {out-index.wf} {a}", "wf.load('{out-index.wf}').search('{a}')", needs="index build"),
    Case("duplicates", "duplicates {out-index.wf}", "wf.load('{out-index.wf}').duplicates()", needs="index build"),
    Case("topics", "topics {out-index.wf}", "wf.load('{out-index.wf}').topics()", needs="index build"),
    Case(
        "train, 5 repeats",
        "train {text.txt} -o {out.wf} --repeats 5 --epochs 2",
        "wf.train('{text.txt}', repeats=5, epochs=2).save('{out.wf}')",
    ),
    Case(
        "axis",
        "axis {vectors.wf} --pair {a}:{b}",
        "wf.axis('{vectors.wf}', pair='{a}:{b}')",
        KEYED + "v = K.load('{vectors.kv}', mmap='r'); v.most_similar('{a}', '{b}'); v.most_similar('{b}', '{a}')",
    ),
    Case("contexts", "contexts {text.txt} {a}", "wf.contexts('{text.txt}', '{a}')"),
]


def measure(case, inputs, with_peer):
    """Return the runs of the command, of the script and of the peer."""

    def value(name):
        if name in ("a", "b", "c"):
            return inputs.vectors.words["abc".index(name)]
        return inputs.size(500) if name == "top" else inputs[name]

    def filled(text):
        return re.sub(r"{([\w.-]+)}", lambda name: str(value(name[1])), text)

    ours = run([*WORDFIELD, *map(filled, case.command.split())])
    script = run(python("import wordfield as wf\n" + filled(case.script)))
    if not (with_peer and case.peer):
        return ours, script, None
    return (
        ours,
        script,
        run(list(map(filled, case.peer.split()[1:])) if case.peer[0] == "$" else python(filled(case.peer))),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    asked = [case for case in CASES if any(word in case.name for word in options.words)]
    cases = [case for case in CASES if case in asked or case.name in {one.needs for one in asked}]
    describe_machine()
    heading("Feature", "Input", "Command s", "Python s", "Peak MB", "Peer s", "Peer MB", "Speed", "Growth in time")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = {size: Inputs(Path(tempfile.mkdtemp(dir=scratch)), scale) for size, scale in SIZES.items()}
        for case in cases:
            measure(case, inputs["small"], with_peer=False)  # Compiles.
            seconds = {}
            for size in options.sizes:
                ours, script, peer = measure(case, inputs[size], not options.no_peers)
                seconds[size] = max(ours.seconds, script.seconds)
                own = f"{ours.seconds:.2f}", f"{script.seconds:.2f}", f"{max(ours.megabytes, script.megabytes):.0f}"
                against = peer and (
                    f"{peer.seconds:.2f}",
                    f"{peer.megabytes:.0f}",
                    f"{peer.seconds / seconds[size]:.1f}x",
                )
                growth = f"{seconds[size] / seconds['usual']:.1f}x" if size == "large" and "usual" in seconds else ""
                row(case.name, size, *own, *(against or [""] * 3), growth)


if __name__ == "__main__":
    main()
