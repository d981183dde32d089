"""What every prior offers, derived from its mixing law. Sigma is 1, with one observation."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from aibviz import checks
from aibviz.arrays import Array
from aibviz.priors.components import NORMAL, Normal
from aibviz.priors.mixing import FAR, MixingLaw, Statistics

MAX_OBSERVATION = 1e12


@dataclass(frozen=True)
class Prior(MixingLaw):
    """theta | lambda, tau ~ N(0, tau^2 lambda), with lambda from the declared mixing law."""

    formula: ClassVar[str]  # LaTeX
    source: ClassVar[str]
    learned: ClassVar[tuple[str, ...]] = ()  # shape parameters that a fit learns

    @property
    def component(self) -> Normal:
        return NORMAL

    @property
    def has_pole(self) -> bool:
        """Whether the density of theta is unbounded at zero."""
        return self.peak_index <= 0.5

    @property
    def code(self) -> str:
        values = "".join(f", {key}={value!r}" for key, value in self.values.items())
        return f"aibviz.get_prior({self.name!r}{values})".replace("'", '"')

    def theta_logpdf(self, theta: ArrayLike, tau: ArrayLike = 1.0) -> Array:
        """The log density of theta, apart from any atom at zero."""
        shift = log_variance(tau)
        theta = np.abs(checks.finite_array("theta", theta))
        return (self.unit_logpdf(theta * np.exp(-shift / 2)) - shift / 2)[()]

    def unit_logpdf(self, size: Array) -> Array:
        """`theta_logpdf` at |theta| = size and tau = 1. Declare it where it has a closed form."""

        def kernel(theta: Array, w: Array) -> Array:
            off_zero = np.isfinite(w)
            return np.where(
                off_zero, self.component.logpdf(theta, np.where(off_zero, w, 0)), -np.inf
            )

        places = 2 * np.log(size[size > 0])
        grid = self.grid(places.min(initial=0) - 4, places.max(initial=0) + 3)
        at_zero = size == 0
        if at_zero.any() and not self.has_pole:
            grid = replace(grid, reach_left=min(FAR, 80 + 45 / (self.peak_index - 0.5)))
        pole = at_zero & self.has_pole
        [result] = self.integrate(kernel, np.where(pole, 1.0, size), np.zeros(()), grid)
        return np.where(pole, np.inf, result)

    def theta_pdf(self, theta: ArrayLike, tau: ArrayLike = 1.0) -> Array:
        return np.exp(self.theta_logpdf(theta, tau))

    def kappa_logpdf(self, kappa: ArrayLike, tau: ArrayLike = 1.0) -> Array:
        """The log density of kappa = 1 / (1 + tau^2 lambda); at 0 and 1, its limit."""
        kappa = checks.finite_array("kappa", kappa)
        w = np.clip(-special.logit(np.clip(kappa, 0, 1)), -1e4, 1e4)
        result = self.mixing_logpdf(w - log_variance(tau))
        result = result - special.log_expit(w) - special.log_expit(-w)
        for end, index in ((0, self.tail_index), (1, self.peak_index)):
            if index != 1:
                result = np.where(kappa == end, np.inf if index < 1 else -np.inf, result)
        return np.where((kappa < 0) | (kappa > 1), -np.inf, result)[()]

    def kappa_pdf(self, kappa: ArrayLike, tau: ArrayLike = 1.0) -> Array:
        return np.exp(self.kappa_logpdf(kappa, tau))

    def kappa_cdf(self, kappa: ArrayLike, tau: ArrayLike = 1.0) -> Array:
        """P(the shrinkage factor <= kappa), atoms included."""
        kappa = np.clip(checks.finite_array("kappa", kappa), 0, 1)
        u = -special.logit(kappa) - log_variance(tau)
        return np.where(kappa == 1, 1.0, 1 - self.mixing_cdf(np.nextafter(u, -np.inf)))[()]

    def marginal_logpdf(self, y: ArrayLike, tau: ArrayLike = 1.0) -> Array:
        """The log density of y = theta + N(0, 1)."""
        return self.observe(y, tau, lambda y, w, weights: ())[0]

    def marginal_pdf(self, y: ArrayLike, tau: ArrayLike = 1.0) -> Array:
        return np.exp(self.marginal_logpdf(y, tau))

    def posterior_mean(self, y: ArrayLike, tau: ArrayLike = 1.0) -> Array:
        def mean(y: Array, w: Array, weights: Array) -> tuple[Array]:
            return (np.vecdot(weights, self.component.moments(y, w)[0]),)

        return self.observe(y, tau, mean)[1]

    def posterior_sd(self, y: ArrayLike, tau: ArrayLike = 1.0) -> Array:
        def variance(y: Array, w: Array, weights: Array) -> tuple[Array]:
            means, variances = self.component.moments(y, w)
            spread = means - np.vecdot(weights, means)[:, None]
            return (np.vecdot(weights, variances + spread**2),)

        return np.sqrt(self.observe(y, tau, variance)[1])

    def observe(self, y: ArrayLike, tau: ArrayLike, statistics: Statistics) -> list[Array]:
        """The log marginal of y, then statistics of w = log(tau^2 lambda) given y."""
        y, shift = checks.finite_array("y", y), log_variance(tau)
        largest = checks.number("|y|", np.abs(y).max(initial=0), 0, MAX_OBSERVATION)
        width = math.log1p(largest**2)
        grid = self.grid(-width - 1 - shift.max(initial=0), width + 2 - shift.min(initial=0))
        return self.integrate(self.component.marginal_logpdf, y, shift, grid, statistics)

    def draw_theta(self, rng: np.random.Generator, size: Any, tau: float = 1.0) -> Array:
        """Draws of theta from the prior."""
        with np.errstate(over="ignore"):
            scale = np.exp((self.draw_log_lambda(rng, size) + log_variance(tau)) / 2)
            return scale * self.component.draw(rng, size)


@dataclass(frozen=True)
class AdaptivePrior(Prior):
    """A prior whose coordinates share shape parameters, which a fit learns.

    Samplers see the shape as `free`, an unconstrained array whose last axis follows `learned`.
    The curves are those of one coordinate, with the shape integrated out.
    """

    def shape_values(self, free: Array) -> tuple[Array, ...]:
        """The learned parameters."""
        raise NotImplementedError

    def shape_logpdf(self, free: Array) -> Array:
        """The log prior density of `free`."""
        raise NotImplementedError

    def hyper_logpdf(self, *values: Array) -> Array:
        """The log prior density of the learned parameters themselves."""
        raise NotImplementedError

    def draw_shape(self, rng: np.random.Generator, size: Any) -> Array:
        """Draws of `free` from the prior."""
        raise NotImplementedError

    def conditional_logpdf(self, u: Array, free: Array) -> Array:
        """The log density of u, shape (draws, nodes), given `free`, shape (draws, learned)."""
        raise NotImplementedError

    def exponents(self, free: Array) -> tuple[Array, Array]:
        """The tail index and the peak index of each conditional law."""
        raise NotImplementedError


def log_variance(tau: ArrayLike) -> Array:
    return 2 * np.log(checks.positive_array("tau", tau))
