"""With many means the posterior is narrower than the lattice, though its logarithm stays smooth.

So that logarithm is interpolated on a finer lattice. The fine weights are then handed back to the
coarse points by the same interpolation, which lets the coarse table serve for the estimates.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from aibviz.arrays import Array, Indices, normalise
from aibviz.inference.quadrature.grids import RESOLVED_MEANS, Grid

_DEGREE = 5
_MARGIN = 3  # coarse points around those that matter
_ACROSS = 14  # fine points across those that matter, at least


@dataclass(frozen=True, eq=False)
class Nodes:
    """Weighted points, which stand for the posterior of tau and what the prior learns."""

    points: Array  # (F, axes)
    weights: Array  # (F,)
    nearest: Indices  # (F,): the place of each one's nearest among the grid's rows in use
    of_rows: Array  # the weights that those rows take in their stead; some may be negative
    log_total: float
    tau_step: float


def unrefined(grid: Grid, rows: Indices, heights: Array) -> Nodes:
    weights, log_sum = normalise(heights)
    log_total = float(log_sum)
    return Nodes(
        grid.points[rows], weights, np.arange(len(rows)), weights, log_total, grid.tau_step
    )


@dataclass(frozen=True, eq=False)
class Box:
    """A block of a whole grid."""

    grid: Grid
    places: list[Indices]  # along each axis
    factors: list[int]  # how many times finer each axis is made

    @classmethod
    def around(cls, grid: Grid, rows: Indices, p: int) -> "Box":
        sizes = [len(axis) for axis in grid.axes]
        places = []
        factors = []
        for used, size in zip(np.unravel_index(rows, sizes, order="F"), sizes, strict=True):
            low = min(used.min() - _MARGIN, size - _DEGREE - 1)
            high = max(used.max() + _MARGIN, _DEGREE)
            places.append(np.arange(max(low, 0), min(high + 1, size)))
            factors.append(math.ceil(_ACROSS / (np.ptp(used) + 1)) if size > 1 else 1)
        # The posterior is a thin ridge, and one axis must be fine enough to cross it.
        factors[-1] = max(factors[-1], math.ceil(math.sqrt(p / RESOLVED_MEANS)))
        return cls(grid, places, factors)

    @property
    def rows(self) -> Indices:
        sizes = [len(axis) for axis in self.grid.axes]
        return np.ravel_multi_index(np.ix_(*self.places), sizes, order="F").ravel(order="F")

    def refined(self, heights: Array) -> Nodes:
        """From the log posterior at `rows`."""
        sizes = [len(it) for it in self.places]
        matrices = list(map(_interpolation, sizes, self.factors))
        coarse = heights.reshape(sizes, order="F") - heights.max()
        fine = along_each_axis(matrices, coarse[None])[0]
        top = fine.max()
        weights = np.exp(np.maximum(fine - top, -50))
        total = weights.sum()
        weights /= total
        of_rows = along_each_axis([it.T for it in matrices], weights[None]).ravel(order="F")

        in_order = weights.ravel(order="F")
        held = np.flatnonzero(in_order > 1e-10)
        steps = np.unravel_index(held, weights.shape, order="F")
        along = [step / factor for step, factor in zip(steps, self.factors, strict=True)]
        points = [
            np.interp(place[0] + position, np.arange(len(axis)), axis)
            for position, place, axis in zip(along, self.places, self.grid.axes, strict=True)
        ]
        nearest = np.ravel_multi_index(tuple(np.rint(along).astype(np.intp)), sizes, order="F")
        log_total = heights.max() + top + math.log(total / math.prod(self.factors))
        tau_step = self.grid.tau_step / self.factors[0]
        return Nodes(np.column_stack(points), in_order[held], nearest, of_rows, log_total, tau_step)


@lru_cache(maxsize=512)
def _interpolation(size: int, factor: int) -> Array:
    """The matrix that takes values at `size` even points to `factor` times as many."""
    if factor == 1:
        return np.eye(size)
    spline = scipy.interpolate.make_interp_spline(np.arange(size), np.eye(size), _DEGREE)
    return np.asarray(spline(np.arange((size - 1) * factor + 1) / factor))


def along_each_axis(matrices: list[Array], values: Array) -> Array:
    """Apply a matrix along each axis but the first, which counts the posteriors."""
    for matrix in matrices:  # each product sends its axis to the back, so they end in order
        flat = values.reshape(*values.shape[:2], -1)
        values = (flat.mT @ matrix.mT).reshape(len(values), *values.shape[2:], -1)
    return values
