"""The regression methods that the priors are compared with. Each scales and tunes inside `fit`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from numpy.typing import ArrayLike

from aibviz import checks, estimators
from aibviz.estimators import stepwise, zellner
from aibviz.estimators.linear import LinearFit, Standardised, least_squares

__all__ = ["BASELINES", "Baseline", "LinearFit", "get_baseline"]


@dataclass(frozen=True)
class Baseline:
    title: str
    method: Callable[[Standardised, int], LinearFit]
    selects: bool = True  # whether it can leave predictors out

    def fit(self, X: ArrayLike, y: ArrayLike, seed: int = 0) -> LinearFit:
        """`seed` deals the tuning folds. A ValueError says why the method does not apply."""
        return self.method(Standardised.of(X, y), checks.integer("seed", seed, 0, 2**32 - 1))


def _tuned(method: str, data: Standardised, seed: int) -> LinearFit:
    """By name, so that listing the baselines does not load scikit-learn."""
    return getattr(estimators.tuned, method)(data, seed)


BASELINES = {
    "least-squares": Baseline("Least squares", least_squares, selects=False),
    "ridge": Baseline("Ridge", partial(_tuned, "ridge"), selects=False),
    "lasso": Baseline("Lasso", partial(_tuned, "lasso")),
    "elastic-net": Baseline("Elastic net", partial(_tuned, "elastic_net")),
    "forward": Baseline("Forward stepwise", stepwise.forward),
    "backward": Baseline("Backward stepwise", stepwise.backward),
    "g-prior": Baseline("Zellner’s g-prior", partial(zellner.fit, zellner.unit_information)),
    "hyper-g": Baseline("Hyper-g", partial(zellner.fit, zellner.hyper_g)),
    "zellner-siow": Baseline("Zellner-Siow", partial(zellner.fit, zellner.zellner_siow)),
}


def get_baseline(baseline: Baseline | str) -> Baseline:
    if isinstance(baseline, Baseline):
        return baseline
    return BASELINES[checks.one_of("baseline", baseline, BASELINES)]
