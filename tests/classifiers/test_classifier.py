import numpy as np
import pytest
import torch
from sklearn import metrics

import wordfield as wf

QUICK = {"linear": {}, "mean": {}, "lstm": {"epochs": 4}}


@pytest.fixture(scope="module", params=QUICK)
def model(request, planted):
    return wf.train_classifier(planted.rows(200), vectors=planted.vectors, model=request.param, **QUICK[request.param])


def labels_of(model, texts, **options):
    return [prediction["label"] for prediction in model.predict(texts, **options)]


def test_it_learns_and_says_how_well(model, planted):
    assert model.evaluate(planted.rows(300, seed=1))["accuracy"] > 0.93
    assert model.held_out["accuracy"] > 0.88
    assert model.losses[-1] < model.losses[0]


def test_words_that_only_the_cased_vectors_know_count_also_after_loading(model, planted, tmp_path):
    model.save(tmp_path / "m.wf")
    loaded = wf.load(tmp_path / "m.wf")
    texts = [" ".join(words) for words in planted.unseen.values()]
    assert labels_of(loaded, texts) == list(planted.unseen)
    assert loaded.predict(texts, 3) == model.predict(texts, 3)
    assert not any(prediction["guess"] for prediction in loaded.predict(texts))
    assert loaded.info() == model.info()
    assert loaded.vectors.words == planted.vectors.words


def test_no_known_word_gives_a_marked_guess(model):
    for prediction in model.predict(["", "   ", "qqq zzz.", "…", "未知", "\ud83d"]):
        assert prediction["guess"] and 1 / 3 <= prediction["probability"] < 0.8
    assert model.predict([]) == []


def test_other_sentences_never_change_a_result(model, planted):
    text = planted.rows(1)[0][0]
    together = model.probabilities([" ".join(planted.filler * 20), text, ""])
    np.testing.assert_allclose(together[1], model.probabilities([text])[0], atol=1e-5)
    np.testing.assert_allclose(together.sum(axis=1), 1, atol=1e-5)


def test_the_end_of_a_very_long_sentence_counts(model, planted):
    texts = ["qqq " * 20_000 + " ".join(words) for words in planted.seen.values()]
    assert labels_of(model, texts) == list(planted.seen)


def test_small_batches_give_the_same(model, planted, monkeypatch):
    texts = ["", *(text for text, _ in planted.rows(20)), "two\nlines", "qqq"]
    expected = model.probabilities(texts)
    monkeypatch.setattr("wordfield.classifiers.model._BATCH_VALUES", 1000)
    monkeypatch.setattr("wordfield.classifiers.linear.ngrams._BATCH_TOKENS", 10)
    monkeypatch.setattr("wordfield.classifiers.sentences._BATCH_TEXTS", 3)
    np.testing.assert_allclose(model.probabilities(texts), expected, atol=1e-5)


def test_the_lstm_reads_word_order_and_learns_its_own_vectors():
    random = np.random.default_rng(0)

    def row():
        words = [f"w{i}" for i in random.integers(30, size=4)]
        words[slice(*[random.integers(5)] * 2)] = ["dog"]
        words[slice(*[random.integers(6)] * 2)] = ["man"]
        return " ".join(words), "dog first" if words.index("dog") < words.index("man") else "man first"

    state = torch.random.get_rng_state()
    model = wf.train_classifier([row() for _ in range(2500)], model="lstm", epochs=4, learning_rate=0.01)
    assert model.evaluate([row() for _ in range(200)])["accuracy"] > 0.95
    assert "dog" in model.vectors
    assert torch.equal(torch.random.get_rng_state(), state)


def test_unfreezing_parts_words_that_share_a_vector():
    vectors = wf.Vectors(["good", "bad", *(f"w{i}" for i in range(30))], np.eye(31)[[0, *range(31)]])
    rows = [(f"w{i} {word}", word) for i in range(30) for word in ("good", "bad")]
    frozen, unfrozen = (
        wf.train_classifier(rows, vectors=vectors, model="lstm", epochs=12, unfreeze=flag) for flag in (False, True)
    )
    assert frozen.evaluate(rows)["accuracy"] == 0.5
    assert unfrozen.evaluate(rows)["accuracy"] > 0.95


def noisy(planted, count, seed):
    random = np.random.default_rng(seed + 100)
    topics = list(planted.seen)
    return [
        (text, label if random.random() < 0.6 else random.choice(topics)) for text, label in planted.rows(count, seed)
    ]


def test_probabilities_are_calibrated_and_the_figures_match_scikit_learn(planted):
    model, test = wf.train_classifier(noisy(planted, 3000, 0)), noisy(planted, 3000, 1)
    report, predictions = model.evaluate(test), model.predict([text for text, _ in test])
    truth, predicted = [label for _, label in test], [one["label"] for one in predictions]
    assert abs(np.mean([one["probability"] for one in predictions]) - report["accuracy"]) < 0.04
    assert report["calibration_error"] < 0.05
    assert abs(model.held_out["accuracy"] - report["accuracy"]) < 0.04
    assert report["accuracy"] == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert report["macro_f1"] == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))
    assert report["confusion"] == metrics.confusion_matrix(truth, predicted).tolist()
    ours = [[one[key] for one in report["classes"]] for key in ("precision", "recall", "f1", "rows")]
    np.testing.assert_allclose(ours, metrics.precision_recall_fscore_support(truth, predicted))
    wrong = [(text, label, guess) for (text, label), guess in zip(test, predicted, strict=True) if label != guess]
    assert sorted((one["text"], one["label"], one["predicted"]) for one in report["mistakes"]) == sorted(wrong)


def test_copies_of_a_row_do_not_flatter_the_held_out_score(planted):
    random = np.random.default_rng(100)
    rows = [(text, random.choice(["a", "b"])) for text, _ in planted.rows(200)]
    assert wf.train_classifier(rows * 10).held_out["accuracy"] < 0.62


@pytest.mark.parametrize("copies", [1, 50])
@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_few_rows_are_learnt(count, copies):
    rows = [("good movie", "up"), ("bad movie", "down"), ("great film", "up"), ("awful film", "down")][:count]
    assert wf.train_classifier(rows * copies).evaluate(rows)["accuracy"] == 1


def test_several_labels_a_row(planted):
    def mixed(seed):
        pairs = zip(planted.rows(300, seed), planted.rows(300, seed + 1), strict=True)
        return [(f"{a} {b}", sorted({first, second})) for (a, first), (b, second) in pairs]

    model = wf.train_classifier(mixed(0))
    text = " ".join(planted.seen["food"][:3] + planted.seen["travel"][:3])
    assert sorted(model.predict(text)["labels"]) == ["food", "travel"]
    assert len(model.predict(text, threshold=0)["labels"]) == 3
    assert model.predict(text, threshold=1)["labels"] == []
    assert model.evaluate(mixed(2))["macro_f1"] > 0.95


def test_the_emoji_example_and_misspelt_words(emoji):
    model = wf.train_classifier(emoji[0])
    assert model.evaluate(emoji[1])["accuracy"] >= 0.85
    assert labels_of(model, ["so hungryy for piza", "basebal"]) == ["🍴", "⚾"]
    assert model.predict(emoji[1], column="text")[0]["text"] == "i love you, my darling"


def test_a_stray_mark_is_no_token():
    model = wf.train_classifier([(f"day {i} " + "\ufe0f" * (i % 2), i % 2) for i in range(40)])
    assert np.array_equal(*model.probabilities(["night", "night \ufe0f"]))


def test_chinese_and_a_dictionary(tmp_path):
    rows = [("味道很好吃", "好评"), ("送餐很快，好吃", "好评"), ("太难吃了", "差评"), ("送餐太慢，难吃", "差评")]
    rows += [("i like c++", "好评"), ("i like c", "差评")]
    wf.train_classifier(rows, dictionary=["c++"], stop_words=["like"]).save(tmp_path / "m.wf")
    model = wf.load(tmp_path / "m.wf")
    assert labels_of(model, ["真好吃", "真难吃", "C++"]) == ["好评", "差评", "好评"]
    assert not model.predict("c++")["guess"] and model.predict("like")["guess"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"model": "mean"}, "needs word vectors"),
        ({"unfreeze": True}, "Only the LSTM"),
        ({"model": "lstm", "device": "abacus"}, "cannot use 'abacus'.*--device"),
        ({"names": "a,b"}, "3 different names"),
        ({"vectors": wf.Vectors(["词"], [[1.0]])}, "None of the text's"),
        ({"dim": 5}, "dim=  Leave it out"),
    ],
)
def test_settings_that_cannot_work_are_explained(planted, keywords, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.train_classifier(planted.rows(30), **keywords)


@pytest.mark.parametrize("name", ["linear", "mean"])
def test_a_device_that_plays_no_part_is_named(planted, name):
    with pytest.warns(wf.WordfieldWarning, match=f"--device .* is ignored: the {name} model"):
        wf.train_classifier(planted.rows(30), vectors=planted.vectors, model=name, device="cuda")


@pytest.mark.parametrize("name", QUICK)
def test_the_vectors_phrases_count_also_after_loading(name, tmp_path):
    words = ["New", "York", "New_York", "paris", "rome", "soup", "rice"]
    matrix = [[0, 1], [0, 1], [1, 0], [1, 0], [1, 0], [0, 1], [0, 1]]
    vectors = wf.Vectors(words, matrix, phrases=[("New", "York"), ("soup", "rice")])
    labels = {"paris": "city", "rome": "city", "soup": "food", "rice": "food"}
    rows = [(f"{word} {i}", label) for word, label in labels.items() for i in range(15)]
    wf.train_classifier(rows, vectors=vectors, model=name, output=tmp_path / "m.wf")
    model = wf.load(tmp_path / "m.wf")
    assert labels_of(model, ["new york", "york new", "new", "york"]) == ["city", "food", "food", "food"]
    assert model.predict("soup rice")["probability"] > 0.8  # It has no vector of its own, so it is not joined.


def test_training_joins_phrases_too():
    vectors = wf.Vectors(["a", "b", "a_b"], [[0, 1], [0, 1], [1, 0]], phrases=[("a", "b")])
    rows = [(f"{text} {i}", text) for text in ("a b", "b a") for i in range(20)]
    assert wf.train_classifier(rows, vectors=vectors, model="mean").held_out["accuracy"] == 1


def test_evaluation_takes_the_columns_that_training_took(planted, tmp_path):
    rows = planted.rows(60)
    lines = [f"{text},{rows[i - 1][1]},{label}\n" for i, (text, label) in enumerate(rows)]
    (tmp_path / "a.csv").write_text("".join(["text,label,corrected\n", *lines]))
    wf.train_classifier(tmp_path / "a.csv", label_column="corrected").save(tmp_path / "a.wf")
    model = wf.load(tmp_path / "a.wf")
    assert model.evaluate(tmp_path / "a.csv")["accuracy"] == 1
    assert model.evaluate(tmp_path / "a.csv", label_column="label")["accuracy"] < 0.7
