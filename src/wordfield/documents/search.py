"""Search: BM25 and cosines, each standardised over the collection, are added."""

import re
from dataclasses import dataclass
from functools import partial, reduce
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

import numpy as np

from wordfield.base.arrays import Floats, Ids, Indices, Mask
from wordfield.base.han import has_han
from wordfield.documents.function_words import FUNCTION_WORDS
from wordfield.documents.parts import Parts
from wordfield.documents.passages import Passage, best_passage
from wordfield.vectors.search import top_k
from wordfield.vectors.storage import unit

if TYPE_CHECKING:
    from wordfield.vectors.approximate import ApproximateSearch

_WORD_WEIGHT, _LIKE_WORD_WEIGHT = 1.0, 0.1  # Of BM25, beside the cosine.
_SENTENCE_WEIGHT = 0.35  # The share of that which goes to the best sentence.
_LIKE_TERMS = 30
_RELATED, _RELATED_TO_PIECES = 0.2, 0.4  # The least cosines for a document that shares no word with the query.
_RARE_TERM_DOCUMENTS = 32
_RERANKED, _MAX_CODE_DOCUMENTS, _FEW_HOLDERS = 20, 2000, 5
_CANDIDATES, _SAMPLE = 100, 1000
# Four digits or more, in at least five characters.
_CODE = re.compile(r"\b(?=(?:[a-z_./-]*\d){4})\w[\w./-]{3,}\w", re.ASCII)


class Hit(TypedDict):
    """A document that was found. `text` is its best passage, which is all of a short one."""

    id: str
    score: float
    text: str
    columns: dict[str, str]


@dataclass(frozen=True)
class Request:
    """How many documents to find, among which, and by which search."""

    topn: int
    is_allowed: Mask | None
    approximate: "ApproximateSearch | None"


class _Ranking(NamedTuple):
    rows: Indices
    scores: Floats
    cosines: Floats
    bm25: Floats
    bm25_scale: float  # What it was multiplied by.


def search(parts: Parts, query: str, request: Request) -> list[Hit]:
    """Find the documents that share words with a query, or are near it in meaning."""
    tokens = parts.terms.tokenizer(query)
    words = [token for token in tokens if token.lower() not in FUNCTION_WORDS] or tokens
    terms = parts.terms.known(words)
    vector = _query_vector(parts, terms, query)
    if not (len(terms) or vector.any()):
        return []
    holders = _code_holders(parts, query)
    found = _rank(parts, terms, vector, False, request, max(request.topn, _RERANKED), holders)
    passages = [best_passage(parts, row, terms, vector) for row in found.rows.tolist()]
    # Words that stand in one sentence are better evidence than the same words far apart.
    coverage = np.array([passage.coverage for passage in passages], np.float32)
    scores = np.asarray(found.scores + _SENTENCE_WEIGHT * found.bm25_scale * (coverage / 2 - found.bm25), np.float32)
    if (holds := np.isin(found.rows, holders)).any() and not holds.all():
        scores[holds] += max(scores[~holds].max() - scores[holds].min() + 0.1, 0)
    hits = sorted(_hits(parts, found.rows, scores, passages), key=lambda hit: -hit["score"])
    has_word = any(own[0] in parts.terms.numbers for own in parts.terms.of_tokens(words))
    if not has_word and found.cosines.max(initial=0) < _least_cosine(parts, words):
        # jieba may have left a Chinese word inside a longer one.
        hits = [hit for hit in hits if any(word in hit["text"] for word in filter(has_han, words))]
    return hits[: request.topn]


def like(parts: Parts, row: int, request: Request) -> list[Hit]:
    """Find the other documents that are most like one."""
    terms, vector = parts.terms.known(parts.terms.tokenizer(parts.documents.text(row))), parts.vectors[row]
    terms = terms[np.argsort(-parts.terms.idf[terms] * (parts.terms.frequencies[terms] > 1))[:_LIKE_TERMS]]
    found = _rank(parts, terms, vector, True, request, request.topn, np.array([row]))
    passages = [best_passage(parts, other, terms, vector) for other in found.rows.tolist()]
    return _hits(parts, found.rows, found.scores, passages)


def _query_vector(parts: Parts, terms: Ids, query: str) -> Floats:
    """A term with no row, being rare or new, takes the mean vector of its documents."""
    has_row, idf = parts.encoder.rows[terms] >= 0, parts.terms.idf[terms]
    vector = parts.encoder.query(terms, query) * (np.linalg.norm(idf[has_row]) or idf.max(initial=1))
    for term, weight in zip(terms[~has_row].tolist(), idf[~has_row], strict=True):
        vector += weight * parts.vectors[parts.terms.postings.row(term)[0][:_RARE_TERM_DOCUMENTS]].mean(axis=0)
    return unit(vector)


def _rank(
    parts: Parts, terms: Ids, vector: Floats, is_document: bool, request: Request, count: int, named: Indices
) -> _Ranking:
    """Leave out the `named` row if the query is that document. Otherwise the named rows go first."""
    if not len(parts.vectors):
        return _Ranking(np.zeros(0, np.intp), vector[:0], vector[:0], vector[:0], 0)
    bm25, emphasis = parts.terms.bm25(terms), parts.encoder.emphasis
    rows, direction = (parts.subjects, unit(vector * emphasis) * emphasis) if is_document else (parts.vectors, vector)
    if request.approximate and request.is_allowed is None:  # A filter might leave none of its candidates.
        near = request.approximate.nearest(vector[None], [[]], count + _CANDIDATES)[0][0]
        candidates = np.concatenate([near, named, _best(bm25, count + _CANDIDATES)])
        usual = rows[:: len(rows) // _SAMPLE + 1] @ direction
        cosines = np.full(len(rows), -1, np.float32)
        cosines[candidates] = rows[candidates] @ direction
    else:
        cosines = usual = rows.products(direction)
    (cosine_mean, cosine_scale), (bm25_mean, bm25_scale) = _standard(usual), _standard(bm25)
    bm25_scale *= _LIKE_WORD_WEIGHT if is_document else _WORD_WEIGHT
    is_listed = (bm25 > 0) | (cosines >= (1e-6 if is_document else _RELATED))
    if request.is_allowed is not None:
        is_listed &= request.is_allowed
    totals = np.where(is_listed, cosines * cosine_scale + bm25 * bm25_scale, -np.inf)
    totals[named] += -np.inf if is_document else 1e4
    best = _best(totals, count)
    scores = (cosines[best] - cosine_mean) * cosine_scale + (bm25[best] - bm25_mean) * bm25_scale
    return _Ranking(best, scores, cosines[best], bm25[best], bm25_scale)


def _standard(scores: Floats) -> tuple[float, float]:
    """Return the mean, and 1 / the standard deviation."""
    mean = float(scores.mean())
    variance = float(np.einsum("i,i->", scores, scores)) / len(scores) - mean**2
    return mean, variance**-0.5 if variance > 1e-5 * mean**2 else 0


def _best(scores: Floats, count: int) -> Indices:
    (rows,), (best,) = top_k(lambda _, block: scores[None, block], [[]], len(scores), count)
    return np.asarray(rows[best > -np.inf])


def _code_holders(parts: Parts, query: str) -> Indices:
    """Return the documents that hold a code such as `AB-12-345` exactly, which its tokens alone cannot tell."""
    query, holders = query.strip().lower(), []
    is_one_code = len(query.split()) == 1 and query.isascii() and not query.strip(".,?!").isalpha()
    for code in {query.strip(".,?!")} if is_one_code else set(_CODE.findall(query)):
        rows = [parts.terms.postings.row(term)[0] for term in parts.terms.known(parts.terms.tokenizer(code))]
        exact = re.compile(rf"(?<!\w){re.escape(code)}(?![./-]?\w)", re.ASCII)
        likely: Any = reduce(partial(np.intersect1d, assume_unique=True), sorted(rows, key=len)) if rows else []
        if len(likely) <= _MAX_CODE_DOCUMENTS:
            found = [row for row in likely if exact.search(parts.documents.text(row).lower())]
            holders += found if is_one_code or len(found) <= _FEW_HOLDERS else []  # A common one is a word like any.
    return np.unique(np.array(holders, np.intp))


def _least_cosine(parts: Parts, words: list[str]) -> float:
    """Return how near a document must be to a query that shares no word. Gibberish is many small pieces."""
    if not (pretrained := parts.encoder.pretrained):
        return np.inf
    is_word = not pretrained.pieces or any(len(ids) <= 2 for ids in pretrained.pieces.tokenizer(words))
    return _RELATED if is_word else _RELATED_TO_PIECES


def _hits(parts: Parts, rows: Indices, scores: Floats, passages: list[Passage]) -> list[Hit]:
    return [
        Hit(id=parts.documents.ids[row], score=score, text=passage.text, columns=parts.documents.others(row))
        for row, score, passage in zip(rows.tolist(), scores.tolist(), passages, strict=True)
    ]
