"""Arrays and text made small for a page. `packing.js` reads them."""

import base64
import json
import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordfield.base.arrays import Floats
from wordfield.plotting.projection.linear import principal_axes

Packed = dict[str, Any]

_MIN_BITS, _TOTAL_BITS = 1560, 16_000_000  # For each vector, and for all of them on a small page.
_MAX_AXES, _SAMPLE = 768, 20_000
_STEPS = np.geomspace(0.001, 0.05, 200)
_GAUSSIAN_WIDTH = 4.133  # A Gaussian rounded to a step has log2(this * deviation / step) bits of entropy.


def pack(numbers: ArrayLike) -> Packed:
    """Pack whole numbers: their low bytes, then any higher ones, each in a Huffman code."""
    values = np.rint(numbers).astype(np.int32).ravel()
    low = int(values.min()) if len(values) else 0
    values -= low
    planes = -(-int(values.max(initial=1)).bit_length() // 8)
    data = values.astype("<u4").view(np.uint8).reshape(-1, 4).T[:planes].tobytes()
    return {"count": len(values), "low": low, "bytes": _deflated(data, zlib.Z_RLE)}


def pack_json(value: object) -> str:
    """Pack long text."""
    return _deflated(to_json(value).encode(), zlib.Z_DEFAULT_STRATEGY)


def pack_vectors(units: Floats) -> Packed:
    """Round unit vectors on their principal axes, all to one step, so that the strong axes get the most bits."""
    sample = units[:: len(units) // _SAMPLE + 1]
    columns = principal_axes(sample, min(units.shape[1], len(units), _MAX_AXES)).T @ units.T
    bits = np.log2(np.maximum(_GAUSSIAN_WIDTH * columns.std(axis=1) / _STEPS[:, None], 1)).sum(axis=1)
    step = _STEPS[np.argmax(bits <= max(_MIN_BITS, _TOTAL_BITS / len(units), bits[-1]))]
    return {"step": float(step), "axes": [pack(column / step) for column in columns]}


def to_json(value: object) -> str:
    """Write JSON with no character that could end a script element, and none that UTF-8 lacks."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c").encode(errors="backslashreplace").decode()


def _deflated(data: bytes, strategy: int) -> str:
    compressor = zlib.compressobj(strategy=strategy)
    return base64.b64encode(compressor.compress(data) + compressor.flush()).decode()
