import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordfield.text.tokenizers import Tokenizer, _nfkc


@pytest.mark.parametrize(
    ("name", "text", "tokens"),
    [
        ("words", "Don't DON’T, new_york 3.14 <unk> </s> end.", "don't|don't|new_york|3.14|<unk>|</s>|end"),
        ("words", "'quoted' _stressed_ well-known 1,000 1,2 ❤️ 👍🏽", "quoted|stressed|well|known|1,000|1|2"),
        ("words", "Cafe\u0301 ＡＢＣ ﬁne hy\xadphen हिन्दी Привет", "café|abc|fine|hyphen|हिन्दी|привет"),
        ("words", "我们在北京大学学习Python，很好。", "我们|在|北京大学|学习|python|很|好"),
        ("words", "\ufeffa\xa0b\u3000c\td", "a|b|c|d"),
        ("han", "明月，GPT4 光。<unk>", "明|月|，|GPT4|光|。|<unk>"),
        ("chars", " \ufeffa b\t月 ", "a| |b| |月"),
        ("whitespace", "\ufeff SKU-1 aB3\xa0<unk>\u3000ＡB,\t00123", "SKU-1|aB3|<unk>|ＡB,|00123"),
    ],
)
def test_tokens(name, text, tokens):
    assert Tokenizer(name)(text) == tokens.split("|")


def test_words_can_keep_case_punctuation_and_whole_emoji():
    tokenizer = Tokenizer(keep_case=True, punctuation=True)
    assert tokenizer("I❤️NY, don't 👨‍👩‍👧!") == ["I", "❤️", "NY", ",", "don't", "👨‍👩‍👧", "!"]


@given(st.text("ae ，Ａ\né\u0301\u0323\u1100\u1161\u11a8가ｶﾞ\xa8北"))
def test_the_quick_normal_form_is_nfkc(text):
    assert _nfkc(text) == unicodedata.normalize("NFKC", text)
