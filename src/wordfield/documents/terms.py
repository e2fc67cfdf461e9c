"""`Terms`: which documents hold each term, and BM25 (Robertson and Zaragoza 2009).

A term is a word's English stem, without accents. A Chinese word is a term, and so is each of its characters.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, compress
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

from wordfield.base.arrays import Floats, Ids, Indices, Mask, slices
from wordfield.base.han import has_han
from wordfield.documents.sparse import Sparse
from wordfield.text.scripts import simplified
from wordfield.text.tokenizers import Tokenizer

_K1, _B = 1.2, 0.75
_ACCENTS = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")
_BATCH = 1 << 15
_WITNESSES = 20  # The documents in which a spelling is sought.


@dataclass(frozen=True, eq=False)
class Terms:
    """Row i of `postings` counts `stems[i]` in each document. It is mostly written as `spellings[i]`."""

    tokenizer: Tokenizer
    stems: list[str]
    spellings: list[str]
    postings: Sparse
    lengths: Floats  # Of the documents, in terms.

    @classmethod
    def empty(cls, tokenizer: Tokenizer) -> "Terms":
        """Start with no documents."""
        postings = Sparse.of(np.zeros(0), np.zeros(0, np.int32), np.zeros(0, np.uint16))
        return cls(tokenizer, [], [], postings, np.zeros(0, np.float32))

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number of each term."""
        return dict(zip(self.stems, range(len(self.stems)), strict=True))

    @cached_property
    def frequencies(self) -> NDArray[np.int64]:
        """How many documents hold each term."""
        return self.postings.lengths

    @cached_property
    def idf(self) -> Floats:
        """Each term's inverse document frequency."""
        return np.log((len(self.lengths) + 1) / (self.frequencies + 0.5)).astype(np.float32)

    @cached_property
    def by_document(self) -> Sparse:
        """The counts, with a row for each document."""
        return self.postings.transposed(len(self.lengths))

    def of_tokens(self, tokens: list[str]) -> list[list[str]]:
        """Return each token's terms, the whole token's first."""
        if self.tokenizer.name != "words":
            return [[token] for token in tokens]
        tokens = [token if token.isascii() else _without_accents(token) for token in tokens]
        if self.tokenizer.version > 1 and has_han("".join(tokens)):  # So that a query in either script finds them.
            tokens = simplified(tokens)
        return [
            [stem] if token.isascii() or len(token) == 1 or not has_han(token) else [token, *token]
            for token, stem in zip(tokens, Stemmer("english", 0).stemWords(tokens), strict=True)
        ]

    def known(self, tokens: list[str]) -> Ids:
        """Return the numbers of the tokens' distinct terms, for those that any document holds."""
        stems = dict.fromkeys(chain.from_iterable(self.of_tokens(tokens)))
        return np.array([self.numbers[stem] for stem in stems if stem in self.numbers], np.int32)

    def bm25(self, terms: Ids) -> Floats:
        """Score every document."""
        scores = np.zeros(len(self.lengths), np.float32)
        for term in terms.tolist():
            documents, counts = self.postings.row(term)
            np.add.at(scores, documents, self.idf[term] * counts / (counts + self._saturations.take(documents)))
        return scores

    @cached_property
    def _saturations(self) -> Floats:
        return np.asarray(_K1 * (1 - _B + _B * self.lengths / max(self.lengths.mean(), 1e-9)), np.float32)

    def extended(self, texts: Iterable[str]) -> tuple["Terms", Sparse]:
        """Return these with more documents, and the counts of those, a row each."""
        from wordfield.documents.kernels import count_terms
        from wordfield.sources.reader import Texts
        from wordfield.text.corpus import Corpus
        from wordfield.text.lexicon import gather_runs
        from wordfield.text.options import TextOptions

        corpus = Corpus.read(Texts(texts), TextOptions(tokenizer=self.tokenizer))
        numbers, spellings, tokens = dict(self.numbers), list(self.spellings), corpus.words()
        stems = self.of_tokens(tokens)
        for token in np.argsort(-corpus.counts, kind="stable").tolist():
            for place, stem in enumerate(stems[token]):
                if stem not in numbers:
                    numbers[stem] = len(numbers)
                    spellings.append(stem if place else tokens[token])
        runs = np.array([numbers[stem] for stem in chain.from_iterable(stems)], np.int32)
        starts = np.cumsum([0, *map(len, stems)])
        parts, lengths = [], [self.lengths]
        for batch in slices(len(corpus), _BATCH):
            bounds = corpus.offsets[batch.start : batch.stop + 1]
            terms, offsets = gather_runs(runs, starts, corpus.ids[bounds[0] : bounds[-1]].copy(), bounds - bounds[0])
            lengths.append(np.diff(offsets).astype(np.float32))
            count_terms(terms, offsets, np.full(len(numbers), -1, np.int64), counts := np.empty(len(terms), np.uint16))
            parts.append(Sparse(offsets, terms[: offsets[-1]], counts[: offsets[-1]]))
        new = Sparse.stacked(parts)
        postings = (Sparse.stacked([self.by_document, new]) if len(self.lengths) else new).transposed(len(numbers))
        return Terms(self.tokenizer, list(numbers), spellings, postings, np.concatenate(lengths)), new

    def kept(self, is_kept: Mask) -> tuple["Terms", Mask]:
        """Return these for some of the documents, and which terms those still hold."""
        some = self.postings.where(is_kept[self.postings.columns])
        is_held, rows = some.lengths > 0, np.cumsum(is_kept, dtype=np.int32) - 1
        stems, spellings = (list(compress(words, is_held.tolist())) for words in (self.stems, self.spellings))
        postings = Sparse.of(some.lengths[is_held], rows[some.columns], some.values)
        return replace(
            self, stems=stems, spellings=spellings, postings=postings, lengths=self.lengths[is_kept]
        ), is_held

    def respelt(self, terms: Indices, text: Callable[[int], str]) -> "Terms":
        """Give some terms a spelling that a document has now, since the last may have been a removed one's alone."""
        spellings, normal = list(self.spellings), lru_cache(1 << 12)(lambda row: self.tokenizer.normalize(text(row)))
        for term in terms.tolist():
            stem, rows = self.stems[term], self.postings.row(term)[0][:_WITNESSES].tolist()
            if spellings[term] != stem and not any(spellings[term] in normal(row) for row in rows):
                tokens = self.tokenizer(text(rows[0]))
                own = (token for token, stems in zip(tokens, self.of_tokens(tokens), strict=True) if stems[0] == stem)
                spellings[term] = next(own, stem)
        return replace(self, spellings=spellings)


def _without_accents(token: str) -> str:
    """Write `café` as `cafe`, as it is often typed. Marks on the letters of other scripts stay."""
    return normalize("NFC", _ACCENTS.sub("", normalize("NFD", token)))
