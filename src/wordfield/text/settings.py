"""The tokenizers' names and the defaults for phrases. Nothing heavy is imported, so that `--help` is quick."""

from collections.abc import Callable, Iterable
from typing import Literal

TokenizerName = Literal["words", "han", "chars", "whitespace"]
TokenizerKind = Literal[TokenizerName, "function"]
TokenizerFunction = Callable[[str], Iterable[str]]
Language = Literal["chinese", "japanese", "thai"]  # Those without spaces that `words` can segment.

NEW_WORD_COUNT = 10  # How often a string must occur to be taken for a Chinese word.

PHRASE_JOINER = "_"
PHRASE_THRESHOLD = 0.5  # By default, the NPMI that a phrase must exceed,
PHRASE_COUNT = 5  # and how often it must occur.
