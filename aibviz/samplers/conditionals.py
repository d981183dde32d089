"""Exact, independent draws of each coordinate's lambda and theta given the hyperparameters.

Log lambda is drawn from quadrature nodes that are shifted at random for each draw. The sum over
the nodes does not depend on the shift, so each coordinate gets the continuous law.
"""

import math
from dataclasses import replace

import numpy as np
from numba import njit
from numpy.random import Generator

from aibviz.arrays import Array
from aibviz.priors import AdaptivePrior, Prior
from aibviz.samplers.marginals import MARGIN, conditional_steps

_FINEST_STEP = 0.05
_LEVEL_WIDTH = 0.4  # coordinates whose log standard errors are this close share their nodes
_BINS, _TRIES = 512, 8
_DRAWS_AT_ONCE = 250


def draw_coordinates(
    rng: Generator, prior: Prior, x: Array, c: Array, hyper: tuple[Array, Array, Array, Array]
) -> tuple[Array, Array]:
    """w = log(tau^2 lambda / c^2) and theta, both (draws, p); `hyper` is from `unpack`."""
    log_tau, log_sigma, target, shapes = hyper
    w, theta = np.empty((2, len(log_tau), len(x)))
    levels = np.floor(np.log(c / c.min()) / _LEVEL_WIDTH)
    for level in np.unique(levels):
        members = np.flatnonzero(levels == level)
        unit = c[members].min()
        s, scale = 2 * (log_tau - math.log(unit)), np.exp(log_sigma) * unit
        sizes = (np.abs(x[members]) + np.abs(target).max()) / scale.min()
        step, smooth = _shared_step(prior, sizes, s)
        shared, alone = members[smooth], members[~smooth]
        for first in range(0, len(s), _DRAWS_AT_ONCE):
            rows = slice(first, first + _DRAWS_AT_ONCE)
            if shared.size:
                nodes, masses = shared_nodes(
                    rng, prior, s[rows], shapes[rows], sizes[smooth].max(), step
                )
                _draw(
                    rng, nodes, masses, shared.astype(np.uintp), x, (c / unit) ** 2,
                    np.ascontiguousarray(target[rows]), scale[rows], w[rows], theta[rows],
                )  # fmt: skip
            if alone.size:
                se = np.exp(log_sigma[rows, None]) * c[alone]
                z, tau = (
                    (x[alone] - target[rows, None]) / se,
                    np.exp(log_tau[rows, None]) / c[alone],
                )
                w[rows, alone] = drawn = _draw_alone(rng, prior, z, tau)
                theta[rows, alone] = se * prior.component.draw_posterior(rng, z, drawn)
    return w, theta


def _shared_step(prior: Prior, sizes: Array, s: Array) -> tuple[float, np.ndarray]:
    """The spacing of shared nodes, and which coordinates they can serve."""
    if not prior.is_normal_mixture or math.isfinite(prior.tail_index) or not prior.has_density:
        return prior.step, np.full(len(sizes), prior.is_normal_mixture)

    # Under light tails, the larger the observation, the narrower the posterior of its lambda.
    def spread(y: Array, w: Array, weights: Array) -> tuple[Array]:
        weights = weights * (w > -np.inf) + 1e-300  # an atom needs no resolving
        w, weights = np.maximum(w, -1e6), weights / weights.sum(axis=1, keepdims=True)
        return (np.sqrt(np.vecdot(weights, (w - np.vecdot(weights, w)[:, None]) ** 2)),)

    probes = np.geomspace(1, 1 + sizes.max(), 12)
    taus = np.exp(np.quantile(s, [0, 0.5, 1]) / 2)[:, None]
    needed = np.minimum.accumulate(prior.observe(probes, taus, spread)[1].min(axis=0))
    needed = needed[np.searchsorted(probes, sizes)]
    smooth = needed >= min(_FINEST_STEP, prior.step / 2)
    return needed[smooth].min(initial=prior.step), smooth


def shared_nodes(
    rng: Generator, prior: Prior, s: Array, shapes: Array, largest: float, step: float
) -> tuple[Array, Array]:
    """Nodes in w and their log prior masses, both (draws, nodes)."""
    grid = prior.grid(-2 - s.max(), math.log1p(largest**2) + 1 - s.min())
    grid = replace(grid, low=grid.low - MARGIN, high=grid.high + MARGIN, reach_right=60.0)
    if isinstance(prior, AdaptivePrior):
        step = conditional_steps(prior, shapes).min()
        grid = replace(grid, reach_left=60 + 30 / prior.exponents(shapes)[1].min())
    u, slope = grid.at(grid.steps(step) + step * rng.random((len(s), 1)))
    if isinstance(prior, AdaptivePrior):
        masses = prior.conditional_logpdf(u, shapes) + np.log(step * slope)
    elif prior.has_density:
        masses = prior.mixing_logpdf(u) + np.log(step * slope)
    else:
        u = masses = np.empty((len(s), 0))
    for place, weight in prior.atoms:
        u = np.column_stack([u, np.full(len(s), place)])
        masses = np.column_stack([masses, np.full(len(s), math.log(weight))])
    return u + s[:, None], masses


def _draw_alone(rng: Generator, prior: Prior, z: Array, tau: Array) -> Array:
    """From each observation's own adaptive nodes: slower, but it serves any prior."""

    def pick(y: Array, w: Array, weights: Array) -> tuple[Array]:
        chosen = (weights.cumsum(axis=1)[:, :-1] < rng.random((len(y), 1))).sum(axis=1)
        return (np.broadcast_to(w, weights.shape)[np.arange(len(y)), chosen],)

    return prior.observe(z, tau, pick)[1]


@njit(nogil=True, cache=True, inline="always")
def _accumulate(out: Array) -> None:
    """Turn log weights into cumulative weights."""
    top = -np.inf
    for value in out:
        top = max(top, value)
    for j in range(len(out)):
        # exp(x) as exp(x / 256)^256, good to 1e-7: unlike numba's exp, this loop vectorises.
        x = max(out[j] - top, -40.0) / 256
        power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x / 720)))))
        for _ in range(8):
            power *= power
        out[j] = power
    for j in range(1, len(out)):
        out[j] += out[j - 1]


@njit(nogil=True, cache=True, inline="always")
def _pick(cumulative: Array, row: int, uniform: float) -> int:
    mark, count = uniform * cumulative[row, -1], 0
    for j in range(cumulative.shape[1] - 1):
        count += cumulative[row, j] <= mark
    return count


@njit(nogil=True, cache=True, error_model="numpy", fastmath={"arcp", "contract"})
def _draw(
    rng: Generator, nodes: Array, masses: Array, members: np.ndarray, x: Array, noise: Array,
    target: Array, scale: Array, w_out: Array, theta_out: Array,
) -> None:  # fmt: skip
    """Rejection sampling: coordinates of similar size share the table of a slightly smaller one.

    `noise` is each coordinate's variance in the units of the nodes, and at least 1.
    """
    count = nodes.shape[1]
    per_root = 5.0 if len(members) < 400 else 12.0  # more tables mean fewer rejections
    floors = (np.arange(_BINS) / per_root) ** 4
    tables, filled = np.empty((_BINS + 1, count)), np.full(_BINS, -1)
    log_noise, inverse_se = np.log(noise), 1 / np.sqrt(noise)
    base, kappa, kept = np.empty(count), np.empty(count), np.empty(count)
    for d in range(len(nodes)):
        for j in range(count):
            v = math.exp(nodes[d, j])
            kappa[j] = 1 / (1 + v)
            base[j], kept[j] = masses[d, j] + math.log(kappa[j]) / 2, v * kappa[j]
        shift, inverse_scale = target[d], 1 / scale[d]
        for i in members:
            z, extra = (x[i] - shift) * inverse_scale, noise[i] - 1
            k = int(min(per_root * math.sqrt(abs(z) * inverse_se[i]), _BINS - 1))
            k *= k >= 5  # the lowest tables would be all alike
            floor = floors[k]
            if filled[k] != d:
                filled[k] = d
                for j in range(count):
                    tables[k, j] = base[j] - kappa[j] * floor / 2
                _accumulate(tables[k])
            for _ in range(_TRIES):
                j = _pick(tables, k, rng.random())
                cost = kappa[j] * (z * z - floor)
                if extra:
                    ratio = 1 + extra * kappa[j]
                    cost = kappa[j] * (z * z / ratio - floor) + math.log(ratio)
                if 2 * rng.standard_exponential() >= cost:
                    break
            else:
                for j in range(count):
                    ratio = 1 + extra * kappa[j]
                    tables[-1, j] = base[j] - (kappa[j] * z * z / ratio + math.log(ratio)) / 2
                _accumulate(tables[-1])
                j = _pick(tables, _BINS, rng.random())
            share = kept[j] / (1 + extra * kappa[j]) if extra else kept[j]
            w_out[d, i] = nodes[d, j] - log_noise[i]
            sd = math.sqrt(share * noise[i])
            theta_out[d, i] = scale[d] * (share * z + sd * rng.standard_normal())
