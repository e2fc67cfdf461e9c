"""`Tokenizer`: four rules for splitting text, or a function of the user's."""

import unicodedata
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import filterfalse
from typing import TYPE_CHECKING, Any, get_args

import regex

from wordfield.base.checks import check_choice
from wordfield.base.han import HAN, has_han
from wordfield.text import functions
from wordfield.text.languages import LETTERS
from wordfield.text.patterns import TERM, TERM_MARK, find_all, pattern
from wordfield.text.scripts import simplified
from wordfield.text.settings import PHRASE_JOINER, Language, TokenizerFunction, TokenizerKind
from wordfield.text.unspaced import Spacer

if TYPE_CHECKING:
    from wordfield.sources.word_lists import Term
    from wordfield.text.terms import TermFinder

# Saved with a model. Raise it when the same text would give other tokens. Version 1 of `words` gives Chinese to jieba
# as it stands, splits T恤, and keeps the dot of İ.
VERSION = 2

# Unicode's white space less the line feed, plus the byte order marks that joined files leave inside.
_GAP = r"[[\s\ufeff\x1c-\x1f]--\n]"
_LETTER = r"[[\p{L}\p{N}]--\p{Han}]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}\u200c\u200d--[\ufe0f\u20e3]]*"
_MARKER = r"(?i:</?(?:unk|s|eos|bos|pad)>)"
_JOINER = r"(?:_+|'|(?<=\d)\.(?=\d)|(?<=\d),(?=\d{3}(?!\d)))"
_WORD = rf"{_RUN}(?:{_JOINER}{_RUN})*"
_SYMBOL = rf"(?![{_GAP}\p{{Cf}}\p{{Cc}}\p{{M}}])\X"  # One grapheme, so that an emoji stays whole.
_MAX_BOUNDARY_TRIES = 100

# For each tokenizer: a term that it keeps whole unasked, and a character of those words that no term may split.
_WHOLE = {"words": _WORD, "han": f"{HAN}|{_RUN}", "chars": ".", "whitespace": r"\S+"}
_INSIDE = dict.fromkeys(["words", "han"], rf"[{_LETTER}\p{{M}}_]") | {"chars": "(?!)", "whitespace": r"\S"}


def _nfkc(text: str) -> str:
    """Composing is the slow half of NFKC. Taken apart and line by line, it is skipped where nothing would join."""
    if unicodedata.is_normalized("NFKC", text):
        return text
    return "\n".join([unicodedata.normalize("NFC", line) for line in unicodedata.normalize("NFKD", text).split("\n")])


@dataclass(frozen=True)
class Tokenizer:
    """A tokenizer. It is saved with a model and applied to queries."""

    name: TokenizerKind = "words"
    keep_case: bool = False
    punctuation: bool = False  # Whether `words` keeps punctuation and emoji. The others always do.
    version: int = VERSION
    dictionary: tuple["Term", ...] = field(default=(), repr=False)  # Terms to keep whole, as the user wrote them.
    stop_words: tuple[str, ...] = field(default=(), repr=False)
    stray_marks: bool = False  # In classifiers of format 1, a mark that belongs to no letter or emoji is a token.
    languages: tuple[Language, ...] = ()  # For `words`. Han characters are Chinese, unless only Japanese is named.
    new_words: tuple[tuple[str, int], ...] = field(default=(), repr=False)  # The text's own, with their frequencies.
    aliases: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # A term, and the one that it is read as.
    function_name: str = ""
    function: TokenizerFunction | None = field(default=None, repr=False, compare=False)  # A loaded model may lack it.

    def __post_init__(self) -> None:
        check_choice("tokenizer", self.name, get_args(TokenizerKind)[: None if self.function_name else -1])
        for language in self.languages:
            check_choice("language", language, get_args(Language))
        if self.name != "words":  # The others have not changed, so an old model's equals a new one.
            object.__setattr__(self, "version", 1)

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave out what is cached: jieba cannot be copied."""
        return type(self), tuple(getattr(self, one.name) for one in fields(self))

    def __call__(self, text: str) -> list[str]:
        """Return the tokens of one document."""
        return self.split_lines(self.mark_terms(text.replace("\n", " ")))

    def info(self) -> dict[str, Any]:
        """Describe the tokenizer in plain values, each word list by its length if it has any words."""
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        values |= {"languages": list(self.languages), "function": None}
        usual = "name", "keep_case", "punctuation", "version"
        kept = {name: value for name, value in values.items() if value or name in usual}
        return {name: len(value) if isinstance(value, tuple) else value for name, value in kept.items()}

    def mark_terms(self, text: str) -> str:
        """Prepare text for `split_lines`. After this, no token holds a space."""
        if not self._marked_terms:
            return text
        return self._finder.marked(self._plain(text), TERM_MARK, PHRASE_JOINER)

    def split_lines(self, text: str) -> list[str]:
        """Return the tokens of many lines in one list, each line feed among them as a token."""
        text, term = self.normalize(text), f"{TERM}|" if self._marked_terms else ""
        if self.name == "function":
            tokens = functions.split_lines(self.function, self.function_name, text)
        elif self.name == "whitespace":
            tokens = find_all(rf"[^{_GAP}\n]+|\n", text)
        elif self.name == "chars":
            text = "\n".join(line.strip(" ") for line in pattern(_GAP).sub(" ", text).split("\n"))
            tokens = find_all(rf"(?s){term}.", text) if term else list(text)
        elif self.name == "han":
            tokens = find_all(rf"{term}\n|{HAN}|{_MARKER}|{_RUN}|{_SYMBOL}", text)
        else:
            if self.version == 1:
                text = self._spacer.as_in_version_1(text, has_terms=bool(term))
            elif not text.isascii():
                text = self._spacer(text if term else text.replace(TERM_MARK, "\ufffd"))
                term = f"{TERM}|" if TERM_MARK in text else ""
            unspaced = LETTERS["japanese" if "japanese" in self.languages else "chinese"]
            symbols = f"|{_SYMBOL}" * self.punctuation + r"|\p{M}" * self.stray_marks
            tokens = find_all(rf"{term}\n|{unspaced}+|{_WORD}|{_MARKER}{symbols}", text)
        tokens = [token.strip(TERM_MARK) for token in tokens] if term else tokens
        return self.without_stop_words(self._without_aliases(tokens) if self.aliases else tokens)

    def portable_pattern(self) -> str:
        """Return what matches a token, in the syntax of the `tokenizers` library. It leaves Chinese unsegmented."""
        patterns = {
            "words": f"{HAN}+|{_WORD}|{_MARKER}",
            "han": f"{HAN}|{_MARKER}|{_RUN}|{_SYMBOL}",
            "chars": r"[\s\S]",
        }
        # It writes the difference of two sets as an intersection.
        return regex.sub(r"--(?:\[([^]]*)\]|([^]]*))", r"&&[^\1\2]", patterns.get(self.name, rf"[^{_GAP}\n]+"))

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
        return self.name not in ("chars", "function")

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
            "function": r"\n",
        }[self.name]
        found = pattern(f"(?r){place}").search(text, 0, end)
        return found.end() if found else 0

    def normalize(self, text: str) -> str:
        """Return text in the Unicode form and the letter case of its tokens."""
        if self.name != "words":
            return unicodedata.normalize("NFC", text) if self.name in ("han", "chars") else text
        text = _nfkc(text).replace("\u2019", "'").replace("\xad", "")
        if self.keep_case:
            return text
        return text.lower().replace("i\u0307", "i") if self.version > 1 else text.lower()  # İ leaves its dot behind.

    def _without_aliases(self, tokens: list[str]) -> list[str]:
        distinct = list(set(tokens) - {"\n"})
        keys = zip(distinct, self._in_one_script(distinct), strict=True)
        main = {token: self._main_terms[key] for token, key in keys if key in self._main_terms}
        return list(map(main.get, tokens, tokens))

    @cached_property
    def _main_terms(self) -> dict[str, str]:
        """For each alias, the token that it is read as. A main term in the other script is an alias too."""
        gap = " " if self.name == "chars" else PHRASE_JOINER
        tokens = [gap.join(self._plain(term).split()) for pair in self.aliases for term in pair]
        aliases, mains = tokens[::2], tokens[1::2]
        return dict(zip(self._in_one_script(mains + aliases), mains + mains, strict=True))

    def _in_one_script(self, tokens: list[str]) -> list[str]:
        return simplified(tokens) if self.name == "words" and has_han("".join(tokens)) else tokens

    def _plain(self, text: str) -> str:
        """Write text as terms are compared with it. Word processors have a hyphen of their own."""
        text = self.normalize(text).replace(TERM_MARK, "\ufffd")
        return text.replace("\u2010", "-") if self.name == "words" else text

    @cached_property
    def _terms(self) -> dict[str, int | None]:
        return {" ".join(self._plain(term).split()): frequency for term, frequency in self.dictionary}

    def _is_for_jieba(self, term: str) -> bool:
        is_chinese = self.name == "words" and "japanese" not in self.languages
        return is_chinese and pattern(rf"{HAN}+").fullmatch(term) is not None

    @cached_property
    def _spacer(self) -> Spacer:
        terms = {term: frequency for term, frequency in self._terms.items() if self._is_for_jieba(term)}
        return Spacer(self.languages, terms, dict(self.new_words))

    @cached_property
    def _letter(self) -> str:
        """What a word is made of, where no segmenter splits it."""
        others = "".join(LETTERS[language] for language in self.languages)
        return f"[{_INSIDE[self.name]}--[{others}]]" if others else _INSIDE[self.name]

    @cached_property
    def _marked_terms(self) -> list[str]:
        """The terms that would be split, and such stop words as `as well as`, which are dropped whole."""
        if self.name == "function":
            return []
        terms = [term for term, frequency in self._terms.items() if term and frequency != 0]
        is_whole = pattern(_WHOLE[self.name]).fullmatch
        is_segmented = pattern("|".join(LETTERS[language] for language in self.languages) or "(?!)").search
        terms = [term for term in terms if is_segmented(term) or not is_whole(term)]
        if self.name != "chars":  # Marking the stop word は would cut it out of every word that holds it.
            words = [" ".join(word.split()) for word in map(self._plain, self.stop_words) if word[:1].isalnum()]
            terms += [word for word in words if not is_whole(word) and (" " in word or not is_segmented(word))]
        return [term for term in terms if not self._is_for_jieba(term)]

    @cached_property
    def _finder(self) -> "TermFinder":
        from wordfield.text.terms import TermFinder

        return TermFinder(self._marked_terms, self._letter, _GAP, in_any_case=self.name in ("words", "han"))
