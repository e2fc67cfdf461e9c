"""`tokenize`: what a trainer would see, as strings."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from wordfield.base.progress import Progress
from wordfield.text.corpus import Corpus
from wordfield.text.encoder import Batch
from wordfield.text.lexicon import with_room
from wordfield.text.sources import Source


class _Unread(Corpus):
    """Hands out the batches that a corpus would store."""

    def _read(self, batches: Iterable[Batch], progress: Progress) -> None:
        self.batches = batches


def tokenize(source: Source | Corpus, **reading: Any) -> Iterator[list[str]]:
    """Yield the tokens of each line or row, empty ones too, while reading. Keywords are those of `Corpus`."""
    if isinstance(source, Corpus):
        source.check_unchanged(reading)
        return _lines(source, [(source.ids, source.offsets[1:])])
    corpus = _Unread(source, **reading)
    return _lines(corpus, corpus.batches)


def _lines(corpus: Corpus, batches: Iterable[Batch]) -> Iterator[list[str]]:
    spellings, known = np.empty(0, object), 0
    unfinished: list[str] = []
    for ids, line_ends in batches:
        new = range(known, max(known, ids.max(initial=-1) + 1))
        spellings, known = with_room(spellings, new.stop), new.stop
        spellings[new.start : known] = corpus.spell(new)
        bounds = [0, *line_ends.tolist()]
        for start, end in pairwise(bounds):
            yield unfinished + spellings[ids[start:end]].tolist()
            unfinished = []
        unfinished += spellings[ids[bounds[-1] :]].tolist()
