"""Zellner's g-prior and its mixtures (Liang and others, 2008), averaged over subsets of columns.

Against the model with an intercept alone, k columns have the Bayes factor
(1 + g)^((n - 1 - k) / 2) / (1 + g (1 - R²))^((n - 1) / 2), and their posterior mean is
g / (1 + g) times least squares.
"""

from collections.abc import Callable
from itertools import combinations
from typing import cast

import numpy as np
from scipy import special

from aibviz.arrays import Array
from aibviz.estimators.linear import COLLINEAR, LinearFit, Standardised, solve

MAX_ENUMERATED = 15

Law = Callable[[int, int], tuple[Array, Array]]  # (n, k) -> values of g, and their log weights


def unit_information(n: int, k: int) -> tuple[Array, Array]:
    """g = n."""
    return np.array([float(n)]), np.zeros(1)


def hyper_g(n: int, k: int) -> tuple[Array, Array]:
    """Density proportional to (1 + g)^(-a / 2), with a = 3."""
    g = _grid(k)
    return g, special.log_softmax(np.log(g) - 1.5 * np.log1p(g))


def zellner_siow(n: int, k: int) -> tuple[Array, Array]:
    """g is inverse gamma (1 / 2, n / 2), so the coefficients are Cauchy."""
    g = _grid(k)
    return g, special.log_softmax(-0.5 * np.log(g) - n / (2 * g))


def _grid(k: int) -> Array:
    """For the trapezoid rule in log g, whose posterior has an sd of at least sqrt(2 / (k + 1))."""
    return np.exp(np.arange(-25, 75, min(0.3, (k + 1) ** -0.5)))


def fit(law: Law, data: Standardised, seed: int) -> LinearFit:
    n, p = data.X.shape
    if p <= MAX_ENUMERATED:
        return _average(law, data)
    limit = f"averaging over models stops at {MAX_ENUMERATED} predictors"
    data.require_spare_rows(2, f"{limit}, and the full model")
    beta, rank, unexplained = solve(data.X, data.y)
    _, kept = _evidence(law, n, rank, np.array([unexplained]))
    return data.result(kept * beta, f"The full model alone: {limit}.")


def _average(law: Law, data: Standardised) -> LinearFit:
    """Equal prior weight on each subset that has full rank and leaves a degree of freedom."""
    n, p = data.X.shape
    columns = np.column_stack(data.compressed()).T
    log_factors: list[Array] = [np.zeros(1)]  # the model with no columns comes first
    means, members = [np.zeros((1, p))], [np.zeros((1, p), bool)]
    for k in range(1, min(p, n - 2) + 1):
        subsets = np.array([(*subset, p) for subset in combinations(range(p), k)])  # y goes last
        R = cast(Array, np.linalg.qr(columns[subsets].mT, mode="r"))
        independent = np.abs(R.diagonal(axis1=1, axis2=2)[:, :k]).min(axis=1) > COLLINEAR
        if not independent.any():
            break
        R, subsets = R[independent], subsets[independent, :k]
        log_factor, kept = _evidence(law, n, k, R[:, k, k] ** 2)
        member, mean = np.zeros((len(R), p), bool), np.zeros((len(R), p))
        at = np.arange(len(R))[:, None], subsets
        member[at] = True
        mean[at] = kept[:, None] * np.linalg.solve(R[:, :k, :k], R[:, :k, k:])[..., 0]
        log_factors.append(log_factor)
        means.append(mean)
        members.append(member)
    weights = special.softmax(np.concatenate(log_factors))
    inclusion = np.minimum(weights @ np.vstack(members), 1)
    note = f"Averaged over {len(weights):,} models."
    return data.result(weights @ np.vstack(means), note, inclusion >= 0.5, inclusion)


def _evidence(law: Law, n: int, k: int, unexplained: Array) -> tuple[Array, Array]:
    """Each model's log Bayes factor, and its posterior mean of g / (1 + g)."""
    g, log_weights = law(n, k)
    misfit = np.log1p(np.maximum(unexplained, COLLINEAR**2)[:, None] * g)
    terms = log_weights + (n - 1 - k) / 2 * np.log1p(g) - (n - 1) / 2 * misfit
    peak = terms.max(axis=1)
    masses = np.exp(terms - peak[:, None])
    total = masses.sum(axis=1)
    return peak + np.log(total), masses @ (g / (1 + g)) / total
