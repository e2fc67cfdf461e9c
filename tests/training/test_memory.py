import mmap
import resource
import tempfile
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf
from wordfield.base.progress import Note, silent
from wordfield.text.options import TextOptions
from wordfield.training.glove.cooccurrence import PairCounter
from wordfield.training.run import prepare
from wordfield.training.schedule import Job
from wordfield.training.settings import RunOptions, Settings
from wordfield.training.vocabulary import DROPPED, Text
from wordfield.training.word2vec.cpu import Batch, job_bounds
from wordfield.training.word2vec.objective import Objective


@given(
    st.lists(st.lists(st.integers(0, 5), max_size=25), min_size=1, max_size=5), st.integers(1, 6), st.integers(1, 30)
)
def test_counting_in_pieces_loses_no_pair(lines, window, piece_tokens):
    offsets = np.cumsum([0, *map(len, lines)])
    text = Text(np.int32([token for line in lines for token in line]), offsets, np.int32([0, 1, 2, 3, 4, DROPPED]))
    expected, found = np.zeros((2, 5, 5))
    for line in lines:
        kept = [token for token in line if token != 5]
        for i, row in enumerate(kept):
            for distance, other in enumerate(kept[i + 1 : i + 1 + window], 1):
                expected[row, other] += 1 / distance
    for rows, columns, values in PairCounter(5, window, True, 2).count(text, threads=1, memory=48 * piece_tokens):
        found[rows, columns] = values
    np.testing.assert_allclose(found, np.tril(expected + expected.T))


def test_glove_stays_within_its_memory_and_learns_as_well(make_topics):
    topics = make_topics(topics=40, words=250, lines=6000, length=50)
    corpus, events, peaks = wf.Corpus(topics.lines), [], {}
    settings = {"method": "glove", "dim": 8, "epochs": 2, "threads": 1}
    wf.train(topics.lines[:500], **settings, memory="1M")  # The compiler needs memory too.
    losses = {}
    for memory in ("2G", "8M"):
        tracemalloc.start()
        losses[memory] = wf.train(corpus, **settings, memory=memory, progress=events.append).losses
        peaks[memory] = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peaks["8M"] < 0.7 * peaks["2G"]
    assert losses["8M"] == pytest.approx(losses["2G"], rel=0.01)
    assert sum("on disk" in event.text for event in events if isinstance(event, Note)) == 1


def test_a_full_disk_is_explained(wordfield, make_topics, topics_file, tmp_path):
    (tmp_path / "wide.txt").write_text("\n".join(make_topics(topics=2, words=500, lines=3000).lines))

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    flags = ["train", "wide.txt", "-o", "m.wf", "--method", "glove", "--epochs", 1]
    assert "TMPDIR" in wordfield(*flags, "--memory", "1M", ok=False, preexec_fn=limit_files).stderr
    assert "m.wf cannot be written" in wordfield(*flags, "--dim", 200, ok=False, preexec_fn=limit_files).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["topics.txt", "wide.txt"]


def test_a_model_that_cannot_fit_is_refused(topics, monkeypatch):
    with pytest.raises(wf.WordfieldError, match=r"60 words in 10,000 dimensions needs 9.2 MB.* 1.0 MB. Lower --dim"):
        wf.train(topics.lines, dim=10_000, memory="1M")
    monkeypatch.setattr("wordfield.training.memory.cgroup_limits", lambda *_: [[5 << 20]])
    with pytest.raises(wf.WordfieldError, match=r"this machine allows 5\.0 MB"):
        wf.train(topics.lines, dim=10_000, method="glove")


def test_sizes_are_read_as_people_write_them():
    sizes = ["2G", "2g", "2 GB", "2GiB", "2048M", "2.0G", 2 << 30]
    assert {RunOptions(memory=size).memory_bytes() for size in sizes} == {2 << 30}
    for size in ("2", "lots", "-1G", ""):
        with pytest.raises(wf.WordfieldError, match="such as 500M or 2G"):
            RunOptions(memory=size)


def test_text_past_two_billion_tokens_is_reached():
    run = prepare(["a b c"], Settings(sample=0, window=1, threads=2), None, TextOptions(), silent)
    far = 2**32 + 5
    with tempfile.TemporaryFile() as file:  # A sparse one.
        file.truncate(4 * (far + 4))
        ids = np.frombuffer(mmap.mmap(file.fileno(), 0), np.int32)
    ids[far:] = [2, 1, 1, 2]
    text = Text(ids, np.int64([0, far, far + 2, far + 4]), np.int32([0, 1, 2]))
    objective = Objective(run.vocabulary, run.plan)
    bounds = job_bounds(objective, text)
    assert bounds[-1] == far + 4
    assert 0 < np.diff(bounds).min() <= np.diff(bounds).max() <= 100_000
    words, first, end = Batch.draw(objective, objective.sampler(text), Job(0, far, far + 4, 0.1, 2**62)).windows
    assert [words[a:b].tolist() for a, b in zip(first, end, strict=True)] == [[2, 1], [2, 1], [1, 2], [1, 2]]


def test_junk_moves_the_tables_to_disk_and_leaves_the_counts_exact(topics, monkeypatch):
    lines = [f"{line} {' '.join(f'junk{i}x{k}' for k in range(20))}" for i, line in enumerate(topics.lines)]
    monkeypatch.setattr("wordfield.text.spool.TABLE_BYTES", 1000)
    corpus = wf.Corpus(lines)
    vectors = wf.train(corpus, min_count=2, epochs=5)
    assert dict(zip(vectors.words, vectors.counts, strict=True)) == Counter(" ".join(topics.lines).split())
    assert (len(corpus.counts), corpus.counts.base.flags.owndata) == (40_060, False)
    assert topics.purity(vectors) == 1


def test_a_full_disk_is_explained_while_reading(topics, monkeypatch):
    monkeypatch.setattr("wordfield.text.spool.MEMORY_BYTES", 100)
    wf.Corpus(topics.lines)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (79_000, limits[1]))
    try:
        with pytest.raises(wf.WordfieldError, match=r"no room for the encoded text.*TMPDIR"):
            wf.Corpus(topics.lines)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
