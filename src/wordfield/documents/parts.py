"""`Parts`: all that an index is made of. A change gives new parts, so one that fails leaves the old whole."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordfield.base.arrays import Mask
from wordfield.base.errors import InputError, warn
from wordfield.base.progress import Note, Progress
from wordfield.compute.compact import Compact
from wordfield.documents.collection import Collection
from wordfield.documents.encoder import Encoder
from wordfield.documents.rows import Rows
from wordfield.documents.sparse import Sparse
from wordfield.documents.terms import Terms
from wordfield.formats.options import Dtype
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors import shrinking
from wordfield.vectors.storage import Storage
from wordfield.vectors.vectors import Vectors

if TYPE_CHECKING:
    from wordfield.vectors.approximate import ApproximateSearch

_GROWTH = 1.05
_MAX_UNKNOWN = 0.3  # Of the text, for pretrained vectors.


@dataclass(eq=False)
class Parts:
    """Document i of the collection has column i of the postings, and row i of the vectors."""

    documents: Collection
    terms: Terms
    encoder: Encoder
    vectors: Rows
    settings: dict[str, Any]

    _approximate: "ApproximateSearch | None" = None

    @cached_property
    def subjects(self) -> Rows:
        """The vectors as whole documents are compared."""
        return self.vectors.emphasised(self.encoder.emphasis)

    def approximate(self, progress: Progress) -> "ApproximateSearch":
        """Return the approximate search, which is made on first use."""
        from wordfield.vectors.approximate import ApproximateSearch

        self._approximate = self._approximate or ApproximateSearch(Storage(self.vectors), 10, progress)
        return self._approximate


def build(
    documents: Collection, tokenizer: Tokenizer, pretrained: Vectors | None, settings: dict[str, Any], log: Progress
) -> Parts:
    """Count the terms, learn their vectors, and embed the documents."""
    terms, counts = Terms.empty(tokenizer).extended(documents.texts())
    if pretrained and "teacher" not in settings:  # A teacher has made its own check.
        _check_language(pretrained, terms)
    if pretrained and pretrained.counts is None and not pretrained.pieces:
        pretrained = _with_counts(pretrained, terms)
    return _learnt(documents, terms, counts, pretrained, settings, log)


def _learnt(
    documents: Collection,
    terms: Terms,
    counts: Sparse,
    pretrained: Vectors | None,
    settings: dict[str, Any],
    progress: Progress,
) -> Parts:
    encoder = Encoder.fit(documents, terms, counts, pretrained, settings["seed"], progress)
    return Parts(documents, terms, encoder, encoder.documents(counts, documents.texts()), settings)


def _check_language(vectors: Vectors, terms: Terms) -> None:
    from wordfield.vectors.pooling import sentence_vectors

    common = np.argsort(-terms.frequencies)[:1000]
    words = [terms.spellings[term] for term in common.tolist()]
    unknown = ~sentence_vectors(vectors, words)[0].any(axis=1)
    if terms.frequencies[common] @ unknown > _MAX_UNKNOWN * terms.frequencies[common].sum() and len(words) > 20:
        warn(f"The vectors lack much of this text, such as {words[unknown.argmax()]!r}. Check their language.")


def _with_counts(vectors: Vectors, terms: Terms) -> Vectors:
    """Let the collection say which words are frequent, and so count for less."""
    stems = (own[0] for own in terms.of_tokens(list(map(terms.tokenizer.normalize, vectors.words))))
    counts = np.append(terms.frequencies, 0)[[terms.numbers.get(stem, -1) for stem in stems]]
    vectors.counts = counts
    return vectors


def added(parts: Parts, new: Collection, progress: Progress) -> Parts:
    """Add documents. Once enough are newer than the term vectors, those are learnt again."""
    documents = Collection.joined([parts.documents, new])
    terms, counts = parts.terms.extended(new.texts())
    encoder = parts.encoder.extended(len(terms.stems))
    if len(documents) > _GROWTH * encoder.trained_on:
        progress(Note("Learning the vectors again, with the new documents."))
        return _learnt(documents, terms, terms.by_document, encoder.pretrained, parts.settings, progress)
    old, more = parts.vectors, encoder.documents(counts, new.texts())
    vectors = Rows(np.concatenate([old.codes, more.codes]), np.concatenate([old.scales, more.scales]))
    return Parts(documents, terms, encoder, vectors, parts.settings)


def kept(parts: Parts, is_kept: Mask) -> Parts:
    """Keep some documents, and no term of the others alone."""
    terms, is_held = parts.terms.kept(is_kept)
    encoder = replace(parts.encoder.kept(is_held), trained_on=min(parts.encoder.trained_on, int(is_kept.sum())))
    vectors = Rows(parts.vectors.codes[is_kept], parts.vectors.scales[is_kept])
    documents, is_shared = parts.documents.kept(is_kept), terms.frequencies < parts.terms.frequencies[is_held]
    return Parts(documents, terms.respelt(np.flatnonzero(is_shared), documents.text), encoder, vectors, parts.settings)


def shrunk(parts: Parts, dtype: Dtype | None, dim: int | None) -> Parts:
    """Keep the strongest axes, which come first, and round the tables. The documents' vectors are int8 already."""
    encoder, old = parts.encoder, parts.vectors
    if not len(old):
        raise InputError("The index holds no documents, so there is nothing to make smaller.")
    shrinking.check_dim(dim, old.shape[1])
    table = Compact.of(encoder.table, dtype) if dtype == "int8" and len(encoder.table) else encoder.table
    pretrained = encoder.pretrained and dtype and shrinking.shrunk(encoder.pretrained, dtype, None, keeps_space=True)
    axes, emphasis = np.ascontiguousarray(encoder.axes[:, :dim]), encoder.emphasis[:dim]
    encoder = replace(encoder, table=table, axes=axes, emphasis=emphasis, pretrained=pretrained or encoder.pretrained)
    vectors = Rows(np.ascontiguousarray(old.codes[:, :dim]), old.scales).emphasised(np.ones_like(emphasis))
    return Parts(parts.documents, parts.terms, encoder, vectors, parts.settings)
