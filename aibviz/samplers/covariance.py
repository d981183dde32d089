"""A mean vector with unknown covariance: theta ~ N(0, tau^2 L diag(lambda) L'), Sigma = L L'.

Sigma is InverseWishart(p + 1, diag(A)) with Jeffreys priors on A. Given A, theta and the rows of
L^-1 integrate out, and each local variance is left with a Student t likelihood of its own.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from aibviz.arrays import Array
from aibviz.samplers.blas import (
    add_multiple,
    assign,
    cholesky,
    dot,
    forward,
    gram,
    solve_rows,
)
from aibviz.samplers.collapsed import Chain, CollapsedSampler
from aibviz.samplers.evidence import SEPARATE, Evidence, new_factor
from aibviz.samplers.jit import kernel
from aibviz.samplers.scales import Scales, update_scales


@dataclass(frozen=True, eq=False)
class CovarianceSampler(CollapsedSampler):
    n: int
    mean: Array
    scatter: Array  # about the mean

    @property
    def precisions(self) -> Array:
        return np.full(len(self.mean), float(self.n))

    @property
    def cost(self) -> float:
        return 2e-5 + 1e-6 * len(self.mean) + 5e-10 * len(self.mean) ** 3

    def start_rest(self, rng: Generator, scales: Scales) -> Array:
        """A."""
        return self.scatter.diagonal() / self.n * np.exp(rng.uniform(-1, 1, len(self.mean)))

    def run(self, chain: Chain, rng: Generator, gains: Array) -> dict[str, Array]:
        drawn = _run(rng, self.n, self.mean, self.scatter, chain.scales, chain.rest, gains)
        return dict(zip(("hyper", "log_lambda", "theta", "sd", "correlation"), drawn, strict=True))


@kernel
def factor_with(scatter: Array, A: Array) -> Array:
    """The Cholesky factor of scatter + diag(A), with zeros below its diagonal."""
    factor = np.zeros(scatter.shape)
    for i in range(len(A)):
        assign(factor[i, i:], scatter[i, i:])
        factor[i, i] += A[i]
    cholesky(factor)
    return factor


@kernel
def draw_scales_of_wishart(rng: Generator, precision_diagonal: Array, A: Array) -> None:
    for j in range(len(A)):
        A[j] = 2 * rng.standard_gamma((len(A) + 1) / 2) / precision_diagonal[j]


@kernel
def _run(
    rng: Generator, n: int, mean: Array, scatter: Array, state: Scales, A: Array, gains: Array
) -> tuple[Array, Array, Array, Array, np.ndarray]:
    draws, p = len(gains), len(mean)
    hyper, u = np.empty((draws, 3)), np.empty((draws, p))
    theta, sd = np.zeros((draws, p)), np.empty((draws, p))
    correlation, square = np.empty((draws, p, p), np.float32), np.empty((p, p))
    evidence = Evidence(SEPARATE, np.empty((1, p)), np.empty(p), np.empty(p), 0.0, 0.0)
    factor, spare = new_factor(evidence), new_factor(evidence)
    for d in range(draws):
        triangle, white, earlier = factor_with(scatter, A), mean.copy(), 1.0
        forward(triangle, white)
        for i in range(p):
            evidence.matrix[0, i], evidence.precisions[i] = n + i + 2, n / earlier
            evidence.vector[i] = (n + i + 2) * n * white[i] ** 2 / earlier
            earlier += n * white[i] ** 2
        update_scales(rng, evidence, state, factor, spare, 1.0, gains[d])

        inverse, rotated = np.zeros((p, p)), np.empty(p)  # L^-1, and L^-1 theta
        for i in range(p):
            kappa, row = 1 / (1 + n * state.v[i]), inverse[i, : i + 1]
            kept = n * state.v[i] * kappa
            _draw_row(rng, white[: i + 1], n * kappa, n + i + 2, row)
            rotated[i] = kept * dot(row, white) + math.sqrt(kept / n) * rng.standard_normal()
        solve_rows(triangle, inverse, False)
        root, diagonal = np.zeros((p, p)), np.zeros(p)  # L, and the diagonal of Sigma^-1
        for i in range(p):
            for j in range(p):
                diagonal[j] += inverse[i, j] ** 2
        draw_scales_of_wishart(rng, diagonal, A)

        for i in range(p):
            root[i, i] = 1.0
            for j in range(p):
                square[j, i] = inverse[i, j]
        solve_rows(square, root, False)
        for i in range(p):
            theta[d, i], sd[d, i] = dot(root[i], rotated), math.sqrt(dot(root[i], root[i]))
            for j in range(p):
                root[i, j] /= sd[d, i]
        gram(root, True, square)
        for i in range(p):
            for j in range(p):
                correlation[d, i, j] = square[min(i, j), max(i, j)]
        assign(hyper[d], state.hyper)
        assign(u[d], state.u)
    return hyper, u, theta, sd, correlation


@kernel
def _draw_row(rng: Generator, white: Array, weight: float, degrees: int, row: Array) -> None:
    """From the density e_last^(degrees - 1) exp(-(e'e + weight (white'e)^2) / 2)."""
    head, last = white[:-1], white[-1]
    spread = 1 + weight * dot(head, head)
    row[-1] = math.sqrt(2 * rng.standard_gamma(degrees / 2) / (1 + weight * last**2 / spread))
    for j in range(len(head)):
        row[j] = rng.standard_normal()
    pull = dot(head, row) / (spread + math.sqrt(spread)) + last * row[-1] / spread
    add_multiple(row[:-1], -weight * pull, head)
