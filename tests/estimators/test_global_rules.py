"""Equation numbers are those of Cao (2014)."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from aibviz import estimators
from aibviz.estimators import GLOBAL_RULES, get_global_rule, james_stein

P, DF, DRAWS = 8, 15, 100_000


def saving(norm, p):
    """(p - 2)^2 E 1 / (p - 2 + 2K), as in (1.9)."""
    k = np.arange(3000)
    return (p - 2) ** 2 * (stats.poisson.pmf(k, norm[:, None] ** 2 / 2) / (p - 2 + 2 * k)).sum(1)


@pytest.mark.parametrize("p", [3, 4, 11, 200])
def test_risks_1_9_and_1_16_and_1_18(p):
    norm, n = np.array([0, 0.5, 2, 7, 40]), 250
    for rule, share in [
        (get_global_rule("js"), 1),
        (get_global_rule("unknown-variance", df=n), n / (n + 2)),
        (get_global_rule("unknown-covariance", df=n), (n - p + 1) / (n - p + 3)),
    ]:
        assert_allclose(rule.risk(norm, p), p - share * saving(norm, p), rtol=1e-8)


def simulated_losses(name, norm, rng):
    """The estimator itself, on data drawn as the rule of this name describes."""
    flat, other = np.ones(P) / P**0.5, np.r_[1, -1, np.zeros(P - 2)] / 2**0.5
    line = np.cos(np.radians(20)) * flat + np.sin(np.radians(20)) * other
    y = norm * line + rng.standard_normal((DRAWS, P))
    subspace = np.column_stack([flat, np.eye(P)[2:4].T - np.eye(P)[4:6].T, 2 * flat])
    root = np.tril(np.ones((P, P)))

    def unknown_covariance():
        scatter = stats.wishart(DF, root @ root.T).rvs(DRAWS, rng)
        found = estimators.james_stein_unknown_covariance(y @ root.T, scatter, DF, positive=False)
        return found @ np.linalg.inv(root).T

    def unknown_variance():
        scatter = 9 * rng.chisquare(DF, DRAWS)
        return estimators.james_stein_unknown_variance(3 * y, scatter, DF, positive=False) / 3

    estimate = {
        "js": lambda: james_stein(y, positive=False),
        "js-plus": lambda: james_stein(2 * y, se=2) / 2,
        "constant": lambda: james_stein(y, target=7 * line, positive=False),
        "george": lambda: estimators.multiple_shrinkage(y, [0 * line, 7 * line]),
        "grand-mean": lambda: james_stein(y, target="mean", positive=False),
        "subspace": lambda: james_stein(y, subspace=subspace, positive=False),
        "unknown-variance": unknown_variance,
        "unknown-covariance": unknown_covariance,
    }.get(name, lambda: get_global_rule(name).estimate(y))()
    return ((estimate - norm * line) ** 2).sum(axis=1)


@pytest.mark.parametrize("name", GLOBAL_RULES)
def test_each_estimator_attains_its_risk(name):
    losses = simulated_losses(name, 2.5, np.random.default_rng(0))
    assert abs(losses.mean() - get_global_rule(name).risk(2.5, P)) < 4 * stats.sem(losses)


@pytest.mark.parametrize(
    ("name", "values", "density"),
    [
        ("strawderman", {"a": 0.3}, lambda v: (1 + v) ** (0.3 - 2)),
        ("strawderman-type", {"b": -1}, lambda v: (1 + v) ** (2 - P / 2)),
        (
            "shifted-gamma",
            {"b": -1, "a": 3},
            lambda v: np.exp(-3 / (1 + v)) * (1 + v) ** (2 - P / 2),
        ),
        (
            "hib",
            {"a": 0.7, "b": 2, "s": 1, "delta": 2},
            lambda v: v * (1 + v) ** -2.7 * np.exp(-1 / (1 + v)) / (4 - 3 / (1 + v)),
        ),
    ],
)
@pytest.mark.parametrize("square", [0, 5, 300])
def test_bayes_rules_against_their_priors(name, values, density, square):
    def moment(power):
        def integrand(v):
            return density(v) * (1 + v) ** (-P / 2 - power) * np.exp(-square / 2 / (1 + v))

        return integrate.quad(integrand, 0, np.inf, epsabs=0)[0]

    factor = get_global_rule(name, **values).factor(np.array([square], float), P)
    assert factor[0] == pytest.approx(moment(1) / moment(0), rel=1e-6)


@pytest.mark.parametrize(
    ("name", "values", "p", "minimax"),
    [
        ("strawderman", {"a": 0.5}, 5, True),
        ("strawderman", {"a": 0.4}, 5, False),
        ("strawderman", {"a": 0}, 6, True),
        ("strawderman", {"a": 0.9}, 4, False),
        ("strawderman-type", {"b": 0}, 6, True),
        ("strawderman-type", {"b": -3}, 6, True),
        ("strawderman-type", {"b": 0.2}, 6, False),
        ("shifted-gamma", {"b": 0}, 6, True),
        ("hib", {"a": 1, "b": 1.5, "s": 1, "delta": 0.5}, 6, True),
        ("hib", {"a": 1.2}, 6, False),
        ("george", {}, 3, True),
    ],
)
def test_minimax_ranges_agree_with_the_risk(name, values, p, minimax):
    rule = get_global_rule(name, **values)
    assert rule.minimax(p).holds is minimax
    assert (rule.risk(np.linspace(0, 40, 81), p).max() <= p + 1e-7) == minimax


def test_data_on_the_target_stay_there():
    for positive in (True, False):
        assert_allclose(james_stein([0.3] * 5, target="mean", positive=positive), 0.3)


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: james_stein([1, 2]), "at least 3 means"),
        (lambda: james_stein([1, 2, 3], target="mean"), "at least 4 means"),
        (lambda: james_stein([1, 2, 3], se=[1, 2]), "se must be one number or 3"),
        (lambda: james_stein([1, 2, 3], subspace=[1, 2]), "a row for each"),
        (lambda: estimators.james_stein_unknown_covariance([1, 2, 3], np.eye(3), 2), "freedom"),
        (lambda: estimators.james_stein_unknown_covariance([1, 2, 3], -np.eye(3), 5), "definite"),
        (lambda: get_global_rule("george").risk(1, 2), "here p = 2"),
        (lambda: get_global_rule("strawderman-type", b=-3).risk(1, 4), "improper"),
    ],
)
def test_refusals_name_the_cause(action, cause):
    with pytest.raises(ValueError, match=cause):
        action()
