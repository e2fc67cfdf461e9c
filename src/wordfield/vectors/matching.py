"""Finding a new text's words in vectors that were trained on another."""

import numpy as np
from numpy.typing import NDArray

from wordfield.base.errors import InputError, SettingError, counted, option_name
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.embeddings import Embeddings


def check_dim(old: Embeddings, dim: int | None) -> int:
    """Return the vectors' dimension, and refuse any other."""
    if dim not in (None, old.dim):
        raise SettingError(f"The vectors to start from have dimension {old.dim}. Leave out {option_name('dim')}.")
    return old.dim


def any_case_rows(old: Embeddings, words: list[str], tokenizer: Tokenizer) -> NDArray[np.intp]:
    """Return each word's row, in another case if need be, or -1."""
    rows = np.array([old.lookup.rows.get(word, -1) for word in words], np.intp)
    if tokenizer.name != "whitespace":  # Ids match exactly.
        for i in np.flatnonzero(rows < 0):
            rows[i] = old.lookup.folded_rows.get(words[i].upper(), -1)
    return rows


def match_words(old: Embeddings, words: list[str], tokenizer: Tokenizer) -> tuple[NDArray[np.intp], str]:
    """Return `any_case_rows`, and a sentence that says how many words have one."""
    rows, exact = any_case_rows(old, words, tokenizer), sum(word in old.lookup.rows for word in words)
    matched = np.count_nonzero(rows >= 0)
    if not matched:
        raise InputError(
            f"None of the text's {counted(len(rows), 'word')} is in the vectors given, which have such "
            f"words as {old.words[len(old) // 2]!r}. Check their language and the tokenizer."
        )
    in_other_case = f" ({matched - exact:,} in another case)" if matched > exact else ""
    return rows, f"Matched {matched:,} of the text's {counted(len(rows), 'word')}{in_other_case}."
