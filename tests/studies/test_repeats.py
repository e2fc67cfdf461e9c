import json
import threading
import time

import numpy as np
import pytest

import wordfield as wf
from wordfield.base.progress import Working
from wordfield.studies.resampling import _draws
from wordfield.vectors.repeats import Repeats

QUICK = {"dim": 8, "epochs": 5}


@pytest.fixture(scope="module")
def model(archive):
    return wf.train(archive(), repeats=8, **QUICK)


def width(vectors, a, b):
    found = vectors.similarity_interval(a, b)
    return found["high"] - found["low"]


def test_the_mean_has_learnt_and_its_neighbours_recur(model, topics):
    assert topics.purity(model) == 1
    found = model.similar("t0w0", topn=12)
    assert [(one["word"], one["score"]) for one in found] == model.most_similar("t0w0", topn=12)
    assert all(one["low"] < one["score"] < one["high"] for one in found)
    assert all(one["recurs"] == 1 for one in found[:9]) and max(one["recurs"] for one in found[9:]) < 1
    assert found[0]["count"] == model.counts[model.row(found[0]["word"])]
    pair = model.similarity_interval("t0w0", found[-1]["word"])
    assert (pair["low"], pair["high"]) == pytest.approx((found[-1]["low"], found[-1]["high"]), abs=1e-5)
    wider = model.similarity_interval("t0w0", found[-1]["word"], confidence=0.99)
    assert wider["low"] < pair["low"] < pair["high"] < wider["high"]


def test_intervals_cover_the_mean_over_fresh_texts():
    shares = np.random.default_rng(0).dirichlet(np.full(30, 0.5), 6)

    def intervals(seed):
        random = np.random.default_rng(seed)
        lines = [random.choice(30, 8, p=shares[topic]).astype(str).tolist() for topic in random.integers(6, size=600)]
        vectors = wf.train(lines, repeats=8, seed=seed, dim=10, epochs=15, threads=1)
        found = [vectors.similarity_interval(str(a), str(b)) for a in range(30) for b in range(a % 3, a, 3)]
        return [list(one.values()) for one in found]

    scores, lows, highs = np.array([intervals(seed) for seed in range(12)]).T
    truth = scores.mean(axis=1, keepdims=True)
    assert 0.85 < np.mean((lows <= truth) & (truth <= highs)) < 0.97


def test_the_margin_of_a_linear_statistic_is_students():
    from scipy.stats import t

    deviations = np.random.default_rng(0).normal(size=(1, 10, 2)).astype(np.float16)
    repeats = Repeats(deviations, np.ones(1, np.float32), 10**9)
    margin = repeats.margins(lambda rows: rows[..., 0], np.zeros((1, 2)), deviations.astype(np.float32), 0.9)
    assert margin == pytest.approx(t.ppf(0.95, 9) * deviations[0, :, 0].astype(float).std(ddof=1))


def test_resampling_whole_documents_shows_their_habits(archive):
    table = archive(documents=25, rows=40, habits=5)
    rows, documents = (wf.train(table, repeats=10, resample_by=by, **QUICK) for by in (None, "document"))
    pairs = [(f"t0w{word}", f"t0w{word + 1}") for word in range(9)]
    assert np.mean([width(documents, *pair) for pair in pairs]) > 1.2 * np.mean([width(rows, *pair) for pair in pairs])
    assert (documents.settings["resample_by"], documents.repeats.units) == ("document", 25)
    assert documents.provenance == rows.provenance


def test_a_word_of_one_row_is_uncertain(archive):
    vectors = wf.train([*archive()["text"], "t0w1 comet t0w2 comet t0w3 comet"], repeats=20, **QUICK)
    assert width(vectors, "comet", "t0w0") > 3 * width(vectors, "t0w1", "t0w0")


def test_each_unit_is_drawn_equally_often():
    twin, *draws = _draws(500, 20, np.random.default_rng(0))
    assert (twin == draws[0]).all() and (np.sum(draws, axis=0) == 20).all() and (np.sum(draws, axis=1) == 500).all()
    assert np.var(draws) == pytest.approx(0.95, abs=0.05)


def test_the_settings_repeat_the_model_with_any_threads(model, archive):
    again = wf.train(archive(), **model.settings | {"threads": 3})
    assert np.array_equal(again.matrix, model.matrix) and again.similar("t0w0") == model.similar("t0w0")


@pytest.mark.parametrize("settings", [{"method": "glove", "epochs": 30}, {"loss": "hierarchical", "phrases": True}])
def test_other_methods_repeat_too(archive, topics, settings):
    assert topics.purity(wf.train(archive(), repeats=3, **QUICK | settings)) > 0.9


def test_sentences_sums_and_pools_have_intervals(model):
    assert model.similarity_interval("t0w0 t0w0", "t1w0") == pytest.approx(model.similarity_interval("t0w0", "t1w0"))
    least = int(np.median(model.counts))
    found = model.similar([("t0w0", 2), model["t1w0"] / 9], "t2w0", among=model.words[::2], min_count=least, topn=3)
    assert all(one["count"] >= least and one["low"] < one["high"] and one["recurs"] > 0.3 for one in found)


def test_a_file_keeps_the_repeats(model, tmp_path):
    model.save(tmp_path / "m.wf")
    assert wf.load(tmp_path / "m.wf").similar("t0w0") == model.similar("t0w0")
    first, pair = wf.load(tmp_path / "m.wf", limit=5), model.words[:2]
    assert first.similarity_interval(*pair) == model.similarity_interval(*pair) and len(first.similar(pair)) == 3
    with pytest.warns(wf.WordfieldWarning, match="only the mean"):
        model.save(tmp_path / "m.txt")
    with pytest.raises(wf.WordfieldError, match="no intervals"):
        wf.load(tmp_path / "m.txt").similarity_interval(*pair)


def test_stopping_ends_the_threads(archive):
    def stop(event):
        if isinstance(event, Working):
            raise KeyboardInterrupt

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        wf.train(archive(), repeats=1000, progress=stop, threads=2, **QUICK)
    deadline = time.monotonic() + 30
    while set(threading.enumerate()) - before and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not set(threading.enumerate()) - before


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"repeats": 1}, "from 2 to 1,000"),
        ({"resample_by": "year"}, "applies only with --repeats"),
        ({"repeats": 3, "resample_by": "author"}, "no column 'author'"),
        ({"repeats": 3, "resample_by": "era"}, "has 2 groups"),
        ({"repeats": 3, "subwords": True}, "does not go with --subwords"),
        ({"repeats": 1000, "memory": "1M"}, "1,000 repeats of this model need"),
    ],
)
def test_mistakes_are_explained(archive, keywords, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.train(archive(), **keywords, **QUICK)


def test_the_digest_follows_the_text_and_not_its_file(tmp_path):
    (tmp_path / "a.csv").write_text('id,text\n1,"One two, three"\n2,\n3,two one\n', "utf-8-sig")
    texts = [
        tmp_path / "a.csv",
        ["one two three", "two one"],
        ["one two", "three two one"],
        ["one two four", "two one"],
    ]
    known = [wf.train(text, epochs=1, sample=0, min_count=i % 2 + 1).provenance for i, text in enumerate(texts)]
    assert known[0] == known[1] and len({one["digest"] for one in known}) == 3
    assert (known[0]["version"], known[0]["tokens"], known[0]["lines"]) == (wf.__version__, 5, 2)


def test_the_commands_give_intervals(wordfield, archive, tmp_path):
    (tmp_path / "texts").mkdir()
    for (name,), rows in archive().group_by("document"):
        (tmp_path / f"texts/{name}.txt").write_text("\n".join(rows["text"]))
    done = wordfield("train", "texts", "-o", "m.wf", "--repeats", 4, "--resample-by", "file", "--epochs", 5)
    assert "resamples of 60 groups" in done.stderr
    done = wordfield("similar", "m.wf", "t0w0", "t0w00", "--json")
    assert "Did you mean 't0w0'" in done.stderr
    assert json.loads(done.stdout)[0].keys() == {"word", "score", "low", "high", "recurs", "count"}
    assert wordfield("similar", "m.wf", "--json", stdin="t0w0\n").stdout == done.stdout
    assert "90% interval" in wordfield("similarity", "m.wf", "t0w0", "t1w0").stdout
    facts = dict(line.split("\t") for line in wordfield("info", "m.wf").stdout.splitlines())
    assert (facts["repeats"], facts["version"], len(facts["digest"])) == ("4", wf.__version__, 64)
