import json

import numpy as np
import polars as pl
import pytest

import wordfield as wf
from wordfield.compute.row_sums import RowSums
from wordfield.studies import periods
from wordfield.studies.periods import bundled, split
from wordfield.studies.permutation import Shuffles, p_values
from wordfield.studies.uses import Contexts, Uses
from wordfield.training.vocabulary import Text

QUICK = {"dim": 10, "epochs": 5, "shuffles": 199}
FLAGS = ["--dim", 10, "--epochs", 5, "--shuffles", 199]


def listed(result):
    return {course.word for course in result.changed}


def test_swapped_words_are_found_with_their_neighbours_in_each_period(swapped):
    result = wf.changes(swapped, "year", periods=4, word="T2W0", **QUICK)
    assert listed(result) == {"t0w0", "t1w0"}
    assert [period.label for period in result.periods] == ["1900-1914", "1915-1929", "1930-1944", "1945-1959"]
    moved = next(course for course in result.changed if course.word == "t0w0")
    assert [{word[:2] for word in near} for near in moved.neighbours] == [{"t0"}, {"t0"}, {"t1"}, {"t1"}]
    assert [d > 3 * c for d, c in zip(moved.distances, moved.chance, strict=True)] == [False, False, True, True]
    assert sum(moved.counts) == swapped["text"].str.count_matches("t0w0").sum()
    (still,) = result.asked
    assert still.word == "t2w0" and still.p > 0.1 and still.score < 0.1 < moved.score
    first, last = result.periods[0].vectors, result.periods[-1].vectors
    assert last.most_similar(first["t2w0"], topn=1)[0][0].startswith("t2")  # One space.


def test_the_same_seed_gives_the_same_result(swapped):
    one, other = (wf.changes(swapped, "era", threads=2, **QUICK) for _ in range(2))
    assert one.changed == other.changed != []


def test_the_habits_of_documents_are_no_change(archive):
    """Shuffling single rows takes them for one, so the documents are found unasked, even without a column."""
    table = archive(documents=40, rows=60, habits=8).with_row_index("row").drop("year")
    assert len(wf.changes(table, "era", resample_by="row", **QUICK).changed) > 5
    result = wf.changes(table.sample(fraction=1, shuffle=True, seed=0), "era", **QUICK)
    assert (result.changed, result.settings["documents"]) == ([], "document")
    mixed = table.sort(pl.col("document").hash(1), maintain_order=True).drop("document")
    assert wf.changes(mixed, "era", **QUICK).changed == []


def test_a_topic_that_grows_common_is_no_change(archive):
    table = archive(rows=60).with_row_index("row")
    is_thinned = (pl.col("era") == "early") & pl.col("text").str.starts_with("t0") & (pl.col("row") % 8 > 0)
    result = wf.changes(table.filter(~is_thinned), "era", word="t0w0", **QUICK)
    assert result.changed == []
    assert result.asked[0].p is not None and result.asked[0].counts[1] > 4 * result.asked[0].counts[0]


def random_uses(random, periods, rates, shift=0.0):
    """A word in 80 documents, with a few strong directions, and more noise where it is rare."""
    counts = random.poisson(np.array(rates)[periods] * random.gamma(1, size=len(periods)))
    documents = np.flatnonzero(counts)
    noise = random.normal(size=(len(documents), 12)) / np.arange(1, 13) * np.sqrt(0.3 + 1 / counts[documents, None])
    means = (noise + shift * periods[documents, None]).astype(np.float32)
    return Uses(documents, counts[documents], means, np.sqrt(counts[documents], dtype=np.float32))


@pytest.mark.parametrize("rates", [(3, 3), (0.7, 12)], ids=["as common", "commoner"])
def test_p_values_keep_their_promise(rates):
    random, periods, drift = np.random.default_rng(0), np.arange(80) % 2, np.zeros((2, 12), np.float32)
    alone, any_listed = [], []
    for _ in range(150):
        shuffles = Shuffles(periods, 99, random)
        own, among_all = p_values([shuffles.test(random_uses(random, periods, rates), drift) for _ in range(10)])
        alone += own.tolist()
        any_listed.append(among_all.min() <= 0.1)
    assert 0.03 < np.mean(np.array(alone) <= 0.05) < 0.08
    assert 0.04 < np.mean(any_listed) < 0.18


def test_moving_with_the_whole_text_is_no_change():
    random, periods = np.random.default_rng(0), np.arange(80) % 2
    uses, shuffles = random_uses(random, periods, (3, 3), shift=0.4), Shuffles(periods, 199, random)
    drift = np.float32([[0.0] * 12, [0.4] * 12])
    p = [p_values([shuffles.test(uses, scale * drift)])[0][0] for scale in (0, -1, 1)]
    assert p[0] == p[1] == 1 / 200 and p[2] > 0.05


def test_mean_contexts_match_plain_loops():
    random = np.random.default_rng(0)
    ids, offsets, documents = random.integers(6, size=200), np.arange(0, 201, 10), random.integers(-1, 4, size=20)
    table, keep = random.normal(size=(5, 3)).astype(np.float32), random.random(5).astype(np.float32)
    sums = np.zeros((4, 4))
    for line, document in zip(ids.reshape(20, 10), documents, strict=True):
        line = line[line < 5] if document >= 0 else []
        for i, j in np.ndindex(len(line), len(line)):
            if line[i] == 2 and line[j] != 2 and abs(i - j) <= 3:
                sums[document] += keep[line[j]] * (4 - abs(i - j)) / 3 * np.append(table[line[j]], 1)
    text = Text(ids.astype(np.int32), offsets, np.int32([0, 1, 2, 3, 4, -1]))
    uses = Contexts(text, documents, 3, keep).uses(2, RowSums(table), 3)
    assert np.allclose(uses.means, sums[:, :3] / sums[:, 3:], atol=1e-5)


def test_bundles_keep_documents_whole_and_periods_apart():
    documents = np.repeat(np.arange(3000), 2)
    of_rows = (documents % 3 == 0).astype(np.int32)
    bundles, periods = bundled(documents, of_rows, 100, np.random.default_rng(0))
    assert len(periods) == 100 and (periods[bundles] == of_rows).all() and (bundles[::2] == bundles[1::2]).all()
    assert np.ptp(np.bincount(bundles)) <= 4


@pytest.mark.parametrize(
    ("values", "count", "breaks", "labels"),
    [
        (["10", "9", "100"], None, [], ["9", "10", "100"]),
        (["b", "a"], None, [], ["b", "a"]),
        (["1990", "1991", "1995", "2001"], None, ["1995", "1991"], ["1990", "1991", "1995-2001"]),
        (["13/01/2020", "02/02/2019", "01/03/2020"], None, ["2020-01-01"], ["02/02/2019", "13/01/2020 to 01/03/2020"]),
        (["2020-11", "2020-02", "2021-01", "2019-12"], 2, [], ["2019-12 to 2020-02", "2020-11 to 2021-01"]),
    ],
)
def test_periods_follow_the_order_of_numbers_and_dates(values, count, breaks, labels):
    assert split("when", values, np.arange(len(values)), np.full(len(values), 5000), count, breaks).labels == labels


def test_missing_years_are_left_out_as_pandas_saves_them(swapped, tmp_path):
    years = pl.when(pl.col("year") > 1900).then(pl.col("year").cast(float))
    swapped.with_columns(year=years).write_csv(tmp_path / "gaps.csv")
    with pytest.warns(wf.WordfieldWarning, match="Left out 12 rows with no value in 'YEAR'"):
        result = wf.changes(tmp_path / "gaps.csv", "YEAR", breaks=1930, **QUICK)
    assert [period.label for period in result.periods] == ["1901-1929", "1930-1959"]
    assert listed(result) == {"t0w0", "t1w0"}


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"by": "date"}, "no column 'date'. Its columns are 1 'document', 2 'year'"),
        ({"by": "year", "resample_by": "author"}, "no column 'author'"),
        ({"by": "year", "periods": 20}, "too little text for '1900-1902': 288 tokens"),
        ({"by": "year", "min_count": 5000}, "too little text: no word has 5000 uses"),
        ({"by": "year", "breaks": [2000]}, "leaves a period with no rows of 'year', which runs from 1900 to 1959"),
        ({"by": "year", "word": "t0w00"}, "Did you mean 't0w0'"),
        ({"by": "year", "resample_by": "era"}, "'era' makes 2 documents"),
        ({"by": "document"}, "cannot be put in order"),
        ({"by": "year", "alpha": 0.001}, "nothing could pass"),
        ({"by": "year", "dpi": 300}, "applies only with --plot"),
    ],
)
def test_mistakes_are_explained(swapped, keywords, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.changes(swapped, **QUICK | keywords)


def test_a_rare_word_is_shown_untested(swapped):
    rare = swapped.head(3).with_columns(text=pl.lit("t0w1 comet t0w2"))
    with pytest.warns(wf.WordfieldWarning, match="'comet' was not tested"):
        (course,) = wf.changes(pl.concat([swapped, rare]), "era", word="comet", **QUICK).asked
    assert (course.counts, course.p, course.neighbours) == ([3, 0], None, [[], []])


def test_the_command_lists_draws_and_says_when_nothing_changed(wordfield, archive, swapped, tmp_path):
    from matplotlib.image import imread

    swapped.write_csv(tmp_path / "swapped.csv")
    archive().write_csv(tmp_path / "still.csv")
    picture = ["--plot", "c.png", "--size", "5x3", "--dpi", 60, "--coordinates", "c.csv"]
    found = json.loads(wordfield("changes", "swapped.csv", "--by", "year", *FLAGS, *picture, "--json").stdout)
    assert {one["word"] for one in found["changed"]} == {"t0w0", "t1w0"}
    assert imread(tmp_path / "c.png").shape[:2] == (180, 300)
    drawn = pl.read_csv(tmp_path / "c.csv")["distance"].to_list()
    assert drawn == pytest.approx([distance for one in found["changed"] for distance in one["distances"]])
    lines = wordfield("changes", "still.csv", "--by", "era", "--word", "t0w0", *FLAGS).stdout.splitlines()
    assert lines[0].startswith("Nothing changed beyond chance") and "not beyond chance" in lines[1]
    assert lines[2].startswith("\tearly\t")
    assert "is also" in wordfield("changes", "still.csv", "--by", "era", *picture[:-1], "still.csv", ok=False).stderr


def test_the_page_has_the_periods_and_the_changed_words_first(swapped, tmp_path):
    result = wf.changes(swapped, "year", periods=2, plot=tmp_path / "c.html", **QUICK)
    data = json.loads((tmp_path / "c.html").read_text("utf-8").split('type="application/json">')[1].split("</")[0])
    assert [period["label"] for period in data["periods"]] == [period.label for period in result.periods]
    assert set(data["words"][: len(data["changed"])]) == {"t0w0", "t1w0"}


def test_a_few_rows_out_of_place_leave_a_sorted_table_its_blocks():
    assert np.bincount(periods._runs(np.r_[np.repeat([0, 1], 700), np.tile([0, 1], 6)], 12)).max() <= 40
    assert np.bincount(periods._runs(np.repeat(np.tile([0, 1], 6), 100), 12)).tolist() == [100] * 12


def test_years_sort_among_dates():
    values = ["1965年10月", "1995-01-01", "1965年3月", "1995"]
    assert [values[i] for i in periods._in_order(values)] == ["1965年3月", "1965年10月", "1995", "1995-01-01"]
