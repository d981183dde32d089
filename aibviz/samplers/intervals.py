"""Posterior quantiles of theta without drawing it, from quadrature nodes in w."""

import math

import numpy as np
from numba import njit

from aibviz.arrays import Array

_LOWEST, _HIGHEST, _BIN_WIDTH = -10.0, 6.0, 0.5
_BINS = int((_HIGHEST - _LOWEST) / _BIN_WIDTH) + 2


@njit(nogil=True, cache=True, error_model="numpy")
def theta_quantiles(
    nodes: Array, base: Array, kept: Array, se: Array, x: Array, levels: Array
) -> Array:
    """(len(x), len(levels)), averaging over rows of hyperparameters with standard errors `se`.

    `nodes`, `kept` (1 - kappa) and `base` (log mass + log kappa / 2) are (rows, nodes). Each bin
    in w is merged into one normal with the same first two moments.
    """
    bins = (np.minimum(np.maximum(nodes, _LOWEST), _HIGHEST) - _LOWEST) / _BIN_WIDTH + 1
    bins = np.where(nodes == -np.inf, 0, bins).astype(np.intp)
    result, terms = np.empty((len(x), len(levels))), np.empty(nodes.shape[1])
    for k in range(len(x)):
        mass, first, second = np.zeros(_BINS), np.zeros(_BINS), np.zeros(_BINS)
        for r in range(len(se)):
            half_square, top, total = (x[k] / se[r]) ** 2 / 2, -np.inf, 0.0
            for j in range(len(terms)):
                terms[j] = base[r, j] - (1 - kept[r, j]) * half_square
                top = max(top, terms[j])
            for j in range(len(terms)):
                terms[j] = math.exp(terms[j] - top) if terms[j] > top - 9 else 0.0
                total += terms[j]
            for j in range(len(terms)):
                if terms[j]:
                    weight, mean = terms[j] / (total * len(se)), kept[r, j] * x[k]
                    mass[bins[r, j]] += weight
                    first[bins[r, j]] += weight * mean
                    second[bins[r, j]] += weight * (mean * mean + kept[r, j] * se[r] ** 2)
        means = first / mass
        sds = np.sqrt(np.maximum(second / mass - means**2, 1e-60))
        centre = first.sum()
        spread = math.sqrt(max(second.sum() - centre**2, 0.0))
        for i in range(len(levels)):
            result[k, i] = _quantile(mass, means, sds, centre, spread, levels[i])
    return result


@njit(nogil=True, cache=True, error_model="numpy")
def _quantile(
    mass: Array, means: Array, sds: Array, centre: float, spread: float, level: float
) -> float:
    """Newton's method inside a bracket. Bin 0 is the atom at zero."""
    below_zero = _cdf(mass, means, sds, 0.0)[0]
    if below_zero <= level <= below_zero + mass[0]:
        return 0.0
    negative = level < below_zero
    low, high = (centre - 8 * spread, 0.0) if negative else (0.0, centre + 8 * spread)
    level -= 0.0 if negative else mass[0]
    theta = centre + math.copysign(2 * spread, level - 0.5)
    for _ in range(40):
        if not low < theta < high:
            theta = (low + high) / 2
        value, slope = _cdf(mass, means, sds, theta)
        low, high = (theta, high) if value < level else (low, theta)
        if abs(value - level) < 1e-4:
            break
        theta -= (value - level) / slope
    return theta


@njit(nogil=True, cache=True, error_model="numpy")
def _cdf(mass: Array, means: Array, sds: Array, theta: float) -> tuple[float, float]:
    value = slope = 0.0
    for j in range(1, _BINS):
        if mass[j]:
            z = (theta - means[j]) / sds[j]
            if abs(z) < 5:
                value += mass[j] * math.erfc(-z / math.sqrt(2)) / 2
                slope += mass[j] * math.exp(-z * z / 2) / (math.sqrt(2 * math.pi) * sds[j])
            elif z > 0:
                value += mass[j]
    return value, slope
