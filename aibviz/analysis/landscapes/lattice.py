"""Nodes for tau, sigma and the target that serve every inverted beta at once.

They need only resolve the log likelihood of one mean, but must reach wherever any prior leads.
"""

import math
from typing import NamedTuple

import numpy as np

from aibviz.arrays import Array
from aibviz.inference.quadrature.grids import sigmas_for
from aibviz.samplers.means.model import MeansModel

_S_STEP = 0.6
_S_STRETCH = 3.0  # beyond its even part, the spacing grows by a factor e in this much
_S_EVEN_FROM = -14.0
_S_REACH = (-1200.0, 40.0)  # beyond the even part: a tiny a is offset by a tau near exp(-1 / a)
_SIGMA_STEP = 0.15
_MOST_TARGETS = 160


class Nodes(NamedTuple):
    values: Array
    log_weights: Array  # the prior density, times the width of a step

    @classmethod
    def fixed(cls, value: float) -> "Nodes":
        return cls(np.array([value]), np.zeros(1))


class Variances(NamedTuple):
    """A lattice of s = log(tau^2 / c^2), which is even up to `top` and stretches on each side."""

    top: float

    @property
    def _t(self) -> Array:
        left, right = _S_STRETCH * np.log(np.abs(_S_REACH) / _S_STRETCH)
        return np.arange(_S_EVEN_FROM - left, self.top + right, _S_STEP)

    def _at(self, t: Array) -> tuple[Array, Array]:
        """s and ds/dt."""
        left = np.exp((_S_EVEN_FROM - t) / _S_STRETCH)
        right = np.exp((t - self.top) / _S_STRETCH)
        return t + _S_STRETCH * (right - left), 1 + left + right

    @property
    def s(self) -> Array:
        return self._at(self._t)[0]

    def positions(self, s: Array) -> Array:
        """In steps of the lattice, by Newton's method; at an end for what lies beyond it."""
        nodes = self.s
        s = np.clip(s, nodes[0], nodes[-1])
        t = np.interp(s, nodes, self._t)
        for _ in range(3):
            reached, slope = self._at(t)
            t += (s - reached) / slope
        return (t - self._t[0]) / _S_STEP

    def log_taus(self, model: MeansModel, c: float) -> Nodes:
        """The log tau that puts a mean with standard error c at each node."""
        s, slope = self._at(self._t)
        values = s / 2 + math.log(c)
        return Nodes(values, model.tau_prior.logpdf(values) + np.log(_S_STEP * slope / 2))


def log_sigmas(model: MeansModel) -> Nodes:
    """From a sigma that the means pull down, to one that explains them all away."""
    if not model.degrees:
        return Nodes.fixed(0.0)
    lowest, highest = sigmas_for(model, everywhere=True).logs[[0, -1]]
    values = np.arange(lowest - 3 * _SIGMA_STEP, highest + 4 * _SIGMA_STEP, _SIGMA_STEP)
    count = model.degrees + len(model.x)
    from_replicates = -count * values - model.degrees * np.expm1(-2 * values) / 2
    return Nodes(values, from_replicates + math.log(_SIGMA_STEP))


def targets(model: MeansModel) -> Nodes:
    """Closest near the median, which is at zero, and far beyond the data if they are few."""
    if not model.learn_target:
        return Nodes.fixed(0.0)
    small_c = float(np.quantile(model.c, 0.05))
    spread = float(np.quantile(np.abs(model.x), 0.75) + np.median(model.c))
    knee = spread * min(1, 5 / len(model.x) ** 0.5)
    reach = (np.abs(model.x).max() + model.c.max()) * 1e4 ** (1 / len(model.x))
    end = math.asinh(reach / knee) + 0.5
    most = _MOST_TARGETS // 2 if model.degrees else _MOST_TARGETS
    step = max(min(0.4 * small_c / spread, 0.15), 2 * end / most)
    t = np.arange(-end, end + step, step)
    return Nodes(knee * np.sinh(t), np.log(step * knee * np.cosh(t)))
