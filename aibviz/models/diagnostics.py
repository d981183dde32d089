"""Rank-normalised split R-hat and effective sample sizes (Vehtari et al. 2021).

Every function takes draws of shape (quantities, chains, draws).
"""

import numpy as np
from scipy import fft, special

from aibviz.arrays import Array

MAX_R_HAT, MIN_ESS = 1.01, 400
COLUMNS = ["mcse", "ess_bulk", "ess_tail", "r_hat"]
_MIN_DRAWS = 8


def diagnose(draws: Array) -> Array:
    """A row of `COLUMNS` for each quantity."""
    if draws.shape[-1] < _MIN_DRAWS or not len(draws):
        return np.full((len(draws), len(COLUMNS)), np.nan)
    halves, pooled = _split(draws), draws.reshape(len(draws), -1)
    low, high = np.quantile(pooled, [0.05, 0.95], axis=1)[..., None, None]
    scores = _normal_scores(halves)
    folded = _normal_scores(np.abs(halves - np.median(halves, axis=(1, 2), keepdims=True)))
    return np.column_stack(
        [
            pooled.std(axis=1, ddof=1) / np.sqrt(_ess(halves)),
            _ess(scores),
            np.minimum(_ess(1.0 * (halves <= low)), _ess(1.0 * (halves <= high))),
            np.fmax(_r_hat(scores), _r_hat(folded)),
        ]
    )


def autocovariance(draws: Array) -> Array:
    """Along the last axis, at every lag."""
    length = draws.shape[-1]
    padded = fft.next_fast_len(2 * length, real=True)
    spectrum = fft.rfft(draws - draws.mean(axis=-1, keepdims=True), padded)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=-2)
    return fft.irfft(power, padded)[..., :length] / length


def _split(draws: Array) -> Array:
    half = draws.shape[-1] // 2
    return np.concatenate([draws[..., :half], draws[..., -half:]], axis=1)


def _normal_scores(draws: Array) -> Array:
    """Normal quantiles of the pooled ranks; ties share their average rank."""
    pooled = draws.reshape(len(draws), -1)
    size, order = pooled.shape[1], pooled.argsort(axis=1)
    by_half_rank = special.ndtri((np.arange(2 * size - 1) / 2 + 5 / 8) / (size + 1 / 4))
    new = np.diff(np.take_along_axis(pooled, order, 1), prepend=-np.inf, append=np.inf) != 0
    place = np.arange(size)
    first = np.maximum.accumulate(np.where(new[:, :-1], place, 0), axis=1)
    last = np.minimum.accumulate(np.where(new[:, 1:], place, size)[:, ::-1], axis=1)[:, ::-1]
    scores = np.empty(pooled.shape)
    np.put_along_axis(scores, order, by_half_rank[first + last], 1)
    return scores.reshape(draws.shape)


def _r_hat(draws: Array) -> Array:
    within, between = draws.var(axis=2, ddof=1).mean(axis=1), draws.mean(axis=2).var(axis=1, ddof=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.sqrt(between / within + 1 - 1 / draws.shape[2])


def _ess(draws: Array) -> Array:
    """Geyer's initial monotone sequence, over all chains."""
    _, chains, length = draws.shape
    covariance = autocovariance(draws)
    within = covariance[:, :1] * length / (length - 1)
    total = covariance[:, :1] + draws.mean(axis=2).var(axis=1, ddof=1)[:, None]
    rho = 1 - (within - covariance) / np.where(total > 0, total, 1)
    rho[:, 0] = 1
    count = (length - 1) // 2
    even, pairs = rho[:, : 2 * count : 2], rho[:, : 2 * count].reshape(len(rho), count, 2).sum(2)
    used = np.logical_and.accumulate(pairs > 0, axis=1)
    used[:, -1] = False
    following = np.take_along_axis(even, used.sum(axis=1, keepdims=True), 1)[:, 0]
    time = 2 * (np.minimum.accumulate(pairs, axis=1) * used).sum(axis=1) - 1
    time = np.maximum(time + np.maximum(following, 0), 1 / np.log10(chains * length))
    return chains * length / np.where(total[:, 0] > 0, time, 1)
