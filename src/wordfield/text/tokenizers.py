"""The four ways to cut text into tokens."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

import regex

from wordfield.base.checks import check_choice

TokenizerName = Literal["words", "han", "chars", "whitespace"]
VERSION = 1  # Saved with a model. Raise it when the same text would give other tokens.
PHRASE_JOINER = "_"
PHRASE_THRESHOLD = 0.5  # By default, the NPMI that a phrase must exceed,
PHRASE_COUNT = 5  # and how often it must occur.

# Unicode's white space less the line feed, plus the byte order marks that joined files leave inside.
_GAP = r"[[\s\ufeff\x1c-\x1f]--\n]"
_HAN = r"[\p{Han}&&[\p{L}\p{N}]]"
_LETTER = r"[[\p{L}\p{N}]--\p{Han}]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}\u200c\u200d--[\ufe0f\u20e3]]*"
_MARKER = r"(?i:</?(?:unk|s|eos|bos|pad)>)"
_JOINER = r"(?:_+|'|(?<=\d)\.(?=\d)|(?<=\d),(?=\d{3}(?!\d)))"
_WORD = rf"{_RUN}(?:{_JOINER}{_RUN})*"
_SYMBOL = rf"(?![{_GAP}\p{{Cf}}\p{{Cc}}\p{{M}}])\X"  # One grapheme, so that an emoji stays whole.


@cache
def _pattern(source: str) -> regex.Pattern[str]:
    return regex.compile(source, regex.V1)


@dataclass(frozen=True)
class Tokenizer:
    """A way to cut text. It is saved with a model and applied to queries."""

    name: TokenizerName = "words"
    keep_case: bool = False
    punctuation: bool = False  # Whether `words` keeps punctuation and emoji. The others always do.
    version: int = VERSION

    def __post_init__(self) -> None:
        check_choice("tokenizer", self.name, get_args(TokenizerName))

    def __call__(self, text: str) -> list[str]:
        """Return the tokens of one document."""
        return self.split_lines(text.replace("\n", " "))

    def split_lines(self, text: str) -> list[str]:
        """Return the tokens of many lines in one list, each line feed among them as a token."""
        if self.name == "whitespace":
            return _pattern(rf"[^{_GAP}\n]+|\n").findall(text)
        if self.name == "chars":
            spaced = _pattern(_GAP).sub(" ", unicodedata.normalize("NFC", text))
            return list("\n".join(line.strip(" ") for line in spaced.split("\n")))
        if self.name == "han":
            return _pattern(rf"\n|{_HAN}|{_MARKER}|{_RUN}|{_SYMBOL}").findall(unicodedata.normalize("NFC", text))
        text = unicodedata.normalize("NFKC", text).replace("\u2019", "'").replace("\xad", "")
        text = text if self.keep_case else text.lower()
        text = _pattern(rf"{_HAN}+").sub(_segmented, text)
        symbols = f"|{_SYMBOL}" if self.punctuation else ""
        return _pattern(rf"\n|{_WORD}|{_HAN}+|{_MARKER}{symbols}").findall(text)

    @property
    def stops_at_spaces(self) -> bool:
        """Whether white space only ever separates tokens, so that the text between can be cut alone."""
        return self.name != "chars"

    def last_boundary(self, text: str) -> int:
        """Return the last place where the text can be parted without changing its tokens, or 0."""
        place = {
            "words": r"[\s。、！？；!?;](?=[\p{L}\p{N}])|\s",
            "han": rf"\s|(?={_HAN})",
            "chars": r"\n|(?<=\S)(?=[\p{L}--\p{Hangul}])",
            "whitespace": r"\s",
        }[self.name]
        found = _pattern(f"(?r){place}").search(text)
        return found.end() if found else 0


def _segmented(run: regex.Match[str]) -> str:
    import rjieba  # Loads its dictionary, which only Chinese text should wait for.

    return " ".join(rjieba.cut(run[0]))


def has_han(text: str) -> bool:
    """Whether the text holds a Chinese character."""
    return _pattern(_HAN).search(text) is not None


def count_han(text: str) -> int:
    """Count the Chinese characters in the text."""
    return len(_pattern(_HAN).findall(text))
