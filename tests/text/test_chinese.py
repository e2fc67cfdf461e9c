import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordfield as wf
from wordfield.base.errors import InputError, SettingError
from wordfield.base.progress import Note
from wordfield.text import encoder, fitting, new_words
from wordfield.text.corpus import fit_to_whole
from wordfield.text.options import TextOptions
from wordfield.text.scripts import to_simplified, to_traditional
from wordfield.text.tokenizers import Tokenizer

NAMES = ["李纨", "贾政", "麝月"]
_AROUND = (
    "今天 昨天 看见 告诉 喜欢 找到 问候 想起 跟随 离开 吃饭 读书 写字 回家 睡觉 出门 说话 喝茶 花园 房间 "
    "衣服 天气 朋友 老师 学生 医生 事情 东西 时候 问题 学习 经济 电脑 城市 汽车 历史 音乐 电影 银行 医院"
)
AROUND = _AROUND.split()
CUT = ["我们 用 机器学习 分析 区块链 数据", "深度学习 需要 很多 数据 和 算力"] * 3


def _story():
    """Each name stands in 20 of the lines, and half of those of 贾政 go on with 道."""
    random = np.random.default_rng(0)
    lines = [list(random.choice(AROUND, 8)) for _ in range(300)]
    for i, line in enumerate(lines[:60]):
        line.insert(random.integers(8), NAMES[i % 3] + "道" * (i % 6 == 1))
    return ["".join(line) + "。" for line in lines]


STORY = _story()


def counts(source, **keywords):
    return Counter(token for line in wf.tokenize(source, **keywords) for token in line)


def notes_of(function, *arguments, **keywords):
    events = []
    function(*arguments, progress=events.append, **keywords)
    return " ".join(event.text for event in events if isinstance(event, Note))


@pytest.fixture(scope="module")
def vectors():
    return wf.train(STORY, dim=4, epochs=1)


def test_names_are_found_and_nothing_else():
    assert all(counts(STORY, new_words=False)[name] < 15 for name in NAMES)
    assert [counts(STORY)[name] for name in NAMES] == [20] * 3
    assert {word for word, _ in wf.Corpus(STORY).tokenizer.new_words} == set(NAMES)
    assert "Found 3 new words, such as 李纨" in notes_of(wf.Corpus, STORY)


def test_phrases_lists_them_first():
    found = wf.phrases(STORY)
    assert {(one.phrase, one.count, one.words) for one in found[:3]} == {(name, 20, (name,)) for name in NAMES}
    assert not {one.phrase for one in wf.phrases(STORY, new_words=False)} & set(NAMES)


def test_a_saved_model_keeps_its_new_words_and_finds_no_others(vectors, tmp_path):
    vectors.save(tmp_path / "a.wf")
    loaded = wf.load(tmp_path / "a.wf")
    assert loaded.tokenizer == vectors.tokenizer and loaded.info()["tokenizer"]["new_words"] == 3
    assert loaded.tokenizer("贾政道李纨来了") == ["贾政", "道", "李纨", "来", "了"]
    other = [line.replace("李纨", "薛蝌") for line in STORY]
    assert wf.Corpus(other, tokenizer=loaded.tokenizer).tokenizer == loaded.tokenizer


def test_classifiers_and_language_models_look_for_none():
    assert not wf.train_classifier([(line, str(i % 2)) for i, line in enumerate(STORY)]).tokenizer.new_words
    assert not wf.Corpus(STORY, punctuation=True).tokenizer.new_words
    assert wf.Corpus(STORY, punctuation=True, new_words=True).tokenizer.new_words


def test_reading_ahead_loses_nothing(monkeypatch):
    expected = list(wf.tokenize(STORY))
    monkeypatch.setattr(encoder, "_BATCH_CHARACTERS", 100)
    monkeypatch.setattr(fitting, "_LANGUAGE_CHARACTERS", 50)
    assert list(wf.tokenize(iter(STORY))) == expected


def test_parts_of_a_text_are_tokenized_as_the_whole(tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(STORY), "utf-8")
    options, found = fit_to_whole(tmp_path / "a.txt", TextOptions(), lambda _: None)
    assert len(found) == 3
    assert list(wf.Corpus.read(STORY[:3], options).lines()) == list(wf.tokenize(STORY))[:3]


def test_candidates_agree_with_plain_counting():
    text = "\n".join(line.rstrip("。") for line in STORY)
    size = len(text) - text.count("\n")
    strings = Counter(line[i : i + n] for line in text.split() for n in range(1, 6) for i in range(len(line) - n + 1))

    def entropy(word, inner):
        longer = [n for other, n in strings.items() if len(other) == len(word) + 1 and other[inner] == word]
        return math.log(strings[word]) - sum(n * math.log(n) for n in longer) / strings[word]

    expected = {}
    for word, count in strings.items():
        if 2 <= len(word) <= 4 and count >= 10:
            pmi = min(math.log(count * size / strings[word[:i]] / strings[word[i:]]) for i in range(1, len(word)))
            if pmi > 3.5 and min(entropy(word, slice(1, None)), entropy(word, slice(-1))) > 1.5:
                expected[word] = pmi
    found = {word: pmi for word, _, pmi in new_words._candidates(text, size)}
    assert len(expected) > 30 and found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("terms", "text", "tokens"),
    [
        (["宝钗"], "宝钗笑道", "宝钗 笑 道"),
        (["宝钗"], "寶釵笑道", "寶釵 笑 道"),
        (["寶釵"], "向宝钗说", "向 宝钗 说"),
        (["黛玉", "凤姐"], "林黛玉和凤姐儿", "林 黛玉 和 凤姐 儿"),
        (["黛玉", "林黛玉"], "林黛玉和黛玉", "林黛玉 和 黛玉"),
        (["大学", "宝"], "大学生看宝石", "大学生 看 宝石"),
    ],
)
def test_no_rare_word_swallows_a_term(terms, text, tokens):
    assert list(wf.tokenize([text], dictionary=terms)) == [tokens.split()]


def test_a_new_word_takes_apart_only_much_rarer_words():
    tokenizer = Tokenizer(new_words=(("岳阳", 1000), ("黛玉", 200_000), ("凤姐", 200_000)))
    assert tokenizer("岳阳楼，凤姐儿，林黛玉，向黛玉") == ["岳阳楼", "凤姐", "儿", "林黛玉", "向", "黛玉"]


def test_a_term_outranks_a_new_word():
    assert "李纨" not in counts(STORY, dictionary={"李纨": 0})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "林妹妹, 林黛玉 => 黛玉\nBig Apple=>New York"),
        ("a.txt", "\ufeff# 别名 => 本名\r\n林妹妹、林黛玉=》黛玉\r\nbig apple => new york\r\n"),
        ("a.csv", 'word,aliases\n黛玉,"林妹妹,林黛玉"\nNew York,Big Apple\n'),
        (None, {"黛玉": ["林妹妹", "林黛玉"], "New York": ["Big Apple"]}),
    ],
)
def test_aliases_become_their_main_term(name, content, tmp_path):
    if name:
        (tmp_path / name).write_text(content, "utf-8")
    text = "林妹妹就是林黛玉，黛玉不在 the Big Apple"
    wf.train([text], dictionary=tmp_path / name if name else content, dim=2, epochs=1).save(tmp_path / "a.wf")
    model = wf.load(tmp_path / "a.wf")
    assert model.counts[model.row("黛玉")] == 3 and "林妹妹" not in model.words
    assert (model.normalize("林妹妹"), model.normalize("Big Apple")) == ("黛玉", "new_york")


@pytest.mark.parametrize(
    ("content", "message"),
    [("a => b\na => c", "alias of 'b' and of 'c'"), ("a => b\nb => c", "same main"), ("a => b, c", "one main term")],
)
def test_aliases_that_disagree_are_refused(content, message, tmp_path):
    (tmp_path / "a.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        wf.Corpus(["a"], dictionary=tmp_path / "a.txt")


def test_an_unknown_word_that_would_be_split_names_the_dictionary(vectors):
    with pytest.raises(wf.UnknownWordError, match=r"splits it into '薛', '蝌'.*--dictionary"):
        vectors["薛蝌"]
    with pytest.raises(wf.UnknownWordError) as error:
        vectors["苹果"]
    assert "--dictionary" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("他穿T恤去唱卡拉OK", "他 穿 t恤 去 唱 卡拉ok"),
        ("Ａ股市场和a股，4S店", "a股 市场 和 a股 4s店"),
        ("U盤裡有維生素C", "u盤 裡 有 維生素c"),
        ("A股东用SALT恤", "a 股东 用 salt 恤"),
        ("卡拉OKAY和T 恤", "卡拉 okay 和 t 恤"),
        ("加大S码", "加大 s 码"),
    ],
)
def test_words_of_two_scripts_stay_whole(text, tokens):
    assert Tokenizer()(text) == tokens.split()


def test_a_term_is_not_taken_apart_for_such_a_word():
    assert list(wf.tokenize(["白色T恤店和T恤"], dictionary=["白色T恤店"])) == [["白色t恤店", "和", "t恤"]]


@given(st.lists(st.text("T恤A股卡拉OK宝钗笑寶釵學習乾著 1，\ufdd0İ", max_size=12), max_size=4), st.booleans())
def test_lines_are_tokenized_alike_alone_and_together_and_lose_no_letter(lines, has_terms):
    tokenizer = Tokenizer(dictionary=(("宝钗", None), ("a股1", None)) * has_terms, new_words=(("钗笑", 900),))
    alone = list(map(tokenizer, lines))
    assert list(wf.tokenize(lines, tokenizer=tokenizer)) == alone
    for line, tokens in zip(lines, alone, strict=True):
        assert "".join(tokens) == "".join(filter(str.isalnum, tokenizer.normalize(line)))


def test_traditional_text_is_segmented_as_simplified_and_keeps_its_characters():
    traditional = list(map(to_traditional, STORY))
    lines = list(wf.tokenize(traditional))
    assert [list(map(to_simplified, line)) for line in lines] == list(wf.tokenize(STORY))
    assert ["".join(line) + "。" for line in lines] == traditional
    assert "李紈" in notes_of(wf.Corpus, traditional)


def test_a_query_in_either_script_finds_the_word(vectors):
    traditional = wf.train(list(map(to_traditional, STORY)), dim=4, epochs=1)
    assert (vectors.normalize("賈政"), vectors.normalize("經濟")) == ("贾政", "经济")
    assert (traditional.normalize("贾政"), traditional.normalize("经济")) == ("賈政", "經濟")
    np.testing.assert_array_equal(vectors.embed(["學習經濟"]), vectors.embed(["学习经济"]))
    loaded = wf.Vectors(["發", "這裡", "后", "後"], np.eye(4))
    assert [loaded.lookup.find(word) for word in ("发", "髮", "這裏", "后", "後")] == [0, None, 1, 2, 3]
    assert "經濟" not in wf.train([["经济", "学习"]], dim=2, epochs=1)


def test_a_search_in_either_script_finds_the_document():
    index = wf.build_index(["這臺電腦壞了", "今天天氣很好", "银行几点开门"])
    assert [index.search(query)[0]["id"] for query in ("电脑", "銀行")] == ["1", "3"]


def test_segmented_text_keeps_its_words_and_the_model_still_segments_new_text():
    assert list(wf.tokenize(CUT)) == [line.split() for line in CUT]
    assert "spaces between its words" in (notes := notes_of(wf.phrases, CUT)) and "jieba" not in notes
    model = wf.train([*CUT, "我们 用 张三丰的猫"], dim=2, epochs=1, min_count=2)
    assert model.tokenizer("我们用机器学习分析区块链") == ["我们", "用", "机器学习", "分析", "区块链"]
    assert "张三丰的猫" not in dict(model.tokenizer.new_words)


def test_one_word_of_segmented_text_does_not_split_another():
    lines = ["贾政 贾政道 宝钗 宝钗笑"] * 3
    assert list(wf.tokenize(lines)) == [line.split() for line in lines]


def test_new_words_are_refused_where_none_can_be_found(vectors):
    for tokenizer in ("han", vectors.tokenizer):
        with pytest.raises(SettingError, match="--new-words"):
            wf.Corpus(STORY, tokenizer=tokenizer, new_words=True)


def test_segmented_text_is_never_split_further_in_silence():
    with pytest.warns(wf.WordfieldWarning, match="--tokenizer whitespace"):
        wf.Corpus(CUT, new_words=False)
    with pytest.warns(wf.WordfieldWarning, match="--tokenizer whitespace"):
        wf.train_classifier(list(zip(CUT, "ababab", strict=True)))


def test_spaces_between_clauses_are_no_segmentation():
    assert next(wf.tokenize(["今天天气很好 我们出去玩吧 你说好不好 那就这样决定"] * 5))[-2:] == ["这样", "决定"]


def test_a_model_of_version_1_tokenizes_as_it_did(tmp_path):
    old = Tokenizer(version=1, dictionary=(("宝钗", None),))
    wf.Vectors(["a", "b"], np.eye(2), tokenizer=old).save(tmp_path / "a.wf")
    tokens = wf.load(tmp_path / "a.wf").tokenizer("宝钗笑道 T恤 İyi 這臺電腦 これは")
    assert tokens == ["宝钗笑", "道", "t", "恤", "i\u0307yi", "這", "臺", "電腦", "これは"]
    assert Tokenizer("han", version=1) == Tokenizer("han")
