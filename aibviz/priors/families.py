"""Mixing laws that several named priors share."""

import math
from dataclasses import dataclass
from typing import Any

from numpy.random import Generator

from aibviz.arrays import Array, log_gamma_draws
from aibviz.priors import laws, recipes
from aibviz.priors.base import Prior
from aibviz.priors.recipes import Recipe


@dataclass(frozen=True)
class InvertedBetaFamily(Prior):
    """lambda = scale x IB(a, b)."""

    @property
    def law(self) -> tuple[float, float, float]:
        """a, b and scale."""
        raise NotImplementedError

    @property
    def tail_index(self) -> float:
        return self.law[0]

    @property
    def peak_index(self) -> float:
        return self.law[1]

    @property
    def recipe(self) -> Recipe:
        return recipes.inverted_beta(*self.law)

    def mixing_logpdf(self, u: Array) -> Array:
        a, b, scale = self.law
        return laws.log_inverted_beta(u - math.log(scale), a, b)

    def draw_log_lambda(self, rng: Generator, size: Any) -> Array:
        a, b, scale = self.law
        return laws.log_inverted_beta_draws(rng, a, b, size) + math.log(scale)


@dataclass(frozen=True)
class GammaFamily(Prior):
    """lambda ~ Gamma(shape, rate)."""

    @property
    def law(self) -> tuple[float, float]:
        """Shape and rate."""
        raise NotImplementedError

    @property
    def peak_index(self) -> float:
        return self.law[0]

    @property
    def decay(self) -> float:
        return 1.0

    @property
    def recipe(self) -> Recipe:
        shape, rate = self.law
        draws, log_gamma = recipes.log_gamma("local", shape)
        return Recipe(draws, f"{log_gamma} - log({rate})")

    def mixing_logpdf(self, u: Array) -> Array:
        return laws.log_gamma(u, *self.law)

    def draw_log_lambda(self, rng: Generator, size: Any) -> Array:
        shape, rate = self.law
        return log_gamma_draws(rng, shape, size) - math.log(rate)
