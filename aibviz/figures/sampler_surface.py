"""Contours of a density, as plain curves: Plotly's own would lie under the chains' points, and
vanish when those move."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special
from scipy.interpolate import RectBivariateSpline

from aibviz.arrays import Array

_Edge = tuple[tuple[int, int], tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Surface:
    """A log density on an even grid, shape (y, x), whose largest value is about 0."""

    x: Array
    y: Array
    log_density: Array

    def refined(self, nodes: int = 150) -> Self:
        spline = RectBivariateSpline(self.y, self.x, np.maximum(self.log_density, -60))
        x, y = (np.linspace(side[0], side[-1], nodes) for side in (self.x, self.y))
        return type(self)(x, y, spline(y, x))

    def level(self, mass: float) -> float:
        """The height of the contour that holds this much of the posterior."""
        heights = np.sort(self.log_density, axis=None)[::-1]
        return float(np.interp(mass, np.cumsum(special.softmax(heights)), heights))

    def contour(self, mass: float) -> tuple[Array, Array]:
        """x and y by marching squares, with a gap after each loop."""
        height = np.pad(self.log_density - self.level(mass), 1, constant_values=-1)
        x, y = (np.pad(side, 1, mode="edge") for side in (self.x, self.y))
        following = _crossings(height > 0)
        points: list[Array] = []
        while following:
            edge, first = next(iter(following)), len(points)
            while edge in following:
                edge = inner, outer = following.pop(edge)
                share = height[inner] / (height[inner] - height[outer])
                ends = np.array([[x[column], y[row]] for row, column in edge])
                points.append([1 - share, share] @ ends)
            points += [points[first], np.full(2, np.nan)]
        across, up = np.transpose(points)
        return across, up


def _crossings(inside: np.ndarray) -> dict[_Edge, _Edge]:
    """For each grid edge (inner node, outer node) that the contour crosses, the next one."""
    count = 1 * inside[:-1, :-1] + inside[:-1, 1:] + inside[1:, 1:] + inside[1:, :-1]
    following: dict[_Edge, _Edge] = {}
    for i, j in np.argwhere(count % 4).tolist():
        corners = [(i, j), (i, j + 1), (i + 1, j + 1), (i + 1, j)]
        sides = list(zip(corners, corners[1:] + corners[:1], strict=True))
        leaving = [(a, b) for a, b in sides if inside[a] and not inside[b]]
        entering = [(b, a) for a, b in sides if inside[b] and not inside[a]]
        following |= dict(zip(leaving, entering, strict=True))
    return following
