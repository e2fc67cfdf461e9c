"""Character n-grams and their hashes, exactly as fastText makes them (Bojanowski et al. 2017)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordfield.base.limits import MOST_SPELT_BYTES

_FNV_START, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


def hash_ngrams(
    words: Sequence[bytes], shortest: int, longest: int, cjk_width: int = 1
) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    """Return the hash of each run of characters in `<word>`, a lone `<` or `>` aside, and the word that it is from.

    A character from U+3000 on counts as `cjk_width` of them. The hashes come word by word.
    All runs grow together, a byte at a time.
    """
    words = [word[:MOST_SPELT_BYTES] for word in words]
    data = np.frombuffer(b"".join([b"<%b>" % word for word in words]) + b"<", np.int8)
    signed = data.astype(np.uint32)  # fastText lets a byte's sign spread, and its models depend on that.
    opens_character = (signed & 0xC0) != 0x80
    widths = opens_character * np.where(data.view(np.uint8) >= 0xE3, cjk_width, 1)
    lengths = np.fromiter(map(len, words), np.intp, len(words)) + 2
    ends = np.cumsum(lengths)
    places = np.flatnonzero(opens_character[:-1])
    owners = np.repeat(np.arange(len(words)), lengths)[places]
    is_mark = (places == (ends - lengths)[owners]) | (places == ends[owners] - 1)
    hashes, sizes = np.full(len(places), _FNV_START), np.zeros(len(places), np.intp)
    found_hashes, found_owners = [hashes[:0]], [owners[:0]]
    while len(places) and longest:
        hashes = (hashes ^ signed[places]) * _FNV_PRIME
        sizes, places = sizes + widths[places], places + 1
        is_whole = opens_character[places]
        wanted = is_whole & (shortest <= sizes) & (sizes <= longest) & ~(is_mark & (sizes == 1))
        found_hashes.append(hashes[wanted])
        found_owners.append(owners[wanted])
        going = (sizes + is_whole <= longest) & (places < ends[owners])
        places, owners, is_mark, hashes, sizes = (part[going] for part in (places, owners, is_mark, hashes, sizes))
    owners = np.concatenate(found_owners)
    order = np.argsort(owners, kind="stable")
    return np.concatenate(found_hashes)[order], owners[order]
