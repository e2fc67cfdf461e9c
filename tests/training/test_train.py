import math

import numpy as np
import pytest

import wordfield as wf
from wordfield.base.progress import Training
from wordfield.training import defaults
from wordfield.training.settings import Settings

VARIANTS = [{}, {"subwords": True}, {"loss": "hierarchical"}, {"loss": "softmax"}]
METHODS = [*({"method": name, **variant} for name in ("skipgram", "cbow") for variant in VARIANTS), {"method": "glove"}]
methods = pytest.mark.parametrize("method", METHODS, ids=lambda method: "-".join(map(str, method.values())))


def applying(method, **settings):
    """Add to a method those of the settings that it uses."""
    return method | {name: value for name, value in settings.items() if name not in Settings(**method).unused()}


@methods
@pytest.mark.parametrize("threads", [1, 2, 16])
def test_planted_topics_are_absent_before_training_and_found_after(topics, method, threads):
    words = {
        f"t{t}w{w}": "".join(np.random.default_rng([t, w]).choice(list("abcdefgh"), 6))
        for t in range(4)
        for w in range(15)
    }
    lines = [[words[word] for word in line.split()] for line in topics.lines]  # Spellings must not give the topic away.

    def purity(**settings):
        return topics.purity(wf.Vectors(words, wf.train(lines, **method, **settings)[words.values()]))

    assert purity(epochs=1, learning_rate=1e-9) < 0.5
    # With more threads than cores, Hogwild depends on the scheduler, and a rare run misplaces a few words.
    assert purity(threads=threads, epochs=20) >= (0.9 if threads > 2 else 1)


def test_a_planted_analogy_is_found():
    random = np.random.default_rng(0)
    lines = [
        f"kind{kind}hint{random.integers(3)} k{kind}f{form} form{form}hint{random.integers(3)}"
        for kind, form in zip(random.integers(8, size=20_000), random.integers(3, size=20_000), strict=True)
    ]
    vectors = wf.train(lines, window=1)
    answers = [vectors.most_similar(["k0f1", f"k{kind}f0"], ["k0f0"])[0][0] for kind in range(1, 8)]
    assert answers == [f"k{kind}f1" for kind in range(1, 8)]


@methods
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"window": 50},
        {"negative": 25},
        {"sample": 0},
        {"dim": 7},
        {"dim": 300},
    ],
    ids=str,
)
@pytest.mark.parametrize("with_runs", [False, True])
def test_ten_words_give_finite_useful_vectors(make_topics, method, settings, with_runs):
    topics = make_topics(topics=2, words=5, lines=100, length=120)
    runs = ["t0w0 " * 3000, "t1w0 " * 3000] if with_runs else []
    vectors = wf.train(topics.lines + runs, **applying(method, epochs=30, threads=1, **settings))
    assert len(vectors) == 10
    assert np.abs(vectors.matrix).max() < 50
    others = [word for word in vectors.words if not (with_runs and word.endswith("w0"))]  # Those keep to themselves.
    assert topics.purity(wf.Vectors(others, vectors[others])) >= 0.9


@methods
@pytest.mark.parametrize("run", ["t0w0 ", "t0w0 t0w1 "])
def test_every_strain_at_once_still_parts_the_topics(make_topics, method, run):
    lines = [*make_topics(topics=2, words=5, lines=100, length=120).lines, run * 4000]
    vectors = wf.train(lines, **applying(method, window=50, negative=25, sample=0, epochs=15, threads=1))
    assert np.abs(vectors.matrix).max() < 50
    assert all(vectors.most_similar(f"t1w{word}")[0][0].startswith("t1") for word in range(5))


@methods
def test_one_dimension_parts_two_topics(make_topics, method):
    corpus, parted = wf.Corpus(make_topics(topics=2, words=5).lines), 0
    for seed in range(10):  # On a line, words cannot pass each other, and about one start in twenty gets stuck.
        vectors = wf.train(corpus, **method, dim=1, seed=seed, epochs=100 if "glove" in method.values() else 30)
        assert np.isfinite(vectors.matrix).all()
        signs = [{np.sign(vectors[f"t{topic}w{word}"][0]) for word in range(5)} for topic in range(2)]
        parted += signs in ([{1}, {-1}], [{-1}, {1}])
    assert parted >= 8


@methods
def test_a_text_of_one_word_gives_a_finite_vector(method):
    vectors = wf.train(["again " * 20_000], **applying(method, window=50, sample=0, epochs=5))
    assert 0 < np.abs(vectors.matrix).max() < 50


def test_the_end_of_a_very_long_line_is_trained(topics):
    vectors = wf.train(["filler " * 200_000 + " ".join(sorted(topics.lines))])
    others = [word for word in vectors.words if word != "filler"]
    assert topics.purity(wf.Vectors(others, [vectors[word] for word in others])) > 0.95


def test_a_one_shot_iterator_trains_as_a_list_does_and_the_seed_counts(topics):
    from_list = wf.train(topics.lines, threads=1, seed=5, epochs=2)
    assert np.array_equal(wf.train(iter(topics.lines), threads=1, seed=5, epochs=2).matrix, from_list.matrix)
    assert np.array_equal(wf.train(wf.Corpus(topics.lines), threads=1, seed=5, epochs=2).matrix, from_list.matrix)
    assert not np.array_equal(wf.train(topics.lines, threads=1, seed=6, epochs=2).matrix, from_list.matrix)


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_the_loss_is_a_mean_for_each_epoch(make_topics, method):
    lines = make_topics(topics=50, words=20, lines=5000).lines
    still = wf.train(lines, method=method, epochs=2, negative=7, learning_rate=1e-9)
    assert still.losses == pytest.approx([8 * math.log(2)] * 2, rel=0.005)
    events = []
    vectors = wf.train(lines, method=method, epochs=5, sample=0, progress=events.append)
    epochs = [event for event in events if isinstance(event, Training) and event.epoch_done]
    assert [event.loss for event in epochs] == vectors.losses
    assert vectors.losses[-1] < 0.5 * vectors.losses[0]
    assert (epochs[-1].epoch, epochs[-1].fraction, epochs[-1].seconds_left) == (5, 1, 0)


def test_words_come_commonest_first_with_their_counts():
    vectors = wf.train(["b a a <unk> a b <unk> b a rare"], min_count=2)
    assert vectors.words == ["a", "b", "<unk>"]
    assert vectors.counts.tolist() == [4, 3, 2]


@pytest.mark.parametrize(
    ("corpus", "settings", "message"),
    [
        ([], {}, "0 tokens"),
        (["", "..."], {}, "0 tokens"),
        (["a b a"], {"min_count": 5}, "3 tokens, and the highest count is 2. Lower --min-count"),
        (["a b", "a c"], {"min_count": 2}, "No line holds two words"),
        (["one", "two"] * 10, {}, "no line holds more than one token"),
        ([["a whole sentence"], ["and another"]], {}, "the first is 'a whole sentence'"),
        (["a b c"], {"sample": 1e-12}, "Subsampling left no"),
        (["a b"], {"dim": 0}, "--dim"),
        (["a b"], {"dim": 2.5}, "--dim"),
        (["a b"], {"learning_rate": math.nan}, "--learning-rate"),
        (["a b"], {"method": "bert"}, "--method"),
        (["a b"], {"tokenizer": "bpe"}, "--tokenizer"),
        (["a b"], {"encoding": "klingon"}, "--encoding"),
        (["a b"], {"method": "glove", "subwords": True}, "--subwords .* only with --method skipgram or cbow"),
        (["a b"], {"loss": "softmax", "negative": 5}, "--negative .* only with --loss negative"),
        (["a b"], {"subwords": True, "min_n": 4, "max_n": 3}, "--max-n"),
        ([list(map(str, range(5001)))], {"loss": "softmax", "min_count": 1}, "every word at every step.* 5,000 words"),
        (["a b"], {"vector_size": 5}, "Use dim="),
        (["a b"], {"colour": 5}, "no setting 'colour'"),
    ],
)
def test_mistakes_are_explained(corpus, settings, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.train(corpus, **settings)


def test_divergence_is_an_error(topics):
    with pytest.raises(wf.WordfieldError, match="Lower --learning-rate"):
        wf.train(topics.lines, learning_rate=1, negative=100, window=20, sample=0)


def test_defaults_follow_the_size_of_the_corpus():
    def plan_for(tokens, distinct):
        counts = np.ceil(tokens / np.log(distinct) / np.arange(1, distinct + 1)).astype(np.int64)
        corpus = wf.Corpus([])
        corpus.counts = counts
        min_count = defaults.min_count(corpus)
        return defaults.adapt(Settings(), corpus, min_count, counts[counts >= min_count])

    page, novel, billion = plan_for(400, 250), plan_for(150_000, 20_000), plan_for(10**9, 3_000_000)
    assert page.epochs > novel.epochs > billion.epochs >= 2
    assert page.sample > novel.sample > billion.sample
    assert 1 == page.min_count < novel.min_count < billion.min_count
    assert page.dim <= novel.dim < billion.dim


def test_max_words_keeps_exactly_the_commonest_even_if_they_are_rare():
    text = ["a " * 9000 + "b b c d e"]
    assert wf.train(text, max_words=4, epochs=1).words == ["a", "b", "c", "d"]
    assert wf.train(text, max_words=4, min_count=2, epochs=1).words == ["a", "b"]


@methods
def test_a_model_comes_back_whole_and_its_settings_repeat_the_run(topics, method, tmp_path):
    vectors = wf.train(topics.lines, **method, epochs=2, threads=1)
    vectors.save(tmp_path / "m.wf")
    for again in (wf.load(tmp_path / "m.wf"), wf.train(topics.lines, **vectors.settings)):
        assert again.info() == vectors.info()
        assert again.predict_context("t1w1") == vectors.predict_context("t1w1")
        assert np.array_equal(again.output_vectors, vectors.output_vectors)
        assert np.array_equal(again.look_up(["t1w1", "t1w1x"])[0], vectors.look_up(["t1w1", "t1w1x"])[0])


@methods
def test_predicted_contexts_approach_the_true_chances(method):
    lines = ["hot tea"] * 600 + ["hot sun"] * 300 + ["hot dog"] * 100 + [f"a{i} b{i}" for i in range(20)] * 50
    vectors = wf.train(np.random.default_rng(0).permutation(lines).tolist(), **applying(method, sample=0, epochs=200))
    chances = dict(vectors.predict_context("hot", topn=99))
    assert sum(chances.values()) == pytest.approx(1)
    if method["method"] == "glove":  # It never sees the pairs that do not occur, so only the proportions hold.
        chances = {word: chances[word] / (chances["tea"] + chances["sun"] + chances["dog"]) for word in chances}
    assert [chances[word] for word in ("tea", "sun", "dog")] == pytest.approx([0.6, 0.3, 0.1], abs=0.07)


def test_the_softmax_is_the_textbook_one_on_the_vectors_as_they_are(topics):
    vectors = wf.train(topics.lines, loss="softmax", epochs=1)
    scores = np.exp(vectors.output_vectors @ vectors["t0w0"])
    expected = dict(zip(vectors.words, scores / scores.sum(), strict=True))
    assert dict(vectors.predict_context("t0w0", topn=60)) == pytest.approx(expected, rel=1e-4)


def test_skipgram_pairs_close_over_unknown_words():
    vectors = wf.train(["the cat sat"] * 3, window=1)
    assert vectors.skipgram_pairs("The fat cat sat.") == [
        ("the", "cat"),
        ("cat", "the"),
        ("cat", "sat"),
        ("sat", "cat"),
    ]
    assert ("the", "sat") in vectors.skipgram_pairs(["the", "cat", "sat"], window=2)


def test_none_stands_for_a_setting_s_default(topics):
    assert wf.train(topics.lines[:100], seed=None, method=None, epochs=1).settings["seed"] == 1
