"""The part of a long document that answers a query."""

import re
from typing import NamedTuple

import numpy as np

from wordfield.base.arrays import Floats, Ids
from wordfield.base.han import has_han
from wordfield.documents.parts import Parts

_CHARACTERS, _CHINESE_CHARACTERS = 400, 150
_MAX_EMBEDDED = 200  # Passages.
_SENTENCE_END = re.compile(r"[.!?][\"')”]*\s+|[。！？]+[”」）]*|\n\s*\n")


class Passage(NamedTuple):
    """A part of a document, and the most IDF of the query's terms that any one of its sentences has."""

    text: str
    coverage: float


def best_passage(parts: Parts, row: int, terms: Ids, vector: Floats) -> Passage:
    """Find the run of sentences with the most of the query's terms by IDF, or with none, the nearest in meaning."""
    text = parts.documents.text(row)
    longest = _CHINESE_CHARACTERS if has_han(text[:_CHINESE_CHARACTERS]) else _CHARACTERS
    known, bounds = parts.terms, np.array(_bounds(text, longest))
    sentences = [text[start:end] for start, end in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True)]
    tokens = known.tokenizer.split_lines(known.tokenizer.mark_terms("\n".join(s.replace("\n", " ") for s in sentences)))
    distinct, places = list(set(tokens)), {known.stems[term]: place for place, term in enumerate(terms.tolist())}
    found = {
        token: [places[stem] for stem in stems if stem in places]
        for token, stems in zip(distinct, known.of_tokens(distinct), strict=True)
        if not places.keys().isdisjoint(stems)
    }
    holds, sentence = np.zeros((len(bounds), len(terms)), np.int32), 1
    for token in tokens:
        sentence += token == "\n"
        if token in found:
            holds[sentence, found[token]] = 1
    coverage = float((holds @ known.idf[terms]).max())
    if len(text) <= longest:
        return Passage(text, coverage)
    # Passage i runs from sentence i as far as there is room. Of equals, one that opens with a match is best.
    ends, before = np.searchsorted(bounds, bounds[:-1] + longest, "right") - 1, holds.cumsum(axis=0)
    scores = ((before[ends] > before[:-1]) + 0.01 * holds[1:]) @ known.idf[terms]
    if not found:
        some = sentences[:_MAX_EMBEDDED]
        scores = np.array([parts.encoder.query(known.known(known.tokenizer(one)), one) @ vector for one in some])
    best = int(np.argmax(scores))
    return Passage(text[bounds[best] : bounds[ends[best]]].strip(), coverage)


def _bounds(text: str, longest: int) -> list[int]:
    """Return where each sentence starts, and the end. A long one is split, at a space if it has one."""
    bounds = [0]
    for end in [*(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]:
        while end - (start := bounds[-1]) > longest:
            bounds.append(text.rfind(" ", start + longest // 4, start + longest // 2) + 1 or start + longest // 2)
        bounds += [end] * (end > bounds[-1])
    return bounds
