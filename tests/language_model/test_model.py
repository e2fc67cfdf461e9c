import numpy as np
import pytest

import wordfield as wf


def by_the_paper(model, tokens):
    """Every token's probability after these, in plain NumPy."""
    C, H, d, P, b = model.weights
    padded = ["</s>"] * model.plan.context + tokens
    x = np.concatenate([C[model.tokens.index(token)] for token in padded[-model.plan.context :]])
    y = b + C @ P @ np.tanh(d + H @ x)
    return dict(zip(model.tokens, np.exp(y) / np.exp(y).sum(), strict=True))


@pytest.fixture(scope="module")
def model():
    return wf.train_language_model(["a b c a", "c b rare <unk>"], context=3, activation="tanh", min_count=2, epochs=9)


@pytest.mark.parametrize("text", ["", "a", "c b a b c"])
def test_predictions_are_the_full_softmax(model, text):
    assert dict(model.predict(text, 99)) == pytest.approx(by_the_paper(model, text.split()), rel=1e-4)


def test_perplexity_counts_line_ends_and_unknown_tokens(model):
    lines = [["a", "<unk>", "c", "b", "</s>"], ["<unk>", "</s>"]]
    logs = [np.log(by_the_paper(model, line[:i])[token]) for line in lines for i, token in enumerate(line)]
    expected = {"perplexity": np.exp(-np.mean(logs)), "tokens": 7, "unknown": 2}
    for text in (["A new c b", "<unk>"], ["", "<s> a new c b </s>", " ", "old <eos>"], [["a", "?", "c", "b"], ["A"]]):
        assert model.evaluate(text) == pytest.approx(expected, rel=1e-5)
    with pytest.raises(wf.WordfieldError, match="tokenizer=model"):
        model.perplexity(wf.Corpus(["a, b"]))


def test_tokens_that_the_model_lacks_are_named(model):
    with pytest.warns(wf.WordfieldWarning, match="'zebra', 'yak'"):
        assert model.predict("zebra yak zebra a") == model.predict("<unk> <unk> <unk> a")
    with pytest.raises(wf.WordfieldError, match="'zebra'"):
        model.generate("zebra")


def test_a_saved_model_comes_back_whole_and_serves_as_vectors(poet, poems, tmp_path):
    poet.save(tmp_path / "poet.wf")
    again = wf.load(tmp_path / "poet.wf")
    assert again.info() == poet.info()
    assert again.predict("明月") == poet.predict("明月")
    assert np.array_equal(again.vectors["月"], poet.weights.C[poet.tokens.index("月")])
    assert wf.load_vectors(tmp_path / "poet.wf", limit=3).words == poet.tokens[2:5]
    with pytest.raises(wf.WordfieldError, match="load_vectors"):
        wf.load(tmp_path / "poet.wf", limit=3)
    assert wf.train(poems, init=tmp_path / "poet.wf", epochs=1).dim == 16


def test_layers_that_do_not_fit_are_refused(poet, tmp_path):
    poet.save(tmp_path / "poet.wf")
    data = (tmp_path / "poet.wf").read_bytes()
    (tmp_path / "poet.wf").write_bytes(data.replace(b'hidden\\": 32', b'hidden\\": 31'))
    with pytest.raises(wf.WordfieldError, match="damaged"):
        wf.load(tmp_path / "poet.wf")
