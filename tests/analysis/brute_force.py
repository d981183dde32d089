"""Normal means under an inverted beta, by plain sums that share nothing with the library."""

import numpy as np
from scipy import special, stats


def log_marginals(gaps, se, a, b, log_taus):
    """(taus, gaps): the log density of each gap, whose prior variance is tau^2 lambda."""
    w = np.arange(-30, 70, 0.1)
    u = w - 2 * log_taus[:, None]
    masses = 0.1 * np.exp(b * u - (a + b) * np.logaddexp(0, u) - special.betaln(a, b))
    lowest = u[:, 0] - 0.05
    vanished = np.where(
        lowest < 0,
        special.betainc(b, a, special.expit(lowest)),
        special.betaincc(a, b, special.expit(-lowest)),
    )
    spread = stats.norm.pdf(gaps, scale=np.sqrt(se**2 + np.exp(w)[:, None]))
    return np.log(masses @ spread + vanished[:, None] * stats.norm.pdf(gaps, scale=se) + 1e-300)


def log_likelihood(y, se, a, b, tau=None, targets=(0.0,), step=0.05):
    """With known errors. Several even `targets` are summed under a flat prior."""
    unit = np.sqrt(np.mean(se**2))
    log_taus = np.log([tau or 1])
    log_prior = 0.0
    if tau is None:
        t = np.arange(-16, 11, step)
        left = np.exp(-10 - t)
        log_taus = t - left
        log_prior = np.log(step * (1 + left) / np.pi) - np.log(np.cosh(log_taus))
    gaps = (y - np.array(targets)[:, None]) / unit
    each = log_marginals(gaps.ravel(), np.tile(se / unit, len(gaps)), a, b, log_taus)
    heights = each.reshape(-1, *gaps.shape).sum(axis=2).T + log_prior
    width = (targets[1] - targets[0]) / unit if len(targets) > 1 else 1
    return special.logsumexp(heights) + np.log(width) - len(y) * np.log(unit)


def with_replicates(y, a, b, tau):
    """The log likelihood and posterior means when sigma is learned and tau is fixed."""
    n, p = y.shape
    means = y.mean(axis=0)
    squares = ((y - means) ** 2).sum()
    nudge = 1e-4
    heights = []
    estimates = []
    for sigma in np.exp(np.arange(-1, 2, 0.02)):
        z = means / sigma + np.array([[-nudge], [nudge]])
        [both] = log_marginals(z.ravel(), n**-0.5, a, b, np.log([tau]))
        below, above = both.reshape(2, p)
        heights.append((below + above).sum() / 2 - n * p * np.log(sigma) - squares / sigma**2 / 2)
        estimates.append(means + sigma / n * (above - below) / (2 * nudge))
    return special.logsumexp(heights), special.softmax(heights) @ np.array(estimates)
