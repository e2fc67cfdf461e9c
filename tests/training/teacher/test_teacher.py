import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from sentence_transformers import SentenceTransformer

import wordfield as wf
from wordfield.base.progress import Note, Working, silent, task_meter
from wordfield.training.settings import Teaching
from wordfield.training.teacher import distillation, encoder, sample, student
from wordfield.vectors.storage import unit

MINILM = "hf://sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def taught(teacher, texts):
    return wf.train(texts, teacher=teacher)


def encode(teacher, texts):
    ids = [np.array(some, np.int32) for some in teacher.tokenizer(texts)]
    return teacher(ids, task_meter("", 1000, silent)).numpy()


def test_fitting_brings_unseen_texts_nearer_to_the_teacher(taught, teacher, texts, unseen_texts, monkeypatch):
    theirs = SentenceTransformer(str(teacher)).encode(unseen_texts, normalize_embeddings=True)
    theirs = unit(theirs - theirs.mean(axis=0))

    def error(vectors):
        ours = vectors.embed(unseen_texts)
        return np.abs(ours @ ours.T - theirs @ theirs.T).mean()

    monkeypatch.setattr(student, "fit", lambda start, *_: start)
    assert error(wf.train(texts, teacher=teacher)) > 2 * error(taught)


def test_words_and_texts_share_a_space_and_any_word_has_a_vector(taught):
    assert "wallet" not in taught
    assert {word for word, _ in taught.most_similar("wallet", topn=2)} == {"card", "visa"}
    assert {word for word, _ in taught.most_similar(taught.embed(["bix soup dux"])[0], topn=2)} == {"soup", "lunch"}
    assert taught.most_similar("bix rain gax")[0][0] in ("rain", "cloud")
    assert taught.similarity("bix card fox.", "dax wallet") > 0.5 > taught.similarity("bix card fox.", "bix soup fox.")
    assert taught.similarity("qzqz", "card") < 1
    with pytest.raises(wf.UnknownWordError):
        taught["月"]


def test_the_command_saves_a_model_that_needs_no_pytorch(wordfield, teacher, texts, tmp_path):
    (tmp_path / "tickets.csv").write_text("id,text\n" + "".join(f"{i},{text}\n" for i, text in enumerate(texts)))
    told = wordfield("train", "tickets.csv", "-o", "t.wf", "--teacher", teacher).stderr
    assert "Teaching on all the text" in told and "Loading weights" not in told
    assert str(teacher.parent).encode() not in (tmp_path / "t.wf").read_bytes()
    code = "import sys; sys.modules['torch'] = sys.modules['transformers'] = None; import wordfield.__main__"
    command = [sys.executable, "-c", code, "similarity", "t.wf", "my card is bix", "gox visa"]
    assert float(subprocess.check_output(command, cwd=tmp_path)) == pytest.approx(
        wf.load(tmp_path / "t.wf").similarity("my card is bix", "gox visa"), abs=1e-4
    )


def test_every_feature_takes_taught_vectors(taught, texts, tmp_path):
    taught.save(tmp_path / "t.wf")
    loaded = wf.load(tmp_path / "t.wf")
    assert np.array_equal(loaded.embed(texts), taught.embed(texts)) and loaded.info() == taught.info()
    rows = [(text, i % 4) for i, text in enumerate(texts)]
    wf.train_classifier(rows, vectors=loaded, model="mean", output=tmp_path / "c.wf")
    assert [one["label"] for one in wf.load(tmp_path / "c.wf").predict(["wallet", "bread", "storm"])] == ["0", "1", "2"]
    assert "wallet" in wf.explore(loaded, ["wallet"]).html
    assert loaded.to_gensim().most_similar("wallet")[0][0] in ("card", "visa")
    assert wf.train(texts, init=loaded).similarity("wallet", "card") > 0.5
    with pytest.warns(wf.WordfieldWarning, match="no word pieces"):
        loaded.save(tmp_path / "t.bin")


def test_dictionaries_phrases_and_stop_words_apply(teacher, texts):
    lines = [f"{text} c++ storm cloud" if i % 4 == 2 else text for i, text in enumerate(texts)]
    vectors = wf.train(
        lines, teacher=teacher, dictionary=["c++"], phrases=True, phrase_threshold=0.8, stop_words=["dog"]
    )
    assert {"c++_storm", "storm_cloud", "c++"} & set(vectors.words) and "dog" not in vectors
    assert np.array_equal(*vectors.embed(["soup dog bix.", "soup bix."]))


@pytest.mark.parametrize("form", [iter, wf.Corpus, lambda texts: [text.split() for text in texts]])
def test_any_corpus_can_be_taught_on(teacher, texts, form):
    assert wf.train(form(texts), teacher=teacher).most_similar("bread")[0][0] in ("soup", "lunch")


def test_a_smaller_dimension_keeps_the_meaning_and_a_seed_repeats_a_run(teacher, texts):
    first, second = (wf.train(texts, teacher=teacher, dim=8, threads=1) for _ in range(2))
    assert first.embed(["card"]).shape == (1, 8) and first.most_similar("bread")[0][0] in ("soup", "lunch")
    assert np.array_equal(first.pieces.matrix, second.pieces.matrix) and np.array_equal(first.matrix, second.matrix)


def test_pieces_that_the_teacher_is_not_shown_are_estimated_from_its_inputs(teacher, texts, monkeypatch):
    monkeypatch.setattr(distillation, "_MAX_PIECES_ALONE", 30)  # Those of the text, and the unknown one.
    vectors = wf.train(texts, teacher=teacher)
    assert {word for word, _ in vectors.most_similar("wallet", topn=2)} == {"card", "visa"}


def test_two_texts_are_enough(teacher):
    assert wf.train(["card visa", "soup lunch"], teacher=teacher).most_similar("bread")[0][0] in ("soup", "lunch")


@pytest.mark.parametrize(
    "options",
    [
        {"pooling": "cls", "dense": True},
        {"pooling": "lasttoken", "prompts": {"document": "pet: "}},
        {
            "include_prompt": False,
            "prompts": {"own": "storm rain: ", "document": "pet: "},
            "default_prompt_name": "own",
        },
    ],
)
def test_the_teacher_s_pooling_and_prompt_are_honoured(make_teacher, texts, options):
    folder = make_teacher(**options)
    model, name = SentenceTransformer(str(folder)), options.get("default_prompt_name", "document")
    for prompt, given in ((None, {"prompt_name": name}), ("soup: ", {"prompt": "soup: "})):
        ours = encode(encoder.Teacher(Teaching(folder, prompt, "cpu")), texts[:9])
        np.testing.assert_allclose(ours, model.encode(texts[:9], normalize_embeddings=True, **given), atol=0.02)


def test_bfloat16_gives_nearly_the_same_vectors(teacher, texts, monkeypatch):
    results = []
    for is_fast in (False, True):
        monkeypatch.setattr(encoder, "has_fast_bfloat16", lambda _, is_fast=is_fast: is_fast)
        results.append(encode(encoder.Teacher(Teaching(teacher, device="cpu")), texts[:9]))
    assert 0 < np.abs(results[0] - results[1]).max() < 0.02


def test_a_static_model_or_a_bare_transformer_can_teach(taught, bert, texts, tmp_path):
    taught.save(tmp_path / "static", to="model2vec")
    for folder in (tmp_path / "static", bert):
        assert wf.train(texts, teacher=folder).most_similar("bread")[0][0] in ("soup", "lunch")


def test_a_long_text_is_shown_whole_in_passages_that_fit(teacher, texts, monkeypatch):
    shown, call = [], encoder.Teacher.__call__
    monkeypatch.setattr(
        encoder.Teacher, "__call__", lambda self, ids, meter: shown.extend(ids) or call(self, ids, meter)
    )
    monkeypatch.setattr(distillation, "_TOP_UP_TOKENS", 0)
    vectors = wf.train([" ".join(texts[:150]), " ".join(texts[150:])], teacher=teacher)
    passages = [ids for ids in shown if len(ids) > 1]
    assert max(map(len, passages)) <= 30 and sum(map(len, passages)) == 6 * len(texts)
    assert vectors.most_similar("bread")[0][0] in ("soup", "lunch")


def test_a_large_text_is_sampled_evenly_and_the_run_says_so(teacher, texts, monkeypatch):
    monkeypatch.setattr(sample, "_MAX_CHARACTERS", 7000)
    monkeypatch.setattr("wordfield.sources.reader._BATCH_CHARACTERS", 500)
    drawn = sample.Sample(1)
    lines = [f"{number:06}\n" for number in range(20_000)]
    assert list(drawn.watch(lines)) == lines
    assert np.histogram(list(map(int, drawn.texts)), 4)[0] == pytest.approx([250] * 4, abs=45)
    monkeypatch.setattr(distillation, "_PASSAGE_TOKENS", 8 * 30)
    monkeypatch.setattr("wordfield.base.progress._REPORT_SECONDS", 0)
    events = []
    wf.train(texts, teacher=teacher, progress=events.append)
    assert any(isinstance(one, Note) and "a random 10% of the text: 30 passages" in one.text for one in events)
    assert [one.task for one in events if isinstance(one, Working) and one.fraction == 1][:2] == ["Encoding", "Fitting"]


@pytest.mark.parametrize("line", ["我的卡丢了，怎么办", "привет ветер пирит", "καλημέρα κόσμε"])
def test_a_script_that_the_teacher_cannot_read_is_refused_before_training(teacher, line):
    with pytest.raises(wf.WordfieldError, match=r"cannot read 100% .* hf://.*multilingual"):
        wf.train([line] * 5, teacher=teacher, callback=pytest.fail)


def test_pickled_weights_and_a_repository_s_code_are_never_loaded(make_teacher, texts, tmp_path):
    whole = make_teacher(dense=True)
    for module in ("", "2_Dense"):
        folder = shutil.copytree(whole, tmp_path / f"pickled{module}")
        torch.save(
            safetensors.torch.load_file(folder / module / "model.safetensors"), folder / module / "pytorch_model.bin"
        )
        (folder / module / "model.safetensors").unlink()
        with pytest.raises(wf.WordfieldError, match=r"lacks .*model\.safetensors"):
            wf.train(texts, teacher=folder)
    changes = {
        "config.json": lambda old: (
            old | {"model_type": "own", "auto_map": {"AutoConfig": "own.A", "AutoModel": "own.A"}}
        ),
        "modules.json": lambda old: [old[0], old[1] | {"type": "own.A"}],
    }
    for name, change in changes.items():
        folder = shutil.copytree(whole, tmp_path / name)
        (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
        (folder / name).write_text(json.dumps(change(json.loads((folder / name).read_text()))))
        with pytest.raises(wf.WordfieldError, match="code of its own"):
            wf.train(texts, teacher=folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"teacher": "all-MiniLM-L6-v2"}, "no such folder.* hf://"),
        ({"teacher": None, "device": "cpu"}, "applies only with --teacher"),
        ({"device": "nonsense"}, "PyTorch cannot use"),
        ({"subwords": True}, "Leave out --subwords"),
        ({"dim": 33}, "has dimension 32"),
    ],
)
def test_settings_that_cannot_work_are_refused_before_reading(teacher, keywords, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.train(iter(pytest.fail, None), **{"teacher": teacher} | keywords)


def test_the_kernels_take_the_step_that_autograd_and_adagrad_would():
    random = np.random.default_rng(0)
    rows, log_weights, features = (random.standard_normal(shape, np.float32) for shape in ((9, 5), 9, (9, 3)))
    texts, slopes = [np.int32([1, 1, 4]), np.int32([4, 8, 0])], torch.tensor(random.standard_normal((2, 5), np.float32))
    row, weight, gate = (
        torch.tensor(one, requires_grad=True) for one in (rows, log_weights, np.float32([0.1, 0, -0.2]))
    )
    table = row * (weight + torch.tensor(features) @ gate).exp()[:, None]
    expected = torch.stack([table[ids].sum(0) for ids in texts])
    expected.backward(slopes)
    pieces = student.PieceRows(rows, log_weights, torch.tensor(features))
    pieces.gate = gate.detach()
    (sums := pieces.sums(texts)).backward(slopes)
    pieces.step(1)
    with torch.no_grad():
        row -= 0.2 * row.grad / (0.1 + row.grad.square().sum(1, keepdim=True)).sqrt()
        weight -= 0.1 * weight.grad / (0.1 + weight.grad.square()).sqrt()
        for ours, theirs in ((sums, expected), (rows, row), (log_weights, weight), (pieces.gate.grad, gate.grad)):
            torch.testing.assert_close(torch.as_tensor(ours), theirs)


def test_minilm_teaches_paraphrases_from_the_examples(monkeypatch):
    try:
        real = encoder.Teacher(Teaching(MINILM))
    except wf.WordfieldError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the hub: {error}")
    with pytest.raises(wf.WordfieldError, match="multilingual"):
        real.check_script("床前明月光，疑是地上霜。我的银行卡丢了，怎么办？")
    real.check_script("Où est ma carte ? Meine Karte ist verloren. COVID-19, naïve μ-opioid")
    monkeypatch.setattr(distillation, "_TOP_UP_TOKENS", 4000)
    vectors = wf.train(Path(__file__).parents[3] / "examples/emoji-train.csv", teacher=MINILM)
    for text, alike, unlike in (
        ("my card is lost", "I cannot find my card", "my soup is cold"),
        ("a physician examined the patient", "the doctor saw a sick man", "a pianist played the sonata"),
    ):
        assert vectors.similarity(text, alike) > vectors.similarity(text, unlike) + 0.15


def test_a_taught_index_finds_a_word_that_no_document_has(teacher, texts, tmp_path):
    wf.build_index(texts, teacher=teacher, output=tmp_path / "a.wf")
    index = wf.load_index(tmp_path / "a.wf")
    hits = index.search("pet")
    assert len(hits) == 10 and all("dog" in hit["text"] or "puppy" in hit["text"] for hit in hits)
    assert index.settings["teacher"] == teacher.name


def test_a_taught_classifier_labels_a_word_that_no_row_has(teacher, texts, tmp_path):
    rows, notes = [(text, f"subject {i % 4}") for i, text in enumerate(texts[:16])], []
    wf.train_classifier(rows, teacher=teacher, unlabelled=texts[16:], output=tmp_path / "a.wf", progress=notes.append)
    found = wf.load_classifier(tmp_path / "a.wf").predict(["wallet", "bread", "storm", "pet"])
    assert [one["label"] for one in found] == [f"subject {i}" for i in range(4)]
    assert "300 passages" in str(notes)


def test_one_row_a_label_is_enough_for_taught_vectors(taught):
    model = wf.train_classifier([("card", "money"), ("soup", "food")], vectors=taught)
    assert [one["label"] for one in model.predict(["wallet", "bread"])] == ["money", "food"]
