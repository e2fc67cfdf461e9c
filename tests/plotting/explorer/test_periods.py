"""The page of several periods."""

import pytest
from playwright.sync_api import expect

import wordfield as wf
from wordfield.base.progress import silent
from wordfield.plotting.explorer.periods import periods_page
from wordfield.plotting.settings import PictureOptions


@pytest.fixture(scope="module")
def periods(groups):
    """One word moves from its group to another, and the middle period lacks the last ten words."""
    late = groups.storage[:].copy()
    late[0] = groups["g5w1"] + groups["g5w2"]
    return {
        "1900s": groups,
        "<b>1950s": wf.Vectors(groups.words[:-10], groups.storage[:-10], groups.counts[:-10]),
        "2000s": wf.Vectors(groups.words[::-1], late[::-1], groups.counts[::-1]),
    }


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_a_changed_word_has_a_path_and_its_neighbours_in_each_period(visit, periods, close_to, screen):
    user = visit(periods_page(periods, {"g0w0": 7.5}, True, PictureOptions(), silent), screen)
    assert user.ranking() == [("g0w0", 7.5)]
    user["#answer li a"].click()
    near = [", ".join(dict(vectors.most_similar("g0w0"))) for vectors in periods.values()]
    assert user[".period p"].all_text_contents() == near
    assert {f"g0w0, {label}" for label in periods} <= user.whole_labels()
    assert len(user.frame.evaluate("explorer.map.marks.arrows")) == 2
    user.tab.mouse.click(*user.point("g0w0, 2000s"))
    user.tab.reload()
    assert user.ranking() == close_to(periods["2000s"].most_similar("g0w0"))


def test_any_other_word_can_be_asked_and_is_not_said_to_have_changed(visit, periods):
    user = visit(periods_page(periods, {}, False, PictureOptions(), silent))
    expect(user[".notice"]).to_have_text("Nothing changed beyond chance.")
    user.search("g7w49")
    expect(user[".notice"]).to_contain_text("not among the words that changed")
    expect(user[".period"].nth(1)).to_have_text("<b>1950sThe word is too rare here.")
    expect(user[".period"].last).to_contain_text("cosine 1.00 with 1900s")
    assert not user.frame.evaluate("explorer.map.marks.arrows")
