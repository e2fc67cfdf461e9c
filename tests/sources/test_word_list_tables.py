import pandas as pd
import polars as pl
import pytest

import wordfield as wf
from wordfield.sources.word_lists import read_dictionary, read_stop_words

pytestmark = pytest.mark.filterwarnings("ignore:.*title row")

TERMS = (("c++", 3), ("heart attack", 5), ("阿托伐他汀", 7))
FRAME = pl.DataFrame(TERMS, ["Term", "frequency"], orient="row")


@pytest.mark.parametrize(
    "content",
    [
        FRAME.write_csv(),
        FRAME.write_csv(include_header=False),
        FRAME.write_csv(include_header=False, quote_style="always"),
        "Our terms\n\n" + FRAME.select("frequency", "Term", note=pl.lit("checked")).write_csv(separator=";"),
        FRAME.cast({"frequency": float}).write_csv(),
    ],
)
def test_a_dictionary_saved_by_a_spreadsheet(tmp_path, content):
    (tmp_path / "a.csv").write_text(content, "utf-8")
    assert read_dictionary(tmp_path / "a.csv").terms == TERMS


def test_a_header_is_no_stop_word_and_a_first_word_is_no_header(tmp_path):
    words = ("a", "as well as", "of", "the", "的")
    frame = pl.DataFrame({"word": words})
    frame.write_csv(tmp_path / "header.csv")
    frame.write_csv(tmp_path / "bare.csv", include_header=False)
    frame.write_excel(tmp_path / "header.xlsx")
    frame.write_excel(tmp_path / "bare.xlsx", include_header=False)
    frame.write_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.json").write_text(str(list(words)).replace("'", '"'), "utf-8")
    for path in tmp_path.iterdir():
        assert read_stop_words(path, False) == words, path.name
    for name, content in (("a.csv", "the\nword\n"), ("a.txt", "word\nthe\n"), ("b.csv", "the,word\n")):
        (tmp_path / name).write_text(content)
        assert read_stop_words(tmp_path / name, False) == ("the", "word")


WORDS = ["c++", "heart attack", "阿托伐他汀"]
SAVED = {
    "pandas.csv": pd.Series(WORDS).to_csv(),
    "r.csv": '"","x"\n' + "".join(f'"{i}","{word}"\n' for i, word in enumerate(WORDS, 1)),
    "named.csv": pd.DataFrame({"ID": ["T1", "T2", "T3"], "Name": WORDS}).to_csv(index=False),
    "series.json": pd.Series(WORDS).to_json(),
    "printed.txt": str(WORDS),
    "copied.txt": "words = [\n" + "".join(f'    "{word}",\n' for word in WORDS) + "]",
    "bare.txt": str(WORDS)[1:-1],
    "commas.txt": ", ".join(WORDS),
}


@pytest.mark.parametrize("name", SAVED)
def test_lists_as_programs_save_them(tmp_path, name):
    (tmp_path / name).write_text(SAVED[name], "utf-8")
    assert read_dictionary(tmp_path / name) == read_dictionary(WORDS)
    assert list(read_stop_words(tmp_path / name, False)) == WORDS


def test_a_data_frame_and_a_json_object(tmp_path):
    (tmp_path / "a.json").write_text('{"c++": 3, "heart attack": 5, "阿托伐他汀": 7}', "utf-8")
    for source in (FRAME, pd.DataFrame(FRAME.to_dict(as_series=False)), tmp_path / "a.json"):
        assert read_dictionary(source).terms == TERMS
        assert list(read_stop_words(source, False)) == WORDS


def test_terms_beside_categories_or_codes(tmp_path):
    (tmp_path / "a.csv").write_text("".join(f"brand name,{word}\n" for word in WORDS), "utf-8")
    assert read_dictionary(tmp_path / "a.csv") == read_dictionary(WORDS)
    (tmp_path / "a.csv").write_text("covid-19,5,n\nIL-6,3,nz\n")
    assert read_dictionary(tmp_path / "a.csv").terms == (("covid-19", 5), ("IL-6", 3))
    (tmp_path / "a.csv").write_text("I21.9,heart attack\nJ45,bronchial asthma\n")
    with pytest.raises(wf.WordfieldError, match="not clear which column"):
        read_dictionary(tmp_path / "a.csv")


def test_a_comma_inside_a_term(tmp_path):
    for lines in (["1,3-diene", "N,N-dimethyl"], ["diabetes, type 2", "c++"], ["Acme, Inc.", "Bo, Ltd."]):
        (tmp_path / "a.txt").write_text("\n".join(lines))
        assert read_dictionary(tmp_path / "a.txt") == read_dictionary(lines)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("# For the pain study, by Ann\n#pain, fever stay\nthe  # article\nof", "of the"),
        (" | A list of stop\n | words\n\nthe    | article, definite\n | us | object\nof |", "of the"),
        ("#\n|\n###\n#tag\n的", "# ### #tag | 的"),
        ("the | of | a\nan | in | on", "a an in of on the"),
        ("the\t100\nof,50", "of the"),
    ],
)
def test_comments_and_counts_are_no_stop_words(tmp_path, content, words):
    (tmp_path / "a.txt").write_text(content, "utf-8")
    assert list(read_stop_words(tmp_path / "a.txt", False)) == words.split()


@pytest.mark.parametrize(
    "words",
    [["force majeure", "mens rea", "term", "tort"], ["'s", "a", "abstract", "body", "word"], ["，", "词", "的"]],
)
def test_an_entry_that_could_name_a_column_loses_none_above_it(tmp_path, words):
    frame = pl.DataFrame({"word": words})
    for has_header in (False, True):
        frame.write_csv(tmp_path / f"{has_header}.csv", include_header=has_header)
        frame.write_excel(tmp_path / f"{has_header}.xlsx", include_header=has_header)
    for i, title in enumerate(["Our stop words\n\n", "Pain study\n\n", "# By Ann\n"]):
        (tmp_path / f"{i}.csv").write_text(title + frame.write_csv(), "utf-8")
    for path in tmp_path.iterdir():
        assert list(dict(read_dictionary(path).terms)) == words, path.name


@pytest.mark.parametrize("terms", [{"云计算": 5, "关键词": 3, "台中": 2}, {"brand name": 5, "c++": 2}])
def test_a_row_with_a_frequency_is_no_header(tmp_path, terms):
    (tmp_path / "a.csv").write_text("".join(f"{term},{count}\n" for term, count in terms.items()), "utf-8")
    assert dict(read_dictionary(tmp_path / "a.csv").terms) == terms


@pytest.mark.parametrize("words", [['"', ",", "1,000", "the", "》），"], ["table 1", "table 2"]])
def test_marks_and_numbers_in_stop_words(tmp_path, words):
    pl.DataFrame({"word": words}).write_csv(tmp_path / "a.csv", include_header=False)
    assert list(read_stop_words(tmp_path / "a.csv", False)) == words


@pytest.mark.parametrize("gap", [" ", ",", ", "])
def test_a_long_gap_is_read_quickly(tmp_path, gap):
    (tmp_path / "a.txt").write_text(f'"a"{gap * 200_000}b!\nc')
    assert "c" in read_stop_words(tmp_path / "a.txt", False) and "c" in dict(read_dictionary(tmp_path / "a.txt").terms)


@pytest.mark.parametrize("top", ["", "Date:,May\nterm,type\n", "Title,Our list\nterm,count\n", "word,2024\n"])
@pytest.mark.filterwarnings("ignore:.*The first was taken")
def test_a_glossary_may_define_the_word_term(tmp_path, top):
    (tmp_path / "a.csv").write_text(top + "tort,侵权\nterm,条款\nlien,留置\n", "utf-8")
    assert list(dict(read_dictionary(tmp_path / "a.csv").terms)) == ["tort", "term", "lien"]
