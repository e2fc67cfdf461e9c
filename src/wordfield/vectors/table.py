"""The nearest neighbours of every word, found and written a block at a time."""

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wordfield.base.checks import check_integer
from wordfield.base.decoding import Decoding
from wordfield.base.progress import Note, Progress, time_left
from wordfield.base.writing import check_output
from wordfield.formats import neighbour_table
from wordfield.formats.names import source_files
from wordfield.formats.neighbour_table import Block
from wordfield.text.cells import as_id
from wordfield.vectors.among import listed_words
from wordfield.vectors.neighbours import candidates
from wordfield.vectors.search import BLOCK_QUERIES, Floats, cosines, search

if TYPE_CHECKING:
    from wordfield.vectors.vectors import Vectors

Among = str | os.PathLike[str] | Iterable[Any] | None

_MOST_BLOCK_ROWS = 1 << 20  # Of the table, however many neighbours are asked for.
_REPORT_SECONDS = 10


def save_neighbours(vectors: "Vectors", path: Path, topn: int, among: Among, excel: bool, progress: Progress) -> int:
    """Write the table, and count its rows."""
    check_integer("topn", topn, 1)
    if isinstance(among, str | os.PathLike):
        check_output(path, source_files(among))
        among = listed_words(vectors, among, Decoding(), progress)
    pool = candidates(vectors, None if among is None else [str(word) for word in map(as_id, among) if word])
    blocks = _blocks(vectors, pool, min(topn, len(pool)), progress)
    return neighbour_table.write(path, vectors.words, pool.words, blocks, excel, progress)


def _blocks(vectors: "Vectors", pool: "Vectors", k: int, progress: Progress) -> Iterator[Block]:
    started = reported = time.perf_counter()
    step = min(max(_MOST_BLOCK_ROWS // k, 1), BLOCK_QUERIES)
    for start in range(0, len(vectors), step):
        items = start + np.flatnonzero(vectors.inverse_norms[start : start + step])  # A zero vector has no neighbours.
        if len(items):
            yield _block(vectors, pool, items, k)
        if (now := time.perf_counter()) - reported > _REPORT_SECONDS and (done := start + step) < len(vectors):
            seconds = round((now - started) * (len(vectors) / done - 1))
            progress(Note(f"Searched for {done:,} of {len(vectors):,}, {time_left(seconds)}"))
            reported = now


def _block(vectors: "Vectors", pool: "Vectors", items: Any, k: int) -> Block:
    units = vectors.matrix[items] * vectors.inverse_norms[items, None]

    def score(rows: slice) -> Floats:
        return cosines(units, pool.matrix[rows], pool.inverse_norms[rows])

    own = items.tolist() if pool is vectors else [pool.lookup.rows.get(vectors.words[item]) for item in items.tolist()]
    best, scores = search(score, [[] if row is None else [row] for row in own], len(pool), k)
    query, place = np.nonzero(scores > -np.inf)
    return Block(items[query], place + 1, best[query, place], np.clip(scores[query, place], -1, 1))
