"""Shrinkage estimators that need no sampler, and their risk."""

from aibviz.estimators.bayes import BAYES_RULES, PosteriorMean, PosteriorMedian, PosteriorMode
from aibviz.estimators.catalogue import ESTIMATORS, Estimator, get_estimator
from aibviz.estimators.empirical import fit_spike_slab, sure_threshold
from aibviz.estimators.global_rules import GLOBAL_RULES, GlobalRule, get_global_rule
from aibviz.estimators.penalised import RULES, get_rule
from aibviz.estimators.rule import Rule
from aibviz.estimators.stein import (
    james_stein,
    james_stein_unknown_covariance,
    james_stein_unknown_variance,
    multiple_shrinkage,
)

__all__ = [
    "BAYES_RULES",
    "ESTIMATORS",
    "GLOBAL_RULES",
    "RULES",
    "Estimator",
    "GlobalRule",
    "PosteriorMean",
    "PosteriorMedian",
    "PosteriorMode",
    "Rule",
    "fit_spike_slab",
    "get_estimator",
    "get_global_rule",
    "get_rule",
    "james_stein",
    "james_stein_unknown_covariance",
    "james_stein_unknown_variance",
    "multiple_shrinkage",
    "sure_threshold",
]
