"""The analogy rules and the defaults of evaluation. Nothing heavy is imported, so that `--help` is quick."""

from typing import Literal

Rule = Literal["add", "mul", "offset"]

EVALUATED_WORDS = 300_000  # As in gensim.
CONFIDENCE = 0.9  # The level of intervals.
