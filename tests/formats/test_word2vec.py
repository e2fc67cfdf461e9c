import numpy as np
import pytest
from gensim.models import KeyedVectors

import wordfield as wf

WORDS = ["the", "月亮", '"', "nan", "a\xa0b", "#"]


@pytest.mark.parametrize("name", ["a.bin", "a.txt", "A.VEC"])
def test_gensim_reads_exactly_what_we_write(tmp_path, name):
    random = np.random.default_rng(0)
    matrix = (random.normal(size=(6, 6)) * 10.0 ** random.integers(-30, 30, (6, 6))).astype(np.float32)
    wf.Vectors(WORDS, matrix).save(tmp_path / name)
    theirs = KeyedVectors.load_word2vec_format(tmp_path / name, binary=name == "a.bin")
    assert theirs.index_to_key == WORDS
    assert np.array_equal(theirs.vectors, matrix)


@pytest.mark.parametrize("word", ["new york", "a\nb"])
def test_a_word_that_would_break_the_file_is_named_before_writing(tmp_path, word):
    with pytest.raises(wf.WordfieldError, match=repr(word).replace("\\", "\\\\")):
        wf.Vectors([word], [[1]]).save(tmp_path / "a.bin")
    assert not list(tmp_path.iterdir())
