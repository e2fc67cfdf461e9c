"""The quality index: the mean of several public test sets' scores, times 100.

The tests hold `Vectors.evaluate` equal to gensim's evaluation.
"""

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
