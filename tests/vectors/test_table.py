import csv

import numpy as np
import polars as pl
import pytest

import wordfield as wf
from wordfield.formats import neighbour_table
from wordfield.vectors import search


@pytest.mark.parametrize(("name", "step"), [("all.csv", 1), ("some.parquet", 3)])
def test_the_table_is_that_of_plain_numpy(pair, tmp_path, monkeypatch, name, step):
    monkeypatch.setattr(search, "_BLOCK_SCORES", 200_000)
    monkeypatch.setattr(neighbour_table, "_PART_ROWS", 2000)
    vectors, words = pair[0], np.array(pair[0].words)
    assert vectors.save_neighbours(tmp_path / name, 5, among=None if step == 1 else words[::step]) == 15_000
    units = vectors.matrix / np.linalg.norm(vectors.matrix, axis=1, keepdims=True)
    scores = (units @ units.T - 9 * np.eye(len(units), dtype=np.float32))[:, ::step]
    best = np.argsort(-scores)[:, :5]
    table = (pl.read_csv if step == 1 else pl.read_parquet)(tmp_path / name)
    assert table["item"].to_list() == words.repeat(5).tolist()
    assert table["rank"].to_list() == [1, 2, 3, 4, 5] * 3000
    assert np.mean(table["neighbour"].to_numpy() == words[::step][best].ravel()) > 0.999  # Rounding may swap a tie.
    assert table["score"].to_numpy() == pytest.approx(np.take_along_axis(scores, best, 1).ravel(), abs=1e-5)


def test_cells_stay_text(tmp_path):
    formulas = ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", " =1", "'=1"]
    plain = ['a "b", c\nd', "鞋", "shoe", "123", "'tis"]
    altered = ["00123", "1E5", "MARCH1", "3-4", "1234567890123456", "12-MAR", "1-Jan", "50%", "$5", "(12)", "5 PM"]
    altered += ["1. Okt", "1月2日", "TRUE", "#N/A", "SKU-001", "-7", "-0.5"]
    words = formulas + plain + altered
    vectors = wf.Vectors(words, np.random.default_rng(0).normal(size=(len(words), 4)))

    def cells(**options):
        with pytest.warns(wf.WordfieldWarning, match=r"before 7 ids.*Parquet"):
            vectors.save_neighbours(tmp_path / "out.csv", 99, **options)
        assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
        with open(tmp_path / "out.csv", newline="", encoding="utf-8-sig") as file:
            return {row[name] for row in csv.DictReader(file) for name in ("item", "neighbour")}

    safe = ["'" + word for word in formulas] + plain
    assert cells() == {*safe, *altered}
    assert cells(excel=True) == {*safe, *(f'="{word}"' for word in altered)}


def test_stock_by_number_or_file_and_rows_that_have_no_neighbour(tmp_path):
    vectors = wf.Vectors(["1", "2", "3", "1 2"], [[1, 0], [1, 1], [0, 0], [0, 1]])
    (tmp_path / "stock.txt").write_text("2\r\n\r\n1 3\r\n")
    with pytest.warns(wf.WordfieldWarning, match="1 unknown word"):
        vectors.save_neighbours(tmp_path / "a.parquet", among=tmp_path / "stock.txt")
    vectors.save_neighbours(tmp_path / "b.parquet", among=np.array([2]))
    for name in ("a.parquet", "b.parquet"):
        assert pl.read_parquet(tmp_path / name).select("item", "neighbour").rows() == [("1", "2"), ("1 2", "2")]
    assert wf.Vectors(["a"], [[1]]).save_neighbours(tmp_path / "none.csv") == 0
    with pytest.raises(wf.WordfieldError, match=r"\.csv or a \.parquet"):
        vectors.save_neighbours(tmp_path / "out.xlsx")


def in_stock(folder, content):
    vectors = wf.Vectors(list(map(str, range(40))), np.random.default_rng(0).normal(size=(40, 4)))
    (folder / "stock.csv").write_text(content)
    vectors.save_neighbours(folder / "out.parquet", among=folder / "stock.csv")
    return set(pl.read_parquet(folder / "out.parquet")["neighbour"])


@pytest.mark.parametrize(
    "content",
    [
        ",Artikel\n0,31\n1,32\n2,32\n",
        "Artikel\n31\n32\n",
        ",qty\n31,1\n32,2\n",
        "on shelf,item\n3,31\n5,32\n7,32\n",
        "id,product_id\n1,31.0\n2,\n3,32.0\n",
        "31,red\n32,blue\n",
    ],
)
def test_row_numbers_and_quantities_are_not_the_stock(tmp_path, content):
    assert in_stock(tmp_path, content) == {"31", "32"}


def test_two_columns_that_fit_are_refused(tmp_path):
    with pytest.raises(wf.WordfieldError, match="not clear which column"):
        in_stock(tmp_path, "3,31\n5,32\n")
