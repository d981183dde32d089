"""The methods that a study compares: priors, and estimators that need no sampler."""

from dataclasses import dataclass
from functools import lru_cache

from aibviz.estimators import ESTIMATORS, Estimator
from aibviz.priors import CATALOGUE, Prior, parse_prior

FIXED_TAU = "_tau1"
_AS_PUBLISHED = {"de": "de(rate=1)"}  # the rate of the dissertation's studies


@dataclass(frozen=True)
class Method:
    """Either a prior, with tau learned or fixed, or an estimator."""

    name: str
    rule: Prior | Estimator
    tau: float | None = None

    @property
    def label(self) -> str:
        if isinstance(self.rule, Estimator):
            return self.rule.title
        return self.rule.label + (", τ = 1" if self.tau else "")

    def require_mixture_or_mle(self) -> None:
        if isinstance(self.rule, Prior):
            self.rule.require_normal_mixture()
        elif self.name != "mle":
            raise ValueError(f"{self.label} is an estimator of normal means only")


@lru_cache(maxsize=256)
def parse_method(text: str) -> Method:
    """From an estimator's name, or a prior's text form with an optional `_tau1`."""
    name = "".join(text.split())
    if name in ESTIMATORS:
        return Method(name, ESTIMATORS[name])
    spec = name.removesuffix(FIXED_TAU)
    if spec.partition("(")[0] not in CATALOGUE:
        known = ", ".join([*CATALOGUE, *ESTIMATORS])
        raise ValueError(f"unknown method {text!r}; choose from {known}")
    prior = parse_prior(_AS_PUBLISHED.get(spec, spec))
    prior.require_proper()
    return Method(name, prior, None if spec == name else 1.0)
