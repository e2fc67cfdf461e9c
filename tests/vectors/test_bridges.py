import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors

import wordfield as wf


def test_gensim_gets_and_gives_a_working_copy(pair, tmp_path):
    ours = wf.Vectors(pair[0].words, pair[0].matrix, np.arange(3000) * 2)
    theirs = ours.to_gensim()
    assert theirs.most_similar("w1") == pair[1].most_similar("w1")
    assert theirs.get_vecattr("w5", "count") == 10
    back = wf.Vectors.from_gensim(theirs)
    theirs.vectors[:] = 0
    assert (back.words, back.counts.tolist()) == (ours.words, ours.counts.tolist())
    assert np.array_equal(back.matrix, ours.matrix)
    assert ours.matrix.any()
    pair[0].to_gensim().save_word2vec_format(tmp_path / "a.txt")
    assert wf.load(tmp_path / "a.txt").words == ours.words


@pytest.mark.parametrize("freeze", [True, False])
def test_torch_gets_a_padding_row_and_the_map(freeze):
    vectors = wf.Vectors(["a", "b"], [[1, 2], [3, 4]])
    embedding, rows = vectors.to_torch(freeze=freeze)
    batch = embedding(torch.tensor([rows["b"], rows["a"], embedding.padding_idx]))
    assert batch.tolist() == [[3, 4], [1, 2], [0, 0]]
    assert batch.requires_grad != freeze
    if not freeze:
        batch.sum().backward()
        torch.optim.SGD(embedding.parameters(), lr=1).step()
        assert embedding.weight.tolist() == [[0, 0], [0, 1], [2, 3]]
        assert vectors.matrix.tolist() == [[1, 2], [3, 4]]


def test_unseen_words_keep_their_vectors_in_gensim_and_back(topics, tmp_path):
    vectors = wf.train(topics.lines, subwords=True, epochs=1)
    vectors.to_gensim().save(str(tmp_path / "v.kv"))
    keyed = KeyedVectors.load(str(tmp_path / "v.kv"))
    assert np.array_equal(keyed["t1w1x"], vectors["t1w1x"]) and "qqq" not in keyed
    assert dict(keyed.most_similar("t1w1x")) == pytest.approx(dict(vectors.most_similar("t1w1x")), abs=1e-5)
    assert np.array_equal(wf.Vectors.from_gensim(keyed)["t1w1x"], vectors["t1w1x"])
