"""Rules that shrink p means together, seen along one line from the origin.

Numbers are equations of Cao (2014). The noise is N(0, I).
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from aibviz import checks
from aibviz.arrays import Array, softplus
from aibviz.estimators import stein
from aibviz.estimators.numerics import sizes, standardise
from aibviz.estimators.penalised import call
from aibviz.estimators.risk import spherical_risk, two_target_risk
from aibviz.priors import get_prior
from aibviz.priors.parameters import Declared, parameter

MAX_MEANS = 10_000  # for a risk; estimates have no limit


class Minimax(NamedTuple):
    """Whether the risk never exceeds p (None if no theorem here says), and where it does not."""

    holds: bool | None
    when: str


@dataclass(frozen=True)
class GlobalRule(Declared, ABC):
    equation: ClassVar[str]

    def risk(self, norm: ArrayLike, p: int) -> Array:
        """E |estimate - theta|^2 at |theta| = norm. That of y itself is p."""
        return self._risk(sizes("‖θ‖", norm), checks.integer("p", p, 1, MAX_MEANS))[()]

    @abstractmethod
    def _risk(self, norm: Array, p: int) -> Array: ...

    @abstractmethod
    def along(self, norm: Array, p: int) -> Array:
        """How far along the line the estimate lies, for y on the line at |y| = norm."""

    def minimax(self, p: int) -> Minimax:
        return Minimax(p >= 3, "p ≥ 3")

    @property
    def code(self) -> str:
        return call("get_global_rule", self)


@dataclass(frozen=True)
class Spherical(GlobalRule):
    """(1 - factor) y, with a factor that depends on |y| alone."""

    @abstractmethod
    def factor(self, square: Array, p: int) -> Array: ...

    def estimate(self, y: ArrayLike, se: ArrayLike = 1.0) -> Array:
        z, se = standardise(y, se)
        return se * z * (1 - self.factor(stein.squared_norm(z), len(se)))

    def _risk(self, norm: Array, p: int) -> Array:
        corner = math.sqrt(max(p - 2, 0))  # of the positive part
        return spherical_risk(lambda square: self.factor(square, p), norm, p, [corner])

    def along(self, norm: Array, p: int) -> Array:
        return norm * (1 - self.factor(norm**2, p))


@dataclass(frozen=True)
class JamesStein(Spherical):
    name, title, equation = "js", "James-Stein", "1.8"

    def factor(self, square: Array, p: int) -> Array:
        return stein.stein_factor(square, stein.stein_constant(p), positive=False)


@dataclass(frozen=True)
class PositivePart(Spherical):
    name, title, equation = "js-plus", "Positive part", "1.19"

    def factor(self, square: Array, p: int) -> Array:
        return stein.stein_factor(square, stein.stein_constant(p), positive=True)


@dataclass(frozen=True)
class TowardConstant(GlobalRule):
    name, title, equation = "constant", "Toward a constant", "1.11"

    distance: float = parameter(
        7, 0, 15, "target ‖ν‖", "How far along the line of θ the target ν lies.", log=False
    )

    def _risk(self, norm: Array, p: int) -> Array:
        return JamesStein().risk(norm - self.distance, p)

    def along(self, norm: Array, p: int) -> Array:
        return self.distance + JamesStein().along(norm - self.distance, p)


@dataclass(frozen=True)
class George(TowardConstant):
    name, title, equation = "george", "George: 0 or ν", "1.14"

    def _risk(self, norm: Array, p: int) -> Array:
        return two_target_risk(self.distance, norm, p)

    def along(self, norm: Array, p: int) -> Array:
        gaps = norm[..., None] - np.array([0, self.distance])
        return norm - np.vecdot(stein.george_factors(gaps**2, p), gaps)


@dataclass(frozen=True)
class TowardMean(GlobalRule):
    name, title, equation = "grand-mean", "Toward the mean", "1.13"

    angle: float = parameter(
        20, 0, 90, "angle °", "Between θ and the subspace; at 0, θ lies in it.", log=False
    )

    @property
    def fitted(self) -> int:
        return 1

    def _risk(self, norm: Array, p: int) -> Array:
        shrunk = stein.stein_constant(p, self.fitted) + 2
        return self.fitted + JamesStein().risk(norm * math.sin(math.radians(self.angle)), shrunk)

    def along(self, norm: Array, p: int) -> Array:
        shrunk, sine = stein.stein_constant(p, self.fitted) + 2, math.sin(math.radians(self.angle))
        return norm * (1 - sine**2) + sine * JamesStein().along(norm * sine, shrunk)

    def minimax(self, p: int) -> Minimax:
        return Minimax(p >= self.fitted + 3, f"p ≥ {self.fitted + 3}")


@dataclass(frozen=True)
class TowardSubspace(TowardMean):
    name, title, equation = "subspace", "Toward a subspace", "1.12"

    dimension: float = parameter(
        3, 1, 1000, "dimension", "Of the subspace, rounded.", log=False, slider=(1, 20)
    )

    @property
    def fitted(self) -> int:
        return round(self.dimension)


@dataclass(frozen=True)
class UnknownVariance(GlobalRule):
    """The risk is in units of sigma^2, and `along` puts the scatter at its mean."""

    name, title, equation = "unknown-variance", "Unknown σ", "1.15"

    df: float = parameter(
        15, 1, 1e6, "d.f. n", "Degrees of freedom for the unknown σ or Σ.", slider=(1, 200)
    )

    def _efficiency(self, p: int) -> float:
        """The share of James-Stein's saving that is kept (1.16)."""
        return self.df / (self.df + 2)

    def _risk(self, norm: Array, p: int) -> Array:
        return p - self._efficiency(p) * (p - JamesStein().risk(norm, p))

    def along(self, norm: Array, p: int) -> Array:
        return norm - self._efficiency(p) * (norm - JamesStein().along(norm, p))


@dataclass(frozen=True)
class UnknownCovariance(UnknownVariance):
    """Lengths and the loss are in the metric of Sigma^-1."""

    name, title, equation = "unknown-covariance", "Unknown Σ", "1.17"

    def _efficiency(self, p: int) -> float:
        spare = stein.spare_df(self.df, p)
        return spare / (spare + 2)

    def minimax(self, p: int) -> Minimax:
        return Minimax(3 <= p <= self.df, "n ≥ p ≥ 3")


@dataclass(frozen=True)
class Strawderman(Spherical):
    """kappa ~ Beta(1 - a, 1)."""

    name, title, equation = "strawderman", "Strawderman", "1.22"

    a: float = parameter(0.5, -3, 0.99, "Strawderman a", "Smaller a shrinks more.", log=False)

    def factor(self, square: Array, p: int) -> Array:
        return _truncated_gamma_mean(p / 2 + 1 - self.a, square / 2)

    def minimax(self, p: int) -> Minimax:
        return Minimax(self.a >= 3 - p / 2, f"3 − p/2 = {3 - p / 2:g} ≤ a < 1")


@dataclass(frozen=True)
class StrawdermanType(Spherical):
    """The prior variance v has density (1 + v)^(1 - b - p/2)."""

    name, title, equation = "strawderman-type", "Strawderman type", "1.23"

    b: float = parameter(-0.5, -10, 5, "exponent b", "Larger b shrinks more.", log=False)

    def factor(self, square: Array, p: int) -> Array:
        if self.b <= 2 - p:
            raise ValueError(f"the posterior is improper unless b > 2 − p = {2 - p}")
        return _truncated_gamma_mean(self.b + p - 2, square / 2)

    def minimax(self, p: int) -> Minimax:
        when = f"b ≤ 0; a proper prior if b > 2 − p/2 = {2 - p / 2:g}"
        return Minimax(2 - p < self.b <= 0, when)


@dataclass(frozen=True)
class ShiftedInverseGamma(StrawdermanType):
    """The Strawderman type, times exp(-a / (1 + v))."""

    name, title, equation = "shifted-gamma", "Shifted inverse gamma", "1.24"

    a: float = parameter(2, 0.01, 100, "shift a", "A larger shift shrinks less.")

    def factor(self, square: Array, p: int) -> Array:
        return super().factor(square + 2 * self.a, p)


@dataclass(frozen=True)
class GlobalHib(Spherical):
    """One `hib` variance for all the means. The defaults give tau a half-Cauchy prior."""

    name, title, equation = "hib", "Global HIB", "1.25"

    a: float = parameter(0.5, 0.01, 50, "HIB a", "Smaller a gives heavier tails.")
    b: float = parameter(0.5, 0.01, 50, "HIB b", "Smaller b shrinks more near zero.")
    s: float = parameter(0, -20, 20, "HIB s", "Larger s shrinks less.", log=False)
    delta: float = parameter(1, 0.03, 30, "HIB δ", "Larger δ shrinks more.")

    def factor(self, square: Array, p: int) -> Array:
        def likelihood(square: Array, w: Array) -> Array:
            return -(p * softplus(w) + square * special.expit(-w)) / 2

        def mean_kappa(square: Array, w: Array, weights: Array) -> tuple[Array]:
            return (np.vecdot(weights, special.expit(-w)),)

        prior = get_prior("hib", **self.values)
        grid = prior.grid(-math.log(p) - 2, math.log1p(square.max(initial=0)) + 2)
        return prior.integrate(likelihood, square, np.zeros(()), grid, mean_kappa)[1]

    def minimax(self, p: int) -> Minimax:
        """Far out the factor is (p + 2a) / |y|^2; the rest makes Baranchik's theorem apply."""
        proved = self.b >= 1 and self.s >= 0 and self.delta <= 1
        holds = (proved or None) if self.a <= p / 2 - 2 else False
        return Minimax(holds, f"a ≤ p/2 − 2 = {p / 2 - 2:g}, b ≥ 1, s ≥ 0, δ ≤ 1")


GLOBAL_RULES: dict[str, type[GlobalRule]] = {
    rule.name: rule
    for rule in list(vars().values())
    if isinstance(rule, type) and issubclass(rule, GlobalRule) and "name" in vars(rule)
}


def get_global_rule(name: str, /, **values: Any) -> GlobalRule:
    """The named rule, for example `get_global_rule("strawderman", a=0.5)`."""
    return GLOBAL_RULES[checks.one_of("global rule", name, GLOBAL_RULES)].create(**values)


def _truncated_gamma_mean(shape: float, rate: Array) -> Array:
    """The mean of a Gamma(shape, rate) variable that is confined to (0, 1)."""
    # Past this cap the series is so large that its term no longer counts.
    series = special.hyp1f1(1, shape + 2, np.minimum(rate, shape + 12 * math.sqrt(shape) + 60))
    return shape / (rate + (shape + 1) / series)
