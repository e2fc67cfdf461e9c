"""The figure that every picture is drawn on, and how it is saved."""

import io
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from wordfield.base.writing import replacing
from wordfield.plotting.fonts import lettering

MUTED = "#667080"
_DPI = 200
_UNDATED: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Picture(Figure):
    """A matplotlib figure that needs no screen, stays out of pyplot's list, and still shows in a notebook."""

    def __init__(self, width: float, height: float, layout: Any = "constrained") -> None:
        super().__init__((width, height), _DPI, facecolor="white", layout=layout)
        FigureCanvasAgg(self)
        if engine := self.get_layout_engine():
            engine.set(w_pad=0.1, h_pad=0.1)  # type: ignore[call-arg]

    def set_title(self, title: str) -> None:
        """Write a user's heading across the top."""
        (label,), plain = lettering([title], longest=200)
        self.suptitle(label, size=12, **plain)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=_DPI)
        return image.getvalue(), {"width": round(100 * self.get_figwidth())}


def save(figure: Figure, path: Path) -> None:
    """Write the format that the suffix names. The same figure gives the same bytes."""
    kind = path.suffix[1:].lower()
    # Publishers ask for TrueType fonts in a PDF. Other fonts than the first may have outlines of another kind.
    is_one_font = all(len(text.get_fontfamily()) == 1 for text in figure.findobj(Text))
    image = io.BytesIO()  # The PDF writer would hide a full disk behind an error of its own.
    with rc_context({"svg.hashsalt": "wordfield", "pdf.fonttype": 42 if is_one_font else 3}):
        figure.savefig(image, format=kind, dpi=_DPI, metadata=_UNDATED[kind])
    with replacing(path) as draft:
        draft.write_bytes(image.getbuffer())
