"""The page answers as the library does, for every word and only for the word that was asked."""

import numpy as np
import pytest
from playwright.sync_api import expect

import wordfield as wf
from wordfield.text.tokenizers import Tokenizer


def random_vectors(words, dim=5, **keywords):
    return wf.Vectors(words, np.random.default_rng(0).normal(size=(len(words), dim)), **keywords)


def test_enter_answers_for_the_word_as_typed_on_the_map_or_not(visit, page, unordered, close_to):
    user = visit(page)
    for word in ("piano", "Piano", "man", "cat", "catchy", "C++", "北京"):
        user.search(word)
        assert user.ranking() == close_to(unordered.most_similar(word))
        assert user["#heading"].text_content() == word and not user[".notice"].count()
    expect(user["#answer"]).to_contain_text("not on the map")


def test_every_word_has_the_librarys_neighbours_and_each_is_a_link(visit, page, unordered):
    user = visit(page)
    user.search("catchy")
    user["#answer li a"].last.click()
    assert user["#heading"].text_content() == unordered.most_similar("catchy")[-1][0]
    every = "({ words, neighbours }) => words.map((word, i) => [word, neighbours(i).map(([other]) => words[other])])"
    found = dict(user.frame.evaluate_handle("explorer.subject").evaluate(every))
    rankings = unordered.most_similar_many(unordered.words)
    assert found == {word: [other for other, _ in near] for word, near in zip(unordered, rankings, strict=True)}


def test_another_spelling_is_used_only_with_a_notice_and_never_for_an_id(visit, page):
    user = visit(page)
    for typed, word in (("PIANO", "piano"), ("New York", "new_york")):
        user.search(typed)
        expect(user[".notice"]).to_have_text(f"Using “{word}” for “{typed}”.")
    user = visit(wf.explore(random_vectors(["aB1", "x", "y"], tokenizer=Tokenizer("whitespace"))))
    user.search("Ab1")
    expect(user[".notice"]).to_have_text("“Ab1” is not in the model. Did you mean aB1?")


def test_an_unknown_word_gets_the_librarys_close_spellings_and_no_answer(visit, page, unordered):
    user = visit(page)
    for typed in ("pian", "pianno", "qeuen", "xxxxxx", "manag", "Kingg"):
        user.search("cat")
        user.search(typed)
        assert user[".notice a"].all_text_contents() == unordered.lookup.unknown(typed).suggestions
        assert not user.ranking() and not user.frame.evaluate("explorer.map.marks.lines")
    user[".notice a"].first.click()
    assert user["#heading"].text_content().lower() in ("king", "kings")


def test_analogies_are_the_librarys_among_all_words(visit, page, unordered, close_to):
    user = visit(page)
    for words in (("man", "woman", "king"), ("Management", "catchy", "北京")):
        user.solve(*words)
        expected = dict(unordered.analogy(*words, topn=20))
        answers = user.ranking()
        assert answers == close_to([(word, expected[word]) for word, _ in answers], 7e-3)
        assert len(answers) == 6 and expected[answers[0][0]] > max(expected.values()) - 3e-3
        assert {*words, answers[0][0]} <= user.whole_labels()


def test_analogies_survive_the_rounding_of_a_large_model(visit, monkeypatch, unordered, close_to):
    monkeypatch.setattr("wordfield.plotting.explorer.packing._TOTAL_BITS", 0)
    monkeypatch.setattr("wordfield.plotting.explorer.packing._MIN_BITS", 5 * unordered.dim)
    user = visit(wf.explore(unordered, top=20, method="pca"), address="#a=man&b=woman&c=king")
    exact, answers = dict(unordered.analogy("man", "woman", "king", topn=30)), user.ranking()
    assert answers[0][0] == "queen" and answers == close_to([(word, exact[word]) for word, _ in answers], 0.04)


def test_a_mistyped_box_is_marked_and_the_old_answer_goes(visit, page):
    user = visit(page)
    user.solve("man", "woman", "king")
    assert user.ranking()[0][0] == "queen" and user.frame.evaluate("explorer.map.marks.arrows")
    user["#b"].fill("womann")
    for step in (lambda: None, user["#solve"].click):
        step()
        assert not user.ranking() and not user.frame.evaluate("explorer.map.marks.arrows")
        assert user["[aria-invalid=true]"].get_attribute("id") == "b"
    user[".notice a"].first.click()
    assert user.ranking()[0][0] == "queen" and not user["[aria-invalid=true]"].count()


def test_the_page_explains_itself_with_examples_that_work(visit, unordered, tmp_path):
    unordered.save(tmp_path / "my-model.txt")
    user = visit(wf.explore(tmp_path / "my-model.txt", top=150))
    expect(user["header"]).to_contain_text(f"my-model.txt Vectors of {len(unordered):,} words in 40 dimensions")
    assert str(tmp_path) not in user.frame.content()
    user.search("")
    assert len(user.ranking()) == 10
    user["#solve"].click()
    words = [user[f"#{box}"].get_attribute("placeholder") for box in "abc"]
    assert user.ranking()[0][0] == unordered.analogy(*words)[0][0]


def test_a_region_is_named_by_words_of_its_own(visit, groups):
    user = visit(wf.explore(groups))
    names = user["#regions bdi"].all_text_contents()
    assert all(len({word[:2] for word in name.split(", ")}) == 1 for name in names)
    assert len({name[:2] for name in names}) == 8 and names[0] in user.labels()
    user.tab.mouse.click(*user.point(names[0]))
    assert {word[:2] for word in user["#answer bdi"].all_text_contents()} == {names[0][:2]}


def test_what_a_page_reveals_and_leaves_out_is_said(visit, monkeypatch, groups, close_to):
    notes = []
    monkeypatch.setattr("wordfield.plotting.explorer.vocabulary.PAGE_ITEMS", 100)
    with pytest.warns(wf.WordfieldWarning, match="100 commonest words and leaves out 300 others.*--max-words"):
        page = wf.explore(groups, top=20, method="pca", progress=notes.append)
    assert "reveals 100 words" in str(notes[-1]) and groups.words[100] not in page.html
    user = visit(page)
    user.search("g0w0")
    assert user.ranking() == close_to(groups.most_similar("g0w0", among=groups.words[:100]))
    user.search("g0w40")
    expect(user[".notice"]).to_contain_text("not on this page, which leaves out 300 words")
    assert groups.words[199] in (html := wf.explore(groups, max_words=200).html) and groups.words[200] not in html


@pytest.mark.parametrize("screen", ["desktop", "notebook"])
def test_words_stay_text(visit, hostile, screen):
    user = visit(wf.explore(random_vectors([*hostile, "a=b&c#%"]), title="</title><img>"), screen)
    assert user["#title"].text_content() == user.frame.evaluate("document.title") == "</title><img>"
    user.search("</script>")
    assert {word for word, _ in user.ranking()} == {*hostile[1:], "a=b&c#%"}
    user.search("<img src=x>")
    assert user["img"].count() == 0


def test_a_word_made_of_subwords_has_neighbours_and_is_no_ones_neighbour(visit):
    lines = ["walk walked walking talk talked talking jump jumped jumping"] * 50
    vectors = wf.train(lines, subwords=True, dim=8, epochs=1, threads=1)
    user = visit(wf.explore(vectors, "walker"), address="#word=walker")
    assert dict(user.ranking()) == pytest.approx(dict(vectors.most_similar("walker")), abs=6e-4)
    user.search("walk")
    assert len(user.ranking()) == 8 and "walker" not in dict(user.ranking())


def test_one_word_and_a_zero_vector_make_a_page(visit):
    assert list(visit(wf.explore(wf.Vectors(["alone"], [[1, 2]]))).labels()) == ["alone"]
    user = visit(wf.explore(wf.Vectors(["a", "b", "pad"], [[1, 2], [2, 1], [0, 0]])), address="#word=pad")
    expect(user[".notice"]).to_contain_text("no neighbours")
