"""The likelihood of the prior variances v = tau^2 lambda, with the coefficients integrated out.

It comes in three forms, so that one set of updates serves every model:

TALL      regression through X'X, at a cost that does not depend on n
WIDE      regression through I + X V X', in blocks of columns, at a cost linear in p
SEPARATE  coordinates that each have a Student t likelihood of their own
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from aibviz.arrays import Array
from aibviz.samplers.blas import (
    add_multiple,
    backward,
    cholesky,
    dot,
    forward,
    gram,
    inverse_diagonal,
    solve_rows,
)
from aibviz.samplers.jit import kernel

TALL, WIDE, SEPARATE = range(3)
MAX_SIGNAL = 1e14  # v x'x; beyond it the unit noise is lost in rounding, so the prior ends there
NEGLIGIBLE = 1e-14


class Evidence(NamedTuple):
    form: int
    matrix: Array  # TALL: X'X. WIDE: X', (p, n). SEPARATE: (1, p) degrees of freedom
    vector: Array  # TALL: X'y. WIDE: y. SEPARATE: squared z-scores
    precisions: Array  # (p,): x'x
    total: float  # y'y
    degrees: float  # of an unknown sigma, which is integrated out; 0 if sigma is 1


class Factor(NamedTuple):
    """Workspace, which `evaluate` leaves describing one v."""

    grams: Array  # WIDE: X V X' for each block
    triangle: Array  # the Cholesky factor of I + D X'X D, or of I + X V X'
    solved: Array  # the response, solved through it
    residual: Array  # (1,): y' (I + X V X')^-1 y


@kernel
def block_size(evidence: Evidence) -> int:
    p, n = evidence.matrix.shape
    return min(p, max(24, min(2 * n // 3, 96))) if evidence.form == WIDE else len(evidence.vector)


@kernel
def new_factor(evidence: Evidence) -> Factor:
    size = 0 if evidence.form == SEPARATE else len(evidence.vector)
    blocks = -(-len(evidence.matrix) // block_size(evidence)) if evidence.form == WIDE else 0
    return Factor(
        np.zeros((blocks, size, size)), np.zeros((size, size)), np.zeros(size), np.zeros(1)
    )


@kernel
def site_loglik(signal: float, z2: float, degrees: float) -> float:
    """One coordinate's, up to a constant, at v x precision = `signal`; 0 degrees mean normal."""
    kappa = 1 / (1 + signal)
    misfit = degrees * math.log(1 + z2 * kappa / degrees) if degrees else z2 * kappa
    return (math.log(kappa) - misfit) / 2


@kernel
def load_block(evidence: Evidence, v: Array, factor: Factor, block: int) -> None:
    size, count = block_size(evidence), 0
    rows = np.empty((size, len(evidence.vector)))
    for j in range(block * size, min((block + 1) * size, len(v))):
        if v[j] * evidence.precisions[j] > NEGLIGIBLE:
            scale = math.sqrt(v[j])
            for i in range(rows.shape[1]):
                rows[count, i] = scale * evidence.matrix[j, i]
            count += 1
    gram(rows[:count], False, factor.grams[block])


@kernel
def evaluate(evidence: Evidence, v: Array, factor: Factor, grams: Array, scale: float) -> float:
    """The log likelihood of `scale` x v, given the blocks `grams` of v itself."""
    result, triangle, solved = 0.0, factor.triangle, factor.solved
    for j in range(len(v)):
        signal = scale * v[j] * evidence.precisions[j]
        if not signal <= MAX_SIGNAL:
            return -np.inf
        if evidence.form == SEPARATE:
            result += site_loglik(signal, evidence.vector[j], evidence.matrix[0, j])
    if evidence.form == SEPARATE:
        return result
    if evidence.form == TALL:
        for j in range(len(v)):  # the floor keeps products clear of slow, subnormal numbers
            solved[j] = math.sqrt(max(scale * v[j], 1e-60 / evidence.precisions[j]))
        for i in range(len(v)):
            for j in range(len(v)):
                triangle[i, j] = solved[i] * solved[j] * evidence.matrix[i, j]
    else:
        triangle.fill(0.0)
        solved.fill(1.0)
        for block in range(len(grams)):
            add_multiple(triangle.reshape(-1), scale, grams[block].reshape(-1))
    for i in range(len(solved)):
        triangle[i, i] += 1
        solved[i] *= evidence.vector[i]
    if not cholesky(triangle):
        return -np.inf
    forward(triangle, solved)
    for i in range(len(solved)):
        result -= math.log(triangle[i, i])
    square = dot(solved, solved)
    factor.residual[0] = residual = evidence.total - square if evidence.form == TALL else square
    if not evidence.degrees:
        return result - residual / 2
    return result - evidence.degrees * math.log(residual) / 2 if residual > 0 else -np.inf


@kernel
def refresh(evidence: Evidence, v: Array, factor: Factor) -> float:
    """The log likelihood of v, from scratch."""
    for block in range(len(factor.grams)):
        load_block(evidence, v, factor, block)
    return evaluate(evidence, v, factor, factor.grams, 1.0)


@kernel
def draw_standardised(rng: Generator, factor: Factor, sigma: float, out: Array) -> None:
    """TALL: the coefficients divided by sqrt(v)."""
    for j in range(len(out)):
        out[j] = factor.solved[j] + sigma * rng.standard_normal()
    backward(factor.triangle, out)


@kernel
def draw_coefficients(
    rng: Generator, evidence: Evidence, v: Array, factor: Factor, sigma: float, out: Array
) -> None:
    if evidence.form == TALL:
        draw_standardised(rng, factor, sigma, out)
        for j in range(len(v)):
            out[j] *= math.sqrt(v[j])
        return
    # Bhattacharya, Chakraborty and Mallick (2016): correct a draw from the prior.
    gap = evidence.vector.copy()
    for i in range(len(gap)):
        gap[i] -= sigma * rng.standard_normal()
    for j in range(len(v)):
        out[j] = sigma * math.sqrt(v[j]) * rng.standard_normal()
        add_multiple(gap, -out[j], evidence.matrix[j])
    forward(factor.triangle, gap)
    backward(factor.triangle, gap)
    for j in range(len(v)):
        out[j] += v[j] * dot(evidence.matrix[j], gap)


@kernel
def shrinkage_factors(evidence: Evidence, variances: Array) -> Array:
    """kappa = diag (I + D X'X D)^-1, for each row of variances."""
    factor, kappa = new_factor(evidence), np.empty(variances.shape)
    for d in range(len(variances)):
        refresh(evidence, variances[d], factor)
        if evidence.form == TALL:
            inverse_diagonal(factor.triangle, kappa[d])
            continue
        rows = evidence.matrix.copy()
        solve_rows(factor.triangle, rows)
        for j in range(len(rows)):
            kappa[d, j] = max(1 - variances[d, j] * dot(rows[j], rows[j]), 0.0)
    return kappa
