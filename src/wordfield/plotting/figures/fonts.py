"""Installed fonts for users' words, so that no character is drawn as a box."""

import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import regex
from matplotlib import font_manager, rcParams

from wordfield.base.errors import OutputError, listing, warn

_CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_CONTROL = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\p{Noncharacter_Code_Point}]")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_BOX_FONT = regex.compile("Last ?Resort")  # Such a font has every character, as a box.
_PREFERRED = ("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Hiragino Sans GB", "Microsoft YaHei", "SimHei")


def prepare_labels(words: Sequence[str], longest: int = 40) -> tuple[list[str], dict[str, Any]]:
    """Return each word's label, and the keywords with which matplotlib draws labels as plain text."""
    labels = [word if len(word) <= longest else f"{word[: longest - 1]}…" for word in words]
    labels = [_CONTROL.sub(lambda control: _fallback(control[0]), label) for label in labels]
    families = list(rcParams["font.family"])
    missing = set(_INVISIBLE.sub("", "".join(labels)))
    for family in families:
        missing -= _covered(family, missing)
    _add_families(families, missing)
    if missing:
        _add_new_fonts()
        _add_families(families, missing)
    if any(map(_CJK.match, missing)) and not any(_covered(family, "中") for family in families):
        example = next(label for label in labels if _CJK.search(label))
        raise OutputError(
            f"No installed font can draw {example!r}. Install Noto Sans CJK: `sudo apt install fonts-noto-cjk` on "
            "Debian, Ubuntu or Colab, or else from https://github.com/notofonts/noto-cjk. An .html map needs none here."
        )
    if missing:
        warn(
            f"No installed font can draw {listing(sorted(missing), 5)}, so names or code points stand in. "
            "Install a font that has them: one of the Noto fonts, or Symbola for emoji."
        )
    fallbacks = {ord(character): _fallback(character) for character in missing}
    keywords = {"fontfamily": families, "parse_math": False, "usetex": False}
    return [label.translate(fallbacks) for label in labels], keywords


def _fallback(character: str) -> str:
    """Write an emoji or other symbol as its name, and anything else as its code point."""
    name = unicodedata.name(character, "") if unicodedata.category(character) == "So" else ""
    return f"[{name.lower() or f'U+{ord(character):04X}'}]"


def _add_families(families: list[str], missing: set[str]) -> None:
    """Add each font that covers some of the missing characters, and remove those from `missing`."""
    weights = {font.name: font.weight for font in font_manager.fontManager.ttflist if not _BOX_FONT.search(font.name)}
    for family in sorted(weights, key=lambda name: (name not in _PREFERRED, "Sans" not in name, name)):
        if missing and (covered := _covered(family, missing, weights[family])):
            families.append(family)
            missing -= covered


def _covered(family: str, characters: Iterable[str], weight: int | str = "normal") -> set[str]:
    try:
        path = font_manager.findfont(font_manager.FontProperties(family=[family], weight=weight))
        font = font_manager.get_font(path)
    except (OSError, RuntimeError):  # A font that FreeType cannot scale, such as colour emoji.
        return set()
    return {character for character in characters if font.get_char_index(ord(character))}


def _add_new_fonts() -> None:
    """Add the fonts installed since matplotlib made its list, which it keeps for good."""
    known = {font.fname for font in font_manager.fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(OSError, RuntimeError, ValueError):
            font_manager.fontManager.addfont(path)
