"""Named estimators of a whole vector of means, with nothing left to tune."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from numpy.typing import ArrayLike

from aibviz import checks
from aibviz.arrays import Array
from aibviz.estimators.empirical import (
    fit_spike_slab,
    one_vector,
    sure_threshold,
    universal_threshold,
)
from aibviz.estimators.global_rules import GlobalHib, Strawderman
from aibviz.estimators.penalised import AdaptiveLasso, Hard, Lasso, Scad
from aibviz.estimators.rule import Rule
from aibviz.estimators.stein import james_stein

Method = Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Estimator:
    name: str
    title: str
    method: Method

    def estimate(self, y: ArrayLike, se: ArrayLike = 1.0) -> Array:
        """Estimates of p means from `y`, shape (p,), with standard errors `se`."""
        _, se = one_vector(y, se)
        return self.method(checks.finite_array("y", y), se)


def _universal(rule_at: Callable[[float], Rule]) -> Method:
    """The rule whose threshold is sqrt(2 log p) standard errors."""
    return lambda y, se: se * rule_at(universal_threshold(len(y))).estimate(y / se)


def _sure_lasso(y: Array, se: Array) -> Array:
    return se * Lasso(sure_threshold(y, se)).estimate(y / se)


ESTIMATORS: dict[str, Estimator] = {
    name: Estimator(name, title, method)
    for name, title, method in (
        ("mle", "MLE", lambda y, se: y.copy()),
        ("js", "James-Stein", partial(james_stein, positive=False)),
        ("js-plus", "James-Stein, positive part", james_stein),
        ("js-mean", "James-Stein toward the mean", partial(james_stein, target="mean")),
        ("lasso-sure", "Lasso, SURE threshold", _sure_lasso),
        ("lasso", "Lasso, universal threshold", _universal(Lasso)),
        ("hard", "Hard threshold", _universal(lambda t: Hard(t**2 / 2))),
        ("scad", "SCAD", _universal(Scad)),
        ("adaptive-lasso", "Adaptive lasso", _universal(lambda t: AdaptiveLasso(t**2))),
        ("eb-median", "Empirical Bayes median", lambda y, se: fit_spike_slab(y, se).median),
        ("eb-mean", "Empirical Bayes mean", lambda y, se: fit_spike_slab(y, se).mean),
        ("strawderman", "Strawderman", Strawderman().estimate),
        ("half-cauchy", "Global half-Cauchy", GlobalHib().estimate),
    )
}


def get_estimator(name: str) -> Estimator:
    return ESTIMATORS[checks.one_of("estimator", name, ESTIMATORS)]
