"""Moving about the page, on each kind of screen, and keeping what was found."""

import pytest
from PIL import Image
from playwright.sync_api import expect

import wordfield as wf


@pytest.mark.parametrize("screen", ["desktop", "phone", "notebook"])
def test_a_search_frames_the_word_and_its_neighbours_from_any_zoom_and_after_a_resize(visit, page, screen):
    user = visit(page, screen)
    for word in ("piano", "catchy"):
        for _ in range(12):
            user["#zoom-in"].dispatch_event("click")
        user.search(word)
        wanted = {word, *dict(user.ranking())}
        assert wanted <= user.whole_labels()
    user.tab.set_viewport_size({"width": 700, "height": 500})
    user.frame.wait_for_function("() => explorer.map.camera.width === element('map').clientWidth")
    assert wanted <= user.whole_labels()


def test_the_address_holds_the_view(visit, page):
    user = visit(page, address="#word=C++")
    expect(user["#heading"]).to_have_text("C++")
    user.search("piano")
    assert user.tab.url.endswith("map.html#word=piano")
    user.tab.keyboard.press("+")
    user.tab.keyboard.press("ArrowLeft")
    user.tab.wait_for_url("**&at=*")
    places = user.point("piano")
    user.tab.reload()
    assert user.point("piano") == pytest.approx(places, abs=0.5)
    user.solve("man", "woman", "king")
    assert visit(page, "phone", "#" + user.tab.url.partition("#")[2]).ranking() == user.ranking()
    user.tab.go_back()
    expect(user["#heading"]).to_have_text("piano")
    assert user.point("piano") == pytest.approx(places, abs=0.5)
    user.tab.go_back()
    expect(user["#heading"]).to_have_text("C++")


def test_a_damaged_address_shows_the_whole_map(visit, page):
    user = visit(page, address="#at=x,1&region=999&%zz")
    assert user.labels() and user.zoom() == 1


def test_a_click_picks_a_word_and_a_drag_pans(visit, page):
    user = visit(page, address="#word=piano")
    word, mouse = user.ranking()[0][0], user.tab.mouse
    x, y = user.point(word)
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + 20, y + 10, steps=5)
    mouse.up()
    assert user.point(word) == pytest.approx((x + 20, y + 10), abs=1)
    expect(user["#heading"]).to_have_text("piano")
    mouse.click(x + 20, y + 10)
    expect(user["#heading"]).to_have_text(word)


def test_on_a_phone_answers_are_in_view_and_a_tap_may_slip(visit, page):
    user = visit(page, "phone")
    user["#solve"].tap()
    expect(user["#answer li"].last).to_be_in_viewport(ratio=1)
    user.search("piano")
    expect(user["#answer li"].last).to_be_in_viewport(ratio=1)
    word, screen = user.ranking()[0][0], user.tab.context.new_cdp_session(user.tab)

    def touch(kind, *points):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]})

    x, y = user.point(word)
    touch("touchStart", (x, y))
    touch("touchMove", (x + 6, y + 6))
    touch("touchEnd")
    expect(user["#heading"]).to_have_text(word)
    zoom = user.zoom()
    touch("touchStart", (150, 150), (200, 150))
    touch("touchMove", (125, 150), (225, 150))
    touch("touchEnd")
    assert user.labels() and user.zoom() == pytest.approx(2 * zoom) and user["#heading"].text_content() == word


def test_the_keyboard_is_enough_and_zooms_after_a_search(visit, page):
    user = visit(page)
    keys = user.tab.keyboard
    user.labels()
    keys.type("/catc")
    keys.press("ArrowDown")
    keys.press("Enter")
    first, zoom = user.ranking()[0][0], user.zoom()
    keys.press("+")
    assert user.zoom() == pytest.approx(1.5 * zoom)
    keys.press("0")
    assert user.zoom() == 1 and user["#search"].input_value() == "catchy"
    for key in ("Tab", "Tab", "Enter"):
        keys.press(key)
    expect(user["#heading"]).to_have_text(first)
    keys.press("Escape")
    expect(user["#heading"]).to_be_empty()
    keys.press("Enter")
    assert len(user.ranking()) == 10


def test_zooming_in_labels_words_that_had_no_room(visit, groups):
    user = visit(wf.explore(groups))
    before = user.labels()
    user.tab.mouse.move(*user.point(next(iter(before))))
    user.tab.mouse.wheel(0, -700)
    user.frame.wait_for_function("() => explorer.map.camera.zoom > 1")
    assert len(user.labels().keys() - before.keys()) > 10


@pytest.mark.parametrize("screen", ["phone", "notebook"])
def test_a_view_is_saved_as_a_picture_and_its_list_is_copied_as_text(visit, screen):
    user = visit(wf.explore(wf.Vectors(["a", "=1+1", '"b'], [[1, 0], [4, 3], [0, 1]]), title="Tiny"), screen)
    user.search("a")
    with user.tab.expect_download() as download:
        user["#save"].click()
    picture = Image.open(download.value.path()).convert("L")
    assert download.value.suggested_filename == "a-Tiny.png" and picture.width == 3000
    assert picture.crop((0, 200, 3000, 2200)).getextrema()[0] < 60
    assert user.copy() == '\'=1+1\t0.8\n"""b"\t0'


def test_a_print_keeps_the_maps_proportions_and_drops_the_controls(visit, page):
    user = visit(page, "phone", "#word=piano")
    user.labels()
    user.tab.pdf()
    user.tab.emulate_media(media="print")
    box, pixels = user["#printed"].bounding_box(), user["#printed"].evaluate("({ width, height }) => width / height")
    assert box["width"] / box["height"] == pytest.approx(pixels, rel=0.01)
    assert user["#answer"].is_visible() and not user["#search"].is_visible() and not user["#map"].is_visible()
