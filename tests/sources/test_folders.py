import gzip
import json
import sys
import zipfile
from pathlib import Path

import pytest

import wordfield as wf

HAS_LINKS = sys.platform != "win32"  # There they need a privilege.
BAD = {
    "page.html": (b"<p>markup</p>", "a web page"),
    "saved.txt": (b"\xef\xbb\xbf\n<!DOCTYPE html><p>markup", "a web page"),
    "scan": (b"%PDF-1.4 markup", "a PDF"),
    "letter.doc": (rb"{\rtf1 markup}", "rich text"),
    "photo.txt": (b"\x89PNG\r\n", "an image"),
    "data.bin": (b"markup\0", "NUL"),
    "late.txt": (b"markup\n" * 200_000 + b"\xff", "line 200,001: not valid utf-8"),
    "cut.txt.gz": (gzip.compress(b"markup " * 999)[:-9], "incomplete"),
    "rows.jsonl": (b'{"text": "markup"}\n' * 600 + b"{", "line 601: not valid JSON"),
}


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "notes"
    for name in ("a.txt", "2024/B.TXT", "2024/may/c.md", ".git/config", "._a.txt"):
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(name.rpartition("/")[2][0])
    for name, (content, _) in BAD.items():
        (folder / "bad").mkdir(exist_ok=True)
        (folder / "bad" / name).write_bytes(content)
    with zipfile.ZipFile(folder / "bad/report.docx", "w") as document:
        document.writestr("[Content_Types].xml", "markup")
    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        archive.writestr("d.txt", "d")
        archive.writestr("e.xml", "<e>markup</e>")
    if HAS_LINKS:
        (folder / "bad/link.txt").symlink_to("nowhere")
    return folder


CAUSES = {name: cause for name, (_, cause) in BAD.items()} | {
    "report.docx": "office",
    "e.xml": "XML",
}
CAUSES |= {"link.txt": "no such"} if HAS_LINKS else {}


def test_every_unreadable_file_is_listed_at_once(notes):
    with pytest.raises(wf.WordfieldError, match=f"{len(CAUSES)} files cannot be read") as raised:
        wf.Corpus(notes)
    lines = str(raised.value).splitlines()[1:]
    assert all(any(name in line and cause in line for line in lines) for name, cause in CAUSES.items())


def test_a_skipped_file_adds_nothing_and_is_reported(notes):
    with pytest.warns(wf.WordfieldWarning, match=f"Left out {len(CAUSES)} files"):
        corpus = wf.Corpus(notes, skip_unreadable=True)
    assert list(wf.tokenize(corpus)) == [["b"], ["c"], ["a"], ["d"]]
    assert {Path(name).name for name in corpus.skipped} == set(CAUSES)
    with pytest.raises(wf.WordfieldError, match="No file can be read"):
        wf.Corpus(notes / "bad", skip_unreadable=True)


@pytest.mark.parametrize(
    ("include", "read"), [("?.txt", "ba"), (["*.md", "a.*"], "ca"), ("2024/*", "bc"), ("2024/**/*.txt", "b")]
)
def test_include_selects(notes, lines_of, include, read):
    assert lines_of(notes, include=include) == [[letter] for letter in read]


def test_include_looks_into_a_zip_spares_named_files_and_must_match(notes, lines_of):
    assert lines_of([notes / "more.zip", notes / "2024/may/c.md"], include="*.txt") == [["c"], ["d"]]
    with pytest.raises(wf.WordfieldError, match="none matches 'txt'"):
        wf.Corpus(notes, include="txt")


def test_a_list_in_json_is_the_parts_of_a_text_or_its_tokens(tmp_path, lines_of):
    path = tmp_path / "poems.json"
    path.write_text(json.dumps([{"title": "A", "paragraphs": ["New York,", "Old town."]}]))
    assert lines_of(path) == [["new", "york", "old", "town"]]
    assert lines_of(path, tokenizer="whitespace") == [["New York,", "Old town."]]


def test_the_commands(notes, wordfield):
    failed = wordfield("train", "notes", "-o", "out.wf", ok=False).stderr.splitlines()
    assert len(failed) == 1 + len(CAUSES) and "--skip-unreadable" in failed[0]
    (notes / "terms").write_text("heart attack")
    flags = ["--dictionary", "notes/terms", "--keep-case"]
    assert wordfield("tokenize", "-", *flags, stdin="A heart attack!\n\nb").stdout == "A heart_attack\n\nb\n"
    stats = json.loads(wordfield("tokenize", "-", "--stats", "--json", stdin="b a a\n\nc").stdout)
    assert (stats["lines"], stats["tokens"], stats["words"], stats["commonest"][0]) == (
        3,
        4,
        3,
        {"word": "a", "count": 2},
    )
    assert "also an input" in wordfield("train", "notes/a.txt", *flags, "-o", "notes/terms", ok=False).stderr


def test_tokenize_yields_lines_before_the_end_of_the_text():
    def endless():
        while True:
            yield "One more line " * 30_000

    assert next(wf.tokenize(endless())) == ["one", "more", "line"] * 30_000


@pytest.mark.parametrize(
    "content",
    [
        '<p>Patient <b>has</b> pain</p><div class="x">since May</div>',
        "Notes\n<div>\n  <p>Patient has\npain</p>\n</div>",
        '<posts>\n<row body="one" />\n<row body="two" />',
        '<note xmlns="urn:x">pain',
        "<%@ Page %>\npain",
        '<!DOCTYPE news SYSTEM "news.dtd">',
        '{"cells": [{"cell_type": "code"}]}',
        "From: a@b\nMIME-Version: 1.0\nContent-Transfer-Encoding: base64\n\ncGFpbg==",
    ],
)
def test_markup_is_known_by_its_content(tmp_path, content):
    (tmp_path / "a.txt").write_text(content)
    with pytest.raises(wf.WordfieldError, match="not plain text"):
        wf.Corpus(tmp_path / "a.txt")


@pytest.mark.parametrize(
    "content",
    [
        "<br /><br />A fine film, <i>really</i>.",
        "<s> <unk> film </s>\n<s> good </s>",
        '<doc id="1" title="Film">\nA film is shown.\n</doc>',
        "<e1>Ann</e1> made the film with <e2>Bo</e2>",
        "From: a@b\nMIME-Version: 1.0\nContent-Type: text/plain\n\nA film",
    ],
)
def test_stray_tags_are_text(tmp_path, lines_of, content):
    (tmp_path / "a.txt").write_text(content)
    assert any("film" in line for line in lines_of(tmp_path / "a.txt"))
