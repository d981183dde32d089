"""The distribution of theta given its variance v, and what one observation does to it.

Everything takes w = log(v), which may be -inf: a point mass at zero. The noise is N(0, 1).
"""

from typing import Any

import numpy as np
from scipy import special

from aibviz.arrays import LOG_2PI, Array, softplus


class Normal:
    """theta ~ N(0, v), the component of a scale mixture of normals."""

    def logpdf(self, theta: Array, w: Array) -> Array:
        with np.errstate(divide="ignore", over="ignore"):
            return -0.5 * (LOG_2PI + w + np.exp(2 * np.log(np.abs(theta)) - w))

    def marginal_logpdf(self, y: Array, w: Array) -> Array:
        return -0.5 * (LOG_2PI + softplus(w)) - (0.5 * y * y) * special.expit(-w)

    def moments(self, y: Array, w: Array) -> tuple[Array, Array]:
        """The mean and variance of theta given y."""
        kept = special.expit(w)
        return kept * y, kept

    def draw(self, rng: np.random.Generator, size: Any) -> Array:
        """Draws at v = 1."""
        return rng.standard_normal(size)

    def draw_posterior(self, rng: np.random.Generator, y: Array, w: Array) -> Array:
        mean, variance = self.moments(y, w)
        return rng.normal(mean, np.sqrt(variance))


NORMAL = Normal()
