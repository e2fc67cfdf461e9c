import polars as pl
import pytest

from wordfield.text.word_lists import read_dictionary, read_stop_words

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
    assert read_dictionary(tmp_path / "a.csv") == TERMS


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
