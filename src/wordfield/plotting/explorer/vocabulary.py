"""The words that a page holds, and their neighbours."""

from typing import Any

import numpy as np

from wordfield.base.arrays import Floats, Indices, Mask
from wordfield.base.errors import counted, option_name, warn
from wordfield.plotting.explorer.packing import pack
from wordfield.plotting.maps import WordMap
from wordfield.plotting.settings import NEIGHBOURS, PAGE_ITEMS
from wordfield.vectors.search import nearest
from wordfield.vectors.storage import Storage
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


def find_neighbours(units: Floats, is_candidate: Mask) -> tuple[Indices, Floats]:
    """Return each unit vector's nearest others among the candidates, and the cosines. With too few, some are -1."""
    items = np.flatnonzero(is_candidate)
    own = np.cumsum(is_candidate) - 1
    excluded = [[row] if is_one else [] for row, is_one in zip(own.tolist(), is_candidate.tolist(), strict=True)]
    best, cosines = nearest(Storage(units if len(items) == len(units) else units[items]), units, excluded, NEIGHBOURS)
    is_found = (cosines > -np.inf) & units.any(axis=1, keepdims=True)
    return np.where(is_found, items[best], -1), np.where(is_found, cosines, 0)


def pack_neighbours(items: Indices, cosines: Floats) -> dict[str, Any]:
    """Pack them with the cosines to three places, each as a step from the one before, which is small."""
    thousandths = np.rint(1000 * cosines.astype(np.float64))
    return {"each": items.shape[1], "items": pack(items), "steps": pack(np.diff(thousandths, axis=1, prepend=0).T)}
