"""Scores on analogy and word-pair files, counted as gensim counts them."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.checks import check_integer
from wordfield.base.decoding import Decoding
from wordfield.vectors.analogies import analogy_score
from wordfield.vectors.question_files import read_items
from wordfield.vectors.rules import Rule
from wordfield.vectors.search import best_rows, unit

if TYPE_CHECKING:
    from wordfield.vectors.vectors import Vectors


def evaluate(
    vectors: "Vectors", path: Path, restrict_vocab: int | None, case_sensitive: bool, rule: Rule, decoding: Decoding
) -> dict[str, Any]:
    """Score the items whose words are all known, over the whole file and by section."""
    check_integer("restrict_vocab", restrict_vocab, 1)
    kind, items = read_items(path, decoding)
    fold = str if case_sensitive else str.upper
    asked = {fold(word) for item in items for word in item.words}
    pool = vectors.words[:restrict_vocab]
    spellings = defaultdict(list)  # The first row stands for a word, and all its rows count as it.
    for row, word in enumerate(map(fold, pool)):
        if word in asked:
            spellings[word].append(row)
    covered = [item for item in items if all(fold(word) in spellings for word in item.words)]
    rows = [[spellings[fold(word)] for word in item.words] for item in covered]
    firsts = np.array([[some[0] for some in item] for item in rows], np.intp).reshape(-1, len(items[0].words))
    sides = [vectors.matrix[column] for column in firsts.T]

    if kind == "pairs":
        outcomes = np.vecdot(unit(sides[0]), unit(sides[1]))
    else:
        score = analogy_score(rule, sides[0], sides[1], sides[2], vectors.matrix, vectors.inverse_norms)
        answers = best_rows(score, [a + b + c for a, b, c, _ in rows], len(pool), 1)
        outcomes = np.array([bool(best) and best[0][0] in item[3] for best, item in zip(answers, rows, strict=True)])
    expected = np.array([item.score for item in covered])

    def summary(section: str | None) -> dict[str, Any]:
        total = sum(section in (None, item.section) for item in items)
        inside = np.array([section in (None, item.section) for item in covered], bool)
        count = int(inside.sum())
        if kind == "pairs":
            figures = _correlations(outcomes[inside], expected[inside])
        else:
            figures = {"score": float(outcomes[inside].mean()) if count else None}
        return {**figures, "coverage": count / total, "covered": count, "total": total}

    sections = [{"name": name, **summary(name)} for name in dict.fromkeys(item.section for item in items) if name]
    return {"file": str(path), "kind": kind, **summary(None), "sections": sections}


def _correlations(cosines: NDArray[Any], scores: NDArray[Any]) -> dict[str, float | None]:
    if min(len(set(cosines)), len(set(scores))) < 2:
        return {"score": None, "pearson": None}
    from scipy.stats import spearmanr

    return {"score": float(spearmanr(cosines, scores).statistic), "pearson": float(np.corrcoef(cosines, scores)[0, 1])}
