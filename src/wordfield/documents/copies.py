"""Whether one text is a near copy of another."""

import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex
from rapidfuzz.distance import OSA

from wordfield.documents.function_words import FUNCTION_WORDS
from wordfield.documents.terms import Terms

# A number or a code with its sign and inner marks; a Chinese character or an emoji; a word, `c++` included.
_LETTERS = r"[[\p{L}\p{M}\p{N}]--\p{Han}]"
_TOKEN = regex.compile(
    rf"(?:(?<![[\w.]--\p{{Han}}])[-.]|[$€£¥])*(?={_LETTERS}*\d){_LETTERS}++(?:[.,:/-]\d{_LETTERS}*+)*+%?|(?:周|星期)[日天]"
    rf"|[\p{{Han}}\p{{Emoji_Presentation}}]|{_LETTERS}++(?:'{_LETTERS}++)*+(?:\+\+|#(?!\w))?",
    regex.V1,
)
_FORMATTING = regex.compile(r"(?<=\d),(?=\d{3}(?!\d))|(?<=\d)\.0{1,2}$")
_DIGIT = regex.compile(r"\d")
_NUMBERS = """
zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen
nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion
first second third fourth fifth monday tuesday wednesday thursday friday saturday sunday
january february march april may june july august september october november december
jan feb mar apr jun jul aug sep sept oct nov dec ii iii iv vi vii viii ix
零 一 二 两 三 四 五 六 七 八 九 十 百 千 万 亿 壹 贰 叁 肆 伍 陆 柒 捌 玖 拾 佰 仟 周日 周天 星期日 星期天
"""
_NUMBER_WORDS = frozenset(_NUMBERS.split())
_UNITS = {"am", "pm", "k", "m", "g", "kg", "mg", "mcg", "l", "ml", "mm", "cm", "km", "kb", "mb", "gb", "tb", "lb", "oz"}
_NEGATIONS = {"not", "no", "never", "without", "none", *"不没未无非别"}
_PENALTY = 1  # In rarest words, for a replaced word, and twice for a negation. It parts short texts and not long ones.
_MAX_TYPO_DOCUMENTS, _TYPO_ODDS, _MAX_TYPO_PAIRS = 3, 5, 10_000


class Text(NamedTuple):
    """A text's words, less case and punctuation, and those of them that are numbers."""

    words: list[str]
    numbers: list[str]


def parse(text: str) -> Text:
    """Write 1,000.00 as 1000, and `didn't` as `did not`."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'").replace("\u2212", "-")
    words = _TOKEN.findall(text.replace("cannot", "can not").replace("n't", " not"), concurrent=False)
    words = [word if word.isalpha() else _FORMATTING.sub("", word) for word in words]
    numbers: list[str] = []
    follows = False  # `5 million`, `二十` and `9 pm` are one number each.
    for word in words:
        is_number = word in _NUMBER_WORDS or (not word.isalpha() and _DIGIT.search(word) is not None)
        if follows and (word in _UNITS or word in _NUMBER_WORDS):
            numbers[-1] += " " + word
        elif is_number:
            numbers.append(word)
        follows = is_number
    return Text(words, numbers)


def numbers_agree(a: list[str], b: list[str]) -> bool:
    """Whether one text's numbers all come in the other, in order. A copy may lack a number, but changes none."""
    fewer, more = sorted((a, b), key=len)
    rest = iter(more)
    return all(number in rest for number in fewer)


class Comparer:
    """Weighs words by their IDF in a collection."""

    def __init__(self, terms: Terms) -> None:
        self._terms, self._rarest = terms, float(terms.idf.max(initial=1))
        self._weight = lru_cache(1 << 18)(self._find_weight)

    def similarity(self, a: list[str], b: list[str]) -> float:
        """Return the weighted share of the texts' words that both have, next to a word that both have there too.

        So sentences may move, but `from London to Paris` is not `from Paris to London`. A typo counts as its word.
        """
        if a == b:
            return 1
        only_a, only_b = set(a).difference(b), set(b).difference(a)
        if len(only_a) * len(only_b) <= _MAX_TYPO_PAIRS:
            mended = {x: y for x in sorted(only_a) for y in sorted(only_b) if self._is_typo(x, y)}
            mended = dict(sorted(pair, key=self._frequency) for pair in mended.items())
            a, b = ([mended.get(word, word) for word in words] for words in (a, b))
        common = set(a).intersection(b)
        shared = self._in_place(a, b, common) & self._in_place(b, a, common)
        counts = Counter(a), Counter(b)
        is_replaced = all(one.keys() - common for one in counts)
        is_negated = len({sum(one[word] for word in _NEGATIONS) for one in counts}) > 1
        penalty = _PENALTY * self._rarest * (is_replaced + 2 * is_negated)
        return self._total(shared) / (self._total(counts[0] | counts[1]) + penalty)

    def _total(self, counts: Counter[str]) -> float:
        return sum(self._weight(word) * count for word, count in counts.items())

    @staticmethod
    def _in_place(words: list[str], others: list[str], common: set[str]) -> Counter[str]:
        own, theirs = (["", *(word for word in text if word in common), ""] for text in (words, others))
        pairs = set(pairwise(theirs))
        triples = zip(own, own[1:], own[2:], strict=False)
        return Counter(word for left, word, right in triples if (left, word) in pairs or (word, right) in pairs)

    def _is_typo(self, a: str, b: str) -> bool:
        """One letter apart, a rare word is a typo for a common one. Two rare words, such as names, must be long."""
        if OSA.distance(a, b, score_cutoff=1) > 1 or not (a + b).replace("'", "").isalpha() or {a, b} & _NEGATIONS:
            return False
        rarer, commoner = sorted(map(self._frequency, (a, b)))
        length, is_replaced = max(len(a), len(b)), len(a) == len(b) and sorted(a) != sorted(b)
        is_likely = length >= (7 if is_replaced else 5) or (length >= 3 and commoner >= _TYPO_ODDS * max(rarer, 1))
        return (is_likely and rarer <= _MAX_TYPO_DOCUMENTS) or (rarer > 0 and self._number(a) == self._number(b))

    def _number(self, word: str) -> int | None:
        return self._terms.numbers.get(self._terms.of_tokens([word])[0][0])

    def _frequency(self, word: str) -> int:
        return 0 if (number := self._number(word)) is None else int(self._terms.frequencies[number])

    def _find_weight(self, word: str) -> float:
        idf = self._rarest if (number := self._number(word)) is None else float(self._terms.idf[number])
        return (1 + idf) / (2 if word in FUNCTION_WORDS else 1)
