"""The four tokenizers."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from itertools import filterfalse
from typing import TYPE_CHECKING, Any, get_args

import regex

from wordfield.base.checks import check_choice
from wordfield.base.han import HAN
from wordfield.text.segmenting import segmenter
from wordfield.text.settings import PHRASE_JOINER, TokenizerName

if TYPE_CHECKING:
    from wordfield.sources.word_lists import Term
    from wordfield.text.terms import TermFinder

VERSION = 1  # Saved with a model. Raise it when the same text would give other tokens.

# Unicode's white space less the line feed, plus the byte order marks that joined files leave inside.
_GAP = r"[[\s\ufeff\x1c-\x1f]--\n]"
_LETTER = r"[[\p{L}\p{N}]--\p{Han}]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}\u200c\u200d--[\ufe0f\u20e3]]*"
_MARKER = r"(?i:</?(?:unk|s|eos|bos|pad)>)"
_JOINER = r"(?:_+|'|(?<=\d)\.(?=\d)|(?<=\d),(?=\d{3}(?!\d)))"
_WORD = rf"{_RUN}(?:{_JOINER}{_RUN})*"
_SYMBOL = rf"(?![{_GAP}\p{{Cf}}\p{{Cc}}\p{{M}}])\X"  # One grapheme, so that an emoji stays whole.
_TERM_MARK = "\ufdd0"  # Unicode keeps this for a program's own use.
_TERM = rf"{_TERM_MARK}[^{_TERM_MARK}\n]+{_TERM_MARK}"
_MAX_BOUNDARY_TRIES = 100

# For each tokenizer: a term that it keeps whole unasked, and a character of those words that no term may split.
_WHOLE = {"words": _WORD, "han": f"{HAN}|{_RUN}", "chars": ".", "whitespace": r"\S+"}
_INSIDE = dict.fromkeys(["words", "han"], rf"[{_LETTER}\p{{M}}_]") | {"chars": "(?!)", "whitespace": r"\S"}


@cache
def _pattern(source: str) -> regex.Pattern[str]:
    return regex.compile(source, regex.V1)


def _find_all(source: str, text: str) -> list[str]:
    return _pattern(source).findall(text, concurrent=False)  # Or it lets go of the GIL at every match.


def _nfkc(text: str) -> str:
    """Composing is the slow half of NFKC. Taken apart and line by line, it is skipped where nothing would join."""
    if unicodedata.is_normalized("NFKC", text):
        return text
    return "\n".join([unicodedata.normalize("NFC", line) for line in unicodedata.normalize("NFKD", text).split("\n")])


@dataclass(frozen=True)
class Tokenizer:
    """A tokenizer. It is saved with a model and applied to queries."""

    name: TokenizerName = "words"
    keep_case: bool = False
    punctuation: bool = False  # Whether `words` keeps punctuation and emoji. The others always do.
    version: int = VERSION
    dictionary: tuple["Term", ...] = field(default=(), repr=False)  # Terms to keep whole, as the user wrote them.
    stop_words: tuple[str, ...] = field(default=(), repr=False)
    stray_marks: bool = False  # In classifiers of format 1, a mark that belongs to no letter or emoji is a token.

    def __post_init__(self) -> None:
        check_choice("tokenizer", self.name, get_args(TokenizerName))

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave out what is cached: jieba cannot be copied."""
        return type(self), tuple(getattr(self, one.name) for one in fields(self))

    def __call__(self, text: str) -> list[str]:
        """Return the tokens of one document."""
        return self.split_lines(self.mark_terms(text.replace("\n", " ")))

    def info(self) -> dict[str, Any]:
        """Describe the tokenizer in plain values, each word list by its length if it has any words."""
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        if not self.stray_marks:
            del values["stray_marks"]
        return {
            name: len(value) if isinstance(value, tuple) else value for name, value in values.items() if value != ()
        }

    def mark_terms(self, text: str) -> str:
        """Prepare text for `split_lines`. After this, no token holds a space."""
        if not self._marked_terms:
            return text
        return self._finder.marked(self._plain(text), _TERM_MARK, PHRASE_JOINER)

    def split_lines(self, text: str) -> list[str]:
        """Return the tokens of many lines in one list, each line feed among them as a token."""
        text, term = self.normalize(text), f"{_TERM}|" if self._marked_terms else ""
        if self.name == "whitespace":
            tokens = _find_all(rf"[^{_GAP}\n]+|\n", text)
        elif self.name == "chars":
            text = "\n".join(line.strip(" ") for line in _pattern(_GAP).sub(" ", text).split("\n"))
            tokens = _find_all(rf"(?s){term}.", text) if term else list(text)
        elif self.name == "han":
            tokens = _find_all(rf"{term}\n|{HAN}|{_MARKER}|{_RUN}|{_SYMBOL}", text)
        else:
            text = self._spaced_chinese(text)
            symbols = f"|{_SYMBOL}" * self.punctuation + r"|\p{M}" * self.stray_marks
            tokens = _find_all(rf"{term}\n|{HAN}+|{_WORD}|{_MARKER}{symbols}", text)
        return self.without_stop_words([token.strip(_TERM_MARK) for token in tokens] if term else tokens)

    def portable_pattern(self) -> str:
        """Return what matches a token, in the syntax of the `tokenizers` library. It leaves Chinese unsegmented."""
        patterns = {
            "words": f"{HAN}+|{_WORD}|{_MARKER}",
            "han": f"{HAN}|{_MARKER}|{_RUN}|{_SYMBOL}",
            "chars": r"[\s\S]",
            "whitespace": rf"[^{_GAP}\n]+",
        }
        # It writes the difference of two sets as an intersection.
        return regex.sub(r"--(?:\[([^]]*)\]|([^]]*))", r"&&[^\1\2]", patterns[self.name])

    def without_stop_words(self, tokens: list[str]) -> list[str]:
        """Return the tokens that are kept."""
        return list(filterfalse(self.dropped.__contains__, tokens)) if self.stop_words else tokens

    @cached_property
    def dropped(self) -> frozenset[str]:
        """The stop words as tokens. Where case is kept, `the` drops `The` too, but `who` spares `WHO`."""
        words = [spelling for word in self.stop_words for spelling in (word, self.normalize(word))]
        words += [PHRASE_JOINER.join(self._plain(word).split()) for word in self.stop_words]
        if self.name in ("words", "han"):
            words += [word[:1].upper() + word[1:] for word in words]
        return frozenset(words) - {"\n"}

    @cached_property
    def with_punctuation(self) -> "Tokenizer":
        """The same tokenizer, keeping punctuation and emoji."""
        return replace(self, punctuation=self.name == "words")

    @property
    def stops_at_spaces(self) -> bool:
        """Whether white space only ever separates tokens, so that the text between can be tokenized alone."""
        return self.name != "chars"

    def last_boundary(self, text: str) -> int:
        """Return the last place where the text can be split without changing its tokens, or 0."""
        if not self._marked_terms:
            return self._last_gap(text, len(text))
        if "\n" in text:
            return text.rindex("\n") + 1
        reach = 2 * max(map(len, self._marked_terms))
        place = len(text) - reach
        for _ in range(_MAX_BOUNDARY_TRIES):
            place = self._last_gap(text, max(place - 1, 0))
            before, after = text[max(place - reach, 0) : place], text[place : place + reach]
            if self.mark_terms(before) + self.mark_terms(after) == self.mark_terms(before + after):
                return place
        return 0

    def _last_gap(self, text: str, end: int) -> int:
        place = {
            "words": r"[\s。、！？；!?;](?=[\p{L}\p{N}])|\s",
            "han": rf"\s|(?={HAN})",
            "chars": rf"\n|(?<=[^{_GAP}])(?=[\p{{L}}--\p{{Hangul}}])",
            "whitespace": r"\s",
        }[self.name]
        found = _pattern(f"(?r){place}").search(text, 0, end)
        return found.end() if found else 0

    def normalize(self, text: str) -> str:
        """Return text in the Unicode form and the letter case of its tokens."""
        if self.name != "words":
            return text if self.name == "whitespace" else unicodedata.normalize("NFC", text)
        text = _nfkc(text).replace("\u2019", "'").replace("\xad", "")
        return text if self.keep_case else text.lower()

    def _spaced_chinese(self, text: str) -> str:
        """Put spaces between the words of each run of Chinese characters, except in a marked term."""
        spared = rf"{_TERM}(*SKIP)(*FAIL)|" if self._marked_terms else ""
        parts = _pattern(rf"{spared}({HAN}+)").split(text, concurrent=False)
        if len(parts) > 1:
            parts[1::2] = map(" ".join, map(self._segment_chinese, parts[1::2]))
        return "".join(parts)

    def _plain(self, text: str) -> str:
        """Write text as terms are compared with it. Word processors have a hyphen of their own."""
        text = self.normalize(text).replace(_TERM_MARK, "\ufffd")
        return text.replace("\u2010", "-") if self.name == "words" else text

    @cached_property
    def _terms(self) -> dict[str, int | None]:
        return {" ".join(self._plain(term).split()): frequency for term, frequency in self.dictionary}

    def _is_for_jieba(self, term: str) -> bool:
        return self.name == "words" and _pattern(rf"{HAN}+").fullmatch(term) is not None

    @cached_property
    def _segment_chinese(self) -> Callable[[str], list[str]]:
        return segmenter({term: frequency for term, frequency in self._terms.items() if self._is_for_jieba(term)})

    @cached_property
    def _marked_terms(self) -> list[str]:
        """The terms that would be split, and such stop words as `as well as`, which are dropped whole."""
        terms = [term for term, frequency in self._terms.items() if term and frequency != 0]
        if self.name != "chars":
            terms += [" ".join(word.split()) for word in map(self._plain, self.stop_words) if word[:1].isalnum()]
        is_whole = _pattern(_WHOLE[self.name]).fullmatch
        return [term for term in terms if not is_whole(term) and not self._is_for_jieba(term)]

    @cached_property
    def _finder(self) -> "TermFinder":
        from wordfield.text.terms import TermFinder

        return TermFinder(self._marked_terms, _INSIDE[self.name], _GAP, in_any_case=self.name in ("words", "han"))
