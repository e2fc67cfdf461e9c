"""Chromium, and the steps that the page's tests share."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

import wordfield as wf

OFFLINE = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync"
)
SCREENS = {
    "desktop": {"viewport": {"width": 1100, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True},
    "notebook": {"viewport": {"width": 900, "height": 700}},
}
LABELS = """async () => {
  for (let i = 0; i < 2; i++) await new Promise(requestAnimationFrame);
  return explorer.map.shown.map(({ text, left, top, width }) => [text, { left, top, width }]);
}"""


class Visitor:
    """Uses a page, in its own tab or in a notebook's frame."""

    def __init__(self, tab, frame):
        self.tab, self.frame = tab, frame

    def __getitem__(self, selector):
        """Return a locator, once the page has answered."""
        self.frame.wait_for_selector("#result[aria-busy=false]", state="attached")
        return self.frame.locator(selector)

    def search(self, text):
        self["#search"].fill(text)
        self["#search"].press("Enter")

    def solve(self, *words):
        for box, word in zip("abc", words, strict=True):
            self[f"#{box}"].fill(word)
        self["#solve"].click()

    def ranking(self):
        scores = map(float, self["#answer data"].all_text_contents())
        return list(zip(self["#answer bdi"].all_text_contents(), scores, strict=True))

    def labels(self):
        """Return where each label is drawn on the canvas."""
        self["#map"].wait_for()
        return dict(self.frame.evaluate(LABELS))

    def whole_labels(self):
        canvas = self["#map"].bounding_box()
        return {
            text
            for text, at in self.labels().items()
            if 0 <= at["left"] <= canvas["width"] - at["width"] and 0 <= at["top"] <= canvas["height"] - 16
        }

    def point(self, text):
        """Return the middle of a label, on the screen."""
        label, canvas = self.labels()[text], self["#map"].bounding_box()
        return canvas["x"] + label["left"] + label["width"] / 2, canvas["y"] + label["top"] + 8

    def zoom(self):
        return self.frame.evaluate("explorer.map.camera.zoom")

    def copy(self):
        """Press Copy, and return what a paste then gives."""
        self["#copy"].click()
        self.tab.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
        self.tab.keyboard.press("ControlOrMeta+V")
        return self.tab.locator("textarea").input_value()


@pytest.fixture(scope="module")
def browser(lacking):
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        lacking("There is no Chromium on PATH to test the explorer page in.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE.split())


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from a file. Any console message, dialog or other request fails the test."""
    file, tabs, troubles = tmp_path / "map.html", [], []

    def open_page(page, screen="desktop", address=""):
        tabs.append(tab := browser.new_page(**SCREENS[screen]))
        for event in ("console", "pageerror", "dialog"):
            tab.on(event, lambda trouble: troubles.append(trouble))
        tab.on("request", lambda request: request.url.startswith((file.as_uri(), "blob:")) or troubles.append(request))
        file.write_text(f"<meta charset=utf-8>{page._repr_html_()}" if screen == "notebook" else page.html, "utf-8")
        tab.goto(file.as_uri() + address)
        frame = tab.wait_for_selector("iframe").content_frame() if screen == "notebook" else tab.main_frame
        frame.wait_for_selector("#result", state="attached")  # A sandboxed frame starts out blank.
        return Visitor(tab, frame)

    yield open_page
    for tab in tabs:
        tab.close()
    assert not troubles


@pytest.fixture(scope="module")
def page(unordered):
    return wf.explore(unordered, top=150)


@pytest.fixture(scope="module")
def close_to():
    return lambda ranking, tolerance=6e-4: [(word, pytest.approx(score, abs=tolerance)) for word, score in ranking]
