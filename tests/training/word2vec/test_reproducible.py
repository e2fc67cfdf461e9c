import numpy as np
import pytest

import wordfield as wf
from wordfield.compute.simd import aligned_rows
from wordfield.training.schedule import growing_rounds, plan_jobs
from wordfield.training.word2vec import lockstep, trainer
from wordfield.training.word2vec.replicas import Replicas

VARIANTS = [
    {},
    {"method": "cbow"},
    {"subwords": True},
    {"loss": "hierarchical"},
    {"loss": "softmax", "max_words": 100, "learning_rate": 0.1},
    {"method": "cbow", "subwords": True, "loss": "hierarchical"},
]


@pytest.fixture(scope="module")
def wide(make_topics):
    topics = make_topics(topics=40, words=20, lines=4000)
    topics.corpus = wf.Corpus(topics.lines)
    return topics


@pytest.mark.parametrize("variant", [*VARIANTS, {"method": "glove"}], ids=str)
def test_eight_threads_write_the_same_file_twice_and_find_the_topics(wide, variant, tmp_path):
    for name in "ab":
        vectors = wf.train(wide.corpus, **variant, reproducible=True, threads=8, dim=20, epochs=12)
        vectors.save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert wide.purity(vectors, neighbours=1) > (0.7 if "max_words" in variant else 0.95)
    assert vectors.settings["reproducible"]


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_one_replica_on_its_copies_does_what_one_thread_does_on_the_model(wide, variant, monkeypatch):
    settings = variant | {"threads": 1, "dim": 20, "epochs": 2}
    plain = wf.train(wide.corpus, **settings)
    monkeypatch.setattr(trainer, "Hogwild", lockstep.Lockstep)
    np.testing.assert_allclose(wf.train(wide.corpus, **settings).matrix, plain.matrix, atol=1e-4)


def test_different_changes_add_up_and_equal_ones_count_once():
    matrix = aligned_rows(600, 2)
    matrix[:, :2] = 5
    replicas = Replicas(matrix, 3)
    replicas.reserve(3)
    changes = [{0: [1, 0], 1: [1, 0], 2: [1, 0]}, {0: [0, 1], 1: [1, 0], 599: [0, 3]}, {1: [1, 0], 2: [2, 0]}]
    for replica, own in enumerate(changes):
        places = np.arange(len(own), dtype=np.int32)[::-1].copy()
        replicas.copy(replica, np.int32(list(own)), places)[places, :2] += list(own.values())
    for part in (0, 1, 0):
        replicas.merge_part(part, 2)
    assert (matrix[[0, 1, 2, 3, 599], :2] - 5).tolist() == [[1, 1], [1, 0], [2, 0], [0, 0], [0, 3]]


def test_rounds_grow_keep_to_their_epoch_and_hold_each_job_once():
    jobs = list(plan_jobs(range(0, 830, 10), epochs=3, learning_rate=1, seed=1))
    rounds = list(growing_rounds(jobs, replicas=2, max_jobs=10, growth=0.5))
    assert [job for some in rounds for job in some] == jobs
    assert list(map(len, rounds)) == [2, 2, 2, 2, 4, 6, 8, 12, 18, 20, 6, *[20, 20, 20, 22] * 2]


def test_rounds_in_which_subsampling_leaves_nothing_do_no_harm():
    with pytest.raises(wf.WordfieldError, match="Subsampling left no two words"):
        wf.train(["a b"] * 3000, sample=1e-12, reproducible=True, threads=2, epochs=2)
