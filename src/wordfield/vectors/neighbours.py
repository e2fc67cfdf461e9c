"""The nearest neighbours of every word, found and written a block at a time."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from wordfield.base.arrays import slices
from wordfield.base.checks import check_integer
from wordfield.base.progress import Note, Progress, time_left
from wordfield.formats import neighbour_table
from wordfield.formats.neighbour_table import Block
from wordfield.vectors.approximate import choose_search
from wordfield.vectors.embeddings import Embeddings
from wordfield.vectors.search import BLOCK_QUERIES
from wordfield.vectors.storage import Storage

_MAX_BLOCK_ROWS = 1 << 20  # Of the table, however many neighbours are asked for.
_REPORT_SECONDS = 10


def save_neighbours(
    vectors: Embeddings, pool: Embeddings, path: Path, topn: int, excel: bool, approximate: bool, progress: Progress
) -> int:
    """Write each word's neighbours in the pool, and count the table's rows."""
    check_integer("topn", topn, 1)
    blocks = _blocks(vectors, pool, min(topn, len(pool)), approximate, progress)
    return neighbour_table.write(path, vectors.words, pool.words, blocks, excel, progress)


def _blocks(vectors: Embeddings, pool: Embeddings, k: int, approximate: bool, progress: Progress) -> Iterator[Block]:
    scales, searched = vectors.inverse_norms, Storage(pool.storage[:])  # With norms that stay cached.
    search = choose_search(searched, k, approximate, progress)
    started = reported = time.perf_counter()
    for block in slices(len(vectors), min(max(_MAX_BLOCK_ROWS // k, 1), BLOCK_QUERIES)):
        items = block.start + np.flatnonzero(scales[block])  # A zero vector has no neighbours.
        own = items.tolist() if pool is vectors else [pool.lookup.rows.get(vectors.words[item]) for item in items]
        excluded = [[] if row is None else [row] for row in own]
        best, scores = search(vectors.storage[items] * scales[items, None], excluded, k)
        query, place = np.nonzero(scores > -np.inf)
        yield Block(items[query], place + 1, best[query, place], np.clip(scores[query, place], -1, 1))
        if (now := time.perf_counter()) - reported > _REPORT_SECONDS and block.stop < len(vectors):
            seconds = round((now - started) * (len(vectors) / block.stop - 1))
            progress(Note(f"Searched for {block.stop:,} of {len(vectors):,}, {time_left(seconds)}"))
            reported = now
