"""The James-Stein estimator and its extensions; numbers are equations of Cao (2014).

`y` holds p means along its last axis. With unequal `se` the rules act on y / se, and beat y
in the loss that weights each squared error by 1 / se^2.
"""

import numpy as np
from numpy.typing import ArrayLike

from aibviz import checks
from aibviz.arrays import Array, normalise
from aibviz.estimators.numerics import per_mean, standardise


def james_stein(
    y: ArrayLike,
    se: ArrayLike = 1.0,
    *,
    target: ArrayLike | str = 0.0,
    subspace: ArrayLike | None = None,
    positive: bool = True,
) -> Array:
    """Shrink toward `target`: a number or a vector (1.8, 1.11), or "mean" (1.13).

    subspace: (p, k); shrink toward the target plus the span of these columns (1.12).
    positive: stop at the target, and never pass it (1.19).
    """
    z, se = standardise(y, se)
    p = len(se)
    columns = np.empty((p, 0)) if subspace is None else checks.finite_array("subspace", subspace)
    if columns.ndim not in (1, 2) or len(columns) != p:
        raise ValueError(f"subspace must have a row for each of the {p} means")
    if isinstance(target, str):
        checks.one_of("target", target, ["mean"])
        columns, target = np.column_stack([np.ones(p), columns]), 0.0
    basis = _orthonormal(columns.reshape(p, -1) / se[:, None])
    gap = z - per_mean("target", target, p) / se
    gap = gap - gap @ basis @ basis.T
    gap *= squared_norm(gap) > 1e-26 * squared_norm(z)  # rounding error has no direction
    factor = stein_factor(squared_norm(gap), stein_constant(p, basis.shape[1]), positive)
    return se * (z - factor * gap)


def multiple_shrinkage(
    y: ArrayLike, targets: ArrayLike, se: ArrayLike = 1.0, *, weights: ArrayLike = 1.0
) -> Array:
    """George's (1986) blend of positive-part rules (1.14), led by the target nearest to y.

    targets: K numbers, or K rows of p. weights: their prior weights.
    """
    z, se = standardise(y, se)
    targets = checks.finite_array("targets", targets)
    if targets.ndim == 0 or targets.size == 0:
        raise ValueError("targets must list at least one target")
    centres = np.array([per_mean("each target", target, len(se)) for target in targets]) / se
    weights = per_mean("weights", checks.positive_array("weights", weights), len(targets))
    gaps = z[..., None, :] - centres
    factors = george_factors(np.vecdot(gaps, gaps), len(se), np.log(weights))
    return se * (z - (factors[..., None] * gaps).sum(axis=-2))


def james_stein_unknown_variance(
    y: ArrayLike, scatter: ArrayLike, df: int, *, positive: bool = True
) -> Array:
    """(1.15): `scatter` is sigma^2 times a chi-squared on `df`, independent of y."""
    y, _ = standardise(y, 1.0)
    scatter = checks.positive_array("scatter", scatter)
    if scatter.shape not in ((), y.shape[:-1]):
        raise ValueError("scatter must be one number for each vector of means")
    constant = stein_constant(y.shape[-1]) / (checks.integer("df", df, 1) + 2)
    return y - stein_factor(squared_norm(y) / scatter[..., None], constant, positive) * y


def james_stein_unknown_covariance(
    y: ArrayLike, scatter: ArrayLike, df: int, *, positive: bool = True
) -> Array:
    """(1.17): `scatter` is Wishart on `df` with mean df Sigma, independent of y."""
    y, _ = standardise(y, 1.0)
    scatter, p = checks.finite_array("scatter", scatter), y.shape[-1]
    constant = stein_constant(p) / (spare_df(checks.integer("df", df, 1), p) + 2)
    if scatter.shape not in ((p, p), (*y.shape, p)):
        raise ValueError(f"scatter must be a {p} by {p} matrix for each vector of means")
    if np.abs(scatter - scatter.mT).max() > 1e-8 * np.abs(scatter).max():
        raise ValueError("scatter must be symmetric")
    try:
        whitened = np.linalg.solve(np.linalg.cholesky(scatter), y[..., None])[..., 0]
    except np.linalg.LinAlgError:
        raise ValueError("scatter must be positive definite") from None
    return y - stein_factor(squared_norm(whitened), constant, positive) * y


def stein_constant(p: int, fitted: int = 0) -> int:
    """The number of dimensions that are shrunk, less 2."""
    if p - fitted < 3:
        spent = f", since the target takes {fitted} and 3 must be left to shrink" if fitted else ""
        raise ValueError(f"James-Stein needs at least {fitted + 3} means{spent}; here p = {p}")
    return p - fitted - 2


def spare_df(df: float, p: int) -> float:
    """The degrees of freedom of y' S^-1 y's denominator, for a Wishart S on `df`."""
    if df < p:
        raise ValueError(
            f"an unknown covariance of {p} means needs at least {p} degrees of freedom, not {df:g}"
        )
    return df - p + 1


def stein_factor(square: Array, constant: float, positive: bool) -> Array:
    """The share of the way to the target, from a squared distance. At the target it is moot."""
    return constant / np.maximum(square, constant if positive else 1e-24 * constant)


def george_factors(squares: Array, p: int, log_weights: Array | float = 0.0) -> Array:
    """The share of the way to each target, from squared distances along the last axis."""
    constant = stein_constant(p)
    factors = stein_factor(squares, constant, positive=True)
    log_marginals = (constant * np.log(factors) - np.minimum(squares, constant)) / 2
    return normalise(log_marginals + log_weights)[0] * factors


def squared_norm(vectors: Array) -> Array:
    return np.vecdot(vectors, vectors)[..., None]


def _orthonormal(columns: Array) -> Array:
    lengths = np.linalg.norm(columns, axis=0)
    basis, values, _ = np.linalg.svd(columns[:, lengths > 0] / lengths[lengths > 0], False)
    return basis[:, values > 1e-10]
