"""The fixed forms of Chinese verse, as a pattern that generation fills in."""

import re

from wordfield.base.errors import SettingError, counted, option_name
from wordfield.base.han import count_han

FREE = "□"  # A position for the model to fill. It is no Chinese character, so no one can ask for it.
_PUNCTUATION = "，。"


def poem_pattern(form: str | None, acrostic: str | None, start: str) -> str:
    """Return the poem with its punctuation and the given characters in place, and FREE everywhere else."""
    heads, opening = (_characters(text) for text in (acrostic or "", start))
    if acrostic is not None and not heads:
        raise SettingError(f"{option_name('acrostic')} needs a Chinese character for each line, such as 春江花月.")
    size = re.fullmatch(r"([1-9]\d?) ?[x×*] ?([1-9]\d?)", str(form or f"7x{len(heads)}").strip().lower())
    if not size:
        raise SettingError(f"{option_name('form')} is characters by lines, such as 5x4, 7x4, 5x8 or 7x8, not {form!r}.")
    width, lines = map(int, size.groups())
    if len(heads) > lines or len(opening) > width * lines:
        raise SettingError(f"{counted(lines, 'line')} of {width} cannot hold {heads if len(heads) > lines else start}.")
    characters = list(opening.ljust(width * lines, FREE))
    for line, head in enumerate(heads):
        if characters[line * width] not in (FREE, head):
            raise SettingError(f"Line {line + 1} cannot start with both {characters[line * width]} and {head}.")
        characters[line * width] = head
    verses = ["".join(characters[line * width : (line + 1) * width]) for line in range(lines)]
    return "".join(verse + _PUNCTUATION[line % 2 or line == lines - 1] for line, verse in enumerate(verses))


def _characters(text: str) -> str:
    """Drop punctuation and spaces: the form has its own."""
    characters = "".join(filter(str.isalnum, text))
    if count_han(characters) < len(characters):
        raise SettingError(f"A poem holds only Chinese characters, and {text!r} has others.")
    return characters
