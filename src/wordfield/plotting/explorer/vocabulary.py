"""The words that a page holds."""

from typing import Any

import numpy as np

from wordfield.base.errors import counted, option_name, warn
from wordfield.plotting.explorer.packing import pack
from wordfield.plotting.maps import WordMap
from wordfield.plotting.settings import PAGE_ITEMS
from wordfield.vectors.vectors import Vectors


class Vocabulary:
    """The words on a map, then the model's commonest. `rows` are theirs in the model, or -1 for a guessed one."""

    def __init__(self, vectors: Vectors, word_map: WordMap, max_words: int | None) -> None:
        selection, rows = word_map.selection, vectors.lookup.rows
        self._vectors, self._selection = vectors, selection
        most = max(max_words or PAGE_ITEMS, len(selection.words))
        common = (vectors.words[row] for row in selection.order.rows[:most].tolist())
        self.words = list(dict.fromkeys([*selection.words, *common]))[:most]
        self.rows = np.array([rows.get(word, -1) for word in self.words])
        self.left_out = len(rows) - int(np.count_nonzero(self.rows >= 0))
        if self.left_out and max_words is None:
            warn(f"{self.describe()} To hold more, raise {option_name('max_words')}.")

    def describe(self) -> str:
        """Say which words the page holds."""
        if not self.left_out:
            return f"The page holds every word of the model, {len(self.words):,} in all."
        return (
            f"The page holds {self._selection.order.describe(len(self.words))} and leaves out "
            f"{counted(self.left_out, 'other')}, which no answer includes."
        )

    def data(self) -> dict[str, Any]:
        """Describe the words for `vocabulary.js`."""
        tokenizer = self._vectors.tokenizer
        return {
            "words": self.words,
            "rows": pack(self.rows),
            "leftOut": self.left_out,
            # As in the commands. Where a tokenizer keeps case, another case is another word or id.
            "takesAnyCase": tokenizer is None or tokenizer.normalize("A") == "a",
            "given": self._selection.given,
        }
