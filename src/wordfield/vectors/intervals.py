"""Cosines and neighbours with what is known of their reliability: counts, and after repeats intervals."""

from typing import NotRequired, TypedDict

import numpy as np

from wordfield.base.arrays import Doubles, Indices
from wordfield.base.checks import check_number
from wordfield.base.errors import MissingPartError, option_name
from wordfield.compute.compact import Compact
from wordfield.vectors.embeddings import Embeddings
from wordfield.vectors.queries import Terms, as_terms, known_terms, make_query, rank_nearest, sum_terms
from wordfield.vectors.repeats import Repeats, Statistic
from wordfield.vectors.search import nearest
from wordfield.vectors.storage import Storage


class Neighbour(TypedDict):
    """A near word. After repeats its cosine has an interval, and `recurs` is the share of them that list it too."""

    word: str
    score: float
    low: NotRequired[float]
    high: NotRequired[float]
    recurs: NotRequired[float]
    count: NotRequired[int]


class Interval(TypedDict):
    """A cosine and its confidence interval."""

    similarity: float
    low: float
    high: float


def directions(vectors: Doubles) -> Doubles:
    """Scale to length 1 in double precision, which the derivatives of a statistic need."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300))


def check_confidence(confidence: float) -> None:
    """Refuse a level such as 95."""
    check_number("confidence", np.nan if confidence is None else confidence, 0.5, 0.999)


def _deviations(vectors: Embeddings, repeats: Repeats) -> Embeddings:
    """Return a model whose row for a word holds its scaled deviations, end to end."""
    rows = Compact(repeats.deviations[: len(vectors)].reshape(len(vectors), -1), repeats.scales[: len(vectors)])
    return Embeddings(vectors.words, Storage(rows), tokenizer=vectors.tokenizer, phrases=vectors.phrases)


def bounds(
    vectors: Embeddings, words: list[str], statistic: Statistic, confidence: float, limit: float = 1
) -> list[dict[str, float]]:
    """Return each value of a statistic of some words as "score", and after repeats with "low" and "high"."""
    check_confidence(confidence)
    scores = statistic((rows := vectors[words]).astype(np.float64)).clip(-limit, limit)
    columns = {"score": scores}
    if repeats := vectors.repeats:
        margins = repeats.margins(statistic, rows, _deviations(vectors, repeats)[words], confidence)
        columns |= {"low": np.maximum(scores - margins, -limit), "high": np.minimum(scores + margins, limit)}
    return [dict(zip(columns, values, strict=True)) for values in np.array(list(columns.values())).T.tolist()]


def similarity_interval(vectors: Embeddings, a: str, b: str, confidence: float) -> Interval:
    """Return the cosine of two words or texts, with its interval."""
    from wordfield.vectors.pooling import is_sentence, query_vectors, sentence_vectors

    check_confidence(confidence)
    if not (repeats := vectors.repeats):
        raise MissingPartError(f"These vectors have no intervals. Train them with {option_name('repeats', 20)}.")

    def cosine(rows: Doubles) -> Doubles:
        return np.asarray(directions(rows).prod(axis=-2).sum(axis=-1, keepdims=True).clip(-1, 1))

    rows, spread = query_vectors(vectors, [a, b]), _deviations(vectors, repeats)
    are_texts = is_sentence(vectors, a) or is_sentence(vectors, b)
    deviations = sentence_vectors(spread, [a, b])[0] if are_texts else spread[[a, b]]
    score = cosine(rows.astype(np.float64)).item()
    margin = repeats.margins(cosine, rows, deviations, confidence).item()
    return {"similarity": score, "low": max(score - margin, -1), "high": min(score + margin, 1)}


def similar(
    vectors: Embeddings, pool: Embeddings, positive: Terms, negative: Terms, topn: int, confidence: float
) -> list[Neighbour]:
    """Rank the pool as `most_similar` does, without any unknown words of several."""
    check_confidence(confidence)
    positive, negative = known_terms(vectors, positive), as_terms(negative)
    ranking = rank_nearest(pool, [make_query(vectors, positive, negative)], topn)[0]
    found = [Neighbour(word=word, score=score) for word, score in ranking]
    if found and vectors.repeats:
        terms = positive + [(term, -abs(weight)) for term, weight in negative]
        _add_repeats(found, vectors, vectors.repeats, pool, terms, confidence)
    for one in found if vectors.counts is not None else ():
        if (row := vectors.lookup.exact(one["word"])) is not None:
            one["count"] = int(vectors.counts[row])
    return found


def _add_repeats(
    found: list[Neighbour],
    vectors: Embeddings,
    repeats: Repeats,
    pool: Embeddings,
    terms: list[tuple[object, float]],
    confidence: float,
) -> None:
    seeds, words = [term for term, _ in terms if isinstance(term, str)], [one["word"] for one in found]
    weights = np.array([weight for term, weight in terms if isinstance(term, str)])
    raw = sum_terms(vectors, [one for one in terms if not isinstance(one[0], str)])

    def query(rows: Doubles) -> Doubles:
        return directions(weights @ directions(rows[..., : len(seeds), :]) + raw)

    def cosines(rows: Doubles) -> Doubles:
        return np.asarray(np.vecdot(directions(rows[..., len(seeds) :, :]), query(rows)[..., None, :]))

    members = slice(len(vectors)) if pool is vectors else _rows(vectors, pool.words)
    own = [[row for word in seeds if (row := pool.lookup.exact(vectors.normalize(word))) is not None]]
    rows, listed, recurrences = _rows(vectors, seeds), _rows(pool, words), np.zeros(len(found))
    for deviations in repeats.deviations.swapaxes(0, 1):
        direction = query((vectors.storage[rows] + deviations[rows]).astype(np.float64)).astype(np.float32)
        best = nearest(Storage(pool.storage[:] + deviations[members]), direction[None], own, len(found))[0]
        recurrences += np.isin(listed, best)
    intervals = bounds(vectors, seeds + words, cosines, confidence)
    for one, interval, times in zip(found, intervals, recurrences.tolist(), strict=True):
        one["low"], one["high"] = min(interval["low"], one["score"]), max(interval["high"], one["score"])
        one["recurs"] = times / len(repeats)


def _rows(vectors: Embeddings, words: list[str]) -> Indices:
    return np.array(list(map(vectors.row, words)), np.intp)
