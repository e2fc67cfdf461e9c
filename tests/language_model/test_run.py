import math

import numpy as np
import pytest
import torch

import wordfield as wf
from wordfield.base.progress import Note
from wordfield.language_model import sampled_softmax

TOY = ["我爱你", "余登武", "范冰冰"]


@pytest.mark.parametrize("seed", range(10))
def test_two_hidden_units_learn_three_names(seed):
    model = wf.train_language_model(TOY, tokenizer="han", context=2, hidden=2, activation="tanh", seed=seed)
    assert [model.predict(name[:2])[0][0] for name in TOY] == ["你", "武", "冰"]


def test_probabilities_approach_the_frequencies(drinker):
    assert drinker.predict("a glass of orange")[0][0] == "juice"
    assert dict(drinker.predict("I want a glass of", 2)) == pytest.approx({"orange": 2 / 3, "red": 1 / 3}, abs=0.02)


def test_a_sample_of_the_vocabulary_learns_what_all_of_it_does(make_topics, monkeypatch):
    lines = make_topics(topics=20, words=20, lines=2200).lines
    settings = {"context": 2, "dim": 24, "hidden": 48, "epochs": 6, "valid": lines[2000:]}
    still = wf.train_language_model(lines[:2000], **settings | {"epochs": 1, "learning_rate": 1e-9})
    exact = wf.train_language_model(lines[:2000], **settings)
    monkeypatch.setattr(sampled_softmax, "SAMPLED_TOKENS", 200)
    sampled = wf.train_language_model(lines[:2000], **settings)
    assert still.perplexities[0] > 250
    assert min(exact.perplexities) < 40
    assert min(sampled.perplexities) == pytest.approx(min(exact.perplexities), rel=0.05)
    assert make_topics.purity(sampled.vectors) > 0.95


def test_the_best_epoch_is_kept_and_samples_are_shown(make_topics):
    lines, events = make_topics(lines=80).lines, []
    model = wf.train_language_model(lines[:60], valid=lines[60:], epochs=30, progress=events.append)
    assert len(model.perplexities) == len(model.losses) == 30
    assert model.perplexity(lines[60:]) == pytest.approx(min(model.perplexities), rel=1e-5)
    assert model.perplexities[-1] > 1.1 * min(model.perplexities)
    assert sum(isinstance(event, Note) and event.text.startswith("Sample: t") for event in events) == 8


def test_held_out_text_is_not_trained_on():
    noise = " ".join(f"w{i}" for i in np.random.default_rng(0).integers(50, size=6000))
    model = wf.train_language_model([noise], epochs=40, dropout=0, dim=64, hidden=256)
    assert math.exp(model.losses[-1]) < 35
    assert min(model.perplexities) > 45


def test_the_seed_repeats_a_run_and_leaves_pytorch_alone():
    state = torch.get_rng_state()
    first = wf.train_language_model(TOY, tokenizer="han", device="cpu", epochs=20, dropout=0.5)
    again = wf.train_language_model(iter(TOY), tokenizer="han", device="cpu", **first.settings)
    other = wf.train_language_model(TOY, tokenizer="han", **first.settings | {"seed": 2})
    assert first.predict("我") == again.predict("我") != other.predict("我")
    assert torch.equal(state, torch.get_rng_state())


def test_pretrained_vectors_start_the_table_and_help(make_topics):
    trained = wf.train(make_topics(topics=8, words=40).lines, dim=16)
    cased = wf.Vectors([word.upper() for word in trained.words], trained.matrix / 50)
    lines = make_topics(topics=8, words=40, lines=160).lines
    settings = {"valid": lines[60:], "epochs": 20, "context": 2}
    scratch = wf.train_language_model(lines[:60], dim=16, **settings)
    started = wf.train_language_model(lines[:60], init=cased, **settings)
    assert make_topics.purity(started.vectors) > 0.95 > make_topics.purity(scratch.vectors)
    assert min(started.perplexities) < min(scratch.perplexities)


@pytest.mark.parametrize(
    ("corpus", "settings", "message"),
    [
        (TOY, {}, "Each line is one word.*--tokenizer han"),
        ([" ", ""], {}, "0 tokens"),
        (["a b"], {"min_count": 2}, "Lower --min-count"),
        (["a b"], {"context": 0}, "--context"),
        (["a b"], {"network": "wide"}, "--network"),
        (["a b"], {"activation": "step"}, "--activation"),
        (["a b"], {"device": "abacus"}, "--device"),
        (["a b"], {"device": "cuda:99"}, "--device"),
        (["a b"], {"valid": [""]}, "0 tokens"),
        (["a b"], {"window": 3}, "Use context="),
        (["a b"], {"init": wf.Vectors(["a"], [[1, 2]]), "dim": 3}, "dimension 2"),
        (["a b c a c b"] * 9, {"learning_rate": 1, "hidden": 2000, "epochs": 3}, "Lower --learning-rate"),
    ],
)
def test_mistakes_are_explained(corpus, settings, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.train_language_model(corpus, **settings)
