"""A prior whose density of kappa passes through five points.

A beta density gives the two ends their power laws. Four smooth steps in its logarithm, one between
each pair of points, bend it through them. The steps are bounded, so the prior is always proper.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from scipy import special

from aibviz.arrays import Array, normalise
from aibviz.priors import laws, recipes
from aibviz.priors.drawing import Drawable
from aibviz.priors.parameters import parameter
from aibviz.priors.quadrature import Grid
from aibviz.priors.recipes import Recipe

# Here the horseshoe's density is exactly as 2 : 0.7 : 0.56 : 0.7 : 2.
KAPPAS = {"h1": 0.02, "h2": 0.2, "h3": 0.5, "h4": 0.8, "h5": 0.98}
# Below this, raising an outer point would send so much mass into the pole that the point sank.
LEAST_INDEX = 0.25

_KAPPA = np.array(list(KAPPAS.values()))
_LOG_LAMBDA = -special.logit(_KAPPA)
_STEP_CENTRES = (_LOG_LAMBDA[1:] + _LOG_LAMBDA[:-1]) / 2
_STEP_WIDTHS = -np.diff(_LOG_LAMBDA) / 4

# One trapezoid rule resolves every drawing. A drag normalises about ten of them a frame.
_SPACING = 0.07
_GRID = Grid(-10, 10, 200, 200)
_NODES, _STRETCH = _GRID.at(_GRID.steps(_SPACING))


def _height(default: float, label: str, help: str) -> Any:
    return parameter(default, 0.001, 1000, label, help, slider=(0.02, 20))


@dataclass(frozen=True)
class Drawn(Drawable):
    name = "drawn"
    title = "Drawn"
    source = "Your own drawing; the heights 2, 0.7, 0.56, 0.7, 2 give the horseshoe"
    color = "#9030f0"
    dash = "solid"
    formula = (
        r"p(\kappa) \propto \kappa^{a-1} (1 - \kappa)^{b-1} e^{g(\kappa)}, \quad "
        r"g \text{ bounded}, \quad p(\kappa_j) \propto h_j"
    )
    handles = MappingProxyType(KAPPAS)

    h1: float = _height(2, "h₁", "Relative height at κ = 0.02. Higher gives heavier tails.")
    h2: float = _height(0.7, "h₂", "Relative height at κ = 0.2: signals that are shrunk a little.")
    h3: float = _height(1.5, "h₃", "Relative height at κ = 0.5: signals that are halved.")
    h4: float = _height(0.7, "h₄", "Relative height at κ = 0.8: signals that are shrunk a lot.")
    h5: float = _height(2, "h₅", "Relative height at κ = 0.98. Higher sharpens the peak at zero.")

    @property
    def tail_index(self) -> float:
        return _index(self.h1, self.h2)

    @property
    def peak_index(self) -> float:
        return _index(self.h5, self.h4)

    def mixing_logpdf(self, u: Array) -> Array:
        return self._unnormalised(u) - self._log_mass

    def _unnormalised(self, u: Array) -> Array:
        return self._beta(u) + _steps(u) @ self._rises

    def _beta(self, u: Array) -> Array:
        return laws.log_inverted_beta(u, self.tail_index, self.peak_index)

    @cached_property
    def _rises(self) -> Array:
        """The size of each step, such that neighbouring points have their heights' ratio."""
        heights = np.array([getattr(self, name) for name in KAPPAS])
        wanted = np.log(heights * _KAPPA * (1 - _KAPPA))  # as a density of log lambda
        missing = wanted - self._beta(_LOG_LAMBDA)
        return np.linalg.solve(np.diff(_steps(_LOG_LAMBDA), axis=0), np.diff(missing))

    @cached_property
    def _log_mass(self) -> float:
        _, log_mass = normalise(self._unnormalised(_NODES) + np.log(_SPACING * _STRETCH))
        return float(log_mass)

    @property
    def recipe(self) -> Recipe:
        steps = zip(self._rises, _STEP_CENTRES, _STEP_WIDTHS, strict=True)
        tilt = " + ".join(
            f"{rise:.8g} * sigmoid((log_lambda - {centre:.8g}) / {width:.8g})"
            for rise, centre, width in steps
        )
        tilt = tilt.replace("+ -", "- ").replace("- -", "+ ")
        return replace(recipes.inverted_beta(self.tail_index, self.peak_index), log_factor=tilt)


def _steps(u: Array) -> Array:
    """Each step's share of its rise at u, along a new last axis."""
    return special.expit((np.asarray(u)[..., None] - _STEP_CENTRES) / _STEP_WIDTHS)


def _index(outer: float, inner: float) -> float:
    """The a of the Beta(a, a) density that has these heights at the two points nearest an end."""
    spread = _KAPPA * (1 - _KAPPA)
    index = 1 + math.log(inner / outer) / math.log(spread[1] / spread[0])
    # Rounded, since much turns on whether an index is exactly 1/2 or 1.
    return max(round(index, 9), LEAST_INDEX)
