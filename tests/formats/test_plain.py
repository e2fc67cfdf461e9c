import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf
from wordfield.base import decoding, reading
from wordfield.formats import plain

FILLER = 6000  # Rows: enough for the fast parser to be used.


@pytest.fixture(params=[0, FILLER], ids=["small", "large"])
def filler(request):
    return "".join(f"filler{i} 0.25 -0.5\n" for i in range(request.param))


@pytest.mark.parametrize(
    "word",
    [
        '"',
        "''",
        "#",
        "nan",
        "null",
        "1",
        "x^2",
        "</s>",
        "\x85",
        "a\xa0b",
        "\u2009",
        "\u2028",
        "\u3000",
        "\ufeffa",
        "a\rb",
    ],
)
def test_any_word_is_a_plain_string(load, filler, word):
    vectors = load(f"first 1 2\n{filler}{word} -1.6713e-02 -1\nlast 0 .5\n")
    assert vectors.words[-2:] == [word, "last"]
    assert np.array_equal(vectors.matrix[-2:], np.float32([[-1.6713e-02, -1], [0, 0.5]]))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", " \n"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \r\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "  "),
        lambda text: text.rstrip(),
        lambda text: "\n" + text + "\n",
        lambda text: "\ufeff" + text,
    ],
)
@pytest.mark.parametrize("has_header", [False, True])
def test_the_way_a_file_was_saved_changes_nothing(load, filler, change, has_header):
    text = f"a 1 2\n{filler}月 3 4\n"
    text = f"{text.count(chr(10))} 2\n{text}" if has_header else text
    clean, changed = load(text), load(change(text))
    assert (changed.words, changed.matrix.tolist()) == (clean.words, clean.matrix.tolist())
    assert clean["月"].tolist() == [3, 4]


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030"])
def test_another_encoding_is_an_error_until_it_is_named(load, filler, encoding):
    content = f"{filler.count('filler') + 2} 2\na 1 2\n{filler}月 3 4\n".encode(encoding)
    with pytest.raises(wf.WordfieldError, match=r"line [\d,]+: not valid utf-8.*--encoding"):
        load(content)
    assert load(content, encoding=encoding)["月"].tolist() == [3, 4]


def test_words_with_spaces_are_kept_with_one_warning(load, filler):
    with pytest.warns(wf.WordfieldWarning, match="2 words with a space") as caught:
        vectors = load(f". . . 1 2\n{filler}at name@domain.com 3 4\nb 5 6\n")
    assert (vectors[". . ."].tolist(), vectors["at name@domain.com"].tolist(), len(caught)) == ([1, 2], [3, 4], 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2008 0.1 0.2\nb 1 2\n", ["2008", "b"]),
        ("2008 5\nb 3\n", ["2008", "b"]),
        ("1 1\nb 3\n", ["b"]),
        ("1 2 3\n4 5 6\n", ["1", "4"]),
        ("1\t0.2\t0.3\n4\t0.5\t0.6\n", ["1", "4"]),
        ("<html> 1 2\nb 1 2\n", ["<html>", "b"]),
    ],
)
def test_a_header_is_told_from_a_row(load, text, words):
    assert load(text).words == words


@pytest.mark.parametrize(("promised", "message"), [(3, "says 3. It may be cut short"), (1, "says 1. All were loaded")])
def test_a_wrong_count_is_a_warning(load, promised, message):
    with pytest.warns(wf.WordfieldWarning, match=f"holds 2 rows, but its header {message}"):
        assert load(f"{promised} 2\na 1 2\n<unk> 3 4\n").words == ["a", "<unk>"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("bad 1", "expected 2 numbers after the word, but found 1"),
        ("bad 1 x2", "expected 2 numbers after the word, but found 'x2'"),
        ("bad 1 nan", "the vector of 'bad' holds nan"),
        ("bad -inf 1", "the vector of 'bad' holds nan or inf"),
        ("bad 1e99 1", "the vector of 'bad' holds nan or inf"),
    ],
)
def test_a_bad_row_is_named_by_its_line(load, monkeypatch, filler, row, message):
    for module in (decoding, reading):
        monkeypatch.setattr(module, "BLOCK_BYTES", 1 << 16)
    text = f"9999 2\na 1 2\n{filler}\n{row}\nz 1 2\n"
    with pytest.raises(wf.WordfieldError, match=f"vectors.dat, line {filler.count('filler') + 4:,}: {message}"):
        load(text)
    assert len(load(text, limit=filler.count("filler") + 1)) == filler.count("filler") + 1


@pytest.mark.parametrize("ending", ["b", "b 1", "b 1 ", "b 1 -", "b 1 2e"])
def test_a_file_cut_inside_a_row_is_incomplete(load, filler, ending):
    rows = filler.count("filler") + 2
    with pytest.raises(
        wf.WordfieldError, match=f"incomplete: it stops after {rows:,} whole rows of the 9,999 expected"
    ):
        load(f"9999 2\nx 1 2\na 1 2\n{filler}{ending}")


def test_a_cut_compressed_stream_is_incomplete(load):
    content = gzip.compress(b"500 2\n" + b"".join(b"w%d 1 2\n" % i for i in range(500)))
    for size in (len(content) // 2, len(content) - 4):
        with pytest.raises(wf.WordfieldError, match=r"incomplete: it stops after \d+ whole rows of the 500"):
            load(content[:size])


def test_the_first_of_a_repeated_word_is_kept_and_spellings_stay_apart(load):
    with pytest.warns(wf.WordfieldWarning, match="2 duplicate words"):
        vectors = load("a 1 1\na 2 2\nA 3 3\n\xe9 4 4\nA 5 5\ne\u0301 6 6\n")
    assert (vectors.words, vectors.matrix[:, 0].tolist()) == (["a", "A", "\xe9", "e\u0301"], [1, 3, 4, 6])


WORDS = st.text(st.sampled_from('a"#,\\\r\t\0\ufeff\x85月x^'), min_size=1, max_size=3)
NUMBERS = st.floats(width=32, allow_nan=False, allow_infinity=False).map(lambda value: str(np.float32(value)))


@given(st.lists(st.tuples(WORDS, NUMBERS, NUMBERS), min_size=1, max_size=5), st.sampled_from(["\n", " \n", "\r\n"]))
def test_both_parsers_agree(lines, ending):
    batch = "".join(" ".join(line) + ending for line in [*lines, ("z" * 70_000, "1", "2")]).encode()
    fast, careful = (plain.Rows("", 2, None, None) for _ in range(2))
    plain._add_line_by_line(batch, 1, plain.Layout(2), decoding.Decoding(), careful)
    assert careful._words[:-1] == [line[0] for line in lines]
    if plain._add_regular(batch, plain.Layout(2), fast):
        assert (fast._words, fast._values) == (careful._words, careful._values)


@pytest.mark.parametrize("header", ["", "2 2\r"])
def test_lines_may_end_in_carriage_returns_alone(load, header):
    vectors = load(header + "king 1 2\rqueen 3 4\r")
    assert (vectors.words, vectors.matrix.tolist()) == (["king", "queen"], [[1, 2], [3, 4]])
