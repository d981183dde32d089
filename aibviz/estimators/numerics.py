"""Input checks, quadrature and a search that the estimators share."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from aibviz import checks
from aibviz.arrays import LOG_2PI, Array
from aibviz.priors.base import MAX_OBSERVATION

MAX_SIZE = 100  # the largest |theta| at which a risk is computed
REACH = 9  # normal noise is negligible beyond this many standard deviations
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


def standardise(y: ArrayLike, se: ArrayLike) -> tuple[Array, Array]:
    """y / se, with the means along the last axis, and se with one value for each mean."""
    y, se = checks.finite_array("y", y), checks.positive_array("se", se)
    if y.ndim == 0 or y.size == 0:
        raise ValueError("y must be a vector of means, with at least one")
    se = per_mean("se", se, y.shape[-1])
    checks.number("|y| / se", np.abs(y / se).max(), 0, MAX_OBSERVATION)
    return y / se, se


def per_mean(name: str, values: ArrayLike, p: int) -> Array:
    """A number or p numbers, as p numbers."""
    values = checks.finite_array(name, values)
    if values.shape not in ((), (p,)):
        raise ValueError(f"{name} must be one number or {p}, not an array of shape {values.shape}")
    return np.broadcast_to(values, p)


def sizes(name: str, values: ArrayLike) -> Array:
    """The absolute values at which a risk is wanted."""
    values = np.abs(checks.finite_array(name, values))
    checks.number(name, values.max(initial=0), 0, MAX_SIZE)
    return values


def panels(
    low: float, high: float, width: float, breaks: Iterable[float] = ()
) -> tuple[Array, Array]:
    """Gauss-Legendre nodes and weights on [low, high], in panels that no break falls inside."""
    edges = np.unique(np.clip([*np.arange(low, high, width), high, *breaks], low, high))
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (_NODES + 1)).ravel(), (half * _WEIGHTS).ravel()


def normal_pdf(x: Array) -> Array:
    return np.exp(-0.5 * (LOG_2PI + x * x))


def last_true(holds: Callable[[Array], Any], low: float, high: float) -> float:
    """Where a condition that holds from `low` > 0 up to some point stops, to about 9 digits."""
    for _ in range(7):
        grid = np.geomspace(low, high, 33)
        place = int(np.clip(np.count_nonzero(holds(grid)), 1, len(grid) - 1))
        low, high = grid[place - 1], grid[place]
    return float(low)
