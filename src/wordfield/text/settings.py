"""The tokenizers' names and the defaults for phrases. Nothing heavy is imported, so that `--help` is quick."""

from typing import Literal

TokenizerName = Literal["words", "han", "chars", "whitespace"]

PHRASE_JOINER = "_"
PHRASE_THRESHOLD = 0.5  # By default, the NPMI that a phrase must exceed,
PHRASE_COUNT = 5  # and how often it must occur.
