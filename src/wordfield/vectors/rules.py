"""The names of the analogy rules. This module imports nothing heavy, so that `--help` is quick."""

from typing import Literal

Rule = Literal["add", "mul", "offset"]

EVALUATED_WORDS = 300_000  # As in gensim.
