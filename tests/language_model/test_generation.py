import re

import numpy as np
import pytest

import wordfield as wf
from wordfield.language_model.generation import draw
from wordfield.language_model.settings import Sampling


@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        ({}, [4, 3, 2, 1]),
        ({"temperature": 0.5}, [16, 9, 4, 1]),
        ({"temperature": 0}, [1, 0, 0, 0]),
        ({"top_k": 2}, [4, 3, 0, 0]),
        ({"top_k": 999}, [4, 3, 2, 1]),
        ({"top_p": 0.75}, [4, 3, 2, 0]),
        ({"top_p": 0}, [1, 0, 0, 0]),
        ({"top_k": 3, "top_p": 0.75}, [4, 3, 0, 0]),
    ],
)
def test_draws_follow_the_probabilities(settings, weights):
    columns, scores = [130, 0, 64, 63], np.full((20_000, 131), -np.inf, np.float32)
    scores[:, columns] = np.log([4, 3, 2, 1])
    drawn, seconds = draw(scores, Sampling(**settings), np.random.default_rng(0), 2).T
    assert set(drawn) == {column for column, weight in zip(columns, weights, strict=True) if weight}
    assert np.bincount(drawn)[columns] / 20_000 == pytest.approx(np.divide(weights, sum(weights)), abs=0.01)
    assert set(seconds) <= set(drawn) | ({0} if settings == {"temperature": 0} else set())
    assert (drawn != seconds).all() or np.count_nonzero(weights) == 1


def test_texts_are_spaced_begin_as_typed_and_end_with_the_line(drinker):
    assert drinker.generate("I want a glass of RED", seed=1) == "I want a glass of RED wine."
    assert drinker.generate(temperature=0, max_tokens=3) == "i want a"
    texts = drinker.generate(n=500, seed=1)
    assert texts == drinker.generate(n=500, seed=1) != drinker.generate(n=500, seed=2)
    assert texts.count("i want a cup of tea.") == pytest.approx(50, abs=20)


def test_a_prompt_of_characters_may_end_in_a_space():
    model = wf.train_language_model(["to be", "top"], tokenizer="chars")
    assert set(model.generate("to ", n=20, seed=1)) == {"to be"}


def test_no_special_token_is_ever_written(poet):
    assert poet.predict("", 1)[0][0] == "<unk>"
    texts = poet.generate(n=300, temperature=3, seed=1)
    assert all(texts)
    assert not re.search("[<> ]", "".join(texts).replace("a a", "").replace(" a", ""))


@pytest.mark.parametrize(("width", "lines"), [(5, 4), (7, 4), (5, 8), (7, 8)])
def test_poems_keep_their_form_at_any_temperature(poet, width, lines):
    verse = f"[一-鿿]{{{width}}}"
    poems = poet.generate(form=f"{width}x{lines}", n=100, temperature=10, free=True, seed=1)
    assert len(set(poems)) == 100
    assert all(re.fullmatch(f"({verse}，{verse}。){{{lines // 2}}}", poem) for poem in poems)


def test_given_characters_stand_in_their_places(poet, poems):
    assert re.fullmatch("春....，江....。花....，月....。", poet.generate(form="5X4", acrostic="春江花月", free=True))
    assert re.fullmatch("春.{6}，江.{6}。花.{6}。", poet.generate(acrostic="春 江 花", free=True))
    assert re.fullmatch("明月山水天，人心.{3}。.{12}", poet.generate("明月山水天,人心", form="5x4", free=True))
    with pytest.warns(wf.WordfieldWarning, match="'龍'"):
        assert poet.generate(form="5x4", acrostic="春龍", free=True)[6] == "龍"
    by_words = wf.train_language_model(poems, epochs=1, dim=8, hidden=8)
    assert re.fullmatch(r"(\w{5}，\w{5}。){2}", by_words.generate(form="5x4", free=True))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"form": "sonnet"}, "such as 5x4"),
        ({"form": "5x4", "acrostic": "春江花月夜"}, "4 lines of 5 cannot hold"),
        ({"form": "5x4", "acrostic": "春江", "start": "明月"}, "both 明 and 春"),
        ({"acrostic": "love"}, "only Chinese"),
        ({"temperature": -1}, "--temperature"),
        ({"topk": 3}, "Use top_k="),
        ({"warmth": 3}, "no setting 'warmth'"),
    ],
)
def test_mistakes_are_explained(poet, settings, message):
    with pytest.raises(wf.WordfieldError, match=message):
        poet.generate(**settings)


def test_an_english_model_writes_no_poem(drinker):
    with pytest.raises(wf.WordfieldError, match="no Chinese character"):
        drinker.generate(form="5x4")
