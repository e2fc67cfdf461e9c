import subprocess
import sys

import numpy as np
import pytest

import wordfield as wf
from wordfield.base.errors import InputError, MissingPackageError, SettingError
from wordfield.text import fitting, languages
from wordfield.text.tokenizers import Tokenizer

JAPANESE, THAI = "私は毎朝コーヒーを飲みます。", "ฉันชอบดื่มน้ำและทำงานที่บ้าน"
CHINESE, KHMER = "我们在北京大学学习。", "ខ្ញុំចូលចិត្តញ៉ាំបាយ"
JAPANESE_WORDS = ["私", "は", "毎朝", "コーヒー", "を", "飲み", "ます"]


def tokens(texts, **keywords):
    return list(wf.tokenize(texts, **keywords))


def test_japanese_is_segmented_and_so_are_its_models_queries(tmp_path):
    notes = []
    wf.train([JAPANESE, "ｺｰﾋｰとPythonが好き"], dim=2, epochs=1, progress=notes.append).save(tmp_path / "a.wf")
    assert "Japanese was segmented" in str(notes) and "Chinese" not in str(notes)
    tokenizer = wf.load(tmp_path / "a.wf").tokenizer
    assert tokenizer(JAPANESE) == JAPANESE_WORDS
    assert tokenizer("ｺｰﾋｰとPythonが好き") == ["コーヒー", "と", "python", "が", "好き"]
    assert tokenizer("国際空港駅") == ["国際", "空港", "駅"]
    assert "".join(tokenizer("飲みます" * 5000)) == "飲みます" * 5000


def test_thai_is_segmented():
    expected = Tokenizer().normalize("ฉัน ชอบ ดื่ม น้ำ และ ทำงาน ที่ บ้าน").split()
    assert tokens([THAI, "", f"ok{THAI}2"]) == [expected, [], ["ok", *expected, "2"]]


def test_a_text_of_several_languages_gives_each_to_its_own_segmenter():
    texts = [JAPANESE, THAI, *[CHINESE] * 5]
    assert tokens(texts) == [tokens([text])[0] for text in texts]


def test_terms_and_stop_words_apply_to_japanese():
    found = tokens([JAPANESE, "はじめに"], dictionary=["毎朝コーヒー"], stop_words=["は", "に"])
    assert found == [["私", "毎朝コーヒー", "を", "飲み", "ます"], ["はじめ"]]


def test_classifiers_and_indexes_segment_them_too():
    texts = [JAPANESE, "今日は雨が降っています", "猫が庭で寝ています", "駅まで歩いて行きます"]
    assert wf.train_classifier(list(zip(texts, "abab", strict=True))).tokenizer(JAPANESE)[:-1] == JAPANESE_WORDS
    assert wf.build_index(texts).search("コーヒー")[0]["id"] == "1"


@pytest.fixture
def no_extras(monkeypatch):
    languages.segmenter.cache_clear()
    for package in ("sudachipy", "sudachidict_small", "icu4py"):
        monkeypatch.setitem(sys.modules, package, None)


@pytest.mark.parametrize(("text", "extra"), [(JAPANESE, "japanese"), (THAI, "thai")])
def test_without_the_extra_the_run_stops(text, extra, no_extras):
    with pytest.raises(MissingPackageError, match=f"extra `{extra}`.*pip install"):
        wf.train([text])
    assert tokens([text], tokenizer="chars") == [list(text)]


def test_a_quoted_word_needs_no_extra(no_extras):
    assert tokens(["奈雪の茶"]) == [["奈雪", "の", "茶"]]
    assert "です" in wf.train([CHINESE] * 60 + ["好吃です"], dim=2, epochs=1).words


@pytest.mark.parametrize(("text", "name"), [(KHMER, "Khmer"), ("ຂ້ອຍມັກກິນເຂົ້າ", "Lao"), ("ကျွန်တော်ထမင်းစားတယ်", "Burmese")])
def test_a_script_that_cannot_be_segmented_stops_the_run(text, name):
    with pytest.raises(InputError, match=f"{name}.*cannot segment"):
        tokens([text])


def test_a_language_that_starts_late_is_noticed(monkeypatch):
    monkeypatch.setattr(fitting, "_LANGUAGE_CHARACTERS", 20)
    texts = ["plain words come first, and then"] + [THAI] * 5
    with pytest.raises(InputError, match="--language thai"):
        wf.train(texts)
    assert "ชอบ" in wf.train(texts, language="thai", dim=2, epochs=1)
    with pytest.warns(wf.WordfieldWarning, match="Khmer"):
        wf.train([*texts, KHMER], language="thai", dim=2, epochs=1)


def test_a_wrong_language_is_refused():
    with pytest.raises(SettingError, match="'chinese', 'japanese', 'thai'"):
        wf.Corpus(["a"], language="ja")
    with pytest.raises(SettingError, match="only to the tokenizer"):
        wf.Corpus(["a"], language="thai", tokenizer="chars")


def test_a_dotted_capital_is_the_plain_letter():
    assert Tokenizer()("İstanbul I\u0307STANBUL istanbul ıslak") == ["istanbul"] * 3 + ["ıslak"]
    assert Tokenizer(keep_case=True)("İyi") == ["İyi"]


def test_english_loads_no_segmenter():
    script = (
        "import sys, wordfield as wf; wf.Corpus(['It’s a café'] * 3).tokenizer('naïve');"
        "sys.exit(sorted({'rjieba', 'opencc', 'sudachipy', 'icu4py'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def by_bars(text):
    return text.split("|")


BARRED = ["New York|is| |big|", "Paris|is|old"] * 3


def test_a_function_sees_whole_lines_and_its_tokens_stay_as_they_are():
    found = tokens([*BARRED[:2], ""], tokenizer=by_bars, stop_words=["is"])
    assert found == [["New York", "big"], ["Paris", "old"], []]
    assert tokens([KHMER], tokenizer=lambda text: iter([text[:5], text[5:]])) == [[KHMER[:5], KHMER[5:]]]


def test_a_saved_model_says_that_it_needs_its_function(tmp_path):
    trained = wf.train(BARRED, tokenizer=by_bars, dim=2, epochs=1, output=tmp_path / "a.wf")
    loaded = wf.load(tmp_path / "a.wf")
    assert loaded.most_similar("New York") == trained.most_similar("New York")
    with pytest.raises(InputError, match=r"by_bars.*wf.load\(path, tokenizer="):
        loaded.embed(BARRED)
    with pytest.raises(wf.UnknownWordError, match="by_bars"):
        loaded["paris"]
    loaded.save(tmp_path / "b.wf")
    np.testing.assert_array_equal(wf.load(tmp_path / "b.wf", tokenizer=by_bars).embed(BARRED), trained.embed(BARRED))


def test_classifiers_and_indexes_take_the_function_back(tmp_path):
    vectors = wf.train(BARRED, tokenizer=by_bars, dim=2, epochs=1)
    wf.train_classifier(list(zip(BARRED, "ababab", strict=True)), vectors=vectors, output=tmp_path / "c.wf")
    wf.build_index(BARRED[:2], tokenizer=by_bars, vectors=vectors, output=tmp_path / "i.wf")
    with pytest.raises(InputError, match="by_bars"):
        wf.load(tmp_path / "c.wf").predict("Paris|old")
    assert wf.load_classifier(tmp_path / "c.wf", tokenizer=by_bars).predict("Paris|old")["label"] == "b"
    assert wf.load_index(tmp_path / "i.wf", tokenizer=by_bars).search("Paris|old")[0]["id"] == "2"


@pytest.mark.parametrize("function", [str.lower, lambda text: None, lambda text: [1, 2]])
def test_a_function_must_return_strings(function):
    with pytest.raises(SettingError, match="must return"):
        wf.Corpus(BARRED, tokenizer=function)
