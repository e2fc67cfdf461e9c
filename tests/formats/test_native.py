import os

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
