"""The figure that every picture is drawn on, and how it is saved."""

import io
import logging
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rc_context, rcParamsDefault
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from wordfield.base.writing import replacing
from wordfield.plotting.figures.fonts import prepare_labels

MUTED = "#667080"
_DPI = 200
_TITLE_MARGIN = 0.15  # Inches.
_METADATA_WITHOUT_DATE: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


@contextmanager
def own_style() -> Iterator[None]:
    """Keep a user's fonts but not their colours, since ours suit white. Let a font lack a weight, as emoji fonts do."""

    def is_shown(record: logging.LogRecord) -> bool:
        return "Failed to find font weight" not in str(record.msg)

    log = logging.getLogger("matplotlib.font_manager")
    log.addFilter(is_shown)
    try:
        with rc_context({name: rcParamsDefault[name] for name in rcParamsDefault if "color" in name}):
            yield
    finally:
        log.removeFilter(is_shown)


class Picture(Figure):
    """A matplotlib figure that needs no screen, stays out of pyplot's list, and still shows in a notebook."""

    def __init__(self, width: float, height: float, title: str | None, layout: Any = "constrained") -> None:
        super().__init__((width, height), _DPI, facecolor="white", layout=layout)
        FigureCanvasAgg(self)
        if engine := self.get_layout_engine():
            engine.set(w_pad=0.1, h_pad=0.1)  # type: ignore[call-arg]
        if title:
            self._add_title(title)

    def _add_title(self, title: str) -> None:
        """Write a user's heading on as many lines as it needs, in room that is added at the top."""
        (label,), text_options = prepare_labels([title], longest=1000)
        text = self.suptitle(label, size=12, **text_options)
        room, characters = (self.get_figwidth() - 2 * _TITLE_MARGIN) * self.dpi, len(label)
        while characters > 1 and (width := text.get_window_extent().width) > room:
            characters = max(int(characters * max(room / width, 0.5) * 0.98), 1)
            text.set_text(textwrap.fill(label, characters))
        self.set_figheight(self.get_figheight() + text.get_window_extent().height / self.dpi + 1.5 * _TITLE_MARGIN)
        text.set_y(1 - _TITLE_MARGIN / self.get_figheight())

    def draw(self, renderer: Any) -> None:
        """Draw in our style: ticks take their colours, and texts their fonts, only now."""
        with own_style():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        """Save on white, unless told otherwise."""
        with own_style():
            super().savefig(*arguments, **keywords)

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
        figure.savefig(image, format=kind, dpi=_DPI, metadata=_METADATA_WITHOUT_DATE[kind])
    with replacing(path) as draft:
        draft.write_bytes(image.getbuffer())
