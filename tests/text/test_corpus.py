import mmap
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf
from wordfield.text import encoder, spool
from wordfield.text.tokenizers import Tokenizer

NAMES = ["words", "han", "chars", "whitespace"]
TRICKY = [*"aB3 \t.,'’_<>!;\xa0\u3000\u0301\ufeff\x85我们北京，。한❤\ufe0f", "<unk>", "longerword", "longerwork"]


@pytest.mark.filterwarnings("ignore:This Chinese")
@pytest.mark.parametrize("name", NAMES)
@given(lines=st.lists(st.lists(st.sampled_from(TRICKY), max_size=30).map("".join), min_size=1, max_size=6))
def test_batches_and_the_chunk_cache_never_change_a_token(name, lines):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoder, "_BATCH_CHARACTERS", 7)
        patch.setattr(encoder, "_MAX_CACHED_CHUNKS", 5)
        corpus = wf.Corpus(lines, tokenizer=name)
    expected = list(map(Tokenizer(name), lines))
    assert corpus.decode(corpus.ids) == [token for line in expected for token in line]
    assert np.diff(corpus.offsets).tolist() == list(map(len, expected))


@given(st.lists(st.lists(st.text(min_size=1), max_size=5), min_size=1, max_size=5))
def test_token_lists_are_verbatim(documents):
    corpus = wf.Corpus(documents)
    assert corpus.decode(corpus.ids) == [token for document in documents for token in document]
    assert np.diff(corpus.offsets).tolist() == list(map(len, documents))
    assert corpus.tokenizer.name == "whitespace"


def test_counts_are_exact_as_the_table_grows_and_the_ids_move_to_disk(monkeypatch):
    monkeypatch.setattr(spool, "MEMORY_BYTES", 1000)
    tokens = [f"w{number}" * (1 + number % 3) for number in np.random.default_rng(0).zipf(1.2, 200_000)]
    corpus = wf.Corpus([" ".join(tokens)])
    assert isinstance(corpus.ids.base.obj, mmap.mmap)
    assert corpus.decode(corpus.ids) == tokens
    assert dict(zip(corpus.words(), corpus.counts, strict=True)) == Counter(tokens)


def test_long_tokens_with_one_hash_stay_apart(lines_of):
    # Thue-Morse strings collide under every polynomial hash modulo 2^64.
    first = "".join("ab"[i.bit_count() % 2] for i in range(2048))
    second = first.translate(str.maketrans("ab", "ba"))
    assert lines_of([f"{first} {second} {first}"]) == [[first, second, first]]


@pytest.mark.parametrize("phrase", ["alpha beta gamma ", "我们在北京学习。"])
def test_one_huge_line_is_read_in_pieces_between_tokens(tmp_path, phrase):
    path = tmp_path / "line.txt"
    path.write_text(phrase * 150_000, "utf-8")
    corpus = wf.Corpus(path)
    assert len(corpus) == 1
    assert corpus.counts.tolist() == [150_000] * len(Tokenizer()(phrase))


def test_text_with_no_break_at_all_is_refused(monkeypatch):
    monkeypatch.setattr(encoder, "MAX_UNBROKEN_CHARACTERS", 1_000_000)
    with pytest.raises(wf.WordfieldError, match="no space or line end"):
        wf.Corpus(["x" * 2_000_000])


def test_unsegmented_chinese_is_cut_and_the_user_is_told():
    notes = []
    wf.phrases(["我们在北京学习中文"], progress=notes.append)
    assert "segmented into words" in notes[-1].text
    with pytest.warns(wf.WordfieldWarning, match="--tokenizer han"):
        wf.phrases(["床前明月光，疑是地上霜。"], tokenizer="whitespace")
