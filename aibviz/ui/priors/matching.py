"""The τ that agrees with a belief about the signals, and what to change when none is in reach."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from aibviz.priors import Prior, belief
from aibviz.ui.priors.selection import TAU

tau_for = lru_cache(maxsize=256)(belief.tau_for)


@dataclass(frozen=True)
class Variant:
    """A prior with one parameter moved."""

    prior: Prior
    change: str  # such as "a = 0.5"
    to_default: bool


@lru_cache(maxsize=256)
def is_in_reach(prior: Prior, p: int, n: int, signals: float) -> bool:
    """Whether the matching τ is one that the page accepts."""
    fewest = belief.expected_nonzeros(prior, p, n, TAU.low)
    most = belief.expected_nonzeros(prior, p, n, TAU.high)
    return fewest < signals < most


def variant_in_reach(prior: Prior, p: int, n: int, signals: float) -> Variant | None:
    """A default is preferred, and then the change that leaves least for τ to do."""

    def preference(variant: Variant) -> tuple[bool, float]:
        expected = belief.expected_nonzeros(variant.prior, p, n, 1.0)
        return not variant.to_default, abs(math.log(expected / signals))

    ranked = sorted(_variants(prior), key=preference)
    return next((it for it in ranked if is_in_reach(it.prior, p, n, signals)), None)


@lru_cache(maxsize=16)  # a prior keeps its tables, so a drag of p makes none again
def _variants(prior: Prior) -> list[Variant]:
    """Each number in turn at its default and at the ends of its slider."""
    variants = []
    for name, parameter in prior.parameters().items():
        if name in prior.idle or not isinstance(prior.values[name], float):
            continue
        for value in (parameter.default, *parameter.slider):
            if not isinstance(value, int | float) or value == prior.values[name]:
                continue
            with suppress(ValueError):  # the value does not go with the others, or leaves no κ
                moved = replace(prior, **{name: value})
                moved.require_proper()
                moved.require_normal_mixture()
                change = f"{parameter.label} = {value:g}"
                variants.append(Variant(moved, change, value == parameter.default))
    return variants
