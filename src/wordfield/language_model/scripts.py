"""Between the Chinese script that a user asks in and the one that a model learnt."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Indices
from wordfield.base.han import has_han
from wordfield.language_model.settings import Script
from wordfield.text.scripts import simplified, to_simplified, to_traditional

_MIN_TRADITIONAL = 0.03  # Of Chinese tokens. About 30% are in a traditional text, and a few stray into simplified ones.


class Scripts:
    """What a model's tokens tell of its script. Nothing is loaded for text with no Chinese."""

    def __init__(self, tokens: list[str], counts: NDArray[np.int64]) -> None:
        self._tokens, self._counts = tokens, counts

    @cached_property
    def keys(self) -> list[str]:
        """Each token in simplified characters. The variants of a character, such as 爲 and 為, agree in it."""
        return simplified(self._tokens)

    @cached_property
    def commonest(self) -> dict[str, int]:
        """The row of the commonest token for each simplified form."""
        return dict(zip(self.keys[::-1], reversed(range(len(self._tokens))), strict=True))

    @cached_property
    def learnt(self) -> Script:
        """The script of the model's text."""
        differs = [token != simple for token, simple in zip(self._tokens, self.keys, strict=True)]
        chinese = self._counts[list(map(has_han, self._tokens))].sum()
        return "traditional" if self._counts[differs].sum() > _MIN_TRADITIONAL * chinese else "simplified"

    def foreign(self, text: str) -> Script | None:
        """Return the script of a text, if it shows one and that is not the model's."""
        if not has_han(text):
            return None
        traditional = sum(map(str.__ne__, text, to_simplified(text)))
        if not traditional and self.learnt == "simplified":
            return None
        # 群 and 床 become the variants 羣 and 牀, but are traditional as they stand.
        pairs = zip(text, to_traditional(text), strict=False)
        simple = sum(old != new and (is_traditional(new) or not is_traditional(old)) for old, new in pairs)
        script: Script = "simplified" if simple > traditional else "traditional"
        return None if simple == traditional or script == self.learnt else script

    @cached_property
    def other_forms(self) -> tuple[list[str], Indices]:
        """The distinct tokens in the script that the model did not learn, and the index there of each of its own."""
        forms = self.keys if self.learnt == "traditional" else list(map(to_traditional, self._tokens))
        numbers = {form: number for number, form in enumerate(dict.fromkeys(forms))}
        return list(numbers), np.array([numbers[form] for form in forms])

    def target(self, asked: Script | None, foreign: Script | None) -> Script | None:
        """Return the script to convert the model's text to, if any. One asked for by name comes first."""
        return foreign if asked is None else None if asked == self.learnt else asked

    def variant(self, token: str) -> str:
        """Return the model's own form of a token that it lacks, if it has one."""
        row = self.commonest.get(to_simplified(token)) if has_han(token) else None
        return token if row is None else self._tokens[row]


def convert(text: str, script: Script | None) -> str:
    """Write a text in a script. None leaves it."""
    return text if script is None else to_simplified(text) if script == "simplified" else to_traditional(text)


def is_traditional(character: str) -> bool:
    """Whether a character is in everyday traditional use: among the 5,401 of Big5's first level."""
    return b"\xa4\x40" <= character.encode("big5", "ignore") <= b"\xc6\x7e"


def is_simplified(character: str) -> bool:
    """Whether a character is in everyday simplified use: among the 6,763 of GB 2312."""
    return len(character.encode("gb2312", "ignore")) == 2
