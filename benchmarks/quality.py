"""The quality index: the mean of several public test sets' scores, times 100, as gensim measures them."""

import statistics

from gensim.models import KeyedVectors

# Analogy questions, then files of word pairs.
ENGLISH = "questions-words.txt", ["wordsim353.tsv", "simlex999.txt", "EN-MEN-TR-3k.txt", "EN-RW-STANFORD.txt"]
CHINESE = "zh/semantic.txt", ["zh/wordsim-240.txt", "zh/wordsim-297.txt"]


def index(path, folder, sets):
    """Return the index of a word2vec binary file, and its words."""
    vectors = KeyedVectors.load_word2vec_format(path, binary=True)
    questions, pair_files = sets
    scores = [vectors.evaluate_word_analogies(folder / questions, restrict_vocab=30_000)[0]]
    scores += [vectors.evaluate_word_pairs(folder / name, delimiter=None)[1].statistic for name in pair_files]
    return 100 * statistics.mean(scores), set(vectors.index_to_key)
