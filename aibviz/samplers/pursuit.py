"""Search for the few columns, of more columns than rows, that explain the response.

A chain leaves a false sparse fit easily, but may never come upon a true one by itself.
"""

import math

import numpy as np
from numpy.random import Generator
from scipy import linalg

from aibviz.arrays import Array, Indices

_TRIES, _ROUNDS = 3, 15
_NOISE, _DROPPED = 1e-8, 1e-6  # as shares of the total variance


def sparse_fit(rng: Generator, columns: Array, y: Array) -> tuple[Indices, Array]:
    """The chosen rows of `columns`, (p, n), and their squared coefficients over sigma^2."""
    p, n = columns.shape
    lengths = np.linalg.norm(columns, axis=1)
    units, y = columns / lengths[:, None], y / np.linalg.norm(y)
    best, chosen, ratios = 0.0, np.empty(0, np.intp), np.empty(0)
    for _ in range(_TRIES):
        order = _by_relevance(rng, units, y)[: (n - 1) // 2]
        along, triangle = linalg.qr_multiply(units[order].T, y)
        residuals, sizes = np.maximum(1 - np.cumsum(along**2), 1e-9), 1 + np.arange(len(order))
        # The extended BIC of Chen and Chen (2008), against the model without columns.
        scores = n * np.log(residuals) + sizes * math.log(n * p**2)
        if scores.min() < best:
            best, size = scores.min(), scores.argmin() + 1
            beta = linalg.lstsq(triangle[:size, :size], along[:size])[0] / lengths[order[:size]]
            chosen, ratios = order[:size], beta**2 * (n - size) / residuals[size - 1]
    return chosen, ratios


def _by_relevance(rng: Generator, units: Array, y: Array) -> Indices:
    """Sparse Bayesian learning (Tipping 2001) with hardly any noise, from a random start."""
    kept, v = np.arange(len(units)), rng.exponential(size=len(units))
    for _ in range(_ROUNDS):
        rows, v = units[kept], v / v.sum()
        root = np.linalg.cholesky(rows.T * v @ rows + _NOISE * np.eye(len(y)))
        white = linalg.solve_triangular(root, np.vstack([rows, y]).T, lower=True).T
        v = v * (white[:-1] @ white[-1]) ** 2 / np.vecdot(white[:-1], white[:-1])
        alive = v > _DROPPED * v.mean()
        kept, v = kept[alive], v[alive]
    return kept[np.argsort(-v)]
