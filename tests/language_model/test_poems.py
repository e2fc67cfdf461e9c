"""The tones and rhymes below are written out from 平水韵, and do not come from the generator's table."""

import re
from collections import Counter

import numpy as np
import pytest

import wordfield as wf
from wordfield.language_model.poems.layout import tidy_poem
from wordfield.language_model.poems.rhymes import GROUPS, rhyme_table, tone_of
from wordfield.language_model.poems.rules import rules_like
from wordfield.text.scripts import to_simplified, to_traditional

LEVEL = {
    "東": "東風紅宮弓通功蟲翁鴻楓蓬桐童窮雄",
    "陽": "陽香光莊黃霜堂芳塘腸牆羊房昌章梁",
    "尤": "秋愁流舟樓頭洲遊州鷗牛幽休謀鉤侯",
    "侵": "心林金琴音陰襟尋岑霖琛禽今侵砧衾",
}
OBLIQUE = {
    "屋": "木竹屋目菊祿鹿獨粥熟牧腹哭速福軸",
    "陌": "白石客碧夕尺柏席澤驛脈璧隔宅麥赤",
    "紙": "水里子紙美此死耳起市士止矢齒喜史",
    "遇": "路露霧暮渡步故住顧墓素注賦兔誤慕",
}
GROUP = {one: name for name, members in (LEVEL | OBLIQUE).items() for one in members}
GROUP |= {to_simplified(one): name for one, name in GROUP.items()}
MOON = "明月照寒江，清风入小窗。夜深人未睡，灯下影成双。"
CHANGING = "江头一夜风吹雪，孤舟独对天边月。梦里到家山，醒时人未还。"


def tones(text):
    return "".join("平" if GROUP[one] in LEVEL else "仄" for one in text)


def faults(poem):
    lines, found = re.findall(r"\w+", poem), set()
    patterns = [tones(line) for line in lines]
    rhymed = [line[-1] for number, line in enumerate(lines) if number % 2 or patterns[number][-1] == "平"]
    if len({GROUP[one] for one in rhymed}) > 1 or "仄" in tones(rhymed) or any(p[-1] == "平" for p in patterns[2::2]):
        found.add("rhyme")
    seconds = "".join(pattern[1] for pattern in patterns)
    if seconds not in ("平仄仄平" * 2)[: len(lines)] + " " + ("仄平平仄" * 2)[: len(lines)]:
        found.add("tones")
    if any(re.search("平平|仄仄", one[1::2]) or one.endswith(("平平平", "仄仄仄", "仄平仄仄平")) for one in patterns):
        found.add("tones")
    if max(Counter(re.sub(r"(\w)\1", r"\1", to_simplified("，".join(lines))).replace("，", "")).values()) > 1:
        found.add("repeats")
    return found


def verses(characters, count, random):
    return ["{}，{}。{}，{}。".format(*map("".join, random.choice(list(characters), (4, 5)))) for _ in range(count)]


@pytest.fixture(scope="module")
def learners():
    """Their text keeps no rule. Each poem is on one of four subjects, which have a quarter of every group each."""
    random, characters = np.random.default_rng(0), "".join((LEVEL | OBLIQUE).values())
    lines = [poem for subject in range(4) for poem in verses(characters[subject::4], 150, random)]
    settings = {"tokenizer": "han", "dim": 16, "hidden": 32, "epochs": 6, "learning_rate": 0.01}
    texts = {"traditional": lines, "simplified": list(map(to_simplified, lines))}
    return {script: wf.train_language_model(text, **settings) for script, text in texts.items()}


@pytest.fixture(scope="module")
def learner(learners):
    return learners["traditional"]


@pytest.fixture(scope="module")
def reciter(quatrains):
    return wf.train_language_model(quatrains, tokenizer="han", epochs=30)


@pytest.mark.parametrize("form", ["5x4", "7x4", "5x8", "7x8"])
@pytest.mark.parametrize("sampling", [{}, {"temperature": 0}, {"temperature": 10}, {"top_k": 1}], ids=str)
def test_poems_are_regular_though_the_text_was_not(learner, form, sampling):
    poems = learner.generate(form=form, n=40, seed=1, **sampling)
    assert all(re.fullmatch(rf"(\w{{{form[0]}}}，\w{{{form[0]}}}。){{{int(form[2]) // 2}}}", poem) for poem in poems)
    assert [poem for poem in poems if faults(poem)] == []


def test_free_lifts_each_rule(learner):
    broken = Counter(fault for poem in learner.generate(form="5x4", free=True, n=100, seed=1) for fault in faults(poem))
    assert min(broken[rule] for rule in ("rhyme", "tones", "repeats")) > 50


def test_a_seed_repeats_poems_that_differ_from_each_other(learner):
    poems = learner.generate(form="5x4", n=50, seed=1)
    assert poems == learner.generate(form="5x4", n=50, seed=1) != learner.generate(form="5x4", n=50, seed=2)
    assert len(set(poems)) == 50
    assert {tones(poem[1]) for poem in poems} == {"平", "仄"}


def test_the_rules_do_not_cost_the_sense(reciter):
    regular, free = (reciter.generate(form="5x4", free=free, n=200, seed=1) for free in (False, True))
    assert reciter.perplexity(regular) < reciter.perplexity(free)


@pytest.mark.parametrize("heads", ["風林秋光", "白水木路", "風水林路"])
def test_an_acrostic_of_any_tones_is_regular(learner, heads):
    poems = learner.generate(form="5x4", acrostic=heads, n=30, seed=1)
    assert {poem[::6] for poem in poems} == {heads}
    assert not any(map(faults, poems))


def test_an_opening_chooses_the_pattern_and_the_rhyme(learner):
    poems = learner.generate("白露木林秋", form="5x4", n=30, seed=1)
    assert not any(map(faults, poems))
    assert {GROUP[poem[-2]] for poem in poems} == {"尤"}


@pytest.mark.parametrize(
    ("asked", "message", "rule"),
    [
        ({"acrostic": "風水風林"}, r"break the rule against repeats \('風'\)\.$", "repeats"),
        ({"start": "白露秋林水，金木竹石香"}, r"break the tone pattern \(木 in line 2 is not level\)\.$", "tones"),
        ({"start": "白露秋林水，金風木石香", "rhyme": "東"}, r"break the rhyme \(香 in line 2 does not", "rhyme"),
    ],
)
def test_a_rule_that_the_given_characters_break_is_named(learner, asked, message, rule):
    with pytest.warns(wf.WordfieldWarning, match=message):
        assert faults(learner.generate(form="5x4", seed=1, **asked)) == {rule}


def test_a_model_with_too_few_characters_says_so(poet):
    with pytest.warns(wf.WordfieldWarning, match="too few characters to keep the rules in 3 poems.*--free"):
        assert all(re.fullmatch(r"(\w{7}，\w{7}。){4}", poem) for poem in poet.generate(form="7x8", n=3, seed=1))


@pytest.mark.parametrize(("rhyme", "group"), [("东", "東"), ("風", "東"), ("十一尤", "尤"), ("深", "侵")])
def test_the_rhyme_is_the_one_asked_for(learner, rhyme, group):
    poems = learner.generate(rhyme=rhyme, n=20, seed=1)
    assert {GROUP[poem[-2]] for poem in poems} == {group}
    assert not any(map(faults, poems))


def test_a_free_poem_may_take_an_oblique_rhyme(learner):
    poems = learner.generate(form="5x4", rhyme="竹", free=True, n=20, seed=1)
    assert {GROUP[one] for poem in poems for one in poem[10::12]} == {"屋"}


def test_a_subject_brings_the_characters_that_go_with_it(learner):
    subject = set("".join((LEVEL | OBLIQUE).values())[::4]) - {"東"}
    unasked, asked = ("".join(learner.generate(form="5x4", n=60, seed=1, **one)) for one in ({}, {"about": "東"}))
    assert sum(map(asked.count, subject)) > 2 * sum(map(unasked.count, subject))
    assert sum("東" in poem and "弓" in poem for poem in learner.generate(about=["東", "弓"], n=20, seed=1)) > 10


@pytest.mark.parametrize(
    ("poem", "rhymes"),
    [
        (MOON, ["江窗双"]),
        (CHANGING, ["雪月", "山还"]),
        ("小径晚来风，吹落一庭红雨。独倚、阑干无语。又是天将暮。", ["雨语暮"]),  # Three groups, of one class.
    ],
)
def test_a_poems_rhymes_are_found(poem, rhymes):
    found = rules_like(poem, rhyme_table().of_text(poem, True)).rhymes
    letters = sorted("".join(poem[place] for place in rhyme.places) for rhyme in found)
    assert letters == sorted(rhymes)


def test_a_poem_like_another_has_its_marks_tones_and_changes_of_rhyme(learner):
    model = "秋林白石木，水路、金風竹。紅樓霜露香！宮子碧桐光。琴客暮鴻心，黃洲起夕陰。"
    for poem in learner.generate(like=model, n=30, seed=1):
        assert re.sub(r"\w", "□", poem) == re.sub(r"\w", "□", model)
        assert tones(re.sub(r"\W", "", poem)) == tones(re.sub(r"\W", "", model))
        ends = [GROUP[one] for one in re.findall(r"(\w)[，。！]", poem)]
        assert ends[::2] == ends[1::2]
        assert len(set(ends)) == 3


@pytest.mark.parametrize("gap", ["\n", " ", "\r\n\r\n", "\u3000"])
def test_a_poem_may_be_pasted_line_by_line(gap):
    assert tidy_poem("\ufeff" + re.sub("[，。]", gap, MOON)) == tidy_poem(re.sub("([，。])", rf"\1{gap}", MOON)) == MOON


@pytest.mark.parametrize("learnt", ["simplified", "traditional"])
def test_poems_come_in_the_script_of_the_request(learners, learnt):
    model = learners[learnt]
    for asked in ({"acrostic": "风黄楼阴"}, {"rhyme": "东"}, {"about": "楼"}, {"form": "5x4", "script": "simplified"}):
        poems = model.generate(n=20, seed=1, **asked)
        assert poems == list(map(to_simplified, poems)) != list(map(to_traditional, poems))
        assert not any(map(faults, poems))
    assert not set("东红宫阳黄头鸥阴") & set("".join(model.generate(acrostic="風黃樓林", n=20, seed=1)))
    neutral = "".join(model.generate(acrostic="白水木林", n=20, seed=1))
    assert (to_simplified(neutral) == neutral) == (learnt == "simplified")


def test_predictions_and_prose_follow_the_script_too(learner):
    simplified, traditional = learner.predict("东风", 5), learner.predict("東風", 5)
    assert simplified == [(to_simplified(token), probability) for token, probability in traditional]
    assert learner.generate("东风", seed=1) == to_simplified(learner.generate("東風", seed=1))


def test_a_variant_is_the_same_character():
    lines = verses("爲為峯" * 20 + "".join((LEVEL | OBLIQUE).values()), 60, np.random.default_rng(0))
    model = wf.train_language_model(lines, tokenizer="han", epochs=3)
    poems = model.generate(form="7x4", n=50, seed=1)
    assert any("爲" in poem for poem in poems)
    assert not any("爲" in poem and "為" in poem for poem in poems)
    assert model.predict("峰") == model.predict("峯")


def test_the_table_knows_variants_and_both_scripts():
    table = rhyme_table()
    assert len(set(table.names)) == GROUPS == len(frozenset().union(*table.classes))
    assert list(map(tone_of, table.of_text("白東看爲羣種P", False))) == list("仄平中中平仄中")
    assert table.of_text("爲", False) == table.of_text("为", True) != [frozenset()]
    assert list(map(tone_of, table.of_text("种发云", True))) == list("仄仄平")


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"rhyme": "月"}, "月 is oblique.*--free"),
        ({"rhyme": "东风"}, "one Chinese character"),
        ({"rhyme": "氢"}, "table lacks"),
        ({"rhyme": "东", "like": "白日，秋风。"}, "no lines that rhyme"),
        ({"like": "poem.txt"}, "a poem itself"),
        ({"like": MOON, "form": "5x4"}, "not both"),
        ({"like": MOON * 1000}, "one poem"),
        ({"about": "moon"}, "only Chinese"),
        ({"about": "氢"}, "does not know '氢'"),
        ({"about": [3]}, "takes text"),
        ({"about": " "}, "needs a word"),
        ({"script": "cursive"}, "--script"),
    ],
)
def test_mistakes_are_explained(learner, asked, message):
    with pytest.raises(wf.WordfieldError, match=message):
        learner.generate(**asked)


@pytest.mark.parametrize("poem", ["如梦令", f"静夜思\n李白\n{MOON}", f"《静夜思》{MOON}", " ".join(MOON)])
def test_a_title_is_never_taken_for_verse(poem):
    with pytest.raises(wf.WordfieldError, match="no title"):
        tidy_poem(poem)
