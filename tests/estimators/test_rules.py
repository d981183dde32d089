import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from aibviz import get_prior
from aibviz.estimators import RULES, PosteriorMean, PosteriorMedian, PosteriorMode, get_rule
from aibviz.priors import CATALOGUE

Y = np.array([0.03, 0.7, 1.3, 2.1, 2.9, 3.6, 5.2, 7.5])
MINIMISERS = [
    *(get_rule(name, strength=1.2) for name in RULES),
    PosteriorMean("hs"),
    PosteriorMedian("spike-slab"),
    *(PosteriorMode(name, 0.3) for name in ("gdp", "t", "sb", "ng", "bridge", "ib(a=1,b=0.7)")),
]


@pytest.mark.parametrize("rule", MINIMISERS, ids=lambda rule: rule.code)
def test_a_rule_minimises_its_penalised_loss(rule):
    theta = np.linspace(0, 8, 4001)
    best = theta[np.argmin((Y[:, None] - theta) ** 2 / 2 + rule.penalty(theta), axis=1)]
    assert_allclose(rule.estimate(Y), best, atol=0.003)
    assert_allclose(rule.estimate(-Y), -rule.estimate(Y))


def test_figure_1_2():
    y = np.array([1.4, 1.42, 3])
    assert_allclose(get_rule("hard").estimate(y), [0, 1.42, 3])
    assert_allclose(get_rule("soft").estimate(y), y - 1)
    assert_allclose(get_rule("ridge").estimate(y), y / 3)


def test_the_elastic_net_is_the_naive_one_rescaled():
    naive = get_rule("naive-net", ridge=0.7).estimate(Y)
    assert_allclose(get_rule("net").estimate(Y), naive * (1 + 2 * 0.7))


def test_modes_with_closed_forms():
    jeffreys = np.where(Y > 2, (Y + np.sqrt(np.abs(Y**2 - 4))) / 2, 0)
    for prior, expected in [
        ("de", np.maximum(Y - 1, 0)),
        ("normal", Y / 2),
        ("jeffreys", jeffreys),
        ("spike-slab(slab=uniform)", np.minimum(Y, 3)),
    ]:
        assert_allclose(PosteriorMode(prior).estimate(Y), expected, atol=2e-5)
    assert PosteriorMode("jeffreys").estimate(1e5) == pytest.approx(1e5 - 1e-5, abs=1e-6)


@pytest.mark.parametrize("name", CATALOGUE)
@pytest.mark.parametrize("tau", [1e-3, 1, 1e3])
def test_every_prior_has_a_mode_that_shrinks(name, tau):
    rule = PosteriorMode(name, tau)
    estimate = rule.estimate(Y)
    assert (np.diff(estimate) >= 0).all()
    assert (estimate <= Y + 1e-4).all()
    assert np.isfinite(rule.risk([0, 3])).all()


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (get_rule("hard"), (True, True, False)),
        (get_rule("soft"), (False, True, True)),
        (get_rule("soft", strength=0), (True, False, True)),
        (get_rule("ridge"), (False, False, True)),
        (get_rule("scad"), (True, True, True)),
        (get_rule("adaptive-lasso"), (True, True, True)),
        (PosteriorMean("hs"), (True, False, True)),
        (PosteriorMode("hs"), (True, True, False)),
        (PosteriorMode("de"), (False, True, True)),
        (PosteriorMode("t", 1), (True, False, True)),
        (PosteriorMode("t", 0.3), (True, False, False)),
        (PosteriorMedian("spike-slab"), (False, True, True)),
        (PosteriorMode(get_prior("gdp", alpha=3, eta=2.01)), (True, True, True)),
        (PosteriorMode(get_prior("gdp", alpha=3, eta=1.99)), (True, True, False)),
    ],
)
def test_fan_and_li(rule, expected):
    assert rule.conditions == expected


@pytest.mark.parametrize("slab", ["normal", "laplace", "uniform"])
def test_the_median_leaves_zero_at_its_threshold(slab):
    prior = get_prior("spike-slab", slab=slab)
    below, above = prior.posterior_median(
        PosteriorMedian(prior).threshold + np.array([-0.01, 0.01])
    )
    assert below < 1e-5 < 1e-3 < above


def test_risk_of_the_lasso_has_donoho_and_johnstones_form():
    t, theta, normal = 1.3, np.linspace(0, 9, 10), stats.norm
    inside = normal.cdf(t - theta) - normal.cdf(-t - theta)
    edges = (t - theta) * normal.pdf(t + theta) + (t + theta) * normal.pdf(t - theta)
    expected = 1 + t**2 + (theta**2 - t**2 - 1) * inside - edges
    assert_allclose(get_rule("soft", strength=t).risk(theta), expected, atol=1e-10)


@pytest.mark.parametrize(
    "rule", [get_rule("hard"), get_rule("scad"), PosteriorMean("hs", 0.01), PosteriorMode("hs")]
)
def test_risk_against_a_fine_grid(rule):
    y = np.linspace(-8, 12, 20_001 if rule.continuous else 2_000_001)
    expected = integrate.trapezoid((rule.estimate(y) - 2) ** 2 * stats.norm.pdf(y - 2), y)
    assert rule.risk(2) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: get_rule("scad", a=2), "a must be between"),
        (lambda: get_rule("what"), "unknown rule"),
        (lambda: get_rule("soft").estimate([math.nan]), "missing"),
        (lambda: get_rule("soft").risk(1e9), "between 0 and 100"),
        (lambda: PosteriorMean("jeffreys").estimate(1), "improper"),
    ],
)
def test_refusals_name_the_cause(action, cause):
    with pytest.raises(ValueError, match=cause):
        action()
