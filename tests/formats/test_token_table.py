import json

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


def test_the_token_table_goes_before_other_tables_and_must_be_plain_numbers(tmp_path):
    make_model(tmp_path, WORDPIECE, "text.embed_tokens.weight", **{"audio.embedding.weight": torch.zeros(9, 2)})
    assert wf.load(tmp_path)["orange"].tolist() == [6, 7]
    make_model(tmp_path, WORDPIECE, dtype=torch.uint8)
    with pytest.raises(wf.WordfieldError, match="quantised"):
        wf.load(tmp_path)


@pytest.mark.parametrize("kind", ["gpt_neox", "clip", "xlnet", "mamba"])
def test_the_table_is_the_one_that_transformers_takes_even_from_shards(tmp_path, kind):
    import transformers

    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
    text = sizes | {"vocab_size": len(WORDPIECE)}
    settings = {
        "clip": {"text_config": text, "vision_config": sizes},
        "xlnet": {"d_model": 8, "n_head": 2, "n_layer": 1},
    }
    model = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **settings.get(kind, text)))
    model.save_pretrained(tmp_path, max_shard_size=1000)
    (tmp_path / "vocab.txt").write_text("\n".join(WORDPIECE), "utf-8")
    table = getattr(model, "text_model", model).get_input_embeddings().weight
    assert not (tmp_path / "model.safetensors").exists()
    assert wf.load(tmp_path).matrix.tolist() == table[[3, 5, 6]].tolist()


@pytest.mark.parametrize(
    ("index", "message"),
    [
        ({"weight_map": {"wte.weight": "part-2.safetensors"}}, r"lacks part-2\.safetensors"),
        ({"weight_map": {"conv.weight": "part-2.safetensors"}}, "no token table"),
        ([], "damaged"),
    ],
)
def test_a_fault_in_the_shards_is_named(tmp_path, index, message):
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(wf.WordfieldError, match=message):
        wf.load(tmp_path)


def test_clips_older_vocabulary_marks_the_ends_of_words_and_is_in_bytes(tmp_path):
    tokens = ["ca", "cat</w>", "cafÃ©</w>", *map(chr, range(256, 324))]
    make_model(tmp_path, tokens)
    (tmp_path / "vocab.txt").unlink()
    (tmp_path / "vocab.json").write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    assert wf.load(tmp_path).words == ["cat", "café"]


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
