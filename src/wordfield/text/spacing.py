"""Tokens back into text, spaced as the language is written."""

from collections.abc import Iterable, Sequence

import regex

from wordfield.text.settings import PHRASE_JOINER, TokenizerKind
from wordfield.text.tokenizers import Tokenizer

# Scripts written without spaces, and their punctuation.
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u30fc\u3000-\u303f\uff00-\uff65]")
_CLOSING, _OPENING = ".,;:!?%)]}”’»…-/'", "([{“‘«$£€#@-/'’"
_FULL_WIDTH = dict(zip(",;:!?()", "，；：！？（）", strict=True))


def without_stop_words(texts: list[str], tokenizer: Tokenizer | None) -> list[str]:
    """Take a tokenizer's stop words out of texts that another tokenizer will read."""
    if not (tokenizer and tokenizer.stop_words):
        return texts
    return [join_tokens(tokenizer.with_punctuation(text), tokenizer.name).replace(PHRASE_JOINER, " ") for text in texts]


def as_lines(texts: Sequence[str], ending: str = "\n") -> str:
    """Join texts, each on one line."""
    lines = ending.join(texts) + ending
    return lines if lines.count("\n") == len(texts) else "".join(text.replace("\n", " ") + ending for text in texts)


def join_tokens(tokens: Iterable[str], tokenizer: TokenizerKind) -> str:
    """Undo a tokenizer, as far as its tokens tell how."""
    if tokenizer == "chars":
        return "".join(tokens)
    parts: list[str] = []
    last, is_quoting = " ", False
    for token in filter(None, tokens):
        is_unspaced, meets_unspaced = bool(_UNSPACED.match(last)), bool(_UNSPACED.match(token))
        if is_unspaced and tokenizer == "words":  # That one turned Chinese punctuation into ASCII.
            token = _FULL_WIDTH.get(token, token)
        if tokenizer == "whitespace":  # Its punctuation stood alone in the text.
            touches = is_unspaced and meets_unspaced
        else:
            is_quote = token == '"' or last == '"'
            touches = is_unspaced or meets_unspaced or token in _CLOSING or last in _OPENING
            touches = touches or (is_quote and is_quoting)
        parts += [token] if touches or last.isspace() else [" ", token]
        last, is_quoting = token[-1], is_quoting ^ (token.count('"') % 2 == 1)
    return "".join(parts)
