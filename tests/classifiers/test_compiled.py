import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf
from wordfield.classifiers import model as model_module
from wordfield.classifiers import sentences
from wordfield.classifiers.linear import serving

PARTS = [*"ab 中文é😀!,1\n", " ", "banana ", "red ", "blue ", "once7 ", "lone ", "x" * 150]
texts = st.lists(st.sampled_from(PARTS), max_size=30).map("".join)


@pytest.fixture(scope="module", params=[40, 600])
def pair(request):
    """A model that stays with NumPy, and a copy that has loaded the kernels. The larger mixes its scores."""
    random = np.random.default_rng(0)
    rows = [("".join(random.choice(PARTS[:-3], 8)) + f" a{i % 3}", str(i % 3)) for i in range(request.param)]
    plain = wf.train_classifier([*rows, ("lone once7", "0")])
    compiled = copy.deepcopy(plain)
    for _ in range(model_module._PLAIN_CALLS + 1):
        compiled.predict("a")
    assert "compiled" in vars(compiled.scorers[0]) and "compiled" not in vars(plain.scorers[0])
    plain._warm_up = lambda texts: None
    return plain, compiled


@given(st.lists(texts, min_size=1, max_size=4))
def test_the_kernels_agree_with_numpy(pair, some):
    plain, compiled = pair
    np.testing.assert_allclose(compiled.probabilities(some), plain.probabilities(some), atol=1e-5)
    expected, one = plain.predict(some)[0], compiled.predict(some[0])
    assert (one["guess"], one["probability"]) == (expected["guess"], pytest.approx(expected["probability"], abs=1e-5))


def test_large_batches_are_tokenized_alike(pair, monkeypatch):
    some = ["red 中文!", "", "lone\nbanana", "\ud800 blue"] * 3
    expected = pair[0].probabilities(some)
    monkeypatch.setattr(sentences, "_PLAIN_CHARACTERS", 0)
    monkeypatch.setattr(serving, "_SHORT_CHARACTERS", 0)
    for model in (pair[1], *pair):
        np.testing.assert_allclose(model.probabilities(some), expected, atol=1e-5)


@pytest.mark.parametrize("short", [0, 2000])
def test_threads_get_the_same_answers_while_words_are_forgotten(pair, monkeypatch, short):
    monkeypatch.setattr(serving, "_MAX_VALUES", 500)
    monkeypatch.setattr(serving, "_SHORT_CHARACTERS", short)
    some = [f"red{i} banana " * (1 + 70 * (i % 50 == 0)) + f"a{i % 3}" for i in range(300)]
    expected = pair[0].probabilities(some).max(axis=1)
    with ThreadPoolExecutor(4) as pool:
        for ask in (lambda one: pair[1].predict(one)["probability"], lambda one: pair[1].probabilities([one]).max()):
            np.testing.assert_allclose(list(pool.map(ask, some)), expected, atol=1e-5)


def test_one_sentence_has_its_threshold_checked(pair):
    with pytest.raises(wf.WordfieldError, match="threshold"):
        pair[1].predict("red", threshold=2)
