"""The explorer, in a real browser."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import wordfield as wf


@pytest.fixture(scope="module")
def browser(lacking):
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        lacking("There is no Chromium on PATH to test the explorer page in.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from a file. Any console message, dialog or other request fails the test."""
    tab, file, troubles = browser.new_page(viewport={"width": 1000, "height": 800}), tmp_path / "map.html", []
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda trouble: troubles.append(trouble))
    tab.on("request", lambda request: request.url == file.as_uri() or troubles.append(request))

    def open_page(html):
        file.write_text(html, "utf-8")
        tab.goto(file.as_uri())
        return tab

    yield open_page
    tab.close()
    assert not troubles


@pytest.fixture(scope="module")
def page(groups):
    return wf.explore(groups, top=300)


def labels(tab):
    """Where the labels are once the next frame is drawn, relative to the canvas."""
    drawn = "async () => (await new Promise(requestAnimationFrame), view.labels.map(l => [space.words[l.word], l]))"
    return dict(tab.evaluate(drawn))


def ranking(tab, name):
    scores = map(float, tab.locator(f"#{name} data").all_text_contents())
    return list(zip(tab.locator(f"#{name} bdi").all_text_contents(), scores, strict=True))


def close_to(expected, tolerance):
    return [(word, pytest.approx(score, abs=tolerance)) for word, score in expected]


def look_up(tab, text):
    tab.locator("#search").fill(text)
    tab.locator("#search").press("Enter")


def solve(tab, *words):
    for box, word in zip("abc", words, strict=True):
        tab.fill(f"#{box}", word)
    tab.keyboard.press("Enter")
    return ranking(tab, "answers")


def test_search_gives_the_neighbours_in_the_whole_vocabulary(visit, page, groups):
    tab = visit(page.html)
    look_up(tab, " G3W7 ")
    nearest = groups.most_similar("g3w7")
    off_map = [word for word, _ in nearest if groups.row(word) >= 300]
    assert ranking(tab, "neighbours") == close_to(nearest, 6e-4)
    assert off_map and tab.locator("#neighbours :disabled bdi").all_text_contents() == off_map
    assert "g3w7" in labels(tab)
    look_up(tab, "zebra")
    expect(tab.locator("#matches")).to_have_text("No word on the map matches.")


def test_a_click_picks_a_word_and_a_drag_pans(visit, page, groups):
    tab = visit(page.html)
    word, label = next(iter(labels(tab).items()))
    corner = tab.locator("#map").bounding_box()
    x, y = corner["x"] + label["left"] + 5, corner["y"] + label["top"] + 8
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.mouse.move(x + 20, y + 10)
    tab.mouse.up()
    assert labels(tab)[word]["left"] == pytest.approx(label["left"] + 20, abs=1)
    expect(tab.locator("#word")).to_be_empty()
    tab.mouse.click(x + 20, y + 10)
    expect(tab.locator("#word")).to_have_text(word)
    assert ranking(tab, "neighbours") == close_to(groups.most_similar(word), 6e-4)


def test_zooming_in_labels_words_that_had_no_room(visit, page):
    tab = visit(page.html)
    before = labels(tab)
    label, corner = next(iter(before.values())), tab.locator("#map").bounding_box()
    tab.mouse.move(corner["x"] + label["left"], corner["y"] + label["top"])
    tab.mouse.wheel(0, -700)
    tab.wait_for_function("() => view.camera.scale > view.whole.scale")
    assert len(labels(tab).keys() - before.keys()) > 10


def test_analogies_are_the_librarys(visit, page, groups):
    tab = visit(page.html)
    words = "g0w1", "g1w2", "g0w3"
    assert solve(tab, *words) == close_to(groups.analogy(*words, topn=5, among=groups.words[:300]), 6e-3)
    assert solve(tab, "g0w1", "zebra", "g0w3") == []
    expect(tab.locator("#analogy-note")).to_have_text("“zebra” is not on the map.")


@pytest.mark.parametrize("bits_per_word", [30 * 6, 20 * 4])
def test_analogies_survive_coarser_vectors(visit, monkeypatch, groups, bits_per_word):
    monkeypatch.setattr("wordfield.plotting.explorer.page.PAGE_WORDS", len(groups))
    monkeypatch.setattr("wordfield.plotting.explorer.page._BITS_PER_WORD", bits_per_word)
    answers = solve(visit(wf.explore(groups, method="pca").html), "g0w1", "g1w2", "g0w3")
    exact = dict(groups.analogy("g0w1", "g1w2", "g0w3", topn=20))
    assert len(answers) == 5 and answers == close_to([(word, exact[word]) for word, _ in answers], 0.15)


def test_the_keyboard_is_enough(visit, page):
    tab = visit(page.html)
    tab.keyboard.type("/g2w1")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    expect(tab.locator("#word")).to_have_text("g2w10")
    first = tab.locator("#neighbours :enabled bdi").first.text_content()
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(tab.locator("#word")).to_have_text(first)
    tab.keyboard.press("Escape")
    expect(tab.locator("#word")).to_be_empty()
    scale = tab.evaluate("view.camera.scale")
    tab.keyboard.press("+")
    tab.keyboard.press("Enter")
    expect(tab.locator("#word")).to_have_text(first)
    assert tab.evaluate("view.camera.scale") > scale
    left = labels(tab)[first]["left"]
    tab.keyboard.press("ArrowLeft")
    assert labels(tab)[first]["left"] > left


def test_words_stay_text_on_the_page_and_in_a_notebook(visit, hostile):
    words = [*hostile, "北京"]
    page = wf.explore(wf.Vectors(words, np.random.default_rng(0).normal(size=(len(words), 5))), title="</title><img>")
    for frame in (lambda: visit(page.html), lambda: visit(page._repr_html_()).frames[1]):
        tab = frame()
        look_up(tab, "</scr")
        expect(tab.locator("#word")).to_have_text("</script>")
        assert {word for word, _ in ranking(tab, "neighbours")} == set(words[1:])
        assert tab.title() == "</title><img>" and tab.locator("img").count() == 0


def test_one_word_makes_a_page(visit):
    assert list(labels(visit(wf.explore(wf.Vectors(["alone"], [[1, 2]])).html))) == ["alone"]
