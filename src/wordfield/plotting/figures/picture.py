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

from wordfield.base.errors import SettingError, option_name
from wordfield.base.writing import replacing
from wordfield.plotting.coordinates import Coordinates, write_coordinates
from wordfield.plotting.figures.fonts import prepare_labels
from wordfield.plotting.settings import DPI, PictureOptions

MUTED = "#667080"
_MARGIN = 0.15  # Inches.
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
    """A matplotlib figure that needs no screen, stays out of pyplot's list, and still shows in a notebook.

    A drawing gives the width and height that suit it, lays itself out in `room`, and sets `coordinates`.
    """

    def __init__(self, width: float, height: float, options: PictureOptions, layout: Any = "constrained") -> None:
        super().__init__(options.size or (width, height), DPI, facecolor="white", layout=layout)
        FigureCanvasAgg(self)
        if engine := self.get_layout_engine():
            engine.set(w_pad=0.1, h_pad=0.1)  # type: ignore[call-arg]
        self.options = options
        self.coordinates: Coordinates = {}
        self.room = self.get_figwidth(), self.get_figheight()  # Inches, below any title.
        if options.title:
            self._add_title(options.title)

    def _add_title(self, title: str) -> None:
        """Write a user's heading at the top. It adds to the height, unless the user chose that."""
        (label,), text_options = prepare_labels([title], longest=1000)
        text = self.suptitle(label, size=12, **text_options)
        band = self.wrap(text) + 1.5 * _MARGIN
        if not self.options.size:
            self.set_figheight(self.get_figheight() + band)
        elif band > self.get_figheight() / 2:
            raise SettingError(f"The title would fill the picture. Shorten it, or give a larger {option_name('size')}.")
        self.room = self.get_figwidth(), self.get_figheight() - band
        text.set_y(1 - _MARGIN / self.get_figheight())

    def wrap(self, text: Text) -> float:
        """Break a text into lines that fit across the picture, and return its height in inches."""
        label = text.get_text()
        room, characters = (self.get_figwidth() - 2 * _MARGIN) * self.dpi, len(label)
        while characters > 1 and (width := text.get_window_extent().width) > room:
            characters = max(int(characters * max(room / width, 0.5) * 0.98), 1)
            text.set_text(textwrap.fill(label, characters))
        return float(text.get_window_extent().height / self.dpi)

    def draw(self, renderer: Any) -> None:
        """Draw in our style: ticks take their colours, and texts their fonts, only now."""
        with own_style():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        """Save on white and at the DPI of the options, unless told otherwise."""
        keywords.setdefault("dpi", self.options.dpi or DPI)
        with own_style():
            super().savefig(*arguments, **keywords)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=DPI)
        return image.getvalue(), {"width": round(100 * self.get_figwidth())}


def save(figure: Picture, path: Path | None) -> None:
    """Write the picture, in the format of its suffix, and the coordinates, if each is wanted."""
    if path:
        _write_image(figure, path)
    if figure.options.coordinates:
        write_coordinates(figure.coordinates, figure.options.coordinates)


def _write_image(figure: Picture, path: Path) -> None:
    """The same figure gives the same bytes."""
    kind = path.suffix[1:].lower()
    # Publishers ask for TrueType fonts in a PDF. Other fonts than the first may have outlines of another kind.
    is_one_font = all(len(text.get_fontfamily()) == 1 for text in figure.findobj(Text))
    image = io.BytesIO()  # The PDF writer would hide a full disk behind an error of its own.
    with rc_context({"svg.hashsalt": "wordfield", "pdf.fonttype": 42 if is_one_font else 3}):
        figure.savefig(image, format=kind, metadata=_METADATA_WITHOUT_DATE[kind])
    with replacing(path) as draft:
        draft.write_bytes(image.getbuffer())
