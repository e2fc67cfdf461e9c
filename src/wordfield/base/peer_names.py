"""What gensim, fastText, word2vec and GloVe call our settings, commands and Python names.

Messages are made from these tables, and so are the tables of settings and commands in docs/moving.md.
"""

from typing import NamedTuple


class Setting(NamedTuple):
    """One setting: our keyword, if we have it, and each peer's names, separated by spaces."""

    ours: str
    gensim: str = ""
    fasttext: str = ""
    word2vec: str = ""
    glove: str = ""
    note: str = ""

    @property
    def theirs(self) -> tuple[str, ...]:
        """Each peer's names."""
        return self.gensim, self.fasttext, self.word2vec, self.glove


# Where a name is in several rows, the first that the command or function takes is meant.
SETTINGS = [
    Setting("", "sentences corpus_file", "-input", "-train", "-input-file", "Give the text as the first argument."),
    Setting("output", "", "-output", "-output", "-save-file", "Its suffix picks the format."),
    Setting("method", "sg", "model", "-cbow", note="The default is skipgram (sg=1, -cbow 0). Or set cbow or glove."),
    Setting("dim", "vector_size size", "-dim", "-size", "-vector-size"),
    Setting("window", "window", "-ws", "-window", "-window-size"),
    Setting("context", "window", "-ws", "-window", note="A language model looks only back."),
    Setting("min_count", "min_count", "-minCount", "-min-count", "-min-count"),
    Setting("max_words", "max_final_vocab max_vocab_size", glove="-max-vocab"),
    Setting("epochs", "epochs iter", "-epoch", "-iter", "-iter"),
    Setting("learning_rate", "alpha", "-lr", "-alpha", "-eta", "GloVe's -alpha is another thing, fixed at 0.75."),
    Setting("loss", "hs", "-loss", "-hs", note="The default is negative (ns). Or set hierarchical (hs) or softmax."),
    Setting("negative", "negative", "-neg", "-negative"),
    Setting("noise_power", "ns_exponent"),
    Setting("sample", "sample", "-t", "-sample"),
    Setting("x_max", glove="-x-max"),
    Setting("weighted", glove="-distance-weighting", note="For counts alone. Training always weighs by distance."),
    Setting("min_n", "min_n", "-minn", note="Turn subwords on too."),
    Setting("max_n", "max_n", "-maxn", note="Turn subwords on too."),
    Setting("phrase_threshold", "threshold", word2vec="-threshold", note="It is an NPMI, from -1 to 1."),
    Setting("init", "", "-pretrainedVectors", glove="-init-param-file", note="It takes any file of word vectors."),
    Setting("vectors", "", "-pretrainedVectors", note="For a classifier."),
    Setting("label_column", "", "-label", note="For a table. In fastText's lines, the prefix is always __label__."),
    Setting("threads", "workers", "-thread", "-threads", "-threads", "Our --workers applies only with --cluster."),
    Setting("seed", "seed", "-seed", glove="-seed"),
    Setting("memory", glove="-memory", note="Give the unit, as in 4G."),
    Setting("callback", "callbacks", note="One function, called after each epoch. Python only."),
    Setting("progress", "", "verbose", note="Python only, and print will do."),
    Setting("topn", "topn", "k"),
    Setting("minus", "negative", note="For a query on the command line."),
    Setting("among", "restrict_vocab", note="It takes the words to choose from."),
    Setting("limit", "limit"),
    Setting("encoding_errors", "unicode_errors", "on_unicode_error"),
    Setting("case_sensitive", "case_insensitive", note="It is the opposite."),
    Setting("to", "binary write_header", "", "-binary", "-binary -write-header", "Or let the suffix pick the format."),
    Setting("", "binary no_header mmap", note="A file's content tells its format, and it is read into memory."),
    Setting("", "min_alpha", "-lrUpdateRate", note="The learning rate always falls smoothly to near 0."),
    Setting("", "bucket", "-bucket", note="Each n-gram that occurs gets a row of its own."),
    Setting("", "word_ngrams", "-wordNgrams", note="The linear classifier always reads pairs of words."),
    Setting("", "compute_loss", note="The losses are always kept."),
    Setting("", "", "-saveOutput", note="A .wf file always keeps the output vectors."),
    Setting("", "cbow_mean", note="CBOW always takes the mean."),
    Setting("", "shrink_windows", glove="-symmetric", note="Both sides count, and nearer words count for more."),
    Setting("", "scoring", note="Phrases are always scored by NPMI."),
    Setting("", "batch_words", "-verbose", "-debug", "-verbose", "Batches and progress need no setting."),
    Setting("", "", "", "-save-vocab -read-vocab", "-vocab-file", "Each run counts the words, and saves the counts."),
]


class Command(NamedTuple):
    """One job: our command, and each peer's commands or programs, separated by spaces."""

    ours: str
    fasttext: str = ""
    word2vec: str = ""
    glove: str = ""


COMMANDS = [
    Command("train TEXT -o OUT", word2vec="word2vec"),
    Command("train TEXT -o OUT --subwords", "skipgram"),
    Command("train TEXT -o OUT --subwords --method cbow", "cbow"),
    Command("train TEXT -o OUT --method glove", glove="shuffle glove"),
    Command("tokenize TEXT --stats", glove="vocab_count"),
    Command("cooccur TEXT -o OUT.npz --weighted", glove="cooccur"),
    Command("phrases TEXT", word2vec="word2phrase"),
    Command("similar VECTORS WORD", "nn", "distance"),
    Command("analogy VECTORS A B C", "analogies", "word-analogy"),
    Command("evaluate VECTORS FILE", word2vec="compute-accuracy"),
    Command("embed VECTORS TEXT -o OUT.npy", "print-word-vectors print-sentence-vectors"),
    Command("info FILE", "dump"),
    Command("classifier train TABLE -o OUT", "supervised"),
    Command("classifier predict MODEL --file TEXT", "predict predict-prob"),
    Command("classifier evaluate MODEL TABLE", "test test-label"),
]


# What to use for each of gensim's and fastText's Python names, which are separated by spaces.
NAMES = {
    "wv": "the vectors themselves: they stand for both the model and its wv",
    "Word2Vec": "wf.train(sentences)",
    "FastText train_unsupervised": "wf.train(sentences, subwords=True)",
    "Doc2Vec": "wf.build_index(documents), whose matrix has a row for each",
    "KeyedVectors": "wf.load(path), or wf.Vectors(words, matrix)",
    "LineSentence Text8Corpus": 'wf.Corpus(path, tokenizer="whitespace"), or just the path',
    "build_vocab train": "wf.train(sentences), with init=vectors to go on training",
    "get_latest_training_loss": "vectors.losses",
    "predict_output_word": "vectors.predict_context(word)",
    "Phrases": "wf.phrases(sentences), or wf.train(sentences, phrases=True)",
    "load load_word2vec_format load_facebook_vectors load_facebook_model load_model": "wf.load(path)",
    "save_word2vec_format": 'vectors.save("name.bin") or vectors.save("name.vec")',
    "save_model": "the model's save(path)",
    "get_vector get_word_vector": "vectors[word]",
    "index_to_key index2word": "vectors.words",
    "key_to_index vocab": "vectors.row(word), or `word in vectors`",
    "vectors": "vectors.matrix",
    "vector_size": "vectors.dim",
    "get_normed_vectors": "vectors.matrix * vectors.inverse_norms[:, None]",
    "get_vecattr": "vectors.counts[vectors.row(word)]",
    "syn1neg": "vectors.output_vectors",
    "similar_by_word similar_by_vector get_nearest_neighbors": "vectors.most_similar(word)",
    "most_similar_cosmul": 'vectors.analogy(a, b, c, rule="mul")',
    "get_analogies": "vectors.analogy(a, b, c), for a is to b as c is to ?",
    "distance": "1 - vectors.similarity(a, b)",
    "get_mean_vector get_sentence_vector": "vectors.embed([sentence])[0]",
    "n_similarity": "the cosine of two rows of vectors.embed(sentences)",
    "evaluate_word_analogies evaluate_word_pairs": "vectors.evaluate(path)",
    "wmdistance": "vectors.to_gensim().wmdistance",
    "train_supervised": "wf.train_classifier(path)",
    "test": "classifier.evaluate(path)",
}
