import json
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import wordfield as wf
from wordfield.sources.tables.table import Table

pytestmark = pytest.mark.filterwarnings("ignore:.*title row")

LOG = {"visit": ["7", "07", "7", "07", "7", "7"], "time": [10, 2, 9, 1, 100, 9]}
LOG["item"] = ["00123", "Ab3", "SKU-001", "aB3", "red, big shoe", "NZ"]
VISITS = [["SKU-001", "NZ", "00123", "red, big shoe"], ["aB3", "Ab3"]]
FLAGS = {"group_by": "visit", "order_by": "time", "column": "item"}


@pytest.mark.parametrize("writer", ["csv", "parquet", "ndjson", "json"])
def test_events_become_sequences_of_ids_as_written(tmp_path, lines_of, writer):
    frame = pl.DataFrame(LOG)
    for name, part in (("a", frame[:3]), ("b", frame[3:])):  # A visit goes on in the next file.
        getattr(part, f"write_{writer}")(tmp_path / f"{name}.{writer}")
    assert lines_of(tmp_path, **FLAGS) == VISITS


def test_frames_records_integers_and_lists(lines_of):
    assert lines_of(pd.DataFrame(LOG), **FLAGS) == lines_of(pl.DataFrame(LOG).to_dicts(), **FLAGS) == VISITS
    assert lines_of(pd.DataFrame({"user": [1, 2, 1, 1], "id": [5, 6, None, 4]}), group_by="user") == [["5", "4"], ["6"]]
    baskets = pl.DataFrame({"user": [1, 1], "day": [datetime(2024, 2, 1), datetime(2024, 1, 1)], "ids": [[1, 2], [3]]})
    assert lines_of(baskets, group_by="user", order_by="day") == [["3", "1", "2"]]
    assert lines_of(pl.DataFrame(LOG), stop_words=["NZ", "ab3"], **FLAGS) == [[VISITS[0][0], *VISITS[0][2:]], VISITS[1]]


def test_a_list_column_of_ids_needs_no_flag(tmp_path, lines_of):
    frame = pl.DataFrame({"visit": [1, 2, 3], "items": [*VISITS, None]})
    frame.write_parquet(tmp_path / "a.parquet")
    frame.write_ndjson(tmp_path / "a.jsonl")
    for name in ("a.parquet", "a.jsonl"):
        assert lines_of(tmp_path / name, column="items") == [*VISITS, []]
        assert wf.Corpus(tmp_path / name, column="items").tokenizer.name == "whitespace"
    assert lines_of(frame, column="items", tokenizer="words")[1] == ["ab3", "ab3"]


@pytest.mark.parametrize(
    "times",
    [
        ["9", "10", "100"],
        ["-1.5", "2", "1e3"],
        ["1700000000000000001", "1700000000000000002", "1700000000000000003"],
        ["2024-01-01", "2024-01-01T00:00:00.5Z", "2024-01-01 9:05"],
        ["2024-01-01T12:00:00+08:00", "2024-01-01 05:00:00 UTC", "2024-01-01 01:00:00-05"],
        ["2024/9/30 9:05", "2024/9/30 10:05", "2024/10/1 0:00"],
        ["12/31/2023 9:00 AM", "12/31/2023 1:00 PM", "1/2/2024 12:00 AM"],
        ["13.01.24", "01.02.24", "02.02.24"],
        ["1/2/2024 9:00", "1/2/2024 10:00", "1/2/2024 11:00"],
        ["2024年9月30日", "2024年10月1日 8:00", "2024年10月1日 10:00"],
        ["30/Sep/2024:23:59:59 +0000", "01/Oct/2024:00:00:00 +0000", "1 Dec 2024"],
        [f"2024-01-01 10:00:00{fraction}" for fraction in ("", ".123456", ".200")],
        ["2024-01-01 10:00:00.100", "2024-01-01 10:00:00.100001", "2024-01-01 10:00:01"],
        ["9:59", "10:00", "10:00:01"],
        ["24-12-31 23:50", "24-12-31 23:55", "25-01-01 00:01"],
        ["24/05/31", "24/06/01", "24/06/02"],
        ["31/05/24", "01/06/24", "02/06/24"],
        ["12/31/23", "1/1/24", "1/2/24"],
        ["May 13, 2024 11:40 AM", "May 13, 2024, 01:05:00\u202fPM", "September 1, 2024"],
        ["Mon, 13 May 2024 15:40:00 GMT", "Mon May 13 2024 15:40:00 GMT-0100 (Azores)", "1 June 2024"],
        ["2024-05-13 15:40:00,123", "2024-05-13 15:40:01 +0000 UTC", "20240513T154002Z"],
        ["2024/05/13 上午11:00:00", "2024/05/13 下午01:00:00", "2024年05月13日 15时40分00秒"],
        ["45425,5", "45425,654", "45426"],
        ["0 days 23:00:00", "2 days 01:00:00.5", "10 days 00:00:00"],
    ],
)
def test_times_are_ordered_by_what_they_mean(lines_of, times):
    log = [{"visit": 1, "time": times[i], "item": i} for i in (2, 0, 1)]
    assert lines_of(log, **FLAGS) == [["0", "1", "2"]]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["1/2/2024", "2/1/2024"], "month first"),
        (["23/05/24", "24/05/23"], "year first"),
        (["999", "1,234"], "'1,234'"),
        (["1", "soon"], "'soon'"),
    ],
)
def test_times_with_no_sure_order_are_refused(times, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.Corpus([{"visit": 1, "time": time, "item": "a"} for time in times], **FLAGS)


def test_a_csv_reads_the_same_once_a_quote_ends_the_quick_way(tmp_path, lines_of, monkeypatch):
    monkeypatch.setattr(Table.batches, "__defaults__", (2,))
    text = 'visit,item\n1, a \n\n2\n1 ,b\n 1 , c \n1,"d,\ne"\n1,f,,\n'
    (tmp_path / "log.csv").write_text(text)
    assert lines_of(tmp_path / "log.csv", group_by="visit") == [["a", "b", "c", "d,\ne", "f"], []]
    (tmp_path / "log.csv").write_text("visit,item\n" + "1,a\n" * 4 + "1,a,b\n")
    with pytest.raises(wf.WordfieldError, match="line 6: 3 fields"):
        wf.Corpus(tmp_path / "log.csv", group_by="visit")


@pytest.mark.parametrize("items", [12, 200])
def test_a_small_catalogue_learns_its_categories_and_keeps_every_item(items):
    random = np.random.default_rng(0)
    visit = np.arange(20_000) // 4
    item = random.integers(items // 4, size=5000)[visit] * 4 + random.integers(4, size=len(visit))
    log = pl.DataFrame({"visit": [*visit, 0], "item": [*item, 999]})
    vectors = wf.train(log, group_by="visit")
    assert "999" in vectors
    known = list(map(str, range(items)))
    nearest = vectors.most_similar_many(known, topn=3, among=known)
    assert all(int(other) // 4 == item // 4 for item in range(items) for other, _ in nearest[item])


def test_events_with_no_visit_are_not_one_visit(tmp_path, lines_of):
    (tmp_path / "log.csv").write_text("Clicks\n\nVisit;Time;Item\n;1;a\nNULL;2;b\n1;;c\n;;\n1;2;d\n1;3;\n1;1;e\n")
    with pytest.warns(wf.WordfieldWarning, match="Left out 3 events"):
        assert lines_of(tmp_path / "log.csv", **FLAGS) == [["e", "d"]]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"order_by": "time"}, "only with --group-by"),
        ({"group_by": "visit"}, "which column"),
        (FLAGS | {"group_by": "user"}, "no column 'user'"),
        (FLAGS | {"tokenizer": "words"}, "ids stay as written"),
    ],
)
def test_mistakes_are_named(flags, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.Corpus(pl.DataFrame(LOG), **flags)


def test_from_log_to_table(tmp_path, wordfield):
    pl.DataFrame(LOG).write_csv(tmp_path / "log.csv")
    (tmp_path / "stock.csv").write_text("count,id\n1,00123\n2,aB3\n")
    flags = ["log.csv", "--group-by", "visit", "--order-by", "time", "--column", "item"]
    assert wordfield("tokenize", *flags).stdout == "SKU-001 NZ 00123 red,␣big␣shoe\naB3 Ab3\n"
    wordfield("train", *flags, "--window", "all", "--noise-power", "-0.5", "-o", "shop.wf")
    done = wordfield("neighbours", "shop.wf", "--among", "stock.csv", "-o", "out.parquet", "--json")
    assert json.loads(done.stdout)["rows"] == 10
    table = pl.read_parquet(tmp_path / "out.parquet")
    assert (set(table["item"]), set(table["neighbour"])) == (set(LOG["item"]), {"00123", "aB3"})


def test_missing_values_as_r_and_databases_write_them_are_no_visit_and_no_item(tmp_path, lines_of):
    (tmp_path / "a.csv").write_text("visit,item\n1,7\nNA,8\n1,NULL\n1,NA\nNA,9\n")
    with pytest.warns(wf.WordfieldWarning) as warnings:
        assert lines_of(tmp_path / "a.csv", group_by="visit", column="item") == [["7"]]
    assert "Left out 2 events" in str(warnings[0].message)
    assert "took 'NULL', 'NA' as missing in 2 cells" in str(warnings[1].message)


@pytest.mark.parametrize("value", ["NA", "None", "nan", "N/A", "null"])
def test_an_item_that_may_be_missing_or_real_needs_the_flag(lines_of, value):
    log = pl.DataFrame({"visit": 1, "item": ["A1", value, "B2"]})
    with pytest.raises(wf.WordfieldError, match=f"holds '{value}'.*--missing"):
        wf.Corpus(log, group_by="visit")
    assert lines_of(log, group_by="visit", missing="") == [["A1", value, "B2"]]
    assert lines_of(log, group_by="visit", missing=value) == [["A1", "B2"]]


def test_na_is_an_item_beside_country_codes_and_a_visit_if_asked(lines_of):
    with pytest.warns(wf.WordfieldWarning, match="'NA', which is kept"):
        assert lines_of(pl.DataFrame({"visit": 1, "item": ["NZ", "NA"]}), group_by="visit") == [["NZ", "NA"]]
    assert lines_of(pl.DataFrame({"visit": "NA", "item": ["a", "b"]}), group_by="visit", missing="") == [["a", "b"]]


def test_whole_numbers_saved_as_floats_are_the_same_ids_but_versions_stay(tmp_path, lines_of):
    pd.DataFrame({"visit": [1, 1, None], "item": [101, None, None]}).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "b.csv").write_text("visit,item\n1,101\n")
    with pytest.warns(wf.WordfieldWarning, match="as whole numbers"):
        assert lines_of(tmp_path, group_by="visit") == [["101", "101"]]
    (tmp_path / "b.csv").write_text("visit,item\n1.0,101.1\n1.0,2.0\n")
    assert lines_of(tmp_path, group_by="visit") == [["101.0", "101.1", "2.0"]]


def test_a_spark_folder_and_joined_logs(tmp_path, lines_of):
    (tmp_path / "_SUCCESS").write_text('{"committer": "magic"}')
    (tmp_path / "part-0.csv").touch()
    (tmp_path / "part-1.csv").write_text("\ufeffvisit,time,item\n1,2,b\n\ufeffvisit,time,item\n1,1,item\n", "utf-8")
    assert lines_of(tmp_path, **FLAGS) == [["item", "b"]]


def test_a_column_of_timedeltas(lines_of):
    log = pd.DataFrame({"visit": 1, "time": pd.to_timedelta([240, 1, 48], unit="h"), "item": list("cab")})
    assert lines_of(log, **FLAGS) == lines_of(pl.DataFrame(log.to_dict("list")), **FLAGS) == [list("abc")]


def test_ids_keep_their_point_where_nothing_shows_that_pandas_wrote_it(tmp_path, lines_of):
    (tmp_path / "a.csv").write_text("visit,item\n1,1.0\n1,2.0\n")
    assert lines_of(tmp_path, group_by="visit") == [["1.0", "2.0"]]
    (tmp_path / "b.csv").write_text("visit,item\n1,2\n")
    with pytest.warns(wf.WordfieldWarning, match="2 items such as '1.0'"):
        assert lines_of(tmp_path, group_by="visit") == [["1", "2", "2"]]
    (tmp_path / "a.csv").write_text("visit,item\n1,2.0\n1,2\n")
    with pytest.warns(wf.WordfieldWarning, match="1 item such as '2.0'"):
        assert lines_of(tmp_path / "a.csv", group_by="visit") == [["2", "2"]]


def test_a_year_of_two_digits_is_not_far_in_the_future(tmp_path):
    (tmp_path / "log.csv").write_text("visit,time,item\n1,3/15/24,c\n1,3/15/65,a\n1,3/15/99,b\n")
    assert list(wf.tokenize(tmp_path / "log.csv", group_by="visit", order_by="time", column="item")) == [[*"abc"]]


def test_large_baskets_get_a_wide_window_unless_they_have_an_order():
    events = [{"visit": i // 15, "time": i, "item": f"sku{i % 600}"} for i in range(3000)]
    options = {"group_by": "visit", "column": "item", "epochs": 1}
    assert [wf.train(events, order_by=order, **options).settings["window"] for order in (None, "time")] == [20, 5]
