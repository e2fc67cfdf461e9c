"""The explorer: one HTML file that holds its own script, style and data."""

import base64
import hashlib
import html
import json
import os
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats
from wordfield.base.progress import Note, Progress
from wordfield.base.writing import replacing
from wordfield.plotting.maps import COLOURS, LABEL_COLOURS, WordMap
from wordfield.plotting.projection.linear import principal_axes
from wordfield.plotting.settings import NEIGHBOURS, PAGE_WORDS
from wordfield.vectors.search import nearest
from wordfield.vectors.storage import unit
from wordfield.vectors.vectors import Vectors

_SCRIPTS = ("space.js", "map.js", "explorer.js")
_BITS_PER_WORD = 1800  # For the vectors of a page of the usual size, which must fit in an email.
_MIN_BITS, _MAX_BITS = 4, 14
_SLOW_COSINES = 2e8


@dataclass(frozen=True, repr=False)
class Page:
    """An explorer page. As the last value of a notebook's cell, it shows there."""

    html: str

    def __repr__(self) -> str:
        return f"<Page of {len(self.html) / 1e6:.1f} MB>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a file."""
        with replacing(Path(path).expanduser()) as draft:
            draft.write_bytes(self.html.encode())

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Word map" sandbox="allow-scripts" srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 640px; border: 1px solid #d8dce2"></iframe>'
        )


def make_page(vectors: Vectors, word_map: WordMap, title: str, progress: Progress) -> Page:
    """Put a map into the page, with each word's neighbours in the whole vocabulary and its vector for analogies."""
    selection = word_map.selection
    if len(selection.words) * len(vectors) > _SLOW_COSINES:
        progress(Note(f"Finding their neighbours among all {len(vectors):,} words"))
    points = word_map.points - word_map.points.min(axis=0)
    data = {
        "caption": word_map.caption,
        "noun": word_map.noun,
        "vocabulary": len(vectors),
        "given": selection.given,
        "pairs": selection.pairs,
        "colours": COLOURS,
        "inks": LABEL_COLOURS,
        "clusters": _packed(word_map.clusters),
        "places": _packed(np.rint(points / (points.max() or 1) * 0xFFFF)),
        "vectors": _packed(_quantized(unit(word_map.matrix))),
        **_neighbours(vectors, word_map),
    }
    folder = files(__package__)
    script = "\n".join((folder / name).read_text("utf-8") for name in _SCRIPTS)
    return Page(
        Template((folder / "explorer.html").read_text("utf-8")).substitute(
            title=html.escape(title.encode(errors="replace").decode()),
            noun=word_map.noun,
            style=(folder / "explorer.css").read_text("utf-8"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            data=_escaped(json.dumps(data, ensure_ascii=False, separators=(",", ":"))),
        )
    )


def _escaped(text: str) -> str:
    """Escape, as JSON does, the one character that could end a script element, and any that UTF-8 lacks."""
    return text.replace("<", "\\u003c").encode(errors="backslashreplace").decode()


def _neighbours(vectors: Vectors, word_map: WordMap) -> dict[str, Any]:
    """Find each word's neighbours. Those that are not on the map get indices after the words that are."""
    words = word_map.selection.words
    own = np.array([vectors.lookup.rows.get(word, -1) for word in words])
    excluded = [[row] if row >= 0 else [] for row in own.tolist()]
    rows, cosines = nearest(vectors.storage, unit(word_map.matrix), excluded, min(NEIGHBOURS, len(vectors) - 1))
    others = np.setdiff1d(rows, own)
    numbers = np.zeros(len(vectors), np.intp)
    numbers[own[own >= 0]] = np.flatnonzero(own >= 0)
    numbers[others] = len(words) + np.arange(len(others))
    return {
        "words": words + [vectors.words[row] for row in others.tolist()],
        "neighbours": _packed(numbers[rows]),
        "thousandths": _packed(np.rint(1000 * cosines.astype(np.float64))),
    }


def _quantized(units: Floats) -> NDArray[Any]:
    """Quantize each vector to as many levels as the bits allow. The page needs only its direction."""
    bits = _BITS_PER_WORD * max(PAGE_WORDS // len(units), 1)
    if units.shape[1] * _MIN_BITS > bits:
        units = units @ principal_axes(units, bits // _MIN_BITS)
    max_level = 2 ** (min(bits // units.shape[1], _MAX_BITS) - 1) - 1
    return np.asarray(np.rint(units * max_level / np.maximum(np.abs(units).max(axis=1, keepdims=True), 1e-30)))


def _packed(numbers: NDArray[Any]) -> dict[str, Any]:
    """Bit-pack integers, each in as few bits as their range needs, and encode them in base 64."""
    low = int(numbers.min(initial=0))
    values = (numbers.ravel() - low).astype(np.uint32)
    width = int(values.max(initial=1)).bit_length()
    bits = np.empty((len(values), width), np.uint8)
    for bit in range(width):
        bits[:, bit] = values >> (width - 1 - bit) & 1
    return {"count": len(values), "low": low, "width": width, "bits": base64.b64encode(np.packbits(bits).data).decode()}
