"""Character n-grams and their hashes, exactly as fastText makes them (Bojanowski et al. 2017)."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from wordfield.base.limits import MAX_NGRAM_WORD_BYTES

FNV_START, FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


def hash_ngrams(
    words: Sequence[bytes], shortest: int, longest: int, cjk_width: int = 1
) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    """Return the hash of each run of characters in `<word>`, a lone `<` or `>` aside, and the word that it is from.

    A character from U+3000 on counts as `cjk_width` of them. Shorter runs come first: all grow together.
    """
    words = (
        [word[:MAX_NGRAM_WORD_BYTES] for word in words]
        if max(map(len, words), default=0) > MAX_NGRAM_WORD_BYTES
        else words
    )
    data = np.frombuffer(b"<" * bool(words) + b"><".join(words) + b">" * bool(words), np.int8)
    starts = np.flatnonzero(data >= -64)  # Of characters. UTF-8 goes on with the bytes 0x80 to 0xBF.
    lengths = np.fromiter(map(len, words), np.intp, len(words)) + 2
    firsts = np.searchsorted(starts, np.cumsum(lengths) - lengths)
    owners = np.repeat(np.arange(len(words)), np.diff(firsts, append=len(starts)))
    follows = np.ones(len(starts), bool)
    follows[firsts] = False
    widths = np.where(data[starts].view(np.uint8) >= 0xE3, np.int16(cjk_width), np.int16(1))
    layers = list(_byte_layers(data, starts))

    # Item i of each array is of the run that ends with character i.
    hashes, sizes, fits = np.full(len(starts), FNV_START), widths, widths <= longest
    found_hashes, found_owners = [hashes[:0]], [owners[:0]]
    allowed = follows & np.roll(follows, -1)  # Not the lone marks.
    while fits.any():
        for characters, values in layers:
            hashes[characters] = (hashes[characters] ^ values) * FNV_PRIME
        wanted = np.flatnonzero(fits & allowed & (sizes >= shortest))
        found_hashes.append(hashes[wanted])
        found_owners.append(owners[wanted])
        hashes, sizes = np.roll(hashes, 1), np.roll(sizes, 1) + widths
        fits = allowed = np.roll(fits, 1) & follows & (sizes <= longest)
    return np.concatenate(found_hashes), np.concatenate(found_owners)


def _byte_layers(
    data: NDArray[np.int8], starts: NDArray[np.intp]
) -> Iterator[tuple[slice | NDArray[np.intp], NDArray[np.uint32]]]:
    """Yield the characters that have a first byte, a second and so on, with that byte of each."""
    yield slice(None), data[starts].astype(np.uint32)  # fastText lets a byte's sign spread, and its models need that.
    sizes, place = np.diff(starts, append=len(data)), 1
    longer = np.flatnonzero(sizes > place)
    while len(longer):
        yield longer, data[starts[longer] + place].astype(np.uint32)
        place += 1
        longer = longer[sizes[longer] > place]
