"""`Vectors`: words and their matrix. It knows nothing of how they were trained."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordfield.base.checks import check_integer
from wordfield.base.errors import InputError, SettingError, UnknownWordError
from wordfield.base.writing import replacing
from wordfield.formats import native, word2vec
from wordfield.formats.names import Format, output_format
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.search import Floats, best_rows, inverse_norms, unit


class Vectors:
    """Row i of `matrix` is the vector of `words[i]`, which the text held `counts[i]` times."""

    def __init__(
        self,
        words: Iterable[str],
        matrix: ArrayLike,
        counts: ArrayLike | None = None,
        *,
        tokenizer: Tokenizer | None = None,
        settings: dict[str, Any] | None = None,
        losses: Sequence[float | None] = (),
    ) -> None:
        self.words = list(words)
        self.matrix: Floats = np.ascontiguousarray(matrix, np.float32)
        self.counts: NDArray[np.int64] | None = None if counts is None else np.asarray(counts, np.int64)
        self.tokenizer = tokenizer
        self.settings = dict(settings or {})
        self.losses = list(losses)
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words) or not self.matrix.size:
            raise InputError(f"{len(self.words):,} words need a matrix with a row each, not {self.matrix.shape}.")
        if self.counts is not None and self.counts.shape != (len(self.words),):
            raise InputError(f"{len(self.words):,} words need a count each, not {self.counts.shape}.")

    @property
    def dim(self) -> int:
        """The length of each vector."""
        return int(self.matrix.shape[1])

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._find(word) is not None

    def __getitem__(self, word: str) -> Floats:
        return self.matrix[self.row(word)].copy()  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"<Vectors of {len(self):,} words, dimension {self.dim}>"

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def _inverse_norms(self) -> Floats:
        return inverse_norms(self.matrix)

    def _find(self, word: str) -> int | None:
        row = self._rows.get(word)
        if row is None and self.tokenizer and self.tokenizer.name != "whitespace":
            tokens = self.tokenizer(word)
            return self._rows.get(tokens[0]) if len(tokens) == 1 else None
        return row

    def row(self, word: str) -> int:
        """Return the row of a word as typed, or else as the model's tokenizer writes it."""
        row = self._find(word)
        if row is None:
            from rapidfuzz import process
            from rapidfuzz.distance import OSA

            close = process.extract(
                word, self.words, scorer=OSA.normalized_similarity, processor=str.lower, limit=3, score_cutoff=0.5
            )
            raise UnknownWordError(word, [match[0] for match in close])
        return row

    def most_similar(
        self, positive: str | Iterable[str] = (), negative: str | Iterable[str] = (), topn: int = 10
    ) -> list[tuple[str, float]]:
        """Return the nearest other words to the sum of unit vectors, each with its cosine."""
        check_integer("topn", topn, 1)
        plus, minus = (
            [self.row(w) for w in ([side] if isinstance(side, str) else side)] for side in (positive, negative)
        )
        query = unit(unit(self.matrix[plus]).sum(axis=0) - unit(self.matrix[minus]).sum(axis=0))
        if not query.any():
            raise SettingError("The query is the zero vector, which has no neighbours.")
        rows, scores = best_rows(
            lambda block: (self.matrix[block] @ query * self._inverse_norms[block])[None],
            1,
            len(self),
            topn + len(plus + minus),
        )
        found = zip(rows[0].tolist(), scores[0].tolist(), strict=True)
        return [(self.words[row], score) for row, score in found if row not in plus + minus][:topn]

    def info(self) -> dict[str, Any]:
        """Describe the vectors, in plain values."""
        return {
            "kind": "vectors",
            "words": len(self),
            "dim": self.dim,
            "tokenizer": asdict(self.tokenizer) if self.tokenizer else None,
            "settings": self.settings,
            "losses": self.losses,
        }

    def save(self, path: str | os.PathLike[str], to: Format | None = None) -> None:
        """Write to a file, in the format that `to` names or else the suffix."""
        path = Path(path).expanduser()
        to = output_format(path, to)
        if to != "native":
            word2vec.check_words(self.words)
        with replacing(path) as draft:
            if to == "native":
                arrays: native.Arrays = {"words": native.pack_words(self.words), "matrix": self.matrix}
                native.write(draft, self.info(), arrays | ({} if self.counts is None else {"counts": self.counts}))
            else:
                write = word2vec.write_binary if to == "word2vec-binary" else word2vec.write_text
                write(draft, self.words, self.matrix)
