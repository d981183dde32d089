"""A normal-means posterior by quadrature, in about a millisecond: what makes a study quick.

The log marginals on a fixed grid of hyperparameters serve every data set. Where that grid does
not hold the posterior, `integrate` returns None and the caller samples instead.
"""

import math
import statistics
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.random import Generator
from scipy import special

from aibviz.arrays import Array, Indices, normalise, softplus
from aibviz.models.inputs import scale_draws
from aibviz.priors import AdaptivePrior, Prior
from aibviz.samplers.conditionals import shared_nodes
from aibviz.samplers.interpolation import KNEE, slopes, table_weights
from aibviz.samplers.intervals import theta_quantiles
from aibviz.samplers.marginals import Axis, log_marginals
from aibviz.samplers.means import MeansModel
from aibviz.studies.outcome import LEVELS, Outcome, groups, hyper_summaries

_MOST_ON_EDGE = 2e-3  # posterior mass


@dataclass(frozen=True, eq=False)
class _Grid:
    points: Array  # (H, 1 + learned): log tau in rising order, and the free shape
    log_prior: Array
    on_edge: np.ndarray
    table: Array  # (H, z), in single precision
    tau_step: float


def integrate(model: MeansModel, unit: float, truth: Array, rng: Generator) -> Outcome | None:
    """For equal standard errors and a target of zero."""
    prior, p, c, size = model.prior, len(model.x), float(model.c[0]), np.abs(model.z)
    log_sigmas, suspect = _log_sigmas(model)
    z = size * np.exp(-log_sigmas[:, None])
    if not _fits_the_grid(prior, p, z.max()):
        return None
    axis = Axis.reaching(z.max(), 0)
    grid = _grid(prior, model.tau, c, max(p, 100), Axis(0, 96 * math.ceil(axis.size / 96)))
    counts = table_weights(z, axis.spacing, axis.size)
    of_sigma = -(model.degrees + p) * log_sigmas - model.degrees * np.exp(-2 * log_sigmas) / 2
    of_sigma = (of_sigma - of_sigma.max()).astype(np.float32)[:, None]

    # A first look, at few sigmas, finds the part of the grid that matters. An adaptive prior
    # takes large signals in its stride, so its large grid needs no watch for a second mode.
    few = slice(2, 12, 3) if prior.learned and model.degrees else slice(None)
    first = counts[few] @ grid.table[:, : axis.size].T + of_sigma[few]
    best = first.max(axis=0) + grid.log_prior
    active = np.flatnonzero(best > best.max() - 13)
    table = grid.table[active, : axis.size]
    heights = counts @ table.T + (of_sigma + grid.log_prior[active])
    weights = special.softmax(np.maximum(heights - heights.max(), -40))
    by_sigma, by_point = weights.sum(axis=1, dtype=float), weights.sum(axis=0, dtype=float)
    if by_point @ grid.on_edge[active] + by_sigma @ suspect > _MOST_ON_EDGE:
        return None

    # Tweedie's formula is linear in the log marginal, so average that first.
    averaged = weights @ table
    pull = np.exp(log_sigmas) @ slopes(averaged, axis.spacing, z)
    estimate = unit * (model.x + c * np.sign(model.x) * pull)

    points = grid.points[active]
    hyper, _ = scale_draws(prior, model.tau, points[:, 0], points[:, 1:])
    summaries = hyper_summaries(hyper, by_point)
    summaries |= hyper_summaries({"sigma": unit * np.exp(log_sigmas)}, by_sigma)
    summaries["tau"] = model.tau or _median_tau(points[:, 0], by_point, grid.tau_step)

    chosen, levels = _representatives(prior, points, by_point, table[:, 0])
    within = (weights[:, chosen] / by_point[chosen]).cumsum(axis=0)
    se = c * np.exp(log_sigmas[(within[:-1] < rng.permutation(levels)).sum(axis=0)])
    interval, lambdas = _coordinates(model, points[chosen], se, truth, rng)
    return Outcome(estimate, unit * interval, summaries | lambdas)


def _fits_the_grid(prior: Prior, p: int, largest: float) -> bool:
    if prior.learned:
        return p <= 150 and not prior.changes
    # Beyond these sizes the tables need the sampler's check on their resolution.
    return prior.is_normal_mixture and p <= 2000 and (largest < 40 or prior.tail_index < 5)


def _log_sigmas(model: MeansModel) -> tuple[Array, Array]:
    """Nodes, and the factor by which mass on each counts against the grid.

    A few sparse nodes watch for a second mode, in which a large sigma explains the signals away.
    """
    if not model.degrees:
        return np.zeros(1), np.zeros(1)
    sd, step = (2 * model.degrees) ** -0.5, 1.3 * (2 * (model.degrees + len(model.x))) ** -0.5
    even = np.arange(-5 * sd, 7 * sd, step)
    largest = math.log((model.degrees + model.z @ model.z) / (model.degrees + len(model.x))) / 2
    sparse = np.arange(even[-1] + 3 * step, largest + 3 * step, 3 * step)
    suspect = np.concatenate([[1], np.zeros(len(even) - 2), [1], np.full(len(sparse), 20)])
    return np.concatenate([even, sparse]), suspect


@lru_cache(maxsize=32)
def _grid(prior: Prior, tau: float | None, c: float, p: int, axis: Axis) -> _Grid:
    step = 0.3 if prior.learned else 0.6 / math.sqrt(p)
    axes = [np.arange(-12, 8, step) if tau is None else np.log([tau])]
    if prior.learned:
        axes += [np.arange(-3.5, 3.4, 0.45), np.arange(-7, 9, 0.35 if tau is None else 0.1)]
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))
    margins = np.minimum(points - points.min(axis=0), points.max(axis=0) - points)
    on_edge = (margins[:, int(tau is not None) :] < 0.29).any(axis=1)
    log_prior = points[:, 0] - softplus(2 * points[:, 0])
    if isinstance(prior, AdaptivePrior):
        log_prior += prior.shape_logpdf(points[:, 1:])
    log_prior -= log_prior.max()
    kept = log_prior > -18
    points, log_prior, on_edge = points[kept], log_prior[kept], (on_edge | (log_prior < -17))[kept]
    table = log_marginals(prior, axis, 2 * (points[:, 0] - math.log(c)), points[:, 1:])
    return _Grid(points, log_prior.astype(np.float32), on_edge, table.astype(np.float32), step)


def _representatives(
    prior: Prior, points: Array, weights: Array, shrinkage: Array
) -> tuple[Indices, Array]:
    """Grid points that stand for the posterior in the intervals and lambda, and even levels.

    They step evenly through tau or, if the shape is learned, through strata of equal shrinkage
    and the typical lambda within each.
    """
    count, order = 20, np.arange(len(weights))
    if isinstance(prior, AdaptivePrior):
        ranked, strata = shrinkage.argsort(), np.empty(len(weights), np.uint8)
        strata[ranked] = 7.99 * weights[ranked].cumsum()
        a, b = prior.exponents(points[:, 1:])
        count, order = 64, (4 * strata + np.arctan(1 / a - 1 / b + np.log(b / a))).argsort()
    levels = (np.arange(count) + 0.5) / count
    return order[weights[order].cumsum().searchsorted(levels)], levels


def _median_tau(log_taus: Array, weights: Array, step: float) -> float:
    masses = np.bincount(np.rint((log_taus - log_taus[0]) / step).astype(np.intp), weights)
    place = np.interp(0.5, np.append(0, masses.cumsum()), np.arange(len(masses) + 1) - 0.5)
    return math.exp(log_taus[0] + step * place)


def _coordinates(
    model: MeansModel, points: Array, se: Array, truth: Array, rng: Generator
) -> tuple[Array, dict[str, float]]:
    """Intervals, interpolated in |x|, and the median coordinate's posterior median of lambda."""
    prior, c, size = model.prior, float(model.c[0]), np.abs(model.x)
    s = 2 * (points[:, 0] - math.log(c))
    nodes, masses = shared_nodes(rng, prior, s, points[:, 1:], size.max() / se.min(), prior.step)
    base, kept = masses - softplus(nodes) / 2, special.expit(nodes)
    at = c * KNEE * np.sinh(np.arange(0, math.asinh(size.max() / c / KNEE) + 0.08, 0.08))
    low, high = (
        np.interp(size, at, end) for end in theta_quantiles(nodes, base, kept, se, at, LEVELS).T
    )
    interval = np.where(model.x < 0, [-high, -low], [low, high])

    u = (nodes - s[:, None]).ravel()
    order, lambdas = u.argsort(), {}
    for key, mask in groups(truth).items():
        half_square = (statistics.median(size[mask].tolist()) / se[:, None]) ** 2 / 2
        below = normalise(base - (1 - kept) * half_square)[0].ravel()[order].cumsum()
        lambdas[key] = float(u[order[below.searchsorted(len(se) / 2)]])
    return interval, lambdas
