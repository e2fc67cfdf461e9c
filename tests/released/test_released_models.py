"""Every later release must open the files beside this one, and give the figures that they gave when saved."""

from pathlib import Path

import numpy as np
import pytest

import wordfield as wf

HERE = Path(__file__).parent


def test_vectors_open_whole_and_are_saved_unchanged(tmp_path):
    wf.load(HERE / "vectors-0.1.wf").save(tmp_path / "again.wf")
    for vectors in map(wf.load, (HERE / "vectors-0.1.wf", tmp_path / "again.wf")):
        assert vectors.info()["tokenizer"] == {"name": "words", "keep_case": True, "punctuation": False, "version": 1}
        assert vectors.normalize("New York") == "New_York"
        assert vectors["New_Yorker"].any()
        assert vectors.embed(["New York 北京"])[0] == pytest.approx([-0.00225, 0.005838, 0.048543, 0.077392], abs=1e-6)


def test_a_language_model_opens_whole():
    model = wf.load(HERE / "language-model-0.1.wf")
    assert model.predict("New", 1) == [("is", pytest.approx(0.117677, abs=1e-5))]
    assert model.perplexity(["New York is big, Paris is old.", "我们喜欢北京 and New York"]) == pytest.approx(
        11.8495, 1e-4
    )


def test_vectors_keep_their_n_grams_dictionary_stop_words_and_tree():
    vectors = wf.load(HERE / "vectors-dictionary.wf")
    assert vectors.tokenizer("The C++ of a Heart Attack") == ["c++", "of", "heart_attack"]
    assert vectors["soups"] == pytest.approx([0.965169, 0.950033, 2.191406, 0.140828], abs=1e-5)
    embedded = vectors.embed(["the C++ 患者服用阿托伐他汀"])[0]
    assert embedded == pytest.approx([0.540359, -0.174905, -0.660014, -0.989709], abs=1e-5)
    assert vectors.predict_context("soup", 1) == [("rice_are", pytest.approx(0.568093, abs=1e-5))]


@pytest.mark.parametrize(
    ("name", "labels", "expected"),
    [
        ("linear.wf", ["food", "health", "sport"], [[0.89056, 0.09171, 0.08503], [0.02875, 0.18919, 0.7846]]),
        ("mean.wf", ["🍴", "⚾", "❤️"], [[0.97585, 0.00088, 0.02327], [0.00078, 0.96329, 0.03593]]),
        # All but three units of each layer are zero, so that it compresses.
        ("lstm.wf.xz", ["0", "1", "2"], [[0.30564, 0.2886, 0.40576], [0.29939, 0.27521, 0.4254]]),
    ],
)
def test_classifiers_give_the_same_answers_also_when_saved_again(name, labels, expected, tmp_path):
    wf.load(HERE / f"classifier-{name}").save(tmp_path / "again.wf")
    for model in map(wf.load, (HERE / f"classifier-{name}", tmp_path / "again.wf")):
        assert model.labels == labels
        found = model.probabilities(["Soups and rice", "we lost the heart attack game"])
        assert found == pytest.approx(np.array(expected), abs=2e-5)
