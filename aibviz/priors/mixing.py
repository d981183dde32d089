"""The mixing law of a prior: the distribution of u = log(lambda), and integrals against it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from aibviz.arrays import Array, Indices, normalise
from aibviz.priors import quadrature
from aibviz.priors.parameters import Declared
from aibviz.priors.quadrature import Grid

FAR = 1e18  # how far the grid reaches into a tail that decays slower than any power of lambda

Kernel = Callable[[Array, Array], Array]  # (x, w) -> log kernel
Statistics = Callable[[Array, Array, Array], tuple[Array, ...]]  # (x, w, weights) -> one per row


def reach(slope: float) -> float:
    """How far a grid must go into a tail whose logarithm falls at this slope."""
    return min(FAR, 80 + 45 / max(slope, 1 / FAR))


@dataclass(frozen=True)
class MixingLaw(Declared):
    """A density of log lambda, atoms, or both."""

    def mixing_logpdf(self, u: Array) -> Array:
        """The log density of u = log(lambda), apart from any atoms."""
        return np.full(np.shape(u), -np.inf)

    @property
    def atoms(self) -> tuple[tuple[float, float], ...]:
        """(log lambda, weight) of each point mass; log lambda = -inf puts theta at zero."""
        return ()

    @property
    def tail_index(self) -> float:
        """a in P(lambda > x) ~ x^-a; infinite for lighter tails."""
        return math.inf

    @property
    def peak_index(self) -> float:
        """b in P(0 < lambda < x) ~ x^b; infinite where that vanishes faster."""
        return math.inf

    def draw_log_lambda(self, rng: np.random.Generator, size: Any) -> Array:
        """Draws from the prior, by inverting its distribution function."""
        shares = rng.random(size)
        edges, below = self._panels
        u = np.interp(shares, below, edges)
        if self.has_density:
            panel = np.clip(np.searchsorted(below, shares), 1, len(edges) - 1)
            start, stop = edges[panel - 1], edges[panel]
            for _ in range(4):  # Newton's method
                mass = below[panel - 1] + quadrature.panel_integrals(self.mixing_logpdf, start, u)
                slope = np.exp(self.mixing_logpdf(u)) + 1e-300
                u = np.clip(u - (mass - shares) / slope, start, stop)
        reached = 1.0
        for place, weight in self.atoms:
            u = np.where((reached - weight <= shares) & (shares < reached), place, u)
            reached -= weight
        return u

    @property
    def has_density(self) -> bool:
        return sum(weight for _, weight in self.atoms) < 1 - 1e-12

    @property
    def step(self) -> float:
        """A spacing in log lambda that resolves the density."""
        return _survey(self)[2]

    def grid(self, low: float = 0.0, high: float = 0.0) -> Grid:
        """A grid that holds the whole law and is even on [low, high] too."""
        first, last, _ = _survey(self)
        return Grid(
            min(low, first), max(high, last), reach(self.peak_index), reach(self.tail_index)
        )

    def mixing_cdf(self, u: Array) -> Array:
        """P(log lambda <= u)."""
        edges, below = self._panels
        inside = np.clip(u, edges[0], edges[-1])
        panel = np.searchsorted(edges, inside, side="right") - 1
        mass = below[panel] + quadrature.panel_integrals(self.mixing_logpdf, edges[panel], inside)
        return np.clip(mass + sum(weight * (place <= u) for place, weight in self.atoms), 0, 1)

    @cached_property
    def _panels(self) -> tuple[Array, Array]:
        grid = self.grid()
        edges, _ = grid.at(grid.steps(self.step))
        masses = quadrature.panel_integrals(self.mixing_logpdf, edges[:-1], edges[1:])
        return edges, np.concatenate([[0.0], masses.cumsum()])

    def integrate(
        self,
        kernel: Kernel,
        x: Array,
        shift: Array,
        grid: Grid,
        statistics: Statistics = lambda x, w, weights: (),
    ) -> list[Array]:
        """log E[kernel(x, w)] with w = u + shift, then statistics of the law tilted by it."""
        shape = np.broadcast_shapes(x.shape, shift.shape)
        xs, shifts = (np.broadcast_to(item, shape).reshape(-1, 1) for item in (x, shift))

        def shifted(rows: Indices, u: Array) -> Array:
            return u + (shifts[:1] if shift.size == 1 else shifts[rows])

        def log_kernel(rows: Indices, u: Array) -> Array:
            return kernel(xs[rows], shifted(rows, u))

        places, masses = np.array(self.atoms).reshape(-1, 2).T
        blocks = (
            quadrature.resolve(grid, self.mixing_logpdf, log_kernel, len(xs))
            if self.has_density
            else [(np.arange(len(xs)), np.empty((1, 0)), np.empty((len(xs), 0)))]
        )
        none = np.ones((0, 1))
        results = np.empty((1 + len(statistics(none, none, none)), len(xs)))
        for rows, u, terms in blocks:
            if places.size:
                terms = np.hstack([terms, np.log(masses) + log_kernel(rows, places[None])])
                u = np.hstack([u, np.tile(places, (len(u), 1))])
            weights, log_total = normalise(terms)
            results[:, rows] = log_total, *statistics(xs[rows], shifted(rows, u), weights)
        return [result.reshape(shape)[()] for result in results]


@lru_cache(maxsize=512)
def _survey(law: MixingLaw) -> tuple[float, float, float]:
    """Where the density bends too much for a stretched grid, and the spacing it needs."""
    u = np.sinh(np.linspace(-6, 6, 601))
    if not law.has_density:
        return -2.0, 2.0, 0.5
    height = np.maximum(law.mixing_logpdf(u), -1e6)
    height -= height.max()
    bend = np.abs(np.gradient(np.gradient(height, u), u)) * (height > -16)
    core = u[(bend * u**2 > 3) | (np.abs(u) < 3)]
    typical = np.average(bend, weights=np.exp(height) * np.gradient(u))
    # A large observation meets a tail of index a in a peak of curvature a + 1/2.
    typical = max(typical, law.tail_index + 0.5 if math.isfinite(law.tail_index) else 1.0)
    step = min(0.5, math.sqrt(1.1 / typical), math.sqrt(4.4 / max(bend.max(), 1.0)))
    return float(core[0]), float(core[-1]) + 1, step
