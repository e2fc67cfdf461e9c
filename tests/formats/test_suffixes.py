"""A file is in the format that its suffix names, or is not written."""

import bz2
import gzip
import lzma
import os

import numpy as np
import pandas as pd
import polars as pl
import pytest

import wordfield as wf

WORDS, MATRIX = ["a", "b,c", "月", "007"], np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)


@pytest.fixture
def vectors():
    return wf.Vectors(WORDS, MATRIX, [4, 3, 2, 1])


def test_csv_is_a_table_that_pandas_and_we_read(vectors, tmp_path):
    vectors.save(tmp_path / "v.CSV")
    table, loaded = pd.read_csv(tmp_path / "v.CSV", dtype={"word": str}), wf.load(tmp_path / "v.CSV")
    assert table["word"].tolist() == loaded.words == WORDS and loaded.counts.tolist() == [4, 3, 2, 1]
    assert np.array_equal(table[["d0", "d1", "d2"]].to_numpy(np.float32), MATRIX)
    assert np.array_equal(loaded.matrix, MATRIX)


@pytest.mark.parametrize("name", ["v.vec", "v.bin", "v.wf", "v.csv", "v.tsv"])
@pytest.mark.parametrize(("suffix", "library"), [(".gz", gzip), (".bz2", bz2), (".XZ", lzma)])
def test_a_second_suffix_compresses_the_format_of_the_first(vectors, tmp_path, name, suffix, library):
    vectors.save(tmp_path / (name + suffix))
    assert np.array_equal(wf.load(tmp_path / (name + suffix)).matrix, MATRIX)
    vectors.save(tmp_path / name)
    assert len(library.decompress((tmp_path / (name + suffix)).read_bytes())) == (tmp_path / name).stat().st_size


def test_embed_writes_a_row_for_each_document_in_each_format(vectors, tmp_path):
    readers = {
        "e.npy": np.load,
        "e.parquet": lambda path: pl.read_parquet(path)["vector"].to_numpy(),
        "e.csv.gz": lambda path: pd.read_csv(path).to_numpy(np.float32),
    }
    for name, read in readers.items():
        vectors.embed(["月", "a"], output=tmp_path / name)
        assert np.array_equal(read(tmp_path / name), MATRIX[[2, 0]])


@pytest.mark.parametrize("suffix", [".json", ".xlsx", ".pkl", ".zip", ".pt.gz"])
def test_other_well_known_suffixes_are_refused_before_any_work(vectors, tmp_path, suffix):
    path, unread = tmp_path / f"out{suffix}", iter(pytest.fail, None)
    for write in (
        lambda: vectors.save(path),
        lambda: vectors.embed(unread, output=path),
        lambda: wf.train(unread, output=path),
        lambda: wf.train_classifier(unread, output=path),
        lambda: wf.train_language_model(unread, output=path),
        lambda: wf.train_classifier([("a", "x"), ("b", "y")] * 3).save(path),
        lambda: wf.cooccur(["a b"]).save(path),
    ):
        with pytest.raises(wf.WordfieldError, match="Give it one of the suffixes"):
            write()
    assert os.listdir(tmp_path) == []


def test_an_unusual_suffix_is_native_and_a_named_format_overrides_any(vectors, tmp_path):
    vectors.save(tmp_path / "news.2024")
    vectors.save(tmp_path / "v.npy", to="glove")
    assert wf.load(tmp_path / "news.2024").counts is not None
    assert (tmp_path / "v.npy").read_text("utf-8").startswith("a ")
