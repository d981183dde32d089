import numpy as np
import pytest
from numpy.testing import assert_allclose

from aibviz import get_prior
from aibviz.estimators import ESTIMATORS, PosteriorMedian, fit_spike_slab, sure_threshold

THETA = np.where(np.arange(200) < 20, 5.0, 0.0)
Y = THETA + np.random.default_rng(0).standard_normal(200)


@pytest.mark.parametrize("slab", ["normal", "laplace", "uniform"])
def test_the_weight_maximises_the_marginal_likelihood(slab):
    fit = fit_spike_slab(Y, slab=slab, scale=5)
    weights = fit.prior.weight * np.array([0.999, 1, 1.001])
    priors = [get_prior("spike-slab", weight=w, slab=slab, scale=5) for w in weights]
    heights = [prior.marginal_logpdf(Y).sum() for prior in priors]
    assert np.argmax(heights) == 1
    assert_allclose(fit.log_likelihood(weights), heights)


def test_without_signal_the_threshold_is_the_universal_one():
    fit = fit_spike_slab(np.zeros(200))
    assert PosteriorMedian(fit.prior).threshold == pytest.approx(np.sqrt(2 * np.log(200)))


def test_with_nothing_but_signal_the_weight_is_one():
    assert fit_spike_slab(np.full(20, 50.0)).prior.weight == 1


def test_sure_against_a_search():
    t = np.linspace(0, np.sqrt(2 * np.log(200)), 20_000)[:, None]
    risks = (np.minimum(Y**2, t**2) - 2 * (np.abs(Y) <= t)).sum(axis=1)
    assert sure_threshold(Y) == pytest.approx(t[risks.argmin(), 0], abs=2e-4)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_named_estimators_ignore_units_and_do_not_lose_to_the_data(name):
    estimate = ESTIMATORS[name].estimate
    assert_allclose(estimate(Y / 1000, 0.001) * 1000, estimate(Y), atol=1e-6)
    few, y = THETA[15:], Y[15:]  # 5 signals, so even the lasso's bias of about 2 log p each pays
    assert ((estimate(y) - few) ** 2).sum() <= ((y - few) ** 2).sum() + 1e-9
    with pytest.raises(ValueError, match="one vector"):
        estimate([Y, Y])
