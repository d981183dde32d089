"""One data set's marginal likelihood and posterior mean under inverted betas, by quadrature."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from aibviz.analysis.landscapes import lattice, zoom
from aibviz.arrays import Array
from aibviz.priors import get_prior
from aibviz.samplers.kernels.interpolation import KNEE, cubic_weights, slopes, table_weights
from aibviz.samplers.means.marginals import Axis, log_marginals
from aibviz.samplers.means.model import MeansModel
from aibviz.samplers.means.posterior import MeansPosterior

# These reach z = 150 and 1,400. Tables on them serve most data sets, so they are kept.
_USUAL_AXES = (Axis(0, 128), Axis(0, 192))
_TALLEST_SPIKE = 10.0  # in log units
_WINDOW = (48, 14, 24)  # nodes in tau, sigma and the target


class Cells(NamedTuple):
    """Of some priors, in the model's units. All is NaN where the lattice misses the posterior."""

    log_likelihood: Array  # of the standardised means
    errors: Array  # in that, from interpolation
    estimates: Array | None  # (priors, p), if asked for


@dataclass(frozen=True, eq=False)
class Surveyor:
    """Holds the data as weights, which turn a prior's table of log marginals into a likelihood."""

    model: MeansModel

    def cells(self, a: float, b: tuple[float, ...], estimate: bool = False) -> Cells:
        """An estimate needs equal standard errors and a fixed target."""
        tables = self._tables(a, b)
        heights = np.zeros((len(b), *self._log_weights.shape))
        flat = heights.reshape(*heights.shape[:2], -1)
        for counts, to_taus in zip(self._counts, self._to_taus, strict=True):
            flat += to_taus @ (tables @ counts)
        heights += self._log_weights
        window = [n if size > 1 else 1 for n, size in zip(_WINDOW, heights.shape[1:], strict=True)]
        logs, errors, weights = zoom.integrate(heights, window)
        if self.model.learn_target:
            errors += self._between_targets(tables, weights.sum(axis=2))
        if not estimate:
            return Cells(logs, errors, None)
        # Tweedie's formula is linear in the log marginal, so average that first.
        averaged = weights[..., 0].mT @ tables
        estimates = self.model.x + averaged.reshape(len(b), -1) @ self._pulls
        return Cells(logs, errors, np.where(np.isnan(logs)[:, None], np.nan, estimates))

    def _between_targets(self, tables: Array, weights: Array) -> Array:
        """The share of the posterior that the nodes may step over.

        A prior with a pole gives the target a spike at each mean, as narrow as its standard error.
        """
        targets = self._targets.values
        spacings = np.gradient(targets)
        halfway = zoom.interpolation(np.array([3.5]), 8)[0]
        shares = np.zeros(len(tables))
        for (c, z, counts), to_taus in zip(self._groups, self._to_taus, strict=True):
            nearest = np.abs(c * z[:, None] - targets).argmin(axis=1)
            means_at = np.bincount(nearest, counts, len(targets))
            coarse = (means_at != 0) & (spacings > c)
            steps = spacings[coarse] / c
            # The log marginal at a mean halfway between two nodes, less its interpolation.
            around = np.outer(steps, np.abs(np.arange(8) - 3.5)).clip(max=self._axis.z[-4])
            read = table_weights(around.reshape(-1, 1), self._axis.spacing, self._axis.size)
            interpolated = halfway @ read.reshape(len(steps), 8, self._axis.size)
            missed = np.abs(to_taus @ (tables[..., :1] - tables @ interpolated.T))
            spikes = np.expm1(np.minimum(missed, _TALLEST_SPIKE)) * np.minimum(2.5 / steps, 1)
            spikes += missed / 4  # a cusp is lower, but as wide as the step
            shares += np.abs(weights[..., coarse] * spikes).sum(axis=1) @ np.abs(means_at[coarse])
        return shares

    def _tables(self, a: float, b: tuple[float, ...]) -> Array:
        """(priors, s, z)."""
        if self.model.tau is None and self._longer_axis in _USUAL_AXES:
            return _kept_tables(a, b, self._s, self._longer_axis)[..., : self._axis.size]
        return _tables(a, b, self._s, self._axis)

    @cached_property
    def _groups(self) -> list[tuple[float, Array, Array]]:
        return list(MeansPosterior(self.model).groups)

    @cached_property
    def _log_sigmas(self) -> lattice.Nodes:
        return lattice.log_sigmas(self.model)

    @cached_property
    def _targets(self) -> lattice.Nodes:
        return lattice.targets(self.model)

    @cached_property
    def _scores(self) -> list[Array]:
        """Each group's |z|, with a row for each pair of sigma and target."""
        scales = np.exp(-self._log_sigmas.values)[:, None, None]
        targets = self._targets.values[:, None]
        return [(np.abs(z - targets / c) * scales).reshape(-1, len(z)) for c, z, _ in self._groups]

    @cached_property
    def _axis(self) -> Axis:
        return Axis.reaching(max(it.max() for it in self._scores), 0)

    @cached_property
    def _longer_axis(self) -> Axis:
        return next((it for it in _USUAL_AXES if it.size >= self._axis.size), self._axis)

    @cached_property
    def _counts(self) -> list[Array]:
        """For each group, (z, pairs of sigma and target)."""
        result: list[Array] = []
        for scores, (_, _, counts) in zip(self._scores, self._groups, strict=True):
            places, weights = cubic_weights(np.arcsinh(scores.ravel() / KNEE) / self._axis.spacing)
            pairs = np.arange(len(scores)).repeat(len(counts))
            places = np.abs(places) * len(scores) + pairs[:, None]
            weights *= np.tile(counts, len(scores))[:, None]
            sums = np.bincount(places.ravel(), weights.ravel(), self._axis.size * len(scores))
            result.append(np.asarray(sums, float).reshape(self._axis.size, -1))
        return result

    @cached_property
    def _variances(self) -> lattice.Variances:
        return lattice.Variances(top=2 * math.log(self._longer_axis.z[-1]) + 5)

    @cached_property
    def _log_taus(self) -> lattice.Nodes:
        if self.model.tau is None:
            return self._variances.log_taus(self.model, float(np.median(self.model.c)))
        return lattice.Nodes.fixed(math.log(self.model.tau))

    @cached_property
    def _wanted_s(self) -> Array:
        """(groups, taus)."""
        return 2 * (self._log_taus.values - np.log([[c] for c, _, _ in self._groups]))

    @cached_property
    def _s(self) -> tuple[float, ...]:
        """Where the tables have their rows."""
        return tuple(self._variances.s if self.model.tau is None else self._wanted_s[:, 0])

    @cached_property
    def _to_taus(self) -> Array:
        """(groups, taus, s): from the rows of a table to those that a group needs."""
        if self.model.tau is None:
            return zoom.interpolation(self._variances.positions(self._wanted_s), len(self._s))
        return np.eye(len(self._s))[:, None]

    @cached_property
    def _log_weights(self) -> Array:
        """(taus, sigmas, targets)."""
        of_scales = np.add.outer(self._log_taus.log_weights, self._log_sigmas.log_weights)
        return np.add.outer(of_scales, self._targets.log_weights)

    @cached_property
    def _pulls(self) -> Array:
        """(sigmas x z, p): from tables of the log marginal to the estimates less the means."""
        x = self.model.x
        # A slope needs a finer table than a sum does, where a small b puts a kink in it.
        units = zoom.interpolation(np.arange(0, self._axis.size - 1, 0.5), self._axis.size).T.copy()
        pulls = []
        for error in self.model.c[0] * np.exp(self._log_sigmas.values):
            scores = np.tile(np.abs(x) / error, (len(units), 1))
            pulls.append(error * np.sign(x) * slopes(units, self._axis.spacing / 2, scores))
        return np.vstack(pulls)


def _tables(a: float, b: tuple[float, ...], s: tuple[float, ...], axis: Axis) -> Array:
    """AIB's rows, each of which is an inverted beta's at some log M and logit N."""
    shapes = np.column_stack([np.log(np.add(a, b)), np.log(np.divide(a, b))])
    rows = log_marginals(get_prior("aib"), axis, np.tile(s, len(b)), shapes.repeat(len(s), axis=0))
    return rows.reshape(len(b), len(s), -1)


_kept_tables = lru_cache(maxsize=40)(_tables)  # two planes, of 50 and 80 MB
