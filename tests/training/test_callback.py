import numpy as np
import pytest

import wordfield as wf


@pytest.mark.parametrize("method", [{}, {"method": "cbow"}, {"method": "glove"}, {"subwords": True}], ids=str)
def test_a_callback_sees_each_epoch_and_leaves_the_result_alone(topics, method):
    corpus, seen = wf.Corpus(topics.lines), []
    watched = wf.train(corpus, epochs=4, threads=1, callback=seen.append, **method)
    assert np.array_equal(watched.matrix, wf.train(corpus, epochs=4, threads=1, **method).matrix)
    assert [(epoch.number, epoch.epochs) for epoch in seen] == [(1, 4), (2, 4), (3, 4), (4, 4)]
    assert [epoch.loss for epoch in seen] == watched.losses
    assert np.array_equal(seen[-1].vectors.matrix, watched.matrix)
    assert not np.array_equal(seen[0].vectors.output_vectors, watched.output_vectors)


@pytest.mark.parametrize("train", [wf.train, wf.train_language_model])
def test_true_stops_a_run_at_the_vectors_that_the_callback_saw(topics, train):
    seen = []
    model = train(topics.lines[:100], epochs=9, callback=lambda epoch: seen.append(epoch) or epoch.number == 2)
    assert len(model.losses) == len(seen) == 2
    assert np.array_equal(getattr(model, "vectors", model).matrix, seen[1].vectors.matrix)
    assert not np.array_equal(seen[0].vectors.matrix, seen[1].vectors.matrix)


def test_threads_rest_during_a_callback_and_a_score_does_not_stop_them(topics):
    seen = []
    stopped = wf.train(topics.lines, threads=4, epochs=9, callback=lambda epoch: seen.append(epoch) or len(seen) == 3)
    assert np.array_equal(stopped.matrix, seen[2].vectors.matrix)
    assert len(wf.train(topics.lines, epochs=3, callback=lambda epoch: epoch.loss).losses) == 3
