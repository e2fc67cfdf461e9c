"""What every picture takes: a size, a DPI and a table of coordinates."""

import itertools

import numpy as np
import polars as pl
import pytest
from PIL import Image

import wordfield as wf

CONFUSION = {"labels": ["=1+1", "good"], "confusion": [[6, 2], [1, 3]]}
LOSSES = wf.Vectors(["a"], [[1]], losses=[3.0, None, 2.0])


@pytest.fixture(params=["words", "pairs", "topics", "loss", "confusion"])
def keywords(request, groups, index):
    return {
        "words": {"source": groups, "method": "pca"},
        "pairs": {"source": groups, "pair": ["g0w0:g0w1", "g1w0:g1w1"]},
        "topics": {"source": index, "k": 3, "method": "pca"},
        "loss": {"source": LOSSES, "loss": True},
        "confusion": {"source": CONFUSION},
    }[request.param]


def test_a_picture_has_the_size_asked_for_and_its_text_is_legible_and_inside(keywords, tmp_path):
    figure = wf.plot(**keywords, output=tmp_path / "a.png", size=(3.5, 3), dpi=300, title="A heading")
    image = Image.open(tmp_path / "a.png")
    assert image.size == (1050, 900) and image.info["dpi"] == pytest.approx((300, 300), abs=0.1)
    figure.draw_without_rendering()
    texts = figure.texts + [text for axes in figure.axes for text in axes.texts]
    boxes = [text.get_window_extent() for text in texts]
    assert min(text.get_size() for text in texts) >= 6.5
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_a_maps_coordinates_are_its_dots_and_each_colour_has_its_own_shape(groups, tmp_path):
    dots = wf.plot(groups, top=60, coordinates=tmp_path / "a.csv").axes[0].collections[0]
    table = pl.read_csv(tmp_path / "a.csv")
    assert table["word"].to_list() == groups.words[:60]
    np.testing.assert_allclose(table["x", "y"], dots.get_offsets(), rtol=1e-6)
    shapes = [(path.vertices.tobytes(), face[3]) for path, face in zip(dots.get_paths(), dots.get_fc(), strict=True)]
    assert len(set(zip(shapes, table["cluster"], strict=True))) == len(set(shapes)) == table["cluster"].n_unique() > 5
    wf.plot(groups, top=60, output=tmp_path / "a.html", coordinates=tmp_path / "b.csv")
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()


def test_the_coordinates_of_documents_have_their_ids_and_topics(index, tmp_path):
    wf.plot(index, k=3, method="pca", coordinates=tmp_path / "a.parquet")
    topics = {id_: number for number, topic in enumerate(index.topics(k=3), 1) for id_ in topic["ids"]}
    assert dict(pl.read_parquet(tmp_path / "a.parquet")["id", "topic"].rows()) == topics


def test_the_coordinates_of_charts_and_that_text_stays_text(tmp_path):
    wf.plot(LOSSES, loss=True, coordinates=tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "epoch,loss\n1,3.0\n2,\n3,2.0\n"
    with pytest.warns(wf.WordfieldWarning, match="apostrophe"):
        wf.plot(CONFUSION, coordinates=tmp_path / "a.csv")
    assert pl.read_csv(tmp_path / "a.csv").row(1) == ("'=1+1", "good", 2, 0.25)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"size": "6"}, "as in 6x4"),
        ({"size": 6}, "as in 6x4"),
        ({"size": (800, 600)}, "in inches"),
        ({"size": (6, float("nan"))}, "in inches"),
        ({"dpi": 0}, "30 or more"),
        ({"size": (50, 50), "dpi": 600}, "pixels at most"),
        ({"size": (2, 2), "title": "word " * 100}, "would fill"),
        ({"size": (6, 4), "output": "a.html"}, "fills its window"),
        ({"coordinates": "a.xlsx"}, "'.csv'"),
    ],
)
def test_mistakes_are_explained(groups, wrong, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.plot(groups, method="pca", **wrong)


def test_the_command_takes_them_and_keeps_its_input(wordfield, groups, tmp_path):
    groups.save(tmp_path / "v.csv")
    wordfield("plot", "v.csv", "g0w0", "-o", "a.png", "--size", "4x2.5", "--dpi", 100, "--coordinates", "a.csv")
    assert Image.open(tmp_path / "a.png").size == (400, 250) and len(pl.read_csv(tmp_path / "a.csv")) == 11
    assert "also an input" in wordfield("plot", "v.csv", "-o", "a.png", "--coordinates", "v.csv", ok=False).stderr
