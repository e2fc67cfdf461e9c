"""Converting between simplified and traditional Chinese, by OpenCC."""

from functools import cache
from typing import Any


def to_simplified(text: str) -> str:
    """Return the text in simplified characters, one for each that it had."""
    return str(_converter("t2s").convert(text))


def to_traditional(text: str) -> str:
    """Return the text in traditional characters. The word decides among several: 头发 is 頭髮, and 出发 is 出發."""
    return str(_converter("s2t").convert(text))


@cache
def _converter(direction: str) -> Any:
    from opencc import OpenCC

    return OpenCC(direction, include_tofu_risk_dictionaries=False)  # Those give characters that few fonts have.
