"""Nearest-neighbour queries: words, raw vectors and weights in; rankings out."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.checks import check_integer
from wordfield.base.errors import SettingError, counted, listing, option_name, warn
from wordfield.vectors.embeddings import Embeddings
from wordfield.vectors.search import Search, nearest
from wordfield.vectors.storage import Storage, unit

Terms = str | Iterable[Any]  # A word, a vector, a (word or vector, weight) pair, or a list of those.
Ranking = list[tuple[str, float]]


class Query(NamedTuple):
    """A direction, and the words that it was made from, which are never its neighbours."""

    direction: Floats
    words: list[str]


def make_query(vectors: Embeddings, positive: Terms, negative: Terms = ()) -> Query:
    """Add up the words' unit vectors, and raw vectors as they are."""
    terms = as_terms(positive) + [(term, -abs(weight)) for term, weight in as_terms(negative)]
    if not terms:
        raise SettingError("Give at least one word or vector.")
    words = [vectors.normalize(term) for term, _ in terms if isinstance(term, str)]
    total = sum_terms(vectors, terms)
    if not np.isfinite(total).all():
        raise SettingError("The query's weights and vectors must be finite numbers.")
    if not total.any():
        raise SettingError(
            f"The query {listing(words) + ' ' if words else ''}is a zero vector, which has no neighbours."
        )
    return Query(unit(total), words)


def sum_terms(vectors: Embeddings, terms: list[tuple[Any, float]]) -> Floats:
    """Return the weighted sum, which is zeros for no terms."""
    parts = [weight * (unit(vectors[t]) if isinstance(t, str) else _vector(t, vectors.dim)) for t, weight in terms]
    return np.asarray(np.array(parts, np.float32).reshape(-1, vectors.dim).sum(axis=0))


def known_words(vectors: Embeddings, words: list[str]) -> list[str]:
    """Leave out the words that have no vector, with a warning. If none has one, that is an error."""
    is_known = vectors.look_up(words)[1].tolist()
    unknown = [word for word, known in zip(words, is_known, strict=True) if not known]
    if unknown and not any(is_known):
        raise vectors.lookup.unknown(unknown[0])
    if len(unknown) == 1:
        warn(f"Left out a word: {vectors.lookup.unknown(unknown[0])}")
    elif unknown:
        warn(f"Left out {len(unknown):,} words that are not in the vocabulary: {listing(unknown)}.")
    return list(compress(words, is_known))


def known_terms(vectors: Embeddings, side: Terms) -> list[tuple[Any, float]]:
    """Return the terms without the unknown words of several."""
    terms = as_terms(side)
    known = known_words(vectors, [term for term, _ in terms if isinstance(term, str)])
    return [(term, weight) for term, weight in terms if not isinstance(term, str) or term in known]


def frequent(vectors: Embeddings, pool: Embeddings, min_count: int | None) -> Embeddings:
    """Return the words of a pool that the model's text had so often."""
    check_integer("min_count", min_count, 0)
    if not min_count:
        return pool
    if vectors.counts is None:
        raise SettingError(f"These vectors have no counts. Leave out {option_name('min_count')}, and use --limit.")
    counts = vectors.counts
    if pool is not vectors:
        counts = np.append(counts, 0)[[vectors.lookup.rows.get(word, -1) for word in pool.words]]
    if not len(rows := np.flatnonzero(counts >= min_count)):
        raise SettingError(f"The highest count is {counts.max():,}. Lower {option_name('min_count')}.")
    return Embeddings([pool.words[row] for row in rows.tolist()], Storage(pool.storage[rows]))


def as_terms(side: Terms) -> list[tuple[Any, float]]:
    """Return each word or vector with its weight."""
    items: list[Any] = [side] if isinstance(side, str) or _is_weighted(side) else _listed(side)
    if items and all(isinstance(item, Real) for item in items):
        items = [items]
    return [(item[0], float(item[1])) if _is_weighted(item) else (item, 1.0) for item in items]


def _listed(side: Any) -> list[Any]:
    if not isinstance(side, Iterable):
        raise SettingError(f"A query is made of words (strings) and vectors, not {type(side).__name__}.")
    return list(side.tolist() if hasattr(side, "tolist") else side)


def _is_weighted(item: Any) -> bool:
    return (
        isinstance(item, tuple | list)
        and len(item) == 2
        and isinstance(item[1], Real)
        and not isinstance(item[0], Real)
    )


def _vector(values: Any, dim: int) -> Floats:
    try:
        return np.asarray(values, np.float32).reshape(dim)
    except (ValueError, TypeError):
        raise SettingError(f"A query vector must be {counted(dim, 'number')}, not {repr(values)[:60]}.") from None


def rank_nearest(pool: Embeddings, queries: Sequence[Query], topn: int) -> list[Ranking]:
    """Rank the pool by cosine with each query."""
    search = partial(nearest, pool.storage, np.array([query.direction for query in queries]))
    return rank(pool, search, [query.words for query in queries], topn)


def rank(pool: Embeddings, search: Search, given: Sequence[Sequence[str]], topn: int) -> list[Ranking]:
    """Return the best words for each query, other than its given ones."""
    check_integer("topn", topn, 1)
    excluded = [[row for row in map(pool.lookup.exact, words) if row is not None] for words in given]
    best, scores = search(excluded, len(pool) if topn is None else topn)
    return [
        [(pool.words[row], value) for row, value in zip(rows, values, strict=True) if value > -np.inf]
        for rows, values in zip(best.tolist(), scores.tolist(), strict=True)
    ]
