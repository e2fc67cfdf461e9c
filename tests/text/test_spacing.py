import pytest

from wordfield.text.spacing import join_tokens
from wordfield.text.tokenizers import Tokenizer


@pytest.mark.parametrize("name", ["words", "han", "chars"])
@pytest.mark.parametrize(
    "text",
    [
        'he said, "it\'s well-known (or not)!" and paid $5, a "fair" price.',
        "床前明月光，疑是地上霜。你好吗？",
        "我用python写程序，很好！",
    ],
)
def test_tidy_text_comes_back(name, text):
    assert join_tokens(Tokenizer(name, punctuation=True)(text), name) == text


def test_tokens_cut_beforehand_keep_their_spaces_unless_they_are_chinese():
    assert join_tokens(["it", "'s", "$", "N", "."], "whitespace") == "it 's $ N ."
    assert join_tokens(["我们", "学习", "。"], "whitespace") == "我们学习。"
