import gzip

import numpy as np
import pytest

import wordfield as wf

TEXT = "red fox runs far\nblue whale swims far\n" * 20


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    return tmp_path


@pytest.mark.parametrize("dim", [2, 700])
@pytest.mark.parametrize(
    ("name", "to"),
    [
        ("v.wf", None),
        ("v.txt", None),
        ("v.bin", None),
        ("v.tsv", None),
        ("v.parquet", None),
        ("v", "glove"),
        ("v.vec.xz", None),
        ("v.csv.bz2", None),
        ("v.wf.gz", None),
        ("static", "model2vec"),
    ],
)
def test_a_run_may_be_repeated_with_its_output_in_the_folder(folder, name, to, dim):
    notes = []
    first, second = (
        wf.train(folder, output=folder / name, to=to, dim=dim, epochs=1, progress=notes.append) for _ in "12"
    )
    assert first.words == second.words
    assert str(notes).count("earlier output") == 1


def test_no_other_output_is_text(folder, lines_of):
    expected, vectors = lines_of(folder), wf.train(folder, epochs=1)
    for name in ("n.csv", "n.parquet"):
        vectors.save_neighbours(folder / name)
    vectors.embed(["red fox"], output=folder / "e.npy")
    np.savez(folder / "counts.npz", data=vectors.matrix)
    vectors.save(folder / "v.vec")
    (folder / "v.vec.gz").write_bytes(gzip.compress((folder / "v.vec").read_bytes()))
    (folder / "v.csv").write_text('"word","d0","d1"\n"red",0.5,1.5\n')
    for suffix in ("png", "svg", "pdf", "html"):
        wf.plot(vectors, method="pca", output=folder / f"map.{suffix}")
    assert lines_of(folder) == expected


@pytest.mark.parametrize(
    "content",
    ["2024 12\nwas a fine 月\n", "1 2 3\n4 5 6\n", "prices 1.5 2.5\n", "a_metadata\n", "alpha 0.123456\n"],
)
def test_text_that_only_resembles_an_output_is_read_and_never_replaced(folder, lines_of, content):
    (folder / "b.txt").write_text(content, "utf-8")
    assert lines_of(folder)[40:] == lines_of(content.splitlines())
    with pytest.raises(wf.WordfieldError, match="also an input"):
        wf.train(folder, output=folder / "b.txt")
