"""From a word as someone typed it to its row."""

from functools import cached_property

import regex

from wordfield.base.errors import SettingError, UnknownWordError, listing, option_name
from wordfield.base.han import has_han
from wordfield.text.functions import missing_function
from wordfield.text.scripts import simplified
from wordfield.text.settings import PHRASE_JOINER
from wordfield.text.tokenizers import Tokenizer

_SCANS = 8  # Look-ups that scan the list. A command that asks for a word or two never pays for the index.
_SYMBOL = regex.compile(r"[\p{P}\p{S}]")
# What belongs to the sentence and not to the word: quotes and brackets around it, and stops and hyphens after a letter.
_PUNCTUATION = regex.compile(
    r"""^[\s"'\p{Pi}\p{Ps}]+|(?<=\w)[-‐./](?=\w)|(?<=[\w.])[.,;:!?。、"'\p{Pf}\p{Pe}]+(?=\s|$)"""
)


class Lookup:
    """Finds words in a list that runs from the commonest to the rarest."""

    def __init__(self, words: list[str], tokenizer: Tokenizer | None, has_phrases: bool) -> None:
        self._words, self._tokenizer = words, tokenizer
        self._has_ids = tokenizer is not None and tokenizer.name == "whitespace" and not has_phrases
        self._lacks_function = tokenizer is not None and tokenizer.name == "function" and not tokenizer.function
        self._scans = 0

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each word."""
        return dict(zip(reversed(self._words), reversed(range(len(self._words))), strict=True))

    @cached_property
    def folded_rows(self) -> dict[str, int]:
        """For each word in upper case, the row of its commonest spelling."""
        return dict(zip(map(str.upper, reversed(self._words)), reversed(range(len(self._words))), strict=True))

    @cached_property
    def _simplified_rows(self) -> dict[str, int]:
        """For each word in simplified characters, the row of its commonest spelling."""
        return dict(zip(simplified(reversed(self._words)), reversed(range(len(self._words))), strict=True))

    def exact(self, word: str) -> int | None:
        """Return the row of just this spelling."""
        if self._scans >= _SCANS:
            return self.rows.get(word)
        self._scans += 1
        try:
            return self._words.index(word)
        except ValueError:
            return None

    def find(self, word: str) -> int | None:
        """Return the row of a word as typed, or else as the tokenizer writes it: `New York` as `new_york`.

        Failing that, a Chinese word is found in the other script.
        """
        if not isinstance(word, str):
            raise SettingError(f"A word is a string, not {type(word).__name__}.")
        if (row := self.exact(word)) is not None:
            return row
        if (written := PHRASE_JOINER.join(self.tokens(word))) not in (word, ""):
            row = self.exact(written)
        if row is None and not self._has_ids and not word.isascii() and has_han(word):
            return self._in_other_script(word, written)
        return row

    def _in_other_script(self, *spellings: str) -> int | None:
        for spelling, plain in zip(spellings, simplified(spellings), strict=True):
            row = self._simplified_rows.get(plain)
            # 發 and 髮 are two characters, though both are 发. In a longer word, two such forms are variants.
            if row is not None and (len(plain) > 1 or plain in (spelling, self._words[row])):
                return row
        return None

    def find_in_any_case(self, word: str) -> int | None:
        """As `find`; but where there is no tokenizer, take the commonest spelling in another case."""
        row = self.find(word)
        if row is not None or self._tokenizer:
            return row
        return self.folded_rows.get(word.upper(), self.folded_rows.get(word.upper().replace(" ", PHRASE_JOINER)))

    def tokens(self, word: str) -> list[str]:
        """Return a word as the tokenizer writes it, unless that makes it another word. Ids are never altered."""
        if not self._tokenizer or self._has_ids or self._lacks_function:
            return [word]
        tokens = self._tokenizer(word)
        return [self._tokenizer.normalize(word)] if self._lost_symbols(word, tokens) else tokens

    def _lost_symbols(self, word: str, tokens: list[str]) -> str:
        """Return what the tokenizer drops of such a word as `C++`, `C#` or `.NET`."""
        if word.isalnum() or not self._tokenizer or self._tokenizer.name == "function":
            return ""
        symbols = _SYMBOL.findall(_PUNCTUATION.sub("", self._tokenizer.normalize(word)))
        return "".join(symbol for symbol in symbols if symbol not in "".join(tokens))

    def unknown(self, word: str) -> UnknownWordError:
        """Make the error for a missing word, with close spellings."""
        if self._tokenizer and not self._tokenizer.dropped.isdisjoint([word, word.lower()]):
            return UnknownWordError(word, cause="It is one of the model's stop words.")
        tokens = self._tokenizer(word) if self._tokenizer and not self._lacks_function else [word]
        advice, cause = f"To keep such a term whole, train with {option_name('dictionary')}.", ""
        if lost := self._lost_symbols(word, tokens):
            return UnknownWordError(word, cause=f"The model's tokenizer drops {lost!r}. {advice}")
        if self._tokenizer and self._tokenizer.name == "function":
            cause = missing_function(self._tokenizer.function_name) if self._lacks_function else ""
        elif len(tokens) > 1 and len(word.split()) == 1:
            cause = f"The model's tokenizer splits it into {listing(tokens, 5)}. {advice}"
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        close = process.extract(
            word, self._words, scorer=OSA.normalized_similarity, processor=str.lower, limit=3, score_cutoff=0.5
        )
        return UnknownWordError(word, [match[0] for match in close], cause)
