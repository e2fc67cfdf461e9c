"""Scripts that are written without spaces: telling which a text has, and segmenting Japanese and Thai."""

import unicodedata
from collections.abc import Callable, Collection
from functools import cache
from typing import Any, get_args

from wordfield.base.errors import InputError, MissingPackageError, option_name, require
from wordfield.base.han import HAN
from wordfield.text.patterns import find_all
from wordfield.text.settings import Language

KANA = r"[\u3041-\u3096\u30a1-\u30fa\u30fc\u309d\u309e\u30fd\u30fe]"
THAI = r"[\p{Thai}&&[\p{L}\p{M}]]"
LETTERS: dict[str, str] = {"chinese": HAN, "japanese": f"[{HAN}{KANA}]", "thai": THAI}
LIBRARIES = {"chinese": "jieba", "japanese": "Sudachi", "thai": "ICU"}
MIN_SHARE = 0.1  # Of a text's letters. With less, a script is only quoted.

_UNSUPPORTED = {"Lao": "Lao", "Khmer": "Khmer", "Burmese": "Myanmar", "Tibetan": "Tibetan", "Yi": "Yi"}
_UNSUPPORTED |= {script: script for script in ("Javanese", "Balinese", "Tai Tham", "Tai Le", "New Tai Lue", "Tai Viet")}
_JAPANESE_KANA_SHARE = 0.25  # Japanese is half kana or more. Beside fewer, some of the Han characters are Chinese.
_SUDACHI_CHARACTERS = 4000  # It refuses 48 KB.
# NFKC takes Thai's vowel AM apart, and ICU's dictionary has it whole.
_AM, _AM_IN_NFKC = "\u0e33", "\u0e4d\u0e32"


def script_shares(text: str) -> dict[str, float]:
    """Return each such language's share of the letters of a short text, if it has any."""

    def count(letter: str) -> int:
        return sum(map(len, find_all(f"{letter}+", text)))

    text = unicodedata.normalize("NFKC", text)
    han, kana = count(HAN), count(KANA) - text.count("の")  # Chinese borrows that one.
    japanese = han + kana if kana >= _JAPANESE_KANA_SHARE * (han + kana) else 2 * kana
    counts = {"chinese": han + kana - japanese, "japanese": japanese, "thai": count(THAI)}
    counts |= {name: count(rf"\p{{{script}}}") for name, script in _UNSUPPORTED.items()}
    letters = max(count(r"[\p{L}\p{M}]"), 1)
    return {name: size / letters for name, size in counts.items() if size}


def unsegmented(name: str) -> str:
    """Say that a language's words were not found, and what to do."""
    remedy = "wordfield cannot segment it. In Python, tokenizer= takes a function that can"
    if name in get_args(Language):
        remedy = f"it was not segmented. Set {option_name('language', name)}"
    return (
        f"The text has {name.title()}, which has no spaces between its words, and {remedy}. "
        f"If it is segmented already, set {option_name('tokenizer', 'whitespace')}."
    )


def check_segmentable(names: Collection[str]) -> None:
    """Refuse a language that no library here can segment, or whose library is not installed."""
    for name in names:
        if name not in get_args(Language):
            raise InputError(unsegmented(name))
        try:
            if name != "chinese":
                segmenter(name)
        except MissingPackageError as error:
            raise MissingPackageError(
                f"The text has {name.title()}. If it is segmented already, "
                f"set {option_name('tokenizer', 'whitespace')}; "
                f"if it is only quoted, {option_name('language', 'chinese')}. {error}"
            ) from None


@cache
def segmenter(language: str) -> Callable[[list[str]], list[str]]:
    """Return a function that puts spaces around the words of each run of Japanese or Thai letters."""
    purpose = f"Segmenting {language.title()} (the extra `{language}`)"
    if language == "thai":
        require("icu4py", purpose)
        return _segment_thai
    requirements = "sudachidict-small"  # Which brings SudachiPy.
    require("sudachidict_small", purpose, requirements)
    dictionary = require("sudachipy", purpose, requirements).Dictionary(dict="small")
    return lambda runs: _segment_japanese(runs, dictionary)


def _segment_japanese(runs: list[str], dictionary: Any) -> list[str]:
    # Mode A gives the shortest words, as UniDic has them. A tokenizer serves one thread only.
    tokenize = dictionary.tokenizer("A", {"pos"}).tokenize

    def spaced(run: str) -> str:
        parts = (run[start : start + _SUDACHI_CHARACTERS] for start in range(0, len(run), _SUDACHI_CHARACTERS))
        return f" {' '.join([word.raw_surface() for part in parts for word in tokenize(part)])} "

    return list(map(spaced, runs))


def _segment_thai(runs: list[str]) -> list[str]:
    from icu4py.breakers import WordBreaker

    words = WordBreaker("\n".join(runs).replace(_AM_IN_NFKC, _AM), "th")
    return f" {' '.join(words)} ".replace(_AM, _AM_IN_NFKC).split("\n")
