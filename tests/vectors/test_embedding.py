import numpy as np
import pytest

import wordfield as wf
from wordfield.text.tokenizers import Tokenizer

WORDS = ["the", "Paris", "PARIS", "e-mail", "中文", "学习"]
ROWS = np.eye(6)


def test_each_document_gives_the_mean_of_its_known_words():
    documents = ["The paris, the unknown!", "", "PARIS\ne-mail", "学习中文", None, "nothing known"]
    with pytest.warns(wf.WordfieldWarning, match="3 of 6 rows had no known word"):
        means = wf.Vectors(WORDS, ROWS).embed(documents)
    expected = [ROWS[[0, 1, 0]].mean(0), 0 * ROWS[0], ROWS[2:4].mean(0), ROWS[4:].mean(0), 0 * ROWS[0], 0 * ROWS[0]]
    np.testing.assert_allclose(means, expected, atol=1e-7)
    assert means.dtype == np.float32


def test_the_models_own_tokenizer_is_used_and_ids_match_exactly():
    assert wf.Vectors(WORDS, ROWS, tokenizer=Tokenizer()).embed(["THE; Paris"]).tolist() == [ROWS[0].tolist()]
    ids = wf.Vectors(WORDS, ROWS, tokenizer=Tokenizer("whitespace"))
    assert ids.embed(["THE Paris", ["paris", "the"]]).tolist() == ROWS[[1, 0]].tolist()


@pytest.mark.parametrize(("counts", "frequencies"), [([999, 1], [0.999, 0.001]), (None, [2 / 3, 1 / 3])])
def test_weights_fall_with_frequency(counts, frequencies):
    weights = 1e-3 / (1e-3 + np.array(frequencies))
    mean = wf.Vectors(["the", "cat"], np.eye(2), counts).embed(["the cat"], weighted=True)
    np.testing.assert_allclose(mean, [weights / weights.sum()], rtol=1e-5)


def test_with_no_frequencies_to_go_by_a_text_s_vector_still_does_not_depend_on_its_batch():
    vectors = wf.Vectors([*(f"word{i:04}" for i in range(5000)), "the", "cat"], np.eye(5002, 2, -5000))
    with pytest.warns(wf.WordfieldWarning, match="not in order of frequency"):
        means = [vectors.embed(["the cat", other * 98], weighted=True)[0].tolist() for other in ("the ", "cat ")]
    assert means == [[0.5, 0.5]] * 2


@pytest.mark.filterwarnings("ignore:.*no known word")
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "the\n\nParis"),
        ("a.csv", "text\nthe\n\nParis\n"),
        ("a.csv", 'id,text\n1,"the\nthe"\n2,\n3,Paris\n'),
        ("a.jsonl", '{"text": "the"}\n{"text": null}\n{"text": "Paris"}\n'),
    ],
)
def test_empty_rows_keep_their_place(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert wf.Vectors(WORDS, ROWS).embed(tmp_path / name)[:, :2].tolist() == [[1, 0], [0, 0], [0, 1]]


def test_many_documents_and_none():
    vectors = wf.Vectors(WORDS, ROWS)
    assert np.array_equal(vectors.embed(WORDS * 5000), np.tile(ROWS, (5000, 1)))
    assert vectors.embed([]).shape == (0, 6)


def test_similarity_takes_sentences_and_names_the_words_that_it_leaves_out():
    vectors = wf.Vectors(["lost", "card", "soup", "电脑", "坏"], np.eye(5))
    assert vectors.similarity("Lost card!", "card") == pytest.approx(0.5**0.5)
    with pytest.warns(wf.WordfieldWarning, match="1 unknown word: '了'"):
        assert vectors.similarity("电脑坏了", "电脑 soup") == pytest.approx(0.5)
    for unknown in ("no such words", "cardd", "坏了"):
        with pytest.raises(wf.UnknownWordError, match=unknown):
            vectors.similarity(unknown, "card")
