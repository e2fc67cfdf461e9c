from dataclasses import replace

import numpy as np
import pytest
import torch

import wordfield as wf
from wordfield.language_model import softmax
from wordfield.language_model.examples import Examples
from wordfield.language_model.network import make_network
from wordfield.language_model.settings import Settings, adapt
from wordfield.language_model.trainable import DeepTrainable, PlainTrainable
from wordfield.language_model.weights import checked_weights, shapes

TOKENS = 40


@pytest.fixture
def banded(monkeypatch):
    monkeypatch.setattr(softmax, "MAX_SINGLE_SOFTMAX", 10)
    monkeypatch.setattr(softmax, "HEAD_TOKENS", 4)


def random_network(**settings):
    plan, random = adapt(Settings(context=3, dim=6, hidden=7, **settings), 1, 100, False), np.random.default_rng(0)
    arrays = {name: random.standard_normal(shape, np.float32) / 2 for name, shape in shapes(TOKENS, plan).items()}
    return make_network(checked_weights(arrays, TOKENS, plan), plan, TOKENS), arrays


def stream_of(*lengths):
    random = np.random.default_rng(1)
    return np.array([0, *(row for n in lengths for row in [*random.integers(1, TOKENS, n), 0])], np.int32)


def token_by_token(network, stream):
    """ln P of each token, from the logits of the whole vocabulary after the whole of its line."""
    logits = np.vstack([network.softmax.logits(network.after(stream[:i])[1]) for i in range(1, len(stream))])
    return torch.tensor(logits).log_softmax(1).numpy()[range(len(logits)), stream[1:]]


@pytest.mark.parametrize("activation", ["gelu", "relu", "tanh"])
@pytest.mark.parametrize(("name", "trainable"), [("plain", PlainTrainable), ("deep", DeepTrainable)])
def test_numpy_computes_what_pytorch_trains(name, trainable, activation):
    (network, arrays), stream = random_network(network=name, activation=activation), stream_of(1, 9, 4)
    layers = {name: torch.tensor(array) for name, array in arrays.items()}
    [batch] = trainable(layers, Examples.all_of(stream), network.plan).batches(np.random.default_rng(0))
    features = trainable(layers, Examples.all_of(stream), network.plan).features(layers["C"][batch.inputs], lambda x: x)
    logs = (features[batch.scored] @ layers["C"].T + layers["b"]).log_softmax(1)[range(len(batch)), batch.targets]
    assert sorted(logs.tolist()) == pytest.approx(sorted(token_by_token(network, stream)), abs=2e-5)


@pytest.mark.usefixtures("banded")
@pytest.mark.parametrize("name", ["plain", "deep"])
def test_perplexity_is_that_of_the_predictions_on_lines_of_any_length(name):
    (network, _), stream = random_network(network=name), stream_of(1, 30, 200, 7)
    assert len(network.softmax.bands.ends) == (4 if name == "deep" else 1)
    expected = np.exp(-token_by_token(network, stream).mean())
    assert network.perplexity(Examples.all_of(stream)) == pytest.approx(expected, rel=1e-4)


def test_an_epoch_predicts_each_token_once():
    stream, (network, _) = stream_of(1, 300, 40, 41, 5, 5), random_network(network="deep")
    trainable = DeepTrainable({}, Examples.all_of(stream, 40), replace(network.plan, batch_size=90))
    batches = list(trainable.batches(np.random.default_rng(0)))
    assert len(batches) == trainable.batch_count
    assert sorted(np.concatenate([batch.targets for batch in batches])) == sorted(stream[1:])


def test_only_the_deep_network_remembers_the_start_of_a_line():
    lines = [f"{word} {'and so on ' * 4}{word}" for word in ("north", "south", "east")] * 4
    settings = {"context": 2, "hidden": 32, "epochs": 300}
    plain, deep = (wf.train_language_model(lines, network=name, **settings) for name in ("plain", "deep"))
    prompt = "south " + "and so on " * 4
    assert dict(deep.predict(prompt))["south"] > 0.9 > 0.2 > dict(plain.predict(prompt))["south"]


def test_bands_of_rare_tokens_learn_what_one_softmax_does(make_topics, monkeypatch, tmp_path):
    lines = make_topics(topics=10, words=20, lines=1400).lines
    settings = {"network": "deep", "dim": 24, "hidden": 32, "epochs": 6, "batch_size": 256, "valid": lines[1200:]}
    single = wf.train_language_model(lines[:1200], **settings)
    monkeypatch.setattr(softmax, "MAX_SINGLE_SOFTMAX", 100)
    monkeypatch.setattr(softmax, "HEAD_TOKENS", 32)
    wf.train_language_model(lines[:1200], output=tmp_path / "banded.wf", **settings)
    banded = wf.load(tmp_path / "banded.wf")
    assert len(banded.weights.C) == len(single.weights.C) + 2
    assert banded.vectors.words == single.vectors.words
    assert banded.perplexity(lines[1200:]) == pytest.approx(min(single.perplexities), rel=0.1)
    assert min(single.perplexities) < 50
