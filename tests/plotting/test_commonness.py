import numpy as np
import pytest

import wordfield as wf
from wordfield.plotting.commonness import by_commonness


def reordered(vectors, words):
    return wf.Vectors(words, vectors[words])


def everyday(vectors):
    return {word for word in vectors.words if f"{word}s" in vectors}


@pytest.mark.parametrize("arrange", [list, sorted, lambda words: sorted(words, key=str.lower)])
def test_a_file_in_no_order_or_by_the_alphabet_gets_its_everyday_words(unordered, arrange, tmp_path):
    vectors = reordered(unordered, arrange(unordered.words))
    assert len(everyday(vectors) & set(vectors.words[:200])) < 70
    figure = wf.plot(vectors, top=200, method="pca", coordinates=tmp_path / "a.csv", size=(20, 20))
    drawn = {line.partition(",")[0] for line in (tmp_path / "a.csv").read_text("utf-8").splitlines()}
    assert len(everyday(vectors) & drawn) > 170
    assert figure.texts[0].get_text() == "PCA of the 200 most ordinary words"


def test_a_file_in_order_of_frequency_keeps_it(unordered):
    common = everyday(unordered)
    order = by_commonness(reordered(unordered, sorted(unordered.words, key=lambda word: word not in common)))
    assert order.rows.tolist() == list(range(len(unordered))) and order.describe(5) == "the first 5 words"


def test_ids_keep_their_order(unordered):
    ids = [f"sku{number}" for number in np.random.default_rng(0).permutation(len(unordered))]
    assert by_commonness(wf.Vectors(ids, unordered.storage)).rows.tolist() == list(range(len(ids)))
