"""A tiny model of each kind in format 2, and a figure that it gave when it was saved."""

from pathlib import Path

import numpy as np
import pytest

import wordfield as wf

SAVED = [
    ("pieces-int8.wf", lambda model: model.embed(["Soups and the team"]), [-0.29069, 0.77637, -0.29543, -0.47483]),
    (
        "repeats.wf",
        lambda model: [model.similarity_interval("soup", "rice")[end] for end in ("low", "high")],
        [0.81397, 1.0],
    ),
    ("aliases.wf", lambda model: model.embed(["林妹妹来了"]), [-0.42205, -0.19394, 0.13938, -1.18759]),
    ("classifier-taught.wf", lambda model: model.probabilities(["not tasty soup"]), [0.99469, 0.00531]),
    ("classifier-int8.wf", lambda model: model.probabilities(["tasty game"]), [0.53113, 0.46887]),
    ("index.wf.xz", lambda model: [hit["score"] for hit in model.search("soup", 2)], [4.04548, 0.21989]),
    ("language-model-deep.wf", lambda model: model.perplexity(["the soup rice"]), [10.50637]),
]


@pytest.mark.parametrize(("name", "ask", "expected"), SAVED, ids=[name for name, *_ in SAVED])
def test_it_gives_the_same_answer(name, ask, expected):
    assert np.ravel(ask(wf.load(Path(__file__).parent / "format-2" / name))) == pytest.approx(expected, abs=1e-4)
