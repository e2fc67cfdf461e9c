"""Scores on files of analogies and of pairs. Words are counted as gensim counts them."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from wordfield.base.checks import check_integer
from wordfield.sources.options import ReadOptions
from wordfield.vectors.analogies import analogy_score
from wordfield.vectors.embeddings import Embeddings
from wordfield.vectors.search import top_k
from wordfield.vectors.settings import Rule
from wordfield.vectors.storage import unit

if TYPE_CHECKING:
    from wordfield.sources.questions import Item

_JUDGED_ITEMS = 200


class Scores(TypedDict):
    """Accuracy for analogies, or Spearman's correlation for pairs, on the `covered` items: those with known words."""

    score: float | None
    pearson: NotRequired[float | None]
    coverage: float
    covered: int
    total: int


class Section(Scores):
    """The scores on a part of the file."""

    name: str


class Evaluation(Scores):
    """The scores on a whole file."""

    file: str
    kind: Literal["analogies", "pairs", "sentences"]
    sections: list[Section]


def evaluate(
    vectors: Embeddings, path: Path, restrict_vocab: int | None, case_sensitive: bool, rule: Rule, options: ReadOptions
) -> Evaluation:
    """Score the items that the vectors cover, over the whole file and by section."""
    check_integer("restrict_vocab", restrict_vocab, 1)
    from wordfield.sources.questions import read_items
    from wordfield.vectors.pooling import is_sentence

    kind: Literal["analogies", "pairs", "sentences"]
    kind, items = read_items(path, options)
    judged = [text for item in items[:_JUDGED_ITEMS] for text in item.words]
    if kind == "pairs" and 2 * sum(is_sentence(vectors, text) for text in judged) > len(judged):
        kind, (covered, outcomes) = "sentences", _on_sentences(vectors, items)
    else:
        covered, outcomes = _on_words(vectors, items, restrict_vocab, case_sensitive, rule)
    expected = np.array([item.score for item in covered])

    def summary(section: str | None) -> Scores:
        total = sum(section in (None, item.section) for item in items)
        inside = np.array([section in (None, item.section) for item in covered], bool)
        count = int(inside.sum())
        scores: Scores = {"score": None, "coverage": count / total, "covered": count, "total": total}
        if kind != "analogies":
            scores["score"], scores["pearson"] = _correlations(outcomes[inside], expected[inside])
        elif count:
            scores["score"] = float(outcomes[inside].mean())
        return scores

    names = dict.fromkeys(item.section for item in items if item.section)
    sections: list[Section] = [{"name": name, **summary(name)} for name in names]
    return {"file": str(path), "kind": kind, **summary(None), "sections": sections}


def _on_sentences(vectors: Embeddings, items: "list[Item]") -> "tuple[list[Item], NDArray[Any]]":
    """Return the pairs in which both texts have a vector, and their cosines."""
    from wordfield.vectors.pooling import sentence_vectors

    a, b = (unit(sentence_vectors(vectors, [item.words[side] for item in items])[0]) for side in (0, 1))
    rows = np.flatnonzero(a.any(axis=1) & b.any(axis=1))
    return [items[row] for row in rows], np.vecdot(a, b)[rows]


def _on_words(
    vectors: Embeddings, items: "list[Item]", restrict_vocab: int | None, case_sensitive: bool, rule: Rule
) -> "tuple[list[Item], NDArray[Any]]":
    """Return the items whose words are all known, and each pair's cosine, or whether each analogy is solved."""
    fold = str if case_sensitive else str.upper
    asked = {fold(word) for item in items for word in item.words}
    pool = vectors.words[:restrict_vocab]
    variants = defaultdict(list)  # The first row stands for a word, and all its rows count as it.
    for row, word in enumerate(map(fold, pool)):
        if word in asked:
            variants[word].append(row)
    covered = [item for item in items if all(fold(word) in variants for word in item.words)]
    rows = [[variants[fold(word)] for word in item.words] for item in covered]
    firsts = np.array([[some[0] for some in item] for item in rows], np.intp).reshape(-1, len(items[0].words))
    sides = [vectors.storage[column] for column in firsts.T]
    if len(sides) == 2:
        return covered, np.vecdot(unit(sides[0]), unit(sides[1]))
    score = analogy_score(rule, sides[0], sides[1], sides[2], vectors.storage)
    best, scores = top_k(score, [a + b + c for a, b, c, _ in rows], len(pool), 1)
    answers = np.where(scores > -np.inf, best, -1)[:, 0].tolist()
    return covered, np.array([answer in item[3] for answer, item in zip(answers, rows, strict=True)])


def _correlations(cosines: NDArray[Any], scores: NDArray[Any]) -> tuple[float | None, float | None]:
    if min(len(set(cosines)), len(set(scores))) < 2:
        return None, None
    from scipy.stats import spearmanr

    return float(spearmanr(cosines, scores).statistic), float(np.corrcoef(cosines, scores)[0, 1])
