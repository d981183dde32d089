"""Array types and small numerical functions that every layer uses."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.intp]

LOG_2PI = float(np.log(2 * np.pi))


def softplus(x: Any) -> Array:
    """log(1 + exp(x)) without overflow."""
    return np.maximum(x, 0.0) + np.log1p(np.exp(-np.abs(x)))


def normalise(log_weights: Array, axis: int = -1) -> tuple[Array, Array]:
    """The weights scaled to sum to one along the axis, and the log of their sum."""
    top = log_weights.max(axis=axis, keepdims=True)
    top = np.where(np.isfinite(top), top, 0.0)
    weights = np.exp(log_weights - top)
    total = weights.sum(axis=axis, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        return weights / total, (top + np.log(total)).squeeze(axis)


def log_gamma_draws(rng: np.random.Generator, shape: Any, size: Any) -> Array:
    """Logarithms of Gamma(shape, 1) draws; the draws themselves round to 0 at small shapes."""
    return np.log(rng.standard_gamma(shape + 1.0, size)) - rng.standard_exponential(size) / shape
