"""Rules that minimise (y - theta)^2 / 2 + a penalty with a closed-form solution."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from aibviz import checks
from aibviz.arrays import Array
from aibviz.estimators.rule import Rule
from aibviz.priors.parameters import Declared, parameter


def soft(size: Array, threshold: Array | float) -> Array:
    return np.maximum(size - threshold, 0)


@dataclass(frozen=True)
class Penalised(Declared, Rule):
    strength: float = parameter(
        1, 0, 1e6, "penalty λ", "The weight of the penalty.", log=False, slider=(0, 4)
    )

    @property
    def unbiased(self) -> bool:
        return self.strength == 0

    @property
    def threshold(self) -> float:
        return self.strength

    @property
    def code(self) -> str:
        return call("get_rule", self)


@dataclass(frozen=True)
class Hard(Penalised):
    name, title, unbiased = "hard", "Hard threshold", True

    @property
    def threshold(self) -> float:
        return math.sqrt(2 * self.strength)

    @property
    def continuous(self) -> bool:
        return self.strength == 0

    def shrink(self, size: Array) -> Array:
        return np.where(size > self.threshold, size, 0.0)

    def cost(self, size: Array) -> Array:
        return np.where(size > 0, self.strength, 0.0)


@dataclass(frozen=True)
class Lasso(Penalised):
    name, title = "soft", "Lasso (soft)"

    def shrink(self, size: Array) -> Array:
        return soft(size, self.strength)

    def cost(self, size: Array) -> Array:
        return np.asarray(self.strength * size)


@dataclass(frozen=True)
class Ridge(Penalised):
    name, title, threshold = "ridge", "Ridge", 0.0

    def shrink(self, size: Array) -> Array:
        return size / (1 + 2 * self.strength)

    def cost(self, size: Array) -> Array:
        return np.asarray(self.strength * size**2)


@dataclass(frozen=True)
class NaiveElasticNet(Penalised):
    name, title = "naive-net", "Naive elastic net"

    ridge: float = parameter(
        0.25, 0, 1e6, "net λ₂", "The weight of the elastic net's θ².", log=False, slider=(0, 2)
    )

    @property
    def unbiased(self) -> bool:
        return self.strength == self.ridge == 0

    def shrink(self, size: Array) -> Array:
        return soft(size, self.strength) / (1 + 2 * self.ridge)

    def cost(self, size: Array) -> Array:
        return np.asarray(self.strength * size + self.ridge * size**2)


@dataclass(frozen=True)
class ElasticNet(Lasso):
    """Zou and Hastie's rescaling undoes the ridge factor, which for means leaves the lasso."""

    name, title = "net", "Elastic net"


@dataclass(frozen=True)
class AdaptiveLasso(Penalised):
    """The lasso with weight 1 / |y|^gamma."""

    name, title, unbiased = "adaptive-lasso", "Adaptive lasso", True

    gamma: float = parameter(1, 0.1, 5, "adaptive γ", "Larger γ frees large signals sooner.")

    @property
    def threshold(self) -> float:
        return float(self.strength ** (1 / (1 + self.gamma)))

    def shrink(self, size: Array) -> Array:
        kept = size > self.threshold
        ratio = np.divide(self.threshold, size, out=np.ones(np.shape(size)), where=kept)
        return size * (1 - ratio ** (1 + self.gamma))


@dataclass(frozen=True)
class Scad(Penalised):
    name, title, unbiased = "scad", "SCAD", True

    a: float = parameter(
        3.7, 2.01, 100, "SCAD a", "Beyond a times λ, y is left alone.", slider=(2.01, 10)
    )

    @property
    def breaks(self) -> tuple[float, ...]:
        return tuple(self.strength * factor for factor in (1, 2, self.a))

    def shrink(self, size: Array) -> Array:
        ramp = ((self.a - 1) * size - self.a * self.strength) / (self.a - 2)
        return np.clip(ramp, soft(size, self.strength), size)

    def cost(self, size: Array) -> Array:
        size = np.minimum(size, self.a * self.strength)
        return np.asarray(self.strength * size - soft(size, self.strength) ** 2 / (2 * self.a - 2))


RULES: dict[str, type[Penalised]] = {
    rule.name: rule
    for rule in (Hard, Lasso, Ridge, NaiveElasticNet, ElasticNet, AdaptiveLasso, Scad)
}


def get_rule(name: str, /, **values: Any) -> Penalised:
    """The named rule, for example `get_rule("scad", strength=2)`."""
    return RULES[checks.one_of("rule", name, RULES)].create(**values)


def call(function: str, rule: Declared) -> str:
    """Python that asks `function` for this rule."""
    values = "".join(f", {key}={value!r}" for key, value in rule.values.items())
    return f'estimators.{function}("{rule.name}"{values})'
