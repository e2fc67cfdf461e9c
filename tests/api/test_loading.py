import bz2
import gzip
import io
import lzma
import pickle
import shlex
import subprocess
import sys
import zipfile

import numpy as np
import polars as pl
import pytest

import wordfield as wf

FORMATS = ["native", "word2vec-binary", "word2vec-text", "glove", "projector", "parquet"]


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture(scope="module", params=[5, 3000])
def vectors(request):
    bits = np.random.default_rng(0).integers(2**32, size=(request.param, 4), dtype=np.uint32).view(np.float32)
    matrix = np.where(np.isfinite(bits), bits, np.float32(-0.0))
    words = ["\ufeff7", '"', "\u3000", "a\\u0041", "nan", *(f"月{i}" for i in range(request.param - 5))]
    return wf.Vectors(words, matrix, np.arange(request.param))


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, lambda data: zipped(only=data)])
def test_every_format_gives_back_the_same_bits_under_any_name(vectors, tmp_path, to, pack):
    path = tmp_path / "misleading.bin"
    vectors.save(path, to)
    path.write_bytes(pack(path.read_bytes()))
    for limit in (None, 3, 10**9):
        loaded = wf.load(path, limit=limit)
        assert loaded.words == vectors.words[:limit]
        assert loaded.matrix.tobytes() == vectors.matrix[:limit].tobytes()
        if to in ("native", "parquet"):
            assert np.array_equal(loaded.counts, vectors.counts[:limit])


@pytest.mark.filterwarnings("ignore::wordfield.WordfieldWarning")
@pytest.mark.parametrize("to", FORMATS)
def test_damage_never_gives_anything_but_vectors_or_our_error(tmp_path, to):
    random = np.random.default_rng(0)
    path = tmp_path / "a"
    wf.Vectors("abcde", random.normal(size=(5, 3)), range(5)).save(path, to)
    whole, refused = path.read_bytes(), 0
    for trial in range(200):
        damaged = bytearray(whole[: random.integers(len(whole))] if trial % 2 else whole)
        if not trial % 2:
            damaged[random.integers(len(whole))] = random.integers(256)
        path.write_bytes(damaged)
        try:
            assert len(wf.load(path))
        except wf.WordfieldError:
            refused += 1
    assert refused > 50


def test_a_zip_of_several_files_needs_a_choice(load):
    content = zipped(**{"glove/50d.txt": "a 1 2\n", "glove/100d.txt": "a 1 2 3\n", "__MACOSX/x": ""})
    with pytest.raises(wf.WordfieldError, match=r"holds 2 files.*--member.*'glove/100d.txt', 'glove/50d.txt'"):
        load(content)
    assert load(content, member="glove/50d.txt").dim == 2
    assert load(content, member="100d.txt").dim == 3
    with pytest.raises(wf.WordfieldError, match=r"no one member '300d\.txt'"):
        load(content, member="300d.txt")
    with pytest.raises(wf.WordfieldError, match="incomplete"):
        load(content[:-30])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty. Fetch"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n", "Git LFS pointer. The download"),
        (b"\n<!DOCTYPE html>\n<html>404</html>", "HTML page. The download"),
        (np.random.default_rng(0).normal(size=606).tobytes(), r"GloVe's binary output.*\.txt"),
        (pickle.dumps({"a": 1}), "is a pickle"),
        (b"It was a dark and stormy night, 3 years ago.\n", "not a file of word vectors.*wordfield train"),
        (b"a,b,0.2\nb,c,0.4\n", "one column of words.*--word-column"),
        (b"0.1\t0.2\n0.3\t0.4\n", "no words.*metadata"),
        (b"400000 100\n", "incomplete.*0 whole rows of the 400,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_with_no_vectors_is_called_what_it_is(load, content, message):
    with pytest.raises(wf.WordfieldError, match=message):
        load(content)


def test_the_export_command_for_a_pickle_works(pair, tmp_path):
    path = tmp_path / "it's my.kv"
    pair[1].save(str(path))
    with pytest.raises(wf.WordfieldError) as refusal:
        wf.load(path)
    subprocess.run([sys.executable, *shlex.split(str(refusal.value).partition("with: python")[2])], cwd=tmp_path)
    assert wf.load(tmp_path / "out.bin").words == pair[0].words


def test_projector_labels_stay_one_visible_line_each(tmp_path):
    words = ["a\tb", " ", "", "c\nd", "new york", "\\empty"]
    wf.Vectors(words, np.eye(6)).save(tmp_path / "v.tsv")
    labels = (tmp_path / "v_metadata.tsv").read_text().splitlines()
    assert len(labels) == 6
    assert all(label.strip() and "\t" not in label for label in labels)
    assert np.array_equal(np.loadtxt(tmp_path / "v.tsv", delimiter="\t"), np.eye(6))
    assert wf.load(tmp_path / "v.tsv").words == words
    with pytest.raises(wf.WordfieldError, match="at least 2"):
        wf.Vectors("a", [[1]]).save(tmp_path / "v.tsv")
    assert wf.load(tmp_path / "v.tsv").words == words


def test_other_peoples_parquet_layouts(tmp_path):
    for columns in ({"embedding": [[1.0, 2.0], [3.0, 4.0]]}, {"x": [1.0, 3.0], "y": [2.0, 4.0]}):
        pl.DataFrame({"id": [7, 8], "token": ["a", "b"], **columns}).write_parquet(tmp_path / "a")
        vectors = wf.load(tmp_path / "a")
        assert (vectors.words, vectors.matrix.tolist()) == (["a", "b"], [[1, 2], [3, 4]])
    pl.DataFrame({"text": ["a"]}).write_parquet(tmp_path / "a")
    with pytest.raises(wf.WordfieldError, match="Its columns are 'text'"):
        wf.load(tmp_path / "a")
