"""The quality index: the mean of several public test sets' scores, times 100.

The tests hold `Vectors.evaluate` equal to gensim's evaluation.
"""

import math
import statistics

# Analogy questions, then files of word pairs.
ENGLISH = "questions-words.txt", ["wordsim353.tsv", "simlex999.txt", "EN-MEN-TR-3k.txt", "EN-RW-STANFORD.txt"]
CHINESE = "zh/semantic.txt", ["zh/wordsim-240.txt", "zh/wordsim-297.txt"]


def index(vectors, folder, sets):
    """Score analogies among the 30,000 commonest words, and pairs among all."""
    questions, pair_files = sets
    results = [vectors.evaluate(folder / questions, restrict_vocab=30_000)]
    results += [vectors.evaluate(folder / name, restrict_vocab=None) for name in pair_files]
    return 100 * statistics.mean(result["score"] for result in results)


def ndcg(rankings, grades):
    """Return nDCG@10, times 100, given each query's ranked ids and the grades of those that answer it."""

    def gain(ranked):
        return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(ranked[:10]))

    return 100 * statistics.mean(
        gain([own.get(one, 0) for one in ranking]) / gain(sorted(own.values(), reverse=True))
        for ranking, own in zip(rankings, grades, strict=True)
    )
