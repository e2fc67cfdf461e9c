"""Where a poem's characters and marks stand, and which characters the user gave."""

import re
import unicodedata

from wordfield.base.errors import SettingError, counted, option_name
from wordfield.base.han import count_han, has_han

FREE = "□"  # A position for the model to fill. Editors also write it for a lost character.
_PUNCTUATION = "，。"
_PAUSE = "、"  # It stands inside a line.
_MAX_LIKE = 10_000
_MARK = re.compile("[，。？！；,.?!;]")
_FORMS = {"五绝": "5x4", "七绝": "7x4", "五律": "5x8", "七律": "7x8"}


def form_layout(form: str | None, acrostic: str | None) -> str:
    """Return a blank poem whose lines are equally long."""
    lines = len(characters_of(acrostic or "")) or 4
    size = re.fullmatch(
        r"([1-9]\d?) ?[x×*] ?([1-9]\d?)", _folded(_FORMS.get(str(form).replace("絕", "绝"), str(form or f"7x{lines}")))
    )
    if not size:
        raise SettingError(f"{option_name('form')} is characters by lines, such as 5x4, 7x4, 5x8 or 7x8, not {form!r}.")
    width, lines = map(int, size.groups())
    return "".join(FREE * width + _PUNCTUATION[line % 2 or line == lines - 1] for line in range(lines))


def tidy_poem(poem: str) -> str:
    """Put a poem on one line. A line that ends only in white space gets a mark."""
    visible = "".join(one for one in poem if unicodedata.category(one) not in ("Cf", "Cs", "Mn"))
    if not has_han(visible) or any(one.isalnum() and not has_han(one) for one in visible):
        raise SettingError(
            f"{option_name('like')} takes a poem itself, in Chinese characters and marks, not {poem[:60]!r}."
        )
    if len(visible) > _MAX_LIKE:
        raise SettingError(f"{option_name('like')} takes one poem, of up to {_MAX_LIKE:,} characters.")
    parts, lines = visible.split(), 0
    is_heading = len(parts) > 1 and not _MARK.search(parts[0]) and _MARK.search(visible[:-1])
    if is_heading or re.match("[《〈【]", parts[0]) or (len(parts) == 1 and not _MARK.search(parts[0][:-1])):
        raise SettingError(
            f"{option_name('like')} takes a poem's lines alone, with no title, author or tune's name. "
            f"This starts with {parts[0][:20]!r}."
        )
    for index, part in enumerate(parts):
        lines += len(line_spans(blank(part)))
        following = parts[index + 1][0] if index + 1 < len(parts) else None
        if blank(part[-1]) == FREE and (following is None or blank(following) == FREE):
            parts[index] += _PUNCTUATION[following is None or lines % 2 == 0]
    return "".join(parts)


def blank(poem: str) -> str:
    """Keep only a poem's marks."""
    return "".join(FREE if has_han(one) else one for one in poem)


def line_spans(layout: str) -> list[range]:
    """Return the positions of each line of a blank poem."""
    return [range(*line.span()) for line in re.finditer(f"{FREE}+(?:{_PAUSE}{FREE}+)*", layout)]


def with_given(layout: str, start: str, acrostic: str | None) -> str:
    """Write the opening and the lines' first characters into a blank poem."""
    heads, opening, lines = characters_of(acrostic or ""), characters_of(start), line_spans(layout)
    if acrostic is not None and not heads:
        raise SettingError(f"{option_name('acrostic')} needs a Chinese character for each line, such as 春江花月.")
    if len(heads) > len(lines) or len(opening) > layout.count(FREE):
        size = f"{counted(len(lines), 'line')} of {counted(layout.count(FREE), 'character')} in all"
        if len(set(map(len, lines))) == 1:
            size = f"{counted(len(lines), 'line')} of {len(lines[0])}"
        raise SettingError(f"{size} cannot hold {heads if len(heads) > len(lines) else start}.")
    given = iter(opening)
    poem = [next(given, FREE) if one == FREE else one for one in layout]
    for number, (line, head) in enumerate(zip(lines, heads, strict=False), 1):
        if poem[line.start] not in (FREE, head):
            raise SettingError(f"Line {number} cannot start with both {poem[line.start]} and {head}.")
        poem[line.start] = head
    return "".join(poem)


def characters_of(text: str) -> str:
    """Drop punctuation and spaces: the form has its own."""
    characters = "".join(filter(str.isalnum, text))
    if count_han(characters) < len(characters):
        raise SettingError(f"A poem holds only Chinese characters, and {text!r} has others.")
    return characters


def _folded(text: str) -> str:
    """A Chinese keyboard may type ５ｘ４."""
    return unicodedata.normalize("NFKC", text).strip().lower()
