"""Negation, for the scorers that stand on word vectors.

A few labelled rows cannot teach that "not funny" is unlike "funny". So a word in the scope of a negation is another
word, whose vector is the plain one times a factor (Zhu et al. 2014). Held-out rows choose the factor: a negation turns
a sentiment round, but leaves a topic as it is.
"""

from dataclasses import replace

import numpy as np

from wordfield.classifiers.sentences import Sentences, is_word

_SCOPE = 4  # Tokens, unless the clause ends sooner.
_NEGATING = """not no never cannot hardly scarcely without nothing nobody neither nor
dont doesnt didnt isnt wasnt arent werent cant wont couldnt wouldnt shouldnt hasnt havent hadnt aint
不 没 沒 没有 沒有 不是 不太 不会 不會 不够 不夠 不算 不怎么 不大 并不 並不 从不 從不 毫不 毫无 毫無 未 别 別"""
# These end a scope. "Not only", "no wonder" and "can't wait" deny nothing.
_BREAKING = """but however though although yet because and only just matter wonder doubt wait beats
但 但是 不过 不過 可是 而是 就是"""
_NEGATORS, _BREAKS = frozenset(_NEGATING.split()), frozenset(_BREAKING.split())


def with_negation(sentences: Sentences, factor: float) -> Sentences:
    """Return the same sentences, in whose `joined` view the negated words come after all others."""
    tokens = sentences.joined
    if factor == 1:
        return sentences
    folded = [word.lower().replace("\u2019", "'") for word in tokens.words]
    is_negator = np.array([word in _NEGATORS or word.endswith("n't") for word in folded], bool)[tokens.ids]
    if not is_negator.any():
        return sentences
    is_break = np.array([word in _BREAKS or not is_word(word) for word in folded], bool)[tokens.ids]
    places = np.arange(len(tokens.ids))
    last_negator, last_break = (np.maximum.accumulate(np.where(one, places, -1)) for one in (is_negator, is_break))
    starts = np.repeat(tokens.offsets[:-1], np.diff(tokens.offsets))
    is_negated = (last_negator >= np.maximum(np.maximum(starts, last_break), places - _SCOPE)) & ~is_negator
    plain, numbers = np.unique(tokens.ids[is_negated], return_inverse=True)
    ids, sources = tokens.ids.copy(), np.append(np.arange(len(folded)), plain)
    ids[is_negated] = len(folded) + numbers
    words, vectors = [tokens.words[i] for i in sources.tolist()], sentences.vectors[sources]
    vectors[len(folded) :] *= factor
    views = replace(sentences.tokens, words=words), replace(tokens, words=words, ids=ids)
    return Sentences(*views, sentences.rows[sources], sentences.hashes[sources], sentences.idf[sources], vectors)
