"""Scenarios for the normal-means problem, and the nine of Cao (2014), section 2.4."""

import math
from dataclasses import dataclass

import numpy as np

from aibviz import checks
from aibviz.arrays import Array

MAX_VALUES = 50_000_000


@dataclass(frozen=True, eq=False)
class Dataset:
    """Observations `y`, shape (replicates, p), of the means `truth`, shape (p,).

    `se` is for `fit_means`: None, unless there is one replicate, which cannot reveal the noise.
    """

    y: Array
    truth: Array
    se: float | None

    @property
    def mle(self) -> Array:
        return self.y.mean(axis=0)

    def loss(self, estimate: Array) -> float:
        """The sum of squared errors."""
        return float(np.sum((estimate - self.truth) ** 2))


@dataclass(frozen=True)
class Scenario:
    """`percent` of `p` means equal `signal` and the rest are 0; the noise is normal."""

    signal: float = 4.0
    percent: float = 20.0
    p: int = 100
    replicates: int = 2
    noise_variance: float = 2.0

    def __post_init__(self) -> None:
        checks.number("signal", self.signal)
        checks.number("percent", self.percent, 0, 100)
        checks.integer("p", self.p, 1)
        checks.integer("replicates", self.replicates, 1)
        checks.integer("p times replicates", self.p * self.replicates, 1, MAX_VALUES)
        checks.positive_array(
            "noise_variance", checks.number("noise_variance", self.noise_variance)
        )

    @property
    def signals(self) -> int:
        """How many means are signals: the nearest whole number, halves rounding up."""
        return math.floor(self.p * self.percent / 100 + 0.5)

    @property
    def label(self) -> str:
        return f"{self.percent:g}% signals of size {self.signal:g}"

    def simulate(self, seed: int | np.random.Generator = 0) -> Dataset:
        """One data set. A seed gives the same noise whatever the size and share of the signals."""
        if not isinstance(seed, np.random.Generator):
            seed = checks.integer("seed", seed, 0)
        rng = np.random.default_rng(seed)
        truth = np.where(rng.permutation(self.p) < self.signals, float(self.signal), 0.0)
        sigma = math.sqrt(self.noise_variance)
        y = truth + sigma * rng.standard_normal((self.replicates, self.p))
        return Dataset(y, truth, sigma if self.replicates == 1 else None)


PUBLISHED = tuple(
    Scenario(signal, percent) for signal in (1.0, 4.0, 10.0) for percent in (5.0, 20.0, 50.0)
)
