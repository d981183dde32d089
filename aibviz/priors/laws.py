"""Log densities of the logarithm of a variable: the parts from which priors are declared."""

from typing import Any

import numpy as np
from scipy import special

from aibviz.arrays import Array, log_gamma_draws


def log_gamma(u: Array, shape: Any, rate: Any = 1.0) -> Array:
    """exp(u) ~ Gamma(shape, rate)."""
    scaled = u + np.log(rate)
    with np.errstate(over="ignore"):
        return shape * scaled - np.exp(scaled) - special.gammaln(shape)


def log_inverted_beta(u: Array, a: Any, b: Any) -> Array:
    """exp(u) ~ IB(a, b)."""
    slope = np.where(u > 0, -a, b)
    return slope * u - (a + b) * np.log1p(np.exp(-np.abs(u))) - special.betaln(a, b)


def log_inverted_beta_draws(rng: np.random.Generator, a: Any, b: Any, size: Any) -> Array:
    return log_gamma_draws(rng, b, size) - log_gamma_draws(rng, a, size)
