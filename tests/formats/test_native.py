import os
import shutil

import numpy as np
import pytest
import safetensors.numpy

import wordfield as wf
from wordfield.formats import native


def test_a_trained_model_comes_back_whole(topics, tmp_path):
    vectors = wf.train(topics.lines, dim=np.int64(7), epochs=2, keep_case=True)
    vectors.save(tmp_path / "a.wf")
    loaded = wf.load(tmp_path / "a.wf")
    assert (loaded.words, loaded.tokenizer, loaded.info()) == (vectors.words, vectors.tokenizer, vectors.info())
    assert np.array_equal(loaded.counts, vectors.counts)
    assert np.array_equal(loaded.matrix, vectors.matrix)
    assert np.array_equal(safetensors.numpy.load_file(tmp_path / "a.wf")["matrix"], vectors.matrix)


def test_any_word_and_a_strided_matrix_survive_and_the_file_is_not_private(tmp_path):
    words, matrix = ["a b", "\n", "\0", '"月"'], np.arange(24, dtype=np.float32).reshape(6, 4).T[:, ::2]
    wf.Vectors(words, matrix).save(tmp_path / "a.wf")
    loaded = wf.load(tmp_path / "a.wf")
    assert (loaded.words, loaded.matrix.tolist()) == (words, matrix.tolist())
    (tmp_path / "plain").touch()
    assert os.stat(tmp_path / "a.wf").st_mode == os.stat(tmp_path / "plain").st_mode


def test_a_loaded_model_can_be_changed_and_saved_over_its_own_file(tmp_path):
    wf.Vectors(["a"], [[1, 2]]).save(tmp_path / "a.wf")
    loaded = wf.load(tmp_path / "a.wf")
    loaded.matrix *= 2
    assert wf.load(tmp_path / "a.wf").matrix.tolist() == [[1, 2]]
    loaded.save(tmp_path / "a.wf")
    assert wf.load(tmp_path / "a.wf").matrix.tolist() == [[2, 4]]


@pytest.mark.parametrize("kind", ["vectors", "classifier"])
def test_no_flipped_bit_goes_unnoticed(topics, tmp_path, kind):
    path, random = tmp_path / "a.wf", np.random.default_rng(0)
    rows = [(line, line[:2]) for line in topics.lines[:40]]
    (wf.train(topics.lines, dim=3, epochs=1) if kind == "vectors" else wf.train_classifier(rows)).save(path)
    data = np.fromfile(path, np.uint8)
    header = 8 + int(data[:8].view("<u8")[0])
    for place in [*range(8), *random.integers(header, size=600), *random.integers(header, len(data), 200)]:
        flipped = data.copy()
        flipped[place] ^= 1 << random.integers(8)
        flipped.tofile(path)
        with pytest.raises(wf.WordfieldError):
            wf.load(path)


def test_a_limit_reads_and_checks_only_the_blocks_that_it_needs(tmp_path):
    path, matrix = tmp_path / "a.wf", np.random.default_rng(0).random((3000, 1000), np.float32)
    wf.Vectors(map(str, range(3000)), matrix).save(path)
    data = bytearray(path.read_bytes())
    data[data.index(matrix[2999].tobytes())] ^= 1
    path.write_bytes(data)
    assert np.array_equal(wf.load(path, limit=1500).matrix, matrix[:1500])
    with pytest.raises(wf.WordfieldError, match="checksum"):
        wf.load(path)


@pytest.mark.parametrize("rows", [1, 5000])
def test_a_loaded_model_keeps_its_answers_when_its_file_is_overwritten(pair, tmp_path, rows):
    pair[0].save(tmp_path / "live.wf")
    wf.Vectors(map(str, range(rows)), np.ones((rows, 20))).save(tmp_path / "new.wf")
    live = wf.load(tmp_path / "live.wf")
    shutil.copyfile(tmp_path / "new.wf", tmp_path / "live.wf")
    assert live.most_similar("W499") == pair[0].most_similar("W499")


def test_words_that_are_left_out_leave_no_phrase_behind(tmp_path):
    lines = ["the cat and the dog and the bird"] * 30 + ["secret plan"] * 8
    settings = {"phrases": True, "phrase_threshold": 0.3, "epochs": 1}
    wf.train(lines, output=tmp_path / "all.wf", **settings)
    assert b"secret" in (tmp_path / "all.wf").read_bytes()
    wf.convert(tmp_path / "all.wf", tmp_path / "limit.wf", limit=3)
    kept = wf.train(lines, max_words=3, output=tmp_path / "few.wf", **settings)
    assert ("the", "cat") in kept.phrases
    assert b"secret" not in (tmp_path / "limit.wf").read_bytes() + (tmp_path / "few.wf").read_bytes()


def test_cut_and_newer_files_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "a.wf"
    with monkeypatch.context() as patch:
        patch.setattr(native, "FORMAT_VERSION", 99)
        wf.Vectors(["a"], [[1, 2]]).save(path)
    with pytest.raises(wf.WordfieldError, match="Upgrade"):
        wf.load(path)
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(wf.WordfieldError, match="incomplete"):
        wf.load(path)
