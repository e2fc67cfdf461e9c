"""The main steps again in Firefox, through Mozilla's own driver, which suits whatever release is installed."""

import shutil
import socket

import pytest
from marionette_driver import Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

import wordfield as wf

OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


@pytest.fixture(scope="module")
def firefox(lacking, tmp_path_factory):
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        lacking("There is no Firefox on PATH to test the explorer page in.")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    folder = str(tmp_path_factory.mktemp("firefox"))
    driver = Marionette(bin=path, port=port, headless=True, prefs=OFFLINE, workspace=folder, gecko_log=folder)
    driver.start_session()
    driver.timeout.implicit = 30
    yield driver
    driver.cleanup()


def texts(firefox, selector):
    firefox.find_element("css selector", "#result[aria-busy=false]")
    return firefox.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", [selector]
    )


def type_in(firefox, box, text):
    texts(firefox, "h1")
    firefox.find_element("id", box).send_keys(text)


def test_neighbours_analogies_zoom_and_back(firefox, page, unordered, tmp_path):
    page.save(tmp_path / "map.html")
    firefox.navigate((tmp_path / "map.html").as_uri())
    type_in(firefox, "search", "piano" + Keys.ENTER)
    near = list(dict(unordered.most_similar("piano")))
    assert texts(firefox, "#answer bdi") == near and firefox.get_url().endswith("#word=piano")
    drawn = "return window.explorer.map.shown.map(label => label.text)"
    Wait(firefox, 30).until(lambda _: set(near) <= set(firefox.execute_script(drawn, sandbox=None)))
    firefox.actions.sequence("key", "keys").send_keys("0").perform()
    assert firefox.execute_script("return window.explorer.map.camera.zoom", sandbox=None) == 1
    for box, word in zip("abc", ("man", "woman", "king" + Keys.ENTER), strict=True):
        type_in(firefox, box, word)
    assert texts(firefox, "#answer bdi")[0] == "queen"
    firefox.find_element("id", "copy").click()
    assert texts(firefox, "#copy") == ["Copied"]
    firefox.go_back()
    firefox.refresh()
    assert texts(firefox, "#answer bdi") == near


def test_documents_in_a_notebooks_frame(firefox, index, tmp_path):
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{wf.explore(index, k=3)._repr_html_()}", "utf-8")
    firefox.navigate((tmp_path / "notebook.html").as_uri())
    firefox.switch_to_frame(0)
    type_in(firefox, "search", "code7x" + Keys.ENTER)
    firefox.find_element("css selector", "#answer li a").click()
    assert texts(firefox, "#heading, .text mark") == ["Document 8", "code7x"]
