"""A form or an option that works for one kind of table works for all."""

import numpy as np
import pytest
import xlsxwriter

import wordfield as wf

VECTORS = wf.Vectors(["ant", "bee", "cow", "a-b"], np.array([[1, 0], [1, 0.2], [0, 1], [-0.1, 1]]))


def vectors(path, **options):
    loaded = wf.load(path, **options)
    return loaded.words, loaded.matrix.tolist()


def labels(path, **options):
    info = wf.train_classifier(path, **options).info()
    return info["rows"], info["labels"]


def pairs(path, **options):
    result = VECTORS.evaluate(path, **options)
    return result["covered"], result["total"], round(result["score"], 3)


# For each kind: its rows, how it is read, and the result.
KINDS = {
    "text": (
        "id,text 1,red~fox 2,old~owl 3,big~cat",
        lambda path, **options: list(wf.tokenize(path, **options)),
        [["red", "fox"], ["old", "owl"], ["big", "cat"]],
    ),
    "labels": ("text,label red~fox,wild old~owl,wild big~cat,tame", labels, (3, ["tame", "wild"])),
    "events": (
        "visit,item 1,A7 2,B8 1,C9",
        lambda path, **options: list(wf.tokenize(path, group_by="visit", **options)),
        [["A7", "C9"], ["B8"]],
    ),
    "vectors": (
        "word,d0,d1 ant,0.5,1 bee,2,1.5 cow,3,4",
        vectors,
        (["ant", "bee", "cow"], [[0.5, 1], [2, 1.5], [3, 4]]),
    ),
    "pairs": ("word1,word2,score ant,bee,9 ant,cow,2 ant,a-b,1", pairs, (3, 3, 1)),
    "among": ("stock,item 4,ant 2,cow 7,a-b", VECTORS.candidates, ["ant", "cow", "a-b"]),
    "dictionary": (
        "term,frequency c++,3 f#,5 old~owl,7",
        lambda path: wf.Corpus(["a"], dictionary=path).tokenizer.dictionary,
        (("c++", 3), ("f#", 5), ("old owl", 7)),
    ),
    "stop words": (
        "word,count a,3 of,5 the,7",
        lambda path: wf.Corpus(["a"], stop_words=path).tokenizer.stop_words,
        ("a", "of", "the"),
    ),
}
WITH_OPTIONS = list(KINDS)[:-2]


def rows_of(kind):
    return [row.replace("~", " ").split(",") for row in KINDS[kind][0].split()]


def write(path, rows, delimiter=","):
    path.write_text("".join(delimiter.join(row) + "\n" for row in rows), "utf-8")
    return path


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


@pytest.mark.parametrize("kind", KINDS)
def test_every_form(tmp_path, kind):
    (header, *rows), (_, read, expected) = rows_of(kind), KINDS[kind]
    for delimiter in ",;\t|":
        assert read(write(tmp_path / "a.csv", [header, *rows], delimiter)) == expected, delimiter
    joined = [header, rows[0], ["\ufeff" + header[0], *header[1:]], *rows[1:]]
    assert read(write(tmp_path / "a.csv", joined)) == expected
    assert read(write_workbook(tmp_path / "a.xlsx", Data=[header, *rows])) == expected
    titles = [[f"Report of the spring part {letter}"] for letter in "ABCDEF"]
    with pytest.warns(wf.WordfieldWarning, match="skipped 6 title rows"):
        assert read(write(tmp_path / "a.csv", [*titles, header, *rows])) == expected


@pytest.mark.parametrize("kind", WITH_OPTIONS)
def test_every_option(tmp_path, kind):
    rows, (_, read, expected) = rows_of(kind), KINDS[kind]
    assert read(write(tmp_path / "a.txt", rows, "^"), delimiter="^") == expected
    for name in ("tab", "\\t"):
        assert read(write(tmp_path / "a.txt", rows, "\t"), delimiter=name) == expected
    assert read(write_workbook(tmp_path / "a.xlsx", Notes=[["a note"]] * 9, Data=rows), sheet="Data") == expected


def test_the_user_says_whether_there_is_a_header(tmp_path, lines_of):
    path = write(tmp_path / "a.csv", [["text"], ["more"]])
    assert (lines_of(path), lines_of(path, header=False)) == ([["more"]], [["text"], ["more"]])
    assert lines_of(write(path, [["one fine day"], ["and the next"]]), header=True) == [["and", "the", "next"]]
    assert VECTORS.candidates(write(tmp_path / "a.txt", [["ant"], ["bee"]]), header=True) == ["bee"]
    write(path, [["word", "0", "1"], ["ant", "0.5", "1.5"]])
    assert (wf.load(path).words, wf.load(path, header=False).words) == (["ant"], ["word", "ant"])
    assert wf.load(write(path, [["ant", "5", "7"], ["bee", "1", "2"]]), header=True).words == ["bee"]


def test_no_delimiter_a_missing_text_and_the_column_of_words(tmp_path, lines_of):
    path = write(tmp_path / "a.csv", [["1", "red fox"], ["2", "-"], ["3", "old owl"]])
    assert lines_of(path, delimiter="none")[0] == ["1", "red", "fox"]
    assert lines_of(path, missing="red fox") == [[], [], ["old", "owl"]]
    write(path, [["kind", "name", "x", "y"], ["insect", "ant", "0.5", "1"]])
    assert wf.load(path, word_column="name").words == wf.load(path, word_column=2).words == ["ant"]


@pytest.mark.parametrize("options", [{"delimiter": ",,"}, {"delimiter": '"'}, {"header": 0}, {"sheet": 0}])
def test_a_mistaken_option_is_named(options):
    with pytest.raises(wf.WordfieldError, match=f"--{next(iter(options))}"):
        wf.Corpus(["a"], **options)


def test_candidates_follow_the_rule_of_word_lists(tmp_path):
    (tmp_path / "a.txt").write_text("# In stock\n1, 2;3\n red, big shoe \n4.0\n")
    shop = wf.Vectors(["1", "2", "3", "4", "5", "red, big shoe"], np.eye(6))
    assert shop.candidates(tmp_path / "a.txt") == ["1", "2", "3", "red, big shoe", "4"]
