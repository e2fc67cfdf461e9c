import pytest

import wordfield as wf


def marked(passages):
    return [(one["row"], *(one["text"][start:end] for start, end in one["marks"])) for one in passages]


def test_tokens_are_matched_and_shown_as_written():
    lines = ["The party left.", "", "Is ART, then, dead?", "modern art", "ａｒｔ"]
    found = wf.contexts(lines, "Art", width=1)
    assert marked(found) == [(3, "ART"), (4, "art"), (5, "ａｒｔ")]
    assert (found[0]["text"], found[0]["tokens"]) == ("Is ART, then", ["is", "art", "then"])
    assert marked(wf.contexts(lines, "art", keep_case=True)) == [(4, "art"), (5, "ａｒｔ")]
    assert marked(wf.contexts(["The end, he said"], "he", stop_words=["the"])) == [(1, "he")]
    assert wf.contexts(["The end, he said"], "he", stop_words=["the"])[0]["marks"] == [(9, 11)]
    assert wf.contexts(["plan c"], "C++") == []


def test_chinese_is_segmented_first():
    assert marked(wf.contexts(["他是研究生。", "我们研究语言。"], "研究")) == [(2, "研究")]
    assert marked(wf.contexts(["我們研究語言。"], "语言")) == [(1, "語言")]


def test_aliases_and_a_functions_tokens_are_found():
    lines = ["The Big Apple is not York, nor NYC", "nothing"]
    found = wf.contexts(lines, "nyc", "york", dictionary={"NYC": ["big apple"]})
    assert marked(found) == [(1, "York", "NYC")]
    assert marked(wf.contexts(lines, "nyc", dictionary={"NYC": ["big apple"]})) == [(1, "Big Apple")]
    assert marked(wf.contexts(["we went home"], "go", tokenizer=lambda text: text.replace("went", "go").split())) == [
        (1, "go")
    ]


def test_two_words_are_shown_where_they_are_closest():
    lines = ["sea a b c d e f boat", "sea only", "sea x x x boat x sea"]
    found = wf.contexts(lines, "sea", "boat", width=1)
    assert [one["text"] for one in found] == ["sea a … f boat", "x boat x sea"]
    assert marked(found) == [(1, "sea", "boat"), (3, "boat", "sea")]
    assert [len(wf.contexts(lines, "sea", "boat", window=window)) for window in (1, 2, 7)] == [0, 1, 2]


def test_a_model_brings_its_phrases():
    lines = ["In New York now", "old York"]
    model = wf.Vectors(["new_york"], [[1]], tokenizer=wf.Corpus(lines).tokenizer, phrases=[("new", "york")])
    assert marked(wf.contexts(lines, "york")) == [(1, "York"), (2, "York")]
    assert marked(wf.contexts(lines, "york", model=model)) == [(2, "York")]
    for given in ({"word": "new york"}, {"word": "new york", "model": model}, {"word": "new_york", "model": model}):
        assert marked(wf.contexts(lines, **given)) == [(1, "New York")]


def test_a_few_passages_span_the_whole_text():
    notes, lines = [], ["a word"] * 10_000
    rows = [one["row"] for one in wf.contexts(lines, "word", topn=5, progress=notes.append)]
    assert rows == pytest.approx([1, 2500, 5000, 7500, 10_000], abs=1000)
    assert "in 10,000 rows" in str(notes[-1]) and len(wf.contexts(lines, "word", topn=None)) == 10_000


def test_a_stop_word_is_explained():
    with pytest.raises(wf.UnknownWordError, match="stop words"):
        wf.contexts(["the end"], "the", stop_words=["the"])


def test_the_command_names_file_and_row(wordfield, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.csv").write_text('year,text\n1990,no such thing\n1991,\n1992,"the\nsea \x1b[2J is wide"\n')
    (tmp_path / "texts/b.txt").write_text("\nAt sea.\n")
    lines = wordfield("contexts", "texts", "sea").stdout.replace("\\", "/").splitlines()
    assert lines == ["texts/a.csv\t3\tthe [sea] /x1b[2J is wide", "texts/b.txt\t2\tAt [sea]."]
    assert wf.contexts(tmp_path / "texts", "sea")[0]["columns"] == {"year": "1992"}


@pytest.mark.parametrize("text", ["Mr Smith said… the Cloud over NASA", "Wait… the Cloud is cafe\u0301 cafe\u0301 ok"])
def test_a_passage_is_quoted_as_written(text):
    (found,) = wf.contexts([text], "cloud")
    assert (found["text"], [text[slice(*mark)] for mark in found["marks"]]) == (text, ["Cloud"])
