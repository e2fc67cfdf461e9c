"""Groups of duplicates. Likely pairs come from weighted MinHash (Broder 1997), or from the vectors, and are checked."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Indices, slices
from wordfield.base.progress import Progress, task_meter
from wordfield.documents.copies import Comparer, numbers_agree, parse
from wordfield.documents.parts import Parts
from wordfield.documents.terms import Terms
from wordfield.vectors.approximate import choose_search
from wordfield.vectors.search import BLOCK_QUERIES
from wordfield.vectors.storage import Storage

Pairs = tuple[Indices, Indices, Floats]  # Two rows, and an estimate of their similarity.

_HASHES, _KEY_HASHES = 64, 4
_SLACK = 0.55  # A pair is checked if the share of hashes that agree is this much of the threshold.
_PARTNERS = 4  # For each document.
_BATCH = 1 << 15


class Group(TypedDict):
    """Documents that are copies of each other, in the order of the index, and the text of the first."""

    ids: list[str]
    text: str


def find_groups(parts: Parts, threshold: float, semantic: bool, approximate: bool, log: Progress) -> list[list[int]]:
    """Return the rows of each group, the largest group first."""
    seen: dict[str, int] = {}
    leaders = [seen.setdefault(text, row) for row, text in enumerate(parts.documents.texts())]
    distinct = np.fromiter(seen.values(), np.intp, len(seen))
    seen.clear()
    text = lru_cache(1 << 14)(lambda row: parse(parts.documents.text(row)))
    comparer = Comparer(parts.terms)

    def similarity(a: int, b: int) -> float:
        if semantic:
            return float(parts.vectors[a] @ parts.vectors[b]) + 1e-6
        return comparer.similarity(text(a).words, text(b).words) if text(a).words else 0

    if len(distinct) > 1:
        if semantic:
            pairs = _near_vectors(parts, distinct, threshold, approximate, log)
        else:
            pairs = _best_pairs(_near_hashes(parts.terms, distinct, _SLACK * threshold))
        _join(leaders, pairs, similarity, threshold, lambda row: text(row).numbers, log)
    groups: dict[int, list[int]] = {}
    for row in range(len(leaders)):
        if (leader := _leader(leaders, row)) != row:
            groups.setdefault(leader, [leader]).append(row)
    return sorted(groups.values(), key=lambda rows: (-len(rows), rows[0]))


def _join(
    leaders: list[int],
    pairs: Pairs,
    similarity: Callable[[int, int], float],
    threshold: float,
    numbers_of: Callable[[int], list[str]],
    progress: Progress,
) -> None:
    """Merge the groups of each pair, best first, unless their numbers differ or they would drift apart in a chain."""
    order, numbers = np.argsort(-pairs[2], kind="stable"), dict[int, list[str]]()
    meter = task_meter("Comparing", max(len(order), 1), progress)
    for batch in slices(len(order), 1000):
        for a, b in zip(pairs[0][order[batch]].tolist(), pairs[1][order[batch]].tolist(), strict=True):
            first, second = sorted((_leader(leaders, a), _leader(leaders, b)))
            if first == second:
                continue
            own = [numbers.get(leader) or numbers_of(leader) for leader in (first, second)]
            is_near = numbers_agree(*own) and similarity(a, b) >= threshold
            if is_near and ({a, b} == {first, second} or similarity(first, second) >= threshold**1.3):
                leaders[second], numbers[first] = first, max(own, key=len)
        meter.done = batch.stop
        meter.report(1, np.nan, epoch_done=False)


def _leader(leaders: list[int], row: int) -> int:
    while leaders[row] != row:
        leaders[row] = leaders[leaders[row]]
        row = leaders[row]
    return row


def _signatures(terms: Terms) -> NDArray[np.uint16]:
    """Terms race at the speed of their IDF, so two documents' winners agree as often as their weighted Jaccard."""
    from wordfield.documents.kernels import min_hashes

    # A word of one document alone may be a typo, and matches nothing anyway.
    is_typo = (terms.frequencies == 1) & np.fromiter(map(str.isalpha, terms.stems), bool, len(terms.stems))
    speeds, random = np.where(is_typo, 1e-6, terms.idf + 1).astype(np.float32), np.random.default_rng(0)
    lowest = np.full((len(terms.lengths), _HASHES), 0xFFFFFFFF, np.uint32)
    for batch in slices(len(speeds), _BATCH):
        times = random.standard_exponential((len(speeds[batch]), _HASHES), np.float32) / speeds[batch, None]
        offsets = terms.postings.offsets[batch.start : batch.stop + 1]
        min_hashes(
            offsets, terms.postings.columns, times.view(np.uint32), lowest
        )  # Positive floats sort as their bits.
    return lowest.astype(np.uint16)


def _near_hashes(terms: Terms, rows: Indices, least: float) -> Iterator[Pairs]:
    """Sort by a few hashes at a time, and pair the neighbours. Unlike buckets, that takes no longer in a crowd."""
    signatures = _signatures(terms)[rows]
    for start in range(0, _HASHES, 2):
        hashes = signatures.take(range(start, start + _KEY_HASHES), axis=1, mode="wrap")
        order = np.argsort(hashes.view(np.uint64)[:, 0], kind="stable")
        places = np.flatnonzero(np.diff(hashes[order, -1]) == 0)  # The key's highest bits.
        a, b = order[places], order[places + 1]
        agreed = [(signatures[a[some]] == signatures[b[some]]).sum(1, np.uint8) for some in slices(len(a), _BATCH)]
        shares = np.concatenate([np.zeros(0, np.float32), *agreed]) / _HASHES
        yield rows[a[shares >= least]], rows[b[shares >= least]], shares[shares >= least]


def _best_pairs(found: Iterator[Pairs]) -> Pairs:
    """Keep each pair once, and only if it is among the best few of its later document."""
    a, b, shares = np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0, np.float32)
    for one, other, more in found:
        a, b = np.append(a, np.minimum(one, other)), np.append(b, np.maximum(one, other))
        shares = np.append(shares, more)
        _, order = np.unique(b << 39 | np.rint((1 - shares) * _HASHES).astype(np.int64) << 32 | a, return_index=True)
        order = order[np.arange(len(order)) - np.searchsorted(b[order], b[order]) < _PARTNERS]
        a, b, shares = a[order], b[order], shares[order]
    return a, b, shares


def _near_vectors(parts: Parts, rows: Indices, threshold: float, approximate: bool, progress: Progress) -> Pairs:
    """Pair each document with its nearest few."""
    storage, k = Storage(parts.vectors[rows]), min(_PARTNERS, len(rows) - 1)
    search = choose_search(storage, k, approximate, progress)
    found, meter = [], task_meter("Searching", len(rows), progress)
    for block in slices(len(rows), BLOCK_QUERIES):
        near, cosines = search(storage[block], [[row] for row in range(block.start, block.stop)], k)
        query, place = np.nonzero(cosines >= threshold - 1e-6)
        found.append((rows[block.start + query], rows[near[query, place]], cosines[query, place]))
        meter.done = block.stop
        meter.report(1, np.nan, epoch_done=False)
    a, b, cosines = map(np.concatenate, zip(*found, strict=True))
    return a, b, cosines
