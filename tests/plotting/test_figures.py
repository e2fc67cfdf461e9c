import itertools
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import matplotlib
import matplotlib.style
import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

import wordfield as wf
from wordfield.classifiers.metrics import report
from wordfield.vectors.storage import unit

pytestmark = pytest.mark.filterwarnings("error:Glyph .* missing")


def points(figure):
    return {text.get_text(): np.array(text.xy) for text in figure.axes[0].texts}


def vectors_of(words):
    return wf.Vectors(words, np.random.default_rng(0).normal(size=(len(words), 6)))


@pytest.fixture
def bundled_fonts_only(monkeypatch):
    """Give matplotlib the list of fonts that it would have made on a bare machine."""
    own = [font for font in font_manager.fontManager.ttflist if font.fname.startswith(matplotlib.get_data_path())]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)


def test_given_words_come_with_their_neighbours_in_their_colour(groups):
    figure = wf.plot(groups, ["g0w0", "g1w0"], neighbours=4)
    near = [word for given in ("g0w0", "g1w0") for word, _ in groups.most_similar(given, topn=4)]
    assert isinstance(figure, Figure) and set(points(figure)) == {"g0w0", "g1w0", *near}
    colours = {(text.get_text()[:2], text.get_color()) for text in figure.axes[0].texts}
    assert len(colours) == len({colour for _, colour in colours}) == 2


def test_the_commonest_words_are_chosen_by_count_and_coloured_by_cluster(groups):
    backwards = wf.Vectors(groups.words[::-1], groups.matrix[::-1], groups.counts[::-1])
    texts = wf.plot(backwards, top=48).axes[0].texts
    assert {text.get_text() for text in texts} == set(groups.words[:48])
    colours = {(text.get_text()[:2], text.get_color()) for text in texts}
    assert len(colours) == len({colour for _, colour in colours}) == 8


@pytest.mark.parametrize(("top", "fewest"), [(150, 150), (800, 100)])
def test_labels_neither_overlap_nor_leave_the_picture(top, fewest):
    figure = wf.plot(vectors_of([f"word{i}" for i in range(top)]), top=top, method="pca")
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) >= fewest
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_words_with_no_room_for_a_label_are_named():
    with pytest.warns(wf.WordfieldWarning, match="no room to label"):
        wf.plot(wf.Vectors([f"a-long-word-{i}" for i in range(50)], np.ones((50, 3))), method="pca")


def test_pca_is_scikit_learns(groups):
    drawn = points(wf.plot(groups, top=20, method="pca"))
    theirs = PCA(2).fit_transform(unit(groups.matrix[:20]))
    np.testing.assert_allclose([drawn[word] for word in groups.words[:20]], theirs, atol=1e-4)


@pytest.mark.parametrize("method", [None, "pca"])
def test_a_parallelogram_stays_one(method):
    man, king, noon, offset = np.random.default_rng(0).normal(size=(4, 20)) * [[1], [3], [2], [1]]
    matrix = [man, man + offset, king, king + offset, noon, noon + offset]
    vectors = wf.Vectors(["man", "woman", "king", "queen", "12:00", "13:00"], matrix)
    figure = wf.plot(vectors, pair=["man:woman", ("king", "queen"), "12:00:13:00"], method=method)
    at = points(figure)
    assert len(figure.axes[0].patches) == 3 and np.linalg.norm(at["woman"] - at["man"]) > 0.1
    np.testing.assert_allclose(
        [at["queen"] - at["king"], at["13:00"] - at["12:00"]], [at["woman"] - at["man"]] * 2, atol=1e-4
    )


@pytest.mark.parametrize("method", [None, "tsne", "pca"])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_very_few_words_work(count, method):
    at = points(wf.plot(vectors_of(["a", "b", "c"][:count]), method=method))
    assert len({tuple(place) for place in at.values()}) == count


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")])
def test_the_same_seed_writes_the_same_file(groups, tmp_path, suffix, start):
    files = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for file in files:
        wf.plot(groups, top=12, output=file, seed=3)
    assert files[0].read_bytes() == files[1].read_bytes() and files[0].read_bytes().startswith(start)


def test_words_stay_text(hostile, tmp_path):
    figure = wf.plot(vectors_of([*hostile, "bell\a"]), output=tmp_path / "map.svg", title="$\\bad{$")
    assert set(points(figure)) == {*hostile, "bell[U+0007]"}
    assert not any(text.get_parse_math() for text in figure.axes[0].texts)
    assert not {tag.tag.split("}")[1] for tag in ElementTree.parse(tmp_path / "map.svg").iter()} & {"script", "img"}


def test_chinese_is_drawn_with_a_font_that_matplotlib_has_not_listed(bundled_fonts_only, lacking, tmp_path):
    if not any("CJK" in Path(path).name for path in font_manager.findSystemFonts()):
        lacking("No Noto CJK font is installed.")
    assert set(points(wf.plot(vectors_of(["北京", "上海", "tea"]), output=tmp_path / "a.pdf"))) == {
        "北京",
        "上海",
        "tea",
    }


def test_with_no_font_there_are_no_boxes(bundled_fonts_only, monkeypatch, tmp_path):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    with pytest.raises(wf.WordfieldError, match="fonts-noto-cjk"):
        wf.plot(vectors_of(["北京", "上海", "tea"]), output=tmp_path / "a.png")
    assert not list(tmp_path.iterdir())
    with pytest.warns(wf.WordfieldWarning, match="Symbola"):
        assert "[fork and knife]" in points(wf.plot(vectors_of(["🍴", "tea"]), output=tmp_path / "a.png"))


def test_a_figure_shows_in_a_notebook(groups):
    assert wf.plot(groups, top=3)._repr_png_()[0].startswith(b"\x89PNG")


def test_the_loss_curve_has_each_measured_epoch():
    (line,) = wf.plot(wf.Vectors(["a"], [[1]], losses=[3.0, None, 2.0]), loss=True).axes[0].lines
    assert line.get_xydata().tolist() == [[1, 3], [3, 2]]


def test_the_confusion_matrix_has_true_labels_down_the_side(tmp_path):
    result = {"labels": ["$\\bad{$", "good", "unseen"], "confusion": [[6, 2, 0], [1, 3, 0], [0, 0, 0]]}
    axes = wf.plot(result, output=tmp_path / "a.png").axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == result["labels"]
    assert axes.get_ylabel() == "True label" and "75.0%" in axes.get_title()
    assert {text.get_position(): text.get_text() for text in axes.texts}[1, 0] == "2"
    assert axes.images[0].get_array().tolist() == [[0.75, 0.25, 0], [0.25, 0.75, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"words": "g0w0x"}, "Did you mean"),
        ({"pair": "g0w0"}, "two words"),
        ({"pair": "g0w0:g1w0", "method": "tsne"}, "does not keep offsets"),
        ({"method": "umap"}, "must be one of"),
        ({"top": 0}, "1 or more"),
        ({"source": wf.Vectors(map(str, range(100_001)), np.ones((100_001, 1))), "top": 10**6}, "100,000"),
        ({"output": "map.gif"}, ".png, .svg, .pdf or .html"),
        ({"loss": True}, "no losses"),
        ({"loss": True, "output": "loss.html"}, ".png, .svg or .pdf"),
        ({"loss": True, "words": "g0w0"}, "do not go with"),
        ({"colour": "red"}, "no setting 'colour'"),
        ({"source": {"accuracy": 1}}, "labels and confusion"),
        ({"source": {"labels": ["a", "b"], "confusion": [[1, 2], [3]]}}, "2 rows of 2 counts"),
        ({"source": np.eye(3)}, "a model or a path"),
        ({"source": wf.Vectors(["a", "b"], [[1, 0], [np.nan, 1]])}, "'b'"),
    ],
)
def test_mistakes_are_explained(groups, keywords, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.plot(**{"source": groups} | keywords)


def test_top_may_exceed_the_vocabulary():
    assert len(points(wf.plot(vectors_of(["a", "b", "c"]), "a", top=10**6))) == 3


def test_arrows_are_kept_apart_where_the_main_axis_would_join_them():
    starts = np.array([[0, 9, 0], [0, 0, 2], [0, 0, -2]])
    vectors = wf.Vectors(list("abcxyz"), np.concatenate([starts, starts + np.array([3, 0, 0])]))
    found = points(wf.plot(vectors, pair=["a:x", "b:y", "c:z"]))
    gaps = np.diff(sorted(found[word][1] for word in "abc"))
    assert gaps.min() > 0.8 * gaps.max()
    np.testing.assert_allclose(np.subtract(found["x"], found["a"]), np.subtract(found["z"], found["c"]), atol=1e-4)


def test_a_mapping_means_its_pairs(groups):
    figure = wf.plot(groups, pair={"g0w0": "g0w1", "g1w0": "g1w1"})
    assert len(figure.axes[0].patches) == 2 and set(points(figure)) == {"g0w0", "g0w1", "g1w0", "g1w1"}


def test_with_several_labels_a_sentence_the_figures_are_the_evaluations():
    truth, chances = np.array([[1, 1], [1, 1], [1, 0], [0, 1]], bool), np.array([[1, 1], [1, 0], [1, 0], [0, 0]], float)
    axes = wf.plot(report(list("wxyz"), truth, chances, np.zeros(4, bool), ["a", "b"], True, 0.5)).axes[0]
    assert axes.get_title() == "Accuracy 50.0% of 4"
    assert axes.images[0].get_array().tolist() == [[1, 0], [0, 1 / 3]]


PICTURES = [
    {"source": wf.Vectors(["a", "b"], np.eye(2))},
    {"source": wf.Vectors(["a"], [[1]], losses=[3.0, 2.0]), "loss": True},
    {"source": {"labels": ["a", "b"], "confusion": [[1, 2], [3, 4]]}},
]


@pytest.mark.parametrize("keywords", PICTURES)
def test_a_long_title_is_whole_and_above_the_drawing(keywords):
    title = "A heading that goes on " * 12 + "W" * 80
    figure = wf.plot(**keywords, title=title)
    figure.draw_without_rendering()
    box = figure.texts[0].get_window_extent()
    assert "".join(figure.get_suptitle().split()) == "".join(title.split())
    assert all(figure.bbox.contains(*corner) for corner in box.corners())
    assert box.y0 > figure.axes[0].get_tightbbox().y1


@pytest.mark.parametrize("keywords", PICTURES)
def test_a_dark_style_changes_nothing(keywords, tmp_path):
    wf.plot(**keywords, title="A", output=tmp_path / "usual.png")
    with matplotlib.style.context("dark_background"):
        wf.plot(**keywords, title="A", output=tmp_path / "dark.png")
    assert (tmp_path / "usual.png").read_bytes() == (tmp_path / "dark.png").read_bytes()


def test_a_font_may_lack_a_weight(bundled_fonts_only, caplog, tmp_path):
    with matplotlib.rc_context({"font.weight": 523}):
        wf.plot(vectors_of(["a", "b"]), output=tmp_path / "a.png")
    assert not caplog.records
