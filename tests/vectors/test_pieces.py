"""Static models embed as their own libraries do, in both directions."""

import json
import pickle
import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from model2vec import StaticModel
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

import wordfield as wf
from wordfield.text import pieces as text_pieces
from wordfield.vectors import pieces

pytestmark = pytest.mark.filterwarnings("ignore:.*no known word")
LINES = [
    "The cats sat, didn't they?",
    "A naïve café sells playing cards.",
    "我的卡丢了，电脑坏了",
    "한국어 привет 3.14",
] * 3
TEXTS = [*LINES[:4], "", "😄 \x00", "unplayed\ncats  [UNK] 😄 cafe\u0301", "ＣＡＴＳ… " + "a" * 120, "cats " * 600]


def make_tokenizer(kind):
    if kind == "wordpiece":
        tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
        trainer = trainers.WordPieceTrainer(special_tokens=["[UNK]"], vocab_size=120)
    elif kind == "unigram":
        tokenizer = Tokenizer(models.Unigram())
        tokenizer.normalizer = normalizers.NFKC()
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        )
        trainer = trainers.UnigramTrainer(special_tokens=["[UNK]"], unk_token="[UNK]", vocab_size=120)
    else:
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        trainer = trainers.BpeTrainer(vocab_size=330, initial_alphabet=pre_tokenizers.ByteLevel.alphabet())
    trainer.show_progress = False
    tokenizer.train_from_iterator(LINES, trainer)
    return tokenizer


TOKENIZERS = {kind: make_tokenizer(kind) for kind in ("wordpiece", "unigram", "bytes")}
COMPILED = {
    kind: text_pieces.PieceTokenizer(TOKENIZERS[kind].to_str().encode(), 999) for kind in ("wordpiece", "unigram")
}


@pytest.fixture(params=TOKENIZERS)
def tokenizer(request):
    return Tokenizer.from_str(TOKENIZERS[request.param].to_str())


@pytest.fixture(params=[0, 1 << 30], ids=["compiled", "plain"])
def both_paths(request, monkeypatch):
    monkeypatch.setattr(pieces, "_PLAIN_CHARACTERS", request.param)
    monkeypatch.setattr(pieces, "_JOB_TEXTS", 4)


def table(tokenizer, dim=20):
    return np.random.default_rng(0).standard_normal((tokenizer.get_vocab_size(), dim), np.float32)


FRAGMENTS = st.sampled_from(
    [*"".join(LINES[:4]).split(), "[UNK]", "##s", "▁", *string.whitespace, *"\u0301\u200d\xa0\ud800"]
)


@pytest.mark.parametrize("kind", COMPILED)
@given(st.lists(st.lists(FRAGMENTS | st.text(max_size=3) | st.sampled_from("".join(LINES))).map("".join)))
def test_the_compiled_tokenizers_give_the_library_s_ids(kind, texts):
    tokenizer = COMPILED[kind]
    ids, offsets = tokenizer.bags(texts)
    assert [some.tolist() for some in np.split(ids, offsets[1:])[:-1]] == tokenizer(texts)
    assert tokenizer.splitter.split(LINES[:3])[1] == []


@pytest.mark.parametrize(
    ("normalize", "dtype", "tolerance"), [(True, "f4", 1e-5), (False, "f4", 1e-5), (False, "f2", 5e-3)]
)
def test_a_model2vec_folder_embeds_as_model2vec_does(tokenizer, both_paths, tmp_path, normalize, dtype, tolerance):
    size, shared = tokenizer.get_vocab_size(), {}
    if normalize:
        shared = {"weights": np.linspace(0.1, 1, size, dtype="f4"), "token_mapping": np.arange(size) // 2}
    StaticModel(table(tokenizer).astype(dtype), tokenizer, normalize=normalize, **shared).save_pretrained(
        tmp_path / "m"
    )
    wf.convert(tmp_path / "m", tmp_path / "m.wf")
    expected = StaticModel.from_pretrained(tmp_path / "m").encode(TEXTS)
    for vectors in (wf.load(tmp_path / "m"), pickle.loads(pickle.dumps(wf.load(tmp_path / "m.wf")))):
        with pytest.warns(wf.WordfieldWarning, match="at most 512 pieces, so it cut 1 text"):
            np.testing.assert_allclose(vectors.embed(TEXTS), expected, atol=tolerance)


@pytest.mark.parametrize("normalize", [False, True])
def test_a_sentence_transformers_folder_embeds_as_it_does(tokenizer, both_paths, tmp_path, normalize):
    layers = [modules.StaticEmbedding(tokenizer, table(tokenizer, 128)), *[modules.Normalize()] * normalize]
    (model := SentenceTransformer(modules=layers, device="cpu")).save(str(tmp_path), create_model_card=False)
    np.testing.assert_allclose(wf.load(tmp_path).embed(TEXTS), model.encode(TEXTS), atol=1e-4)


def test_a_file_gives_the_rows_of_a_list_in_any_batches(tokenizer, tmp_path, monkeypatch):
    monkeypatch.setattr("wordfield.sources.reader._BATCH_CHARACTERS", 10)
    monkeypatch.setattr("wordfield.base.decoding.BLOCK_BYTES", 50)
    StaticModel(table(tokenizer), tokenizer).save_pretrained(tmp_path / "m")
    (tmp_path / "a.txt").write_text("\n".join(lines := [*LINES, "", *LINES]), "utf-8")
    vectors = wf.load(tmp_path / "m")
    assert np.array_equal(vectors.embed(tmp_path / "a.txt"), [vectors.embed([line])[0] for line in lines])


def theirs(folder, texts):
    return StaticModel.from_pretrained(folder).encode(texts), SentenceTransformer(str(folder), device="cpu").encode(
        texts
    )


def test_pieces_are_exported_exactly(tokenizer, tmp_path):
    matrix, definition = table(tokenizer).astype(np.float16), np.frombuffer(tokenizer.to_str().encode(), np.uint8)
    matrix[0] = 0  # The unknown piece, as after teaching.
    vectors = wf.Vectors(["a"], matrix[1:2], subwords=pieces.Pieces(matrix, definition))
    for _ in range(2):  # An earlier export is replaced.
        assert len(wf.convert(vectors, tmp_path / "out", to="model2vec")["files"]) == 4
    for rows in (*theirs(tmp_path / "out", TEXTS), wf.load(tmp_path / "out").embed(TEXTS)):
        np.testing.assert_allclose(rows, vectors.embed(TEXTS), atol=1e-5)


@pytest.mark.parametrize("name", ["words", "han", "whitespace"])
def test_word_vectors_are_exported_with_their_tokenizer(tmp_path, name):
    lines = [*LINES[:2], "한국어 привет 3.14, 1,000 new_york", "It’s ＣＡＴＳ—<unk>"] * 2
    vectors = wf.train(lines, tokenizer=name, epochs=1)
    vectors.save(tmp_path / "out", to="model2vec")
    texts = [*lines, "unknown cats 😄"]
    by_model2vec, by_sentence_transformers = theirs(tmp_path / "out", texts)
    np.testing.assert_allclose(by_model2vec, vectors.embed(texts), atol=1e-6)
    np.testing.assert_allclose(by_sentence_transformers[:-1], vectors.embed(texts)[:-1], atol=1e-6)
    assert set(wf.load(tmp_path / "out").words) == set(vectors.words)


def test_what_an_export_loses_is_named(tmp_path):
    vectors = wf.train(["我的电脑坏了 new york c++"] * 9, subwords=True, dictionary=["c++"], epochs=1)
    with pytest.warns(wf.WordfieldWarning, match="the n-grams, or the dictionary, or jieba"):
        vectors.save(tmp_path / "out", to="model2vec")
    np.testing.assert_allclose(theirs(tmp_path / "out", ["电脑坏了"])[0], vectors.embed(["电脑坏了"]), atol=1e-6)


def test_an_export_never_replaces_another_kind_of_model(pair, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    for path, message in ((tmp_path, "another kind of model"), (tmp_path / "config.json", "is a folder")):
        with pytest.raises(wf.WordfieldError, match=message):
            pair[0].save(path, to="model2vec")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("config.json", "{}")]


def test_a_tokenizer_that_does_not_fit_its_table_is_refused(tmp_path):
    definition = json.loads(TOKENIZERS["wordpiece"].to_str())
    definition["model"]["vocab"]["a"] = 5000
    for content in (json.dumps(definition), "{"):
        broken = pieces.Pieces(np.ones((200, 2), np.float32), np.frombuffer(content.encode(), np.uint8))
        with pytest.raises(wf.WordfieldError, match="Fetch"):
            broken.embed(["a"])


ONE_AT_A_TIME = [
    pieces.Pieces(table(one), np.frombuffer(one.to_str().encode(), np.uint8), max_pieces=40)
    for one in (TOKENIZERS["wordpiece"], TOKENIZERS["unigram"])
]


@pytest.mark.filterwarnings("ignore:.*cut")
@given(st.sampled_from(ONE_AT_A_TIME), st.lists(st.sampled_from([*TEXTS, " ", "\ud800"]), max_size=2).map("".join))
def test_one_text_is_embedded_as_in_a_batch(model, text):
    expected = model.embed([text, "cats " * (pieces._PLAIN_CHARACTERS if not model._embedded else 1)])[:1]
    assert model.embed_one(LINES[0]) is not None
    np.testing.assert_allclose(wf.Vectors(["a"], np.ones((1, 20)), subwords=model).embed([text]), expected, atol=1e-6)
