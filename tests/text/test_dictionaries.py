import pickle

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf
from wordfield.sources.word_lists import read_dictionary, read_stop_words
from wordfield.text import encoder
from wordfield.text.tokenizers import Tokenizer

TERMS = ["阿托伐他汀", "c++", "covid-19", "heart attack", "heart attack risk", ".NET", "维生素C", "t cell", "type 2"]


def cutting(name="words", terms=TERMS, stop_words=(), **options):
    return Tokenizer(name, dictionary=read_dictionary(terms).terms, stop_words=tuple(stop_words), **options)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("患者服用阿托伐他汀和维生素Ｃ治疗COVID-19感染", "患者 服用 阿托伐他汀 和 维生素c 治疗 covid-19 感染"),
        ("(C++), c++11, abc++ and c + +", "c++ c++ 11 abc and c"),
        ("Heart \t Attack risks; heart attack risk", "heart_attack risks heart_attack_risk"),
        ("sweetheart attack, heart attacks, heart. Attack", "sweetheart attack heart attacks heart attack"),
        ("covid\u201119 covid-199 in .net. Net", "covid-19 covid 199 in .net net"),
        ("don't cell, 't cell', type 2.5, type 2.", "don't cell t_cell type 2.5 type_2"),
    ],
)
def test_terms_stay_whole_and_split_no_word(lines_of, text, tokens):
    assert cutting()(text) == lines_of([text], dictionary=TERMS)[0] == tokens.split()


def test_every_tokenizer_takes_a_dictionary():
    text = "用阿托伐他汀 C++ heart attack"
    assert cutting(keep_case=True)(text) == ["用", "阿托伐他汀", "C++", "heart_attack"]
    assert cutting("han")(text + "。") == ["用", "阿托伐他汀", "C++", "heart_attack", "。"]
    assert cutting("whitespace")("a heart attack Heart attack") == ["a", "heart_attack", "Heart", "attack"]
    assert cutting("chars", ["Cl"])("CCl C") == ["C", "Cl", " ", "C"]


def test_chinese_terms_are_weighed_against_their_neighbours():
    assert cutting(terms=["和服"])("产品和服务") == ["产品", "和", "服务"]
    assert "阿托伐他汀" in cutting(terms={"阿托伐他汀": 1})("服用阿托伐他汀片")
    assert cutting(terms={"今天天气": 0})("今天天气") == ["今天", "天气"] != Tokenizer()("今天天气")


@given(st.lists(st.text("ab+ ", min_size=1, max_size=5).filter(str.strip), min_size=1), st.text("ab+ \n"))
def test_the_finder_agrees_with_a_regular_expression(terms, text):
    terms = sorted({" ".join(term.split()) for term in terms}, key=len, reverse=True)
    edge = r"(?!(?<=\w)\w)"
    either = "|".join(regex.escape(term, literal_spaces=True).replace(" ", " +") for term in terms)
    found = regex.findall(rf"{edge}(?:{either}){edge}|\w+", text.replace("\n", " "))
    assert cutting(terms=terms)(text) == ["_".join(token.split()) for token in found]


def test_a_term_crosses_no_line_but_survives_a_batch_end(lines_of, monkeypatch):
    assert lines_of(["heart", "attack"], dictionary=TERMS) == [["heart"], ["attack"]]
    monkeypatch.setattr(encoder, "_BATCH_CHARACTERS", 101)
    assert lines_of(["a heart attack " * 300], dictionary=TERMS) == [["a", "heart_attack"] * 300]


LINES = {
    "创新办 3 i": [("创新办", 3)],
    "凱特琳 nz": [("凱特琳", None)],
    "c++ 3 eng": [("c++", 3)],
    "heart attack 7 n": [("heart attack", 7)],
    "node.js nz": [("node.js", None)],
    "精神 \t 8": [("精神", 8)],
    "心梗,12,n,,": [("心梗", 12)],
    '"herpes virus 6"': [("herpes virus 6", None)],
    "c#, f#, go": [("c#", None), ("f#", None), ("go", None)],
    "甲、乙": [("甲", None), ("乙", None)],
    # These may be jieba's lines, or terms as a whole.
    "\ufeff云计算 5": [("云计算 5", None), ("云计算", 5)],
    "Edu Trust认证 2000": [("Edu Trust认证 2000", None), ("Edu Trust认证", 2000)],
    "covid-19 100": [("covid-19 100", None), ("covid-19", 100)],
    "维生素 D": [("维生素 D", None), ("维生素", None)],
}
WHOLE = "vitamin d|type 2 diabetes|type 2|1,3-diene|galaxy note 10|iphone pro 15|Smith, John|10,000 steps"
LINES |= {line: [(line, None)] for line in WHOLE.split("|")}


def test_a_line_means_the_same_alone_and_beside_others(tmp_path):
    for line, terms in LINES.items():
        (tmp_path / "terms").write_text(line)
        assert list(read_dictionary(tmp_path / "terms").terms) == terms
    (tmp_path / "terms").write_text("\r\n\r\n".join(LINES))
    assert list(read_dictionary(tmp_path / "terms").terms) == [term for terms in LINES.values() for term in terms]


def test_a_number_after_a_chinese_term_serves_as_a_frequency_and_as_part_of_it(tmp_path, lines_of):
    (tmp_path / "terms").write_text("小米 14\n阿托伐他汀 3\n")
    notes = []
    tokens = lines_of(["小米 14 和阿托伐他汀"], dictionary=tmp_path / "terms", progress=notes.append)
    assert tokens == [["小米_14", "和", "阿托伐他汀"]]
    assert "Read 2 entries" in notes[0].text and "'小米 14'" in notes[0].text


def test_a_lone_phrase_is_dropped_only_as_a_whole_and_a_classifier_says_what_it_read(tmp_path, lines_of):
    (tmp_path / "stop").write_text("as well as")
    assert lines_of(["well as well as"], stop_words=tmp_path / "stop") == [["well"]]
    notes = []
    wf.train_classifier([("a b", 0), ("c d", 1)], stop_words=tmp_path / "stop", progress=notes.append)
    assert str(notes).count("Read 1 entry") == 1


def test_a_list_is_utf8(tmp_path):
    (tmp_path / "terms").write_text("云计算", "gbk")
    with pytest.raises(wf.WordfieldError, match="line 1: not valid UTF-8"):
        read_dictionary(tmp_path / "terms")


@pytest.mark.parametrize(
    "content",
    [
        "a\nof\nthe\n",
        "\ufeffthe \r\n\r\nof,\r\na",
        "a, of, the",
        "a of the a the of a",
        "'a', 'of', 'the'",
        "a;of\nthe",
    ],
)
def test_stop_words_as_people_save_them(tmp_path, content):
    (tmp_path / "stop").write_text(content)
    assert read_stop_words(tmp_path / "stop", False) == ("a", "of", "the")


def test_stop_words(lines_of):
    stop = ["The", "who", "的", "as well as", "heart", "'", "don’t"]
    text = "The WHO, as well as Who, don't know my 心脏的 heart attack as it's"
    assert lines_of([text], stop_words=stop, dictionary=TERMS) == [["know", "my", "心脏", "heart_attack", "as", "it's"]]
    assert lines_of([text], stop_words=stop, keep_case=True)[0][:2] == ["WHO", "know"]
    assert lines_of([["a b", "A b", "1", "01"]], stop_words=["a b", 1]) == [["A b", "01"]]


def test_each_model_keeps_its_own_lists_without_their_files(tmp_path):
    lines = ["the Heart Attack 需要阿托伐他汀治疗 and c++"] * 5
    (tmp_path / "terms").write_text("\n".join(TERMS))
    wf.train(lines, dictionary=tmp_path / "terms", stop_words=["the"]).save(tmp_path / "a.wf")
    wf.train_language_model(lines, dictionary=TERMS, stop_words=["the"], epochs=1).save(tmp_path / "lm.wf")
    (tmp_path / "terms").unlink()
    own, other, plain = wf.load(tmp_path / "a.wf"), wf.train(lines, dictionary=["伐他汀"]), wf.train(lines)
    assert [len(v.tokenizer("阿托伐他汀")) for v in (own, other, plain, own)] == [1, 2, 4, 1]
    assert own.normalize("Heart attack") == "heart_attack" and "C++" in own
    assert own.embed(["the heart attack, 阿托伐他汀"])[0] == pytest.approx(own[["heart attack", "阿托伐他汀"]].mean(0))
    with pytest.raises(KeyError, match="stop word"):
        own["The"]
    assert pickle.loads(pickle.dumps(own)).tokenizer == own.tokenizer
    assert "heart_attack" in wf.train(lines, init=own).tokenizer(lines[0])
    model = wf.load(tmp_path / "lm.wf")
    assert model.predict("the heart attack") == model.predict(["heart_attack"])
    assert model.evaluate(["the c++ heart attack"])["tokens"] == 3


@pytest.mark.parametrize("line", ["林妹妹，林黛玉＝＞黛玉", "林妹妹 林黛玉 → 黛玉", "林妹妹, 林黛玉 -> 黛玉"])
def test_aliases_as_people_type_them(line, tmp_path):
    (tmp_path / "names.txt").write_text(line, "utf-8")
    for dictionary in (tmp_path / "names.txt", [line]):
        assert list(wf.tokenize(["林妹妹和林黛玉"], dictionary=dictionary)) == [["黛玉", "和", "黛玉"]]
