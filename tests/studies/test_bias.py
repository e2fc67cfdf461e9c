import json
import statistics

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cosine
from scipy.stats import permutation_test

import wordfield as wf


@pytest.fixture(scope="module")
def compass():
    rows = {"he": (-1, 1, 0), "she": (1, 1, 0), "Man": (-5, 0, 5), "Woman": (5, 0, 5)}
    rows |= {"king": (-3, 4, 0), "queen": (4, 0, 3), "stone": (0, 1, 1), "aunt": (1, 0, 0)}
    return wf.Vectors(rows, list(rows.values()), [90, 80, 70, 60, 50, 40, 30, 2])


def scores(positions):
    return [(one["word"], round(one["score"], 6)) for one in positions]


def test_an_axis_runs_from_the_first_words_to_the_second(compass):
    with pytest.warns(wf.WordfieldWarning, match="'unicorn' is not in the vocabulary"):
        found = wf.axis(compass, ["queen", "unicorn", "king", "stone"], pair=["he:she", ("man", "woman")])
    assert scores(found) == [("king", -0.6), ("stone", 0), ("queen", 0.8)]
    assert scores(wf.axis(compass, pair=["he:she", "Man:Woman"], topn=1)) == [("king", -0.6), ("aunt", 1)]
    assert wf.axis(compass, pair="he:she", topn=1, min_count=10)[1] == {
        "word": "queen",
        "score": pytest.approx(0.8),
        "count": 40,
    }


@pytest.mark.parametrize(
    ("pair", "message"), [("he", "two words"), ("he:hse", "Did you mean"), (["he:she", "she:he"], "cancel out")]
)
def test_a_bad_pair_is_explained(compass, pair, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.axis(compass, "king", pair=pair)


@pytest.mark.parametrize("sizes", [(6, 6), (4, 7), (15, 15)])
def test_weat_matches_the_papers_formulas_and_scipys_test(pair, sizes):
    vectors, words = pair[0], iter(pair[0].words[40:])
    x, y, a, b = ([next(words) for _ in range(size)] for size in (*sizes, 5, 8))

    def leaning(word):
        near = [[1 - cosine(vectors[word], vectors[other]) for other in some] for some in (a, b)]
        return float(np.mean(near[0]) - np.mean(near[1]))

    first, second = list(map(leaning, x)), list(map(leaning, y))
    result = wf.weat(vectors, [x, y], [a, b])
    effect = (statistics.mean(first) - statistics.mean(second)) / statistics.stdev(first + second)
    assert result["effect_size"] == pytest.approx(effect, abs=1e-5)
    theirs = permutation_test(
        (first, second), lambda x, y, axis: x.sum(axis) - y.sum(axis), alternative="greater", n_resamples=50_000, rng=0
    )
    assert result["exact"] == (sizes[0] < 15)
    assert result["p"] == pytest.approx(theirs.pvalue, abs=1e-9 if result["exact"] else 0.01)


def test_weat_refuses_a_word_on_both_sides_and_a_list_with_no_known_word(compass):
    with pytest.raises(wf.WordfieldError, match="Both lists of targets hold 'king'"):
        wf.weat(compass, [["king"], ["KING", "queen"]], [["he"], ["she"]])
    with pytest.raises(wf.UnknownWordError, match="elf"):
        wf.weat(compass, [["king"], ["elf"]], [["he"], ["she"]])


def test_the_commands_give_intervals_and_a_picture(wordfield, archive, tmp_path):
    wf.train(archive(), repeats=5, dim=8, epochs=5).save(tmp_path / "m.wf")
    for name, topic, words in (("x", 0, "0123"), ("y", 1, "0123"), ("a", 0, "456"), ("b", 1, "456")):
        (tmp_path / name).write_text("".join(f"t{topic}w{word}\r\n" for word in words), "utf-8-sig")
    result = json.loads(wordfield("weat", "m.wf", "--targets", "x", "y", "--attributes", "a", "b", "--json").stdout)
    assert 1.5 < result["low"] < result["effect_size"] < result["high"] and result["p"] == 1 / 70
    picture = ["--plot", "a.svg", "--coordinates", "a.csv"]
    found = json.loads(wordfield("axis", "m.wf", "--pair", "t0w0:t1w0", "-n", 3, *picture, "--json").stdout)
    assert [one["word"][:2] for one in found] == ["t0"] * 3 + ["t1"] * 3
    assert all(one["low"] < one["score"] < one["high"] for one in found)
    assert pl.read_csv(tmp_path / "a.csv")["low"].to_list() == pytest.approx([one["low"] for one in found])
    assert "90% interval" in (tmp_path / "a.svg").read_text("utf-8")
