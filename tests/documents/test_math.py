import numpy as np
import pytest
import torch
from scipy.sparse import random_array

import wordfield as wf
from wordfield.base.progress import silent
from wordfield.compute import compact
from wordfield.documents import rows, training
from wordfield.documents.sparse import Sparse
from wordfield.vectors.storage import unit


def dense(sparse, width):
    matrix = np.zeros((len(sparse), width), np.float32)
    matrix[np.repeat(np.arange(len(sparse)), sparse.lengths), sparse.columns] = sparse.values
    return matrix


def test_sparse_agrees_with_numpy():
    theirs = random_array((40, 30), density=0.1, format="csr", dtype=np.float32, rng=0)
    ours, matrix = Sparse(theirs.indptr.astype(np.int64), theirs.indices, theirs.data), theirs.toarray()
    table = np.random.default_rng(0).random((30, 256), np.float32)
    assert np.array_equal(dense(ours.transposed(30), 40), matrix.T)
    assert np.array_equal(dense(ours.take(np.array([7, 0, 7, 39])), 30), matrix[[7, 0, 7, 39]])
    assert np.array_equal(dense(ours.where(ours.values > 0.5), 30), matrix * (matrix > 0.5))
    np.testing.assert_allclose(ours @ table, matrix @ table, rtol=1e-5)


def test_the_gradient_is_that_of_a_softmax_in_both_directions():
    sums = torch.randn(12, 8, generator=torch.Generator().manual_seed(0), requires_grad=True)
    first, second = torch.nn.functional.normalize(sums).chunk(2)
    logits, targets = 4 * first @ second.T, torch.arange(6)
    sum(torch.nn.functional.cross_entropy(one, targets, reduction="sum") for one in (logits, logits.T)).backward()
    np.testing.assert_allclose(4 * training.gradients(sums.detach().numpy(), 4), sums.grad, atol=1e-5)


def test_training_brings_terms_of_one_subject_together(index, tickets, monkeypatch):
    terms = index.parts.terms

    def gap():
        table = unit(training.learn(terms.by_document, terms.idf, np.random.default_rng(0), silent))
        pin, visa, depot = (table[terms.numbers[word]] for word in ("pin", "visa", "depot"))
        return pin @ visa - pin @ depot

    trained = gap()
    monkeypatch.setattr(training, "_RATE", 0)
    assert trained > gap() + 0.2


def test_bm25_follows_its_formula():
    texts = ["cats chase cats", "a dog", "the cat sat on a mat"]
    terms = wf.build_index(texts).parts.terms
    idf, mean = np.log(1 + (3 - 2 + 0.5) / (2 + 0.5)), 11 / 3
    expected = [
        idf * count / (count + 1.2 * (0.25 + 0.75 * length / mean)) for count, length in ((2, 3), (0, 2), (1, 6))
    ]
    np.testing.assert_allclose(terms.bm25(terms.known(["cat"])), expected, rtol=1e-5)


@pytest.mark.parametrize(("plain", "threaded"), [(1 << 30, 0), (0, 1 << 30), (0, 0)])
def test_every_scan_gives_the_cosines(monkeypatch, plain, threaded):
    monkeypatch.setattr(compact, "_PLAIN_NUMBERS", plain)
    monkeypatch.setattr(compact, "_THREADED_NUMBERS", threaded)
    monkeypatch.setattr(compact, "BLOCK_ROWS", 2)
    monkeypatch.setattr(rows, "_BLOCK", 8)
    matrix = np.random.default_rng(0).standard_normal((100, 70), np.float32)
    matrix[3] = 0
    stored, units = rows.Rows.rounded([matrix[:60].copy(), matrix[60:].copy()], 100, 70), unit(matrix)
    np.testing.assert_allclose(stored.products(units[0]), units @ units[0], atol=0.005)
