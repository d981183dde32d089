"""What the samplers of regression, covariance and portfolios share around `update_scales`."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from aibviz.arrays import Array, Indices
from aibviz.priors import AdaptivePrior, Prior
from aibviz.samplers.guide import CELLS, WINDOW, Guide, cut_cells, new_guide, retune
from aibviz.samplers.law import cdf, quantile, set_shape, snap_to_atoms, tabulate_law
from aibviz.samplers.state import Scales

_WORK_LIMIT = 40.0  # seconds, by `cost`, that one chain may run on for
_CHUNK_WORK = 0.1
_HIGHEST_START = 21.0  # log v x'x


@dataclass
class Chain:
    scales: Scales
    guide: Guide
    rest: Any  # the model's own state
    history: Array  # the hyperparameters over the warm-up so far


@dataclass(frozen=True, eq=False)
class CollapsedSampler:
    """A subclass gives `precisions`, `cost`, `start_rest` and `run`."""

    prior: Prior
    tau: float | None
    tau_scale: float

    @property
    def precisions(self) -> Array:
        """Roughly what the data alone know of each coefficient."""
        raise NotImplementedError

    @property
    def cost(self) -> float:
        """Rough seconds a draw, from the sizes alone, so that a run never depends on a clock."""
        raise NotImplementedError

    def start_rest(self, rng: Generator, scales: Scales) -> Any:
        raise NotImplementedError

    def evident(self, rng: Generator) -> tuple[Indices, Array]:
        """Coordinates that a chain should begin with, and their variances."""
        return np.empty(0, np.intp), np.empty(0)

    def run(self, chain: Chain, rng: Generator, gains: Array) -> dict[str, Array]:
        """One draw for each gain, with "hyper" and "log_lambda" among them."""
        raise NotImplementedError

    @property
    def warmup(self) -> int:
        return 200

    @property
    def chunk(self) -> int:
        return max(2, min(1000, int(_CHUNK_WORK / self.cost)))

    @property
    def most_draws(self) -> float:
        return _WORK_LIMIT / self.cost

    @cached_property
    def _law(self) -> Array:
        return tabulate_law(self.prior)

    @cached_property
    def _cells(self) -> tuple[Array, np.ndarray, float]:
        return cut_cells(self.precisions)

    def start(self, rng: Generator) -> Chain:
        law, hyper, hyperprior = self._law, rng.uniform(-1, 1, 3), [math.log(self.tau_scale)]
        if isinstance(self.prior, AdaptivePrior):
            law, hyperprior = law.copy(), [*hyperprior, *self.prior.values.values()]
            set_shape(law, hyper[1], hyper[2])
        u = self._first_scales(rng, law, hyper)
        scales = Scales(hyper, u, np.exp(u + 2 * hyper[0]), law, *np.zeros((2, CELLS + 1)))
        guide = new_guide(np.array(hyperprior), self._cells, len(u), hyper, self.tau is None)
        if (scales.v * self.precisions).max() > 1e12:
            raise ValueError("tau is far too large for the scale of these data")
        return Chain(scales, guide, self.start_rest(rng, scales), np.empty((0, 3)))

    def _first_scales(self, rng: Generator, law: Array, hyper: Array) -> Array:
        """Log lambda; log tau is set in place. Begin near ridge regression, with every coefficient
        in play: it is easier to drop signals that are not there than to find those that are."""
        precisions, bulk = self.precisions, self.prior.grid()
        # Columns in small units come into play only at a larger variance. Chains start all the way
        # up to it, so that they disagree if there is another mode there.
        lift = 1.5 * math.log(precisions.mean() / precisions.min()) * (1 - hyper[0] ** 2)
        highest = _HIGHEST_START - np.log(precisions)
        ridge = min(3 - math.log(precisions.sum()) + lift, highest.min())
        hyper[0] += (ridge - (bulk.low + bulk.high) / 2) / 2
        if self.tau is not None:
            hyper[0] = math.log(self.tau)
        low, high = (cdf(law, ridge + side - 2 * hyper[0]) for side in (-2, 3))
        levels = rng.uniform(min(low, 1 - 1e-6), min(high, 1 - 1e-6), len(precisions))
        for j, v in zip(*self.evident(rng), strict=True):
            levels[j] = max(levels[j], cdf(law, min(math.log(v), highest[j]) - 2 * hyper[0]))
        return np.array([quantile(law, level) for level in levels.clip(1e-6, 1 - 1e-10)])

    def advance(
        self, chain: Chain, rng: Generator, draws: int, tuning: bool
    ) -> tuple[Chain, dict[str, Array]]:
        drawn = (
            self._warm_up(chain, rng, draws) if tuning else self.run(chain, rng, np.zeros(draws))
        )
        return chain, drawn | {"log_lambda": snap_to_atoms(self.prior, drawn["log_lambda"])}

    def _warm_up(self, chain: Chain, rng: Generator, draws: int) -> dict[str, Array]:
        parts = []
        while draws:
            size = min(draws, WINDOW - len(chain.history) % WINDOW)
            gains = 2 / np.sqrt(len(chain.history) + np.arange(size) + 10)
            parts.append(self.run(chain, rng, gains))
            chain.history, draws = np.vstack([chain.history, parts[-1]["hyper"]]), draws - size
            if len(chain.history) % WINDOW == 0:
                retune(chain.guide, chain.history)
        return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
