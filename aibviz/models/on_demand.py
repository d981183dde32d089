"""The coefficients of a normal-means fit, drawn from the hyperparameters when asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from aibviz.arrays import Array, Indices
from aibviz.models.chains import Run
from aibviz.models.fit import Statistic, by_pieces
from aibviz.models.memory import require_room
from aibviz.models.threads import in_threads
from aibviz.samplers.conditionals import draw_coordinates
from aibviz.samplers.interpolation import KNEE
from aibviz.samplers.means import MeansModel

_BLOCK_NUMBERS = 4_000_000  # draws x coordinates made at once
_SAMPLE = 2**31  # a stream of random numbers that no block uses


@dataclass(frozen=True)
class _Block:
    """Draws for some coordinates. Arrays are (draws, coordinates), in the user's units."""

    owner: "OnDemand"
    x: Array
    c: Array
    points: Array
    stream: tuple[int, ...]

    @cached_property
    def _drawn(self) -> tuple[Array, Array]:
        model, rng = self.owner.model, self.owner.run.generator(2, *self.stream)
        return draw_coordinates(rng, model.prior, self.x, self.c, model.unpack(self.points))

    def __getitem__(self, key: str) -> Array:
        w, theta = self._drawn
        if key == "included":
            return 1.0 * (w > -np.inf)
        log_tau, _, target, _ = self.owner.model.unpack(self.points[:, None])
        if key == "theta":
            theta = self.owner.unit * theta
            theta += self.owner.centre + self.owner.unit * target
            return theta
        return special.expit(-w) if key == "kappa" else w - 2 * (log_tau - np.log(self.c))

    def moments(self) -> Array:
        """Averages of conditional moments, which have less noise than those of the draws."""
        model = self.owner.model
        _, log_sigma, target, _ = model.unpack(self.points[:, None])
        se = np.exp(log_sigma) * self.c
        means, variances = model.prior.component.moments((self.x - target) / se, self._drawn[0])
        means = target + se * means
        sd = np.sqrt((se**2 * variances).mean(axis=0) + means.var(axis=0))
        return self.owner.unit * np.column_stack([means.mean(axis=0), sd]) + [self.owner.centre, 0]


@dataclass(frozen=True)
class OnDemand:
    model: MeansModel
    points: Array  # (chains, draws, free)
    centre: float
    unit: float
    run: Run
    in_chain: bool = False

    @property
    def keys(self) -> tuple[str, ...]:
        normal = self.model.prior.is_normal_mixture
        return ("theta", "kappa", "log_lambda") if normal else ("theta",)

    @property
    def _pooled(self) -> Array:
        return np.concatenate(list(self.points))

    def draws(self, key: str) -> Array:
        shape = (*self.points.shape[:2], len(self.model.x))
        advice = "use fit.summary() or fit.sample(n), which need little, or ask for fewer draws"
        require_room(np.prod(shape, dtype=float), advice)
        out = np.empty((shape[0] * shape[1], shape[2]))

        def fill(block: _Block, columns: Any) -> None:
            out[:, columns] = block[key]

        self._each_block(self.model.x, self.model.c, fill)
        return out.reshape(shape)

    def sample(self, which: Indices) -> dict[str, Array]:
        require_room(5.0 * len(which) * len(self.model.x), "ask for a smaller sample")
        block = _Block(self, self.model.x, self.model.c, self._pooled[which], (_SAMPLE,))
        return {key: block[key] for key in self.keys}

    def describe(self, key: str, statistic: Statistic) -> Array:
        shape = (*self.points.shape[:2], -1)
        return self._per_coordinate(lambda block: by_pieces(statistic, block[key].reshape(shape)))

    def moments(self) -> tuple[Array, Array]:
        mean, sd = self._per_coordinate(_Block.moments).T
        return mean, sd

    def _each_block(self, x: Array, c: Array, work: Callable[[_Block, Any], object]) -> list:
        points = self._pooled
        width = max(1, _BLOCK_NUMBERS // len(points))

        order = c.argsort(kind="stable") if np.ptp(c) else None  # like errors share their nodes

        def one(first: int) -> object:
            columns = slice(first, first + width) if order is None else order[first : first + width]
            return work(_Block(self, x[columns], c[columns], points, (first,)), columns)

        return in_threads(one, range(0, len(x), width), self.run.workers if len(x) > width else 1)

    def _per_coordinate(self, of: Callable[[_Block], Array]) -> Array:
        """A posterior depends on a coordinate only through z and c, and smoothly. So when p is
        large, draw at a lattice of (z, c) and interpolate between its corners."""
        model, targets = self.model, self.model.unpack(self.points)[2]
        centre, wander = float(np.median(targets)), float(np.ptp(targets) / model.c.min())
        scores, knee = (model.x - centre) / model.c, KNEE + wander
        z, z_index, z_share = _cells(
            scores, np.arcsinh(scores / knee), 0.08 / knee, lambda place: knee * np.sinh(place)
        )
        c, c_index, c_share = _cells(
            model.c,
            np.log(model.c / model.c[0]),
            0.1 / max(1, wander / 2),
            lambda place: model.c[0] * np.exp(place),
        )
        offsets = np.array([0, 1, len(z), len(z) + 1])[: 4 if c_share.any() else 2]
        lower_corner = c_index * len(z) + z_index
        nodes = np.unique(np.unique(lower_corner)[:, None] + offsets)
        direct = len(nodes) > len(model.x) / 4
        at_c = model.c if direct else c[nodes // len(z)]
        at_x = model.x if direct else centre + z[nodes % len(z)] * at_c
        values = np.vstack(self._each_block(at_x, at_c, lambda block, _: of(block)))
        values = values[at_c.argsort(kind="stable").argsort()]
        if direct:
            return values
        result = np.zeros((len(model.x), values.shape[1]))
        shares = (
            along * across for across in (1 - c_share, c_share) for along in (1 - z_share, z_share)
        )
        for offset, share in zip(offsets, shares, strict=False):
            result += share[:, None] * values[np.searchsorted(nodes, lower_corner + offset)]
        return result


def _cells(
    values: Array, places: Array, step: float, value_at: Callable[[Array], Array]
) -> tuple[Array, Indices, Array]:
    """Nodes at evenly spaced places, each value's node below, and its way to the next."""
    below = np.floor(places / step)
    lattice = np.unique(np.unique(below)[:, None] + [0, 1])
    nodes, index = value_at(step * lattice), np.searchsorted(lattice, below)
    return nodes, index, (values - nodes[index]) / (nodes[index + 1] - nodes[index])
