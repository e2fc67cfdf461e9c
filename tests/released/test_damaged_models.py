"""A damaged model of any kind loads and works, or gives our own error, also at first use."""

import json
import lzma
import random
from pathlib import Path

import numpy as np
import pytest

import wordfield as wf
from wordfield.cli.commands.files import info

FILES = sorted(Path(__file__).parent.glob("*.wf*"))
ODD = [None, -1, 0, 10**30, 1.5, "x", [], [[]], {"x": 1}]
GONE = object()
TRIALS = 150  # For each file, of 400 to 900.
TEXT = "New York is a heart attack, soups"


def parts(path):
    data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    end = 8 + int.from_bytes(data[:8], "little")
    layout = json.loads(data[8:end])
    return layout, json.loads(layout.pop("__metadata__")["wordfield"]), data[end:]


def joined(layout, header, data):
    text = json.dumps({"__metadata__": {"wordfield": json.dumps(header)}} | layout).encode()
    return len(text).to_bytes(8, "little") + text + data


def changes(value):
    """Yield copies in which one value, at any depth, is odd or gone."""
    places = list(value) if isinstance(value, dict) else [0] if isinstance(value, list) and value else []
    for place in places:
        for new in [GONE, *ODD, *changes(value[place])]:
            copy = value.copy()
            copy[place] = new
            if new is GONE:
                del copy[place]
            yield copy


def damages(path):
    layout, header, data = parts(path)
    for changed in changes(header):
        yield joined(layout, changed, data)
    for name, entry in layout.items():
        (first, last), shape = entry["data_offsets"], entry["shape"]
        row = (last - first) // max(shape[0], 1)
        yield joined({key: layout[key] for key in layout if key != name}, header, data)
        for change in (
            {"shape": [-1]},
            {"shape": [1, *shape]},
            {"shape": shape[::-1]},
            {"shape": [0, *shape[1:]], "data_offsets": [0, 0]},
            {"shape": [shape[0] - 1, *shape[1:]], "data_offsets": [first, last - row]},
            *({"dtype": kind} for kind in ("F32", "I32", "F64", "I64", "I8")),
        ):
            yield joined(layout | {name: entry | change}, header, data)
        size = min(last - first, 64)
        for noise in (b"\xff" * size, b"\x7f" * size, bytes(size), random.Random(size).randbytes(size)):
            yield joined(layout, header, data[: last - size] + noise + data[last:])


def use(path):
    model = wf.load(path)
    info(str(path))
    if isinstance(model, wf.Classifier):
        assert np.isfinite(model.probabilities([TEXT, ""])).all()
        model.predict(TEXT)
    elif isinstance(model, wf.LanguageModel):
        assert np.isfinite(model.predict(TEXT)[0][1])
        model.generate(max_tokens=2)
    else:
        assert np.isfinite([score for _, score in model.most_similar(model.words[0])]).all()
        assert np.isfinite(model.look_up(["New_Yorker", "soups"])[0]).all()
        assert np.isfinite(model.embed([TEXT], weighted=True)).all()
        model.skipgram_pairs(TEXT)
        assert np.isfinite(model.predict_context(model.words[0])[0][1])


@pytest.mark.filterwarnings("ignore::wordfield.WordfieldWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_damage_gives_a_working_model_or_our_error(path, tmp_path):
    use(path)
    refused = 0
    for content in random.Random(0).sample(list(damages(path)), TRIALS):
        (tmp_path / "a.wf").unlink(missing_ok=True)  # An earlier model may still map it.
        (tmp_path / "a.wf").write_bytes(content)
        try:
            use(tmp_path / "a.wf")
        except wf.WordfieldError:
            refused += 1
    assert TRIALS / 4 < refused < TRIALS


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_file_from_a_later_release_says_to_upgrade(path, load):
    layout, header, data = parts(path)
    for later in ({"format_version": 99}, {"kind": "new"}, {"tokenizer": header["tokenizer"] | {"version": 99}}):
        with pytest.raises(wf.WordfieldError, match="Upgrade to open it"):
            load(joined(layout, header | later, data))
