"""Converting between simplified and traditional Chinese, by OpenCC."""

from collections.abc import Iterable
from functools import cache
from itertools import accumulate
from typing import Any


def to_simplified(text: str) -> str:
    """Return the text in simplified characters, one for each that it had."""
    return str(_converter("t2s").convert(text.encode(errors="replace").decode()))


def simplified(words: Iterable[str]) -> list[str]:
    """Convert many words, in one call to OpenCC."""
    words = list(words)
    text = to_simplified("\n".join(words)) if words else ""
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    return [text[start : start + len(word)] for start, word in zip(starts, words, strict=False)]


def to_traditional(text: str) -> str:
    """Return the text in traditional characters. The word decides among several: 头发 is 頭髮, and 出发 is 出發."""
    return str(_converter("s2t").convert(text.encode(errors="replace").decode()))


@cache
def _converter(direction: str) -> Any:
    from opencc import OpenCC

    return OpenCC(direction, include_tofu_risk_dictionaries=False)  # Those give characters that few fonts have.
