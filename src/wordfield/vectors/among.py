"""The words that a query may choose among."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from wordfield.base.errors import SettingError, counted, listing, warn
from wordfield.base.progress import Progress, silent
from wordfield.base.writing import File
from wordfield.sources.options import ReadOptions
from wordfield.sources.tables.cells import as_document
from wordfield.vectors.embeddings import Embeddings
from wordfield.vectors.storage import Storage

Among = File | Iterable[Any] | None  # A string is always a path.


def candidates(
    vectors: Embeddings, among: Among, options: ReadOptions | None = None, progress: Progress = silent
) -> Embeddings:
    """Return the vectors of the words to choose from."""
    if among is None:
        return vectors
    if isinstance(among, str | os.PathLike):
        from wordfield.sources.word_lists import read_candidates

        listed = read_candidates(among, vectors.lookup.rows, options or ReadOptions(), progress)
        given = [word if word in vectors else vectors.normalize(word, any_case=True) for word in listed]
    else:
        given = [str(word) for word in map(as_document, among) if word]
    matrix, known = vectors.look_up(given)
    if not known.any():
        raise SettingError(f"None of the {counted(len(given), 'word')} to choose among is in the vocabulary.")
    if missing := [given[i] for i in np.flatnonzero(~known)]:
        warn(f"Left out {counted(len(missing), 'unknown word')} of those to choose among: {listing(missing, 5)}.")
    places = {vectors.normalize(given[i]): i for i in np.flatnonzero(known)}
    return Embeddings(places, Storage(matrix[list(places.values())]))
