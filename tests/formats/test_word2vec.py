import numpy as np
import pytest
from gensim.models import KeyedVectors

import wordfield as wf
from wordfield.base import reading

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


@pytest.mark.parametrize("binary", [False, True])
def test_we_read_exactly_what_gensim_writes(pair, tmp_path, binary):
    ours, theirs = pair
    theirs.save_word2vec_format(tmp_path / "a", binary=binary)
    loaded = wf.load(tmp_path / "a")
    assert loaded.words == ours.words
    assert np.array_equal(loaded.matrix, ours.matrix)


def binary(words, matrix, ending=b"\n", promised=None):
    header = b"%d %d\n" % (promised or len(words), matrix.shape[1])
    return header + b"".join(word + b" " + row.tobytes() + ending for word, row in zip(words, matrix, strict=True))


@pytest.mark.parametrize("ending", [b"", b"\n"])
@pytest.mark.parametrize("block", [64, 1 << 20])
def test_float_bytes_that_look_like_separators_are_counted(load, monkeypatch, ending, block):
    monkeypatch.setattr(reading, "BLOCK_BYTES", block)
    matrix = np.random.default_rng(0).choice(np.frombuffer(b" \n\r\0", np.uint8), (50, 12)).view(np.float32)
    words = [f"\ufeff{i}\x85\xa0" for i in range(50)]
    vectors = load(binary([word.encode() for word in words], matrix, ending))
    assert (vectors.words, vectors.matrix.tobytes()) == (words, matrix.tobytes())


def test_a_binary_file_is_refused_wherever_it_is_cut_inside_a_row(load):
    whole = binary([b"one", b"two", b"three"], np.float32([[0.1, 0.2]] * 3), b"")
    for size in range(len(whole) - 13, len(whole)):
        with pytest.raises(wf.WordfieldError, match="incomplete: it stops after 2 whole rows of the 3 expected"):
            load(whole[:size])
    assert load(whole[:-1], limit=2).words == ["one", "two"]


def test_a_header_cannot_cause_a_huge_allocation(load):
    matrix = np.float32([[0.1, 0.2]] * 2)
    with pytest.warns(wf.WordfieldWarning, match="2 rows, but its header says 10,000,000,000,000. It may be cut"):
        assert len(load(binary([b"a", b"b"], matrix, promised=10**13))) == 2
    with pytest.raises(wf.WordfieldError, match="dimension as 9,999,999,999"):
        load(b"2 9999999999\na " + matrix.tobytes())
    with pytest.raises(wf.WordfieldError, match="a word runs for over"):
        load(b"2 2\n" + bytes(5_000_000))


def test_a_word_that_does_not_decode_names_its_row_and_both_remedies(load):
    content = binary([b"a", b"caf\xe9"], np.float32([[0.1, 0.2]] * 2))
    with pytest.raises(wf.WordfieldError, match=r"row 2: not valid utf-8.*--encoding .*--encoding-errors"):
        load(content)
    assert load(content, encoding="cp1252").words[1] == "café"
    assert load(content, encoding_errors="ignore").words[1] == "caf"
