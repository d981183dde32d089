"""The inverted beta with hyperpriors on M = a + b and N = a / M."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special

from aibviz.arrays import Array, log_gamma_draws, softplus
from aibviz.priors import laws
from aibviz.priors.base import AdaptivePrior
from aibviz.priors.parameters import parameter


@dataclass(frozen=True)
class LearnedInvertedBeta(AdaptivePrior):
    """M ~ Gamma(M_shape, M_rate) and N ~ Beta(N_alpha, N_beta); `free` is (log M, logit N)."""

    learned = ("M", "N")

    M_shape: float = parameter(2, 0.5, 20, "M shape", "Shape of the gamma prior on M = a + b.")
    M_rate: float = parameter(1, 0.2, 10, "M rate", "Rate of the gamma prior on M = a + b.")
    N_alpha: float = parameter(1, 0.5, 20, "N α", "Larger values favour strong shrinkage.")
    N_beta: float = parameter(1, 0.5, 20, "N β", "Larger values favour weak shrinkage.")

    @property
    def tail_index(self) -> float:
        return 0.0

    @property
    def peak_index(self) -> float:
        return 0.0

    def shape_values(self, free: Array) -> tuple[Array, Array]:
        return np.exp(free[..., 0]), special.expit(free[..., 1])

    def exponents(self, free: Array) -> tuple[Array, Array]:
        """a and b, each exact when N rounds to 0 or 1."""
        M, N = self.shape_values(free)
        return M * N, M * special.expit(-free[..., 1])

    def shape_logpdf(self, free: Array) -> Array:
        of_M = laws.log_gamma(free[..., 0], self.M_shape, self.M_rate)
        return of_M + laws.log_inverted_beta(free[..., 1], self.N_beta, self.N_alpha)

    def hyper_logpdf(self, M: Array, N: Array) -> Array:
        """The log prior density of (M, N)."""
        free = np.stack(np.broadcast_arrays(np.log(M), special.logit(N)), axis=-1)
        return self.shape_logpdf(free) - np.log(M * N * (1 - N))

    def draw_shape(self, rng: np.random.Generator, size: Any) -> Array:
        log_M = log_gamma_draws(rng, self.M_shape, size) - math.log(self.M_rate)
        logit_N = laws.log_inverted_beta_draws(rng, self.N_beta, self.N_alpha, size)
        return np.stack([log_M, logit_N], axis=-1)

    def conditional_logpdf(self, u: Array, free: Array) -> Array:
        return laws.log_inverted_beta(u, *self.exponents(free[:, None]))

    def draw_log_lambda(self, rng: np.random.Generator, size: Any) -> Array:
        return laws.log_inverted_beta_draws(rng, *self.exponents(self.draw_shape(rng, size)), size)

    def mixing_logpdf(self, u: Array) -> Array:
        # The inverted-beta density is exp(-a softplus(u)) exp(-b softplus(-u)) / B(a, b),
        # so its average over a grid of (a, b) is a product of matrices.
        nodes, weights = _exponent_grid(self)
        by_a, by_b = (np.exp(-np.minimum(softplus(v)[..., None] * nodes, 300)) for v in (u, -u))
        with np.errstate(divide="ignore"):
            return np.log(np.vecdot(by_a @ weights, by_b))


@lru_cache(maxsize=16)
def _exponent_grid(prior: LearnedInvertedBeta) -> tuple[Array, Array]:
    """Nodes for both a and b, and the prior mass of each pair divided by B(a, b)."""
    usual, largest = special.gammainccinv(prior.M_shape, [1e-4, 1e-13]) / prior.M_rate
    step = 0.9 / math.sqrt(usual / 4 + prior.M_shape + prior.N_alpha + prior.N_beta)
    logs = np.arange(math.log(largest), -46, -step)
    log_a, log_b = logs[:, None], logs
    free = np.stack([np.logaddexp(log_a, log_b), log_a - log_b], axis=-1)  # Jacobian 1
    log_weights = prior.shape_logpdf(free) - special.betaln(np.exp(log_a), np.exp(log_b))
    return np.exp(logs), step**2 * np.exp(np.maximum(log_weights, -300))
