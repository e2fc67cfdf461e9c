"""Chinese words that are written with Latin letters, such as T恤 and 卡拉OK."""

from functools import lru_cache
from itertools import product, takewhile

from wordfield.base.han import HAN, has_han
from wordfield.text.patterns import TERM_MARK, pattern
from wordfield.text.scripts import to_simplified
from wordfield.text.segmenting import COMMON_FREQUENCY, jieba_with

# Everyday ones that jieba lacks, and all that start in Chinese: its own 大S and 小S are mostly sizes.
_WORDS = (
    "卡拉OK 阿Q 哆啦A梦 维C 维生素A 维生素B 维生素C 维生素D 维生素E 维生素K "
    "K歌 K线 B站 P图 UP主 C位 Q弹 Q币 V领 M码 L码 XL码 C轮 ST股 SD卡 TF卡 POS机 ATM机 3D打印 "
    "V型 U型 T型 X轴 Y轴 Z轴 X线 X光片 X染色体 Y染色体 T细胞 B细胞"
)
_KNOWN = frozenset(_WORDS.split())
_REACH = 3  # Chinese characters on either side.
_LATIN = r"[[\p{L}\p{N}\p{M}_']--\p{Han}]"
# A whole, short word beside a Chinese character. It starts with a letter, which is the quickest to search for.
_JUNCTION = rf"[A-Za-zγ](?<=(?<!{_LATIN})([0-9]?).)[A-Za-z]{{0,3}}+(?!{_LATIN})(?:(?={HAN})|(?<={HAN}{_LATIN}+))"


def mark_mixed_words(text: str) -> str:
    """Put a term's mark before and after each such word, unless it is in a marked term already."""
    parts, done = [], 0
    marks, counted = 0, 0
    for latin in pattern(_JUNCTION).finditer(text, concurrent=False):
        start, end = latin.start(1), latin.end()
        marks, counted = marks + text.count(TERM_MARK, counted, start), start
        if marks % 2:
            continue
        before = _chinese_start(text[max(start - _REACH, done) : start][::-1])[::-1]
        left, right = _extent(before, text[start:end].upper(), _chinese_start(text[end : end + 2 * _REACH]))
        if left or right:
            parts += [text[done : start - left], text[start - left : end + right]]
            done = end + right
    return TERM_MARK.join([*parts, text[done:]])


def _chinese_start(text: str) -> str:
    return "".join(takewhile(has_han, text))


@lru_cache(1 << 12)
def _extent(before: str, latin: str, after: str) -> tuple[int, int]:
    """Count the characters on each side that make the longest word with the Latin one."""
    before, after, jieba = to_simplified(before), to_simplified(after), jieba_with({})
    for left, right in product(range(len(before), -1, -1), range(min(len(after), _REACH), -1, -1)):
        word = before[len(before) - left :] + latin + after[:right]
        if word in _KNOWN or (right and not left and jieba.has_word(word)):
            rival = jieba.cut(after[right - 1 :], False)[0] if right else ""  # A股东 has no A股, but A股市场 has.
            if len(rival) < 2 or jieba.suggest_freq(rival) < COMMON_FREQUENCY:
                return left, right
    return 0, 0
