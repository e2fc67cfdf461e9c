"""Chinese word segmentation with jieba, which takes the likeliest path by the frequencies of its words."""

from collections.abc import Container, Mapping
from itertools import accumulate, pairwise
from typing import Any

from wordfield.text.scripts import simplified, to_simplified

JIEBA_TOKENS = 60_000_000  # The frequencies in its dictionary add up to about this.
COMMON_FREQUENCY = 1000  # Its words from here up are everyday ones. Among the rarer are such slips as 贾政道.
# Particles, pronouns and their like: they stand beside any word, and are seldom the edge of a new one.
FUNCTION_CHARACTERS = frozenset(
    "的了着过地得是在有和与及或把被对向从到给让就都也又还不没很更最这那此其之们个些我你他她它"
    "等已将而但并于以为说道上下中里内外前后时来去吗呢吧啊一两几每各该便才再太真要会能可比连同"
)
# For a term that jieba lacks. A frequency just high enough to keep it whole alone would lose it to its neighbours.
_NEW_TERM_FREQUENCY = 20_000
_NEW_WORD_ODDS = 100  # A new word takes apart only the words that are this many times rarer: 岳阳 leaves 岳阳楼.
_MAX_WORD_CHARACTERS = 16  # No word of jieba's is longer.


def jieba_with(terms: Mapping[str, int | None], new_words: Mapping[str, int] | None = None) -> Any:
    """Return a jieba that knows the user's terms and a text's new words, by their frequencies."""
    import rjieba  # Loads its dictionary, which only Chinese text should wait for.

    jieba = rjieba.Jieba() if terms or new_words else rjieba  # The module's own one is shared by the whole process.
    for word, frequency in (new_words or {}).items():
        jieba.add_word(word, frequency, None)
    for term in sorted(terms, key=len):  # A term must outweigh those inside it.
        given = terms[term]
        is_known = jieba.has_word(term) and term not in (new_words or ())
        minimum = jieba.suggest_freq(term) if is_known else _NEW_TERM_FREQUENCY
        jieba.add_word(term, 0 if given == 0 else max(given or 0, minimum), None)  # In jieba's files, 0 removes a word.
    return jieba


class Segmenter:
    """Segments text in either script as jieba segments its simplified form, and keeps the text's own characters."""

    def __init__(self, terms: Mapping[str, int | None], new_words: Mapping[str, int]) -> None:
        terms = dict(zip(simplified(terms), terms.values(), strict=True))
        self._jieba = jieba_with(terms, new_words)
        self._terms = {term for term, frequency in terms.items() if frequency != 0}
        self._new_words = new_words

    def __call__(self, runs: list[str]) -> list[str]:
        """Put spaces between the words of each run of Chinese characters."""
        text = "\n".join(runs)
        plain = to_simplified(text)
        words = self._jieba.cut(plain)
        if self._terms or self._new_words:
            freed = {word: self._freed(word) for word in set(words) if len(word) > 2}
            words = map(freed.get, words, words)
        lines = " ".join(words).replace(" \n ", "\n").split("\n")
        if plain == text and not self._new_words:
            return lines
        return [
            run if self._is_new_word(own) else line if run == own else _spaced_like(run, line)
            for run, own, line in zip(runs, plain.split("\n"), lines, strict=True)
        ]

    def _is_new_word(self, run: str) -> bool:
        """Whether a run stays whole: a query for a new word, or a word of segmented text."""
        return run in self._new_words and not self._term_in(run[:_MAX_WORD_CHARACTERS])

    def _freed(self, word: str) -> str:
        """Put spaces around a term or a new word that a rare word has swallowed, as 宝钗笑 has 宝钗."""
        if word in self._terms or len(word) > _MAX_WORD_CHARACTERS:
            return word
        span, too_common = self._term_in(word), COMMON_FREQUENCY
        starts = range(1 + (word[0] in FUNCTION_CHARACTERS))  # Any other may be a surname: 林黛玉 stays, 向黛玉 not.
        if not span and word not in self._new_words and (span := _find(word, self._new_words, starts)):
            too_common = min(too_common, self._new_words[word[span[0] : span[1]]] // _NEW_WORD_ODDS)
        if not span or (word not in self._new_words and self._jieba.suggest_freq(word) >= too_common):
            return word
        before, after = (map(self._freed, self._jieba.cut(part)) for part in (word[: span[0]], word[span[1] :]))
        return " ".join([*before, word[span[0] : span[1]], *after])

    def _term_in(self, word: str) -> tuple[int, int] | None:
        return _find(word, self._terms, range(len(word))) if self._terms else None


def _find(word: str, words: Container[str], starts: range) -> tuple[int, int] | None:
    """Return the span of the first and longest of these words, of two characters or more, inside a longer one."""
    for start in starts:
        for end in range(len(word) - (start == 0), start + 1, -1):
            if word[start:end] in words:
                return start, end
    return None


def _spaced_like(run: str, spaced: str) -> str:
    """Give a run the spaces of its simplified form."""
    return " ".join(run[start:end] for start, end in pairwise(accumulate(map(len, spaced.split(" ")), initial=0)))
