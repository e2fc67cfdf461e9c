"""The gradient of t-SNE (van der Maaten and Hinton 2008), with w_ij = 1 / (1 + |y_i - y_j|^2) and Z = sum w_ij:

    gradient_i / 4 = sum_j p_ij w_ij (y_i - y_j)  -  sum_j w_ij^2 (y_i - y_j) / Z
                     attraction                      repulsion

Repulsion is summed as Barnes and Hut do (van der Maaten 2014): a distant group of points acts as one.
The groups are the nodes of a balanced k-d tree, and each leaf fills a register, so its points walk the tree together.
Points are the columns of a 2 x n matrix.
"""

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats
from wordfield.compute.jit import kernel
from wordfield.compute.simd import LANES, broadcast, load, store

_THETA = 0.5  # A node acts as one point where its size is below this fraction of its distance.
_X, _Y, _MASS, _LEFT, _RIGHT, _BOTTOM, _TOP = range(7)  # A node's centre of mass, its count, and its bounding box.


class Repulsion:
    """A k-d tree over the points. It stays correct as they move, but slows down until `rebuild` is called."""

    def __init__(self, count: int) -> None:
        leaves = 1 << ((count - 1) // LANES).bit_length()
        self._order = np.arange(count)
        self._points = np.zeros((2, leaves * LANES), np.float32)
        self._sums = np.zeros((3, leaves * LANES), np.float32)
        self._nodes = np.zeros((2 * leaves, 7), np.float32)  # Node k has the children 2k and 2k + 1.

    def rebuild(self, points: Floats) -> None:
        """Split the points at the median of their longer side, recursively."""
        count, size = points.shape[1], self._points.shape[1]
        padded = np.full((2, size), np.nan, np.float32)  # NaN sorts last.
        padded[:, :count] = points
        order = np.arange(size)
        while size > LANES:
            groups = order.reshape(-1, size)
            grouped = padded.take(groups, axis=1)
            width, height = np.fmax.reduce(grouped, axis=2) - np.fmin.reduce(grouped, axis=2)
            along = np.where((width > height)[:, None], grouped[0], grouped[1])
            size //= 2
            order = np.take_along_axis(groups, np.argpartition(along, size, axis=1), axis=1).ravel()
        self._order = order[order < count]

    def __call__(self, points: Floats) -> Floats:
        """Return the repulsion term for each point."""
        count = points.shape[1]
        self._points[:, :count] = points.take(self._order, axis=1)
        _summarize_nodes(self._points, count, self._nodes)
        _repel(self._points, count, self._nodes, self._sums)
        total = self._sums[2, :count].sum(dtype=np.float64) - count  # Less each point's w with itself.
        forces = np.empty_like(points)
        forces[:, self._order] = self._sums[:2, :count] / np.float32(total)
        return forces


@kernel
def _summarize_nodes(points: Floats, count: int, nodes: Floats) -> None:
    leaves = len(nodes) // 2
    for k in range(2 * leaves - 1, 0, -1):
        x = y = mass = 0.0
        left = bottom = np.inf
        right = top = -np.inf
        if k >= leaves:
            for i in range((k - leaves) * LANES, min((k - leaves + 1) * LANES, count)):
                x, y, mass = x + points[0, i], y + points[1, i], mass + 1
                left, right = min(left, points[0, i]), max(right, points[0, i])
                bottom, top = min(bottom, points[1, i]), max(top, points[1, i])
        else:
            for child in range(2 * k, 2 * k + 2):
                weight = nodes[child, _MASS]
                x, y, mass = x + weight * nodes[child, _X], y + weight * nodes[child, _Y], mass + weight
                left, right = min(left, nodes[child, _LEFT]), max(right, nodes[child, _RIGHT])
                bottom, top = min(bottom, nodes[child, _BOTTOM]), max(top, nodes[child, _TOP])
        nodes[k, _X], nodes[k, _Y], nodes[k, _MASS] = x / max(mass, 1.0), y / max(mass, 1.0), mass
        nodes[k, _LEFT], nodes[k, _RIGHT], nodes[k, _BOTTOM], nodes[k, _TOP] = left, right, bottom, top


@kernel
def _repel(points: Floats, count: int, nodes: Floats, sums: Floats) -> None:
    """Fill the rows of `sums` with sum w^2 dx, sum w^2 dy and sum w."""
    leaves = len(nodes) // 2
    for first in range(0, count, LANES):
        own = leaves + first // LANES
        x, y = load(points, 0, first), load(points, 1, first)
        along_x = along_y = total = broadcast(0.0)
        k = 1
        while True:
            gap_x = max(nodes[own, _LEFT] - nodes[k, _X], nodes[k, _X] - nodes[own, _RIGHT], 0.0)
            gap_y = max(nodes[own, _BOTTOM] - nodes[k, _Y], nodes[k, _Y] - nodes[own, _TOP], 0.0)
            size = max(nodes[k, _RIGHT] - nodes[k, _LEFT], nodes[k, _TOP] - nodes[k, _BOTTOM], 0.0)
            # w is flat within a distance of 1, so a small node acts as one point even from close by.
            if size * size < _THETA**2 * (gap_x * gap_x + gap_y * gap_y + 0.25):
                dx, dy = x - nodes[k, _X], y - nodes[k, _Y]
                w = 1.0 / (1.0 + dx * dx + dy * dy)
                weight = w * nodes[k, _MASS]
                along_x, along_y, total = along_x + weight * w * dx, along_y + weight * w * dy, total + weight
            elif k < leaves:
                k *= 2
                continue
            else:
                for j in range((k - leaves) * LANES, min((k - leaves + 1) * LANES, count)):
                    dx, dy = x - points[0, j], y - points[1, j]
                    w = 1.0 / (1.0 + dx * dx + dy * dy)
                    along_x, along_y, total = along_x + w * w * dx, along_y + w * w * dy, total + w
            while k & 1:  # Climb out of each finished subtree, then go to its sibling.
                k >>= 1
            if k == 0:
                break
            k += 1
        store(sums, 0, first, along_x)
        store(sums, 1, first, along_y)
        store(sums, 2, first, total)


@kernel
def attract(points: Floats, starts: NDArray[np.uint32], others: NDArray[np.uint32], p: Floats, forces: Floats) -> None:
    """Fill `forces` with the attraction term, given p as compressed sparse rows."""
    for i in range(points.shape[1]):
        x, y = points[0, i], points[1, i]
        along_x = along_y = np.float32(0)
        for edge in range(starts[i], starts[i + 1]):
            dx, dy = x - points[0, others[edge]], y - points[1, others[edge]]
            pull = p[edge] / (np.float32(1) + dx * dx + dy * dy)
            along_x += pull * dx
            along_y += pull * dy
        forces[0, i], forces[1, i] = along_x, along_y
