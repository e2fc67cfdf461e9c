"""Finding Chinese characters."""

import regex

HAN = r"[\u4e00-\u9fff[\p{Han}&&[\p{L}\p{N}]]]"  # Naming the usual block first only saves time.
_HAN = regex.compile(HAN, regex.V1)


def has_han(text: str) -> bool:
    """Whether the text holds a Chinese character."""
    return _HAN.search(text) is not None


def count_han(text: str) -> int:
    """Count the Chinese characters in the text."""
    return len(_HAN.findall(text))
