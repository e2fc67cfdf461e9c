"""The explorer: one HTML file that holds its own script, style and data."""

import base64
import hashlib
import html
import os
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, Literal

import numpy as np

from wordfield.base.arrays import Floats, Indices
from wordfield.base.writing import replacing
from wordfield.plotting.explorer.packing import Packed, pack, to_json
from wordfield.plotting.maps import Map
from wordfield.plotting.regions import COLOURS, LABEL_COLOURS

Kind = Literal["words", "documents", "periods"]

_SHARED_SCRIPTS = "dom packing address camera labels painter map gestures export search_box explorer"
# The last of each starts the page.
_SCRIPTS: dict[Kind, str] = {
    "words": "vocabulary word_subject space analogy words",
    "documents": "space text_search documents",
    "periods": "vocabulary word_subject periods",
}
_LISTED_MEMBERS = 30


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
            f'<iframe title="Map" sandbox="allow-scripts allow-downloads" srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 640px; border: 1px solid #d8dce2"></iframe>'
        )


def make_page(kind: Kind, title: str, data: dict[str, Any], vectors: Packed | None = None) -> Page:
    """Put data into a page. The vectors come last in the file, so that the map shows before they are read."""
    folder = files(__package__)
    names = f"{_SHARED_SCRIPTS} {_SCRIPTS[kind]}".split()
    script = "\n".join(['"use strict";', *((folder / "scripts" / f"{name}.js").read_text("utf-8") for name in names)])
    return Page(
        Template((folder / "explorer.html").read_text("utf-8")).substitute(
            title=html.escape(title.encode(errors="replace").decode()),
            noun="document" if kind == "documents" else "word",
            style=(folder / "explorer.css").read_text("utf-8"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            data=to_json(data),
            vectors=to_json(vectors),
        )
    )


def map_data(drawn: Map, points: Floats, clusters: Indices) -> dict[str, Any]:
    """Describe a map, given the points and clusters of all the page's items. Those on the map come first."""
    low, span = points.min(axis=0), np.ptp(points, axis=0).max() or 1
    regions = [
        {
            "name": region.name,
            "size": len(region.members),
            "members": region.members[:_LISTED_MEMBERS].tolist(),
            "place": region.place and ((region.place - low) / span).round(4).tolist(),
            "colour": COLOURS[region.colour],
            "ink": LABEL_COLOURS[region.colour],
        }
        for region in drawn.regions
    ]
    x, y = ((points - low) / span * 0xFFFF).T
    layout = {"mapped": len(drawn.points), "x": pack(x), "y": pack(y), "clusters": pack(clusters), "regions": regions}
    return {"map": layout, "caption": drawn.caption}


def explain_nearness(drawn: Map, nouns: str, alike: str) -> str:
    """Say what the distances on a map mean."""
    if drawn.method == "t-SNE":
        return f"{nouns} that lie close together {alike}. Long distances, and the sizes of groups, mean little."
    return f"{nouns} that {alike} lie close together. So may others, since the map is a flat view of many dimensions."
