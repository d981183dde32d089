"""A prior's law of u = log(lambda) as one array, which is all that a kernel knows of a prior.

The log density is linear between nodes, close enough to leave errors near 1e-4, so that its
distribution function and quantiles have closed forms. An atom is a very narrow cell.
"""

import math

import numpy as np

from aibviz.arrays import Array, softplus
from aibviz.priors import Prior
from aibviz.samplers.jit import kernel

NODE, HEIGHT, BELOW, SOFTPLUS = range(4)
_ATOM_WIDTH, _SPIKE, _NOTHING = 1e-7, -1e4, -1e12


def tabulate_law(prior: Prior) -> Array:
    """(4, nodes). For an adaptive prior, `set_shape` fills it in."""
    if prior.learned:
        # Spaced as the inverse square root of the inverted beta's curvature.
        half = np.append(
            -2 * np.log(np.linspace(1, 0, 48, endpoint=False)), [9, 11, 14, 19, 30, 31]
        )
        u = np.concatenate([-half[:0:-1], half])
        return np.array([u, 0 * u, 0 * u, softplus(u)])
    grid = prior.grid(high=prior.grid().high + (8 if prior.decay else 0))
    u = (
        grid.at(grid.steps(prior.step / 16))[0]
        if prior.has_density
        else np.array([2 * _SPIKE, 1e3])
    )
    heights = np.maximum(prior.mixing_logpdf(u), _NOTHING)
    for place, weight in prior.atoms:
        place = max(place, _SPIKE)
        at, base = np.searchsorted(u, place), np.interp(place, u, heights, left=_NOTHING)
        top = math.log(weight / _ATOM_WIDTH)
        u = np.insert(u, at, place + _ATOM_WIDTH * np.array([0, 0, 1, 1]))
        heights = np.insert(heights, at, [base, top, top, base])
    law = np.array([u, heights, 0 * u, 0 * u])
    _normalise(law)
    return law


def snap_to_atoms(prior: Prior, u: Array) -> Array:
    for place, _ in prior.atoms:
        u = np.where(np.abs(u - max(place, _SPIKE)) < 2 * _ATOM_WIDTH, place, u)
    return u


@kernel
def set_shape(law: Array, log_M: float, logit_N: float) -> None:
    """Make the law IB(MN, M(1 - N)). Each end cell is a whole exponential tail."""
    a, b = math.exp(log_M) / (1 + math.exp(-logit_N)), math.exp(log_M) / (1 + math.exp(logit_N))
    law[NODE, 0], law[NODE, -1] = law[NODE, 1] - 600 / b, law[NODE, -2] + 600 / a
    peak = b * math.log(b / (a + b)) + a * math.log(a / (a + b))
    for j in range(1, law.shape[1] - 1):
        law[HEIGHT, j] = b * law[NODE, j] - (a + b) * law[SOFTPLUS, j] - peak
    law[HEIGHT, 0], law[HEIGHT, -1] = law[HEIGHT, 1] - 600, law[HEIGHT, -2] - 600
    _normalise(law)


@kernel
def _normalise(law: Array) -> None:
    total, before = 0.0, math.exp(law[HEIGHT, 0])
    for j in range(1, law.shape[1]):
        rise, after = law[HEIGHT, j] - law[HEIGHT, j - 1], math.exp(law[HEIGHT, j])
        mean = (after - before) / rise if abs(rise) > 1e-6 else before
        total += mean * (law[NODE, j] - law[NODE, j - 1])
        law[BELOW, j], before = total, after
    log_total = math.log(total)
    for j in range(law.shape[1]):
        law[HEIGHT, j] -= log_total
        law[BELOW, j] /= total


@kernel
def _cell(law: Array, row: int, value: float) -> int:
    """The last cell whose left end is at most `value`."""
    first, size = 0, law.shape[1] - 1
    while size > 1:
        half = size >> 1
        first += half * (law[row, first + half] <= value)
        size -= half
    return first


@kernel
def _height(law: Array, j: int, u: float) -> float:
    share = (u - law[NODE, j]) / (law[NODE, j + 1] - law[NODE, j])
    return law[HEIGHT, j] + share * (law[HEIGHT, j + 1] - law[HEIGHT, j])


@kernel
def logpdf(law: Array, u: float) -> float:
    return _height(law, _cell(law, NODE, u), u) if law[NODE, 0] <= u < law[NODE, -1] else _NOTHING


@kernel
def cdf(law: Array, u: float) -> float:
    if not law[NODE, 0] < u < law[NODE, -1]:
        return 0.0 if u <= law[NODE, 0] else 1.0
    j = _cell(law, NODE, u)
    start, height = law[HEIGHT, j], _height(law, j, u)
    rise = height - start
    mean = (math.exp(height) - math.exp(start)) / rise if abs(rise) > 1e-6 else math.exp(start)
    return min(law[BELOW, j] + mean * (u - law[NODE, j]), law[BELOW, j + 1])


@kernel
def quantile(law: Array, level: float) -> float:
    j = _cell(law, BELOW, min(level, 1 - 1e-15))
    share = min((level - law[BELOW, j]) / (law[BELOW, j + 1] - law[BELOW, j]), 1 - 1e-9)
    rise = min(max(law[HEIGHT, j + 1] - law[HEIGHT, j], -600.0), 600.0)
    if abs(rise) > 1e-6:
        share = math.log(1 - share + share * math.exp(rise)) / rise
    return law[NODE, j] + share * (law[NODE, j + 1] - law[NODE, j])
