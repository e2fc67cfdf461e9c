"""`Pieces`: a static embedding model, as model2vec has it. A text's vector is the mean of its word pieces' rows."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Bags, Floats, Mask, Offsets, slices
from wordfield.base.errors import counted, warn
from wordfield.compute.compact import Matrix
from wordfield.compute.threads import mapped, usable_cores
from wordfield.formats.shapes import check_array, check_range, check_types
from wordfield.text.pieces import PieceTokenizer, as_bags
from wordfield.text.settings import PHRASE_JOINER
from wordfield.vectors.storage import unit

if TYPE_CHECKING:
    from wordfield.compute.row_sums import RowSums

_PLAIN_CHARACTERS = 1 << 18  # Up to so many in all, the library and NumPy finish before compiled code has loaded.
_CALL_CHARACTERS = 1 << 12  # What a call counts as, so that a service soon loads it too.
_JOB_TEXTS, _ONE_CHARACTERS = 512, 4096


@dataclass(eq=False)
class Pieces:
    """A row for each token of a tokenizer. The other fields say how the model's own library embeds a text."""

    matrix: Matrix
    definition: NDArray[np.uint8]  # The bytes of tokenizer.json.
    normalize: bool = True
    unknown: int | None = None  # A piece that is left out of the mean. Its row is zero.
    max_pieces: int | None = None  # Of a text, that count,
    max_characters: int | None = None  # and of its characters.

    _embedded = 0  # Characters so far.

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, one.name) for one in fields(self))

    def info(self) -> dict[str, Any]:
        """Describe the pieces, in plain values."""
        return {"rows": len(self.matrix)}

    def check(self, words: int, dim: int) -> None:
        """Refuse what would not go with a matrix of this shape."""
        check_array("word pieces", self.matrix, np.floating, None, dim)
        check_array("word pieces", self.definition, np.uint8, None)
        check_types("word pieces", [self.unknown, self.max_pieces, self.max_characters], int, type(None))
        check_range("word pieces", min(self.max_pieces or 1, self.max_characters or 1), 1, np.inf)

    @cached_property
    def tokenizer(self) -> PieceTokenizer:
        """The tokenizer, which is parsed on first use."""
        return PieceTokenizer(self.definition.tobytes(), len(self.matrix))

    def guess(self, words: Sequence[str]) -> tuple[Floats, Mask]:
        """Return vectors for words that have no row of their own, and which of them have any known piece."""
        matrix = self.embed([word.replace(PHRASE_JOINER, " ") for word in words])
        return matrix, np.asarray(matrix.any(axis=1))

    def sums(self, words: Sequence[str]) -> Floats:
        """Return the sum of each word's rows. A text's vector points where the sum of its words' does."""
        return np.array([self.matrix[ids].sum(0, np.float32) for ids in self.tokenizer(words)], np.float32).reshape(
            len(words), self.matrix.shape[1]
        )

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return a row for each text: zeros where it has no known piece."""
        out = np.empty((len(texts), self.matrix.shape[1]), np.float32)
        self._embedded += sum(map(len, texts)) + _CALL_CHARACTERS
        tokenizer, sums = self.tokenizer, self._sums if self._embedded > _PLAIN_CHARACTERS else None

        if sums:
            tokenizer.splitter  # noqa: B018  It is built once, before the threads would each do so.

        def work(job: slice) -> int:
            some = texts[job] if self.max_characters is None else [text[: self.max_characters] for text in texts[job]]
            bags = tokenizer.bags(some) if sums else as_bags(tokenizer(some))
            is_cut = np.zeros(len(some), bool)
            if self.max_pieces:
                is_cut = (np.diff(bags[1]) > self.max_pieces) | list(map(str.__ne__, some, texts[job]))
                bags = _first(bags, self.max_pieces) if is_cut.any() else bags
            counts = None if self.normalize else self._count_known(bags)
            if sums:
                sums.fill(out[job], bags, counts)
            else:
                totals = np.array([self.matrix[ids].sum(0, np.float32) for ids in np.split(bags[0], bags[1][1:-1])])
                out[job] = unit(totals) if counts is None else totals / np.maximum(counts, 1)[:, None]
            return int(is_cut.sum())

        jobs = list(slices(len(texts), _JOB_TEXTS))
        if cut := sum(mapped(work, jobs, min(usable_cores(), len(jobs))) if len(jobs) > 1 else map(work, jobs)):
            warn(f"This model reads at most {self.max_pieces:,} pieces, so it cut {counted(cut, 'text')} short.")
        return out

    def embed_one(self, text: str) -> Floats | None:
        """Give what `embed([text])` would, in a twentieth of the time; or None, wherever that has more to do or say."""
        if self._embedded <= _PLAIN_CHARACTERS or not (one := self._one):
            return None
        lock, fill, offsets, add, shape, max_characters, max_pieces = one
        out = np.empty(shape, np.float32)
        with lock:
            return out if len(text) <= max_characters and fill(text) and offsets[1] <= max_pieces and add(out) else None

    @cached_property
    def _one(self) -> tuple[Any, ...]:
        if not (self.normalize and (splitter := self.tokenizer.splitter)):
            return ()
        bags, fill = splitter.one_by_one(_ONE_CHARACTERS)
        limits = self.max_characters or _ONE_CHARACTERS, self.max_pieces or len(bags[0])
        return threading.Lock(), fill, bags[1].data, self._sums.bound(bags), (1, self.matrix.shape[1]), *limits

    def _count_known(self, bags: Bags) -> Offsets:
        ids, offsets = bags
        return np.diff(np.searchsorted(np.flatnonzero(ids != self.unknown), offsets))

    @cached_property
    def _sums(self) -> "RowSums":
        from wordfield.compute.row_sums import RowSums

        return RowSums(self.matrix)


def _first(bags: Bags, count: int) -> Bags:
    """Keep the first ids of each bag."""
    ids, offsets = bags
    lengths = np.diff(offsets)
    is_kept = np.arange(len(ids)) - np.repeat(offsets[:-1], lengths) < count
    return ids[is_kept], np.append(0, np.cumsum(np.minimum(lengths, count)))
