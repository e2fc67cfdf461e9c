import numpy as np
import pytest

import wordfield as wf

TEXT = ["vitamin c and net profit of 50 in new york , mr smith"] * 20


@pytest.fixture(scope="module")
def vectors():
    return wf.train(TEXT, dictionary=["new york"], epochs=1)


@pytest.mark.parametrize(
    "word", ["C++", "C#", "Ｃ＃", ".NET", "#profit", "@smith", "$50", "50%", "-50", "c*", "c--", "c😄"]
)
def test_a_word_that_would_lose_a_symbol_is_unknown(vectors, word):
    assert word not in vectors
    with pytest.raises(wf.UnknownWordError, match=r"tokenizer drops .* --dictionary"):
        vectors.similarity(word, "vitamin")


@pytest.mark.parametrize(
    ("typed", "word"),
    [("C", "c"), ("Ｃ", "c"), ("Mr.", "mr"), ('"Smith",', "smith"), ("(net)", "net"), ("New-York!", "new_york")],
)
def test_case_form_and_a_sentence_s_punctuation_do_not_change_a_word(vectors, typed, word):
    assert vectors.row(typed) == vectors.words.index(word)


def test_a_dictionary_term_keeps_its_symbols_and_subwords_never_stand_in_for_another_word():
    vectors = wf.train([*TEXT, "c++ code"] * 5, dictionary=["c++"], subwords=True, epochs=1)
    assert vectors.row("C++") == vectors.words.index("c++")
    assert not np.allclose(vectors["#vitamin"], vectors["vitamin"])
