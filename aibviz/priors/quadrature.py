"""Integrals over u = log(lambda) by the trapezoid rule, which converges geometrically here.

The grid is even over a core and stretches exponentially beyond it, so a few dozen nodes hold
the mass that a small shape parameter puts at u = -10,000.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from aibviz.arrays import Array, Indices, normalise, softplus

STEP = 0.2
# A peak is resolved when the second difference of its logarithm is below this: error 5e-9.
MAX_BEND = 1.0
_MATTERS, _NEGLIGIBLE = 18.0, 45.0  # depths below the highest node, in log units
_REFINEMENT, _MAX_REFINEMENTS = 3, 16
_SHARING = 3  # rows share one set of nodes if it is under this many times as long as their own
_LEGENDRE = np.polynomial.legendre.leggauss(6)


@dataclass(frozen=True)
class Grid:
    """The map from an evenly spaced t to u: even on [low, high], reaching far on each side.

    At a `cliff`, which is (u, factor) within the even part, the nodes crowd by that factor.
    """

    low: float
    high: float
    reach_left: float
    reach_right: float
    cliff: tuple[float, float] | None = None

    @property
    def _room(self) -> float:
        """How much longer in t the crowding makes each side of the even part."""
        return math.log(2 * self.cliff[1]) if self.cliff else 0.0

    def steps(self, step: float) -> Array:
        start, stop = self.low - np.log(self.reach_left), self.high + np.log(self.reach_right)
        start, stop = start - self._room, stop + self._room
        return step * np.arange(np.floor(start / step), np.ceil(stop / step) + 1)

    def at(self, t: Array) -> tuple[Array, Array]:
        """u and du/dt."""
        room = self._room
        left, right = np.exp(self.low - room - t), np.exp(t - (self.high + room))
        u, slope = t - left + right, 1 + left + right
        if self.cliff:
            above, below = u - self.cliff[0] - room, self.cliff[0] - room - u
            u = self.cliff[0] + softplus(above) - softplus(below)
            slope *= expit(above) + expit(below)
        return u, slope


def resolve(
    grid: Grid,
    log_density: Callable[[Array], Array],
    log_kernel: Callable[[Indices, Array], Array],
    count: int,
    block: int = 256,
) -> Iterator[tuple[Indices, Array, Array]]:
    """Nodes for `count` integrals of density x kernel, each refined until its peaks are resolved.

    Yields (rows, u, log terms); the terms of a row sum to its integral.
    """

    def weigh(t: Array, step: float) -> tuple[Array, Array]:
        u, slope = grid.at(t)
        return u, log_density(u) + np.log(step * slope)

    shared = grid.steps(STEP)[None]
    shared_nodes = weigh(shared, STEP)
    for first in range(0, count, block):
        rows = np.arange(first, min(first + block, count))
        t, step, (u, log_weights) = shared, STEP, shared_nodes
        for level in range(_MAX_REFINEMENTS + 1):
            terms = log_weights + log_kernel(rows, u)
            depth = _depth(terms)
            bend = np.diff(depth, 2) * (depth[:, 1:-1] < _MATTERS)
            rough = (bend.max(axis=1) > MAX_BEND) & (level < _MAX_REFINEMENTS)
            rough &= terms.max(axis=1) > -1e12  # beyond this, rounding hides the peak's shape
            if not rough.any():
                yield rows, u, terms
                break
            if not rough.all():
                yield rows[~rough], u if len(u) == 1 else u[~rough], terms[~rough]
            kept = depth[rough] < _NEGLIGIBLE
            start, stop = kept.argmax(axis=1), kept.shape[1] - kept[:, ::-1].argmax(axis=1)
            origin = np.broadcast_to(t, depth.shape)[rough, start] - step
            cells = stop - start + 1
            union = round((origin / step + cells).max() - origin.min() / step)
            if union < _SHARING * cells.max():
                origin, cells = origin.min(keepdims=True), np.array(union)
            rows, step = rows[rough], step / _REFINEMENT
            t = origin[:, None] + step * np.arange(_REFINEMENT * cells.max() + 1)
            u, log_weights = weigh(t, step)


def log_integrals(
    grid: Grid,
    log_density: Callable[[Array], Array],
    log_kernel: Callable[[Indices, Array], Array],
    count: int,
) -> Array:
    """The logarithms of the integrals that `resolve` describes."""
    results = np.empty(count)
    # Rows come in order here, so those of a small block need much the same nodes.
    for rows, _, terms in resolve(grid, log_density, log_kernel, count, block=48):
        results[rows] = normalise(terms)[1]
    return results


def _depth(terms: Array) -> Array:
    top = terms.max(axis=1, keepdims=True)
    return np.minimum(np.where(np.isfinite(top), top, 0.0) - terms, 200.0)


def panel_integrals(log_density: Callable[[Array], Array], start: Any, stop: Any) -> Array:
    """The density's mass on each short interval [start, stop], by Gauss-Legendre."""
    nodes, weights = _LEGENDRE
    half = (stop - start) / 2
    return half * (
        np.exp(log_density((start + half)[..., None] + half[..., None] * nodes)) @ weights
    )
