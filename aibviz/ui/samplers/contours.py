"""AIB's exact posterior in two hyperparameters: the others are summed out on a grid."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from aibviz.arrays import Array
from aibviz.figures.sampler_surface import Surface
from aibviz.inference.threads import cores, in_threads
from aibviz.models.means import means_model
from aibviz.priors import get_prior
from aibviz.samplers.means.model import MeansModel
from aibviz.samplers.means.posterior import MeansPosterior
from aibviz.samplers.means.sampler import integrated_sampler
from aibviz.studies.scenarios import Scenario

_NODES = {"tau": 56, "sigma": 8, "M": 22, "N": 40}
_SLABS = 10  # the grid is summed in this many steps, so that Stop is soon heard
_BATCHES = 5  # of a slab, for the cores to share
_REMEMBERED = 16  # data sets


@dataclass(frozen=True, eq=False)
class Posterior:
    axes: dict[str, Array]  # logarithms, and logit N
    log_density: Array

    def surface(self, x: str, y: str) -> Surface:
        places = [list(self.axes).index(key) for key in (y, x)]
        front = np.moveaxis(self.log_density, places, [0, 1])
        summed = special.logsumexp(front.reshape(*front.shape[:2], -1), axis=-1)
        return Surface(self.axes[x], self.axes[y], summed - summed.max()).refined()


def stream_posterior(scenario: Scenario, seed: int) -> Iterator[tuple[float, Posterior | None]]:
    """The share done after each step, and with the last one the posterior."""
    axes = _grid(scenario, seed)[1]
    slabs = []
    for slab in range(_SLABS):
        yield slab / _SLABS, None
        slabs.append(_log_density(scenario, seed, slab))
    shape = [len(nodes) for nodes in axes.values()]
    yield 1.0, Posterior(axes, np.concatenate(slabs).reshape(shape))


@lru_cache(maxsize=_REMEMBERED)
def _grid(scenario: Scenario, seed: int) -> tuple[MeansModel, dict[str, Array]]:
    """The model and the grid's axes. Draws only say where to lay them."""
    data = scenario.simulate(seed)
    rng = np.random.default_rng(seed)
    model = means_model(data.y, get_prior("aib"), data.se)[1]
    sampler = integrated_sampler(model, rng)
    points = sampler.advance(sampler.start(rng), rng, 3000, False)[1]["point"]
    low = points.min(axis=0)
    high = points.max(axis=0)
    margin = 0.08 * (high - low)
    axes = {
        key: np.linspace(first, last, _NODES[key])
        for key, first, last in zip(model.free, low - margin, high + margin, strict=True)
    }
    # Sigma varies fastest, so that its nodes share the tables of the others.
    return model, dict(sorted(axes.items(), key=lambda item: item[0] == "sigma"))


@lru_cache(maxsize=_REMEMBERED * _SLABS)
def _log_density(scenario: Scenario, seed: int, slab: int) -> Array:
    model, axes = _grid(scenario, seed)
    mesh = dict(zip(axes, np.meshgrid(*axes.values(), indexing="ij"), strict=True))
    nodes = np.column_stack([np.array_split(mesh[key].ravel(), _SLABS)[slab] for key in model.free])
    values = in_threads(MeansPosterior(model), np.array_split(nodes, _BATCHES), cores())
    return np.concatenate(values).astype(np.float32)
