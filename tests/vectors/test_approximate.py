import re

import numpy as np
import polars as pl
import pytest

import wordfield as wf
from wordfield.vectors import approximate


@pytest.fixture(autouse=True)
def small_is_enough(monkeypatch):
    monkeypatch.setattr(approximate, "_MIN_ROWS", 2000)


def neighbours(vectors, path, **options):
    notes = []
    vectors.save_neighbours(path, progress=notes.append, **options)
    return set(pl.read_parquet(path)["item", "neighbour"].iter_rows()), " ".join(map(str, notes))


def test_the_printed_recall_is_the_true_one(tmp_path):
    random = np.random.default_rng(0)
    matrix = random.normal(size=(60, 21))[random.integers(60, size=6000)] + 0.7 * random.normal(size=(6000, 21))
    matrix[5] = 0
    vectors = wf.Vectors(map(str, range(6000)), matrix * random.uniform(0.1, 10, (6000, 1)))
    exact, (found, note) = (
        neighbours(vectors, path := tmp_path / "a.parquet")[0],
        neighbours(vectors, path, approximate=True),
    )
    recall = len(exact & found) / len(exact)
    assert 0.95 < recall < 1 and recall == pytest.approx(float(re.search(r"recall ([\d.]+\d)", note)[1]), abs=0.015)
    assert len(found) == len(exact) and all(item != other for item, other in found)


def test_vectors_with_no_structure_are_searched_exactly(tmp_path):
    vectors = wf.Vectors(map(str, range(3000)), np.random.default_rng(0).normal(size=(3000, 64)))
    found, note = neighbours(vectors, path := tmp_path / "a.parquet", approximate=True)
    assert found == neighbours(vectors, path)[0] and "Exact search" in note


def test_an_index_gives_nearly_the_same_answers(make_topics):
    lines = make_topics(topics=40, lines=2500).lines
    index, notes = wf.build_index([*lines, lines[9].upper()], vectors=wf.train(lines, epochs=2)), []
    for query in ({"query": "t3w1 t3w2"}, {"like": 5}):
        exact, found = (index.search(**query, approximate=one, progress=notes.append) for one in (False, True))
        assert len({hit["id"] for hit in exact} & {hit["id"] for hit in found}) >= 9
    assert len(notes) == 1 and "Approximate search" in str(notes[0])
    assert ["10", "2501"] in [group["ids"] for group in index.duplicates(0.999, semantic=True, approximate=True)]
