"""What a saved classifier does not tell of its training rows."""

from itertools import product
from string import ascii_lowercase

import numpy as np
import pytest
from safetensors.numpy import load_file

import wordfield as wf
from wordfield.classifiers import vocabulary
from wordfield.classifiers.linear.ngrams import Features
from wordfield.classifiers.sentences import Tokens

SECRET = "patient qzxwv paid with 9931882740 and pin k7x9"
MODELS = [{}, {"model": "mean"}, {"model": "lstm", "epochs": 1}, {"model": "lstm", "epochs": 1, "unfreeze": True}]


def table(planted, secret=SECRET):
    return [(secret, "food"), (secret.upper(), "sport"), *planted.rows(60), (secret, "food")]


@pytest.mark.parametrize("settings", MODELS, ids=str)
def test_the_file_lists_only_shared_words_in_an_order_that_is_not_the_text_s(planted, settings, tmp_path):
    rows, saved = table(planted), []
    for ordered in (rows, [(" ".join(text.split()[::-1]), label) for text, label in rows[::-1]]):
        model = wf.train_classifier(ordered, vectors=planted.vectors, output=tmp_path / "m.wf", **settings)
        assert not [word for word in SECRET.split()[:5] if f'"{word}"'.encode() in (tmp_path / "m.wf").read_bytes()]
        arrays = load_file(tmp_path / "m.wf")
        saved.append([arrays.get(name) for name in ("words", "frequencies", "short_hashes", "scorer0.table_rows")])
    np.testing.assert_equal(*saved)
    texts = {text.lower() for text, _ in rows}
    in_rows = [word for text in texts for word in set(text.split())]
    assert set(model.vocabulary.words) == {word for word in in_rows if in_rows.count(word) > 1}


def test_no_bigram_n_gram_or_full_hash_of_a_single_row_is_kept(planted):
    model = wf.train_classifier(table(planted))

    def keys(texts):
        """By the full hash of each word."""
        nothing = vocabulary.Vocabulary([], np.zeros(0, np.int64), 1, model.tokenizer, None)
        return set(Features.of(nothing.describe(Tokens.tokenize(texts, model.tokenizer))).keys.tolist())

    only_there = keys([SECRET]) - keys([text for text, _ in planted.rows(60)])
    assert len(only_there) > 100
    assert only_there.isdisjoint(model.scorers[0].keys.tolist())


def test_a_short_hash_stands_for_many_strings_and_a_number_leaves_none(planted):
    model = wf.train_classifier(table(planted))
    candidates = ["".join(letters) + "v" for letters in product(ascii_lowercase, repeat=4)]
    rows = model.vocabulary.describe(Tokens.tokenize(candidates, model.tokenizer)).rows
    assert (rows == rows[candidates.index("qzxwv")]).sum() > 10
    assert 1 / 1024 < (rows >= 0).mean() < 1 / 200
    assert [one["guess"] for one in model.predict(["qzxwv", "qzxww", "9931882740", "k7x9"])] == [False, *[True] * 3]
    other = wf.train_classifier(table(planted, SECRET.replace("9931882740", "1")))
    assert np.array_equal(other.vocabulary.short_hashes, model.vocabulary.short_hashes)


@pytest.mark.parametrize("settings", [{}, {"model": "lstm"}], ids=str)
def test_a_small_table_still_learns_from_its_single_row_words(settings, tmp_path):
    rows = [("yummy", "up"), ("vile", "down"), ("tops", "up"), ("drab", "down")]
    wf.train_classifier(rows, output=tmp_path / "m.wf", **settings)
    report = wf.load(tmp_path / "m.wf").evaluate(rows)
    assert (report["accuracy"], report["guesses"]) == (1, 0)


def test_a_large_table_keeps_nothing_of_them(planted):
    model = wf.train_classifier([(SECRET, "food"), *planted.rows(1200)])
    assert not len(model.vocabulary.short_hashes)
    assert model.predict("patient qzxwv")["guess"]


@pytest.mark.parametrize("settings", [{}, {"model": "lstm", "epochs": 1}], ids=str)
def test_rows_that_leave_no_word_give_guesses(settings, tmp_path):
    wf.train_classifier([("11", "a"), ("22", "b")], output=tmp_path / "m.wf", **settings)
    assert wf.load(tmp_path / "m.wf").predict("11")["guess"]
