"""Stepwise selection: follow the greedy path to its end, and keep the model of least Cp."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import linalg

from aibviz import checks
from aibviz.arrays import Array, Indices
from aibviz.estimators.linear import COLLINEAR, LinearFit, Standardised, solve

MAX_PREDICTORS = 1000

Path = Iterator[tuple[Indices, float]]  # each model's columns and residual sum of squares


def forward(data: Standardised, seed: int) -> LinearFit:
    return _least_cp(data, _adding)


def backward(data: Standardised, seed: int) -> LinearFit:
    return _least_cp(data, _dropping)


def _least_cp(data: Standardised, path: Callable[[Array, Array], Path]) -> LinearFit:
    n, p = data.X.shape
    data.require_spare_rows(2, "Mallows’ Cp takes σ from the full model, so it")
    checks.integer("the number of predictors for stepwise selection", p, 1, MAX_PREDICTORS)
    X, y = data.compressed()
    _, rank, unexplained = solve(X, y)
    variance = max(unexplained, COLLINEAR**2) / (n - rank - 1)
    scored = ((rss / variance - n + 2 * (len(model) + 1), model) for model, rss in path(X, y))
    cp, model = min(scored, key=lambda pair: pair[0])
    beta = np.zeros(p)
    beta[model] = solve(X[:, model], y)[0]
    note = f"Kept {len(model)} of {p} predictors; Cp is {cp:.1f}."
    return data.result(beta, note, selected=np.isin(np.arange(p), model))


def _adding(X: Array, y: Array) -> Path:
    """Columns and response are kept orthogonal to the model so far."""
    model = np.array([], np.intp)
    while True:
        yield model, float(y @ y)
        lengths = np.linalg.norm(X, axis=0)
        free = np.flatnonzero(lengths > COLLINEAR)
        if not len(free):
            return
        best = free[np.argmax(np.abs(y @ X)[free] / lengths[free])]
        unit = X[:, best] / lengths[best]
        X, y = X - np.outer(unit, unit @ X), y - unit * (unit @ y)
        model = np.append(model, best)


def _dropping(X: Array, y: Array) -> Path:
    """Starts from a largest independent set. Each row of `inverse` maps y to a coefficient."""
    Q, R, order = linalg.qr(X, mode="economic", pivoting=True)
    rank = np.count_nonzero(np.abs(R.diagonal()) > COLLINEAR)
    model, Q = order[:rank].astype(np.intp), Q[:, :rank]
    inverse, rss = linalg.solve_triangular(R[:rank, :rank], Q.T), np.sum((y - Q @ (y @ Q)) ** 2)
    yield model, float(rss)
    while len(model):
        units = inverse / np.linalg.norm(inverse, axis=1, keepdims=True)
        costs = (units @ y) ** 2
        worst = np.argmin(costs)
        inverse = np.delete(inverse - np.outer(inverse @ units[worst], units[worst]), worst, 0)
        model, rss = np.delete(model, worst), rss + costs[worst]
        yield model, float(rss)
