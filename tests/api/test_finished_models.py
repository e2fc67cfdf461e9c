"""A model that took work to make outlives the failure of its output."""

import errno
import os
import re
import shutil
import sys
import tempfile
import threading
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import wordfield as wf
from wordfield.api.documents import editing_index
from wordfield.base import writing
from wordfield.base.errors import OutputError

TEXTS = ["a fine warm day", "a foul cold night"] * 6
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks an open file")


def add_to_index(output, progress):
    wf.build_index(TEXTS, output=output)
    with editing_index(output) as index:
        index.add(["a warm night"])
        progress(None)
    return index


def train(**keywords):
    return wf.train(TEXTS, dim=4, epochs=1, **keywords)


MAKERS = {
    "vectors": train,
    "classifier": lambda **keywords: wf.train_classifier(TEXTS, ["good", "bad"] * 6, **keywords),
    "index": lambda **keywords: wf.build_index(TEXTS, **keywords),
    "edited index": add_to_index,
    "language model": lambda **keywords: wf.train_language_model(TEXTS, epochs=1, **keywords),
}


@pytest.fixture
def output(tmp_path, monkeypatch):
    for folder in ("models", "temporary"):
        (tmp_path / folder).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr(writing, "_IN_USE_SECONDS", 0)
    return tmp_path / "models/m.wf"


def rescued(error):
    return Path(re.search("is saved in (.*) instead", str(error))[1])


@pytest.mark.parametrize("kind", MAKERS)
def test_an_output_that_is_taken_during_the_work_loses_no_model(output, kind, request):
    def take(_):
        if sys.platform == "win32":
            output.touch()
            request.addfinalizer(output.open().close)
        else:
            output.unlink() if output.is_file() else None
            output.mkdir(exist_ok=True)

    if kind == "language model" and not find_spec("torch"):
        pytest.skip("needs torch")
    with pytest.raises(OutputError, match=r"m\.wf") as raised:
        MAKERS[kind](output=output, progress=take)
    spare = rescued(raised.value)
    assert spare.parent == output.parent and not list(output.parent.glob(".wordfield-*"))
    raised.value.model.save(output.with_name("again.wf"))
    assert spare.read_bytes() == output.with_name("again.wf").read_bytes()
    assert type(wf.load(spare)) is type(raised.value.model)


@pytest.mark.parametrize(("name", "to"), [("m.wf", None), ("m.tsv", None), ("static", "model2vec")])
def test_without_its_folder_a_model_goes_to_the_temporary_one(output, tmp_path, name, to):
    with pytest.raises(OutputError, match="no folder") as raised:
        train(output=output.with_name(name), to=to, callback=lambda _: shutil.rmtree(output.parent))
    spare = rescued(raised.value)
    assert spare.parent == tmp_path / "temporary"
    assert np.array_equal(wf.load(spare).matrix, raised.value.model.matrix)
    assert sys.platform == "win32" or spare.stat().st_mode & 0o777 == 0o600


def test_with_no_room_anywhere_the_error_holds_the_model(output, tmp_path, monkeypatch):
    def fill_the_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(OutputError, match=r"No space.*could not be saved elsewhere") as raised:
        train(output=output)
    assert "warm" in raised.value.model
    assert not list(tmp_path.glob("*/*"))


@pytest.mark.parametrize("name", ["m.wf", "m.bin", "m.parquet"])
def test_a_loaded_model_can_be_replaced(tmp_path, name):
    old = train(output=tmp_path / name, seed=1)
    loaded = wf.load(tmp_path / name)
    new = train(output=tmp_path / name, seed=2)
    assert np.array_equal(loaded.matrix, old.matrix) and not np.array_equal(old.matrix, new.matrix)
    assert np.array_equal(wf.load(tmp_path / name).matrix, new.matrix)


@on_windows
def test_an_open_output_is_refused_before_the_work_and_leaves_its_partner_alone(output):
    vectors = train(output=(path := output.with_suffix(".tsv")))
    before = {file: file.read_bytes() for file in output.parent.iterdir()}
    with path.open():
        with pytest.raises(OutputError, match="another program has it open"):
            train(output=path, progress=pytest.fail)
        with pytest.raises(OutputError, match="another program has it open"):
            wf.Vectors(["other"], vectors.matrix[:1]).save(path)
    assert {file: file.read_bytes() for file in output.parent.iterdir()} == before


@on_windows
def test_a_file_that_is_open_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_IN_USE_SECONDS", 60)
    (path := tmp_path / "out").write_text("old")
    with writing.replacing(path) as draft:
        draft.write_text("new")
        threading.Timer(0.3, path.open().close).start()
    assert path.read_text() == "new"
