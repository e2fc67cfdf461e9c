"""Putting spaces between the words of Chinese, Japanese and Thai, for the tokenizer `words`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

from wordfield.base.han import HAN, has_han
from wordfield.text.languages import KANA, LETTERS, THAI, segmenter
from wordfield.text.mixed_words import mark_mixed_words
from wordfield.text.patterns import TERM, TERM_MARK, pattern
from wordfield.text.segmenting import Segmenter, jieba_with


@dataclass(frozen=True)
class Spacer:
    """Segments each run of such a script, except in a marked term. Its fields come from the `Tokenizer`."""

    languages: tuple[str, ...]
    chinese_terms: Mapping[str, int | None]
    new_words: Mapping[str, int]

    def __call__(self, text: str) -> str:
        """Return the text with spaces between its words, and with such words as T恤 marked as terms."""
        if "thai" in self.languages:
            text = _spaced(text, THAI, segmenter("thai"), TERM_MARK in text)
        if "japanese" in self.languages:
            return _spaced(text, LETTERS["japanese"], self._segment_japanese, TERM_MARK in text)
        if not has_han(text):
            return text
        text = mark_mixed_words(text)
        return _spaced(text, HAN, self._segment_chinese, TERM_MARK in text)

    def as_in_version_1(self, text: str, has_terms: bool) -> str:
        """Give Chinese to jieba as it stands."""
        return _spaced(text, HAN, lambda runs: map(" ".join, map(self._jieba.cut, runs)), has_terms)

    def _segment_japanese(self, runs: list[str]) -> list[str]:
        """In a text of both languages, a run without kana is Chinese."""
        are_chinese = ["chinese" in self.languages and not pattern(KANA).search(run) for run in runs]
        japanese = iter(segmenter("japanese")(list(compress(runs, [not one for one in are_chinese]))))
        chinese = iter(self._segment_chinese(list(compress(runs, are_chinese))) if any(are_chinese) else ())
        return [next(chinese if is_chinese else japanese) for is_chinese in are_chinese]

    @cached_property
    def _segment_chinese(self) -> Segmenter:
        return Segmenter(self.chinese_terms, self.new_words)

    @cached_property
    def _jieba(self) -> Any:
        return jieba_with(self.chinese_terms)


def _spaced(text: str, letter: str, segment: Callable[[list[str]], Iterable[str]], has_terms: bool) -> str:
    spared = rf"{TERM}(*SKIP)(*FAIL)|" if has_terms else ""
    parts = pattern(rf"{spared}({letter}+)").split(text, concurrent=False)
    if len(parts) > 1:
        parts[1::2] = segment(parts[1::2])
    return "".join(parts)
