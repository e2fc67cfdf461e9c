"""What holds for any words and any text."""

import warnings

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import wordfield as wf
from wordfield.base.errors import OutputError
from wordfield.text.tokenizers import Tokenizer

ODD = st.sampled_from([*'\r\n\t ,;"#\0\x1f\x85\ufeff', "1", "2.5", "nan", "word", "<html>", "BZh", "PK", "\\u0041"])
TEXT = st.lists(ODD | st.sampled_from([*"aÉß北京'_.，❤\ufe0f\u0301\u200d"]) | st.characters(codec="utf-8")).map("".join)
WORDS = st.lists(
    st.lists(ODD | st.characters(codec="utf-8"), max_size=3).map("".join), min_size=1, max_size=4, unique=True
)
NUMBERS = st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=8, max_size=8)
TOKENIZERS = pytest.mark.parametrize("name", ["words", "han", "chars", "whitespace"])


@pytest.mark.parametrize("to", ["native", "word2vec-binary", "word2vec-text", "glove", "projector", "parquet"])
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(words=WORDS, numbers=NUMBERS)
@example(words=["a\tb"], numbers=[0.0] * 8)
@example(words=["\0"], numbers=[0.0] * 8)
def test_what_can_be_saved_comes_back_the_same(tmp_path, to, words, numbers):
    vectors = wf.Vectors(words, np.reshape(numbers, (4, 2))[: len(words)])
    try:
        vectors.save(tmp_path / "a", to)
    except OutputError:
        assert to not in ("native", "parquet")
        return
    with warnings.catch_warnings(action="error"):
        loaded = wf.load(tmp_path / "a")
    assert (loaded.words, loaded.matrix.tobytes()) == (words, vectors.matrix.tobytes())


@TOKENIZERS
@given(lines=st.lists(TEXT.map(lambda text: text.replace("\n", "")), max_size=3))
def test_lines_are_cut_alike_together_and_alone(name, lines):
    tokenizer = Tokenizer(name, punctuation=True)
    alone = [token for line in lines for token in [*tokenizer(line), "\n"]]
    assert tokenizer.split_lines("".join(line + "\n" for line in lines)) == alone
    assert all(alone)


@TOKENIZERS
@given(text=TEXT)
@example(text=",\x1fa")
def test_text_may_be_parted_at_a_boundary(name, text):
    tokenizer = Tokenizer(name)
    cut = tokenizer.last_boundary(text)
    assert tokenizer.split_lines(text[:cut]) + tokenizer.split_lines(text[cut:]) == tokenizer.split_lines(text)
