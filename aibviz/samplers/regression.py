"""Regression: the scales with the coefficients integrated out, then sigma and the coefficients."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from aibviz.arrays import Array
from aibviz.samplers.blas import assign
from aibviz.samplers.collapsed import Chain, CollapsedSampler
from aibviz.samplers.evidence import (
    TALL,
    WIDE,
    Evidence,
    Factor,
    draw_coefficients,
    new_factor,
    refresh,
)
from aibviz.samplers.jit import kernel
from aibviz.samplers.scales import Scales, update_scales


def regression_evidence(X: Array, y: Array, degrees: int) -> Evidence:
    """For y ~ N(X beta, sigma^2), with `degrees` degrees of freedom in y."""
    wide = X.shape[1] > len(X)
    matrix, vector = (np.ascontiguousarray(X.T), y.copy()) if wide else (X.T @ X, y @ X)
    precisions = np.einsum("ij,ij->j", X, X)
    return Evidence(
        WIDE if wide else TALL, matrix, vector, precisions, float(y @ y), float(degrees)
    )


@dataclass(frozen=True, eq=False)
class RegressionSampler(CollapsedSampler):
    evidence: Evidence

    @property
    def precisions(self) -> Array:
        return self.evidence.precisions

    @property
    def cost(self) -> float:
        p, size = self.evidence.matrix.shape
        return 1e-5 + p * (8e-7 + 2.5e-10 * size**2)

    def start_rest(self, rng: Generator, scales: Scales) -> tuple[float, Factor]:
        """Sigma, and the factor that describes the scales."""
        factor = new_factor(self.evidence)
        refresh(self.evidence, scales.v, factor)
        return math.sqrt(factor.residual[0] / self.evidence.degrees), factor

    def run(self, chain: Chain, rng: Generator, gains: Array) -> dict[str, Array]:
        sigma, factor = chain.rest
        factor, *drawn = _run(rng, self.evidence, chain.scales, sigma, factor, gains)
        chain.rest = drawn[2][-1], factor
        return dict(zip(("hyper", "log_lambda", "sigma", "theta", "noise"), drawn, strict=True))


@kernel
def _run(
    rng: Generator, evidence: Evidence, state: Scales, sigma: float, factor: Factor, gains: Array
) -> tuple[Factor, Array, Array, Array, Array, Array]:
    """The last result is a standard normal for each draw, from which to make an intercept."""
    draws, p = len(gains), len(state.u)
    hyper, u = np.empty((draws, 3)), np.empty((draws, p))
    sigmas, beta, noise = np.empty(draws), np.empty((draws, p)), np.empty(draws)
    spare = new_factor(evidence)
    for d in range(draws):
        factor, spare = update_scales(rng, evidence, state, factor, spare, sigma, gains[d])
        sigma = math.sqrt(factor.residual[0] / (2 * rng.standard_gamma(evidence.degrees / 2)))
        sigmas[d], noise[d] = sigma, rng.standard_normal()
        draw_coefficients(rng, evidence, state.v, factor, sigma, beta[d])
        assign(hyper[d], state.hyper)
        assign(u[d], state.u)
    return factor, hyper, u, sigmas, beta, noise
