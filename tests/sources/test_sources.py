import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest

import wordfield as wf

TEXTS = ["Red fox runs", "blue whale swims far"]
TOKENS = [["red", "fox", "runs"], ["blue", "whale", "swims", "far"]]
BYTES = "\n".join(TEXTS).encode()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        BYTES,
        b"\xef\xbb\xbf  Red\tfox runs \r\nblue whale swims far\r\n",
        BYTES.replace(b"\n", b"\r"),
        gzip.compress(BYTES),
        bz2.compress(BYTES),
        lzma.compress(BYTES),
        zipped({"b.csv": "id,text\n1," + TEXTS[1], "a.txt": TEXTS[0], "__MACOSX/._a.txt": "\0"}),
    ],
    ids=range(7),
)
def test_files_are_read_by_their_content(tmp_path, lines_of, data):
    (tmp_path / "a[1]").write_bytes(data)
    assert lines_of(str(tmp_path / "a[1]")) == TOKENS


def test_files_are_read_in_sorted_order_and_their_lines_stay_apart(tmp_path, lines_of):
    (tmp_path / "b").mkdir()
    (tmp_path / "b/x.txt").write_text(TEXTS[1])
    (tmp_path / "a.txt").write_text(TEXTS[0])
    (tmp_path / ".DS_Store").write_bytes(b"\0\xff")
    (tmp_path / "b/loop").symlink_to(tmp_path)
    assert lines_of(tmp_path) == TOKENS
    assert lines_of([tmp_path / "b/x.txt", tmp_path / "a.txt"]) == TOKENS


def reused_list():
    tokens = []
    for line in TOKENS:
        tokens[:] = line
        yield tokens


@pytest.mark.parametrize(
    "make",
    [
        lambda: TEXTS,
        lambda: map(str.upper, TEXTS),
        lambda: io.StringIO("\n".join(TEXTS)),
        lambda: iter(TOKENS),
        reused_list,
        lambda: np.array(TEXTS),
        lambda: pd.Series(TEXTS),
        lambda: pd.Series(TOKENS),
        lambda: pl.Series(TEXTS),
        lambda: pl.Series(TOKENS),
        lambda: pd.DataFrame({"id": [1, 2], "story": TEXTS}),
        lambda: pl.DataFrame({"id": [1, 2], "story": TEXTS}),
        lambda: [{"id": 1, "story": text} for text in TEXTS],
    ],
)
def test_python_sources(lines_of, make):
    assert lines_of(make()) == TOKENS


def test_missing_values_are_empty_lines_and_are_counted(lines_of):
    events = []
    assert lines_of(["a b", None, float("nan"), pd.NA, "nan"], progress=events.append) == [
        ["a", "b"],
        [],
        [],
        [],
        ["nan"],
    ]
    assert any("Found 3 rows" in str(event) for event in events)


def test_numbers_in_token_lists_are_ids(lines_of):
    assert lines_of([[1, 22], np.array([3, 1])]) == [["1", "22"], ["3", "1"]]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.txt", "no such file"),
        ("", "no such file"),
        ("a whole sentence " * 100, "put it in a list"),
        ([__file__], "pathlib.Path"),
        ({"a": "b"}, "not dict"),
        (7, "not int"),
        ([b"bytes"], "one is bytes"),
        ([[["too", "deep"]]], "more than strings"),
        ([["half\ud83d"]], "not a character"),
    ],
    ids=range(9),
)
def test_mistaken_sources_are_explained(source, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.Corpus(source)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_other_encodings_are_an_error_until_named(tmp_path, lines_of, encoding):
    path = tmp_path / "zh.txt"
    path.write_text("我们 学习\n", encoding)
    with pytest.raises(wf.WordfieldError, match=r"zh.txt, line 1: .*--encoding"):
        wf.Corpus(path)
    assert lines_of(path, encoding=encoding) == [["我们", "学习"]]


@pytest.mark.parametrize("good_lines", [65, 200_000])
@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_stray_byte_is_reported_with_its_line(tmp_path, good_lines, name):
    path = tmp_path / name
    path.write_bytes("é good line\r\n".encode() * good_lines + b"bad \xf0 byte\nmore\n")
    with pytest.raises(wf.WordfieldError, match=f"line {good_lines + 1:,}: .*--encoding-errors"):
        wf.Corpus(path)
    assert len(wf.Corpus(path, encoding_errors="replace")) == good_lines + 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (gzip.compress(BYTES * 100)[:-20], "incomplete"),
        (zipped({"a.txt": BYTES})[:-30], "incomplete"),
        (zipped({"[Content_Types].xml": "<x/>"}), "office document"),
        ("text".encode("utf-16-le"), "NUL"),
    ],
    ids=range(4),
)
def test_damaged_and_binary_files_are_refused(tmp_path, data, message):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(wf.WordfieldError, match=message):
        wf.Corpus(tmp_path / "file")
