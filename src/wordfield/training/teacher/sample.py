"""The text to teach on: a random sample of a corpus as it was written, in pieces and passages."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Ids, slices
from wordfield.sources.reader import Lines, Piece
from wordfield.text.pieces import PieceTokenizer

_MAX_CHARACTERS = 15_000_000  # Enough for `_MAX_PIECES`.
_MAX_PIECES = 3_000_000
_TEXT_CHARACTERS = 1 << 14  # A longer text is sampled in parts.
_DOCUMENT_PIECES = 512


class Documents(NamedTuple):
    """Each text's pieces, in random order, and the share of the corpus that they are."""

    pieces: list[Ids]
    share: float


class Sample:
    """Keeps the texts that draw the lowest random keys, so that it takes one pass and bounded memory."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._keys, self._threshold = np.zeros(0), 1.0
        self.texts: list[str] = []
        self._characters = 0

    def watch(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """Sample what is read, and pass it on."""
        lines = Lines()
        for piece in pieces:
            if batch := lines.add(piece):
                self._add(batch)
            yield piece
        self._add(lines.flush())

    def _add(self, texts: list[str]) -> None:
        if max(map(len, texts), default=0) > _TEXT_CHARACTERS:
            texts = [text[part] for text in texts for part in slices(len(text), _TEXT_CHARACTERS)]
        self._characters += sum(map(len, texts))
        keys = self._random.random(len(texts))
        drawn = np.flatnonzero(keys < self._threshold)
        keys, texts = np.append(self._keys, keys[drawn]), self.texts + [texts[row] for row in drawn.tolist()]
        order = np.argsort(keys)
        count = np.searchsorted(np.cumsum(np.fromiter(map(len, texts), np.int64)[order] + 1), _MAX_CHARACTERS)
        self._threshold = keys[order[count]] if count < len(order) else self._threshold
        self._keys, self.texts = keys[order[:count]], [texts[row] for row in order[:count].tolist()]

    def documents(self, tokenizer: PieceTokenizer, prepare: Callable[[list[str]], list[str]]) -> Documents:
        """Tokenize the texts, and split the long ones."""
        documents: list[Ids] = []
        size = characters = 0
        for batch in slices(len(self.texts), 256):
            ids, offsets = tokenizer.bags(prepare(self.texts[batch]))
            documents += split(np.split(ids.copy(), offsets[1:-1]), _DOCUMENT_PIECES)
            size, characters = size + len(ids), characters + sum(map(len, self.texts[batch]))
            if size >= _MAX_PIECES:
                break
        return Documents(documents, characters / max(self._characters, 1))


def split(texts: Iterable[Ids], longest: int) -> list[Ids]:
    """Split each text into equal parts that are no longer than this. An empty text has none."""

    def parts(ids: Ids) -> list[Ids]:
        count = -(-len(ids) // longest)
        return [ids] * count if count < 2 else np.array_split(ids, count)

    return list(chain.from_iterable(map(parts, texts)))
