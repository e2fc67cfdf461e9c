"""What the tokenizer's modules share: compiled patterns, and the mark around a term that stays whole."""

from functools import cache

import regex

TERM_MARK = "\ufdd0"  # Unicode keeps this for a program's own use.
TERM = rf"{TERM_MARK}[^{TERM_MARK}\n]+{TERM_MARK}"


@cache
def pattern(source: str) -> regex.Pattern[str]:
    """Compile on first use, with sets of sets allowed."""
    return regex.compile(source, regex.V1)


def find_all(source: str, text: str) -> list[str]:
    """Return every match."""
    return pattern(source).findall(text, concurrent=False)  # Or it lets go of the GIL at every match.
