"""Placing each label beside its dot, with no overlap. Lengths are in typographic points."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_CELLS_PER_POINT = 2
_FREE, _LINE, _DOT, _LABEL = range(4)
_SIDES = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]
_FAR_SIDES = _SIDES + [(across * x, up * y) for across, up in ((2, 1), (1, 2)) for x in (1, -1) for y in (1, -1)]
_FAR_GAPS = (7, 11, 16, 22, 29, 37, 46, 56, 70)

Point = NDArray[np.float64]


class Placement(NamedTuple):
    """The offset from a dot to the centre of its label; and to the label's edge, if it needs a leader line."""

    centre: tuple[float, float]
    edge: Point | None


class OccupancyGrid:
    """Remembers which parts of a drawing are taken."""

    def __init__(self, width: float, height: float) -> None:
        self._width, self._height = width, height
        self._taken = np.zeros((int(width * _CELLS_PER_POINT) + 1, int(height * _CELLS_PER_POINT) + 1), np.uint8)

    def add_dot(self, dot: Point, radius: float) -> None:
        """Keep labels off a dot."""
        self._box(dot[0], dot[1], radius, radius)[:] = _DOT

    def add_line(self, start: Point, end: Point) -> None:
        """Keep labels off a line."""
        cells = self._line(start, end)
        self._taken[cells] = np.maximum(self._taken[cells], _LINE)

    def add_label(
        self, dot: Point, radius: float, width: float, height: float, is_wanted: bool, may_cover: bool = False
    ) -> Placement | None:
        """Take the first free position on or beside the dot. A wanted label may go farther, with a leader line."""
        tries = [(radius + 0.5, side, False) for side in [(0, 0)] * may_cover + _SIDES]
        if is_wanted:  # The line crosses another label only as a last resort.
            tries += [(gap, side, crosses) for crosses in (False, True) for gap in _FAR_GAPS for side in _FAR_SIDES]
        x, y = dot.tolist()
        for number, (gap, (across, up), may_cross) in enumerate(tries):
            reach = gap / (math.hypot(across, up) or 1)
            dx, dy = across * reach + _sign(across) * width / 2, up * reach + _sign(up) * height / 2
            is_inside = width <= 2 * (x + dx) <= 2 * self._width - width
            if not (is_inside and height <= 2 * (y + dy) <= 2 * self._height - height):
                continue
            if (box := self._box(x + dx, y + dy, width / 2, height / 2)).any():
                continue
            edge = None if number < len(_SIDES) + may_cover else np.array([across * reach, up * reach])
            if edge is not None:
                if not may_cross and (self._taken[self._line(dot, dot + edge)] == _LABEL).any():
                    continue
                self.add_line(dot, dot + edge)
            box[:] = _LABEL
            return Placement((dx, dy), edge)
        return None

    def _box(self, x: float, y: float, half_width: float, half_height: float) -> NDArray[np.uint8]:
        def span(middle: float, half: float) -> slice:
            return slice(max(round((middle - half) * _CELLS_PER_POINT), 0), round((middle + half) * _CELLS_PER_POINT))

        return self._taken[span(x, half_width), span(y, half_height)]

    def _line(self, start: Point, end: Point) -> tuple[NDArray[np.intp], ...]:
        steps = np.linspace(start, end, math.ceil(math.dist(start, end) * _CELLS_PER_POINT) + 1)
        return tuple((steps * _CELLS_PER_POINT).astype(np.intp).T)


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
