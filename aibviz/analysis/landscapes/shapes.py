"""AIB's posterior of a and b: the plane's likelihood times a hyperprior."""

from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.interpolate import RectBivariateSpline

from aibviz.arrays import Array
from aibviz.priors import Prior

_NODES = 100  # along each side
_DEPTH = 12.0  # in log units below the peak
_SPARE = 3  # nodes around all that is higher
_MOST_ON_EDGE = 0.02  # posterior mass
_MOST_ON_A_NODE = 0.05


class Density(NamedTuple):
    """A density of (log a, log b) on an even grid."""

    log_a: Array
    log_b: Array
    log_density: Array  # (b, a), and 0 at its highest


def roams_the_plane(prior: Prior) -> bool:
    return prior.learned == ("M", "N")


def shape_posterior(
    log_a: Array, log_b: Array, log_likelihood: Array, prior: Prior
) -> Density | None:
    """None if it reaches a blank cell or the edge, or is too narrow to resolve."""
    if not roams_the_plane(prior):
        raise ValueError(f"{prior.label} does not learn both M and N")
    if np.isnan(log_likelihood).all():
        return None
    up, across = _bulk(log_likelihood + _log_hyperprior(prior, log_a, log_b))
    around = log_likelihood[up, across]
    if np.isnan(around).any():
        return None
    degree = min(5, min(around.shape) - 1)
    spline = RectBivariateSpline(log_b[up], log_a[across], around, kx=degree, ky=degree)
    for _ in range(2):  # the second look is the closer
        log_a = np.linspace(log_a[across][0], log_a[across][-1], _NODES)
        log_b = np.linspace(log_b[up][0], log_b[up][-1], _NODES)
        heights = spline(log_b, log_a) + _log_hyperprior(prior, log_a, log_b)
        up, across = _bulk(heights)
    masses = special.softmax(heights)
    on_edge = 1 - masses[_SPARE:-_SPARE, _SPARE:-_SPARE].sum()
    if on_edge > _MOST_ON_EDGE or masses.max() > _MOST_ON_A_NODE:
        return None
    return Density(log_a, log_b, heights - heights.max())


def _bulk(heights: Array) -> list[slice]:
    """The rows and the columns that matter."""
    high = np.nonzero(heights > np.nanmax(heights) - _DEPTH)
    return [slice(max(it.min() - _SPARE, 0), it.max() + _SPARE + 1) for it in high]


def _log_hyperprior(prior: Prior, log_a: Array, log_b: Array) -> Array:
    """The map from (log a, log b) to (log M, logit N) keeps areas."""
    log_M = np.logaddexp(log_a, log_b[:, None])
    logit_N = log_a - log_b[:, None]
    return prior.hyperprior.logpdf(np.stack([log_M, logit_N], axis=-1))
