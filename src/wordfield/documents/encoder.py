"""`Encoder`: a text's vector, from the collection's own term vectors and any pretrained ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from wordfield.base.arrays import Floats, Ids, Mask, slices
from wordfield.base.progress import Progress
from wordfield.compute.compact import Matrix, take_rows
from wordfield.documents.collection import Collection
from wordfield.documents.rows import Rows
from wordfield.documents.sparse import Sparse
from wordfield.documents.terms import Terms
from wordfield.vectors.storage import unit
from wordfield.vectors.vectors import Vectors

_MAX_TERMS = 1 << 17
_FEW_DOCUMENTS = 200  # With so few, even a term of one document gets a row.
_SAMPLE, _BATCH = 20_000, 1 << 13
_MAX_DIM = 384
_OWN_WEIGHT = 0.6  # Beside word pieces, which count 1.
_EMPHASIS, _PIECES_EMPHASIS = 0.25, 0.4


@dataclass(frozen=True, eq=False)
class Encoder:
    """The unit vectors of both kinds are centred, joined, and projected on the collection's principal axes."""

    table: Matrix
    rows: Ids  # Each term's row in the table, or -1.
    centre: Floats
    axes: Floats
    emphasis: Floats  # For each axis. The strongest tell the subject, so they count more between whole documents.
    pretrained: Vectors | None
    trained_on: int  # Documents.

    @classmethod
    def fit(
        cls, documents: Collection, terms: Terms, counts: Sparse, pretrained: Vectors | None, seed: int, log: Progress
    ) -> "Encoder":
        """Learn from a collection, given the counts of its terms with a row for each document."""
        from wordfield.documents.training import DIM, learn

        random = np.random.default_rng(seed)
        chosen = np.argsort(-terms.frequencies, kind="stable")[:_MAX_TERMS]
        chosen = chosen[terms.frequencies[chosen] > (len(counts) > _FEW_DOCUMENTS)]
        rows = np.full(len(terms.stems), -1, np.int32)
        rows[chosen] = np.arange(len(chosen))
        batches = (_in_rows(counts.take(batch), rows) for batch in slices(len(counts), _BATCH))
        table = (
            learn(Sparse.stacked(list(batches)), terms.idf[chosen], random, log) if len(chosen) else np.zeros((0, DIM))
        )
        zeros = np.zeros(DIM + (pretrained.dim if pretrained else 0), np.float32)
        encoder = cls(table.astype(np.float16), rows, zeros, zeros, zeros, pretrained, len(counts))

        sample = np.sort(random.permutation(len(counts))[:_SAMPLE])
        texts = list(map(documents.text, sample.tolist())) if pretrained else []
        joined = encoder._joined(encoder._sums(counts.take(sample)), texts)
        centre = joined.sum(axis=0) / np.float32(len(joined) + 1)  # So that a lone document keeps a direction.
        joined -= centre
        variances, axes = (part[..., ::-1][..., :_MAX_DIM] for part in np.linalg.eigh(joined.T @ joined))
        power = _PIECES_EMPHASIS if pretrained and pretrained.pieces else _EMPHASIS
        emphasis = (np.maximum(variances / (variances[0] or 1), 1e-6) ** power).astype(np.float32)
        return replace(encoder, centre=centre, axes=np.ascontiguousarray(axes), emphasis=emphasis)

    def documents(self, counts: Sparse, texts: Iterator[str]) -> Rows:
        """Return the documents' vectors."""

        def encode(batch: slice) -> Floats:
            some = list(islice(texts, _BATCH)) if self.pretrained else []
            return self._joined(self._sums(counts.take(batch)), some) @ self.axes

        return Rows.rounded(map(encode, slices(len(counts), _BATCH)), len(counts), self.axes.shape[1])

    def query(self, terms: Ids, text: str) -> Floats:
        """Return the unit vector of a text with these terms, with no compiled code."""
        rows = self.rows[terms]
        sums = self.table[rows[rows >= 0]].sum(axis=0, dtype=np.float32, keepdims=True)
        return unit(self._joined(sums, [text])[0] @ self.axes)

    def extended(self, terms: int) -> "Encoder":
        """Return the same for so many terms. The new ones have no rows."""
        return replace(self, rows=np.pad(self.rows, (0, terms - len(self.rows)), constant_values=-1))

    def kept(self, is_kept: Mask) -> "Encoder":
        """Return the same for some of the terms."""
        rows = self.rows[is_kept]
        numbers = np.where(rows >= 0, np.cumsum(rows >= 0) - 1, -1).astype(np.int32)
        return replace(self, table=take_rows(self.table, rows[rows >= 0]), rows=numbers)

    def _sums(self, counts: Sparse) -> Floats:
        some = _in_rows(counts, self.rows)
        return replace(some, values=np.log1p(some.values, dtype=np.float32)) @ self.table

    def _joined(self, sums: Floats, texts: list[str]) -> Floats:
        """A part that knows no word of a text stays zero."""
        parts = [unit(sums)]
        if self.pretrained:
            from wordfield.vectors.pooling import sentence_vectors

            parts[0] *= _OWN_WEIGHT if self.pretrained.pieces else 1
            parts.append(unit(sentence_vectors(self.pretrained, texts, weighted=True)[0]))
        for part, centre in zip(parts, np.split(self.centre, [sums.shape[1]]), strict=False):
            np.subtract(part, centre, out=part, where=part.any(axis=1, keepdims=True))
        return np.hstack(parts)


def _in_rows(counts: Sparse, rows: Ids) -> Sparse:
    """Keep the terms that have a row, under its number."""
    columns = rows[counts.columns]
    return replace(counts, columns=columns).where(columns >= 0)
