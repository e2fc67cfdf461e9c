import json
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
import safetensors.torch
import torch

import wordfield as wf

WORDPIECE = ["[PAD]", "[unused0]", "[CLS]", "orange", "##s", "月", "#"]


def make_model(folder, tokens, key="bert.embeddings.word_embeddings.weight", dtype=torch.float32, **others):
    table = torch.arange(2.0 * len(tokens)).reshape(-1, 2).to(dtype)
    safetensors.torch.save_file({key: table, "other.weight": torch.ones(3, 3)} | others, folder / "model.safetensors")
    (folder / "vocab.txt").write_text("\n".join(tokens) + "\n", "utf-8")


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16, torch.int8])
def test_a_bert_table_gives_its_whole_words(tmp_path, dtype):
    make_model(tmp_path, WORDPIECE, dtype=dtype)
    for path in (tmp_path, tmp_path / "model.safetensors"):
        vectors = wf.load(path)
        assert (vectors.words, vectors.matrix.tolist()) == (["orange", "月", "#"], [[6, 7], [10, 11], [12, 13]])
    assert wf.load(tmp_path, limit=1).words == ["orange"]


@pytest.mark.parametrize(
    "vocabulary",
    [
        [["<s>", 0], ["▁", 0], ["▁the", 0], ["ing", 0], ["▁café", 0]],
        {"<s>": 0, "Ġ": 1, "Ġthe": 2, "ing": 3, "ĠcafÃ©": 4, "ĠÃ": 5},
        {"<s>": 0, "[UNK]": 1, "the": 2, "##ing": 3, "café": 4},
    ],
)
def test_each_kind_of_tokenizer_marks_words_its_own_way(tmp_path, vocabulary):
    make_model(tmp_path, "abcdef", key="embeddings")
    added = [{"id": 0, "content": "<s>", "special": True}]
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": {"vocab": vocabulary}, "added_tokens": added}))
    vectors = wf.load(tmp_path)
    assert (vectors.words, vectors.matrix[:, 0].tolist()) == (["the", "café"], [4, 8])


def test_model2vec_may_share_and_scale_rows(tmp_path):
    make_model(tmp_path, "ab", key="embeddings", mapping=torch.tensor([1, 1]), weights=torch.tensor([1.0, 10]))
    assert wf.load(tmp_path).matrix.tolist() == [[2, 3], [20, 30]]


def test_a_folder_that_lacks_a_part_says_which(tmp_path):
    with pytest.raises(wf.WordfieldError, match=r"no model\.safetensors"):
        wf.load(tmp_path)
    make_model(tmp_path, WORDPIECE, key="conv.weight")
    with pytest.raises(wf.WordfieldError, match="no token table"):
        wf.load(tmp_path)
    make_model(tmp_path, WORDPIECE)
    (tmp_path / "vocab.txt").write_text("\n".join("abcdefghijk"))
    with pytest.raises(wf.WordfieldError, match="does not fit"):
        wf.load(tmp_path)
    (tmp_path / "vocab.txt").unlink()
    with pytest.raises(wf.WordfieldError, match=r"no tokenizer\.json"):
        wf.load(tmp_path)


def test_hub_addresses_name_a_model_or_a_file(tmp_path, monkeypatch):
    make_model(tmp_path, WORDPIECE)
    (tmp_path / "deep").mkdir()
    wf.Vectors(["a"], np.ones((1, 2))).save(tmp_path / "deep/v.txt")
    asked = set()

    def download(repository, file, repo_type, revision):
        asked.add((repository, repo_type, revision))
        if not (tmp_path / file).exists():
            raise huggingface_hub.errors.RemoteEntryNotFoundError(
                "404", response=SimpleNamespace(status_code=404, headers={}, request=None)
            )
        return str(tmp_path / file)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    assert wf.load("hf://me/model").words == wf.load("hf://me/model/model.safetensors").words == ["orange", "月", "#"]
    assert wf.load("hf://datasets/me/data@v2/deep/v.txt").words == ["a"]
    assert asked == {("me/model", "model", None), ("me/data", "dataset", "v2")}
    with pytest.raises(FileNotFoundError, match="no such file"):
        wf.load("hf://me/model/missing.txt")
    with pytest.raises(wf.WordfieldError, match="hf://owner/repo"):
        wf.load("hf://model")


@pytest.mark.parametrize(
    ("tokenizer", "tokens", "words"),
    [
        (
            {"pre_tokenizer": {"type": "Metaspace"}},
            ["▁中国", "中国", "电脑", "ing", "##a", "##b"],
            {"中国": 0, "电脑": 2},
        ),
        ({"pre_tokenizer": {"type": "ByteLevel"}}, ["Ġa", "çĶµèĦĳ", "çĶ", "##a", "##b"], {"a": 0, "电脑": 1}),
        ({"model": {"continuing_subword_prefix": "@@"}}, ["a", "@@b", "##c", "##d"], {"a": 0, "##c": 2, "##d": 3}),
        ({"model": {"end_of_word_suffix": "</w>"}}, ["ca", "cat</w>"], {"cat": 1}),
    ],
)
def test_the_kind_of_tokenizer_is_read_from_its_json_and_chinese_needs_no_mark(tmp_path, tokenizer, tokens, words):
    make_model(tmp_path, tokens)
    model = tokenizer.get("model", {}) | {"vocab": {token: i for i, token in enumerate(tokens)}}
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer | {"model": model}))
    vectors = wf.load(tmp_path)
    assert dict(zip(vectors.words, vectors.matrix[:, 0] / 2, strict=True)) == words
