"""Rules that score each word w as the answer to "a is to b as c is to w".

add     cos(w, b/|b| - a/|a| + c/|c|)                       Mikolov et al. 2013
mul     s(w, b) s(w, c) / (s(w, a) + 1e-6), s = (1 + cos)/2    Levy and Goldberg 2014
offset  cos(b - a, w - c), on the vectors as they are
"""

from typing import get_args

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.checks import check_choice
from wordfield.vectors.search import Score, cosine_score
from wordfield.vectors.settings import Rule
from wordfield.vectors.storage import Storage, unit

_EPSILON = 1e-6


def analogy_score(rule: Rule, a: Floats, b: Floats, c: Floats, storage: Storage) -> Score:
    """Score the stored rows for questions given as rows of a, b and c."""
    check_choice("rule", rule, get_args(Rule))
    if rule == "offset":
        storage.inverse_norms()  # Refuses NaN.
        directions = unit(b - a)
        return lambda queries, rows: _offset(directions[queries], c[queries], storage[rows])
    if rule == "add":
        return cosine_score(unit(unit(b) - unit(a) + unit(c)), storage)
    cosines = [cosine_score(unit(side), storage) for side in (a, b, c)]

    def multiplied(queries: slice, rows: slice) -> Floats:
        near_a, near_b, near_c = ((1 + cosine(queries, rows)) / 2 for cosine in cosines)
        return np.asarray(near_b * near_c / (near_a + _EPSILON), np.float32)

    return multiplied


def _offset(directions: Floats, origins: Floats, rows: Floats) -> Floats:
    # Expanded into matrix products. Near the origin they cancel, which float32 would not bear.
    d, c, w = (part.astype(np.float64) for part in (directions, origins, rows))
    sizes = np.vecdot(c, c)[:, None] + np.vecdot(w, w)
    squares = sizes - 2 * c @ w.T
    along = d @ w.T - np.vecdot(d, c)[:, None]
    return np.asarray(along / np.sqrt(np.where(squares > 1e-12 * sizes, squares, np.inf)), np.float32)
