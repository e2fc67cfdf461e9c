"""An analogy that works in a model of any language or subject, to show what its boxes take."""

import numpy as np

from wordfield.base.arrays import Floats, Indices, Mask
from wordfield.vectors.search import nearest
from wordfield.vectors.storage import Storage, unit

_COMMON_WORDS, _MAX_PAIRS, _TRIES = 5000, 1000, 30
_MAX_PAIR_LIKENESS = 0.6


def example_analogy(words: list[str], units: Floats, neighbours: Indices, is_candidate: Mask) -> list[str]:
    """Find two pairs of close, common words with the same offset, and return three words whose answer is the fourth."""
    firsts = np.repeat(np.arange(min(len(words), _COMMON_WORDS)), neighbours[:, :2].shape[1])
    seconds = neighbours[:_COMMON_WORDS, :2].ravel()
    pairs = [(a, b) for a, b in zip(firsts.tolist(), seconds.tolist(), strict=True) if 0 <= b < _COMMON_WORDS]
    # Other forms of one word make a dull example.
    pairs = ([(a, b) for a, b in pairs if words[a][:2].lower() != words[b][:2].lower()] or pairs)[: 4 * _MAX_PAIRS]
    if not pairs:
        return []
    a, b = np.array(pairs).T
    offsets, centres = unit(units[b] - units[a]), unit(units[a] + units[b])
    scores = np.where(centres[:_MAX_PAIRS] @ centres.T < _MAX_PAIR_LIKENESS, offsets[:_MAX_PAIRS] @ offsets.T, -1)
    one = np.argsort(-scores.max(axis=1), kind="stable")[:_TRIES]
    other = scores[one].argmax(axis=1)
    questions = np.column_stack([a[one], b[one], a[other]])
    targets = unit(units[b[one]] - units[a[one]] + units[a[other]])
    guessed = np.flatnonzero(~is_candidate).tolist()
    answers = nearest(Storage(units), targets, [asked + guessed for asked in questions.tolist()], 1)[0][:, 0]
    return [words[item] for item in questions[np.argmax(answers == b[other])].tolist()]
