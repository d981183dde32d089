"""Update each local variance in turn, with every coefficient integrated out.

Coordinate j needs the precision and the score that the data give it once all the others are
integrated out. Halving the coordinates again and again gets all of these in cubic time by
eliminations alone, which stay stable for variances of 0 and of 1e14, as rank-one downdates do not.
"""

import math

import numpy as np
from numpy.random import Generator

from aibviz.arrays import Array
from aibviz.samplers.blas import add_multiple, cholesky, gram, solve_rows
from aibviz.samplers.evidence import (
    MAX_SIGNAL,
    NEGLIGIBLE,
    SEPARATE,
    TALL,
    Evidence,
    Factor,
    block_size,
    load_block,
    site_loglik,
)
from aibviz.samplers.jit import kernel
from aibviz.samplers.law import cdf, logpdf, quantile

# A step function follows the likelihood: its edges and its heights, in log units from the peak.
_EDGES = np.array([-2.5, -1.0, 1.5, 4.0])
_PROBES = np.exp(np.array([-3.5, -1.6, 0.2, 2.6, 5.5]))


@kernel
def sweep(
    rng: Generator,
    evidence: Evidence,
    factor: Factor,
    law: Array,
    s: float,
    sigma: float,
    u: Array,
    v: Array,
) -> None:
    """Update u and v = exp(u + s) in place, and the blocks of `factor` with them."""
    precisions, size, steps = evidence.precisions, block_size(evidence), np.empty((3, 6))
    if evidence.form == SEPARATE:
        for j in range(len(u)):
            site = (precisions[j], evidence.vector[j], evidence.matrix[0, j], precisions[j])
            u[j] = _update_site(rng, law, s, u[j], site, steps)
            v[j] = math.exp(u[j] + s)
        return
    work = np.empty((int(math.log2(size)) + 4, size + 1, size + 1))
    if evidence.form == TALL:
        for i in range(size):
            for j in range(size):
                work[0, i, j] = evidence.matrix[i, j]
            work[0, i, size] = evidence.vector[i]
        _scan(rng, work, law, s, sigma, u, v, precisions)
        return
    grams, n = factor.grams, len(evidence.vector)
    for block in range(len(grams) - 2, -1, -1):  # each becomes the sum of itself and all later
        add_multiple(grams[block].reshape(-1), 1.0, grams[block + 1].reshape(-1))
    earlier, rows = np.zeros((n, n)), np.empty((size + 1, n))
    for i in range(n):
        earlier[i, i] = 1.0
    for block in range(len(grams)):
        first, stop = block * size, min((block + 1) * size, len(u))
        count, others = stop - first, earlier.copy()
        if block + 1 < len(grams):
            add_multiple(others.reshape(-1), 1.0, grams[block + 1].reshape(-1))
        if cholesky(others):
            for j in range(count + 1):
                source = evidence.matrix[first + j] if j < count else evidence.vector
                for i in range(n):
                    rows[j, i] = source[i]
            solve_rows(others, rows[: count + 1])
            gram(rows[: count + 1], True, work[0])
            _scan(rng, work, law, s, sigma, u[first:stop], v[first:stop], precisions[first:stop])
        load_block(evidence, v, factor, block)
        add_multiple(earlier.reshape(-1), 1.0, grams[block].reshape(-1))


@kernel
def _scan(
    rng: Generator,
    work: Array,
    law: Array,
    s: float,
    sigma: float,
    u: Array,
    v: Array,
    precisions: Array,
) -> None:
    """work[0] holds X'X with X'y as one more column. Each level holds half of the one above."""
    spans = np.zeros((len(work), 4), np.intp)  # first coordinate, end, offset in the level, middle
    spans[0, 1], level, steps, order = len(u), 0, np.empty((3, 6)), np.empty(len(u) + 1, np.intp)
    for j in range(len(u)):
        while j >= spans[level, 1]:
            level -= 1
        while spans[level, 1] - spans[level, 0] > 1:
            count = spans[level, 1] - spans[level, 0]
            if j == spans[level, 0]:  # an uneven cut now and then lets all neighbours meet
                spans[level, 3] = j + count // 2 + (1 if count > 2 and rng.random() < 0.5 else 0)
                if count == 2:
                    _swap(rng, work[level], spans[level, 2], j, sigma, u, v, precisions)
            _halve(work, spans, level, j, v, order)
            level += 1
        at = spans[level, 2]
        precision = max(work[level, at, at], 1e-16 * precisions[j])
        z2 = (work[level, at, at + 1] / sigma) ** 2 / precision
        u[j] = _update_site(rng, law, s, u[j], (precision, z2, 0.0, precisions[j]), steps)
        v[j] = math.exp(u[j] + s)


@kernel
def _swap(
    rng: Generator,
    pair: Array,
    at: int,
    j: int,
    sigma: float,
    u: Array,
    v: Array,
    precisions: Array,
) -> None:
    """Offer two neighbours each other's variance, so that a signal can hop between like columns."""
    first, both, second = pair[at, at], pair[at, at + 1], pair[at + 1, at + 1]
    if both * both < 0.1 * first * second or min(first, second) <= 0:
        return
    gain = 0.0
    for k in range(2):
        one, other = v[j + k], v[j + 1 - k]
        if max(one * precisions[j], other * precisions[j + 1]) > MAX_SIGNAL:
            return
        weight = one / (1 + one * first)
        rest = max(second - weight * both * both, 0.0)
        score = pair[at + 1, at + 2] - weight * both * pair[at, at + 2]
        fit = weight * pair[at, at + 2] ** 2 + other / (1 + other * rest) * score**2
        gain += (k - 0.5) * (fit / sigma**2 - math.log((1 + one * first) * (1 + other * rest)))
    if gain + rng.standard_exponential() > 0:
        u[j], u[j + 1], v[j], v[j + 1] = u[j + 1], u[j], v[j + 1], v[j]


@kernel
def _halve(work: Array, spans: np.ndarray, level: int, j: int, v: Array, order: np.ndarray) -> None:
    """Fill the next level with the half that holds j, the other half being integrated out."""
    first, stop, shift = spans[level, 0], spans[level, 1], spans[level, 2] - spans[level, 0]
    middle, child, size = spans[level, 3], level + 1, 0
    low, high = (first, middle) if j < middle else (middle, stop)
    for k in range(first, stop):
        if not low <= k < high and v[k] * work[level, k + shift, k + shift] > NEGLIGIBLE:
            order[size], size = k + shift, size + 1
    spans[child, 0], spans[child, 1], spans[child, 2] = low, high, size
    for k in range(low, high):
        order[size], size = k + shift, size + 1
    order[size] = stop + shift
    for a in range(size):
        one = np.uint64(order[a])
        for b in range(np.uint64(a), np.uint64(size + 1)):
            other = np.uint64(order[b])
            work[child, a, b] = work[level, min(one, other), max(one, other)]
    dropped, rows, weights = spans[child, 2], work[child], work[child, -1]
    for a in range(size):
        pivots = min(a, dropped)
        for k in range(0, pivots, 4):  # four at a time, as the rows are short; spares count as 0
            l, m, n = min(k + 1, pivots - 1), min(k + 2, pivots - 1), min(k + 3, pivots - 1)  # noqa: E741
            by_k, by_l = weights[k] * rows[k, a], weights[l] * rows[l, a] * (l > k)
            by_m, by_n = weights[m] * rows[m, a] * (m > l), weights[n] * rows[n, a] * (n > m)
            for b in range(np.uint64(a), np.uint64(size + 1)):  # unsigned, so that it vectorises
                rows[a, b] -= (
                    by_k * rows[k, b] + by_l * rows[l, b] + by_m * rows[m, b] + by_n * rows[n, b]
                )
        if a < dropped:
            weights[a] = 1 / (1 / v[order[a] - shift] + max(rows[a, a], 0.0))


@kernel
def _update_site(
    rng: Generator,
    law: Array,
    s: float,
    u: float,
    site: tuple[float, float, float, float],
    steps: Array,
) -> float:
    """Metropolis steps whose proposal is the prior, times the step function if j stands out."""
    precision, z2, degrees, _ = site
    current, offset = _loglik(u + s, site), s + math.log(precision)
    if z2 < 3:
        for _ in range(1 if u + offset < -3 and cdf(law, -offset) > 0.9 else 2):
            new = quantile(law, rng.random())
            proposed = _loglik(new + s, site)
            if proposed + rng.standard_exponential() > current:
                u, current = new, proposed
        return u

    levels, heights, masses = steps[0], steps[1], steps[2]
    peak, top = math.log(z2) - offset, site_loglik(z2, z2, degrees)
    levels[0], masses[0], piece = 0.0, 0.0, 0
    for k in range(5):
        levels[k + 1] = max(cdf(law, peak + _EDGES[k]), levels[k]) if k < 4 else 1.0
        heights[k] = site_loglik(z2 * _PROBES[k], z2, degrees)
        masses[k + 1] = masses[k] + (levels[k + 1] - levels[k]) * math.exp(heights[k] - top)
        piece += k < 4 and u >= peak + _EDGES[k]
    for _ in range(2):
        mark, k = masses[5] * rng.random(), 0
        while k < 4 and mark >= masses[k + 1]:
            k += 1
        new = quantile(law, levels[k] + rng.random() * (levels[k + 1] - levels[k]))
        proposed = _loglik(new + s, site)
        if proposed - heights[k] + rng.standard_exponential() > current - heights[piece]:
            u, current, piece = new, proposed, k
    if z2 > 8:  # far in the prior's tail, its own draws are no guide
        new = u + 2.5 * rng.random() ** 2 * rng.standard_normal()
        gain = _loglik(new + s, site) + logpdf(law, new) - current - logpdf(law, u)
        u = new if gain + rng.standard_exponential() > 0 else u
    return u


@kernel
def _loglik(w: float, site: tuple[float, float, float, float]) -> float:
    precision, z2, degrees, own_precision = site
    v = math.exp(max(w, -600.0))
    return site_loglik(v * precision, z2, degrees) if v * own_precision <= MAX_SIGNAL else -np.inf
