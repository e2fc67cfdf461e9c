"""Rules that score each word w as the answer to "a is to b as c is to w".

add     cos(w, b/|b| - a/|a| + c/|c|)                       Mikolov et al. 2013
mul     s(w, b) s(w, c) / (s(w, a) + 1e-6), s = (1 + cos)/2    Levy and Goldberg 2014
offset  cos(b - a, w - c), on the vectors as they are
"""

from typing import get_args

import numpy as np

from wordfield.base.checks import check_choice
from wordfield.vectors.rules import Rule
from wordfield.vectors.search import Floats, Score, cosines, unit

_EPSILON = 1e-6


def analogy_score(rule: Rule, a: Floats, b: Floats, c: Floats, matrix: Floats, scales: Floats) -> Score:
    """Score the rows of a matrix, with inverse norms `scales`, for questions given as rows of a, b and c."""
    check_choice("rule", rule, get_args(Rule))
    if rule == "offset":
        directions = unit(b - a)
        return lambda queries, rows: _offset(directions[queries], c[queries], matrix[rows])
    a, b, c = unit(a), unit(b), unit(c)
    if rule == "add":
        targets = unit(b - a + c)
        return lambda queries, rows: cosines(targets[queries], matrix[rows], scales[rows])

    def multiplied(queries: slice, rows: slice) -> Floats:
        near_a, near_b, near_c = ((1 + cosines(side[queries], matrix[rows], scales[rows])) / 2 for side in (a, b, c))
        return np.asarray(near_b * near_c / (near_a + _EPSILON), np.float32)

    return multiplied


def _offset(directions: Floats, origins: Floats, rows: Floats) -> Floats:
    # Expanded into matrix products. Near the origin they cancel, which float32 would not bear.
    d, c, w = (part.astype(np.float64) for part in (directions, origins, rows))
    sizes = np.vecdot(c, c)[:, None] + np.vecdot(w, w)
    squares = sizes - 2 * c @ w.T
    along = d @ w.T - np.vecdot(d, c)[:, None]
    return np.asarray(along / np.sqrt(np.where(squares > 1e-12 * sizes, squares, np.inf)), np.float32)
