from gensim.models.fasttext import compute_ngrams_bytes, ft_hash_bytes
from hypothesis import given
from hypothesis import strategies as st

from wordfield.text.ngrams import hash_ngrams


@given(st.lists(st.text("ab<é北😀", min_size=1, max_size=8), max_size=4), st.integers(1, 4), st.integers(0, 3))
def test_hashes_agree_with_gensim(words, shortest, extra):
    hashes, owners = hash_ngrams([word.encode() for word in words], shortest, shortest + extra)
    for i, word in enumerate(words):
        expected = map(ft_hash_bytes, compute_ngrams_bytes(word, shortest, shortest + extra))
        assert sorted(hashes[owners == i]) == sorted(expected)
