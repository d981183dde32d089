"""How every inverted beta fares on one set of normal means."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.interpolate import RectBivariateSpline

from aibviz import checks
from aibviz.analysis.landscapes.cells import Surveyor
from aibviz.analysis.landscapes.zoom import interpolation
from aibviz.arrays import Array, normalise
from aibviz.inference.chains import last
from aibviz.inference.threads import one_blas_thread
from aibviz.models.means.fitting import means_model
from aibviz.priors import get_prior

# Five to a decade, through the horseshoe. On sparse data AIB's posterior reaches a very small b.
A = 0.5 * 10 ** (np.arange(-9, 11) / 5)
B = 0.5 * 10 ** (np.arange(-18, 11) / 5)
_TOLERANCE = 0.025  # of the estimated error in a log likelihood, plus ...
_RELATIVE_TOLERANCE = 0.0025  # ... this share of its distance below the best
_MOST_ON_EDGE = 0.02  # of AIB's posterior
_FINE = 120  # nodes along each side of that


class Density(NamedTuple):
    """A density of (log a, log b) on an even grid."""

    log_a: Array
    log_b: Array
    log_density: Array  # (b, a), and 0 at its highest


@dataclass(frozen=True, eq=False)
class Landscape:
    """Each array is (b, a), and NaN where the quadrature cannot hold the posterior."""

    a: Array
    b: Array
    tau: float | None  # None when it is learned
    log_likelihood: Array  # marginal; up to a constant if sigma or the target is learned
    loss: Array | None  # the posterior mean's sum of squared errors, if the truth is known
    posterior: Density | None  # AIB's, if the plane holds it

    def refined(self, factor: int) -> Self:
        """With each step divided by `factor`, by interpolation. Blank cells spread a little."""
        up, across = (_refining(len(side), factor) for side in (self.b, self.a))

        def between(values: Array) -> Array:
            near_blank = np.abs(up) @ np.isnan(values) @ np.abs(across.T) > 1e-9
            return np.where(near_blank, np.nan, up @ np.nan_to_num(values) @ across.T)

        return replace(
            self,
            a=np.exp(across @ np.log(self.a)),
            b=np.exp(up @ np.log(self.b)),
            log_likelihood=between(self.log_likelihood),
            loss=None if self.loss is None else np.exp(between(np.log(self.loss + 1e-300))),
        )

    def table(self) -> pd.DataFrame:
        """A row for each cell."""
        cells = pd.MultiIndex.from_product([self.b, self.a], names=["b", "a"]).swaplevel()
        columns = {"log_likelihood": self.log_likelihood, "loss": self.loss}
        return pd.DataFrame({k: it.ravel() for k, it in columns.items() if it is not None}, cells)


def _refining(size: int, factor: int) -> Array:
    return interpolation(np.linspace(0, size - 1, factor * (size - 1) + 1), size, order=6)


def landscape(y: ArrayLike, **keywords: Any) -> Landscape:
    """The marginal likelihood of normal means under `ib(a, b)`, over the (a, b) plane.

    `y`, `se`, `target`, `tau` and `tau_scale` are those of `fit_means`. With `truth`, the true
    means, it has the loss too; that needs equal standard errors and a fixed target.
    """
    _, result = last(stream_landscape(y, **keywords))
    assert result
    return result


def stream_landscape(
    y: ArrayLike,
    *,
    se: ArrayLike | None = None,
    target: float | str = 0.0,
    tau: float | None = None,
    tau_scale: float | None = None,
    truth: ArrayLike | None = None,
) -> Iterator[tuple[float, Landscape | None]]:
    """`landscape`, yielding the share done, and at last the result."""
    means, model, centre, unit = means_model(y, get_prior("aib"), se, target, tau, tau_scale)
    if truth is not None:
        truth = checks.finite_array("truth", truth)
        if truth.shape != means.shape:
            raise ValueError(f"truth must have shape {means.shape}, not {truth.shape}")
        if model.learn_target or np.ptp(model.c):
            raise ValueError("the loss needs equal standard errors and a fixed target")
    surveyor = Surveyor(model)
    logs, errors, loss = np.zeros((3, len(B), len(A)))
    for column, a in enumerate(A):
        yield column / len(A), None
        with one_blas_thread():
            cells = surveyor.cells(a, tuple(B), estimate=truth is not None)
        logs[:, column] = cells.log_likelihood - np.log(unit * model.c).sum()
        errors[:, column] = cells.errors
        if cells.estimates is not None:
            loss[:, column] = ((centre + unit * cells.estimates - truth) ** 2).sum(axis=1)
    depth = np.nanmax(logs, initial=-np.inf) - logs
    held = errors < _TOLERANCE + _RELATIVE_TOLERANCE * depth
    logs[~held] = np.nan
    loss[~held] = np.nan
    yield 1.0, Landscape(A, B, model.tau, logs, None if truth is None else loss, _posterior(logs))


def _posterior(log_likelihood: Array) -> Density | None:
    """The likelihood times AIB's hyperprior, interpolated where it is high."""
    log_a = np.log(A)
    log_b = np.log(B)
    heights = log_likelihood + _log_hyperprior(log_a, log_b)
    if np.isnan(heights).all():
        return None
    rows, columns = np.nonzero(heights > np.nanmax(heights) - 12)
    up = slice(max(rows.min() - 3, 0), rows.max() + 4)
    across = slice(max(columns.min() - 3, 0), columns.max() + 4)
    around = log_likelihood[up, across]
    if np.isnan(around).any():
        return None
    degree = min(5, min(around.shape) - 1)
    spline = RectBivariateSpline(log_b[up], log_a[across], around, kx=degree, ky=degree)
    log_a = np.linspace(*log_a[across][[0, -1]], _FINE)
    log_b = np.linspace(*log_b[up][[0, -1]], _FINE)
    fine = spline(log_b, log_a) + _log_hyperprior(log_a, log_b)
    masses = normalise(fine.ravel())[0].reshape(fine.shape)
    if 1 - masses[3:-3, 3:-3].sum() > _MOST_ON_EDGE:
        return None
    return Density(log_a, log_b, fine - fine.max())


def _log_hyperprior(log_a: Array, log_b: Array) -> Array:
    """The map from (log a, log b) to (log M, logit N) keeps areas."""
    log_M = np.logaddexp(log_a, log_b[:, None])
    logit_N = log_a - log_b[:, None]
    return get_prior("aib").hyperprior.logpdf(np.stack([log_M, logit_N], axis=-1))
