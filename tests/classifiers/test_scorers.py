from dataclasses import astuple

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

import wordfield as wf
from wordfield.base.progress import silent
from wordfield.classifiers.linear import means, svm
from wordfield.classifiers.linear.ngrams import Features
from wordfield.classifiers.lstm.batches import padded
from wordfield.classifiers.lstm.network import Network
from wordfield.classifiers.lstm.scorer import LstmScorer
from wordfield.classifiers.scorer import Task
from wordfield.classifiers.sentences import Tokens
from wordfield.classifiers.vocabulary import Phrases, Vocabulary
from wordfield.compute.simd import aligned_rows
from wordfield.text.corpus import Corpus
from wordfield.text.phrases import join_phrases
from wordfield.text.tokenizers import Tokenizer


@pytest.fixture(scope="module")
def task(planted):
    texts = [text for text, _ in planted.rows(120)]
    tokens = Tokens.tokenize(texts, Tokenizer())
    vocabulary = Vocabulary.select(tokens, Tokenizer(), planted.vectors, learns_words=False)
    labels = np.random.default_rng(0).integers(20, size=120)  # More than one register holds.
    return Task(vocabulary.describe(tokens), np.eye(20, dtype=bool)[labels], [np.arange(30)])


def test_the_kernel_finds_liblinear_s_solution(task):
    features = Features.of(task.sentences)
    count, rows = len(features.keys), np.arange(120)
    parts, part_features = features.weighted(np.ones(count, np.float32), np.arange(count))
    problem, width = svm._Problem(parts, part_features, task.truth, rows, rows[:0]), min(20, svm._JOB_LABELS)
    weights, matrix, scales = aligned_rows(count, width), (parts @ part_features).toarray(), np.sqrt(problem.gains)
    list(problem.descend(slice(width), weights, 100, 0, svm._COST))
    theirs = LinearSVC(C=svm._COST, fit_intercept=False, tol=1e-6).fit(matrix * scales, task.truth.argmax(axis=1))
    np.testing.assert_allclose(weights[:, :width], (theirs.coef_ * scales).T[:, :width], atol=1e-4)

    counts = task.truth.T @ (parts.sign() @ part_features.sign()).toarray()
    spread = np.log((counts + 1) / (counts + 1).sum(axis=1, keepdims=True)).std(axis=0)
    np.testing.assert_allclose(scales[:-1], (0.7 + 0.3 * spread / np.average(spread, weights=counts.sum(0)))[:-1], 1e-4)


def test_labels_are_solved_alike_in_any_blocks(task, monkeypatch):
    whole = svm.train(task, 2, 0, 1, silent)
    monkeypatch.setattr(svm, "_JOB_LABELS", 3)
    blocks = svm.train(task, 2, 0, 1, silent)
    np.testing.assert_allclose(blocks.scorer.weights, whole.scorer.weights, atol=1e-3)
    np.testing.assert_allclose(blocks.held_out_scores, whole.held_out_scores, atol=1e-4)
    np.testing.assert_allclose(blocks.losses, whole.losses, rtol=1e-4)


def test_numpy_runs_the_lstm_as_pytorch_does(task):
    torch.manual_seed(0)
    sentences, dim = task.sentences, task.sentences.vectors.shape[1]
    network, rows = Network(dim, 3).eval(), np.arange(len(sentences))
    parameters = torch.nn.utils.parameters_to_vector(network.parameters()).detach().numpy()
    table, table_rows = np.zeros((1, dim), np.float32), np.zeros(sentences.rows.max() + 2, np.int64)
    scorer = LstmScorer(np.full(1, 5, np.float32), table_rows, table, parameters, np.array([3]))
    words, mask = padded(sentences.joined, rows)
    logits = network(torch.tensor(5 * sentences.vectors[words]), torch.tensor(mask)).detach()
    np.testing.assert_allclose(3 * scorer.scores(sentences), logits, atol=1e-5)


def test_scoring_in_pieces_multiplies_the_features_that_training_sees(task, planted, monkeypatch):
    monkeypatch.setattr("wordfield.classifiers.linear.ngrams._BATCH_TOKENS", 20)
    scorer = svm.train(task, 2, 0, 1, silent).scorer
    tokens = Tokens.tokenize(["", "new new 北京 words", *(text for text, _ in planted.rows(30))], Tokenizer())
    sentences = Vocabulary([], np.ones(1), 1, Tokenizer(), None).describe(tokens)
    features, rows = Features.of(sentences), {key: row for row, key in enumerate(scorer.keys.tolist())}
    rows = np.array([rows.get(key, -1) for key in features.keys.tolist()])
    parts, part_features = features.weighted(scorer.idf[rows], np.flatnonzero(rows >= 0))
    expected = (parts @ part_features).toarray() @ scorer.weights[rows[rows >= 0]]
    np.testing.assert_allclose(scorer.scores(sentences), expected, atol=1e-5)


@pytest.mark.parametrize("name", ["words", "han", "chars", "whitespace"])
@given(st.lists(st.text("ab A\n\t北京，'❤\ufe0f\u0301\xa8\ud800", max_size=12), max_size=4))
def test_prediction_tokenizes_as_training_does(name, texts):
    tokenizer = Tokenizer(name, punctuation=True, dictionary=(("a b", None),), stop_words=("b",), stray_marks=True)
    ours, theirs = Tokens.tokenize(texts, tokenizer), Tokens.of(Corpus(texts, tokenizer=tokenizer))
    assert (ours.words, ours.ids.tolist()) == (theirs.words, theirs.ids.tolist())
    assert ours.offsets.tolist() == theirs.offsets.tolist()


@given(st.lists(st.lists(st.sampled_from(["a", "b", "c", "a_b"]), max_size=7), min_size=1, max_size=4))
def test_phrases_are_joined_as_for_word_vectors(lines):
    pairs, corpus = [("a", "b"), ("b", "c"), ("c", "c")], Corpus(lines)
    vectors = wf.Vectors(map("_".join, pairs), np.eye(3), phrases=pairs)
    words, ids, offsets = astuple(Phrases(vectors, Tokenizer()).join(Tokens.of(corpus))[1])
    ours = [[words[i] for i in line] for line in np.split(ids, offsets[1:-1])]
    assert ours == list(join_phrases(corpus, pairs).lines())
    assert len(set(words)) == len(words)


def test_held_out_scores_come_from_the_other_rows_alone(task):
    flipped = Task(task.sentences, np.concatenate([task.truth[:30][::-1], task.truth[30:]]), task.folds)
    for train in (lambda one: svm.train(one, 4, 0, 1, silent), lambda one: means.train(one, means.OPENING)):
        np.testing.assert_allclose(train(task).held_out_scores, train(flipped).held_out_scores, atol=1e-5)


def test_the_mean_scorer_is_ridge_regression(task):
    inputs, targets = means.weighted_means(task.sentences, 0), 2.0 * task.truth - 1
    ridge = Ridge(alpha=means._RIDGE * inputs.var(axis=0).sum())
    trained = means.train(task, means.PLAIN)
    np.testing.assert_allclose(
        trained.scorer.scores(task.sentences), ridge.fit(inputs, targets).predict(inputs), atol=1e-4
    )
    np.testing.assert_allclose(
        trained.held_out_scores, ridge.fit(inputs[30:], targets[30:]).predict(inputs[:30]), atol=1e-4
    )
